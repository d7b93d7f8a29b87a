"""Count tables of categorical columns, and their scores once the levels are grouped.

A cell is one column at one node. It has an entry for each level that occurs there.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import add_case, add_row, clear_row, n_log_n, purity_of, weight_of
from dtcore.kernels.items import CASE_MASK
from dtcore.kernels.jit import helper, kernel

_FEW_LEVELS = 64


class Tallies(NamedTuple):
    first_entry: Ints
    level: Ints
    counts: Floats


class GroupScores(NamedTuple):
    """For each cell. `size_terms` is the sum of n log n over the groups' weights."""

    n_groups: Ints
    gained: Floats
    known: Floats
    size_terms: Floats
    smallest: Floats
    second_largest: Floats

    @classmethod
    def blank(cls, n_cells: int) -> "GroupScores":
        return cls(np.empty(n_cells, np.int64), *np.empty((5, n_cells)))


@kernel
def fill_codes(
    values: Floats, rows: Ints, is_binned: bool, edges: Floats, missing: int, codes: Ints
) -> None:
    """Each row's level, or the number of the first bin whose upper edge it does not exceed."""
    for case in range(len(rows)):
        value = level = values[np.uint32(rows[case])]
        if is_binned:
            level = 0.0
            for edge in edges:
                level += value > edge
        codes[case] = missing if np.isnan(value) else level


@kernel
def tally_levels(
    impurity: int,
    codes: Ints,
    n_levels: Ints,
    starts: Ints,
    target: Floats,
    weights: Floats,
    out: Tallies,
) -> None:
    """Cells run through the nodes for each column in turn. A code of -1 is not counted."""
    most = 0
    for count in n_levels:
        most = max(most, count + 1)
    dense = np.zeros((most, out.counts.shape[1]))
    present = np.empty(most, np.int64)
    last_cell = np.full(most, -1)
    cell = entry = 0
    for column in range(len(codes)):
        for node in range(len(starts) - 1):
            start, end, n_present = np.uint64(starts[node]), np.uint64(starts[node + 1]), 0
            for case in range(start, end):
                slot = (codes[column, case] + 1) & CASE_MASK
                add_case(impurity, dense, slot, target[case], weights[case])
                last_cell[slot] = cell
            if n_levels[column] <= max(_FEW_LEVELS, 8 * (starts[node + 1] - starts[node])):
                for level in range(n_levels[column]):
                    present[n_present] = level
                    n_present += last_cell[level + 1] == cell
            else:
                for case in range(start, end):
                    level = codes[column, case]
                    if level >= 0 and last_cell[level + 1] == cell:
                        present[n_present], last_cell[level + 1] = level, -1
                        n_present += 1
                _sort(present, n_present)
            out.first_entry[cell] = entry
            for position in range(n_present):
                out.level[entry] = present[position]
                for k in range(dense.shape[1]):
                    out.counts[entry, k] = dense[present[position] + 1, k]
                clear_row(dense, present[position] + 1)
                entry += 1
            clear_row(dense, 0)
            cell += 1
    out.first_entry[cell] = entry


@helper
def _sort(levels: Ints, n: int) -> None:
    """Shell's sort, since numba's own would add three seconds to the first launch."""
    stride = n
    while stride > 1:
        stride = stride * 2 // 5 + (stride == 2)
        for position in range(stride, n):
            level, place = levels[position], position
            while place >= stride and levels[place - stride] > level:
                levels[place] = levels[place - stride]
                place -= stride
            levels[place] = level


@helper
def most_entries(tallies: Tallies) -> int:
    most = 0
    for cell in range(len(tallies.first_entry) - 1):
        most = max(most, tallies.first_entry[cell + 1] - tallies.first_entry[cell])
    return most


@kernel
def score_groups(impurity: int, tallies: Tallies, group: Ints, out: GroupScores) -> None:
    """`group` gives each entry's group. It is renumbered in order of each group's first level."""
    most = most_entries(tallies)
    table = np.empty((most + 1, tallies.counts.shape[1]))
    renumbered = np.empty(most + 1, np.int64)
    for cell in range(len(out.known)):
        first, end = tallies.first_entry[cell], tallies.first_entry[cell + 1]
        for position in range(end - first + 1):
            renumbered[position] = -1
        n_groups = 0
        for entry in range(first, end):
            if renumbered[group[entry]] < 0:
                renumbered[group[entry]] = n_groups
                clear_row(table, n_groups)
                n_groups += 1
            group[entry] = renumbered[group[entry]]
            add_row(table, group[entry], tallies.counts, entry, 1.0)
        clear_row(table, most)
        purity = size_terms = largest = second = 0.0
        smallest = np.inf
        for row in range(n_groups):
            weight = weight_of(impurity, table, row)
            purity += purity_of(impurity, table, row)
            size_terms += n_log_n(weight)
            smallest, second = min(smallest, weight), max(second, min(largest, weight))
            largest = max(largest, weight)
            add_row(table, most, table, row, 1.0)
        out.n_groups[cell], out.gained[cell] = n_groups, purity - purity_of(impurity, table, most)
        out.known[cell], out.size_terms[cell] = weight_of(impurity, table, most), size_terms
        out.smallest[cell], out.second_largest[cell] = smallest, second
