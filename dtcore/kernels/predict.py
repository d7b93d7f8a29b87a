"""Rows through a finished tree."""

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.jit import helper, kernel
from dtcore.kernels.splits import LOOKUP_SIZE, NO_BRANCH, SHARED, Splits, branch_of, route

STEP = np.dtype([("cut", np.float64), ("column", np.int32), ("low_child", np.int32)])
"""A node that cuts a number in two, packed for speed. Any other node has a column of -1."""
_ABREAST, _STEPS_A_ROUND = 256, 5
_FEW_COLUMNS = 64
_LANE, _NODE, _GOES_ON = range(3)


@helper
def _descend(
    steps: np.ndarray, values: Floats, first_row: int, nodes: np.ndarray, moving: np.ndarray
) -> None:
    """Take a block of rows as far as plain cuts go. Abreast, their waits for memory overlap."""
    n_moving = min(_ABREAST, values.shape[1] - first_row)
    for index in range(n_moving):
        moving[_LANE, index], moving[_NODE, index] = index, 0
    while n_moving:
        for _ in range(_STEPS_A_ROUND):
            for index in range(n_moving):
                node, row = moving[_NODE, index], np.uint64(first_row + moving[_LANE, index])
                step = steps[node]
                value = values[np.uint32(max(step.column, 0)), row]
                goes_on = (step.column >= 0) & (value == value)
                moving[_NODE, index] += goes_on * (step.low_child + (value > step.cut) - node)
                moving[_GOES_ON, index] = goes_on
        n_before, n_moving = n_moving, 0
        for index in range(n_before):
            lane, node = moving[_LANE, index], moving[_NODE, index]
            nodes[lane], moving[_LANE, n_moving], moving[_NODE, n_moving] = node, lane, node
            n_moving += moving[_GOES_ON, index]


@kernel
def land(
    splits: Splits,
    steps: np.ndarray,
    first_child: Ints,
    share: Floats,
    values: Floats,
    first_row: int,
    rows: Ints,
    nodes: Ints,
    weights: Floats,
) -> tuple[int, int]:
    """Write where each row ends, and with what part of its weight, until the outputs are full.

    Returns the first row that is left to do, and the number of entries written.
    """
    waiting_nodes = np.empty(len(share), np.int64)
    waiting_weights = np.empty(len(share))
    reached, moving = np.empty(_ABREAST, np.uint32), np.empty((3, _ABREAST), np.uint32)
    written, is_deep = 0, len(values) <= _FEW_COLUMNS and len(share) > 100 * len(values)
    for row in range(first_row, values.shape[1]):
        before, lane = written, (row - first_row) % _ABREAST
        if lane == 0:
            # Reading the block in order brings it into the cache far sooner than the descent would.
            for column in range(len(values) if is_deep else 0):
                for ahead in range(row, min(row + _ABREAST, values.shape[1]), 8):
                    waiting_weights[-1] += values[column, np.uint64(ahead)]
            _descend(steps, values, row, reached, moving)
        waiting_nodes[0], waiting_weights[0], waiting = reached[lane], 1.0, 1
        while waiting:
            waiting -= 1
            node, weight, height = waiting_nodes[waiting], waiting_weights[waiting], waiting
            while first_child[node] < first_child[node + 1]:
                branch = branch_of(splits, node, values, row)
                if branch == SHARED:
                    for child in range(first_child[node + 1] - 1, first_child[node] - 1, -1):
                        if share[child] > 0:
                            waiting_nodes[waiting] = child
                            waiting_weights[waiting] = weight * share[child]
                            waiting += 1
                if branch < 0:
                    break
                node = first_child[node] + branch
            if waiting == height:
                if written == len(rows):
                    return row, before
                rows[written], nodes[written], weights[written] = row, node, weight
                written += 1
    return values.shape[1], written


@kernel
def branches_at(splits: Splits, starts: Ints, values: Floats, rows: Ints) -> Ints:
    """The branch of each row, where node i holds rows[starts[i]:starts[i + 1]]."""
    branches, lookup = np.full(len(rows), NO_BRANCH, np.int32), np.empty(LOOKUP_SIZE, np.int32)
    for node in range(len(starts) - 1):
        if splits.first_question[node] < splits.first_question[node + 1]:
            own = slice(starts[node], starts[node + 1])
            route(splits, node, values, rows[own], branches[own], lookup)
    return branches
