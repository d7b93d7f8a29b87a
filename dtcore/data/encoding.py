"""A DataFrame's columns as the numbers that training and prediction share.

A cell may be a value already, or text as the column's format has it.
"""

from collections.abc import Collection, Sequence
from itertools import compress, groupby
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from dtcore import formatting
from dtcore.arrays import Floats, Ints
from dtcore.data import derived
from dtcore.data.column_format import UNTICKED, ColumnFormat, Formula
from dtcore.data.options import ColumnKind
from dtcore.data.reading import times, values
from dtcore.data.reading.cells import tidy
from dtcore.data.schema import Column, Kind, Schema
from dtcore.data.spellings import key, missing_keys, missing_words, other_spellings
from dtcore.errors import UserError

UNSEEN = -1.0
_GLANCE = 1_000  # rows, which usually show every level
_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys(("floating", "integer", "mixed-integer-float", "decimal"), "numeric"),
    **dict.fromkeys(("datetime64", "datetime", "date"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta", "time"), "time"),
}


def encode(frame: pd.DataFrame, schema: Schema, needed: Collection[int] | None = None) -> Floats:
    """Match columns by name and values by text. A feature outside `needed` may be absent."""
    names, features = {str(name): name for name in frame.columns}, schema.features
    wanted = range(len(features)) if needed is None else needed
    lacking = schema.needed(j for j in wanted if features[j].source not in names)
    if absent := [name for name in lacking if name not in names]:
        raise UserError(f"The data lacks columns that the model uses: {', '.join(absent)}.")
    encoded, start = np.empty((len(features), len(frame))), 0
    for (source, _), group in groupby(features, _way_in):
        columns = list(group)
        out, start = encoded[start : start + len(columns)], start + len(columns)
        if (formula := columns[0].format.formula) and can_compute(formula, frame):
            out[0] = computed(formula, frame)
        elif source in names:
            _encode_source(frame[names[source]], columns, out)
        else:
            out[:] = np.nan
    return encoded


def can_compute(formula: Formula, frame: pd.DataFrame) -> bool:
    return formula.left.name in frame and formula.right.name in frame


def computed(formula: Formula, frame: pd.DataFrame) -> Floats:
    """Dividing by zero gives a missing value."""
    left, right = (_quantities(frame[form.name], form) for form in (formula.left, formula.right))
    if formula.left.kind == "date":
        left, right = left // derived.DAY, right // derived.DAY
    with np.errstate(all="ignore"):
        return left / np.where(right, right, np.nan) if formula.sign == "/" else left - right


def encode_column(series: pd.Series, column: Column) -> Floats:
    return _encode_source(series, [column], np.empty((1, len(series))))[0]


def describe_features(
    frame: pd.DataFrame, formats: Sequence[ColumnFormat] = (), derive: bool = False
) -> tuple[Column, ...]:
    """With `derive`, its parts follow a date, and its answers replace a column of ticked ones."""
    known = {form.name: form for form in formats}
    taken, features = {*known, *map(str, frame.columns)}, []
    for name in frame.columns:
        column, parts = describe_column(frame[name], known.get(str(name))), []
        if derive and column.is_date:
            parts = derived.date_parts(column, encode_column(frame[name], column))
        elif derive and column.format.separators:
            parts = derived.answers(column, frame[name])
        parts = [part for part in parts if part.name not in taken]
        taken.update(part.name for part in parts)
        features += [column, *parts] if column.is_date else parts or [column]
    return tuple(features)


def describe_column(series: pd.Series, form: ColumnFormat | None = None) -> Column:
    name, kind = str(series.name), _KINDS.get(types.infer_dtype(series))
    if kind is None:
        return categorical_column(series, form, form is None or form.whole_scale)
    return Column(name, Kind.NUMERIC, (), form or ColumnFormat(name, kind))


def categorical_column(
    series: pd.Series, form: ColumnFormat | None = None, whole_scale: bool = False
) -> Column:
    """A Categorical keeps its own order; other levels are sorted, so row order never matters.

    With `whole_scale`, an ordered one also keeps the levels that no row has.
    """
    categorical = _as_categorical(series)
    seen = np.full(len(categorical.categories) + 1, bool(categorical.ordered and whole_scale))
    seen[categorical.codes[:_GLANCE]] = True
    if not seen[:-1].all():
        seen[categorical.codes] = True
    levels = [level_text(value) for value in compress(categorical.categories.tolist(), seen)]
    if series.dtype == object and types.infer_dtype(series).startswith("mixed"):
        levels.sort()
    name, kind = str(series.name), Kind.ORDINAL if categorical.ordered else Kind.NOMINAL
    form = form or ColumnFormat(name, "ordered" if categorical.ordered else "categorical")
    return Column(name, kind, tuple(dict.fromkeys(levels)), form)


def level_text(value: object) -> str:
    """A level's name. 1 and 1.0 are one level, as a blank cell turns the one into the other."""
    if isinstance(value, pd.Timedelta):
        return times.text(value.total_seconds())
    return formatting.exact(float(value)) if isinstance(value, float | np.floating) else str(value)


def _way_in(column: Column) -> tuple[str, str]:
    if column.part == "answer":
        return column.source, "answers"
    return column.source, "quantities" if column.is_numeric or column.part else "levels"


def _encode_source(series: pd.Series, columns: Sequence[Column], out: Floats) -> Floats:
    """Into `out`, the features that are read from one of the file's columns."""
    first, (_, way) = columns[0], _way_in(columns[0])
    if way == "answers":
        texts, codes = _texts(series)
        tidied = tidy(texts)
        ticked = derived.are_ticked(columns, tidied)
        ticked[:, _are_missing(tidied, first.format)] = np.nan
        for row, own in zip(ticked, out, strict=True):
            np.append(row, np.nan).take(codes, out=own, mode="wrap")
    elif way == "quantities":
        found = _quantities(series, first.format)
        for column, own in zip(columns, out, strict=True):
            own[:] = derived.date_part(column, found) if column.part else found
    elif not first.levels:  # a model keeps none of a column that it does not ask about
        out[0] = np.where(series.isna(), np.nan, UNSEEN)
    else:
        texts, codes = _texts(series)
        places = np.array([*_match(texts, first), np.nan])
        if first.format.tick_box:
            places[np.isnan(places)] = _match([UNTICKED], first)[0]
        places.take(codes, out=out[0], mode="wrap")
    return out


def _quantities(series: pd.Series, form: ColumnFormat) -> Floats:
    """Numbers, or the seconds of dates and times."""
    stored = series.dtype.kind
    if form.kind == "date" and stored == "M":
        moments = pd.to_datetime(series, utc=True, cache=False).dt.tz_localize(None)
        found = values.as_floats(moments.to_numpy("datetime64[us]"))
    elif form.kind == "time" and stored == "m":
        found = values.as_floats(series.astype("timedelta64[us]").to_numpy())
    elif form.kind != "date" and stored in "fiub":
        found = series.to_numpy(np.float64, na_value=np.nan)
    else:
        cells = _as_categorical(series)
        found = np.append(_mixed(cells.categories.tolist(), form), np.nan)[cells.codes]
    return np.where(np.isin(found, values.of_codes(form)), np.nan, found) if form.missing else found


def _mixed(cells: list[Any], form: ColumnFormat) -> Floats:
    """A number is itself. Anything else, such as a date, is read from its text."""
    are_numbers = np.array([form.kind != "date" and types.is_number(c) for c in cells], bool)
    found = np.empty(len(cells))
    found[are_numbers] = list(compress(cells, are_numbers))
    texts = tidy([level_text(cell) for cell in compress(cells, ~are_numbers)])
    found[~are_numbers] = values.read(pa.array(texts, pa.string()), form)
    return found


def _texts(series: pd.Series) -> tuple[list[str], Ints]:
    """The distinct cells, and each row's place among them or -1."""
    categorical = _as_categorical(series)
    return [level_text(value) for value in categorical.categories.tolist()], categorical.codes


def _as_categorical(series: pd.Series) -> pd.Categorical:
    try:
        return series.array if series.dtype == "category" else series.astype("category").array
    except (TypeError, NotImplementedError):
        raise UserError(
            f"{series.name} has cells that hold several values, such as lists. Make it a column "
            "of single values, or leave it out."
        ) from None


def _are_missing(texts: Sequence[str], form: ColumnFormat) -> list[bool]:
    words, codes = set(missing_words(form)), set(missing_keys(form.missing))
    return [text in words or bool(codes and key(text) in codes) for text in texts]


def _match(texts: Sequence[str], column: Column) -> list[float]:
    """Each text's level: spelled exactly, or else the only one that it can stand for."""
    exact = {level: float(position) for position, level in enumerate(column.levels)}
    if not (others := [text for text in texts if text not in exact]):
        return [exact[text] for text in texts]
    loose = {text: exact[level] for text, level in other_spellings(column.levels).items()}
    tidied, new = tidy(others), len(column.levels) - 1.0 if column.catch_all else UNSEEN
    found = {
        given: exact.get(text, np.nan if is_missing else loose.get(key(text), new))
        for given, text, is_missing in zip(
            others, tidied, _are_missing(tidied, column.format), strict=True
        )
    }
    return [exact[text] if text in exact else found[text] for text in texts]
