"""Pruning by errors saved per leaf. Nodes are in breadth-first order, with one root."""

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.jit import helper, kernel


@kernel
def weakest_links(first_child: Ints, risk: Floats) -> tuple[Floats, Ints]:
    """For each inner node, the risk that its subtree saves and the leaves it adds, once all its
    weaker links are cut. Their ratio is the price of a leaf at which the node becomes one.

    Each subtree keeps its links in a skew heap with the strongest on top, so the sequence is
    exact and takes n log n steps.
    """
    n = len(risk)
    saved, added = np.zeros(n), np.zeros(n, np.int64)
    price, links = np.zeros(n), np.full((n + 1, 2), -1)
    for node in range(n - 1, -1, -1):
        if first_child[node] == first_child[node + 1]:
            continue
        heap, saved[node], added[node] = -1, risk[node], -1
        for child in range(first_child[node], first_child[node + 1]):
            saved[node] -= risk[child]
            added[node] += 1
            if added[child]:
                heap = _meld(links, price, heap, child)
        while heap >= 0 and price[heap] * added[node] >= saved[node]:
            saved[node] += saved[heap]
            added[node] += added[heap]
            heap = _meld(links, price, links[heap, 0], links[heap, 1])
        price[node], links[node, 0] = saved[node] / added[node], heap
    return saved, added


@helper
def _meld(links: Ints, price: Floats, one: int, other: int) -> int:
    tail = holder = len(price)
    while one >= 0 and other >= 0:
        if price[one] < price[other]:
            one, other = other, one
        links[tail, 0], tail = one, one
        one = links[tail, 1]
        links[tail, 1] = links[tail, 0]
    links[tail, 0] = max(one, other)
    return links[holder, 0]


@kernel
def spend_budget(first_child: Ints, errors: Floats, budget: float) -> tuple[Floats, Ints]:
    """Cut the subtrees that add fewest errors per leaf removed, while the budget lasts.

    For each node that was cut, gives its subtree's errors and leaves then; 0 leaves elsewhere.
    """
    n = len(errors)
    cut_errors, cut_leaves = np.zeros(n), np.zeros(n, np.int64)
    below, leaves, rate = errors.copy(), np.ones(n, np.int64), np.empty(n)
    gone, chosen = np.zeros(n, np.bool_), np.zeros(n, np.bool_)
    while True:
        lowest = np.inf
        for node in range(n - 1, -1, -1):
            below[node], leaves[node], rate[node] = errors[node], 1, np.inf
            if gone[node] or cut_leaves[node] or first_child[node] == first_child[node + 1]:
                continue
            below[node], leaves[node] = 0.0, 0
            for child in range(first_child[node], first_child[node + 1]):
                below[node] += below[child]
                leaves[node] += leaves[child]
            if errors[node] - below[node] <= budget:
                rate[node] = (errors[node] - below[node]) / (leaves[node] - 1)
                lowest = min(lowest, rate[node])
        if lowest == np.inf:
            break
        for node in range(n):
            chosen[node] = not gone[node] and rate[node] <= lowest + 1e-6
            budget -= errors[node] - below[node] if chosen[node] else 0.0
            for child in range(first_child[node], first_child[node + 1]):
                gone[child] |= gone[node] or chosen[node]
        if budget < 0:
            break
        for node in range(n):
            if chosen[node]:
                cut_errors[node], cut_leaves[node] = below[node], leaves[node]
    return cut_errors, cut_leaves


@kernel
def best_shares(earlier: Floats, own: Floats, most: int, slack: float) -> tuple[Floats, Ints]:
    """From two least losses by number of leaves, that of both, and the leaves that `own` gets."""
    n = min(len(earlier) + len(own) - 1, most + 1)
    both, share = np.full(n, np.inf), np.zeros(n, np.int64)
    is_own_short = len(own) <= len(earlier)
    short, long = (own, earlier) if is_own_short else (earlier, own)
    for k in range(min(len(short), n)):
        for j in range(min(len(long), n - k)):
            if short[k] + long[j] < both[k + j] - slack:
                both[k + j], share[k + j] = short[k] + long[j], k if is_own_short else j
    return both, share
