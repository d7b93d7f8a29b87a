"""One column's best split at one node, with the engine's working kept."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.schema import Column
from dtcore.engine.branching import branching_of
from dtcore.engine.cases import Cases
from dtcore.engine.group_search import FoundGroups
from dtcore.engine.method import Assessment, Method, assess
from dtcore.engine.run import ALONE
from dtcore.kernels.criteria import TINY
from dtcore.kernels.cut_scores import score_every_cut
from dtcore.kernels.cuts import smallest_side
from dtcore.kernels.items import CASE_MASK
from dtcore.kernels.splits import Splits
from dtcore.model.split import Condition, SplitQuestion


@dataclass(frozen=True, eq=False)
class CutProfile:
    """Every gap between neighbouring values. A boundary has different classes on its two sides."""

    low: Floats
    high: Floats
    gain: Floats
    allowed: Bools
    boundary: Bools
    chosen: int | None

    @property
    def middle(self) -> Floats:
        return self.low / 2 + self.high / 2


@dataclass(frozen=True, eq=False)
class ColumnWork:
    """With `given`, the split is that one, in place of the column's best. `path` leads here."""

    method: Method
    cases: Cases
    feature: int
    given: Splits | None = None
    path: tuple[Condition, ...] = ()

    @property
    def column(self) -> Column:
        return self.cases.table.schema.features[self.feature]

    @cached_property
    def assessment(self) -> Assessment:
        """Of this column alone: its figures are as in growth, but not its verdict."""
        method = self.method.only(self.feature)
        return assess(method.frontier(ALONE, self.cases), method)

    @property
    def is_cut(self) -> bool:
        return self.feature in self.method.cuts.columns

    @property
    def is_searched(self) -> bool:
        return self.is_cut or self.feature in self.method.groups.columns

    @property
    def groups(self) -> FoundGroups | None:
        return None if self.is_cut else self.assessment.groups[0]

    def figure(self, name: str) -> float:
        return float(getattr(self.assessment.candidates, name)[self.feature, 0])

    @cached_property
    def splits(self) -> Splits | None:
        if self.given is not None:
            return self.given
        if self.is_cut:
            exists = self.assessment.cuts.cuts.position[0, 0] >= 0
        else:
            exists = self.figure("n_branches") >= 2
        return self.assessment.splits(np.array([self.feature])) if exists else None

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        if self.splits is None:
            return ()
        splits = self.given or self.method.publish(self.splits)
        question = SplitQuestion.at(splits, 0, self.cases.table.schema.features)
        return tuple(way.within(self.path) for way in question.conditions())

    @cached_property
    def branches(self) -> Cases:
        """The cases that the split can place by their own value, by branch."""
        assert self.splits is not None
        own = self.splits.regroup(np.array([0, 1]), np.array([0]))
        branching = branching_of(self.cases, own)
        return branching.children(np.zeros(len(branching.placed)))[0]

    @cached_property
    def known(self) -> Cases:
        return Cases.at_one_node(self.cases.table, self.branches.rows, self.branches.weights)

    @cached_property
    def values(self) -> Floats:
        return self.cases.table.values[self.feature].take(self.cases.rows)

    @property
    def smallest_side(self) -> float:
        search, known = self.method.cuts, self.cases.sizes[~np.isnan(self.values)].sum()
        return float(smallest_side(float(search.minimum), search.minimum_share, known))

    @cached_property
    def profile(self) -> CutProfile | None:
        if not self.is_cut:
            return None
        found, cases = self.assessment.cuts, self.cases
        best, n_known = int(found.cuts.position[0, 0]), int(found.cuts.known_end[0, 0])
        items = found.frontier.items[0, : len(cases) if found.search.places_missing else n_known]
        n_before = len(items) - n_known if found.cuts.missing[0, 0] == 0 else 0
        items = np.roll(items, n_before)  # missing values on the side that they won
        positions, gained, boundary = score_every_cut(
            self.method.criterion.impurity, items, cases.sums.shape[1], cases.target, cases.weights
        )
        is_cut = (n_before < positions) & (positions < n_before + n_known)
        positions, gained, boundary = positions[is_cut], gained[is_cut], boundary[is_cut]
        if not len(positions):
            return None
        low, high = (self.values[items[at] & CASE_MASK] for at in (positions - 1, positions))
        sizes = cases.sizes[items & CASE_MASK].cumsum()
        allowed = np.minimum(sizes, sizes[-1] - sizes)[positions - 1] > self.smallest_side - TINY
        chosen = int(np.searchsorted(positions, best + n_before)) if 0 <= best < n_known else None
        return CutProfile(low, high, gained / cases.node_weights[0], allowed, boundary, chosen)

    def level_names(self, levels: Ints) -> list[str]:
        """Of levels as the search counts them, which may be bins, with missing last."""
        edges = self.method.groups.edges.get(self.feature)
        if edges is None:
            names = [*self.column.levels, "missing"]
        else:
            ends = [None, *edges.tolist(), None]
            whole = Condition(self.feature, self.column)
            names = [
                replace(whole, low=ends[i], high=ends[i + 1]).label() for i in range(len(edges) + 1)
            ]
            names.append("missing")
        return [names[level] for level in levels]
