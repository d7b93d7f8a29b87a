"""The guesses behind a question, one to a module. `data.asking` puts them together."""
