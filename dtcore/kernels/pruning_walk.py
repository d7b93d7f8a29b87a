"""One step of pruning's walk down a tree: a node's cases are tallied by branch, and handed on.

Cases that the split has no branch for are strays, and form further branches on the spot.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import GINI, add_row, clear_row, weight_of
from dtcore.kernels.jit import few_turns, helper, unsigned
from dtcore.kernels.splits import LOOKUP_SIZE, NO_BRANCH, SHARED, Splits, route

POOLED, _SHARED, WHOLE, FIRST_BRANCH = range(4)
"""The places of the tallies. A branch's is FIRST_BRANCH + its number, also for SHARED."""


class Walk(NamedTuple):
    splits: Splits
    first_child: Ints
    stands_for: Ints  # the node whose split and children each node now has, or -1 for a leaf
    strays_together: bool  # whether the levels that have no branch share one
    # For each row of the table:
    values: Floats
    labels: Ints
    sampling: Floats  # its sampling weight; empty if there are none
    # For each tally:
    counts: Floats  # each class's weight; all zero between uses
    squares: Floats  # the sum of weight × sampling weight; zero too
    cursor: Ints  # the number of its cases, and later where the next one is handed
    # For each branch:
    weights: Floats
    begin: Ints  # where its cases lie among those handed on
    end: Ints
    order: Ints  # one of its levels, or its number
    # Scratch space:
    stray_branch: Ints  # for each level; -1 between uses
    lookup: Ints  # for `route`


def scratch(n_levels: int, n_classes: int) -> tuple[np.ndarray, ...]:
    """A walk's fields from `counts` on, given the levels of the widest column."""
    room = FIRST_BRANCH + 2 + n_levels
    cursor, *others = np.full((5, room), -1)
    tallies = np.zeros((room, n_classes)), np.zeros(room), cursor
    return *tallies, np.empty(room), *others, np.empty(LOOKUP_SIZE, np.int32)


@helper
def is_inner(walk: Walk, source: int, branch: int) -> bool:
    child = walk.first_child[source] + branch
    return child < walk.first_child[source + 1] and walk.stands_for[child] >= 0


@helper
def add_tally(walk: Walk, into: int, other: int, times: float) -> None:
    add_row(walk.counts, into, walk.counts, other, times)
    walk.squares[into] += times * walk.squares[other]


@helper
def clear_tally(walk: Walk, tally: int) -> None:
    clear_row(walk.counts, tally)
    walk.squares[tally] = 0.0


@helper
def _count(walk: Walk, source: int, rows: Ints, weights: Floats, branches: Ints) -> int:
    """Tally the cases by branch, with strays last and shared ones apart. Gives the branches."""
    splits, cursor, stray_branch = walk.splits, walk.cursor, walk.stray_branch
    n_branches = n_own = walk.first_child[source + 1] - walk.first_child[source]
    question = splits.first_question[source]
    for key in range(splits.first_key[question], splits.first_key[question + 1]):
        few_turns()
        branch = splits.branches[key]
        walk.order[branch] = splits.keys[key] if splits.by_level[question] else branch
    for tally in range(FIRST_BRANCH + n_branches):
        few_turns()
        cursor[tally] = 0
    route(splits, source, walk.values, rows, branches, walk.lookup)
    for case in range(len(rows)):
        row = unsigned(rows[case])
        if branches[case] == NO_BRANCH:
            level = 0 if walk.strays_together else int(walk.values[splits.column[question], row])
            if stray_branch[level] < 0:
                stray_branch[level], walk.order[n_branches] = n_branches, level
                cursor[FIRST_BRANCH + n_branches] = 0
                n_branches += 1
            branches[case] = stray_branch[level]
        own = unsigned(FIRST_BRANCH + branches[case])
        walk.counts[own, unsigned(walk.labels[row])] += weights[case]
        cursor[own] += 1
    for case in range(len(rows) if len(walk.sampling) else 0):
        walk.squares[FIRST_BRANCH + branches[case]] += weights[case] * walk.sampling[rows[case]]
    for branch in range(n_own, n_branches):
        stray_branch[walk.order[branch]] = -1
    return n_branches


@helper
def tally_branches(
    walk: Walk, source: int, rows: Ints, weights: Floats, branches: Ints
) -> tuple[int, float, int]:
    """Give each case its branch, and each branch its tally and weight, shared cases included.

    Gives the number of branches, their total weight, and the cases that go on to inner nodes.
    """
    n_branches = _count(walk, source, rows, weights, branches)
    known, shared, n_going_on = 0.0, weight_of(GINI, walk.counts, _SHARED), 0
    for branch in range(n_branches):
        walk.weights[branch] = weight_of(GINI, walk.counts, FIRST_BRANCH + branch)
        known += walk.weights[branch]
    for branch in range(n_branches):
        if shared > 0:
            add_tally(walk, FIRST_BRANCH + branch, _SHARED, walk.weights[branch] / known)
            walk.weights[branch] *= (known + shared) / known
        walk.begin[branch] = n_going_on
        if walk.weights[branch] > 0 and is_inner(walk, source, branch):
            n_going_on += walk.cursor[FIRST_BRANCH + branch] + walk.cursor[_SHARED]
        walk.end[branch] = n_going_on
    clear_tally(walk, _SHARED)
    return n_branches, known + shared, n_going_on


@helper
def hand_on(
    walk: Walk,
    n_branches: int,
    total: float,
    rows: Ints,
    weights: Floats,
    branches: Ints,
    new_rows: Ints,
    new_weights: Floats,
) -> None:
    """Lay out the cases that go on, by branch.

    The others are all put in one spare place at the end, since that needs no jump.
    """
    cursor, spare = walk.cursor[FIRST_BRANCH:], len(new_rows) - 1
    for branch in range(n_branches):
        few_turns()
        cursor[branch] = walk.begin[branch] if walk.begin[branch] < walk.end[branch] else spare
    for case in range(len(rows) if spare else 0):
        if branches[case] != SHARED:
            own = unsigned(branches[case])
            place = cursor[own]
            new_rows[unsigned(place)], new_weights[unsigned(place)] = rows[case], weights[case]
            cursor[own] = place + (place != spare)
            continue
        for branch in range(n_branches):
            few_turns()
            place = cursor[branch]
            new_rows[unsigned(place)] = rows[case]
            new_weights[unsigned(place)] = weights[case] * (walk.weights[branch] / total)
            cursor[branch] = place + (place != spare)
