"""Tables in databases, and files too large for memory. A driver is imported only when used."""
