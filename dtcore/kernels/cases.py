"""Cases from nodes to their children, and what the cases of a node add up to."""

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import VARIANCE, add_case
from dtcore.kernels.jit import kernel, span
from dtcore.kernels.splits import SHARED


@kernel
def weigh_branches(
    starts: Ints, first_child: Ints, branches: Ints, weights: Floats
) -> tuple[Floats, Ints, Ints]:
    """The weight and number of the cases placed in each child, and each node's shared cases."""
    placed = np.zeros(first_child[-1])
    counts = np.zeros(first_child[-1], np.int64)
    shared = np.zeros(len(starts) - 1, np.int64)
    for node in range(len(starts) - 1):
        first = first_child[node]
        for case in span(starts[node], starts[node + 1]):
            if branches[case] >= 0:
                child = np.uint64(first + branches[case])
                placed[child] += weights[case]
                counts[child] += 1
            elif branches[case] == SHARED:
                shared[node] += 1
    return placed, counts, shared


@kernel
def deal(
    starts: Ints,
    first_child: Ints,
    branches: Ints,
    weights: Floats,
    shares: Floats,
    child_starts: Ints,
) -> tuple[Ints, Floats]:
    """For each of the children's cases, the case that it comes from and its weight."""
    sources = np.empty(child_starts[-1], np.int32)
    dealt = np.empty(child_starts[-1])
    cursor = child_starts.astype(np.uint32)
    for node in range(len(starts) - 1):
        first = first_child[node]
        for case in span(starts[node], starts[node + 1]):
            if branches[case] >= 0:
                own = np.uint64(first + branches[case])
                place = cursor[own]
                sources[place], dealt[place], cursor[own] = case, weights[case], place + 1
            elif branches[case] == SHARED:
                for child in range(first, first_child[node + 1]):
                    if shares[child] > 0:
                        sources[cursor[child]] = case
                        dealt[cursor[child]] = weights[case] * shares[child]
                        cursor[child] += 1
    return sources, dealt


@kernel
def tally_nodes(impurity: int, width: int, starts: Ints, target: Floats, weights: Floats) -> Floats:
    tally = np.zeros((len(starts) - 1, width))
    for node in range(len(starts) - 1):
        for case in span(starts[node], starts[node + 1]):
            add_case(impurity, tally, node, target[case], weights[case])
    return tally


@kernel
def centre(starts: Ints, target: Floats, weights: Floats) -> Floats:
    """Take each node's mean off its cases' target, so that squares lose no digits. Gives the means.

    Measuring from the first case makes a constant target exactly zero.
    """
    means = np.empty(len(starts) - 1)
    sums = np.zeros((len(means), 3))
    for node in range(len(means)):
        first = target[starts[node]]
        for case in span(starts[node], starts[node + 1]):
            add_case(VARIANCE, sums, node, target[case] - first, weights[case])
        means[node] = first + sums[node, 1] / sums[node, 0]
        for case in span(starts[node], starts[node + 1]):
            target[case] -= means[node]
    return means
