"""A file's bytes to typed columns. `dtcore.data.read` is the way in."""
