"""A list of rules as a model in its own right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.schema import Schema
from dtcore.data.table import Table, amounts_of
from dtcore.model.models import CutOff, Model, decide
from dtcore.model.split import Condition

_LEAST_TRUST = 0.01


@dataclass(frozen=True)
class Rule:
    """`label` is a class's position, and `counts` the training rows covered, by class.

    `confidence` is the learner's cautious estimate. In a vote it counts in whole thousandths.
    """

    conditions: tuple[Condition, ...]
    label: int
    counts: tuple[float, ...]
    confidence: float

    @property
    def vote(self) -> int:
        return max(round(self.confidence * 1000), 1)

    def covers(self, values: Floats) -> Bools:
        covered = np.ones(values.shape[1], bool)
        for condition in self.conditions:
            covered &= condition.holds(values)
        return covered


@dataclass(frozen=True, eq=False)
class RuleSet(Model):
    """The first rule that covers a row decides or, if `voting`, every such rule votes.

    `default` has no conditions and answers for the rows that no rule covers. A tied vote goes to
    its class if that is among the tied, else to the first class. Misclassification costs have
    already chosen the rules and their classes. `class_counts` are of all the training rows, and
    `segment_counts` of those that each rule decides.
    """

    schema: Schema
    rules: tuple[Rule, ...]
    default: Rule
    voting: bool
    class_counts: tuple[float, ...]
    cut_off: CutOff | None = None
    segment_counts: Floats | None = None

    def measured(self, train: Table) -> Self:
        if self.segment_counts is not None:
            return self
        counts = np.zeros((len(self.labels), len(self.class_counts)))
        np.add.at(counts, (self.deciding_rules(train.values), train.labels), amounts_of(train))
        return replace(self, segment_counts=counts)

    def cut_at(self, cut_off: CutOff) -> Self:
        """Ordered rules get the classes that the cut-off gives them. Votes stay as they are."""
        if self.voting:
            return replace(self, cut_off=cut_off)
        rules = [*self.rules, self.default]
        for index, label in enumerate(decide(self.answers, cut_off=cut_off).tolist()):
            rule = rules[index]
            if (label == cut_off.position) != (rule.label == cut_off.position):
                share = float(self.answers[index, label])
                rules[index] = replace(rule, label=label, confidence=share)
        return replace(self, rules=tuple(rules[:-1]), default=rules[-1], cut_off=cut_off)

    @property
    def totals(self) -> Floats:
        return np.array(self.class_counts, float)

    @property
    def rule_set(self) -> "RuleSet":
        return self

    @property
    def how_it_decides(self) -> str:
        if self.voting:
            return "Every rule that applies votes, and the class with the highest total wins."
        return "The first rule that applies decides."

    def cuts(self, feature: int) -> Floats:
        own = (c for rule in self.rules for c in rule.conditions if c.feature == feature)
        cuts = [cut for c in own for cut in (c.low, c.high) if cut is not None]
        return np.setdiff1d(cuts, [np.inf, -np.inf])

    def predict(self, values: Floats) -> Ints:
        if self.voting and self.cut_off:
            return decide(self.predict_proba(values), cut_off=self.cut_off)
        return self.labels[self.deciding_rules(values)]

    def predict_proba(self, values: Floats) -> Floats:
        if not self.voting:
            return self.answers[self.deciding_rules(values)]
        votes, strongest = self._poll(values)
        # Shares of the vote would call a lone rule certain. Drawn towards even odds, they keep
        # their order and give that rule its own confidence.
        n_classes = len(self.class_counts)
        trust = self.trusts[strongest].max(axis=1, keepdims=True)
        total = votes.sum(axis=1, keepdims=True)
        shares = trust * votes / np.maximum(total, 1) + (1 - trust) / n_classes
        return np.where(total > 0, shares, self.answers[-1])

    def deciding_rules(self, values: Floats) -> Ints:
        """Each row's first rule, or the winning class's strongest. len(rules) is the default."""
        if self.voting:
            votes, strongest = self._poll(values)
            return strongest[np.arange(len(votes)), votes.argmax(axis=1)]
        first = np.full(values.shape[1], len(self.rules))
        for index in reversed(range(len(self.rules))):
            first[self.rules[index].covers(values)] = index
        return first

    @cached_property
    def labels(self) -> Ints:
        """Each rule's class, and last the default's."""
        return np.array([rule.label for rule in (*self.rules, self.default)])

    @property
    def n_leaves(self) -> int:
        """The rules, without the default."""
        return len(self.rules)

    @property
    def depth(self) -> int:
        return max((len(rule.conditions) for rule in self.rules), default=0)

    @cached_property
    def used_features(self) -> frozenset[int]:
        return frozenset(c.feature for rule in self.rules for c in rule.conditions)

    @cached_property
    def trusts(self) -> Floats:
        """How far the shares of a vote count, where each rule is the strongest that fits."""
        n_classes = len(self.class_counts)
        trusts = (self._votes / 1000 * n_classes - 1) / max(n_classes - 1, 1)
        return np.maximum(trusts, _LEAST_TRUST)

    @property
    def uncovered(self) -> int:
        """The class of a row that no rule fits."""
        if self.voting and self.cut_off:
            return int(decide(self.answers[-1], cut_off=self.cut_off))
        return self.default.label

    @cached_property
    def _votes(self) -> Ints:
        return np.array([*(rule.vote for rule in self.rules), 0])

    @cached_property
    def answers(self) -> Floats:
        """The classes' shares under each rule, and last the default's."""
        default = default_probabilities(self.default.counts, self.class_counts, self.voting)
        answers = np.array([*(rule.counts for rule in self.rules), default], float)
        return answers / answers.sum(axis=1, keepdims=True)

    def _poll(self, values: Floats) -> tuple[Floats, Ints]:
        """Rows × classes: the votes, and the strongest rule among each class's voters."""
        shape = len(self.class_counts), values.shape[1]
        votes, strongest = np.zeros(shape), np.full(shape, len(self.rules), np.int32)
        for index in np.argsort(-self._votes[:-1], kind="stable")[::-1]:
            rule = self.rules[index]
            rows = np.flatnonzero(rule.covers(values))
            votes[rule.label, rows] += rule.vote
            strongest[rule.label, rows] = index
        votes[self.default.label] += 0.5 * (votes[self.default.label] > 0)  # to win its ties
        return votes.T, strongest.T


def default_probabilities(
    uncovered: Sequence[float] | Floats, class_counts: Sequence[float] | Floats, voting: bool
) -> Floats:
    """The classes among the uncovered training rows, tempered by those among all the rows."""
    counts, prior = np.asarray(uncovered), np.asarray(class_counts) / np.sum(class_counts)
    merit = (counts + 1) / (counts.sum() + 2) + prior if voting else counts + prior
    return merit / merit.sum()
