"""Parquet to a grid, with its declared types and the order of its categories."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import types

from dtcore.data.reading import limits
from dtcore.data.reading.grid import Declared, Grid
from dtcore.errors import UserError


def read_parquet(data: bytes) -> Grid:
    try:
        table = _load(data)
        columns = [_text(column) for column in table.columns]
        declared = tuple(_declared(column) for column in table.columns)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"The Parquet file is damaged ({error}).") from None
    if not len(table) or not columns:
        raise UserError("The file has no rows of data.")
    lines = np.arange(1, len(table) + 1)
    return Grid("parquet", table.column_names, columns, lines, declared=declared)


def _load(data: bytes) -> pa.Table:
    """Text stays dictionary-encoded until its size is known: a long value can fill every row."""
    file = pq.ParquetFile(pa.BufferReader(data))
    about, schema = file.metadata, file.schema_arrow
    limits.check_shape(about.num_rows, about.num_columns)
    size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    limits.check_unpacked_size(size)
    texts = [j for j, field in enumerate(schema) if field.type in (pa.string(), pa.large_string())]
    names = [schema.names[j] for j in texts]
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=names).read()
    limits.check_unpacked_size(
        sum(
            pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
            for column in table.columns
            if types.is_dictionary(column.type)
            and column.type.value_type in (pa.string(), pa.large_string())
            for chunk in column.chunks
        )
    )
    for j in texts:
        table = table.set_column(j, schema.names[j], table.column(j).cast(pa.string()))
    return table


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if types.is_dictionary(kind):
        return _text(column.cast(kind.value_type))
    if types.is_boolean(kind):
        column = pc.if_else(column, "True", "False")
    elif types.is_timestamp(kind):
        column = column.cast(pa.timestamp(kind.unit))  # in UTC, which needs no zone database
    try:
        return column.cast(pa.string()).fill_null("")
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, structs and raw bytes
        texts = ["" if value is None else str(value) for value in column.to_pylist()]
        return pa.chunked_array([texts], pa.string())


def _declared(column: pa.ChunkedArray) -> Declared:
    kind = column.type
    if types.is_dictionary(kind):
        values = pa.chunked_array([chunk.dictionary for chunk in column.chunks], kind.value_type)
        levels = dict.fromkeys(text.strip() for text in _text(values).to_pylist() if text.strip())
        return Declared("ordered" if kind.ordered else "categorical", tuple(levels))
    if types.is_floating(kind) or types.is_decimal(kind) or types.is_integer(kind):
        return Declared(stored=True)
    return Declared("date" if types.is_timestamp(kind) or types.is_date(kind) else None)
