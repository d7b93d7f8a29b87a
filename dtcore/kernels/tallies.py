"""Count tables of categorical columns.

Line j has the codes from first_code[j] up to first_code[j + 1]. The first of them is for the rows
that it does not count, and the rest are its levels. `codes` is rows × lines.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.criteria import VARIANCE
from dtcore.kernels.jit import few_turns, helper, kernel, prefetch, span, unsigned
from dtcore.kernels.splits import NO_BRANCH, SHARED

_ROWS_AT_ONCE = 512
_AHEAD = 12  # cases


class Tallies(NamedTuple):
    """The cells run through the lines for each node in turn."""

    first_entry: Ints  # for each cell
    level: Ints  # for each entry, rising within its cell
    counts: Floats  # each entry's tally


@kernel
def fill_codes(
    values: Floats,
    rows: Ints,
    columns: Ints,
    first_code: Ints,
    is_binned: Bools,
    first_edge: Ints,
    edges: Floats,
    counts_missing: bool,
    codes: np.ndarray,
) -> None:
    """Each row's level, or the number of the first bin whose upper edge it does not exceed."""
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        for line in range(len(columns)):
            column, lowest, binned = values[columns[line]], first_code[line] + 1, is_binned[line]
            missing = first_code[line + 1] - 1 if counts_missing else first_code[line]
            for case in span(first, min(first + _ROWS_AT_ONCE, len(rows))):
                value = level = column[unsigned(rows[case])]
                if binned:
                    level = 0.0
                    for edge in span(first_edge[line], first_edge[line + 1]):
                        level += value > edges[edge]
                codes[case, line] = missing if np.isnan(value) else lowest + np.int64(level)


@kernel
def tally_levels(
    impurity: int,
    codes: np.ndarray,
    first_code: Ints,
    first_line: int,
    end_line: int,
    places: Ints,
    starts: Ints,
    target: Floats,
    weights: Floats,
    out: Tallies,
) -> None:
    """Case i has the codes in row places[i]. `out` needs room for one entry more than it gets."""
    lowest, n_codes = first_code[first_line], first_code[end_line] - first_code[first_line]
    dense = np.zeros(out.counts.shape[1] * n_codes)  # one node's tallies, as classes × codes
    present, last_cell = np.empty(n_codes, np.int64), np.zeros(n_codes, np.int64)
    cell = entry = 0
    for node in range(len(starts) - 1):
        start, end = starts[node], starts[node + 1]
        for case in span(start, end):
            later = places[min(case + unsigned(_AHEAD), unsigned(len(places) - 1))]
            prefetch(codes, np.int64(later) * codes.shape[1] + first_line)
            own = codes[unsigned(places[case]), first_line:end_line]
            value, weight = target[case], weights[case]
            if impurity == VARIANCE:
                _add(dense, own, -lowest, weight)
                _add(dense, own, n_codes - lowest, weight * value)
                _add(dense, own, 2 * n_codes - lowest, weight * value * value)
            else:
                _add(dense, own, np.int64(value) * n_codes - lowest, weight)
        for line in range(first_line, end_line):
            first = first_code[line] + 1 - lowest
            n_levels = first_code[line + 1] - first_code[line] - 1
            out.first_entry[cell] = entry
            cell += 1
            if n_levels <= 3 * (end - start):
                for level in range(n_levels):
                    few_turns()
                    entry += _drain(dense, n_codes, first, level, out, entry)
                continue
            n_present = 0  # with far more levels than cases, visit only those that occur
            for case in span(start, end):
                code = np.int64(codes[unsigned(places[case]), line]) - lowest
                present[n_present] = code - first
                n_present += (code >= first) & (last_cell[code] != cell)
                last_cell[code] = cell
            _sort(present, n_present)
            for index in range(n_present):
                entry += _drain(dense, n_codes, first, present[index], out, entry)
    out.first_entry[cell] = entry


@helper
def _add(dense: Floats, codes: np.ndarray, shift: int, amount: float) -> None:
    """Two at a time suits the usual ten or twenty columns better than LLVM's eight."""
    for line in range(1, len(codes), 2):
        few_turns()
        dense[unsigned(shift + np.int64(codes[unsigned(line - 1)]))] += amount
        dense[unsigned(shift + np.int64(codes[unsigned(line)]))] += amount
    if len(codes) & 1:
        dense[unsigned(shift + np.int64(codes[len(codes) - 1]))] += amount


@helper
def _drain(dense: Floats, n_codes: int, first: int, level: int, out: Tallies, entry: int) -> bool:
    """Move a level's counts to an entry, and say whether there were any."""
    at, occurs = unsigned(entry), False
    for k in range(out.counts.shape[1]):
        few_turns()
        place = unsigned(k * n_codes + first + level)
        amount, dense[place] = dense[place], 0.0
        out.counts[at, k] = amount
        occurs |= amount > 0
    out.level[at] = level
    return occurs


@kernel
def branch_by_groups(
    codes: np.ndarray,
    first_code: Ints,
    places: Ints,
    starts: Ints,
    nodes: Ints,
    lines: Ints,
    first: Ints,
    levels: Ints,
    groups: Ints,
    branches: Ints,
) -> None:
    """Give the cases of these nodes their branches. Each node has a list of levels and groups."""
    lookup = np.empty(first_code[-1], np.int32)
    for code in range(len(lookup)):
        lookup[code] = NO_BRANCH
    for index in range(len(nodes)):
        line = unsigned(lines[index])
        lookup[first_code[line]] = SHARED
        for entry in span(first[index], first[index + 1]):
            few_turns()
            lookup[first_code[line] + 1 + levels[entry]] = groups[entry]
        for case in span(starts[nodes[index]], starts[nodes[index] + 1]):
            few_turns()
            branches[case] = lookup[codes[unsigned(places[case]), line]]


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
