"""Which columns a tree should not learn from: identifiers, constants and free text."""

import re
from typing import Any

import numpy as np
import pandas as pd

IDENTIFIER = "an identifier"
MANY_VALUES = "too many values to help on unseen rows"
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)(?:$|[\W_]))|[a-z](?:Id|ID)$"
    r"|(?i:^(?:user|customer|patient|passenger|student|order|row|record|item|product)id$)"
)
_LABEL_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:no|nr|number|nummer|key|code|ref|name|serial|phone)\.?$)"
    r"|[a-z](?:No|Nr|Number|Key|Code|Name)$"
    r"|(?i:^(?:#|index|idx|row|obs|case|example|instance|unnamed: [\d.]+|__index_level_\d+__)$)"
)
_MEASURE_NAME = re.compile(
    r"(?i)^[xyz]\d*$|(?:^|[\W_])(?:age|dose|hours?|years?|size|level|score|count|rank)(?:$|[\W_])"
)
_ROWS_TO_JUDGE = 10
_SAMPLE = 1_000


def why_useless(filled: int, rows: int, distinct: int) -> str:
    """One value beside blanks does tell rows apart."""
    if not filled:
        return "empty"
    return "only one value" if distinct == 1 and filled == rows else ""


def are_row_names(series: pd.Series, distinct: int) -> bool:
    """Of a first column without a name: whether it numbers rows, in any order and with any gaps.

    R and pandas keep the numbers through sampling, filtering and joining of tables.
    """
    is_varied = distinct > _ROWS_TO_JUDGE or distinct == len(series) > 3
    return is_varied and series.dtype == np.float64 and bool((series.abs() // 1 == series).all())


def why_misleading(
    name: str, column: Any, filled: int, distinct: int, position: int, width: int
) -> str:
    """Why a split on this column would only memorise rows, or nothing if it would not."""
    if distinct < 3 or distinct * 2 <= filled:
        return ""
    if isinstance(column, pd.Categorical):
        return "" if column.ordered else _why_not_text(name, column.categories, filled, distinct)
    if column.dtype != np.float64:
        return ""
    values = column[~np.isnan(column)]
    if not (np.isfinite(values).all() and (values == np.floor(values)).all()):
        return ""
    is_named = _ID_NAME.search(name) or (_LABEL_NAME.search(name) and distinct == filled)
    # Beside a target, a lone column of numbers is what the user wants to learn from.
    may_count = position < width - 1 and (width > 2 or is_named) and distinct == len(column)
    if may_count and (position == 0 or _is_counter(values)) and _counts_rows(values, name):
        return "a row number"
    return IDENTIFIER if is_named else ""


def _is_counter(values: np.ndarray) -> bool:
    return (
        len(values) >= 2 * _ROWS_TO_JUDGE and values[0] <= 1 and all(values[1:] == values[:-1] + 1)
    )


def _counts_rows(values: np.ndarray, name: str) -> bool:
    if _MEASURE_NAME.search(name):
        return False
    low, span, rows = values.min(), float(values.max()) - float(values.min()) + 1, len(values)
    rising = bool((values[1:] > values[:-1]).all())
    is_thinned = rising and rows >= _ROWS_TO_JUDGE and span <= 2 * rows and low < 1_000
    if name == "column_1" and is_thinned:
        return True  # a row number, after some rows were dropped
    if span != rows:
        return False
    if low in (0, 1):
        return rows >= (4 if rising else _ROWS_TO_JUDGE)
    is_year = 1_800 <= low <= 2_100
    return rows >= _ROWS_TO_JUDGE and low >= 100 and not is_year


def _why_not_text(name: str, levels: pd.Index, filled: int, distinct: int) -> str:
    sample = levels[:: max(1, distinct // _SAMPLE)].tolist()
    if distinct >= _ROWS_TO_JUDGE and np.mean([len(text.split()) for text in sample]) >= 4:
        return "free text"
    if _ID_NAME.search(name):
        return IDENTIFIER
    if distinct == filled:
        is_serial = all(re.fullmatch(r"\D{1,12}\d+", text) for text in sample) and filled >= 5
        if filled >= _ROWS_TO_JUDGE or is_serial or _LABEL_NAME.search(name):
            return IDENTIFIER
    if (filled >= 2 * _ROWS_TO_JUDGE and distinct >= 0.9 * filled) or distinct > 100:
        return MANY_VALUES
    return ""
