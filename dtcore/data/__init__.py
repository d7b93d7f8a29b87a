"""Files to typed columns, and typed columns to the arrays that the engine reads."""
