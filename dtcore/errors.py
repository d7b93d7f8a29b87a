"""Exceptions whose message a user can act on, and which never hold a password."""

import re
from urllib.parse import unquote

OUT_OF_MEMORY = "There is not enough memory for this. Try fewer rows or columns."
_VALUE = r"""(?:'((?:\\.|[^'])+)'|"([^"]+)"|\{([^}]+)\}|([^&;\s]+))"""
_SECRETS = (
    re.compile(r"://[^:/@\s]*:((?:(?![.,] ).)+)@"),
    re.compile(r"(?:^|[/\s=])[^:/@\s]*:(?![/\\\s])(\S+)@"),  # in a mistyped address, after no drive
    re.compile(rf"(?i)(?:(?:passw(?:or)?d|pwd) *= *|(?:token|secret)(?:_\w+)?=){_VALUE}"),
    re.compile(r"(?i)--(?:passw(?:or)?d|pwd|token) +(\S+)"),
)


def without_secrets(text: str, *given: str) -> str:
    """With the passwords and tokens starred that it has, or that were `given` in an address.

    A library may quote one decoded, escaped or in pieces.
    """
    matches = (found for one in (text, *given) for p in _SECRETS for found in p.finditer(one))
    secrets = {found[found.lastindex or 0] for found in matches} - {"***"}
    forms = {form for secret in secrets for form in (secret, unquote(secret), repr(secret)[1:-1])}
    pieces = {p for secret in secrets for p in re.split(r"[@/:?#]", secret) if len(p) > 2}
    for secret in sorted(forms | pieces, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", "***", text)
    return text


class UserError(ValueError):
    """A fault in the user's data or settings. The page and the command line show it as it is."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


class SourceError(UserError):
    """A source's engine refused or was stopped. Trying again may work."""
