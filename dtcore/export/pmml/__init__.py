"""PMML, the exchange format that scoring engines read."""
