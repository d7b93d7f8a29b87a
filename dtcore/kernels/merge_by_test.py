"""Kass's merging: join the two groups of levels that a test can least tell apart."""

import math
from collections.abc import Callable

import numpy as np
from llvmlite.binding import add_symbol
from numba import config, types
from numba.extending import get_cython_function_address
from scipy.special import cython_special

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import ENTROPY, TINY, VARIANCE, add_row, clear_row, weight_of
from dtcore.kernels.jit import few_turns, helper, kernel
from dtcore.kernels.merging import (
    MOST_GROUPS,
    Merges,
    absorb,
    first_groups,
    record,
    settle,
    sum_by_group,
)
from dtcore.kernels.tallies import Tallies, most_entries

_ROUNDING = 1e-12


def _from_scipy(name: str, n_arguments: int) -> Callable[..., float]:
    """Bound by symbol, since a kernel that holds a function's address cannot be cached."""
    if config.DISABLE_JIT:
        return lambda *arguments: getattr(cython_special, name)(*arguments[:n_arguments])
    exported = next(
        key
        for key, capsule in cython_special.__pyx_capi__.items()
        if key.endswith(name) and '"double (' in repr(capsule)
    )
    add_symbol(f"dtcore_{name}", get_cython_function_address(cython_special.__name__, exported))
    signature = types.float64(*[types.float64] * n_arguments, types.intc)
    return types.ExternalFunction(f"dtcore_{name}", signature)


_chi_square_tail = _from_scipy("chdtrc", 2)
_f_tail = _from_scipy("fdtrc", 3)


@helper
def _statistic(impurity: int, table: Floats, rows: Ints, n: int) -> tuple[float, float, float]:
    """The test on the first n `rows`, and its two degrees of freedom. Uses the table's last row.

    GINI stands for Pearson's chi-square, ENTROPY for the likelihood ratio and VARIANCE for F.
    """
    all_ = len(table) - 1
    clear_row(table, all_)
    for position in range(n):
        add_row(table, all_, table, rows[position], 1.0)
    total, value = weight_of(impurity, table, all_), 0.0
    if impurity == VARIANCE:
        mean = table[all_, 1] / total
        for position in range(n):
            row = rows[position]
            value += table[row, 0] * (table[row, 1] / table[row, 0] - mean) ** 2
        if n < 2 or total <= n or value <= _ROUNDING * table[all_, 2]:
            return 0.0, n - 1.0, total - n
        within = table[all_, 2] - total * mean**2 - value
        if within <= _ROUNDING * table[all_, 2]:  # every group is constant
            within = _ROUNDING * value
        return (value / (n - 1)) / (within / (total - n)), n - 1.0, total - n
    n_classes = 0
    for k in range(table.shape[1]):
        few_turns()
        n_classes += table[all_, k] > 0
    for position in range(n):
        row = rows[position]
        share = weight_of(impurity, table, row) / total
        for k in range(table.shape[1]):
            few_turns()
            observed, expected = table[row, k], share * table[all_, k]
            if impurity == ENTROPY:
                value += 2 * observed * np.log(observed / expected) if observed > 0 else 0.0
            elif expected > 0:
                value += (observed - expected) ** 2 / expected
    return max(value, 0.0), (n - 1.0) * (n_classes - 1), 0.0


@helper
def _as_effective(impurity: int, table: Floats, squares: Floats, row: int, out: Floats) -> None:
    """A group's tally scaled to its effective rows, weight² / squares, for a test to count."""
    scale = weight_of(impurity, table, row) / squares[row]
    for k in range(table.shape[1]):
        few_turns()
        out[row, k] = scale * table[row, k]


@helper
def _likeness(impurity: int, table: Floats, pair: Ints) -> float:
    """The pair's p-value; where that is too small for a float, minus the statistic."""
    value, dof, within_dof = _statistic(impurity, table, pair, 2)
    if value == 0 or dof == 0:
        return 1.0
    if impurity == VARIANCE:
        p = _f_tail(dof, within_dof, value, np.int32(0))
    elif dof == 1:
        p = math.erfc(math.sqrt(value / 2))
    elif dof == 2:
        p = math.exp(-value / 2)
    else:
        p = _chi_square_tail(dof, value, np.int32(0))
    return p if p > 0 else -value


@kernel
def merge_by_test(
    impurity: int,
    tallies: Tallies,
    sizes: Floats,
    squares: Floats,
    floating: Ints,
    alpha: float,
    minimum: float,
    out: Merges,
) -> Ints:
    """Each entry's group. Each step's figure is the p-value of the pair that merged.

    `floating` is -1 for a cell whose levels have no order. Otherwise only neighbours merge, but
    for the level with that number, which stands for missing and may join any group.
    """
    group = np.empty(len(tallies.level), np.int64)
    table = np.empty((MOST_GROUPS + 1, tallies.counts.shape[1]))
    tested = np.empty(table.shape)  # `table` in effective rows
    likeness = np.empty((MOST_GROUPS, MOST_GROUPS))  # of each pair, or NaN until it is needed
    alive, owner = np.empty(MOST_GROUPS, np.int64), np.empty(MOST_GROUPS, np.int64)
    leader, pair = np.empty(MOST_GROUPS, np.int64), np.empty(2, np.int64)
    size, square = np.empty(MOST_GROUPS), np.empty(MOST_GROUPS)
    for cell in range(len(floating)):
        first, end = tallies.first_entry[cell], tallies.first_entry[cell + 1]
        own, ordered = group[first:end], floating[cell] >= 0
        n = first_groups(impurity, tallies.counts[first:end], ordered, own, table, leader)
        sum_by_group(sizes, first, own, size)
        sum_by_group(squares, first, own, square)
        free = n - 1 if n and tallies.level[end - 1] == floating[cell] else -1
        for a in range(n):
            alive[a], owner[a] = a, a
            _as_effective(impurity, table, square, a, tested)
            for b in range(n):
                likeness[a, b] = np.nan
        only_small = False
        while n > 1:
            only_small |= n == 2
            best, best_a, best_b = -np.inf, -1, -1
            for a in range(n - 1):
                for b in range(a + 1, n):
                    one, other = alive[a], alive[b]
                    if ordered and b > a + 1 and other != free:
                        continue
                    if only_small and min(size[one], size[other]) >= minimum - TINY:
                        continue
                    if np.isnan(likeness[one, other]):
                        pair[0], pair[1] = one, other
                        likeness[one, other] = _likeness(impurity, tested, pair)
                    if likeness[one, other] - best > _ROUNDING * abs(likeness[one, other]):
                        best, best_a, best_b = likeness[one, other], a, b
            if best_a < 0:
                break
            if best <= alpha and not only_small:
                only_small = True
                continue
            into, gone = alive[best_a], alive[best_b]
            # A negative figure marks a merge that only the minimum size forced.
            figure = -max(best, 1e-300) if only_small else best
            record(out, cell, first, leader[into], leader[gone], figure)
            absorb(table, alive, n, best_a, best_b, owner)
            n -= 1
            size[into], square[into] = size[into] + size[gone], square[into] + square[gone]
            _as_effective(impurity, table, square, into, tested)
            for b in range(n):
                likeness[into, alive[b]] = likeness[alive[b], into] = np.nan
        settle(own, owner)
    return group


@kernel
def statistics(impurity: int, tallies: Tallies, squares: Floats, group: Ints) -> Floats:
    """For each cell's table of groups: the statistic and its two degrees of freedom."""
    most = most_entries(tallies)
    table, square = np.empty((most + 1, tallies.counts.shape[1])), np.empty(most)
    rows, found = np.arange(most), np.zeros((3, len(tallies.first_entry) - 1))
    for cell in range(found.shape[1]):
        first, end, n = tallies.first_entry[cell], tallies.first_entry[cell + 1], 0
        for row in range(end - first):
            clear_row(table, row)
        for entry in range(first, end):
            add_row(table, group[entry], tallies.counts, entry, 1.0)
            n = max(n, group[entry] + 1)
        sum_by_group(squares, first, group[first:end], square)
        for row in range(n):
            _as_effective(impurity, table, square, row, table)
        if n > 1:
            found[0, cell], found[1, cell], found[2, cell] = _statistic(impurity, table, rows, n)
    return found
