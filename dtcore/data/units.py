"""How much evidence some rows are. Intervals and tests count independent units.

A unit is a whole group where rows have groups. Otherwise it is a row, and a line with a count
is that many. A sampling weight makes a unit matter more, but never adds one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from dtcore.arrays import Floats, Ints
from dtcore.data.table import CountedTable, Table, amounts_of, counts_of, size_of, weights_of
from dtcore.formatting import plural

LEVEL = 0.95
_TAIL = (1 + LEVEL) / 2
_Z = float(special.ndtri(_TAIL))


@dataclass(frozen=True, eq=False)
class Units:
    table: Table

    @cached_property
    def _group_of(self) -> Ints | None:
        groups = self.table.groups
        return None if groups is None else np.unique(groups, return_inverse=True)[1]

    @cached_property
    def repeats(self) -> Floats:
        """How many identical units each of the `totals` is for."""
        if self._group_of is None:
            return counts_of(self.table)
        return np.ones(self._group_of.max() + 1)

    @property
    def size(self) -> float:
        return float(self.repeats.sum())

    @property
    def are_alike(self) -> bool:
        """Whether each unit is a single row of the same weight."""
        return self.table.groups is None and self.table.weights is None

    @property
    def noun(self) -> str:
        return "row" if self.table.groups is None else "group"

    def text(self, kind: str) -> str:
        """'300 test rows', or '1,253 test rows in 179 groups'."""
        rows = plural(size_of(self.table), f"{kind} row")
        if self.table.groups is None or isinstance(self.table, CountedTable):
            return rows
        return f"{rows} in {plural(self.size, 'group')}"

    @property
    def notes(self) -> list[str]:
        """How the rows were counted, if not one by one."""
        table, notes = self.table, []
        if table.has_counts if isinstance(table, CountedTable) else table.counts is not None:
            notes.append("Each line of the table is as many rows as its count says.")
        if table.weights is not None:
            notes.append("Figures are weighted, and the weights do not count as more rows.")
        if table.groups is not None:
            notes.append("Intervals and tests count groups, not rows.")
        return notes

    def totals(self, by_row: Floats) -> Floats:
        """The weighted sum over each unit."""
        if self._group_of is None:
            return by_row * weights_of(self.table)
        return np.bincount(self._group_of, by_row * amounts_of(self.table)).astype(np.float64)

    def reach(self, deviations: Floats) -> float:
        """Half the width of Student's interval for a mean, from each row's distance to it."""
        n, squares = self.size, self.repeats @ self.totals(deviations) ** 2
        error = np.sqrt(squares * n / (n - 1)) / size_of(self.table)
        return float(special.stdtrit(n - 1, _TAIL) * error)

    def effective_sizes(self, covers: sparse.csr_array, right: sparse.csr_array) -> Floats:
        """For each set of rows, how many independent ones would fix its share right as well.

        Both are sets × rows: the part of each row in the set, and the same for the right ones.
        Weights give Kish's effective size. Groups give Korn and Graubard's, which lies between
        that of the groups, if their rows always agree, and that of the rows.
        """
        amounts = amounts_of(self.table)
        covered = covers @ amounts
        of_rows = ratio(covered**2, covers @ (amounts * weights_of(self.table)))
        if self._group_of is None:
            return of_rows
        members = sparse.csr_array((amounts, (np.arange(len(amounts)), self._group_of)))
        by_group, share = covers @ members, ratio(right @ amounts, covered)
        misses = right @ members - sparse.diags_array(np.nan_to_num(share)) @ by_group
        n = (by_group > 0).sum(axis=1)
        variance = ratio(misses.power(2).sum(axis=1) * n, covered**2 * (n - 1))
        # Groups that all have the same share leave only rounding in the variance.
        measured = ratio(share * (1 - share), np.where(variance > 1e-24, variance, 0))
        measured *= (_Z / special.stdtrit(np.maximum(n - 1, 1), _TAIL)) ** 2
        of_groups = ratio(covered**2, by_group.power(2).sum(axis=1))
        return np.minimum(np.fmax(measured, of_groups), of_rows)


def wilson(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Wilson's interval for shares of so many independent rows."""
    pull = ratio(np.full(len(share), _Z**2), size)
    reach = np.sqrt(np.maximum(pull * share * (1 - share), 0) + pull**2 / 4)
    low, high = ((share + pull / 2 + sign * reach) / (1 + pull) for sign in (-1, 1))
    return np.clip(low, 0, share), np.clip(high, share, 1)


def ratio(amounts: Floats, wholes: Floats) -> Floats:
    """NaN where there is no whole."""
    return amounts / np.where(wholes > 0, wholes, np.nan)
