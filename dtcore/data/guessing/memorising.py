"""Names, account numbers and other columns of many values that cannot help on unseen rows."""

import numpy as np
import pandas as pd

from dtcore.arrays import Floats, Ints
from dtcore.data.guessing import vocabulary
from dtcore.data.guessing.column_facts import are_whole, codes_of, glance, is_words
from dtcore.data.read import ColumnInfo
from dtcore.data.reading.usage import IDENTIFIER, MANY_VALUES
from dtcore.data.roles import Rows

_ROWS_PER_VALUE = ((100, np.inf), (50, 10), (14, 3))
"""Over so many values, a column is doubted unless it has so many rows for each."""
_SEVERAL = 15  # fewer values cannot tell many rows apart
_FEWEST_NAMES = 6  # fewer words may all differ in a textbook's table
_LONG_NUMBER = 1_000_000  # measurements seldom have seven digits and all differ
_BINS = 10


def why_memorising(train: Rows, column: ColumnInfo, target: str, regression: bool) -> str:
    """Or nothing, if the column may help. Only the training rows have a say."""
    whole = train.frame[column.name]
    is_text = column.kind == "categorical"
    if column.distinct < (3 if is_text else _SEVERAL):
        return ""
    if is_text and column.distinct < _SEVERAL and train.size > 4 * _SEVERAL and not column.missing:
        return ""
    if not is_text and is_serial(whole):
        return IDENTIFIER
    if not is_text and not are_codes(whole, train.positions):
        return ""
    series = train[column.name]
    codes = codes_of(series)
    filled = train.take(np.flatnonzero(codes >= 0))
    codes = codes[codes >= 0]
    distinct = np.count_nonzero(np.bincount(codes))
    if is_text and distinct == filled.size:
        is_named = vocabulary.NUMBERING.is_in(column.name) or vocabulary.PERSON.is_all_of(
            column.name
        )
        return IDENTIFIER if distinct >= (3 if is_named else _FEWEST_NAMES) else ""
    if not any(distinct > many and filled.size < each * distinct for many, each in _ROWS_PER_VALUE):
        return ""
    is_thin = filled.size < 2 * distinct
    if is_thin and (is_text or vocabulary.identified(column.name) is not None):
        return MANY_VALUES if is_text else IDENTIFIER
    outcome = filled[target].to_numpy(float) if regression else codes_of(filled[target])
    ways = [] if is_thin else [codes]
    if not is_words(series):
        ways.append((series.dropna().rank(method="min") * _BINS // (len(codes) + 1)).to_numpy(int))
    if any(_helps(way, outcome, filled, regression) for way in ways):
        return ""
    return MANY_VALUES if is_text else IDENTIFIER


def is_serial(series: pd.Series) -> bool:
    """Whole numbers that rise with the rows, as they are given out: by small steps from a large
    start, or under a name that ends in ID. They tell only where a row is in the file."""
    name, values = str(series.name), series.to_numpy()
    if series.dtype != np.float64 or len(values) < 2 * _SEVERAL or vocabulary.is_about_time(name):
        return False
    if not ((values[1:] > values[:-1]).all() and are_whole(glance(values))):
        return False
    is_close = values[0] >= 10_000 and values[-1] - values[0] <= min(
        0.1 * values[0], 20 * len(values)
    )
    return bool(is_close or name.endswith(("ID", "Id")) or vocabulary.NUMBERING.is_in(name))


def are_codes(series: pd.Series, rows: Ints) -> bool:
    """Whole numbers that are named as identifiers, or all differ and are long or named as codes."""
    name = str(series.name)
    if series.dtype != np.float64 or vocabulary.is_about_time(name):
        return False
    cells = series.to_numpy()[glance(rows)]
    cells = cells[~np.isnan(cells)]
    if not are_whole(cells):
        return False
    last = vocabulary.words(name)[-1:]
    if vocabulary.identified(name) is not None:
        return True
    if any(word in vocabulary.NUMBERING for word in last):
        return bool(len(pd.unique(cells)) >= 0.9 * len(cells))
    is_long = cells.min() >= _LONG_NUMBER and np.ptp(np.log10(cells) // 1) == 0
    return bool(is_long and len(pd.unique(cells)) == len(cells) and (cells % 10 == 0).mean() < 0.5)


def _helps(codes: Ints, outcome: np.ndarray, rows: Rows, regression: bool) -> bool:
    """Whether the other rows with a value predict a row better than all the other rows do.

    The row's whole group is left out. Errors are squared, for classes those of their shares.
    """
    cases = np.ones(len(codes)) if rows.counts is None else rows.counts
    own = None if rows.groups is None else pd.factorize(rows.groups * (codes.max() + 1) + codes)[0]

    def of_peers(values: Floats) -> Floats:
        within = values if own is None else np.bincount(own, values * cases)[own]
        return np.bincount(codes, values * cases)[codes] - within

    peers, gain = of_peers(np.ones(len(codes))), 0.0
    commonest = () if regression else np.argsort(-np.bincount(outcome, cases))[:_BINS]
    with np.errstate(all="ignore"):
        for values in [outcome] if regression else (outcome == label for label in commonest):
            apart = values - np.average(values, weights=cases)
            gain += cases @ (apart**2 - (apart - of_peers(apart) / (peers + 1)) ** 2)
    return gain > 0
