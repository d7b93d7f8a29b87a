"""The column of dates that a table is in the order of."""

import numpy as np
import pandas as pd

from dtcore.data.column_format import ColumnInfo
from dtcore.data.guessing.column_facts import codes_of, glance, is_whole, n_pairs
from dtcore.data.guessing.vocabulary import Vocabulary, words
from dtcore.data.read import Reading
from dtcore.data.role_columns import DATE_MARK, column_for_role

FEWEST_ROWS = 100  # the latest part of a shorter table is too small a test
_FEWEST_TIMES = 5  # fewer times are more like a study's waves
_MOST_SERIES = 14  # more series are a panel, which is split by group
_BIRTH = Vocabulary(
    """birth born dob birthday birthdate geburtsdatum geburtstag nacimiento nascimento naissance
    nascita geboortedatum lahir рождения 出生 生年月日"""
)
_DATE = Vocabulary("date datetime timestamp datum fecha tanggal tarih дата 日期 日付 날짜")
_YEAR = Vocabulary("year yr time jahr ano anio anno annee jaar tahun yil rok год 年份 年")
_PART_OF_YEAR = Vocabulary("month quarter qtr week monat quartal mes mois mese maand bulan месяц")
_MONTH = Vocabulary("month mo mon mnth monat mes mois mese maand bulan месяц 月")
_DAY = Vocabulary("day tag dia jour giorno dag hari день 日")
_WEEK = Vocabulary("week weekday time")


def guess_time(reading: Reading, is_grouped: bool) -> str | None:
    """Oldest first or newest first. A few series, one below the other, are in order too."""
    if len(reading.frame) < FEWEST_ROWS:
        return None
    has_dates = any(column.kind == "date" for column in reading.columns)
    if not (has_dates or reading.sampled) and (name := _date_in_parts(reading)):
        days = column_for_role(reading.frame, name)
        is_filled = days is not None and days.count() >= 0.9 * len(days)
        if is_filled and _is_a_time_order(days, is_grouped):
            return name
    for column in sorted(reading.columns, key=lambda column: column.kind != "date"):
        series = reading.frame[column.name]
        is_filled = column.distinct >= _FEWEST_TIMES and column.missing <= 0.1 * len(series)
        if not is_filled or _BIRTH.is_in(column.name) or not _holds_dates(reading, column):
            continue
        if _is_a_time_order(series, is_grouped):
            return column.name
    return None


def _is_a_time_order(series: pd.Series, is_grouped: bool) -> bool:
    if series.nunique() < _FEWEST_TIMES:
        return False
    return _is_in_order(series) or (not is_grouped and _is_stacked(series))


def _date_in_parts(reading: Reading) -> str:
    """The name for the columns of a year, a month and any day, taken together."""
    found = []
    for part in (_YEAR, _MONTH, _DAY):
        own = [c.name for c in reading.columns if part.is_in(c.name) and not _BIRTH.is_in(c.name)]
        own = [name for name in own if len(words(name)) < 4 and not _WEEK.is_in(name)]
        found += sorted(own, key=len)[:1] or [""]
    names = list(filter(None, found))
    if not all(found[:2]) or len(set(names)) < len(names):
        return ""
    tried = (DATE_MARK.join(names[:n]) for n in (3, 2))
    return next((name for name in tried if column_for_role(reading.frame, name) is not None), "")


def _holds_dates(reading: Reading, column: ColumnInfo) -> bool:
    """Numbers do if named or written as dates, or as the years of a yearly or monthly series."""
    if column.kind != "numeric":
        return column.kind == "date"
    series = reading.frame[column.name]
    if _DATE.is_all_of(column.name) or _are_packed_dates(series):
        return True
    if not _YEAR.is_all_of(column.name) or not 1_500 <= series.min() <= series.max() <= 2_200:
        return False
    parts = (reading.frame[c.name] for c in reading.columns if _PART_OF_YEAR.is_all_of(c.name))
    n_times = max([column.distinct, *(n_pairs(codes_of(series), codes_of(p)) for p in parts)])
    return n_times >= 0.9 * len(series)


def _are_packed_dates(series: pd.Series) -> bool:
    """Such as 20240131 or 202401. Serial numbers soon run past any month."""
    if not is_whole(series):
        return False
    values = glance(series.to_numpy())
    values = values[~np.isnan(values)]
    months, days = divmod(values, 100) if values[0] >= 1e7 else (values, np.ones(1))
    years, months = divmod(months, 100)
    parts = (years, 1_800, 2_100), (months, 1, 12), (days, 1, 31)
    return all(low <= part.min() and part.max() <= high for part, low, high in parts)


def _is_in_order(series: pd.Series) -> bool:
    """A few rows may be entered late."""
    ranks = glance(series).dropna().rank(method="average").to_numpy()
    if len(ranks) < 2 or not ranks.std():
        return False
    in_order = np.sort(ranks)
    return any(np.corrcoef(way, in_order)[0, 1] >= 0.98 for way in (ranks, ranks[::-1]))


def _is_stacked(series: pd.Series) -> bool:
    values = series.dropna().to_numpy()
    rises, falls = (values[1:] > values[:-1]).sum(), (values[1:] < values[:-1]).sum()
    return bool(min(rises, falls) < _MOST_SERIES and max(rises, falls) > 20 * min(rises, falls))
