"""A model applied to new rows: one case with its reasons, or a whole file."""
