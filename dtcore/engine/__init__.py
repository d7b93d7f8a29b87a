"""The one growth loop, and the parts from which an algorithm is put together."""
