"""The column of a cross-tabulation that says how many cases each line stands for."""

import math

import numpy as np

from dtcore.data.column_format import ColumnInfo
from dtcore.data.guessing.column_facts import codes_of, is_whole, is_words, n_pairs
from dtcore.data.guessing.vocabulary import CALENDAR, Vocabulary, words
from dtcore.data.read import Reading
from dtcore.data.roles import MOST_COUNTED

_FREQUENCY = Vocabulary(
    """freq frequency frequencies fre haufigkeit frecuencia frequence frequenza frequencia
    frequentie frekuensi frekans effectif effectifs частота 频数 度数 빈도"""
)
_COUNT = Vocabulary(
    """count counts cnt tally anzahl conteo recuento contagem conteggio aantal jumlah liczba
    количество 人数 件数"""
)
_LOOSE = Vocabulary(
    """n num number total cases people persons individuals respondents patients students
    applicants passengers customers observations obs records rows cantidad casos personas nombre
    numero personen"""
)
_MOST_COLUMNS = 12  # a table of frequencies crosses only a few variables
_MOST_NUMBERS = 50  # with more values a number is a measurement, and no category


def guess_count(reading: Reading) -> str | None:
    """Named as a count, beside columns of categories whose every combination comes just once."""
    for column in reversed(reading.columns):
        sparsest = _sparsest_grid(column.name)
        if sparsest and _holds_counts(reading, column):
            others = [c for c in reading.columns if c.used and c is not column]
            # A count for each month or year is more likely what is to be predicted.
            is_series = any(CALENDAR.is_in(c.name) for c in others)
            if is_series and not _FREQUENCY.is_in(column.name):
                continue
            if _cells_per_line(reading, others) <= sparsest:
                return column.name
    return None


def _sparsest_grid(name: str) -> int:
    """The surer the name, the more combinations may be absent. 0 is no count's name."""
    parts = [word for word in words(name) if word not in ("of", "no")]
    if not all(word in _FREQUENCY or word in _COUNT or word in _LOOSE for word in parts):
        return 0
    return 30 if _FREQUENCY.is_in(name) or _COUNT.is_in(name) else 4 * bool(parts)


def _holds_counts(reading: Reading, column: ColumnInfo) -> bool:
    series = reading.frame[column.name]
    if not is_whole(series) or column.reason == "a row number":
        return False
    values = series.dropna().to_numpy()
    is_sound = (
        values.min() >= 0 and values.max() <= MOST_COUNTED / len(values) and not (values % 1).any()
    )
    return bool(is_sound and values.max() > 1 and column.distinct > 1)


def _cells_per_line(reading: Reading, columns: list[ColumnInfo]) -> float:
    """The size of the grid that the columns span, for each line. Infinite if they span none."""
    frame = reading.frame
    are_categories = all(
        c.distinct * 1.5 <= len(frame)
        and (is_words(frame[c.name]) or (c.kind == "numeric" and c.distinct <= _MOST_NUMBERS))
        for c in columns
    )
    if not are_categories or not 2 <= len(columns) <= _MOST_COLUMNS:
        return math.inf
    if frame.duplicated([c.name for c in columns]).any():
        return math.inf
    axes: list[tuple[np.ndarray, int]] = []
    for column in sorted(columns, key=lambda c: -c.distinct):
        codes = codes_of(frame[column.name])
        if not any(n_pairs(axis, codes) == size for axis, size in axes):  # a regrouping is no axis
            axes.append((codes, column.distinct + bool(column.missing)))
    return math.prod(size for _, size in axes) / len(frame)
