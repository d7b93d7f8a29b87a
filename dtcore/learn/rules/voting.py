"""C5.0's rules: drop conditions, cover each class, then add and remove rules as the vote gains."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import special

from dtcore.arrays import Floats, Ints
from dtcore.data.schema import Kind
from dtcore.engine.run import Run
from dtcore.learn.rules.candidate_rules import (
    ROUNDING,
    Coverage,
    DraftRule,
    RowSets,
    draft,
    log2_factorial,
)
from dtcore.model.ruleset import RuleSet
from dtcore.model.split import Condition

THEORY_WEIGHT = 0.23
LEAST_LIFT = 0.95


def voting_rules(run: Run, evidence: RowSets, nodes: Ints) -> RuleSet:
    simplify = partial(_simplify, evidence)
    candidates = evidence.candidates(run.part(0, 0.4, "Dropping conditions"), nodes, simplify)
    candidates.sort(key=lambda candidate: (candidate.rule.label, -candidate.rule.confidence))
    if not candidates:
        return evidence.rule_set([], voting=True)
    ballot = _Ballot(evidence, candidates)
    ballot.cover_classes()
    ballot.climb(run.part(0.4, 1, "Choosing rules"))
    return evidence.rule_set([candidates[i].rule for i in np.flatnonzero(ballot.chosen)], True)


def _simplify(evidence: RowSets, tests: list[Condition], label: int) -> DraftRule | None:
    met, costs = evidence.met(tests), [_test_bits(evidence, test) for test in tests]
    while True:
        counts = evidence.omissions(met)
        covered, errors = evidence.weigh(counts, label)
        rates = (errors + 1) / (covered + 2)
        bits = float(sum(costs) + np.log2(len(tests)) - log2_factorial(len(tests)))
        pays = THEORY_WEIGHT * bits <= _gain(evidence, label, covered[-1], errors[-1])
        lowest = rates[:-1].min()
        if len(tests) == 1 or (pays and lowest > rates[-1] + ROUNDING):
            break
        dropped = np.flatnonzero(rates[:-1] <= lowest + ROUNDING)[-1]
        met = np.delete(met, dropped, axis=0)
        del tests[dropped], costs[dropped]
    confidence = 1 - rates[-1]
    if not pays or confidence < LEAST_LIFT * evidence.class_totals[label] / evidence.total:
        return None
    if evidence.learner.costs is not None and not evidence.is_best(counts[-1], label):
        return None
    return draft(tests, label, counts[-1], confidence, bits)


def _test_bits(evidence: RowSets, test: Condition) -> float:
    naming, n_levels = np.log2(len(evidence.value_bits)), len(test.column.levels)
    if test.column.kind is Kind.NOMINAL and (picked := len(test.levels or ())) > 1:
        orders = log2_factorial(picked) + log2_factorial(n_levels - picked)
        return float(naming + log2_factorial(n_levels) - orders)
    return float(naming + evidence.value_bits[test.feature])


def _gain(evidence: RowSets, label: int, covered: float, errors: float) -> float:
    """The bits, over all the rows, that being covered tells about being of the class."""
    total, in_class, right = evidence.total, evidence.class_totals[label], covered - errors
    wholes = np.array([total, covered, total - covered])
    parts = np.array([in_class, right, in_class - right])
    of_class, others, both = special.entr(np.maximum([parts, wholes - parts, wholes], 0))
    nats = of_class + others - both
    return float((nats[0] - nats[1] - nats[2]) / np.log(2))


class _Ballot:
    """The chosen rules' votes on every training row."""

    def __init__(self, evidence: RowSets, candidates: Sequence[DraftRule]) -> None:
        self.evidence, self.coverage = evidence, Coverage(evidence, candidates)
        self.weights = evidence.row_weights
        self.bits = np.array([candidate.bits for candidate in candidates])
        self.says = np.array([candidate.rule.label for candidate in candidates])
        self.strength = np.array([candidate.rule.vote for candidate in candidates], np.int32)
        self.chosen = np.zeros(len(candidates), bool)
        self.votes = np.zeros((len(self.weights), len(evidence.class_counts)), np.int32)

    def cover_classes(self) -> None:
        """Take each class's rules, strongest first, where they add enough right rows."""
        for rule, label in enumerate(self.says):
            rows = self.coverage.rows(rule)
            new = rows[self.votes[rows, label] == 0]
            balance = self.weights[new] @ np.where(self.evidence.labels[new] == label, 1, -1)
            if balance > self.evidence.learner.minimum + ROUNDING:
                self._toggle(rule)

    def climb(self, run: Run) -> None:
        """Add or remove the rule that shortens the description most, until none does."""
        error_bits = self._bits_per_error()
        added_errors = self._added_errors(np.arange(len(self.weights)))
        steps, done = 0, 0.0
        while True:
            n_chosen = self.chosen.sum()
            theory = np.where(
                self.chosen,
                np.log2(max(n_chosen, 1)) - self.bits,
                self.bits - np.log2(n_chosen + 1),
            )
            savings = -(THEORY_WEIGHT * theory + error_bits * added_errors)
            if savings.max() <= ROUNDING:
                return
            steps += 1
            done = max(done, steps / (steps + (savings > ROUNDING).sum()))
            run.report(done)
            rule = int(np.argmax(savings >= savings.max() - ROUNDING))
            rows = self.coverage.rows(rule)
            added_errors -= self._added_errors(rows)
            self._toggle(rule)
            added_errors += self._added_errors(rows)

    def _bits_per_error(self) -> float:
        """What a wrong or uncovered row costs beyond a right one, at the tree's error rate."""
        evidence, n_classes = self.evidence, self.evidence.learner.n_classes
        errors = self.weights @ (evidence.tree.predict(evidence.table.values) != evidence.labels)
        rate = min((errors + n_classes - 1) / (evidence.total + n_classes), 0.45)
        return float(np.log2((n_classes - 1) * (1 - rate) / rate))

    def _toggle(self, rule: int) -> None:
        sign = -1 if self.chosen[rule] else 1
        self.votes[self.coverage.rows(rule), self.says[rule]] += sign * self.strength[rule]
        self.chosen[rule] = sign > 0

    def _added_errors(self, rows: Ints) -> Floats:
        """For each rule, how the errors on these rows would grow if it were added or removed."""
        added = np.zeros(len(self.chosen))
        change = np.where(self.chosen, -self.strength, self.strength)
        for batch, lengths, rules in self.coverage.pairs(rows):
            votes, truth, each = (
                self.votes[batch],
                self.evidence.labels[batch],
                np.arange(len(batch)),
            )
            own = votes[each, truth]
            votes[each, truth] = 0
            rival = votes.argmax(axis=1)
            best = votes[each, rival]
            next_best = np.where(np.arange(votes.shape[1]) == rival[:, None], 0, votes).max(axis=1)

            row, says = each.repeat(lengths), self.says[rules]
            for_truth = says == truth[row]
            others = np.where(says == rival[row], next_best[row], best[row])
            against = np.maximum(others, votes[row, says] + change[rules])
            right = np.where(for_truth, own[row] + change[rules] > best[row], own[row] > against)
            lost = (own > best)[row].astype(np.int8) - right
            added += np.bincount(rules, lost * self.weights[batch][row], len(added))
        return added
