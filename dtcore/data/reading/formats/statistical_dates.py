"""The dates and times of SPSS, Stata and SAS, which are numbers with a declared format."""

import re

import numpy as np
import pyarrow as pa

from dtcore.arrays import Floats

_DAY = 86_400
_EPOCHS = {"SPSS": "1582-10-14", "Stata": "1960-01-01", "SAS": "1960-01-01"}
_YEARS = np.datetime64("0001-01-01", "us"), np.datetime64("9999-12-31", "us")
# By program: a pattern of formats, what they hold, and the seconds in one unit. The first counts.
_FORMATS = {
    "SPSS": (
        (r"DATETIME|YMDHMS", "moment", 1),
        (r"[AEJS]?DATE|MOYR|QYR|WKYR", "day", 1),
        (r"[DM]?TIME", "span", 1),
    ),
    "Stata": (
        (r"%-?t[cC][hHmMsSaApP:._!]+$", "span", 0.001),
        (r"%-?t[cC]", "moment", 0.001),
        (r"%-?t?d", "day", _DAY),
    ),
    "SAS": (
        (r"DATETIME|DATEAMPM|MDYAMPM|NLDATM|DT[A-Z]|(?:[EB]|IS)8601D[TNZX]", "moment", 1),
        (r"TIME|HHMM|TOD|MMSS|HOUR|NLTIM|(?:[EB]|IS)8601[TL]", "span", 1),
        (
            r"DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|YYQ|WEEKDAT|WORDDAT|JULIAN|NLDATE|YEAR|MONTH"
            r"|MONNAME|DOWNAME|WEEKDAY|QTR|DAY|EURDF(?:DD|DE|MY|WDX|WKX)|(?:[EB]|IS)8601DA",
            "day",
            _DAY,
        ),
    ),
}
_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}  # Stata's, in a year


def converted(column: pa.ChunkedArray, program: str, declared: str) -> pa.ChunkedArray:
    """As dates, moments or durations if the format says so, and otherwise as it is."""
    if not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        return column
    if period := re.match(r"%-?t([wmqh])", declared):
        return _moments(_period_starts(_numbers(column), _PERIODS[period[1]]), "Stata", "day")
    for pattern, holds, seconds in _FORMATS[program]:
        if re.match(pattern, declared):
            return _moments(_numbers(column) * seconds, program, holds)
    return column


def _numbers(column: pa.ChunkedArray) -> Floats:
    values = column.to_numpy().astype(np.float64)
    return np.where(np.abs(values) < 1e15, values, np.nan)


def _period_starts(counts: Floats, in_a_year: int) -> Floats:
    """In seconds since 1960. Stata's weeks begin anew on every first of January."""
    years, rest = np.divmod(np.nan_to_num(counts).clip(-1e6, 1e6).astype(np.int64), in_a_year)
    months, days = (0, 7 * rest) if in_a_year == 52 else (rest * 12 // in_a_year, 0)
    starts = (np.datetime64("1960-01") + 12 * years + months).astype("datetime64[D]") + days
    return np.where(
        np.isnan(counts), np.nan, (starts - np.datetime64("1960-01-01")).astype(int) * _DAY
    )


def _moments(seconds: Floats, program: str, holds: str) -> pa.ChunkedArray:
    known = np.abs(seconds) < 1e12
    whole, part = np.divmod(np.where(known, seconds, 0), 1)
    spans = whole.astype("timedelta64[s]") + np.rint(part * 1e6).astype("timedelta64[us]")
    if holds == "span":
        return pa.chunked_array([pa.array(spans, mask=~known)])
    moments = np.datetime64(_EPOCHS[program], "us") + spans
    known &= (_YEARS[0] <= moments) & (moments <= _YEARS[1])
    return pa.chunked_array(
        [pa.array(moments.astype("M8[D]") if holds == "day" else moments, mask=~known)]
    )
