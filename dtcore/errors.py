"""Exceptions whose message a user can act on."""

OUT_OF_MEMORY = "There is not enough memory for this. Try fewer rows or columns."


class UserError(ValueError):
    """A fault in the user's data or settings. The page and the command line show it as it is."""


class SourceError(UserError):
    """A source's engine refused or was stopped. Trying again may work."""
