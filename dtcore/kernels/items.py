"""Numeric columns as sorted items, which are sorted once and then only dealt out to children.

An item packs a value's rank, the row's class and its case number into 63 bits, so that a scan
reads one stream. Missing values sort last. Cases are renumbered at each level so that a node's
cases are adjacent, which keeps look-ups by case in the processor's cache.
"""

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


@kernel
def plan_moves(n_before: int, starts: Ints, sources: Ints) -> tuple[Ints, Ints]:
    """Where each old case goes, given the old case behind each new one.

    A move packs the new node and case. A dropped case moves to a spare node after the last.
    A case with several moves points, as a negative number, into a chain of (move, next) pairs.
    """
    dropped = (len(starts) - 1) << _NODE_SHIFT
    moves = np.full(n_before, dropped, np.int64)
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
    return moves, chain


@kernel
def move_items(items: Ints, moves: Ints, chain: Ints, starts: Ints, out: Ints) -> None:
    """Deal each column's items to their new nodes, keeping their order. `out` may be `items`."""
    spare, n_after = len(starts) - 1, starts[-1]
    dealt = np.empty(n_after + 1, np.int64)
    cursor = np.empty(len(starts), np.uint64)
    for column in range(len(items)):
        for node in range(len(starts)):
            cursor[node] = starts[node]
        for position in range(len(moves)):
            item = items[column, position]
            move, value = moves[case_of(item)], item & ~CASE_MASK
            while move < 0:
                link = -move - 1
                _deal(dealt, cursor, spare, value, chain[link, 0])
                move = chain[link, 1]
            _deal(dealt, cursor, spare, value, move)
        for position in range(n_after):
            out[column, position] = dealt[position]


@helper
def _deal(dealt: Ints, cursor: np.ndarray, spare: int, value: int, move: int) -> None:
    node = (move >> _NODE_SHIFT) & CASE_MASK
    place = cursor[node]
    dealt[place] = value | (move & CASE_MASK)
    cursor[node] = place + np.uint64(node != spare)


@kernel
def plan_halves(old_starts: Ints, starts: Ints, sources: Ints) -> tuple[Ints, Ints, bool]:
    """Each old case's new number, and each old node's first, middle and end among the new cases.

    Also whether that says it all: no case is copied, and no node parts more than two ways,
    counting the dropped cases as one way.
    """
    numbers = np.full(old_starts[-1], CASE_MASK, np.int32)
    for case in range(len(sources)):
        numbers[np.uint32(sources[case])] = case
    bounds, child = np.empty((len(old_starts) - 1, 3), np.int64), 0
    for node in range(len(bounds)):
        first, kept = child, 0
        while child < len(starts) - 1 and sources[starts[child]] < old_starts[node + 1]:
            child += 1
        for case in span(old_starts[node], old_starts[node + 1]):
            kept += numbers[case] != CASE_MASK
        ways = child - first + (kept < old_starts[node + 1] - old_starts[node])
        if ways > 2 or kept != starts[child] - starts[first]:
            return numbers, bounds, False
        bounds[node, 0], bounds[node, 2] = starts[first], starts[child]
        bounds[node, 1] = starts[min(first + 1, child)]
    return numbers, bounds, True


@kernel
def halve_items(items: Ints, old_starts: Ints, numbers: Ints, bounds: Ints, out: Ints) -> None:
    """`move_items` for binary splits, at twice the speed: both cursors stay in registers."""
    dealt = np.empty(len(numbers), np.int64)
    for node in range(len(bounds)):
        start, middle, end = bounds[node, 0], bounds[node, 1], bounds[node, 2]
        for column in range(len(items) if end > start else 0):
            line, target, first, second = items[column], out[column], 0, middle - start
            for position in span(old_starts[node], old_starts[node + 1]):
                item = line[position]
                case = numbers[case_of(item)]
                is_first = case < middle
                dealt[np.uint64(first if is_first else second)] = item & ~CASE_MASK | case
                first, second = first + is_first, second + 1 - is_first
            for place in range(end - start):
                target[np.uint64(start + place)] = dealt[place]


@kernel
def move_codes(codes: Ints, sources: Ints, out: Ints) -> None:
    """Each column's codes for the new cases. `out` may be `codes`."""
    moved = np.empty(len(sources), codes.dtype)
    for column in range(len(codes)):
        for case in range(len(sources)):
            moved[case] = codes[column, np.uint32(sources[case])]
        for case in range(len(sources)):
            out[column, case] = moved[case]


@kernel
def values_behind(
    items: Ints, lines: Ints, positions: Ints, rows: Ints, values: Floats, columns: Ints
) -> Floats:
    found = np.empty(len(lines))
    for index in range(len(lines)):
        found[index] = values[columns[index], rows[case_of(items[lines[index], positions[index]])]]
    return found
