"""Rows through a finished tree."""

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.jit import helper, kernel, unsigned
from dtcore.kernels.splits import LOOKUP_SIZE, NO_BRANCH, SHARED, Splits, branch_of, route

STEP = np.dtype([("cut", np.float64), ("column", np.int32), ("low_child", np.int32)])
"""A node that cuts a number in two, packed for speed. Any other node has a column of -1."""
_BLOCK, _STEPS_A_ROUND = 256, 5
_FEW_COLUMNS = 64
_ROW, _NODE, _GOES_ON = range(3)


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

    Returns the first row that is left to do, and the number of ends written.
    """
    # A stack of the parts of the present row that have yet to reach their ends.
    waiting_nodes, waiting_weights = np.empty(len(share), np.int64), np.empty(len(share))
    reached, moving, written = np.empty(_BLOCK, np.uint32), np.empty((3, _BLOCK), np.uint32), 0
    reads_most_values = len(values) <= _FEW_COLUMNS and len(steps) > 100 * len(values)
    unused = np.zeros(1)
    for row in range(first_row, values.shape[1]):
        before, in_block = written, (row - first_row) % _BLOCK
        if in_block == 0:
            if reads_most_values:
                _read_ahead(values, row, unused)
            _descend(steps, values, row, reached, moving)
        waiting_nodes[0], waiting_weights[0], waiting = reached[in_block], 1.0, 1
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
            if waiting == height:  # it was not shared out, so it ends here
                if written == len(rows):
                    return row, before
                rows[written], nodes[written], weights[written] = row, node, weight
                written += 1
    return values.shape[1], written


@helper
def _read_ahead(values: Floats, first_row: int, unused: Floats) -> None:
    """Bring a block of rows into the processor's cache, by reading every eighth value in order.

    That is far quicker than the descent's scattered reads. The sum is stored only because the
    compiler would otherwise leave the reads out.
    """
    for column in range(len(values)):
        for row in range(first_row, min(first_row + _BLOCK, values.shape[1]), 8):
            unused[0] += values[column, unsigned(row)]


@helper
def _descend(
    steps: np.ndarray, values: Floats, first_row: int, reached: np.ndarray, moving: np.ndarray
) -> None:
    """Take a block of rows as far as plain cuts go, and put their nodes in `reached`.

    The rows take each step in turn, so that their waits for memory overlap. `moving` lists those
    that are still on their way.
    """
    n_moving = min(_BLOCK, values.shape[1] - first_row)
    for index in range(n_moving):
        moving[_ROW, index], moving[_NODE, index] = index, 0
    while n_moving:
        for _ in range(_STEPS_A_ROUND):
            for index in range(n_moving):
                node, row = np.int64(moving[_NODE, index]), first_row + moving[_ROW, index]
                step = steps[unsigned(node)]
                value = values[unsigned(max(step["column"], 0)), unsigned(row)]
                goes_on = (step["column"] >= 0) & (value == value)  # which NaN is not
                child = step["low_child"] + (value > step["cut"])
                moving[_NODE, index] = node + goes_on * (child - node)  # with no jump to guess
                moving[_GOES_ON, index] = goes_on
        n_before, n_moving = n_moving, 0
        for index in range(n_before):
            own, node = moving[_ROW, index], moving[_NODE, index]
            reached[own] = node
            moving[_ROW, n_moving], moving[_NODE, n_moving] = own, node
            n_moving += int(moving[_GOES_ON, index])


@kernel
def branches_at(splits: Splits, starts: Ints, values: Floats, rows: Ints) -> Ints:
    """The branch of each row, where node i holds rows[starts[i]:starts[i + 1]]."""
    branches, lookup = np.full(len(rows), NO_BRANCH, np.int32), np.empty(LOOKUP_SIZE, np.int32)
    for node in range(len(starts) - 1):
        if splits.first_question[node] < splits.first_question[node + 1]:
            own = slice(starts[node], starts[node + 1])
            route(splits, node, values, rows[own], branches[own], lookup)
    return branches
