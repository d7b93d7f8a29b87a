"""Documents for people to read: the full report."""
