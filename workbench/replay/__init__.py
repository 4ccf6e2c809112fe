"""Running the arms of an ablation file."""
