"""One node's cases counted by branch and dealt to its children, as pruning walks a tree.

`stands_for[node]` names the node whose split and children it has, or -1 for a leaf. Rows that the
split has no branch for are strays, and form further branches on the spot.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import GINI, add_row, clear_row, weight_of
from dtcore.kernels.jit import few_turns, helper
from dtcore.kernels.splits import LOOKUP_SIZE, NO_BRANCH, SHARED, Splits, route

POOLED, _SHARED, WHOLE, FIRST_BRANCH = range(4)
"""The rows of `counts`. Adding a case's branch to FIRST_BRANCH gives its row, also for SHARED."""


class Work(NamedTuple):
    splits: Splits
    first_child: Ints
    values: Floats
    labels: Ints
    # Scratch space, in which `divide` leaves its figures.
    counts: Floats  # branches × classes, all zero between uses
    sizes: Floats  # each branch's weight
    cursor: Ints  # for each branch
    order: Ints  # a level of each branch, or its number
    stray_branch: Ints  # -1 for each level
    lookup: Ints  # for `route`

    @classmethod
    def of(
        cls, splits: Splits, first_child: Ints, values: Floats, labels: Ints, most: tuple[int, int]
    ) -> "Work":
        """`most` is the number of levels of the widest column, and of classes."""
        room = FIRST_BRANCH + 2 + most[0]
        counts, sizes = np.zeros((room, most[1])), np.empty(room)
        cursor, order, stray_branch = np.full((3, room), -1)
        scratch = counts, sizes, cursor, order, stray_branch, np.empty(LOOKUP_SIZE, np.int32)
        return cls(splits, first_child, values, labels, *scratch)


@helper
def is_inner(work: Work, stands_for: Ints, source: int, branch: int) -> bool:
    child = work.first_child[source] + branch
    return child < work.first_child[source + 1] and stands_for[child] >= 0


@helper
def _count(
    work: Work, together: bool, source: int, rows: Ints, weights: Floats, branches: Ints
) -> int:
    """Count the cases by branch, with strays last, and give the number of branches.

    The shared cases are counted apart. `cursor` gets each branch's cases, and theirs before those.
    """
    splits, counts, cursor, stray_branch = work.splits, work.counts, work.cursor, work.stray_branch
    n_branches = n_own = work.first_child[source + 1] - work.first_child[source]
    question = splits.first_question[source]
    for key in range(splits.first_key[question], splits.first_key[question + 1]):
        few_turns()
        branch = splits.branches[key]
        work.order[branch] = splits.keys[key] if splits.by_level[question] else branch
    for row in range(FIRST_BRANCH + n_branches):
        few_turns()
        cursor[row] = 0
    route(splits, source, work.values, rows, branches, work.lookup)
    for case in range(len(rows)):
        if branches[case] == NO_BRANCH:
            level = 0 if together else int(work.values[splits.column[question], rows[case]])
            if stray_branch[level] < 0:
                stray_branch[level], work.order[n_branches] = n_branches, level
                cursor[FIRST_BRANCH + n_branches] = 0
                n_branches += 1
            branches[case] = stray_branch[level]
        own = np.uint32(FIRST_BRANCH + branches[case])
        counts[own, np.uint16(work.labels[np.uint32(rows[case])])] += weights[case]
        cursor[own] += 1
    for branch in range(n_own, n_branches):
        stray_branch[work.order[branch]] = -1
    return n_branches


@helper
def divide(
    work: Work,
    together: bool,
    stands_for: Ints,
    source: int,
    rows: Ints,
    weights: Floats,
    branches: Ints,
) -> tuple[int, float, int]:
    """Give each case its branch, and each branch its counts and size, shared cases included.

    Gives the number of branches, their total weight, and the cases that go on to inner nodes.
    """
    counts, sizes = work.counts, work.sizes
    n_branches = _count(work, together, source, rows, weights, branches)
    known, shared, n_going_on = 0.0, weight_of(GINI, counts, _SHARED), 0
    for branch in range(n_branches):
        sizes[branch] = weight_of(GINI, counts, FIRST_BRANCH + branch)
        known += sizes[branch]
    for branch in range(n_branches):
        row = FIRST_BRANCH + branch
        if shared > 0:
            add_row(counts, row, counts, _SHARED, sizes[branch] / known)
            sizes[branch] *= (known + shared) / known
        goes_on = sizes[branch] > 0 and is_inner(work, stands_for, source, branch)
        n_cases = work.cursor[row] + work.cursor[_SHARED] if goes_on else 0
        work.cursor[row], n_going_on = n_going_on if goes_on else -1, n_going_on + n_cases
    clear_row(counts, _SHARED)
    return n_branches, known + shared, n_going_on


@helper
def deal(
    work: Work,
    n_branches: int,
    total: float,
    rows: Ints,
    weights: Floats,
    branches: Ints,
    dealt_rows: Ints,
    dealt_weights: Floats,
) -> None:
    """Deal out the cases that go on, which leaves `cursor` at the end of each branch's.

    The others are all put in one spare place at the end, since that needs no jump.
    """
    cursor, spare = work.cursor, len(dealt_rows) - 1
    for row in range(FIRST_BRANCH, FIRST_BRANCH + n_branches):
        few_turns()
        cursor[row] = spare if cursor[row] < 0 else cursor[row]
    for case in range(len(rows) if spare else 0):
        if branches[case] != SHARED:
            own = np.uint32(FIRST_BRANCH + branches[case])
            place = cursor[own]
            dealt_rows[np.uint64(place)] = rows[case]
            dealt_weights[np.uint64(place)] = weights[case]
            cursor[own] = place + (place != spare)
            continue
        for branch in range(n_branches):
            few_turns()
            place = cursor[FIRST_BRANCH + branch]
            dealt_rows[np.uint64(place)] = rows[case]
            dealt_weights[np.uint64(place)] = weights[case] * (work.sizes[branch] / total)
            cursor[FIRST_BRANCH + branch] = place + (place != spare)
