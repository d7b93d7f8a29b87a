"""A model as SQL: first steps that read the cells, and then its answers."""
