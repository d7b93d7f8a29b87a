"""Several models, or one grown many times: held-out tests, folds, curves and the search."""
