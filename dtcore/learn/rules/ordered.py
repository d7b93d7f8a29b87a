"""C4.5rules: drop conditions, choose each class's rules by description length, and order them."""

from collections.abc import Sequence

import numpy as np

from dtcore.arrays import Bools, Ints
from dtcore.data.table import amounts_of
from dtcore.engine.run import Run
from dtcore.kernels import rules as kernels
from dtcore.learn.rules.candidate_rules import (
    Coverage,
    DraftRule,
    RowSets,
    draft,
    entropy,
    log2_factorial,
)
from dtcore.model.ruleset import Rule, RuleSet
from dtcore.model.split import Condition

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
        chosen = _best_subset(run.part(span[0], span[1], "Choosing rules"), evidence, own)
        rules = [own[index].rule for index in np.flatnonzero(chosen)]
        groups += [sorted(rules, key=lambda rule: -rule.confidence)] if rules else []
        done += len(own)
    return _without_harmful(evidence, _in_order(evidence, groups))


class _Simplifier:
    def __init__(self, evidence: RowSets) -> None:
        self.evidence = evidence
        self.pruning = evidence.learner.pruning
        self.test_bits = evidence.value_bits + entropy(evidence.value_bits)

    def simplify(self, tests: list[Condition], label: int) -> DraftRule | None:
        evidence = self.evidence
        kept, counts, rate = kernels.drop_conditions(
            evidence.bits, evidence.met(tests), evidence.weights, label, self.pruning
        )
        tests = [tests[k] for k in kept]
        guessing = 1 - (evidence.class_totals[label] + 1) / (evidence.total + 2)
        if (
            not tests
            or rate >= guessing
            or rate > WORST_RATE
            or not evidence.is_best(counts, label)
        ):
            return None
        bits = self.test_bits[[test.feature for test in tests]].sum()
        bits += np.log2(len(tests)) - log2_factorial(len(tests))
        return draft(tests, label, counts, 1 - rate, bits)


def _best_subset(run: Run, evidence: RowSets, candidates: Sequence[DraftRule]) -> Bools:
    """Of one class's rules, those that describe the class in fewest bits."""
    state, n = _nothing_chosen(evidence, candidates), len(candidates)
    is_exhaustive = n <= FEW_ENOUGH_TO_TRY_ALL
    if is_exhaustive:
        starts = np.arange(1 << n)[:, None] >> np.arange(n) & 1 > 0
    else:
        starts = (
            np.random.default_rng(0).random((N_STARTS, n)) < np.linspace(0, 1, N_STARTS)[:, None]
        )
    results = []
    for number, start in enumerate(starts):
        run.report(number / len(starts))
        kernels.toggle(state, np.flatnonzero(state.chosen != start))
        if not is_exhaustive:
            kernels.descend(state)
        results.append((round(kernels.description_length(state), 6), number, state.chosen.copy()))
    return min(results)[2]


def _nothing_chosen(evidence: RowSets, candidates: Sequence[DraftRule]) -> kernels.Choosing:
    label, coverage = candidates[0].rule.label, Coverage(evidence, candidates)
    weights, is_wrong = evidence.row_weights, (evidence.labels != label).astype(np.int64)
    sides = np.column_stack([weights * (1 - is_wrong), weights * is_wrong])
    return kernels.Choosing(
        np.array([candidate.bits for candidate in candidates]),
        coverage.by_rule.indptr,
        coverage.by_rule.indices,
        coverage.by_row.indptr,
        coverage.by_row.indices,
        weights,
        is_wrong,
        evidence.total,
        float(evidence.class_totals[label]),
        chosen=np.zeros(len(candidates), bool),
        n_covering=np.zeros(len(weights), np.int64),
        sum_covering=np.zeros(len(weights), np.int64),
        covered=np.zeros(2),
        change=np.ascontiguousarray(coverage.by_rule.T @ sides),
    )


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
