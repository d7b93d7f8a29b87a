"""X, y and sample_weight as a program gives them. Importing this loads scikit-learn."""

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike
from pandas.api import types
from sklearn.utils import check_array, column_or_1d

from dtcore.arrays import Floats
from dtcore.errors import UserError

Features: TypeAlias = pd.DataFrame | ArrayLike


def has_names(X: Features) -> bool:
    """Whether it has named columns, as the frames of pandas, Arrow and Polars do."""
    return hasattr(X, "columns") and hasattr(X, "__arrow_c_stream__")


def frame_of(X: Features) -> pd.DataFrame:
    if has_names(X) and not isinstance(X, pd.DataFrame):
        X = pa.table(X).to_pandas(date_as_object=False)
    if not isinstance(X, pd.DataFrame):
        cells = np.array(X, dtype=object) if isinstance(X, list) else X
        return pd.DataFrame(check_array(cells, dtype=None, ensure_all_finite=False), copy=False)
    if X.columns.has_duplicates:
        raise UserError(f"More than one column is named {X.columns[X.columns.duplicated()][0]}.")
    return X


def target_of(y: ArrayLike) -> pd.Series:
    if y is None:
        raise UserError("This estimator requires y to be passed, but the target y is None.")
    target = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    if target.dtype == object and target.map(types.is_list_like).any():
        raise UserError("The target y has cells that hold several values. Give one for each row.")
    if target.isna().any():
        raise UserError("The target y has missing values (NaN). Leave those rows out first.")
    return target.rename("target") if target.name is None else target


def sample_weights_of(sample_weight: ArrayLike, n_rows: int) -> Floats:
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,) or weights.min() < 0 or not weights.any():
        raise UserError("sample_weight needs a number of 0 or more for each row, and not all zero.")
    return weights
