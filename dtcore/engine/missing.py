"""What a split does with the rows that lack its value."""

from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Bools, Floats, Ints, offsets_of, owners_of, part_in, take_lists
from dtcore.engine.branching import Branching, branching_of
from dtcore.engine.candidates import ROUNDING
from dtcore.engine.cases import Cases
from dtcore.engine.cut_search import CutSearch
from dtcore.engine.frontier import Frontier
from dtcore.engine.group_search import GroupSearch
from dtcore.kernels.criteria import GINI
from dtcore.kernels.splits import NO_BRANCH, SHARED, Splits
from dtcore.kernels.surrogates import Imitations, best_imitators, branch_pulls, imitate

_PULLS_A_ROW = 1 << 20  # how finely sampling weights are told apart


class OwnBranch:
    """Missing is a value like any other, so where training had none, a row stops at the node."""

    def shares(self, branching: Branching) -> Floats:
        return np.zeros(len(branching.placed))

    def room(self, cases: Cases) -> int:
        """The cases to allow for at a later level."""
        return len(cases)

    def complete(
        self, frontier: Frontier, splits: Splits, branching: Branching
    ) -> tuple[Splits, Branching, Floats]:
        """The splits as they are stored, the branch of each case, and each child's share."""
        return splits, branching, self.shares(branching)


class Fractions(OwnBranch):
    """The row goes down every branch, in proportion to the rows whose value is known."""

    def shares(self, branching: Branching) -> Floats:
        return (
            branching.placed / np.bincount(branching.parents, branching.placed)[branching.parents]
        )

    def room(self, cases: Cases) -> int:
        """Memory that is never used costs nothing, while moving to a larger block is slow."""
        return 2 * len(cases) if cases.table.n_missing else len(cases)


class LargerBranch(OwnBranch):
    """The row takes the larger of two branches."""

    def shares(self, branching: Branching) -> Floats:
        first, second = branching.placed.reshape(-1, 2).T
        to_first = first >= second * (1 - ROUNDING)
        return np.column_stack([to_first, ~to_first]).ravel().astype(np.float64)


@dataclass(frozen=True, eq=False)
class BestBranch(LargerBranch):
    """The searches place missing values. Where a node has none, they take the larger branch.

    A split says so if its column `has_missing` in training, so that rules select exactly.
    """

    has_missing: Bools

    def complete(
        self, frontier: Frontier, splits: Splits, branching: Branching
    ) -> tuple[Splits, Branching, Floats]:
        if (branching.branches == SHARED).any():
            branching = branching_of(frontier.cases, splits, frontier.run)
        shares = self.shares(branching)
        is_open = (splits.missing_branch == NO_BRANCH) & self.has_missing[splits.column]
        placed = np.where(is_open, shares[1::2].astype(np.int64), splits.missing_branch)
        return splits._replace(missing_branch=placed), branching, shares


@dataclass(frozen=True, eq=False)
class Surrogates(LargerBranch):
    """The row follows the best stand-in that can place it, or else the larger of two branches.

    Stand-ins are judged by rows and their sampling weights, without the `class_weights` of costs.
    """

    cuts: CutSearch
    groups: GroupSearch
    most: int
    class_weights: Floats

    def complete(
        self, frontier: Frontier, splits: Splits, branching: Branching
    ) -> tuple[Splits, Branching, Floats]:
        shares = self.shares(branching)
        if self.most and len(shares):
            splits = self._with_surrogates(frontier, splits, branching)
            if (branching.branches == SHARED).any():
                branching = branching_of(frontier.cases, splits, frontier.run)
        return splits, branching, shares

    def _pulls(self, branching: Branching) -> tuple[Ints, int]:
        """Each case's pull, as `imitate` takes it, and the pull of two rows."""
        cases, table, branches = branching.cases, branching.cases.table, branching.branches
        side = (branches == 0).view(np.int8) - (branches == 1).view(np.int8)
        if table.counts is None and table.weights is None:
            return side, 2
        weights = cases.weights
        if not table.schema.is_regression:
            weights = weights / self.class_weights[cases.outcomes.astype(np.int64)]
        return side * np.rint(weights * _PULLS_A_ROW).astype(np.int64), 2 * _PULLS_A_ROW

    def _with_surrogates(self, frontier: Frontier, splits: Splits, branching: Branching) -> Splits:
        cases, main = frontier.cases, splits.main_column
        nodes, (pull, two) = np.flatnonzero(main >= 0), self._pulls(branching)
        shape = len(nodes), len(cases.table.values)
        found = Imitations(
            np.zeros(shape, np.int64), np.empty(shape, np.int32), np.empty(shape, bool)
        )
        sizes = branch_pulls(cases.starts, nodes, pull)

        def by_cuts(lines: slice, block: slice) -> None:
            own = part_in(nodes, block)
            items, columns = frontier.items[lines], self.cuts.columns[lines]
            out = Imitations._make(array[own] for array in found)
            imitate(items, columns, cases.starts, nodes[own], sizes[own], pull, two, out)

        frontier.in_blocks(by_cuts)
        if len(self.groups.columns):
            agreed, by_level = self._imitate_by_level(frontier, pull, two, nodes)
            found.agreed[:, self.groups.columns] = agreed
        first, second, _ = sizes.T
        majority = np.maximum(first, second)
        index, columns = best_imitators(found.agreed, main[nodes], majority, int(self.most))
        best = Imitations._make(array.take(index * shape[1] + columns) for array in found)
        lines = np.full(shape[1], -1)
        lines[self.cuts.columns] = np.arange(len(self.cuts.columns))
        lines = lines[columns]
        is_cut = lines >= 0
        positions, flipped = best.position[is_cut], best.flipped[is_cut]
        parts = [splits, self.cuts.splits_at(frontier, lines[is_cut], positions, flipped)]
        if not is_cut.all():
            lines = np.searchsorted(self.groups.columns, columns[~is_cut])
            parts.append(by_level.take(index[~is_cut] * len(self.groups.columns) + lines))

        # The pool has the nodes' own questions, then the cuts, then the groups of levels.
        pool = Splits.join(parts)
        places = np.where(is_cut, is_cut.cumsum(), is_cut.sum() + (~is_cut).cumsum())
        places += len(nodes) - 1
        pool.agreement[places] = best.agreed / (first + second)[index]
        counts = np.zeros(cases.n_nodes, np.int64)
        counts[nodes] = 1 + np.bincount(index, minlength=len(nodes))
        first_question, questions = offsets_of(counts), np.empty(len(pool.column), np.int64)
        questions[first_question[nodes]] = np.arange(len(nodes))
        questions[np.arange(len(index)) + index + 1] = places
        return pool.regroup(first_question, questions)

    def _imitate_by_level(
        self, frontier: Frontier, pull: Ints, two: int, nodes: Ints
    ) -> tuple[Ints, Splits]:
        """Each level goes where most of its cases go. As in rpart, two must go wrong."""
        columns = self.groups.columns
        labels, weights = (pull < 0).astype(float), np.abs(pull).astype(float)
        tallies = self.groups.tally(frontier, slice(0, len(columns)), GINI, 2, labels, weights)
        cells = (nodes[:, None] * len(columns) + np.arange(len(columns))).ravel()
        first, entries = take_lists(tallies.first_entry, cells)
        owner, (left, right) = owners_of(first), tallies.counts.take(entries, axis=0).T
        lefts, rights, agreeing = (
            np.bincount(owner, counts, len(cells))
            for counts in (left, right, np.maximum(left, right))
        )
        branches = np.where(left == right, (lefts <= rights)[owner], left < right)
        agreeing[lefts + rights - agreeing < two] = 0
        splits = Splits.one_each(
            np.tile(columns, len(nodes)), True, first, tallies.level[entries], branches
        )
        return agreeing.reshape(len(nodes), -1).astype(np.int64), splits
