"""Parquet to a grid, with its declared types and the order of its categories."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import types

from dtcore.data.reading import limits
from dtcore.data.reading.grid import Declared, Grid, NoRows, damaged
from dtcore.data.reading.stored import as_text, declared_by
from dtcore.errors import UserError

_CELLS_IN_A_PART = 2_000_000
_NO_MEMORY = ("bad_alloc", "Out of memory", "Failed to launch worker thread", "Allocation error")


def read_parquet(data: bytes, metadata: bool) -> Grid:
    with _as_parquet():
        return _grid(_load(data), metadata)


def parquet_parts(path: Path, metadata: bool) -> Iterator[Grid]:
    """A file of any length."""
    with _as_parquet(), pq.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
        if not file.metadata.num_rows:
            raise NoRows
        size, done = _CELLS_IN_A_PART // file.metadata.num_columns, 0
        for batch in file.iter_batches(size):
            grid = _grid(pa.Table.from_batches([batch], file.schema_arrow), metadata)
            yield replace(grid, lines=grid.lines + done)
            done += len(batch)


@contextmanager
def _as_parquet() -> Iterator[None]:
    try:
        yield
    except (MemoryError, UserError):
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        if any(sign in str(error) for sign in _NO_MEMORY):
            raise MemoryError from None
        raise damaged("The Parquet file is damaged", error) from None


def _grid(table: pa.Table, metadata: bool) -> Grid:
    names, about = table.column_names, table.schema.pandas_metadata or {}
    stored = table.columns if metadata else list(map(_bare, table.columns))
    columns, declared = list(map(as_text, stored)), tuple(map(declared_by, stored))
    if not len(table) or not columns:
        raise NoRows("The file has no rows of data.")
    grid = Grid("parquet", names, columns, np.arange(1, len(table) + 1), declared=declared)
    return _as_pandas_had_it(grid, stored, about) if metadata else grid


def _load(data: bytes) -> pa.Table:
    """Text stays dictionary-encoded until its size is known: a long value can fill every row."""
    file = pq.ParquetFile(pa.BufferReader(data))
    about, schema = file.metadata, file.schema_arrow
    limits.check_shape(about.num_rows, about.num_columns)
    size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    limits.check_unpacked_size(size)
    texts = [j for j, field in enumerate(schema) if field.type in (pa.string(), pa.large_string())]
    names = [schema.names[j] for j in texts]
    # Spark's INT96 moments would otherwise be nanoseconds, which end in 2262.
    table = pq.ParquetFile(
        pa.BufferReader(data), read_dictionary=names, coerce_int96_timestamp_unit="us"
    ).read()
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


def _bare(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A duration or a period as its count of the file's units, and a list in its brackets."""
    if isinstance(column.type, pa.BaseExtensionType):
        return pa.chunked_array(
            [chunk.storage for chunk in column.chunks], column.type.storage_type
        )
    if types.is_duration(column.type):
        return column.cast(pa.int64())
    if types.is_nested(column.type):
        return pa.chunked_array(
            [[None if v is None else str(v) for v in column.to_pylist()]], pa.string()
        )
    return column


def _as_pandas_had_it(grid: Grid, stored: list[pa.ChunkedArray], about: dict[str, Any]) -> Grid:
    """The index comes first, as in a CSV. Parquet marks only categories of text as such."""
    assert grid.header is not None
    described = {c.get("field_name"): c for c in about.get("columns", ())}
    declared, header = list(grid.declared), list(grid.header)
    index = [j for j, name in enumerate(header) if name in about.get("index_columns", ())]
    for j, name in enumerate(grid.header):
        column = described.get(name, {})
        if column.get("pandas_type") == "categorical" and not declared[j].levels:
            values = pa.chunked_array([stored[j].drop_null().unique().sort()])
            kind: Any = (
                "ordered" if (column.get("metadata") or {}).get("ordered") else "categorical"
            )
            declared[j] = Declared(kind, tuple(as_text(values).to_pylist()))
        if name.startswith("__index_level_"):
            declared[j], header[j] = replace(declared[j], role="index"), ""
    order = sorted(range(len(header)), key=lambda j: j not in index and bool(header[j]))
    return replace(
        grid,
        header=[header[j] for j in order],
        columns=[grid.columns[j] for j in order],
        declared=tuple(declared[j] for j in order),
    )
