"""C4.5, as Weka's J48 has it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import NormalDist
from typing import TypeVar

import numpy as np

from dtcore.arrays import Bools, Floats
from dtcore.data.schema import Kind
from dtcore.engine.candidates import Candidates, Standing
from dtcore.engine.cases import Cases
from dtcore.engine.cut_search import (
    CutSearch,
    FoundCuts,
    down_to_training_values,
)
from dtcore.engine.group_search import GroupSearch
from dtcore.engine.groupings import BranchPerLevel
from dtcore.engine.grow import Growth
from dtcore.engine.method import Choice, Limits, Method
from dtcore.engine.missing import Fractions
from dtcore.engine.run import Run
from dtcore.kernels.criteria import TINY
from dtcore.kernels.error_estimates import PruningSettings
from dtcore.kernels.thresholds import generous_midpoints
from dtcore.learn.error_pruning import collapse, prune_by_errors
from dtcore.learn.learner import Learner
from dtcore.learn.options import C45Options
from dtcore.model.tree import Tree

MANY_VALUES = 0.3
"""A column with this many levels per training row is kept out of the average gain."""
Settings = TypeVar("Settings", bound=C45Options)


@dataclass(frozen=True, eq=False)
class C45(Learner[Settings]):
    bar_name = "the average"

    @cached_property
    def method(self) -> Method:
        table, criterion, is_guarded = self.table, self.criterion, self.options.safeguards
        cuts = CutSearch(
            table,
            self.columns(Kind.NUMERIC, Kind.ORDINAL),
            criterion,
            self.minimum,
            minimum_share=0.1 / self.n_classes if is_guarded else 0.0,
            margin=TINY,
            choices=FoundCuts.cuts_tried if is_guarded else None,
            threshold=generous_midpoints,
        )
        grouping = BranchPerLevel(self.minimum, in_every_branch=False)
        groups = GroupSearch(table, self.columns(Kind.NOMINAL), criterion, grouping)
        limits = Limits(self.options.max_depth, 2 * self.minimum)
        publish = partial(down_to_training_values, table=table)
        return Method(criterion, cuts, groups, self._choose, Fractions(), limits, publish)

    @property
    def pruning(self) -> PruningSettings:
        confidence = float(self.options.confidence)
        return PruningSettings(
            confidence, NormalDist().inv_cdf(1 - confidence), 1.0, 0.0, 0.0, 0.0, False
        )

    def prune(self, run: Run, tree: Tree, cases: Cases, growths: list[Growth]) -> Tree:
        if self.options.safeguards:
            tree = collapse(tree, factor=1, slack=1e-3, passes=run.passes)
        if not self.options.prune or self.options.rules:  # its rules start from the unpruned tree
            return tree
        return prune_by_errors(run, tree, cases, self.method, self.pruning, growths)

    def ladder(self, run: Run) -> list[Settings]:
        minimums = sorted({max(round(share * self.n_rows), 3) for share in (0.05, 0.02, 0.008)})
        depths = [replace(self.options, max_depth=depth) for depth in (None, 1, 2, 3)]
        return depths + [replace(self.options, min_samples_leaf=least) for least in minimums]

    def missing_note(self, cells: str) -> str:
        return (
            f"{cells} in the training rows: a row with a missing value is shared "
            "between the branches, so counts can be fractional."
        )

    @cached_property
    def n_classes(self) -> int:
        return int(np.count_nonzero(np.bincount(self.table.labels)))

    @cached_property
    def many_valued(self) -> Bools:
        many = np.zeros(len(self.table.values), bool)
        limit = MANY_VALUES * self.n_rows - TINY
        for j in self.columns(Kind.NOMINAL):
            if len(self.table.schema.features[j].levels) >= limit:
                values = self.table.values[j]
                many[j] = len(np.unique(values[~np.isnan(values)])) >= limit
        return many & ~many.all() & self.options.safeguards

    def _choose(self, candidates: Candidates, cases: Cases) -> Choice:
        average = None
        if self.criterion.as_ratio:
            average = average_gain(candidates, candidates.usable & ~self.many_valued[:, None])
            candidates.rule_out(np.isnan(average), Standing.MANY_VALUES)
            below = (candidates.gain < average - 1e-3) & (candidates.score > TINY)
            candidates.rule_out(below, Standing.BELOW_AVERAGE)
        return Choice(candidates.highest(np.full(cases.n_nodes, TINY)), average)


def average_gain(candidates: Candidates, counted: Bools) -> Floats:
    """NaN where no column counts. Summed in column order, so that one node alone gives the same."""
    total = np.cumsum(candidates.gain * counted, axis=0)[-1]
    return total / np.where(counted.any(axis=0), counted.sum(axis=0), np.nan)
