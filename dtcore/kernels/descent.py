"""Cases from nodes to their children, and what the cases of a node add up to.

`starts` and `first_child` may be a part of a level's, so that threads can share the nodes.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import add_case
from dtcore.kernels.jit import few_turns, kernel, span, unsigned
from dtcore.kernels.splits import SHARED


@kernel
def weigh_branches(
    starts: Ints, first_child: Ints, branches: Ints, weights: Floats
) -> tuple[Floats, Ints, Ints]:
    """The weight and number of the cases placed in each child, and each node's shared cases."""
    placed = np.zeros(first_child[-1] - first_child[0])
    counts = np.zeros(len(placed), np.int64)
    shared = np.zeros(len(starts) - 1, np.int64)
    for node in range(len(starts) - 1):
        first = first_child[node] - first_child[0]
        for case in span(starts[node], starts[node + 1]):
            few_turns()
            if branches[case] >= 0:
                child = unsigned(first + branches[case])
                placed[child] += weights[case]
                counts[child] += 1
            elif branches[case] == SHARED:
                shared[node] += 1
    return placed, counts, shared


class Hand(NamedTuple):
    """What each case takes along to its child."""

    rows: Ints
    outcomes: Floats
    weights: Floats


@kernel
def deal(
    starts: Ints,
    first_child: Ints,
    branches: Ints,
    shares: Floats,
    child_starts: Ints,
    hand: Hand,
    sources: Ints,
    out: Hand,
) -> None:
    """Fill in the children's cases, and for each the case that it comes from."""
    rows, outcomes, weights = hand
    new_rows, new_outcomes, new_weights = out
    cursor = child_starts[first_child[0] : first_child[-1]].copy()
    for node in range(len(starts) - 1):
        first = first_child[node] - first_child[0]
        for case in span(starts[node], starts[node + 1]):
            if branches[case] >= 0:
                own = unsigned(first + branches[case])
                place = cursor[own]
                sources[place], new_rows[place], cursor[own] = case, rows[case], place + 1
                new_outcomes[place], new_weights[place] = outcomes[case], weights[case]
            elif branches[case] == SHARED:
                for child in range(first_child[node], first_child[node + 1]):
                    if shares[child] > 0:
                        own = unsigned(child - first_child[0])
                        place = cursor[own]
                        sources[place], new_rows[place], cursor[own] = case, rows[case], place + 1
                        new_outcomes[place] = outcomes[case]
                        new_weights[place] = weights[case] * shares[child]


@kernel
def pick(amounts: np.ndarray, begins: Ints, new_starts: Ints, out: np.ndarray) -> None:
    """Lay some runs of the amounts end to end."""
    for run in range(len(begins)):
        shift = unsigned(begins[run] - new_starts[run])
        for place in span(new_starts[run], new_starts[run + 1]):
            out[place] = amounts[place + shift]


@kernel
def tally_nodes(impurity: int, width: int, starts: Ints, target: Floats, weights: Floats) -> Floats:
    tally = np.zeros((len(starts) - 1, width))
    for node in range(len(starts) - 1):
        for case in span(starts[node], starts[node + 1]):
            add_case(impurity, tally, node, target[case], weights[case])
    return tally


@kernel
def centre(starts: Ints, outcomes: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each outcome less its node's mean, so that squares lose no digits; their tally; the means.

    Measuring from the first case makes a constant target exactly zero.
    """
    means, tally = np.empty(len(starts) - 1), np.empty((len(starts) - 1, 3))
    target = np.empty(len(outcomes))
    for node in range(len(means)):
        first, weight, excess, total, squares = outcomes[starts[node]], 0.0, 0.0, 0.0, 0.0
        for case in span(starts[node], starts[node + 1]):
            few_turns()
            weight += weights[case]
            excess += weights[case] * (outcomes[case] - first)
        mean = means[node] = first + excess / weight
        for case in span(starts[node], starts[node + 1]):
            few_turns()
            own = target[case] = outcomes[case] - mean
            total, squares = total + weights[case] * own, squares + weights[case] * own * own
        tally[node, 0], tally[node, 1], tally[node, 2] = weight, total, squares
    return target, tally, means
