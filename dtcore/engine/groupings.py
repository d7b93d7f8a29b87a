"""The ways to turn a column's levels into branches by their gain."""

from dataclasses import dataclass

import numpy as np

from dtcore.engine.candidates import ROUNDING, Candidates
from dtcore.engine.group_search import APART, CountTables, Grouped
from dtcore.kernels.criteria import TINY
from dtcore.kernels.merge_by_gain import merge_by_gain
from dtcore.kernels.merging import MOST_GROUPS, Merges, stirling_table
from dtcore.kernels.subsets import best_subsets


@dataclass(frozen=True)
class BranchPerLevel:
    """The minimum holds for every branch, or else for two of them."""

    minimum: float
    in_every_branch: bool

    def __call__(self, cells: CountTables, candidates: Candidates) -> Grouped:
        scores = cells.score()
        tested = scores.smallest if self.in_every_branch else scores.second_largest
        cells.judge(candidates, scores, tested < self.minimum - TINY)
        return Grouped(APART)


@dataclass(frozen=True)
class TwoSubsets:
    minimum: float

    def __call__(self, cells: CountTables, candidates: Candidates) -> Grouped:
        margins = cells.by_node(ROUNDING * cells.cases.node_weights * cells.cases.scales)
        impurity = cells.search.criterion.impurity
        group = best_subsets(impurity, cells.tallies, cells.sizes, float(self.minimum), margins)
        scores = cells.score(group)
        cells.judge(candidates, scores, scores.n_groups < 2)
        return Grouped(group)


@dataclass(frozen=True)
class GreedyGroups:
    """Merges levels while the gain outweighs the bits that it takes to name the grouping.

    `skips_hopeless` leaves out the steps where it is plain that the levels will stay apart.
    """

    minimum: float
    skips_hopeless: bool = False

    def __call__(self, cells: CountTables, candidates: Candidates) -> Grouped:
        criterion, tallies = cells.search.criterion, cells.tallies
        weights = cells.by_node(cells.cases.node_weights)
        merges, scores = Merges.blank(len(weights), len(tallies.level)), cells.score()
        group, penalty, usable = merge_by_gain(
            criterion.impurity,
            criterion.as_ratio,
            tallies,
            cells.sizes,
            weights,
            weights / cells.by_node(cells.cases.effective_rows),
            float(self.minimum),
            stirling_table(),
            self.skips_hopeless,
            scores,
            merges,
        )
        changed = (merges.n_steps > 0) | (scores.n_groups > MOST_GROUPS)
        cells.rescore(scores, group, np.flatnonzero(changed))
        candidates.penalty[cells.columns] = cells.grid(penalty / np.maximum(scores.known, TINY))
        nothing_to_group = cells.by_column(cells.search.n_known_levels[cells.lines] < 3)
        one_large = scores.second_largest < self.minimum - TINY
        cells.judge(candidates, scores, ~usable | (nothing_to_group & one_large))
        return Grouped(group, merges)
