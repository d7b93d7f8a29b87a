"""What a user does to a table once it is read: new columns, row filters, and classes for a target.

The columns' formats note each step, so that a test file or a file to score goes the same way.
"""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dtcore import formatting
from dtcore.arrays import Bools, Floats
from dtcore.data.column_format import ColumnFormat, ColumnInfo, Formula
from dtcore.data.derived import PARTS, part_name
from dtcore.data.encoding import (
    UNSEEN,
    can_compute,
    categorical_column,
    computed,
    describe_column,
    encode_column,
)
from dtcore.data.options import ColumnKind, ColumnOptions, Filter, ReadOptions
from dtcore.data.reading import usage
from dtcore.data.schema import Column, Kind
from dtcore.errors import UserError
from dtcore.formatting import listed, quoted

if TYPE_CHECKING:
    from dtcore.data.read import Reading

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥"}


def prepared(reading: "Reading", options: ReadOptions) -> "Reading":
    """A table to learn from."""
    steps = [column for column in options.columns if column.prepares]
    if not steps:
        return reading
    formats = {form.name: form for form in reading.formats}
    formats |= {own.name: _new_format(own, formats) for own in steps if own.made_of}
    frame = _with_formulas(reading.frame, formats.values())
    for own in steps:
        series, form = frame[own.name], formats[own.name]
        if own.cuts and series.dtype.kind != "f":
            raise UserError(f"Only numbers can be cut into classes, and {own.name} has none.")
        filters = tuple(_checked(one, series, form) for one in own.filters)
        versus = _values_of(own.versus, series, categorical_column(series, form))
        formats[own.name] = replace(form, filters=filters, cuts=own.cuts, versus=versus)
    reading = prepared_like(replace(reading, formats=tuple(formats.values())), [*formats.values()])
    kept = only_inside(reading)
    if not len(kept.frame):
        raise UserError(f"No row of {reading.name} has {filters_text(reading.formats)}.")
    return replace(kept, columns=tuple(_described(kept)))


def prepared_like(reading: "Reading", formats: Sequence[ColumnFormat]) -> "Reading":
    """It keeps every row, and marks those that the filters would leave out."""
    frame = _with_formulas(reading.frame, formats)
    outside = np.zeros(len(frame), bool)
    for form in (form for form in formats if form.name in frame):
        for own in form.filters:
            outside |= ~_passes(own, frame[form.name], form)
        if form.cuts or form.versus:
            frame[form.name] = _as_classes(frame[form.name], form)
    return replace(reading, frame=frame, outside=outside if outside.any() else None)


def only_inside(reading: "Reading") -> "Reading":
    if reading.outside is None:
        return reading
    kept = ~reading.outside
    frame, cells = (own[kept].reset_index(drop=True) for own in (reading.frame, reading.cells))
    for name in frame.select_dtypes("category"):
        if not frame[name].cat.ordered:
            frame[name] = frame[name].cat.remove_unused_categories()
    places = kept.cumsum() - 1
    note = f"Kept {len(frame):,} of {len(kept):,} rows, by your filter."
    return replace(
        reading,
        frame=frame,
        cells=cells,
        lines=reading.lines[kept],
        blank=reading.blank[kept],
        unparsed={name: places[rows[kept[rows]]] for name, rows in reading.unparsed.items()},
        notes=(*reading.notes, note),
        outside=None,
    )


def filters_text(formats: Iterable[ColumnFormat]) -> str:
    return " and ".join(filter_text(own, form) for form in formats for own in form.filters)


def filter_text(own: Filter, form: ColumnFormat) -> str:
    name = part_name(form.title, form, own.part, own.answer) if own.part else form.title
    if not own.values:
        return f"{name} {'missing' if own.comparison == '=' else 'not missing'}"
    labels = dict(form.value_labels)
    values = [labels.get(value, value) for value in own.values]
    listing = (" or " if own.comparison == "=" else " and ").join(values)
    text = f"{name} {_SIGNS.get(own.comparison, own.comparison)} "
    text += listed(values, 4) if len(values) > 4 else listing
    return f"({text} or missing)" if own.or_missing else text


def _new_format(own: ColumnOptions, formats: dict[str, ColumnFormat]) -> ColumnFormat:
    assert own.made_of is not None
    operation, *names = own.made_of
    if own.name in formats or not own.name.strip():
        raise UserError(f"The new column needs a name of its own, not {quoted(own.name)}.")
    if absent := [name for name in names if name not in formats]:
        raise UserError(f"{own.name} is made of {absent[0]}, and the file has no such column.")
    left, right = (formats[name] for name in names)
    if left.kind != right.kind or left.kind not in ("numeric", "date", "time"):
        raise UserError(f"{own.name} needs two columns of numbers, of dates or of times.")
    if (operation, left.kind) == ("ratio", "date"):
        raise UserError(f"Dates have no ratio. Make {own.name} their difference, in days.")
    kind: ColumnKind = "time" if (operation, left.kind) == ("difference", "time") else "numeric"
    formula = Formula(operation, left, right)
    return ColumnFormat(own.name, kind, label=own.label, formula=formula)


def _with_formulas(frame: pd.DataFrame, formats: Iterable[ColumnFormat]) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for form in formats:
        if form.formula and can_compute(form.formula, frame):
            values = computed(form.formula, frame)
            frame[form.name] = pd.to_timedelta(values, "s") if form.kind == "time" else values
    return frame


def _column(own: Filter, form: ColumnFormat) -> Column:
    """Of a category it knows only the filter's values, so that any other is unseen."""
    if own.part:
        return Column(form.name, *PARTS[own.part], form, own.part, own.answer)
    if form.kind in ("categorical", "ordered"):
        return Column(form.name, Kind.NOMINAL, own.values, form)
    return Column(form.name, Kind.NUMERIC, (), form)


def _checked(own: Filter, series: pd.Series, form: ColumnFormat) -> Filter:
    """With values as the column spells them. A scale's steps are listed, for other files."""
    if own.part or form.kind not in ("categorical", "ordered"):
        if np.isnan(_bounds(own, _column(own, form))).any():
            raise UserError(f"{form.name} cannot be compared with {listed(own.values)}.")
        return own
    column = describe_column(series, form)
    values = _values_of(own.values, series, column)
    if own.comparison not in _ORDERS:
        return replace(own, values=values)
    if column.kind is Kind.NOMINAL:
        raise UserError(f"The values of {form.name} have no order. Filter it by = or !=.")
    bound, passes = column.levels.index(values[0]), _ORDERS[own.comparison]
    levels = tuple(level for k, level in enumerate(column.levels) if passes(k, bound))
    return Filter("=", levels, own.or_missing)


def _values_of(texts: Sequence[str], series: pd.Series, column: Column) -> tuple[str, ...]:
    """A text that is none of the levels may be several, with commas between them."""
    found: list[str] = []
    for text in texts:
        is_level = encode_column(pd.Series([text]), column)[0] >= 0
        pieces = [text] if is_level else text.split(",")
        for piece, place in zip(pieces, encode_column(pd.Series(pieces), column), strict=True):
            if not place >= 0:
                known = listed(list(map(quoted, column.levels)), 8)
                raise UserError(f"No row has {series.name} {quoted(piece)}. There are {known}.")
            found.append(column.levels[int(place)])
    return tuple(dict.fromkeys(found))


def _bounds(own: Filter, column: Column) -> Floats:
    """A user types 1234.5 and 2024-12-31, however the file writes them."""
    if not column.is_numeric:
        return np.array(
            [column.levels.index(v) if v in column.levels else np.nan for v in own.values]
        )
    kind = "numeric" if column.part else column.format.kind
    plain = ColumnFormat(column.name, kind, ".", fractions=column.format.fractions)
    return encode_column(pd.Series(own.values, dtype=str), Column("", Kind.NUMERIC, (), plain))


def _passes(own: Filter, series: pd.Series, form: ColumnFormat) -> Bools:
    column = _column(own, form)
    values, bounds = encode_column(series, column), _bounds(own, column)
    if own.comparison in _ORDERS:
        passes = _ORDERS[own.comparison](values, bounds[0])
    else:
        passes = np.isin(values, bounds) == (own.comparison == "=")
    return np.where(np.isnan(values), own.or_missing, passes)


def _as_classes(series: pd.Series, form: ColumnFormat) -> pd.Categorical:
    """A value at a cut goes below it."""
    if form.cuts:
        values, ends = series.to_numpy(float), list(map(formatting.exact, form.cuts))
        names = [f"≤ {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends)), f"> {ends[-1]}"]
        codes = np.searchsorted(form.cuts, values)
    else:
        values = encode_column(series, Column(form.name, Kind.NOMINAL, form.versus, form))
        chosen = " or ".join(form.versus)
        names = [chosen, f"not {chosen}" if len(form.versus) == 1 else "the rest"]
        codes = (values == UNSEEN).astype(np.int64)
    return pd.Categorical.from_codes(np.where(np.isnan(values), -1, codes), names, bool(form.cuts))


def _described(reading: "Reading") -> Iterable[ColumnInfo]:
    """A column that was left out stays so: a row number with gaps is still a row number."""
    before, n_rows = {column.name: column for column in reading.columns}, len(reading.frame)
    for form in reading.formats:
        series = reading.frame[form.name]
        filled, distinct = int(series.count()), series.nunique()
        reason = before[form.name].reason if form.name in before else ""
        kind: ColumnKind = "ordered" if form.cuts else "categorical" if form.versus else form.kind
        reason = usage.why_useless(filled, n_rows, distinct) or (
            reason if kind == form.kind else ""
        )
        yield ColumnInfo(form.name, kind, not reason, reason, n_rows - filled, distinct)
