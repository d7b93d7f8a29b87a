"""ID3: a branch for each value, and no pruning."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from dtcore.data.schema import Kind
from dtcore.engine.candidates import ROUNDING, Candidates, Standing
from dtcore.engine.cases import Cases
from dtcore.engine.cut_search import CutSearch
from dtcore.engine.group_search import Grouping, GroupSearch, equal_frequency_edges
from dtcore.engine.groupings import BranchPerLevel
from dtcore.engine.method import Choice, Limits, Method
from dtcore.engine.missing import OwnBranch
from dtcore.kernels import choice
from dtcore.kernels.criteria import TINY
from dtcore.learn.learner import Learner
from dtcore.learn.options import ChaidOptions, ID3Options

Binning = TypeVar("Binning", ID3Options, ChaidOptions)


@dataclass(frozen=True, eq=False)
class Binned(Learner[Binning]):
    """For algorithms that know only levels: numbers go in bins, and missing is one more level."""

    def searches(self, grouping: Grouping, bins_join: bool) -> tuple[CutSearch, GroupSearch]:
        table, criterion = self.table, self.criterion
        edges = {
            int(j): equal_frequency_edges(table.values[j], self.row_weights, self.options.bins)
            for j in self.columns(Kind.NUMERIC)
        }
        groups = GroupSearch(
            table, self.columns(*Kind), criterion, grouping, True, edges, bins_join
        )
        return CutSearch(table, self.columns(), criterion, 0.0), groups

    def notes(self) -> list[str]:
        binned = (
            f"{self.options.title} has no thresholds, so each numeric column is cut into up to "
            f"{self.options.bins} bins with about as many training rows each."
        )
        has_bins = any(c.is_numeric and not c.is_binary for c in self.table.schema.features)
        return ([binned] if has_bins else []) + super().notes()


@dataclass(frozen=True, eq=False)
class ID3(Binned[ID3Options]):
    @cached_property
    def method(self) -> Method:
        searches = self.searches(
            BranchPerLevel(self.minimum, in_every_branch=True), bins_join=False
        )
        limits = Limits(self.options.max_depth, 2 * self.minimum)
        choose = _choose if self.options.stop_at_zero_gain else _choose_any
        return Method(self.criterion, *searches, choose, OwnBranch(), limits)

    def missing_note(self, cells: str) -> str:
        return f"{cells} in the training rows: missing gets a branch of its own."


def _choose(candidates: Candidates, cases: Cases) -> Choice:
    candidates.rule_out(candidates.gain < TINY, Standing.NO_GAIN)
    return Choice(candidates.highest(np.full(cases.n_nodes, ROUNDING)))


def _choose_any(candidates: Candidates, cases: Cases) -> Choice:
    """Where no column gains, the first that can split at all."""
    usable, margins = candidates.usable, np.full(cases.n_nodes, ROUNDING)
    first = np.where(usable.any(axis=0), usable.argmax(axis=0), -1)
    best = choice.first_best(candidates.score, candidates.verdict, margins)
    return Choice(candidates.award(np.where(best < 0, first, best), margins))
