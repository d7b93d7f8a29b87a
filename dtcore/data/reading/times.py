"""Times of day and durations, as seconds."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.arrays import Floats
from dtcore.data.column_format import Clock
from dtcore.data.reading.cells import Mask, integers, matches, microseconds

_DAY = 86_400
PATTERN = (
    r"(?i)^(?:(?P<days>-?\d{1,6}) days?,? ?\+?)?(?:(?P<minus>-)?(?P<first>\d{1,6})"
    r"(?:(?::|(?-i:h))(?P<next>[0-5]\d)(?::(?P<last>[0-5]\d))?(?:[.,](?P<part>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?|h|hrs|uhr|uur)?)?$"
)
"""It also fits a bare number and nothing at all, which `MARKED` does not."""
MARKED = r"(?i):|h\d|day|^(?:0?[1-9]|1[0-2]) ?[ap]"
_SURE = r"(?i):|h\d\d$|^\d+ ?[ap]"  # "3 days" alone may as well be one of a few answers


def is_time(text: str) -> bool:
    return bool(len(text) < 40 and re.search(_SURE, text) and re.match(PATTERN, text))


def written_as_times(texts: pa.Array) -> Mask:
    found = matches(texts, _SURE)
    found[found] = matches(texts.filter(found), PATTERN)
    return found


def are_plain(texts: pa.Array) -> bool:
    """Whether all are like 9:30, 17:00:05 or 36:00:00.5."""
    return bool(matches(texts, r"^\d{1,4}:\d\d(?::\d\d(?:\.\d+)?)?$").all())


def shown_clock(texts: pa.Array) -> Clock:
    """Among 1:02:10 or 59:30.5, a time such as 45:30 is minutes and seconds."""
    has_seconds = matches(texts, ":.*:").any()
    is_long = matches(texts, r"^(?:2[5-9]|[3-5]\d):\d\d$").any()
    if (has_seconds and is_long) or matches(texts, r"^\d+:\d\d[.,]").any():
        return "m:s"
    return "h:m:s" if has_seconds else "h:m"


def parse(texts: pa.Array, clock: Clock) -> Floats:
    """NaN where a text is no time."""
    seconds = np.full(len(texts), np.nan)
    fits = matches(texts, PATTERN) & matches(texts, MARKED)
    parts = pc.extract_regex(texts.filter(fits), PATTERN)
    first, following, last = (integers(parts, name) for name in ("first", "next", "last"))
    has = {name: matches(parts.field(name), ".") for name in ("minus", "last", "part", "half")}
    first = np.where(has["half"], first % 12 + 12 * matches(parts.field("half"), "[pP]"), first)
    in_minutes = ~has["last"] & ~has["half"] & (has["part"] | (clock == "m:s"))
    whole = (first * 60 + following) * np.where(in_minutes, 1, 60) + last
    micros = (whole * 10**6 + microseconds(parts)) * np.where(has["minus"], -1, 1)
    seconds[fits] = (integers(parts, "days") * _DAY * 10**6 + micros) / 1e6
    return seconds


def text(seconds: float, clock: Clock = "h:m") -> str:
    """17:00, 0:12:30 or 12 days, which `parse` reads back."""
    whole, micros = divmod(round(abs(seconds) * 1e6), 10**6)
    days = whole // _DAY if seconds >= 4 * _DAY else 0
    minutes, second = divmod(whole - days * _DAY, 60)
    hour, minute = divmod(minutes, 60)
    if clock == "h:m" and not (second or micros):
        written = f"{hour:02}:{minute:02}"
    else:
        written = f"{hour:0{1 + (clock == 'h:m')}}:{minute:02}:{second:02}"
        written += f".{micros:06}".rstrip("0") if micros else ""
    if days:
        return f"{days} days {written}" if minutes or second or micros else f"{days} days"
    return f"-{written}" if seconds < 0 else written
