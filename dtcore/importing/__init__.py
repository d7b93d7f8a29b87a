"""A fitted tree or Pipeline of scikit-learn, as a model in the user's own columns and units."""
