"""C4.5rules: drop conditions, choose each class's rules by description length, and order them."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from scipy import special

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.table import amounts_of
from dtcore.engine.run import Run
from dtcore.kernels.error_estimates import PruningSettings, extra_errors
from dtcore.learn.rules.candidate_rules import (
    ROUNDING,
    Coverage,
    DraftRule,
    RowSets,
    draft,
    entropy,
    log2_factorial,
)
from dtcore.model.ruleset import Rule, RuleSet
from dtcore.model.split import Condition

THEORY_WEIGHT = 0.5
WORST_RATE = 0.7
FEW_ENOUGH_TO_TRY_ALL = 10
N_STARTS = 11


def ordered_rules(run: Run, evidence: RowSets, leaves: Ints) -> RuleSet:
    simplify = _Simplifier(evidence).simplify
    candidates = evidence.candidates(run.part(0, 0.4, "Dropping conditions"), leaves, simplify)
    groups, done = [], 0
    for label in sorted({candidate.rule.label for candidate in candidates}):
        own = [candidate for candidate in candidates if candidate.rule.label == label]
        span = 0.4 + 0.6 * np.array([done, done + len(own)]) / len(candidates)
        chosen = _Selection(evidence, own).best(run.part(span[0], span[1], "Choosing rules"))
        rules = [own[index].rule for index in np.flatnonzero(chosen)]
        groups += [sorted(rules, key=lambda rule: -rule.confidence)] if rules else []
        done += len(own)
    return _without_harmful(evidence, _in_order(evidence, groups))


class _Simplifier:
    def __init__(self, evidence: RowSets) -> None:
        self.evidence = evidence
        self.rate = cache(partial(_pessimistic_rate, evidence.learner.pruning))
        self.test_bits = evidence.value_bits + entropy(evidence.value_bits)

    def simplify(self, tests: list[Condition], label: int) -> DraftRule | None:
        evidence = self.evidence
        met = evidence.met(tests)
        while tests:
            counts = evidence.omissions(met)
            covered, errors = evidence.weigh(counts, label)
            rates = np.array(list(map(self.rate, covered.tolist(), errors.tolist())))
            plain = errors / np.maximum(covered, ROUNDING)
            no_worse = (rates <= rates[-1] + ROUNDING) | (plain <= plain[-1] + ROUNDING)
            if not no_worse[:-1].any():
                break
            dropped = np.flatnonzero(rates[:-1] <= rates[:-1].min() + ROUNDING)[-1]
            met = np.delete(met, dropped, axis=0)
            del tests[dropped]
        guessing = 1 - (evidence.class_totals[label] + 1) / (evidence.total + 2)
        if not tests or rates[-1] >= guessing or rates[-1] > WORST_RATE:
            return None
        if not evidence.is_best(counts[-1], label):
            return None
        bits = self.test_bits[[test.feature for test in tests]].sum()
        bits += np.log2(len(tests)) - log2_factorial(len(tests))
        return draft(tests, label, counts[-1], 1 - rates[-1], bits)


def _pessimistic_rate(settings: PruningSettings, covered: float, errors: float) -> float:
    return (errors + extra_errors(settings, covered, errors)) / covered if covered else 1.0


class _Selection:
    """The search for the subset of one class's rules that describes the class in fewest bits."""

    def __init__(self, evidence: RowSets, candidates: Sequence[DraftRule]) -> None:
        label = candidates[0].rule.label
        self.coverage = Coverage(evidence, candidates)
        self.bits = np.array([candidate.bits for candidate in candidates])
        self.total, self.in_class = evidence.total, evidence.class_totals[label]
        self.weights = evidence.row_weights
        self.is_wrong = (evidence.labels != label).astype(np.int64)
        self.chosen = np.zeros(len(candidates), bool)
        self.n_covering = np.zeros(len(self.weights), np.int64)
        self.sum_covering = np.zeros(len(self.weights), np.int64)  # names a row's only rule
        # Right and wrong weight: in all, and for each rule among uncovered rows and its own alone.
        self.covered = np.zeros(2)
        self.fresh = self._by_rule(np.arange(len(self.weights)))
        self.alone = np.zeros_like(self.fresh)

    def best(self, run: Run) -> Bools:
        n = len(self.bits)
        if n <= FEW_ENOUGH_TO_TRY_ALL:
            return self._best_of_all()
        draws = np.random.default_rng(0).random((N_STARTS, n))
        results = []
        for start, chance in enumerate(np.linspace(0, 1, N_STARTS)):
            for rule in np.flatnonzero(self.chosen != (draws[start] < chance)):
                self._toggle(rule)
            while True:
                run.report(start / N_STARTS)
                now, toggled = self._lengths()
                if toggled.min() >= now - ROUNDING:
                    break
                self._toggle(np.argmax(toggled <= toggled.min() + ROUNDING))
            results.append((round(now, 6), start, self.chosen.copy()))
        return min(results)[2]

    def _best_of_all(self) -> Bools:
        n = len(self.bits)
        patterns = np.zeros(len(self.weights), np.int64)
        for rule in range(n):
            patterns[self.coverage.rows(rule)] |= 1 << rule
        by_pattern = np.bincount(2 * patterns + self.is_wrong, self.weights, 2 << n).reshape(-1, 2)
        subsets = np.arange(1 << n)
        members = (subsets[:, None] >> np.arange(n) & 1).astype(bool)
        covered = np.dot(subsets[:, None] & subsets > 0, by_pattern)
        lengths = self._length(members @ self.bits, members.sum(axis=1), covered)
        return members[np.argmax(lengths <= lengths.min() + ROUNDING)]

    def _lengths(self) -> tuple[float, Floats]:
        """The description's length now, and with each rule added or removed."""
        sign = np.append(np.where(self.chosen, -1, 1), 0)
        change = np.vstack([self.fresh - self.alone, [0, 0]])
        bits = self.bits[self.chosen].sum() + sign * np.append(self.bits, 0)
        lengths = self._length(bits, self.chosen.sum() + sign, self.covered + change)
        return float(lengths[-1]), lengths[:-1]

    def _length(self, bits: Floats, n_rules: Ints, covered: Floats) -> Floats:
        inside, false_positives = covered.sum(axis=1), covered[:, 1]
        false_negatives = self.in_class - covered[:, 0]
        even, is_wide = (false_positives + false_negatives) / 2, inside > self.total / 2
        exceptions = _exception_bits(
            inside, false_positives, np.where(is_wide, even, false_positives)
        ) + _exception_bits(
            self.total - inside, false_negatives, np.where(is_wide, false_negatives, even)
        )
        return THEORY_WEIGHT * (bits - log2_factorial(n_rules)) + exceptions

    def _toggle(self, rule: np.integer) -> None:
        rows = self.coverage.rows(int(rule))
        sign = -1 if self.chosen[rule] else 1
        self.chosen[rule] = sign > 0
        others = self.n_covering[rows] - (sign < 0)
        only, shared = rows[others == 0], rows[others == 1]
        partners = self.sum_covering[shared] - rule * (sign < 0)
        self.n_covering[rows] += sign
        self.sum_covering[rows] += sign * rule
        own = np.bincount(self.is_wrong[only], self.weights[only], 2)
        self.covered += sign * own
        self.alone[rule] += sign * own
        self.alone -= sign * self._tally(2 * partners + self.is_wrong[shared], self.weights[shared])
        self.fresh -= sign * self._by_rule(only)

    def _by_rule(self, rows: Ints) -> Floats:
        sums = np.zeros((len(self.bits), 2))
        for batch, lengths, rules in self.coverage.pairs(rows):
            cells = 2 * rules + self.is_wrong[batch].repeat(lengths)
            sums += self._tally(cells, self.weights[batch].repeat(lengths))
        return sums

    def _tally(self, cells: Ints, weights: Floats) -> np.ndarray:
        return np.bincount(cells, weights, 2 * len(self.bits)).reshape(-1, 2)


def _exception_bits(n: Floats, errors: Floats, expected: Floats) -> Floats:
    """The cost of pointing out the errors among n rows, in a code made for `expected` of them."""
    share = np.minimum(expected / np.maximum(n, ROUNDING), 1)
    return -(special.xlogy(errors, share) + special.xlogy(n - errors, 1 - share)) / np.log(2)


def _in_order(evidence: RowSets, groups: list[list[Rule]]) -> list[Rule]:
    """Next comes the class whose rules take the fewest rows of other classes that are left."""
    values, weights = evidence.table.values, evidence.row_weights.copy()
    covers = [np.logical_or.reduce([rule.covers(values) for rule in group]) for group in groups]
    wrongs = [
        np.flatnonzero(covered & (evidence.labels != group[0].label))
        for covered, group in zip(covers, groups, strict=True)
    ]
    waiting, rules = list(range(len(groups))), []
    while waiting:
        first = min(waiting, key=lambda index: weights[wrongs[index]].sum())
        waiting.remove(first)
        rules += groups[first]
        weights[covers[first]] = 0
    return rules


def _without_harmful(evidence: RowSets, rules: list[Rule]) -> RuleSet:
    """Drop, worst first, the rules whose rows the next rule or the default would answer better."""
    labels, n_classes = evidence.labels, len(evidence.class_counts)
    costs = evidence.learner.costs
    costs = 1 - np.eye(n_classes) if costs is None else costs
    amounts = amounts_of(evidence.table)
    covered = [np.flatnonzero(rule.covers(evidence.table.values)) for rule in rules]
    while rules:
        first, second = np.full((2, len(labels)), len(rules))
        for index, rows in reversed(list(enumerate(covered))):
            second[rows], first[rows] = first[rows], index
        left = evidence.count(np.flatnonzero(first == len(rules)))
        says = np.array([rule.label for rule in (*rules, evidence.default(left, voting=False))])
        more = costs[labels, says[first]] - costs[labels, says[second]]
        harm = np.bincount(first, more * amounts).round(6)
        if harm.max() <= 0:
            break
        del rules[harm.argmax()], covered[harm.argmax()]
    return evidence.rule_set(rules, voting=False)
