"""What the two searches that merge levels pair by pair have in common.

They keep these for each group of a cell: its tally in `table`, its first level in `leader`, and in
`owner` the group that it joined, or itself. `alive` lists the groups that have joined no other.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import VARIANCE, add_row, clear_row, weight_of
from dtcore.kernels.jit import helper, kernel

MOST_GROUPS = 128
"""Merging takes cubic time, so more levels than this are first pooled with their like."""


class Merges(NamedTuple):
    """A cell's steps, stored from its first entry on: entry `absorbed`'s group joined `into`'s."""

    n_steps: Ints
    into: Ints
    absorbed: Ints
    figure: Floats

    @classmethod
    def blank(cls, n_cells: int, n_entries: int) -> "Merges":
        entries = np.empty(n_entries, np.int64), np.empty(n_entries, np.int64), np.empty(n_entries)
        return cls(np.zeros(n_cells, np.int64), *entries)


@cache
def stirling_table() -> Floats:
    """The natural log of the number of ways to put n levels into r groups, at [n, r]."""
    table = np.full((8 * MOST_GROUPS, MOST_GROUPS + 1), -np.inf)
    table[0, 0] = 0.0
    logs = np.log(np.arange(1, MOST_GROUPS + 1))
    for n in range(1, len(table)):
        table[n, 1:] = np.logaddexp(logs + table[n - 1, 1:], table[n - 1, :-1])
    return table


@helper
def log_groupings(table: Floats, n: int, r: int) -> float:
    """Past the table, r^n / r! is within 5% of the count."""
    return table[n, r] if n < len(table) else n * np.log(r) - math.lgamma(r + 1)


@kernel
def first_groups(
    impurity: int,
    counts: Floats,
    ordered: bool | np.bool_,
    group: Ints,
    table: Floats,
    leader: Ints,
) -> int:
    """Start each level as a group, or pool very many. Gives the number of groups.

    Fills in each level's `group`, and each group's counts and `leader`, its first level.
    An ordered column's last level stays alone, since it may stand for missing.
    """
    n = len(counts)
    for level in range(n):
        group[level] = level
    if n > MOST_GROUPS:
        likeness = np.arange(n) * 1.0
        for level in range(0 if ordered else n):
            k = 1 if impurity == VARIANCE else np.argmax(counts[level])
            mean = counts[level, k] / weight_of(impurity, counts, level)
            likeness[level] = mean if impurity == VARIANCE else 2 * k + mean
        order = np.argsort(likeness, kind="mergesort")
        for position in range(n):
            group[order[position]] = position * (MOST_GROUPS - 1) // (n - 1)
    n_groups = min(n, MOST_GROUPS)
    for row in range(n_groups):
        clear_row(table, row)
    for level in range(n - 1, -1, -1):
        add_row(table, group[level], counts, level, 1.0)
        leader[group[level]] = level
    return n_groups


@helper
def sum_by_group(amounts: Floats, first: int, group: Ints, sums: Floats) -> None:
    """Add up the amounts of the cell whose entries begin at `first`."""
    for own in range(min(len(group), len(sums))):
        sums[own] = 0.0
    for level in range(len(group)):
        sums[group[level]] += amounts[first + level]


@helper
def absorb(table: Floats, alive: Ints, n_alive: int, a: int, b: int, owner: Ints) -> None:
    """Merge the b-th living group into the a-th."""
    into, absorbed = alive[a], alive[b]
    add_row(table, into, table, absorbed, 1.0)
    owner[absorbed] = into
    for position in range(b, n_alive - 1):
        alive[position] = alive[position + 1]


@helper
def record(out: Merges, cell: int, first: int, into: int, absorbed: int, figure: float) -> None:
    step = first + out.n_steps[cell]
    out.into[step], out.absorbed[step], out.figure[step] = into, absorbed, figure
    out.n_steps[cell] += 1


@helper
def settle(group: Ints, owner: Ints) -> None:
    """Follow each level's first group through the merges."""
    for level in range(len(group)):
        while owner[group[level]] != group[level]:
            group[level] = owner[group[level]]
