"""Exceptions whose message a user can act on."""


class UserError(ValueError):
    """A fault in the user's data or settings. The page and the command line show it as it is."""
