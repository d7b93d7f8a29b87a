"""An engine's rows through the one reader, so that a cell means what it would in a file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import types

from dtcore.data.column_format import ColumnFormat
from dtcore.data.options import ReadOptions
from dtcore.data.reading.columns import type_columns
from dtcore.data.reading.grid import Grid
from dtcore.data.reading.stored import as_text, declared_by

_GUESS_ALL = ReadOptions()


def grid_of(rows: pa.Table, file_type: str = "files", first_row: int = 1) -> Grid:
    return Grid(
        file_type,
        rows.column_names,
        list(map(as_text, rows.columns)),
        np.arange(first_row, first_row + len(rows)),
        declared=tuple(map(declared_by, rows.columns)),
    )


def frame_like(rows: pa.Table, formats: Sequence[ColumnFormat]) -> pd.DataFrame:
    """The values of rows whose columns have the formats' names."""
    plain = {f.name for f in formats if f.kind == "numeric" and not (f.missing or f.single)}
    values = {
        name: column.cast(pa.float64(), safe=False).to_numpy()
        for name, column in zip(rows.column_names, rows.columns, strict=True)
        if name in plain and (types.is_integer(column.type) or types.is_float64(column.type))
    }
    if rest := [name for name in rows.column_names if name not in values]:
        typed = type_columns(grid_of(rows.select(rest)), rest, _GUESS_ALL, formats)
        values |= {column.format.name: column.values for column in typed}
    return pd.DataFrame({name: values[name] for name in rows.column_names}, copy=False)
