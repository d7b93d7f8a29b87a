"""A database's table or a large file, scored some rows at a time."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from dtcore.arrays import Floats, Ints
from dtcore.data.column_format import ColumnFormat
from dtcore.data.options import ReadOptions
from dtcore.data.read import Reading, read_rows
from dtcore.data.reading.conventions import two_ways
from dtcore.data.reading.grid import Grid
from dtcore.data.reading.raw_column import ColumnNote
from dtcore.database.connection import Connection
from dtcore.errors import UserError
from dtcore.formatting import listed
from dtcore.learn.options import Costs
from dtcore.model.models import Model
from dtcore.predict.batch import merits_of, score
from dtcore.predict.tally import Tally
from dtcore.results.focus import Focus

T = TypeVar("T")
_ROWS_AT_ONCE = 100_000


@dataclass
class PartReader:
    """Reads parts of a table by `formats`, and sees how each part writes its numbers and dates."""

    database: Connection
    formats: Sequence[ColumnFormat]
    options: ReadOptions
    seen: dict[str, set[str | bool]] = field(default_factory=lambda: defaultdict(set))

    def read(self, grid: Grid) -> Reading:
        source = self.database.source
        reading = read_rows(grid, source.name, b"", self.options, self.formats)
        for form, declared in zip(reading.formats, grid.declared, strict=True):
            way = form.decimal if form.kind == "numeric" else form.day_first
            if form.kind in ("numeric", "date") and way is not None and not declared.stored:
                self.seen[form.name].add(way)
        if source.system == "files":
            return reading
        return replace(reading, blank=np.zeros_like(reading.blank))  # a database has no spacers

    def readings(self, doing: str) -> Iterator[Reading]:
        grid = None
        for grid in self.database.grids(doing):
            for start in range(0, len(grid.lines), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                columns = [column[rows] for column in grid.columns]
                yield self.read(replace(grid, columns=columns, lines=grid.lines[rows]))
        if grid is None:
            raise UserError(f"There are no rows in {self.database.source.name}.")

    def assuming(self, names: Sequence[str], comma_or_day: bool) -> "PartReader":
        """One that expects a decimal comma, or the day first, in these columns; or else neither."""
        assume = partial(replace, decimal="," if comma_or_day else ".", day_first=comma_or_day)
        formats = [assume(form) if form.name in names else form for form in self.formats]
        return PartReader(self.database, formats, self.options)

    def settled(self, work: Callable[["PartReader"], T], asked: set[str]) -> tuple["PartReader", T]:
        """Does the work again if 1,234 or 01/02 meant one thing in a part and another later on."""
        reader = self
        for comma_or_day in True, False, False:
            result = work(reader)
            if not (torn := [name for name in sorted(asked) if len(reader.seen[name]) > 1]):
                return reader, result
            reader = reader.assuming(torn, comma_or_day)
        raise reader.doubt(torn[0])

    def doubt(self, name: str) -> UserError:
        return two_ways(name, next(form for form in self.formats if form.name == name))


class StreamScorer:
    """It reads the rows twice, as a row's rank depends on all the others."""

    def __init__(self, model: Model, reader: PartReader, focus: Focus, costs: Costs) -> None:
        self.model, self.focus, self.costs, self.tally = model, focus, costs, Tally(model)
        self.notes: list[str] = []
        asked = {*model.schema.needed(), model.schema.target.name}
        self._reader, (self._merits, counts) = reader.settled(self._count_merits, asked)
        self._ahead = np.append(counts[::-1].cumsum()[::-1], 0)

    def csv_parts(self) -> Iterator[bytes]:
        """Afterwards the `notes` and the `tally` are complete."""
        said: dict[Hashable, tuple[str, str]] = {}
        n_parts = 0
        for n_parts, reading in enumerate(self._reader.readings("Scoring"), 1):
            bare = replace(reading, notes=())
            scored = score(self.model, bare, self.focus, self.costs, self.tally, self._ranks)
            parts = scored.csv_parts()
            header = next(parts)
            yield from [header] if n_parts == 1 else []
            yield from parts
            rows = f"In rows {reading.lines[0]:,} to {reading.lines[-1]:,}: "
            for note in reading.notes:
                sort = (note.column, note.kind) if isinstance(note, ColumnNote) else note
                said.setdefault(sort, (rows, note))
        notes = [rows + note if n_parts > 1 else note for rows, note in said.values()]
        if unread := list(self._reader.database.unreadable):
            notes.append(f"The result lacks {listed(unread)}, of a type that cannot be read.")
        self.notes = [*self._reader.database.notes, *notes, *scored.notes]

    def _count_merits(self, reader: PartReader) -> tuple[Floats, Ints]:
        """The distinct ones, rising, and the rows with each."""
        held: list[tuple[Floats, Ints]] = []
        for reading in reader.readings("Ranking"):
            held.append(np.unique(merits_of(self.model, reading, self.focus), return_counts=True))
            if sum(len(merits) for merits, _ in held) > 2 * len(held[0][0]):
                held = [_merged(held)]
        return _merged(held)

    def _ranks(self, merits: Floats) -> pd.arrays.IntegerArray:
        ahead = self._ahead[np.searchsorted(self._merits, merits, "right")]
        return pd.arrays.IntegerArray(ahead + 1, np.zeros(len(merits), bool))


def _merged(held: list[tuple[Floats, Ints]]) -> tuple[Floats, Ints]:
    merits, counts = map(np.concatenate, zip(*held, strict=True))
    distinct, which = np.unique(merits, return_inverse=True)
    return distinct, np.bincount(which, counts).astype(np.int64)
