"""The open nodes of one level, with their cases laid out for the searches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.engine.cases import Cases
from dtcore.engine.run import Run
from dtcore.kernels import items as kernels
from dtcore.kernels import keep_sorted


@dataclass(frozen=True, eq=False)
class Frontier:
    """`items` has a line for each sorted column. The lines may be longer than the cases, because
    one level reuses the last one's memory.

    `codes` has the tallied columns' levels, in a row for each case that growth began with, and
    `places` gives each present case's row in it.
    """

    run: Run
    cases: Cases
    items: Ints
    codes: np.ndarray
    places: Ints

    @classmethod
    def start(
        cls, run: Run, cases: Cases, sorted_columns: Ints, codes: np.ndarray, room: int
    ) -> "Frontier":
        n = len(cases)
        items = np.empty((len(sorted_columns), room), np.int64)
        table = cases.table
        classes = np.zeros(n, np.int16) if table.schema.is_regression else cases.target
        classes = classes.astype(np.int16)
        every_row = cases.is_every_row

        def sort(block: slice) -> None:
            for column, line in zip(sorted_columns[block], items[block, :n], strict=True):
                values = table.values[column]
                _sort(values if every_row else values.take(cases.rows), classes, line)

        run.in_blocks(len(items), n, sort)
        unmoved = cases.rows if every_row else np.arange(n, dtype=np.int32)
        if cases.n_nodes > 1:
            _move_items(run, items, np.array([0, n]), cases.starts, unmoved, items)
        return cls(run, cases, items, codes, unmoved)

    def follow(self, cases: Cases, sources: Ints, reuse: bool) -> "Frontier":
        """The frontier of new cases, each from one of these. With `reuse`, this one is spent."""
        n, items = len(cases), self.items
        if not reuse or n > items.shape[1]:
            items = np.empty((len(items), 2 * n if reuse else n), np.int64)
        if len(items):
            _move_items(self.run, self.items, self.cases.starts, cases.starts, sources, items)
        by_row = self.places is self.cases.rows or not self.codes.size
        places = cases.rows if by_row else self.places.take(sources)
        return Frontier(self.run, cases, items, self.codes, places)

    def in_blocks(self, job: Callable[[slice, slice], object]) -> None:
        """Do a job on blocks of the lines and nodes. Where it can, a thread takes whole nodes."""
        run, n_lines, n_nodes = self.run, len(self.items), self.cases.n_nodes
        if n_nodes >= 8 * run.n_threads:
            size = n_lines * len(self.cases) // n_nodes
            run.in_blocks(n_nodes, size, partial(job, slice(0, n_lines)), each=6)
        else:
            run.in_blocks(n_lines, len(self.cases), lambda lines: job(lines, slice(0, n_nodes)))

    def values_at(self, lines: Ints, columns: Ints, positions: tuple[Ints, ...]) -> Floats:
        """The values behind some items: a row of them for each array of positions in the lines."""
        rows, table, stacked = self.cases.rows, self.cases.table, np.array(positions, np.int32)
        offsets = kernels.offsets_behind(self.items, lines, stacked, rows, columns, len(table))
        return table.values.take(offsets)


def _sort(values: Floats, classes: Ints, line: Ints) -> None:
    """Sorting packed integers is several times as fast as sorting indices by value."""
    mask = (1 << len(values).bit_length()) - 1
    kernels.sort_keys(values, mask, line)
    line.sort()
    if not kernels.rank_keys(values, classes, mask, line):
        kernels.sort_keys(values, mask, line)
        line[:] = line[np.argsort(values, kind="stable")]
        kernels.rank_keys(values, classes, mask, line)


def _move_items(
    run: Run, items: Ints, old_starts: Ints, starts: Ints, sources: Ints, out: Ints
) -> None:
    plan = old_starts, starts, sources, *keep_sorted.plan(old_starts, starts, sources)
    run.in_blocks(
        len(items), old_starts[-1], lambda b: keep_sorted.move_items(items[b], *plan, out[b])
    )
