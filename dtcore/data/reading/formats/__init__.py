"""One module for each file format. `reading/files.py` chooses among them."""
