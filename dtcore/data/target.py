"""Which column to predict, from which others, and whether it holds classes or amounts."""

import numpy as np
import pandas as pd
from pandas.api import types

from dtcore.data.read import Reading, unknown_column
from dtcore.errors import UserError
from dtcore.formatting import listed

FEW_CLASSES = 10
MOST_NUMBERED_CLASSES = 26


def default_target(reading: Reading) -> str:
    """The last usable column. A date, one value or a few stray remarks are nothing to predict."""
    usable = [c for c in reading.columns if c.used and c.kind != "date" and c.distinct > 1]
    if not usable:
        raise UserError(f"No column is usable as the target.{left_out_text(reading)}")
    filled = [column for column in usable if column.missing < 0.8 * len(reading.frame)]
    return (filled if len(filled) > 1 else usable)[-1].name


def check_target(reading: Reading, target: str) -> None:
    if target not in reading.frame.columns:
        raise unknown_column(target, list(reading.frame.columns))
    if not reading.frame[target].count():
        raise UserError(f"The target {target} is empty in every row. Choose another column.")


def feature_names(reading: Reading, target: str) -> list[str]:
    check_target(reading, target)
    names = [column.name for column in reading.columns if column.used and column.name != target]
    if not names:
        raise UserError(
            f"There is no usable column to predict {target} from.{left_out_text(reading)}"
        )
    return names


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
    span = np.ptp(values) + 1
    if distinct <= FEW_CLASSES:
        return bool(rows < 2 * distinct and span > FEW_CLASSES)
    is_numbering = span == distinct and values.min() in (0, 1)
    return not (is_numbering and distinct <= MOST_NUMBERED_CLASSES and rows >= 10 * distinct)


def left_out_text(reading: Reading) -> str:
    if len(reading.frame) == 1:
        return " The table has a single row, and a tree needs at least two that differ."
    reasons = [f"{column.name} ({column.reason})" for column in reading.columns if not column.used]
    return f" Left out: {listed(reasons, 5)}." if reasons else ""
