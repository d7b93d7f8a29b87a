"""Numeric columns as sorted items, which are sorted once and then only dealt out to children.

An item packs a value's rank, the row's class and its case number into 63 bits, so that a scan
reads one stream. `items` is lines × positions, and a node's items have the same positions as its
cases have numbers, with missing values last. Cases are renumbered at each level so that a node's
are adjacent, which keeps look-ups by case in the processor's cache.
"""

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.jit import few_turns, helper, kernel, span, unsigned
from dtcore.kernels.splits import SHARED

CASE_BITS, CLASS_BITS, RANK_BITS = 27, 10, 26
RANK_SHIFT = CASE_BITS + CLASS_BITS
CASE_MASK = (1 << CASE_BITS) - 1
CLASS_MASK = (1 << CLASS_BITS) - 1
MISSING_RANK = (1 << RANK_BITS) - 1
_LARGEST = (1 << 63) - 1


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
    return line[unsigned(position)] > line[unsigned(position - 1)] | ((1 << RANK_SHIFT) - 1)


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
def offsets_behind(
    items: Ints, lines: Ints, positions: Ints, rows: Ints, columns: Ints, n_rows: int
) -> Ints:
    """Where the values behind some items lie in the flattened table."""
    offsets = np.empty(positions.shape, np.int64)
    for index in range(len(lines)):
        for k in range(len(positions)):
            few_turns()
            item = items[unsigned(lines[index]), unsigned(positions[k, index])]
            offsets[k, index] = columns[index] * n_rows + rows[case_of(item)]
    return offsets


@kernel
def branch_by_cuts(
    items: Ints, starts: Ints, nodes: Ints, lines: Ints, positions: Ints, branches: Ints
) -> None:
    """Give the cases of these nodes their branches, where each is cut just below an item."""
    for index in range(len(nodes)):
        line, cut = items[lines[index]], unsigned(positions[index])
        start, stop = starts[nodes[index]], starts[nodes[index] + 1]
        end = end_of_known(line, start, stop)
        for position in span(start, end):
            branches[case_of(line[position])] = position >= cut
        for position in span(end, stop):
            few_turns()
            branches[case_of(line[position])] = SHARED
