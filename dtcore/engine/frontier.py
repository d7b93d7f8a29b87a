"""The open nodes of one level, with their cases laid out for the searches."""

from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.engine.cases import Cases
from dtcore.engine.run import Run
from dtcore.kernels import items as kernels


@dataclass(frozen=True, eq=False)
class Frontier:
    """`items` has a line for each sorted column and `codes` for each tallied one.

    Their lines may be longer than the cases, because one level reuses the last one's memory.
    """

    run: Run
    cases: Cases
    items: Ints
    codes: Ints

    @classmethod
    def start(cls, run: Run, cases: Cases, sorted_columns: Ints, codes: Ints) -> "Frontier":
        n = len(cases)
        items = np.empty((len(sorted_columns), n), np.int64)
        table = cases.table
        classes = np.zeros(n, np.int16) if table.schema.is_regression else cases.target
        classes = classes.astype(np.int16)
        every_row = cases.is_every_row

        def sort(block: slice) -> None:
            for column, line in zip(sorted_columns[block], items[block], strict=True):
                values = table.values[column]
                _sort(values if every_row else values.take(cases.rows), classes, line)

        run.in_blocks(len(items), n, sort)
        if cases.n_nodes > 1:
            together, unmoved = np.array([0, n]), np.arange(n, dtype=np.int32)
            _move_items(run, items, together, cases.starts, unmoved, items)
        return cls(run, cases, items, codes)

    def follow(self, cases: Cases, sources: Ints, reuse: bool) -> "Frontier":
        """The frontier of new cases, each from one of these. With `reuse`, this one is spent."""
        n = len(cases)
        items, codes = self.items, self.codes
        if not reuse or n > items.shape[1]:
            room = n + n // 4 if reuse else n
            items = np.empty((len(items), room), np.int64)
            codes = np.empty((len(codes), room), np.int32)
        if len(items):
            _move_items(self.run, self.items, self.cases.starts, cases.starts, sources, items)
        self.run.in_blocks(
            len(codes),
            n,
            lambda block: kernels.move_codes(self.codes[block], sources, codes[block]),
        )
        return Frontier(self.run, cases, items, codes)

    def values_at(self, lines: Ints, columns: Ints, positions: Ints) -> Floats:
        """The values behind some items, given by line and position."""
        rows, values = self.cases.rows, self.cases.table.values
        lines, positions = np.ascontiguousarray(lines), np.ascontiguousarray(positions)
        return kernels.values_behind(self.items, lines, positions, rows, values, columns)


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
    numbers, bounds, is_binary = kernels.plan_halves(old_starts, starts, sources)
    if not is_binary:
        moves, chain = kernels.plan_moves(old_starts[-1], starts, sources)

    def move(block: slice) -> None:
        if is_binary:
            kernels.halve_items(items[block], old_starts, numbers, bounds, out[block])
        else:
            kernels.move_items(items[block], moves, chain, starts, out[block])

    run.in_blocks(len(items), len(numbers), move)
