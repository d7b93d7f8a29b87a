"""A DataFrame's columns as the numbers that training and prediction share."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
import pandas as pd
from pandas.api import types

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.schema import Column, Kind, Schema
from dtcore.data.spellings import other_spellings
from dtcore.errors import UserError

UNSEEN = -1.0
_GLANCE = 1_000  # rows, which usually show every level
_NUMBER_TYPES = ("floating", "integer", "mixed-integer-float", "decimal", "timedelta64")
_DATE_TYPES = ("datetime64", "datetime", "date")


def encode(frame: pd.DataFrame, schema: Schema, needed: Collection[int] | None = None) -> Floats:
    """Match columns by name and values by text. A feature outside `needed` may be absent."""
    names = {str(name): name for name in frame.columns}
    required = range(len(schema.features)) if needed is None else sorted(needed)
    absent = [schema.features[j].name for j in required if schema.features[j].name not in names]
    if absent:
        raise UserError(f"The data lacks columns that the model uses: {', '.join(absent)}.")
    values = np.empty((len(schema.features), len(frame)))
    for j, column in enumerate(schema.features):
        if column.name not in names:
            values[j] = np.nan
        elif column.is_numeric:
            values[j] = encode_column(frame[names[column.name]], column)
        else:
            _encode_levels(frame[names[column.name]], column, values[j])
    return values


def describe_column(series: pd.Series) -> Column:
    content = types.infer_dtype(series)
    if content in _NUMBER_TYPES or content in _DATE_TYPES:
        return Column(str(series.name), Kind.NUMERIC, is_date=content in _DATE_TYPES)
    return categorical_column(series)


def encode_column(series: pd.Series, column: Column) -> Floats:
    if column.is_date:
        moments = pd.to_datetime(series, errors="coerce", utc=True, format="ISO8601")
        if (unread := series[moments.isna() & series.notna()]).size:
            found = unread.iloc[0]
            raise UserError(f"{column.name} needs dates, or text like 2024-12-31, not {found}.")
        moments = moments.dt.tz_localize(None)
        micros = moments.to_numpy("datetime64[us]")
        return np.where(np.isnat(micros), np.nan, micros.view(np.int64) / 1e6)
    if column.is_numeric and series.dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(np.float64)
    if column.is_numeric:
        numbers = series if series.dtype == np.float64 else pd.to_numeric(series, errors="coerce")
        return numbers.to_numpy(np.float64, na_value=np.nan)
    return _encode_levels(series, column, np.empty(len(series)))


def _encode_levels(series: pd.Series, column: Column, out: Floats) -> Floats:
    categorical = _as_categorical(series)
    texts = [level_text(value) for value in categorical.categories.tolist()]
    positions = np.array([*_match(texts, column.levels), np.nan])
    return positions.take(categorical.codes, out=out, mode="wrap")


def level_text(value: object) -> str:
    """A level's name. 1 and 1.0 are one level, as a blank cell turns the one into the other."""
    return formatting.exact(float(value)) if isinstance(value, float | np.floating) else str(value)


def categorical_column(series: pd.Series) -> Column:
    """A Categorical keeps its own order; other levels are sorted, so row order never matters."""
    categorical = _as_categorical(series)
    seen = np.zeros(len(categorical.categories) + 1, bool)
    seen[categorical.codes[:_GLANCE]] = True
    if not seen[:-1].all():
        seen[categorical.codes] = True
    levels = [level_text(value) for value in compress(categorical.categories.tolist(), seen)]
    if series.dtype == object and types.infer_dtype(series).startswith("mixed"):
        levels.sort()
    kind = Kind.ORDINAL if categorical.ordered else Kind.NOMINAL
    return Column(str(series.name), kind, tuple(dict.fromkeys(levels)))


def _as_categorical(series: pd.Series) -> pd.Categorical:
    return series.array if series.dtype == "category" else series.astype("category").array


def _match(texts: Sequence[str], levels: Sequence[str]) -> list[float]:
    """Each text's level: spelled exactly, or else the only one that it can stand for."""
    exact = {level: float(position) for position, level in enumerate(levels)}
    if all(text in exact for text in texts):
        return [exact[text] for text in texts]
    loose = {text.strip().casefold(): exact[own] for text, own in other_spellings(levels).items()}
    return [exact.get(text, loose.get(text.strip().casefold(), UNSEEN)) for text in texts]
