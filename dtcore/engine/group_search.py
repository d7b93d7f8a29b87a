"""The search that gives a branch to each level of a column, or to each group of levels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from dtcore.arrays import Bools, Floats, Ints, across, offsets_of, owners_of, ranges, take_lists
from dtcore.data.schema import Kind
from dtcore.data.table import Table
from dtcore.engine.candidates import Candidates, Criterion, Standing
from dtcore.engine.cases import Cases
from dtcore.engine.frontier import Frontier
from dtcore.errors import UserError
from dtcore.kernels import tallies as kernels
from dtcore.kernels.criteria import GINI, VARIANCE
from dtcore.kernels.group_scores import GroupScores, score_groups
from dtcore.kernels.merging import Merges
from dtcore.kernels.splits import NO_BRANCH, Splits
from dtcore.kernels.tallies import Tallies

_BLOCK_COUNTS = 1 << 22
MAX_COUNTS = 1 << 28
APART = np.zeros(0, np.int64)
"""The grouping in which each level has its own branch."""


@dataclass(frozen=True, eq=False)
class CountTables:
    """The count tables of some columns at every node of a frontier."""

    search: "GroupSearch"
    lines: slice
    frontier: Frontier
    tallies: Tallies

    @property
    def cases(self) -> Cases:
        return self.frontier.cases

    @property
    def sizes(self) -> Floats:
        """Of each entry, as `Cases` has them for each case."""
        return self._sizes_and_squares[0]

    @property
    def squares(self) -> Floats:
        return self._sizes_and_squares[1]

    @cached_property
    def _sizes_and_squares(self) -> tuple[Floats, Floats]:
        cases, counts = self.cases, self.tallies.counts
        if cases.sampling is None:
            is_regression = cases.table.schema.is_regression
            weights = counts[:, 0].copy() if is_regression else across(np.add, counts)
            return weights, weights
        # Tallied as a numeric target, the sampling weights give size, weight and squares.
        found = self.search.tally(
            self.frontier, self.lines, VARIANCE, 3, cases.sampling, cases.sizes
        )
        return found.counts[:, 0].copy(), found.counts[:, 2].copy()

    @property
    def columns(self) -> Ints:
        return self.search.columns[self.lines]

    @property
    def n_levels(self) -> Ints:
        """The levels present in each cell."""
        return np.diff(self.tallies.first_entry)

    def grid(self, amounts: np.ndarray) -> np.ndarray:
        """An amount for each cell, as columns × nodes."""
        return amounts.reshape(self.cases.n_nodes, -1).T

    def by_node(self, amounts: Floats) -> Floats:
        return amounts.repeat(len(self.columns))

    def by_column(self, amounts: np.ndarray) -> np.ndarray:
        return np.tile(amounts, self.cases.n_nodes)

    def score(self, group: Ints = APART) -> GroupScores:
        """The scores of a grouping, for each cell. It is renumbered by first level."""
        n = len(self.tallies.first_entry) - 1
        return self.rescore(GroupScores.blank(n), group, np.arange(n))

    def rescore(self, scores: GroupScores, group: Ints, cells: Ints) -> GroupScores:
        score_groups(self.search.criterion.impurity, self.tallies, group, cells, scores)
        if self.cases.sampling is not None:  # minimums are for the groups' sizes, not their weights
            by_size = GroupScores.blank(len(scores.known))._replace(
                smallest=scores.smallest, second_largest=scores.second_largest
            )
            sizes = self.tallies._replace(counts=self.sizes[:, None].copy())
            score_groups(GINI, sizes, group, cells, by_size)
        return scores

    def judge(self, candidates: Candidates, scores: GroupScores, too_small: Bools) -> None:
        """Enter the gains, less any penalties that are already entered, and the verdicts."""
        columns, weight, grid = self.columns, self.cases.node_weights, self.grid
        gain = grid(scores.gained) / weight - candidates.penalty[columns]
        sizes = grid(scores.size_terms), grid(scores.known), weight
        candidates.score_by_gain(self.search.criterion, columns, gain, *sizes)
        verdict = (too_small | (scores.n_groups < 2)) * np.int8(Standing.TOO_SMALL)  # else LOWER
        verdict[self.n_levels < 2] = Standing.ONE_VALUE
        candidates.verdict[columns] = grid(verdict)
        candidates.n_branches[columns] = grid(scores.n_groups)


@dataclass(frozen=True, eq=False)
class Grouped:
    """Each entry's branch, and for a worksheet the merges and the log of the Bonferroni factor."""

    group: Ints
    merges: Merges | None = None
    log_factor: Floats | None = None


class Grouping(Protocol):
    def __call__(self, cells: CountTables, candidates: Candidates) -> Grouped:
        """Group each cell's levels, and enter its score and verdict among the candidates."""


def equal_frequency_edges(values: Floats, weights: Floats | None, n_bins: int) -> Floats:
    """The upper ends of all bins but the last. With few distinct values, each has its own bin."""
    known = np.sort(values[~np.isnan(values)])
    edges = known[:-1][known[:-1] != known[1:]]
    if len(edges) >= n_bins:
        if weights is None:
            places = np.ceil(np.arange(1, n_bins) * len(known) / n_bins).astype(np.int64) - 1
        else:
            up_to = weights[np.argsort(values)[: len(known)]].cumsum()
            places = up_to.searchsorted(np.arange(1, n_bins) * up_to[-1] / n_bins * (1 - 1e-12))
        edges = np.unique(np.minimum(known[places], edges[-1]))
    return np.maximum(edges, -np.finfo(np.float64).max)


@dataclass(frozen=True, eq=False)
class GroupSearch:
    """A column with `edges` is numeric, and its bins are its levels.

    With `missing_is_level`, missing is each column's last level. With `bins_join`, a bin that is
    empty at a node belongs to the next branch, and such a level of an ordered column to the one
    before, where otherwise they have none.
    """

    table: Table
    columns: Ints
    criterion: Criterion
    grouping: Grouping
    missing_is_level: bool = False
    edges: Mapping[int, Floats] = field(default_factory=dict)
    bins_join: bool = False

    @cached_property
    def n_known_levels(self) -> Ints:
        features = self.table.schema.features
        counts = (
            len(self.edges[j]) + 1 if j in self.edges else len(features[j].levels)
            for j in self.columns
        )
        return np.fromiter(counts, np.int64)

    @cached_property
    def first_code(self) -> Ints:
        """Where each column's codes begin."""
        return offsets_of(1 + self.n_known_levels + self.missing_is_level)

    def codes(self, rows: Ints) -> np.ndarray:
        """Rows × columns, so that one pass over the cases counts every column."""
        narrow = self.first_code[-1] <= np.iinfo(np.uint16).max
        codes = np.empty((len(rows), len(self.columns)), np.uint16 if narrow else np.uint32)
        edges = [self.edges.get(column, ()) for column in self.columns]
        is_binned = np.isin(self.columns, list(self.edges))
        first_edge = offsets_of(np.fromiter(map(len, edges), np.int64))
        bins = is_binned, first_edge, np.concatenate([(), *edges])
        values, first_code = self.table.values, self.first_code
        kernels.fill_codes(
            values, rows, self.columns, first_code, *bins, self.missing_is_level, codes
        )
        return codes

    def tally(
        self,
        frontier: Frontier,
        lines: slice,
        kind: int,
        width: int,
        target: Floats,
        weights: Floats,
    ) -> Tallies:
        starts, n_levels = frontier.cases.starts, self.n_known_levels[lines] + 1
        room = int(np.minimum(n_levels * frontier.cases.n_nodes, starts[-1]).sum())
        if (room + n_levels.sum()) * width > MAX_COUNTS:
            name = self.table.schema.features[self.columns[lines][n_levels.argmax()]].name
            raise UserError(f"{name} has too many values to count against {width} classes.")
        first_entry = np.empty(len(n_levels) * frontier.cases.n_nodes + 1, np.int64)
        out = Tallies(first_entry, np.empty(room + 1, np.int64), np.empty((room + 1, width)))
        codes = frontier.codes, self.first_code, lines.start, lines.stop, frontier.places
        kernels.tally_levels(kind, *codes, starts, target, weights, out)
        return Tallies(first_entry, out.level[: first_entry[-1]], out.counts[: first_entry[-1]])

    def search(self, frontier: Frontier, candidates: Candidates) -> list["FoundGroups"]:
        if not len(self.columns):
            return []
        cases = frontier.cases
        width, target, _ = cases.sums.shape[1], cases.target, cases.scales

        def group(lines: slice) -> FoundGroups:
            kind = self.criterion.impurity
            tallies = self.tally(frontier, lines, kind, width, target, cases.weights)
            grouped = self.grouping(CountTables(self, lines, frontier, tallies), candidates)
            return FoundGroups(self, lines, frontier, *tallies[:2], grouped)

        n_levels = self.n_known_levels + 1
        entries = np.minimum(n_levels * cases.n_nodes, len(cases)).sum()
        entries = max(entries, n_levels.max() * len(n_levels))  # a block may hold the widest ones
        n_blocks = int(entries * width // _BLOCK_COUNTS) + 1
        return frontier.run.in_blocks(len(self.columns), len(cases), group, n_blocks)


@dataclass(frozen=True, eq=False)
class FoundGroups:
    search: GroupSearch
    lines: slice
    frontier: Frontier
    first_entry: Ints
    level: Ints
    grouped: Grouped

    @property
    def columns(self) -> Ints:
        return self.search.columns[self.lines]

    def _groups(self, lines: Ints, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        """For these cells, the offsets of their entries, and each entry's level and group."""
        first, entries = take_lists(self.first_entry, nodes * len(self.columns) + lines)
        group = self.grouped.group
        if len(group):
            return first, self.level.take(entries), group.take(entries)
        return first, self.level.take(entries), ranges(np.zeros_like(nodes), np.diff(first))[1]

    def route(self, lines: Ints, nodes: Ints, branches: Ints) -> None:
        frontier, groups = self.frontier, self._groups(lines, nodes)
        codes = frontier.codes, self.search.first_code, frontier.places, frontier.cases.starts
        kernels.branch_by_groups(*codes, nodes, lines + self.lines.start, *groups, branches)

    def splits(self, lines: Ints, nodes: Ints) -> Splits:
        columns = self.columns[lines]
        first, level, branch = self._groups(lines, nodes)
        last = first[1:] - 1
        has_missing = level[last] == self.search.n_known_levels[self.lines][lines]
        missing_branch = np.where(has_missing, branch[last], NO_BRANCH)
        known = np.ones(len(level), bool)
        known[last[has_missing]] = False
        first_key = offsets_of(np.diff(first) - has_missing)
        splits = Splits.one_each(
            columns, True, first_key, level[known], branch[known], missing_branch
        )
        search, features = self.search, self.search.table.schema.features
        used = np.unique(columns).tolist()
        ordered = [j for j in used if search.bins_join and features[j].kind is Kind.ORDINAL]
        ordered = [j for j in ordered if features[j].format.whole_scale]
        binned = [j for j in used if j in search.edges]
        if not binned and not ordered:
            return splits
        order = np.arange(len(columns))
        parts = [splits]
        for column in binned + ordered:
            own = np.flatnonzero(columns == column)
            order[own] = sum(part.n_nodes for part in parts) + np.arange(len(own))
            if column in binned:
                parts.append(self._as_intervals(splits.take(own), search.edges[column]))
            else:
                parts.append(_on_whole_scale(splits.take(own), len(features[column].levels)))
        return Splits.join(parts).take(order)

    def _as_intervals(self, splits: Splits, edges: Floats) -> Splits:
        """Questions on one column's bin numbers, as questions on its values."""
        n = splits.n_nodes
        branch = np.full((n, len(edges) + 1), NO_BRANCH)
        owners = np.repeat(np.arange(n), np.diff(splits.first_key))
        branch[owners, splits.keys.astype(np.int64)] = splits.branches
        if self.search.bins_join:
            last = branch[np.arange(n), splits.keys[splits.first_key[1:] - 1].astype(np.int64)]
            for column in branch.T[::-1]:
                last = column[:] = np.where(column < 0, last, column)
        ends = np.ones(branch.shape, bool)
        ends[:, :-1] = branch[:, :-1] != branch[:, 1:]
        keys = np.broadcast_to(np.append(edges, np.inf), ends.shape)[ends]
        first_key = offsets_of(ends.sum(axis=1))
        return Splits.one_each(
            splits.column, False, first_key, keys, branch[ends], splits.missing_branch
        )


def _on_whole_scale(splits: Splits, n_levels: int) -> Splits:
    """Questions on an ordered column, with a key for each of its levels."""
    nodes, levels = np.divmod(np.arange(splits.n_nodes * n_levels), n_levels)
    present = owners_of(splits.first_key) * n_levels + splits.keys
    below = present.searchsorted(np.arange(len(nodes)), side="right") - 1
    branches = splits.branches[np.maximum(below, splits.first_key[nodes])]
    first_key = np.arange(splits.n_nodes + 1) * n_levels
    return Splits.one_each(splits.column, True, first_key, levels, branches, splits.missing_branch)
