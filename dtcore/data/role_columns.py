"""Columns that are made only to be the time or the group. Their names say how they are made.

`year/month/day` is the date in those columns. `name (part 2)` is the P07 of rec_P07_3, and
`name (first 2 parts)` its rec_P07.
"""

import re

import numpy as np
import pandas as pd

from dtcore.data.reading.dates import MONTHS

DATE_MARK = "/"
PIECE = re.compile(r"[^\W\d_]*\d+|[^\W\d_]+")
_OF_PIECES = re.compile(r"(.+) \((?:part (\d\d?)|first (\d\d?) parts)\)")


def column_for_role(frame: pd.DataFrame, name: str | None) -> pd.Series | None:
    """The frame's own column, or else the one that the name describes, or else None."""
    if not name or name in frame:
        return frame.get(name)
    parts, found = name.split(DATE_MARK), _OF_PIECES.fullmatch(name)
    if found and found[1] in frame and frame[found[1]].dtype == "category":
        last = int(found[2] or found[3])
        return _pieces(frame[found[1]], slice(last - 1 if found[2] else 0, last)).rename(name)
    if len(parts) in (2, 3) and all(part in frame for part in parts):
        dates = _dates(*(frame[part] for part in parts))
        return dates.rename(name) if dates.count() * 2 > len(dates) else None
    return None


def _pieces(series: pd.Series, which: slice) -> pd.Series:
    kept = [" ".join(PIECE.findall(text)[which]) or None for text in series.cat.categories]
    distinct = pd.Categorical(kept)
    return pd.Series(distinct.take(series.cat.codes, allow_fill=True), series.index)


def _dates(year: pd.Series, month: pd.Series, day: pd.Series | None = None) -> pd.Series:
    years = _numbers(year)
    years = years.where(years >= 100, years + np.where(years < 50, 2000, 1900))
    parts = pd.DataFrame({"year": years, "month": _numbers(month), "day": 1})
    if day is not None:
        parts["day"] = _numbers(day)
    is_real = (
        parts.year.between(1_500, 2_200) & parts.month.between(1, 12) & parts.day.between(1, 31)
    )
    is_real &= (parts % 1 == 0).all(axis=1)
    return pd.to_datetime(parts[is_real], errors="coerce").reindex(parts.index).astype("M8[us]")


def _numbers(series: pd.Series) -> pd.Series:
    """A month may have its name, and a day a leading zero."""
    if series.dtype == "category":
        series = series.astype(object).map(lambda t: MONTHS.get(str(t).lower().rstrip("."), t))
    return pd.to_numeric(series, errors="coerce").astype(float)
