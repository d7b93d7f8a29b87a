"""Dates and times in their common spellings. A time with a zone becomes UTC."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtcore.arrays import Ints
from dtcore.data.column_format import USUAL_LATEST_YEAR
from dtcore.data.reading.cells import Mask, integers, matches, microseconds

Moments = NDArray[np.datetime64]

# English, German, French, Spanish, Portuguese, Italian and Dutch.
MONTH_NAMES = (
    "jan january januar jän janv janvier ene enero janeiro gen gennaio januari",
    "feb february februar févr février febrero fev fevereiro febbraio februari",
    "mar march mär märz mrz mars marzo março mrt maart",
    "apr april avr avril abr abril aprile",
    "may mai mayo maio mag maggio mei",
    "jun june juni juin junio junho giu giugno",
    "jul july juli juil juillet julio julho lug luglio",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre set setembro settembre",
    "oct october okt oktober octobre octubre out outubro ott ottobre",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre dic diciembre dezembro dicembre",
)
MONTHS = {name: i + 1 for i, names in enumerate(MONTH_NAMES) for name in names.split()}
NAME = f"(?P<name>{'|'.join(MONTHS)})\\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d+))?)?"
    r"\s*(?P<half>[ap])?(?:\.?m\.?)? ?(?:z|utc|gmt)?"
    r"(?:(?P<side>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_EITHER_ORDER = (
    rf"(?P<first>\d\d?)/(?P<next>\d\d?)/{_YEAR}",
    r"(?P<first>\d\d?)[.-] ?(?P<next>\d\d?)[.-] ?(?P<year>\d{4})",
    r"(?P<first>\d\d?)[.-](?P<next>\d\d?)[.-](?P<year>\d\d)",
)
_ONE_ORDER = (
    r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)[.日]?",
    rf"{_WEEKDAY}{_DAY}[ /-]?(?:de )?{NAME},?[ /-]?(?:de )?{_YEAR}",
    rf"{_WEEKDAY}{NAME}[ /-]{_DAY},?[ /-]{_YEAR}",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])",
    rf"{NAME},?[ /-]?(?P<year>\d{{4}})",
    rf"{NAME}(?:[/-]| ?['’])(?P<year>\d\d)",  # "Jan 24" is more often a day
    r"(?P<month>0[1-9]|1[0-2])/(?P<year>(?:19|20)\d\d)",
)
_VERSION = r"^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$"
_PACKED = r"^(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])$"
_BIRTH = r"(?i)birth|born|dob|geb[uo]|nacim|nasci|naiss|lahir|рожд|出生|生年"
_RECENT_YEAR = 2029  # fixed, so that a file is read alike whenever it is opened
_NEAR = 4  # years


def _whole(form: str) -> str:
    return f"(?i)^(?:{form}){TIME}$"


FORMS = _ONE_ORDER + _EITHER_ORDER
_ANY_DATE = re.sub(r"\?P<\w+>", "?:", _whole("|".join(FORMS)))


def is_date(text: str) -> bool:
    is_likely = len(text) < 80 and re.search(r"\d\d", text) and not re.match(_VERSION, text)
    return bool(is_likely and re.match(_ANY_DATE, text))


def written_as_dates(texts: pa.Array) -> Mask:
    found = matches(texts, r"\d\d")
    found[found] = matches(texts.filter(found), _ANY_DATE)
    if found.any() and _only_resemble_dates(texts.filter(found)):
        found[:] = False
    return found


def _only_resemble_dates(texts: pa.Array) -> bool:
    """1.2.10 is a version unless such texts range over the days, and Jan-24 a day if they do."""
    if matches(texts, _VERSION).mean() > 0.5:
        starts = integers(pc.extract_regex(texts, r"^(?P<start>\d*)"), "start")
        return len(set(starts)) < 6 or starts.max() <= 12
    ends = integers(pc.extract_regex(texts, r"^\D+(?P<end>\d\d)$").drop_null(), "end")
    return len(ends) == len(texts) and 1 <= ends.min() <= 3 and 29 <= ends.max() <= 31


def are_plain(texts: pa.Array) -> bool:
    """Whether all are like 2024-12-31 18:00, with or without the time and a zone."""
    time = r"[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::\d\d)?)?"
    return bool(matches(texts, rf"^\d{{4}}-\d\d-\d\d(?:{time})?$").all())


def are_packed(texts: pa.Array) -> bool:
    """Whether all are like 20241231. Serial numbers soon run past any month."""
    if len(texts) < 3 or not matches(texts[:3], _PACKED).all() or not matches(texts, _PACKED).all():
        return False
    return not np.isnat(parse_numbered(texts)).any()


def are_zoned(texts: pa.Array) -> bool:
    return bool(matches(texts[:1_000], r"(?i):\d\d.*(?:z|utc|gmt|[+-]\d\d:?(?:\d\d)?)$").any())


def short_years(texts: pa.Array, day_first: bool) -> Ints:
    """The different years that are written with two digits, rising."""
    texts = texts.filter(~matches(texts, r"\d{4}"))
    years = parse(texts, day_first).astype("datetime64[Y]")
    return np.unique((years[~np.isnat(years)].astype(np.int64) + 1970) % 100)


def likely_latest_year(short: Ints, name: str) -> int:
    """The century ends in the widest gap between the years, so that no run of them is torn."""
    is_birth, usual = re.search(_BIRTH, name), USUAL_LATEST_YEAR % 100
    sides = short[short <= usual] > usual - _NEAR, short[short > usual] <= usual + _NEAR
    if not (is_birth or all(side.any() for side in sides)):
        return USUAL_LATEST_YEAR
    gaps = np.diff(short, append=short[0] + 100)
    free = np.add.outer([1900, 2000], short[gaps.argmax()] + np.arange(gaps.max())).ravel()
    free = free[free <= _RECENT_YEAR] if is_birth else free
    return int(free[np.abs(free - _RECENT_YEAR).argmin()])


def ambiguous(texts: pa.Array) -> Mask:
    """Texts that give one date with the day first and another with the month first."""
    found = matches(texts, r"^\d\d?[/.-] ?\d\d?[/.-]")
    one, other = (parse(texts.filter(found), first) for first in (True, False))
    found[found] = ~np.isnat(one) & ~np.isnat(other) & (one != other)
    return found


def shown_day_first(texts: pa.Array) -> bool | None:
    """Whether the day comes first in most of the dates that can be read only one way."""
    parts = pc.extract_regex(texts, r"^(?P<first>\d\d?)[/.-] ?(?P<next>\d\d?)[/.-]").drop_null()
    days, months = ((integers(parts, name) > 12).sum() for name in ("first", "next"))
    return None if days == months else bool(days > months)


def parse(texts: pa.Array, day_first: bool, latest_year: int = USUAL_LATEST_YEAR) -> Moments:
    """NaT where a text is no date."""
    moments = np.full(len(texts), np.datetime64("NaT", "us"))
    for form in map(_whole, FORMS):
        rest = np.flatnonzero(np.isnat(moments))
        if not len(rest):
            break
        fits = rest[matches(texts.take(rest), form)]
        if len(fits):
            parts = pc.extract_regex(texts.take(fits), form)
            moments[fits] = _days(parts, day_first, latest_year) + _time_of_day(parts)
    return moments


def parse_numbered(texts: pa.Array) -> Moments:
    """20240131, or the count of days that a spreadsheet shows once a date has lost its format."""
    moments = parse(pc.replace_substring_regex(texts, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"), True)
    serial = matches(texts, r"^[1-7]\d{4}(\.\d+)?$")
    seconds = np.round(texts.filter(serial).cast(pa.float64()).to_numpy() * 86_400)
    moments[serial] = np.datetime64("1899-12-30") + seconds.astype("timedelta64[s]")
    return moments


def _days(parts: pa.StructArray, day_first: bool, latest_year: int) -> Moments:
    fields = {field.name for field in parts.type}
    year = integers(parts, "year")
    short = pc.utf8_length(parts.field("year")).to_numpy() == 2
    year = np.where(short, latest_year - (latest_year - year) % 100, year)
    if "first" in fields:
        first, following = integers(parts, "first"), integers(parts, "next")
        day, month = (first, following) if day_first else (following, first)
    else:
        day = integers(parts, "day") if "day" in fields else np.ones_like(year)
        if "name" in fields:
            names = pc.utf8_lower(parts.field("name")).to_pylist()
            month = np.array([MONTHS.get(name, 0) for name in names])
        else:
            month = integers(parts, "month")
    start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = start.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (year > 0) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == start)
    return np.where(real, days, np.datetime64("NaT", "D"))


def _time_of_day(parts: pa.StructArray) -> NDArray[np.timedelta64]:
    hour, minute, second = (integers(parts, name) for name in ("hour", "minute", "second"))
    real = (hour <= 24) & (minute < 60) & (second <= 60)
    hour = np.where(matches(parts.field("half"), "[aA]"), hour % 12, hour)
    hour = np.where(matches(parts.field("half"), "[pP]"), hour % 12 + 12, hour)
    zone = integers(parts, "zone_hour") * 60 + integers(parts, "zone_minute")
    minutes = hour * 60 + minute + np.where(matches(parts.field("side"), "-"), zone, -zone)
    micros = (minutes * 60 + second) * 1_000_000 + microseconds(parts)
    return np.where(real, micros.astype("timedelta64[us]"), np.timedelta64("NaT", "us"))
