"""Numeric columns as sorted items, which are sorted once and then only dealt out to children.

An item packs a value's rank, the row's class and its case number into 63 bits, so that a scan
reads one stream. Missing values sort last. Cases are renumbered at each level so that a node's
cases are adjacent, which keeps look-ups by case in the processor's cache.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.jit import helper, kernel, span

CASE_BITS, CLASS_BITS, RANK_BITS = 27, 10, 26
RANK_SHIFT = CASE_BITS + CLASS_BITS
CASE_MASK = (1 << CASE_BITS) - 1
CLASS_MASK = (1 << CLASS_BITS) - 1
MISSING_RANK = (1 << RANK_BITS) - 1
_LARGEST = (1 << 63) - 1
_NODE_SHIFT = 32


@helper
def case_of(item: int) -> int:
    return item & CASE_MASK


@helper
def class_of(item: int) -> int:
    return (item >> CASE_BITS) & CLASS_MASK


@helper
def rank_of(item: int) -> int:
    return item >> RANK_SHIFT


@helper
def is_gap(line: Ints, position: int) -> bool:
    """Whether the item's value is above that of the item before it."""
    return line[np.uint64(position)] > line[np.uint64(position - 1)] | ((1 << RANK_SHIFT) - 1)


@helper
def end_of_known(items: Ints, start: int, end: int) -> int:
    while end > start and rank_of(items[end - 1]) == MISSING_RANK:
        end -= 1
    return end


@kernel
def sort_keys(values: Floats, mask: int, keys: Ints) -> None:
    """Integers in the order of the values, with the low bits given over to the case number."""
    patterns = values.view(np.int64)
    for case in range(len(values)):
        pattern = patterns[case]
        key = pattern if pattern >= 0 else -(pattern & _LARGEST)
        key = _LARGEST if np.isnan(values[case]) else key
        keys[case] = (key & ~mask) | case


@kernel
def rank_keys(values: Floats, classes: Ints, mask: int, keys: Ints) -> bool:
    """Turn sorted keys into items. False if too many values differ only in the bits given over."""
    allowance = 4 * len(keys)
    for position in range(1, len(keys)):
        key, place = keys[position], position
        while place and (keys[place - 1] ^ key) & ~mask == 0:
            if not values[keys[place - 1] & mask] > values[key & mask]:
                break
            keys[place - 1], keys[place] = key, keys[place - 1]
            place -= 1
            allowance -= 1
        if allowance < 0:
            return False
    rank, previous = 0, keys[0]
    for position in range(len(keys)):
        key = keys[position]
        case = key & mask
        if key | mask == _LARGEST:
            rank = MISSING_RANK
        elif (key ^ previous) & ~mask or values[case] != values[previous & mask]:
            rank += 1
        keys[position] = (rank << RANK_SHIFT) | (np.int64(classes[case]) << CASE_BITS) | case
        previous = key
    return True


class Moves(NamedTuple):
    """Where each old case goes. A move packs the new node and case.

    A dropped case moves to a spare node after the last. A case with several moves points, as a
    negative number, into a chain of (move, next) pairs.
    """

    old_starts: Ints
    starts: Ints
    of_case: Ints
    chain: Ints
    halves: Ints  # the two new nodes that an old node's cases part into, or -1 if there are more


@kernel
def plan_moves(old_starts: Ints, starts: Ints, sources: Ints) -> Moves:
    """`sources` gives the old case behind each new one."""
    dropped = (len(starts) - 1) << _NODE_SHIFT
    moves = np.full(old_starts[-1], dropped, np.int64)
    chain = np.empty((len(sources), 2), np.int64)
    links = 0
    for node in range(len(starts) - 1):
        for case in range(starts[node], starts[node + 1]):
            source = np.uint32(sources[np.uint64(case)])
            move, earlier = (node << _NODE_SHIFT) | case, moves[source]
            if earlier != dropped:
                chain[links, 0], chain[links, 1] = move, earlier
                links += 1
                move = -links
            moves[source] = move
    halves = np.empty((len(old_starts) - 1, 2), np.int64)
    for node in range(len(halves)):
        low, high, others = len(starts) - 1, 0, 0
        for case in span(old_starts[node], old_starts[node + 1]):
            low, high = min(low, moves[case] >> _NODE_SHIFT), max(high, moves[case] >> _NODE_SHIFT)
        for case in span(old_starts[node], old_starts[node + 1]):
            others += (low < moves[case] >> _NODE_SHIFT) & (moves[case] >> _NODE_SHIFT < high)
        halves[node, 0], halves[node, 1] = -1 if others else low, high
    return Moves(old_starts, starts, moves, chain, halves)


@kernel
def move_items(items: Ints, moves: Moves, out: Ints) -> None:
    """Deal each column's items to their new nodes, keeping their order. `out` may be `items`."""
    old_starts, starts, of_case, chain, halves = moves
    spare, n_after = len(starts) - 1, starts[-1]
    dealt = np.empty(n_after + len(of_case), np.int64)
    cursor = np.empty(len(starts), np.uint64)
    for column in range(len(items)):
        line = items[column]
        for node in range(len(starts)):
            cursor[node] = starts[node]
        for node in range(len(halves)):
            low, high = halves[node, 0], halves[node, 1]
            if low < 0:
                for position in span(old_starts[node], old_starts[node + 1]):
                    move, value = of_case[case_of(line[position])], line[position] & ~CASE_MASK
                    while move < 0:
                        link = -move - 1
                        _deal(dealt, cursor, spare, value, chain[link, 0])
                        move = chain[link, 1]
                    _deal(dealt, cursor, spare, value, move)
            elif low != spare:
                # Two cursors stay in registers, which doubles the speed.
                first, second, bound = starts[low], starts[high], (low + 1) << _NODE_SHIFT
                for position in span(old_starts[node], old_starts[node + 1]):
                    move, value = of_case[case_of(line[position])], line[position] & ~CASE_MASK
                    is_first = move < bound
                    dealt[np.uint64(first if is_first else second)] = value | (move & CASE_MASK)
                    first, second = first + is_first, second + 1 - is_first
        target = out[column]
        for place in range(n_after):
            target[place] = dealt[place]


@helper
def _deal(dealt: Ints, cursor: np.ndarray, spare: int, value: int, move: int) -> None:
    node = (move >> _NODE_SHIFT) & CASE_MASK
    place = cursor[node]
    dealt[place] = value | (move & CASE_MASK)
    cursor[node] = place + np.uint64(node != spare)


@kernel
def move_codes(codes: Ints, sources: Ints, out: Ints) -> None:
    """Each column's codes for the new cases. `out` may be `codes`."""
    moved = np.empty(len(sources), codes.dtype)
    for column in range(len(codes)):
        for case in range(len(sources)):
            moved[case] = codes[column, np.uint32(sources[case])]
        for case in range(len(sources)):
            out[column, case] = moved[case]
