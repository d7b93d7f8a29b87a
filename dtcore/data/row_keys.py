"""A number for each row, by which identical rows are found."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Keys = NDArray[np.uint64]


def row_keys(frame: pd.DataFrame) -> Keys:
    """Equal for rows with equal cells, also between two files."""
    keys = np.zeros(len(frame), np.uint64)
    for place, name in enumerate(frame):
        keys += cell_keys(frame[name], place)
    return keys


def cell_keys(series: pd.Series, place: int) -> Keys:
    """The part of each row's key that comes from the column at this place."""
    if series.dtype.kind == "f":
        values = series.to_numpy(float)  # with one NaN and one zero
        hashes = pd.util.hash_array(np.where(np.isnan(values), np.nan, values + 0.0))
    else:
        hashes = pd.util.hash_pandas_object(series, index=False).to_numpy()
    return pd.util.hash_array(hashes + np.uint64(place))
