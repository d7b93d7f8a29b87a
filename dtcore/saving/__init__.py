"""The saved file, and joining it to its data again."""
