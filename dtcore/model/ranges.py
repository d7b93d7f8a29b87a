"""The usual range of a predicted number: where the middle 80% of a leaf's training rows lie."""

from statistics import NormalDist

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.table import Table, amounts_of
from dtcore.model.tree import MEAN, SQUARED_ERROR, WEIGHT, Tree

_TAILS = np.array([0.1, 0.9])
MEASURED = "The usual range holds the middle 80% of the leaf's training rows."
ESTIMATED = (
    "The usual range is estimated from the leaf's spread, as if 80% of its rows lay evenly about "
    "the mean. Save the model again with its data to have it measured."
)


def usual_ranges(tree: Tree, train: Table) -> Floats:
    """Nodes × (low, high). Above the leaves, a range spans all those below it."""
    rows, nodes, shares = map(np.concatenate, zip(*tree.landings(train.values), strict=True))
    order = np.lexsort((train.target[rows], nodes))
    rows, nodes = rows[order], nodes[order]
    amounts = shares[order] * amounts_of(train)[rows]
    reached, firsts = np.unique(nodes, return_index=True)
    lasts = np.append(firsts[1:], len(nodes)) - 1
    totals = np.add.reduceat(amounts, firsts)
    # Each leaf's rows add up to 1, so that rounding is alike for large leaves and small.
    running = np.cumsum(amounts / totals.repeat(lasts - firsts + 1))
    before = np.append(0, running[lasts[:-1]])
    places = np.searchsorted(running, before[:, None] + _TAILS - 1e-9)
    ranges = tree.stats[:, [MEAN, MEAN]]
    ranges[reached] = train.target[rows[places.clip(firsts[:, None], lasts[:, None])]]
    for depth in range(tree.depth[-1], 0, -1):
        level = slice(*tree.level_starts[depth : depth + 2])
        np.minimum.at(ranges[:, 0], tree.parent[level], ranges[level, 0])
        np.maximum.at(ranges[:, 1], tree.parent[level], ranges[level, 1])
    return ranges


def estimated_ranges(tree: Tree) -> Floats:
    """What the ranges would be if each node's rows were normally distributed."""
    spread = np.sqrt(np.fmax(tree.stats[:, SQUARED_ERROR], 0) / tree.stats[:, WEIGHT])
    return tree.stats[:, [MEAN]] + np.outer(spread, list(map(NormalDist().inv_cdf, _TAILS)))
