"""Tables as the engine learns from them: their columns, their target and their test rows."""
