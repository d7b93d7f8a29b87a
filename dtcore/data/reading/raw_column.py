"""A column of text on its way to values: what its cells alone show, and what it becomes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from dtcore.arrays import Ints
from dtcore.data.column_format import ColumnFormat
from dtcore.data.options import ColumnKind, ColumnOptions
from dtcore.data.reading import dates, levels, numbers, times, unit_words
from dtcore.data.reading.cells import MISSING_AMONG_NUMBERS, Cells, Mask, among, only
from dtcore.data.reading.grid import Declared, Grid
from dtcore.formatting import quoted

_SAMPLE = 1_000


class ColumnNote(str):
    """What was done to the cells of one `column`. `kind` tells notes of the same sort apart."""

    column: str
    kind: str


@dataclass(frozen=True, eq=False)
class TypedColumn:
    """`unparsed` are the rows whose cell became missing because it is no number, date or time."""

    values: Any
    format: ColumnFormat
    distinct: int
    notes: tuple[str, ...]
    markers: frozenset[str]
    unparsed: Ints = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass(frozen=True, eq=False)
class RawColumn:
    """`like` is the column's format in training. `filled` and `texts` omit missing markers.

    `units` are the words after its numbers, the commonest first. `texts` are without that one.
    """

    grid: Grid
    chosen: ColumnOptions
    declared: Declared
    like: ColumnFormat | None
    cells: Cells
    codes: tuple[str, ...]
    filled: Mask
    texts: pa.Array
    kind: ColumnKind
    is_fixed: bool
    decimal: str | None
    day_first: bool | None
    units: list[str]

    @property
    def name(self) -> str:
        return self.chosen.name

    @property
    def counts(self) -> Ints:
        """The rows that hold each of `texts`."""
        return self.cells.counts[self.filled]

    def spread(self, chosen: Mask) -> Mask:
        """A mask over `texts` as one over all the cells' texts."""
        result = np.zeros(len(self.filled), bool)
        result[self.filled] = chosen
        return result

    def note(self, kind: str, text: str) -> ColumnNote:
        note = ColumnNote(f"{self.name}: {text}")
        note.column, note.kind = self.name, kind
        return note

    def example(self, chosen: Mask) -> str:
        row, text = self.cells.first(self.spread(chosen))
        return f"{quoted(text)} on {self.grid.line_word} {self.grid.lines[row]}"


def survey(
    grid: Grid,
    column: pa.ChunkedArray,
    chosen: ColumnOptions,
    declared: Declared,
    like: ColumnFormat | None,
) -> RawColumn:
    cells = Cells.of(column)
    codes = tuple(dict.fromkeys((*(like.missing if like else ()), *chosen.missing)))
    if declared.missing and among(cells.texts, declared.missing).any():
        codes = tuple(dict.fromkeys((*codes, *declared.missing)))
    filled = ~among(cells.texts, MISSING_AMONG_NUMBERS) & ~levels.are_codes(cells.texts, codes)
    texts = only(cells.texts, filled)
    fixed = chosen.kind or (like.kind if like else declared.kind)
    kind = fixed or _likely_kind(texts[:_SAMPLE], cells.counts[np.flatnonzero(filled)[:_SAMPLE]])
    units = [like.unit] if like and like.unit else []
    if not like and (kind == "numeric" if fixed else kind == "categorical"):
        units = unit_words.shown_units(texts, bool(fixed))
    if units and (fixed or len(units) == 1):
        kind, texts = "numeric", unit_words.without(texts, units[0])
    elif not fixed and kind == "numeric" and dates.are_packed(texts):
        kind = kind if numbers.is_named_as_code(chosen.name) else "date"
    decimal = numbers.shown_decimal(texts) if kind == "numeric" and not declared.stored else None
    day_first = dates.shown_day_first(texts) if kind == "date" else None
    return RawColumn(
        *(grid, chosen, declared, like, cells, codes, filled, texts),
        *(kind, bool(fixed), decimal, day_first, units),
    )


def markers(cells: Cells, missing: Mask) -> frozenset[str]:
    return frozenset(cells.texts.filter(missing).unique().to_pylist()) - {""}


def _likely_kind(sample: pa.Array, weights: Ints) -> ColumnKind:
    if weights[numbers.written_as_numbers(sample)].sum() * 2 > weights.sum():
        return "numeric"
    if weights[dates.written_as_dates(sample)].sum() * 2 > weights.sum():
        return "date"
    if weights[times.written_as_times(sample)].sum() * 2 > weights.sum():
        return "time"
    return "categorical"
