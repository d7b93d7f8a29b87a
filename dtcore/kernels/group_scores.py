"""The scores of a categorical column's split, once its levels are grouped."""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import ENTROPY, add_row, clear_row, n_log_n, purity_of, weight_of
from dtcore.kernels.jit import few_turns, helper, kernel, span
from dtcore.kernels.tallies import Tallies, most_entries


class GroupScores(NamedTuple):
    """For each cell."""

    n_groups: Ints
    gained: Floats  # the purity gained
    known: Floats  # the weight of all its groups
    size_terms: Floats  # the sum of n log n over the groups' weights
    smallest: Floats  # these two are groups' weights
    second_largest: Floats

    @classmethod
    def blank(cls, n_cells: int) -> "GroupScores":
        return cls(np.empty(n_cells, np.int64), *np.empty((5, n_cells)))


@kernel
def score_groups(
    impurity: int, tallies: Tallies, group: Ints, cells: Ints, out: GroupScores
) -> None:
    """Score these cells. `group` gives each entry's group, or is empty if each level is its own.

    It is renumbered in order of each group's first level.
    """
    most, width = most_entries(tallies), tallies.counts.shape[1]
    table, total = np.empty((most, width)), np.empty((1, width))
    renumbered = np.empty(most + 1, np.int64)
    for cell in cells:
        first, end = tallies.first_entry[cell], tallies.first_entry[cell + 1]
        if not len(group):
            _score(impurity, tallies.counts, first, end, total, out, cell)
            continue
        for position in range(end - first + 1):
            few_turns()
            renumbered[position] = -1
        n_groups = 0
        for entry in span(first, end):
            if renumbered[group[entry]] < 0:
                renumbered[group[entry]] = n_groups
                clear_row(table, n_groups)
                n_groups += 1
            group[entry] = renumbered[group[entry]]
            add_row(table, group[entry], tallies.counts, entry, 1.0)
        _score(impurity, table, 0, n_groups, total, out, cell)


@helper
def _score(
    impurity: int, table: Floats, first: int, end: int, total: Floats, out: GroupScores, cell: int
) -> None:
    clear_row(total, 0)
    purity = size_terms = largest = second = 0.0
    smallest = np.inf
    for row in span(first, end):
        weight = weight_of(impurity, table, row)
        size_term = n_log_n(weight)
        if impurity == ENTROPY:
            terms = 0.0
            for k in range(table.shape[1]):
                few_turns()
                terms += size_term if table[row, k] == weight else n_log_n(table[row, k])
            purity += terms - size_term
        else:
            purity += purity_of(impurity, table, row)
        size_terms += size_term
        smallest, second = min(smallest, weight), max(second, min(largest, weight))
        largest = max(largest, weight)
        add_row(total, 0, table, row, 1.0)
    out.n_groups[cell], out.gained[cell] = end - first, purity - purity_of(impurity, total, 0)
    out.known[cell], out.size_terms[cell] = weight_of(impurity, total, 0), size_terms
    out.smallest[cell], out.second_largest[cell] = smallest, second
