"""Quick looks at a column, which several guesses share."""

from typing import TypeVar

import numpy as np
import pandas as pd

from dtcore.arrays import Floats, Ints

GLANCE = 5_000
_Cells = TypeVar("_Cells", pd.Series, np.ndarray)


def glance(cells: _Cells) -> _Cells:
    """Evenly spaced cells, or all of a short column."""
    return cells if len(cells) < GLANCE else cells[:: len(cells) // GLANCE + 1]


def is_words(series: pd.Series) -> bool:
    return isinstance(series.dtype, pd.CategoricalDtype)


def is_whole(series: pd.Series) -> bool:
    """By a glance."""
    return series.dtype == np.float64 and are_whole(glance(series.to_numpy()))


def are_whole(values: Floats) -> bool:
    values = values[~np.isnan(values)]
    return bool(len(values) and np.isfinite(values).all() and (values % 1 == 0).all())


def codes_of(series: pd.Series) -> Ints:
    """A number for each value, and -1 for a blank."""
    if is_words(series):
        return series.array.codes.astype(np.int64)
    return pd.factorize(series)[0]


def n_pairs(one: Ints, other: Ints) -> int:
    """How many combinations of two columns' codes occur."""
    return len(pd.unique((one + 1) * (other.max() + 2) + other + 1))
