"""Whether a column can be predicted, and whether it holds classes or amounts."""

import numpy as np
import pandas as pd
from pandas.api import types

from dtcore.data.read import Reading, unknown_column
from dtcore.errors import UserError

FEW_CLASSES = 10  # ratings and grades seldom have more steps
MOST_NUMBERED_CLASSES = 26  # as many as the alphabet has letters


def check_target(reading: Reading, target: str) -> None:
    if target not in reading.frame.columns:
        raise unknown_column(target, list(reading.frame.columns))
    if not reading.frame[target].count():
        raise UserError(f"The target {target} is empty in every row. Choose another column.")


def is_continuous(series: pd.Series, counts: pd.Series | None = None) -> bool:
    """Whether a target holds amounts. A few whole numbers that recur are classes."""
    if series.dtype.kind in "Mm":
        return True
    if not types.is_numeric_dtype(series) or types.is_bool_dtype(series):
        return False
    rows = series.count()
    if counts is not None:
        series, rows = series[counts > 0], counts[series.notna()].sum()
    values = series.dropna().unique().astype(float)
    if not np.isfinite(values).all() or (values != np.floor(values)).any():
        return True
    distinct = len(values)
    if distinct <= 2:
        return False
    span = float(values.max()) - float(values.min()) + 1  # unlike NumPy's, these overflow quietly
    if distinct <= FEW_CLASSES:
        return bool(rows < 2 * distinct and span > FEW_CLASSES)
    is_numbering = span == distinct and values.min() in (0, 1)
    return not (is_numbering and distinct <= MOST_NUMBERED_CLASSES and rows >= 10 * distinct)
