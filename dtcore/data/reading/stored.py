"""Typed columns, as Parquet and statistical files store them, to the text of their CSV."""

from datetime import timedelta
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from dtcore.data.reading.grid import Declared


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if types.is_dictionary(kind):
        return as_text(column.cast(kind.value_type))
    if types.is_duration(kind):
        distinct = column.cast(pa.duration("us"), safe=False).combine_chunks().dictionary_encode()
        texts = pa.array(map(duration_text, distinct.dictionary.to_pylist()), pa.string())
        column = pa.chunked_array([texts.take(distinct.indices)])
    elif types.is_boolean(kind):
        column = pc.if_else(column, "True", "False")
    elif types.is_timestamp(kind):
        column = column.cast(pa.timestamp(kind.unit))  # in UTC, which needs no zone database
    elif types.is_float16(kind):
        column = column.cast(pa.float32())
    elif types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.chunked_array([[_written(v) for v in column.to_pandas()]], pa.string())
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowInvalid:  # bytes that are no text
        return pa.chunked_array([[_written(v) for v in column.to_pylist()]], pa.string())


def declared_by(column: pa.ChunkedArray) -> Declared:
    kind = column.type
    if types.is_dictionary(kind):
        values = pa.chunked_array([chunk.dictionary for chunk in column.chunks], kind.value_type)
        levels = dict.fromkeys(text.strip() for text in as_text(values).to_pylist() if text.strip())
        return Declared("ordered" if kind.ordered else "categorical", tuple(levels))
    if types.is_floating(kind) or types.is_decimal(kind) or types.is_integer(kind):
        return Declared(stored=True, single=types.is_float32(kind) or types.is_float16(kind))
    if types.is_duration(kind) or types.is_time(kind):
        return Declared("time")
    if types.is_timestamp(kind):
        return Declared("date", zoned=kind.tz is not None)
    return Declared("date" if types.is_date(kind) else None)


def duration_text(span: timedelta) -> str:
    """As a spreadsheet shows it, with hours past 24."""
    minutes, rest = divmod(abs(span), timedelta(minutes=1))
    fraction = f".{rest.microseconds:06}".rstrip("0").rstrip(".")
    sign = "-" if span.days < 0 else ""
    return f"{sign}{minutes // 60}:{minutes % 60:02}:{rest.seconds:02}{fraction}"


def _written(value: Any) -> str:
    """A list is written as ticked answers are."""
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, dict):
        return str(value)
    if pd.api.types.is_list_like(value):
        return "; ".join(filter(None, map(_written, value)))
    return (
        "" if pd.isna(value) else str(value).removesuffix(".0" if isinstance(value, float) else "")
    )
