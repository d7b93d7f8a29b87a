"""Dates in the patterns of Java's SimpleDateFormat, which ARFF files declare."""

import re
from datetime import datetime, timedelta

EPOCH = "1970-01-01"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WORDS = {
    **dict.fromkeys("EGML", r"[a-z]+\.?"),
    **dict.fromkeys("zZX", r"(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|[a-z]+(?: [a-z]+){0,3}?"),
    "a": "[ap]m",
}
_ZONE_HOURS = {
    **dict.fromkeys(("Z", "UT", "UTC", "CUT", "GMT", "WET"), 0),
    **{"BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "SAST": 2, "MSK": 3},
    **{"IST": 5.5, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5, "ACDT": 10.5},
    **{"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "HST": -10, "AKST": -9, "AKDT": -8},
    **{"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4},
    **{"AST": -4, "ADT": -3, "BRT": -3, "ART": -3},
}


class DatePattern:
    """With `has_times`, a pattern without a date gives times of day."""

    def __init__(self, pattern: str, has_times: bool) -> None:
        parts = [m[0] for m in re.finditer(r"'(?:[^']|'')*'|([A-Za-z])\1*|.", pattern, re.DOTALL)]
        self.letters = [part[0] for part in parts if _is_field(part)]
        self.is_time = has_times and set(self.letters).isdisjoint("yYMLdD")
        self.regex = re.compile("".join(map(_regex, parts, [*parts[1:], ""])), re.IGNORECASE)

    def iso(self, text: str) -> str:
        """In UTC. Nothing if the text does not fit."""
        if match := self.regex.fullmatch(text):
            try:
                moment = _moment(dict(zip(self.letters, match.groups(), strict=True)))
            except (ValueError, KeyError, OverflowError):
                return ""
        elif text == EPOCH:
            moment = datetime.fromisoformat(text)
        else:
            return ""
        return str(moment.time()) if self.is_time else str(moment).removesuffix(" 00:00:00")


def _is_field(part: str) -> bool:
    return part.isascii() and part.isalpha()


def _is_number(part: str) -> bool:
    return _is_field(part) and (part[0] not in _WORDS or part in ("M", "MM", "L", "LL"))


def _regex(part: str, following: str) -> str:
    """A number has as many digits as it likes, unless another follows it at once."""
    if _is_number(part):
        return rf"(\d{{{len(part)}}})" if _is_number(following) else r"(\d{1,9})"
    if _is_field(part):
        return f"({_WORDS[part[0]]})"
    text = part[1:-1].replace("''", "'") if len(part) > 2 else part[0]
    return r"\s+" if text.isspace() else re.escape(text)


def _moment(fields: dict[str, str]) -> datetime:
    def field(letters: str, default: str) -> str:
        return next((fields[letter] for letter in letters if letter in fields), default)

    year, month, fraction = field("yY", "1900"), field("ML", "1"), field("S", "0")
    hour = int(field("HkhK", "0"))
    if fields.keys() & {"h", "K"} and hour <= 12:
        hour = hour % 12 + 12 * (field("a", "").lower() == "pm")
    moment = datetime(
        1950 + (int(year) - 50) % 100 if len(year) == 2 else int(year),
        int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1,
        int(field("d", "1")),
        hour % 24 if "k" in fields else hour,
        int(field("m", "0")),
        int(field("s", "0")),
        int(fraction.zfill(3).ljust(6, "0")[:6]),  # S counts milliseconds, so .5 is five of them
    )
    return moment + timedelta(days=int(field("D", "1")) - 1) - _offset(field("zZX", "Z"))


def _offset(zone: str) -> timedelta:
    if found := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        return int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    initials = "".join(word[0] for word in zone.split()) if " " in zone else zone
    return timedelta(hours=_ZONE_HOURS[initials.upper()])
