"""A model in other formats. Each is a function that returns text."""
