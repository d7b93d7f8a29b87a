"""CHAID: merge the values that do not differ significantly, and split on the lowest p-value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtcore.arrays import Floats
from dtcore.engine.candidates import Candidates, Standing
from dtcore.engine.cases import Cases
from dtcore.engine.method import Choice, Limits, Method
from dtcore.engine.missing import OwnBranch
from dtcore.engine.significance import TestedGroups
from dtcore.learn.costs import class_weights
from dtcore.learn.id3 import Binned
from dtcore.learn.options import ChaidOptions


@dataclass(frozen=True, eq=False)
class Chaid(Binned[ChaidOptions]):
    @cached_property
    def method(self) -> Method:
        options, minimum = self.options, self.minimum
        grouping = TestedGroups(minimum, float(options.alpha_merge), options.bonferroni)
        searches = self.searches(grouping, bins_join=True)
        limits = Limits(options.max_depth, 2 * minimum)
        return Method(self.criterion, *searches, self._choose, OwnBranch(), limits)

    @property
    def minimum(self) -> float:
        return self.options.min_samples_leaf or min(max(round(0.005 * self.n_rows), 1), 50)

    @cached_property
    def class_weights(self) -> Floats:
        """A significance test needs true counts, so costs decide only what the leaves predict."""
        return class_weights(None, self.table)

    @property
    def score_name(self) -> str:
        return "adjusted p-value" if self.options.bonferroni else "p-value"

    @property
    def merging_note(self) -> str:
        limit = self.options.alpha_merge
        return f"The most alike pair merges while its p-value is above {limit:g}."

    @property
    def highest_p(self) -> float:
        return self.options.alpha_split

    def missing_note(self, cells: str) -> str:
        return f"{cells} in the training rows: missing is a value, which may merge with any other."

    def _choose(self, candidates: Candidates, cases: Cases) -> Choice:
        needed = -np.log10(self.highest_p)
        candidates.rule_out(candidates.score < needed, Standing.NOT_SIGNIFICANT)
        return Choice(candidates.highest(1e-9 * np.maximum(candidates.score.max(axis=0), 1)))
