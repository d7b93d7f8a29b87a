"""A tree that scikit-learn grew, joined to rows so that its splits can be scored again."""
