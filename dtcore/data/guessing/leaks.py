"""Columns that all but give the answer, by being blank or by their values. Pass training rows."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtcore.arrays import Ints
from dtcore.data.guessing.column_facts import codes_of, n_pairs
from dtcore.data.guessing.vocabulary import words
from dtcore.data.roles import Rows

FEW_ROWS = 5  # fewer can agree with the target by luck
_FEWEST_ROWS = 20  # a textbook's table is often parted perfectly, with no leak
_ROWS_FOR_A_TWIN = 50
_BINS = 64
_ENDPOINT = "(?:fu|follow(?:up)?|surv(?:ival)?|(?:r|p|d|e)fs|os|obs|event|death|relapse|[sfdrp])"
_EVENT = (
    f"(?:{_ENDPOINT}|vital)?(?:stat(?:us)?|event|cens(?:or(?:ed)?)?|death|dead|died|delta|relapse)"
)
_SPAN = "(?:times?|days|weeks|months|years)"
_FOLLOW_UP = (
    f"{_ENDPOINT}?{_SPAN}|{_SPAN}(?:to|of)?{_ENDPOINT}"
    f"|follow(?:up)?|(?:overall)?surv(?:ival)?{_SPAN}?"
)


def blank_leaks(rows: Rows, names: Sequence[str], target: str, regression: bool) -> list[str]:
    """Those whose being blank removes four fifths of the errors of the best single guess."""
    if len(rows) < _FEWEST_ROWS:
        return []
    outcome = rows[target]
    test = _parts_amounts if regression else _parts_classes
    values = outcome.to_numpy(float) if regression else pd.factorize(outcome)[0]
    blanks = ((name, rows[name].isna().to_numpy()) for name in names)
    return [
        name
        for name, blank in blanks
        if FEW_ROWS <= blank.sum() <= len(blank) - FEW_ROWS and test(blank, values)
    ]


def value_leaks(rows: Rows, names: Sequence[str], target: str, regression: bool) -> list[str]:
    """Those that do so either way."""
    if len(rows) < _FEWEST_ROWS:
        return []
    by_blanks, outcome = blank_leaks(rows, names, target, regression), rows[target]
    test, truth = (_tracks, outcome) if regression else (_decides, pd.factorize(outcome)[0])
    return [name for name in names if name in by_blanks or test(rows[name], truth)]


def _parts_classes(blank: np.ndarray, labels: Ints) -> bool:
    baseline = len(labels) - np.bincount(labels).max()
    errors = len(labels) - sum(np.bincount(labels[side]).max() for side in (blank, ~blank))
    return bool(baseline >= FEW_ROWS and errors <= 0.2 * baseline)


def _parts_amounts(blank: np.ndarray, values: np.ndarray) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.corrcoef(blank, values)[0, 1] ** 2 >= 0.8)


def _decides(column: pd.Series, labels: Ints) -> bool:
    """Whether the column removes over 96% of the errors of always guessing the commonest class."""
    n_classes, baseline = labels.max() + 1, len(labels) - np.bincount(labels).max()
    if baseline < FEW_ROWS:
        return False
    groups = _groups(column, labels)
    pairs, counts = np.unique(groups * n_classes + labels, return_counts=True)
    right = np.zeros(groups.max() + 1, np.int64)
    np.maximum.at(right, pairs // n_classes, counts)
    lone = (np.bincount(groups) == 1).sum()  # a value seen once is memorised, not predicted
    return bool(len(labels) - right.sum() + lone < 0.04 * baseline)


def _groups(column: pd.Series, labels: Ints) -> Ints:
    """Rows by level or, for numbers, by runs of values with one commonest class."""
    codes, values = pd.factorize(column, sort=True)
    if isinstance(column.dtype, pd.CategoricalDtype) or len(values) <= FEW_ROWS:
        return codes + 1
    label_of = np.zeros(len(values), np.int64)
    label_of[codes[codes >= 0]] = labels[codes >= 0]
    runs = np.cumsum(np.diff(label_of, prepend=-1) != 0)
    if runs[-1] > min(_BINS, max(labels.max() + 1, len(labels) // 20)):
        runs = np.arange(len(values)) * min(_BINS, len(labels) // 10) // len(values) + 1
    return np.append(runs, 0)[codes]


def _tracks(column: pd.Series, target: pd.Series) -> bool:
    """Whether a numeric column ranks the rows as a continuous target does."""
    both = column.notna().to_numpy()
    if column.dtype != np.float64 or both.mean() < 0.9:
        return False
    one, other = (series[both].rank().to_numpy() for series in (column, target))
    return bool(one.std() > 0 and other.std() > 0 and abs(np.corrcoef(one, other)[0, 1]) >= 0.995)


def twins(rows: Rows, names: Sequence[str], target: str, regression: bool) -> list[str]:
    """Those that are the target itself, with other names for its values or in another unit.

    In a few rows, a good predictor can match it by chance.
    """
    if len(rows) < _ROWS_FOR_A_TWIN:
        return []
    outcome = rows[target]
    if regression:
        alike = (n for n in names if set(words(n)) & set(words(target)) and len(target) > 2)
        return [
            n for n in alike if rows[n].dtype == np.float64 and _has_same_order(rows[n], outcome)
        ]
    labels, classes = pd.factorize(outcome)
    if not len(classes) > 1 or len(rows) - np.bincount(labels).max() < 2 * FEW_ROWS:
        return []
    alike = (name for name in names if rows[name].nunique(dropna=False) == len(classes))
    return [name for name in alike if n_pairs(labels, codes_of(rows[name])) == len(classes)]


def _has_same_order(column: pd.Series, target: pd.Series) -> bool:
    return column.rank().equals(target.rank())


def follow_up_times(rows: Rows, names: Sequence[str], target: str) -> list[str]:
    """In a survival study, the time until the event or until the end of observation."""
    is_event = re.fullmatch(_EVENT, "".join(words(target))) and rows[target].nunique() <= 3
    timed = (n for n in names if is_event and re.fullmatch(_FOLLOW_UP, "".join(words(n))))
    return [
        n
        for n in timed
        if rows[n].dtype == np.float64 and rows[n].min() >= 0 and rows[n].nunique() > 2 * FEW_ROWS
    ]
