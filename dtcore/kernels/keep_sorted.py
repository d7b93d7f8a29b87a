"""Keeps the lines sorted as cases pass to their children, by moving the items in place.

All the columns of one node are moved before the next node's, so that its plan stays in the cache.
"""

import numpy as np

from dtcore.arrays import Ints
from dtcore.kernels.items import CASE_MASK, case_of
from dtcore.kernels.jit import helper, kernel, span, unsigned

_DROPPED = CASE_MASK
_CHILD_SHIFT = 32


@kernel
def plan(old_starts: Ints, starts: Ints, sources: Ints) -> tuple[Ints, Ints, Ints]:
    """Each old case's new number, each old node's first child, and the order to move the nodes in.

    `sources` gives the old case behind each new one. A node whose children would overwrite the
    next node waits for that one.
    """
    numbers = np.empty(old_starts[-1], np.int32)
    for case in range(len(numbers)):
        numbers[case] = _DROPPED
    for case in range(len(sources)):
        numbers[unsigned(sources[case])] = case
    first_child = np.zeros(len(old_starts), np.int64)
    order = np.empty(len(old_starts) - 1, np.int64)
    child = n_ordered = 0
    for node in range(len(order)):
        while child < len(starts) - 1 and sources[starts[child]] < old_starts[node + 1]:
            child += 1
        first_child[node + 1] = child
        if starts[child] <= old_starts[node + 1] or node == len(order) - 1:
            for place in range(n_ordered, node + 1):
                order[place] = node + n_ordered - place
            n_ordered = node + 1
    return numbers, first_child, order


@kernel
def move_items(
    items: Ints,
    old_starts: Ints,
    starts: Ints,
    sources: Ints,
    numbers: Ints,
    first_child: Ints,
    order: Ints,
    out: Ints,
) -> None:
    """`out` may be `items`. A node's items go there directly if that overwrites none that are yet
    to be read, and otherwise by way of `dealt`."""
    most_old = most_new = 0
    for node in order:
        most_old = max(most_old, old_starts[node + 1] - old_starts[node])
        most_new = max(most_new, starts[first_child[node + 1]] - starts[first_child[node]])
    dealt, moves = np.empty(most_old + most_new, np.int64), np.empty(most_old, np.int64)
    chain, cursor = np.empty((most_new, 2), np.int64), np.empty(len(starts), np.int64)
    for node in order:
        old, old_end = old_starts[node], old_starts[node + 1]
        child, n_children = first_child[node], first_child[node + 1] - first_child[node]
        if not n_children:
            continue
        start, middle, end = starts[child], starts[child + 1], starts[child + n_children]
        kept = 0
        for case in span(old, old_end):
            kept += numbers[case] != _DROPPED
        in_two = kept == end - start and n_children + (kept < old_end - old) <= 2
        if in_two and start + old_end - old <= min(old, out.shape[1]):
            for column in range(len(items)):
                _halve(items[column], old, old_end, numbers, middle, out[column], start, middle)
            continue
        if not in_two:
            _plan_ways(starts[child : child + n_children + 1], sources, old, old_end, moves, chain)
        for column in range(len(items)):
            if in_two:
                _halve(items[column], old, old_end, numbers, middle, dealt, 0, middle - start)
            else:
                for way in range(n_children + 1):
                    cursor[way] = starts[child + way] - start
                _partition(items[column], old, old_end, moves, chain, cursor, dealt)
            line = out[column]
            for place in range(end - start):
                line[unsigned(start + place)] = dealt[place]


@helper
def _halve(
    line: Ints, old: int, old_end: int, numbers: Ints, middle: int, to: Ints, low: int, high: int
) -> None:
    """With two ways to go, counting the dropped cases as one, both cursors stay in registers."""
    for position in span(old, old_end):
        item = line[position]
        case = int(numbers[case_of(item)])
        is_low = case < middle
        to[unsigned(low if is_low else high)] = item & ~CASE_MASK | case
        low, high = low + is_low, high + 1 - is_low


@helper
def _plan_ways(
    starts: Ints, sources: Ints, old: int, old_end: int, moves: Ints, chain: Ints
) -> None:
    """A move packs the child and the new case. A dropped case moves to a child after the last.

    A case with several moves points, as a negative number, into a chain of (move, next) pairs.
    """
    dropped, links = (len(starts) - 1) << _CHILD_SHIFT, 0
    for case in range(old_end - old):
        moves[case] = dropped
    for child in range(len(starts) - 1):
        for case in range(starts[child], starts[child + 1]):
            source = unsigned(sources[unsigned(case)] - old)
            move, earlier = (child << _CHILD_SHIFT) | case, moves[source]
            if earlier != dropped:
                chain[links, 0], chain[links, 1] = move, earlier
                links += 1
                move = -links
            moves[source] = move


@helper
def _partition(
    line: Ints, old: int, old_end: int, moves: Ints, chain: Ints, cursor: Ints, to: Ints
) -> None:
    for position in span(old, old_end):
        item = line[position]
        move, value = moves[unsigned(case_of(item) - old)], item & ~CASE_MASK
        while move < 0:
            _put(to, cursor, value, chain[unsigned(~move), 0])
            move = chain[unsigned(~move), 1]
        _put(to, cursor, value, move)


@helper
def _put(to: Ints, cursor: Ints, value: int, move: int) -> None:
    child = unsigned(move >> _CHILD_SHIFT)
    place = cursor[child]
    to[unsigned(place)], cursor[child] = value | (move & CASE_MASK), place + 1
