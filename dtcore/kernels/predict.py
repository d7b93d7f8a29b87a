"""Rows through a finished tree."""

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.jit import kernel
from dtcore.kernels.splits import LOOKUP_SIZE, NO_BRANCH, SHARED, Splits, branch_of, route


@kernel
def land(
    splits: Splits,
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
    written = 0
    for row in range(first_row, values.shape[1]):
        before = written
        waiting_nodes[0], waiting_weights[0], waiting = 0, 1.0, 1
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
