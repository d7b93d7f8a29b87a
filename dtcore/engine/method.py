"""An algorithm as a set of parts, and the one route from a node's cases to its split."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from dtcore.arrays import Floats, Ints, part_in
from dtcore.engine.candidates import Candidates, Criterion
from dtcore.engine.cases import Cases
from dtcore.engine.cut_search import CutSearch, FoundCuts
from dtcore.engine.frontier import Frontier
from dtcore.engine.group_search import FoundGroups, GroupSearch
from dtcore.engine.missing import OwnBranch
from dtcore.engine.run import Run
from dtcore.kernels.criteria import TINY
from dtcore.kernels.splits import NO_BRANCH, Splits


class Stop(IntEnum):
    OPEN = 0
    PURE = 1
    DEPTH = 2
    TOO_FEW_ROWS = 3
    LOW_RISK = 4
    SIZE_ALLOWANCE = 5


@dataclass(frozen=True)
class Limits:
    """When a node is a leaf without any search."""

    max_depth: int | None
    min_size: float
    impure_share: float = 0.0
    min_risk: float = 0.0
    allowance_weight: float = 0.0

    def stops(self, cases: Cases) -> Ints:
        weight, risk = cases.node_weights, cases.risks
        slack = 0.0 if cases.table.schema.is_regression else TINY
        stops = np.zeros(cases.n_nodes, np.int8)  # OPEN
        stops[weight < self.allowance_weight] = Stop.SIZE_ALLOWANCE
        stops[risk <= self.min_risk] = Stop.LOW_RISK
        stops[cases.node_sizes < self.min_size - TINY] = Stop.TOO_FEW_ROWS
        if self.max_depth is not None:
            stops[cases.depths >= self.max_depth] = Stop.DEPTH
        stops[risk <= slack + self.impure_share * weight] = Stop.PURE
        return stops


@dataclass(frozen=True, eq=False)
class Choice:
    """Each node's winning column or -1, and where there is one, the gain that it had to reach."""

    winners: Ints
    bar: Floats | None = None


@dataclass(frozen=True, eq=False)
class Method:
    """`publish` gives thresholds their final form, without moving any training row.

    `shortcuts` stand in for `cuts` and `groups` during growth. They may leave out working that
    only a worksheet needs, but must lead to the same splits.
    """

    criterion: Criterion
    cuts: CutSearch
    groups: GroupSearch
    choose: Callable[[Candidates, Cases], Choice]
    missing: OwnBranch
    limits: Limits
    publish: Callable[[Splits], Splits] = lambda splits: splits
    shortcuts: tuple[CutSearch, GroupSearch] | None = None
    is_binary: bool = False

    def only(self, feature: int) -> "Method":
        """The method with a single column to search."""
        cuts = replace(self.cuts, columns=self.cuts.columns[self.cuts.columns == feature])
        groups = replace(self.groups, columns=self.groups.columns[self.groups.columns == feature])
        return replace(self, cuts=cuts, groups=groups)

    def frontier(self, run: Run, cases: Cases) -> Frontier:
        codes, room = self.groups.codes(cases.rows), self.missing.room(cases)
        return Frontier.start(run, cases, self.cuts.columns, codes, room)


@dataclass(frozen=True, eq=False)
class Contest:
    """How each column fared at one node, and the gain that it had to reach, if any."""

    score: Floats
    gain: Floats
    verdict: Ints
    bar: float | None


@dataclass(frozen=True, eq=False)
class Assessment:
    candidates: Candidates
    choice: Choice
    cuts: FoundCuts
    groups: list[FoundGroups]

    def contest(self, node: int) -> Contest:
        found, bars = self.candidates, self.choice.bar
        bar = None if bars is None or np.isnan(bars[node]) else float(bars[node])
        score, gain, verdict = found.score[:, node], found.gain[:, node], found.verdict[:, node]
        return Contest(score.copy(), gain.copy(), verdict.copy(), bar)

    def splits(self, columns: Ints) -> Splits:
        """Each node's best split on the given column, or a leaf for -1."""
        parts, order, made = [], np.full(len(columns), -1), 0
        for found, lines, nodes in self._finds(columns):
            parts.append(found.splits(lines, nodes))
            order[nodes] = np.arange(made, made + len(nodes))
            made += len(nodes)
        if len(parts) == 1 and made == len(columns):
            return parts[0]
        return Splits.join(parts).take(order) if parts else Splits.leaves(len(columns))

    def branches(self) -> Ints:
        """Each case's branch in its node's winning split, without a look at the table's values."""
        run, cases = self.cuts.frontier.run, self.cuts.frontier.cases
        branches = np.full(len(cases), NO_BRANCH, np.int32)
        finds = list(self._finds(self.choice.winners))

        def route(block: slice) -> None:
            for found, lines, nodes in finds:
                own = part_in(nodes, block)
                found.route(lines[own], nodes[own], branches)

        run.in_blocks(cases.n_nodes, len(cases) // cases.n_nodes, route)
        return branches

    def _finds(self, columns: Ints) -> Iterator[tuple[FoundCuts | FoundGroups, Ints, Ints]]:
        """Each search that has some nodes' columns, with their lines in it and those nodes."""
        finds: list[FoundCuts | FoundGroups] = [self.cuts, *self.groups]
        for found in finds:
            lines = np.full(len(self.candidates.score) + 1, -1)
            lines[found.columns] = np.arange(len(found.columns))
            nodes = np.flatnonzero(lines[columns] >= 0)
            if len(nodes):
                yield found, lines[columns[nodes]], nodes


def assess(frontier: Frontier, method: Method) -> Assessment:
    """Growth calls this for a level and a worksheet for one node, so the two cannot disagree."""
    cases = frontier.cases
    candidates = Candidates.blank(len(cases.table.values), cases.n_nodes)
    cuts = method.cuts.search(frontier, candidates)
    groups = method.groups.search(frontier, candidates)
    return Assessment(candidates, method.choose(candidates, cases), cuts, groups)
