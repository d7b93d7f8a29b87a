"""Boosted trees as one model that predicts by their vote."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.data.schema import Schema
from dtcore.data.table import Table
from dtcore.model.models import CutOff, Model, TreeModel, decide


@dataclass(frozen=True, eq=False)
class Ensemble(Model):
    """Boosted trees. Each votes for its class with its confidence for that row.

    Their own counts are weights. `segment_counts` are the rows at each node of the first.
    """

    schema: Schema
    members: tuple[TreeModel, ...]
    cut_off: CutOff | None = None
    segment_counts: Floats | None = None

    def measured(self, train: Table) -> Self:
        if self.segment_counts is not None:
            return self
        return replace(self, segment_counts=self.members[0].stats_of(train))

    def cut_at(self, cut_off: CutOff) -> Self:
        return replace(self, cut_off=cut_off)

    @property
    def totals(self) -> Floats:
        return self.members[0].totals if self.segment_counts is None else self.segment_counts[0]

    @property
    def trees(self) -> tuple[TreeModel, ...]:
        return self.members

    @property
    def how_it_decides(self) -> str:
        return "Each tree votes for its class with its confidence, and the highest total wins."

    def surest_trials(self, values: Floats, predicted: np.ndarray) -> Ints:
        trials, best = np.zeros(len(predicted), np.int64), np.zeros(len(predicted))
        for trial, member in enumerate(self.members):
            chosen, confidence = self.vote(member, values)
            surer = (chosen == predicted) & (confidence > best)
            trials[surer], best[surer] = trial, confidence[surer]
        return trials

    @staticmethod
    def confidences(member: TreeModel) -> Floats:
        """Nodes × classes: the probabilities with one more row, spread as at the root."""
        return (member.tree.stats + member.answers[0]) / (member.weights[:, None] + 1)

    @classmethod
    def vote(cls, member: TreeModel, values: Floats) -> tuple[Ints, Floats]:
        both = member.blend(values, np.hstack([member.answers, cls.confidences(member)]))
        probabilities, confidences = np.hsplit(both, 2)
        chosen = decide(probabilities, member.costs)
        return chosen, confidences[np.arange(len(chosen)), chosen]

    def predict(self, values: Floats) -> np.ndarray:
        return decide(self.predict_proba(values), cut_off=self.cut_off)

    def predict_proba(self, values: Floats) -> Floats:
        votes = np.zeros((values.shape[1], len(self.schema.classes)))
        for member in self.members:
            chosen, confidence = self.vote(member, values)
            votes[np.arange(len(votes)), chosen] += confidence
        return votes / votes.sum(axis=1, keepdims=True)

    @property
    def n_leaves(self) -> int:
        return sum(member.n_leaves for member in self.members)

    @property
    def depth(self) -> int:
        return max(member.depth for member in self.members)

    @property
    def used_features(self) -> frozenset[int]:
        return frozenset().union(*(member.used_features for member in self.members))
