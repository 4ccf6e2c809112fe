"""From readers' output to a published import."""
