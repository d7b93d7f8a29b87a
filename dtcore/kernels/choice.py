"""Picking a column for each node, where the order of comparison decides near ties.

A column is in the running while its verdict is 0.
"""

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.jit import kernel


@kernel
def first_best(scores: Floats, verdicts: Ints, margins: Floats) -> Ints:
    """A later column must beat the best so far, at first 0, by the node's margin. -1 for none."""
    winners, best = np.full(len(margins), -1), np.zeros(len(margins))
    for column in range(len(scores)):
        for node in range(len(margins)):
            if not verdicts[column, node] and scores[column, node] - best[node] > margins[node]:
                winners[node], best[node] = column, scores[column, node]
    return winners


@kernel
def simplest_best(
    scores: Floats, verdicts: Ints, gains: Floats, n_branches: Ints, near: float
) -> Ints:
    """A later column that is `near` the best takes over with fewer branches, or else more gain."""
    winners = np.full(scores.shape[1], -1)
    for column in range(len(scores)):
        for node in range(len(winners)):
            held = winners[node]
            if verdicts[column, node]:
                continue
            if held < 0 or scores[column, node] > scores[held, node] * (1 + 1e-9):
                winners[node] = column
            elif scores[column, node] > near * scores[held, node]:
                more = n_branches[column, node] - n_branches[held, node]
                if more < 0 or (more == 0 and gains[column, node] > gains[held, node] * (1 + 1e-9)):
                    winners[node] = column
    return winners


@kernel
def award(
    scores: Floats, winners: Ints, margins: Floats, nil: int, tie: int, won: int, verdicts: Ints
) -> None:
    """Mark the winners, and among the rest those that score nothing or as much as the winner."""
    for column in range(len(scores)):
        for node in range(len(winners)):
            if verdicts[column, node]:
                continue
            if column == winners[node]:
                verdicts[column, node] = won
            elif scores[column, node] <= margins[node]:
                verdicts[column, node] = nil
            elif abs(scores[column, node] - scores[winners[node], node]) <= margins[node]:
                verdicts[column, node] = tie
