"""The test rows of a sampled table, counted in its engine. Slow to import."""
