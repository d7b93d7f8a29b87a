"""Greedy grouping of levels: merge the pair that loses least, and keep the best stage."""

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.criteria import ENTROPY, class_term, n_log_n, purity_of_terms
from dtcore.kernels.group_scores import GroupScores
from dtcore.kernels.jit import few_turns, helper, kernel
from dtcore.kernels.merging import (
    MOST_GROUPS,
    Merges,
    absorb,
    first_groups,
    log_groupings,
    record,
    settle,
    sum_by_group,
)
from dtcore.kernels.tallies import Tallies

MARGIN = 1e-4
_SAME_SHARE = 1e-3
_ROUNDING = 1e-12


@kernel
def merge_by_gain(
    impurity: int,
    as_ratio: bool,
    tallies: Tallies,
    sizes: Floats,
    node_weights: Floats,
    bit_prices: Floats,
    minimum: float,
    stirling: Floats,
    skip_hopeless: bool,
    apart: GroupScores,
    out: Merges,
) -> tuple[Ints, Floats, Bools]:
    """Each entry's group; each cell's penalty, and whether any level has enough rows.

    Each step's figure is the score after it, or NaN while the stage is not one that competes.
    With `skip_hopeless`, levels are not merged at all where their scores `apart` show that no
    stage could be the best. A bit of penalty takes the cell's `bit_prices` from the purity.
    """
    group = np.empty(len(tallies.level), np.int64)
    penalty, usable = np.zeros(len(node_weights)), np.zeros(len(node_weights), np.bool_)
    table = np.empty((MOST_GROUPS + 1, tallies.counts.shape[1]))
    size, weights, purity = np.empty(MOST_GROUPS), np.empty(MOST_GROUPS), np.empty(MOST_GROUPS)
    loss = np.empty((MOST_GROUPS, MOST_GROUPS))  # the purity that merging each pair would lose
    alive, owner = np.empty(MOST_GROUPS, np.int64), np.empty(MOST_GROUPS, np.int64)
    leader, absorbed_at = np.empty(MOST_GROUPS, np.int64), np.empty(MOST_GROUPS, np.int64)
    least = minimum - MARGIN
    for cell in range(len(node_weights)):
        first, end = tallies.first_entry[cell], tallies.first_entry[cell + 1]
        weight, price, n_levels = node_weights[cell], bit_prices[cell], end - first
        if skip_hopeless and _stay_apart(impurity, as_ratio, stirling, apart, cell, weight, price):
            for entry in range(first, end):
                few_turns()
                group[entry] = entry - first
                usable[cell] |= sizes[entry] >= least
            usable[cell] &= n_levels >= 2
            continue
        own = group[first:end]
        n = n_first = first_groups(
            impurity, tallies.counts[first:end], np.bool_(False), own, table, leader
        )
        sum_by_group(sizes, first, own, size)
        table[MOST_GROUPS] = 0.0  # to hold the tally of them all
        known = gained = size_terms = 0.0
        n_large = 0
        for a in range(n):
            alive[a], owner[a], absorbed_at[a] = a, a, MOST_GROUPS
            purity[a], weights[a] = _together(impurity, table, a, a, 0.0)
            known, gained = known + weights[a], gained + purity[a]
            size_terms += n_log_n(weights[a])
            n_large += size[a] >= least
            for k in range(table.shape[1]):
                few_turns()
                table[MOST_GROUPS, k] += table[a, k]
        usable[cell] = n_large >= 1 and n >= 2
        if n < 3 or not usable[cell]:
            continue
        gained -= _together(impurity, table, MOST_GROUPS, MOST_GROUPS, 0.0)[0]
        spread = n_log_n(weight) - n_log_n(weight - known)
        cost = price * _bits(impurity, stirling, n_levels, n)
        best = _score(as_ratio, gained - cost, spread - size_terms, weight)
        penalty[cell], best_steps = cost, 0

        # Levels with the same class shares merge first, and are scored as one stage.
        a, b = _next_alike(table, weights, alive, n, 0, 1)
        has_losses = False
        while n > 1:
            alike = a >= 0
            if not alike:
                if n == 2:
                    break
                for i in range(0 if has_losses else n):
                    _find_losses(impurity, table, purity, alive, i, i + 1, n, loss)
                has_losses = True
                a, b = _cheapest(loss, size, alive, n, least, n_large, MARGIN * weight, gained)
                if a < 0:
                    break
            into, gone = alive[a], alive[b]
            n_large -= int(size[into] >= least) + int(size[gone] >= least)
            size_terms -= n_log_n(weights[into]) + n_log_n(weights[gone])
            gained -= purity[into] + purity[gone]
            absorb(table, alive, n, a, b, owner)
            size[into] += size[gone]
            n -= 1
            purity[into], weights[into] = _together(impurity, table, into, into, 0.0)
            n_large += size[into] >= least
            size_terms += n_log_n(weights[into])
            gained += purity[into]
            if alike:
                a, b = _next_alike(table, weights, alive, n, a, b)
            else:
                _find_losses(impurity, table, purity, alive, a, 0, n, loss)
                a = -1
            score = np.nan
            if a < 0 and n >= 2 and (n_large >= 2 or not alike):
                cost = price * _bits(impurity, stirling, n_levels, n)
                score = _score(as_ratio, gained - cost, spread - size_terms, weight)
            absorbed_at[gone] = out.n_steps[cell]
            record(out, cell, first, leader[into], leader[gone], score)
            if score >= best - _ROUNDING:
                best, penalty[cell], best_steps = score, cost, out.n_steps[cell]
        for a in range(n_first):
            if absorbed_at[a] >= best_steps:
                owner[a] = a
        settle(own, owner)
    return group, penalty, usable


@helper
def _together(impurity: int, table: Floats, a: int, b: int, times: float) -> tuple[float, float]:
    """The purity and weight of row a plus `times` row b."""
    terms = weight = 0.0
    for k in range(table.shape[1]):
        few_turns()
        amount = table[a, k] + times * table[b, k]
        terms, weight = terms + class_term(impurity, amount), weight + amount
    return purity_of_terms(impurity, terms, weight), weight


@helper
def _bits(impurity: int, stirling: Floats, n_levels: int, n_groups: int) -> float:
    return log_groupings(stirling, n_levels, n_groups) / np.log(2) if impurity == ENTROPY else 0.0


@helper
def _stay_apart(
    impurity: int,
    as_ratio: bool,
    stirling: Floats,
    apart: GroupScores,
    cell: int,
    weight: float,
    price: float,
) -> bool:
    """Whether every grouping of the levels has a lower gain ratio than they have apart.

    Merging never adds gain, and j merges take at most log2(j + 1) bits a row from `split_info`.
    """
    n, gained, known = apart.n_groups[cell], apart.gained[cell], apart.known[cell]
    if n < 3:
        return True
    if n > MOST_GROUPS or not as_ratio:
        return False
    split_info = n_log_n(weight) - n_log_n(weight - known) - apart.size_terms[cell]
    best = gained / split_info
    for merges in range(1, n - 1):
        left = gained - price * _bits(impurity, stirling, n, n - merges)
        least_info = max(split_info - known * np.log2(merges + 1), 0.0) if left > 0 else 0.0
        if left > (best - MARGIN * best) * least_info - MARGIN:
            return False
    return best > MARGIN * MARGIN


@helper
def _score(as_ratio: bool, gained: float, split_info: float, weight: float) -> float:
    return gained / (split_info if as_ratio else weight)


@helper
def _next_alike(
    table: Floats, weights: Floats, alive: Ints, n: int, a: int, b: int
) -> tuple[int, int]:
    while a < n - 1:
        while b < n:
            one, other, alike = alive[a], alive[b], True
            for k in range(table.shape[1]):
                few_turns()
                gap = table[one, k] * weights[other] - table[other, k] * weights[one]
                alike &= abs(gap) <= _SAME_SHARE * weights[one] * weights[other]
            if alike:
                return a, b
            b += 1
        a, b = a + 1, a + 2
    return -1, -1


@helper
def _find_losses(
    impurity: int,
    table: Floats,
    purity: Floats,
    alive: Ints,
    a: int,
    first: int,
    n: int,
    loss: Floats,
) -> None:
    one = alive[a]
    for b in range(first, n):
        other = alive[b]
        lost = purity[one] + purity[other] - _together(impurity, table, one, other, 1.0)[0]
        loss[one, other] = loss[other, one] = lost


@helper
def _cheapest(
    loss: Floats,
    size: Floats,
    alive: Ints,
    n: int,
    least: float,
    n_large: int,
    margin: float,
    gained: float,
) -> tuple[int, int]:
    """The last two large groups stay apart, and no merge may give up all the gain."""
    best_a, best_b, to_beat = -1, -1, gained
    for a in range(n - 1):
        one = alive[a]
        for b in range(a + 1, n):
            other = alive[b]
            if loss[one, other] < to_beat and (n_large != 2 or min(size[one], size[other]) < least):
                best_a, best_b, to_beat = a, b, loss[one, other] - margin
    return best_a, best_b
