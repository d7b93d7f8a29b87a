"""C4.5rules' two searches: dropping a rule's conditions, and choosing among a class's rules.

A set of rows is an array of 64-bit words, in which each class has words of its own.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.error_estimates import PruningSettings, extra_errors
from dtcore.kernels.jit import helper, kernel, span

Words = NDArray[np.uint64]
ROUNDING = 1e-9
THEORY_WEIGHT = 0.5
_LOG_2 = math.log(2)


class Bits(NamedTuple):
    """`everything` has all the rows. `amounts` has what each bit's row stands for, or is empty."""

    everything: Words
    first_word: Ints
    amounts: Floats


@helper
def _amount(word: np.uint64, place: int, amounts: Floats) -> float:
    total, one = 0.0, np.uint64(1)
    if not len(amounts):
        n_bits = 0
        while word != 0:  # which compiles to one instruction
            word, n_bits = word & (word - one), n_bits + 1
        return float(n_bits)
    while word != 0:
        rest = word & (word - one)
        total += amounts[64 * place + int(math.log2(word ^ rest))]
        word = rest
    return total


@kernel
def omissions(bits: Bits, met: Words, tests: Ints) -> Floats:
    """The class counts covered without each of the `tests` of `met` in turn, and last with all."""
    n = len(tests)
    fail_one, fail_two = np.zeros_like(bits.everything), ~bits.everything
    for test in tests:
        own = met[test]
        for word in span(0, len(own)):
            fail_two[word] |= fail_one[word] & ~own[word]
            fail_one[word] |= ~own[word]
    counts = np.zeros((n + 1, len(bits.first_word) - 1))
    for label in range(counts.shape[1]):
        for place in range(bits.first_word[label], bits.first_word[label + 1]):
            counts[n, label] += _amount(~(fail_one[place] | fail_two[place]), place, bits.amounts)
            near = fail_one[place] & ~fail_two[place]
            for k in range(n if near != 0 else 0):
                counts[k, label] += _amount(near & ~met[tests[k], place], place, bits.amounts)
        for k in range(n):
            counts[k, label] += counts[n, label]
    return counts


@kernel
def drop_conditions(
    bits: Bits, met: Words, weights: Floats, label: int, settings: PruningSettings
) -> tuple[Ints, Floats, float]:
    """The tests that stay, the class counts that they cover, and their pessimistic error rate."""
    tests = np.arange(len(met))
    while True:
        counts, n = omissions(bits, met, tests), len(tests)
        rates, plain = np.ones(n + 1), np.zeros(n + 1)
        for k in range(n + 1):
            covered = (counts[k] * weights).sum()
            errors = covered - counts[k, label] * weights[label]
            plain[k] = errors / max(covered, ROUNDING)
            if covered:
                rates[k] = (errors + extra_errors(settings, covered, errors)) / covered
        least, can_drop = np.inf, False
        for k in range(n):
            least = min(least, rates[k])
            can_drop |= rates[k] <= rates[n] + ROUNDING or plain[k] <= plain[n] + ROUNDING
        if not can_drop:
            return tests, counts[n], rates[n]
        dropped = n - 1
        while rates[dropped] > least + ROUNDING:
            dropped -= 1
        tests = tests[np.arange(n) != dropped]


class Choosing(NamedTuple):
    """One class's rules, the rows of each and the rules of each row, and the state of the search.

    `covered` is the right and the wrong weight that the `chosen` rules cover. `change` is how
    adding or removing each rule would alter those. `sum_covering` names a row's only rule.
    """

    bits: Floats
    first_row: Ints
    rows: Ints
    first_rule: Ints
    rules: Ints
    weights: Floats
    is_wrong: Ints
    total: float
    in_class: float
    chosen: Bools
    n_covering: Ints
    sum_covering: Ints
    covered: Floats
    change: Floats


@helper
def _exception_bits(n: float, errors: float, expected: float) -> float:
    """The cost of pointing out the errors among n rows, in a code made for `expected` of them."""
    share = min(expected / max(n, ROUNDING), 1.0)
    wrong = errors * np.log(share) if errors else 0.0
    return -(wrong + ((n - errors) * np.log(1 - share) if n != errors else 0.0)) / _LOG_2


@helper
def _exceptions(total: float, in_class: float, right: float, wrong: float) -> float:
    inside, missed = right + wrong, in_class - right
    even, is_wide = (wrong + missed) / 2, inside > total / 2
    return _exception_bits(inside, wrong, even if is_wide else wrong) + _exception_bits(
        total - inside, missed, missed if is_wide else even
    )


@kernel
def toggle(state: Choosing, rules: Ints) -> None:
    """Add each of these rules, or remove it if it is chosen."""
    change, n_covering, sum_covering = state.change, state.n_covering, state.sum_covering
    for rule in rules:
        sign = -1 if state.chosen[rule] else 1
        state.chosen[rule] = sign > 0
        for row in state.rows[state.first_row[rule] : state.first_row[rule + 1]]:
            side, weight = state.is_wrong[row], sign * state.weights[row]
            others = n_covering[row] - (sign < 0)
            if others == 0:
                state.covered[side] += weight
                change[rule, side] -= weight
                for place in span(state.first_rule[row], state.first_rule[row + 1]):
                    change[state.rules[place], side] -= weight
            elif others == 1:
                change[sum_covering[row] - rule * (sign < 0), side] += weight
            n_covering[row] += sign
            sum_covering[row] += sign * rule


@kernel
def description_length(state: Choosing) -> float:
    theory = state.bits[state.chosen].sum() - math.lgamma(state.chosen.sum() + 1) / _LOG_2
    right, wrong = state.covered[0], state.covered[1]
    return THEORY_WEIGHT * theory + _exceptions(state.total, state.in_class, right, wrong)


@kernel
def descend(state: Choosing) -> None:
    """Add or remove the rule that shortens the description most, until none does."""
    bits, change, chosen = state.bits, state.change, state.chosen
    total, in_class, gains = state.total, state.in_class, np.empty(len(bits))
    while True:
        right, wrong, n = state.covered[0], state.covered[1], chosen.sum()
        now, best = _exceptions(total, in_class, right, wrong), 0.0
        in_order, one_more = math.log2(max(n, 1)), math.log2(n + 1)
        for rule in span(0, len(bits)):
            gain = THEORY_WEIGHT * (
                bits[rule] - in_order if chosen[rule] else one_more - bits[rule]
            )
            if change[rule, 0] or change[rule, 1]:
                gain += now - _exceptions(
                    total, in_class, right + change[rule, 0], wrong + change[rule, 1]
                )
            gains[rule], best = gain, max(best, gain)
        if best <= ROUNDING:
            return
        first = 0
        while gains[first] < best - ROUNDING:
            first += 1
        toggle(state, np.arange(first, first + 1))
