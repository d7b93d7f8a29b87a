"""The five algorithms: their options, how each chooses a split, and how it prunes."""
