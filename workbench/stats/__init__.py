"""Pure functions that need only the standard library."""
