"""The decimal mark and the date order, where the parts of one table may differ in them."""

from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from dtcore.data.column_format import ColumnFormat
from dtcore.data.options import ReadOptions
from dtcore.data.reading import dates, numbers, values
from dtcore.data.reading.cells import Cells, matches
from dtcore.data.reading.columns import type_columns
from dtcore.data.reading.grid import Declared, Grid
from dtcore.data.reading.stored import as_text
from dtcore.errors import UserError


class Convention(NamedTuple):
    """`is_guessed`: it has cells that fit both ways, and none that shows which is meant."""

    format: ColumnFormat
    way: str | bool | None
    is_guessed: bool


def may_depend_on_them(grid: Grid) -> bool:
    cells = pa.concat_arrays([chunk for column in grid.columns for chunk in column.chunks])
    is_marked = matches(cells, r"\d,\d|^\s*\d\d?[/.-] ?\d\d?[/.-]").any()
    return bool(is_marked or grid.guesses.delimiter == ";")


def of_columns(grid: Grid, options: ReadOptions) -> list[Convention]:
    typed = type_columns(grid, list(map(str, range(len(grid.columns)))), options)
    declared, found = grid.declared or [Declared()] * len(typed), []
    for column, form, says in zip(grid.columns, (c.format for c in typed), declared, strict=True):
        texts = Cells.of(column).texts
        if says.stored:
            found.append(Convention(replace(form, decimal="."), ".", False))
        elif form.kind == "numeric":
            is_open = numbers.shown_decimal(texts) is None and not options.decimal
            way = form.decimal if matches(texts, "[.,]").any() else None
            found.append(Convention(form, way, is_open and any(numbers.ambiguous(texts))))
        elif form.kind == "date" and not dates.are_plain(texts):
            is_open = dates.shown_day_first(texts) is None and options.day_first is None
            found.append(Convention(form, form.day_first, is_open and any(dates.ambiguous(texts))))
        else:
            found.append(Convention(form, None, False))
    return found


def plainly(column: pa.ChunkedArray, form: ColumnFormat) -> pa.ChunkedArray:
    """Its numbers with a point, or its dates with the year first. Any other cell stays."""
    if form.kind not in ("numeric", "date"):
        return column
    cells = Cells.of(column)
    texts = as_text(pa.chunked_array([pa.array(values.parse(cells.texts, form), from_pandas=True)]))
    return pc.if_else(pc.equal(texts, ""), cells.texts, texts).take(cells.codes)


def two_ways(what: str, form: ColumnFormat) -> UserError:
    remedy = "--day-first or --month-first" if form.kind == "date" else "--decimal point or comma"
    return UserError(f"The values of {what} can be read in two ways. Choose with {remedy}.")
