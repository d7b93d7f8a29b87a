"""The compiled loops. They take arrays and numbers, and know no algorithm by name."""
