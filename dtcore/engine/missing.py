"""What a split does with the rows that lack its value."""

from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Floats, Ints, offsets_of, owners_of, part_in, take_lists
from dtcore.engine.cases import Cases
from dtcore.engine.cut_search import CutSearch
from dtcore.engine.division import Division, divide
from dtcore.engine.frontier import Frontier
from dtcore.engine.group_search import GroupSearch
from dtcore.kernels.criteria import GINI
from dtcore.kernels.splits import SHARED, Splits
from dtcore.kernels.surrogates import FLIPPED, SHIFT, best_imitators, imitate


class OwnBranch:
    """Missing is a value like any other, so where training had none, a row stops at the node."""

    def shares(self, division: Division) -> Floats:
        return np.zeros(len(division.placed))

    def room(self, cases: Cases) -> int:
        """The cases to allow for at a later level."""
        return len(cases)

    def complete(
        self, frontier: Frontier, splits: Splits, division: Division
    ) -> tuple[Splits, Division, Floats]:
        """The splits as they are stored, the branch of each case, and each child's share."""
        return splits, division, self.shares(division)


class Fractions(OwnBranch):
    """The row goes down every branch, in proportion to the rows whose value is known."""

    def shares(self, division: Division) -> Floats:
        return division.placed / np.bincount(division.parents, division.placed)[division.parents]

    def room(self, cases: Cases) -> int:
        """Memory that is never used costs nothing, while moving to a larger block is slow."""
        return 2 * len(cases) if cases.table.n_missing else len(cases)


@dataclass(frozen=True, eq=False)
class Surrogates(OwnBranch):
    """The row follows the best stand-in that can place it, or else the larger of two branches."""

    cuts: CutSearch
    groups: GroupSearch
    most: int

    def shares(self, division: Division) -> Floats:
        first, second = division.placed.reshape(-1, 2).T
        return np.column_stack([first >= second, first < second]).ravel().astype(np.float64)

    def complete(
        self, frontier: Frontier, splits: Splits, division: Division
    ) -> tuple[Splits, Division, Floats]:
        shares = self.shares(division)
        if self.most and len(shares):
            splits = self._with_surrogates(frontier, splits, division)
            if (division.branches == SHARED).any():
                division = divide(frontier.cases, splits, frontier.run)
        return splits, division, shares

    def _with_surrogates(self, frontier: Frontier, splits: Splits, division: Division) -> Splits:
        cases, main = frontier.cases, splits.main_column
        nodes = np.flatnonzero(main >= 0)
        side = (division.branches == 0).view(np.int8) - (division.branches == 1).view(np.int8)
        sizes = division.counts.reshape(-1, 2)
        imitations = np.zeros((len(nodes), len(cases.table.values)), np.int64)

        def by_cuts(lines: slice, block: slice) -> None:
            own = part_in(nodes, block)
            items, columns = frontier.items[lines], self.cuts.columns[lines]
            imitate(items, columns, cases.starts, nodes[own], side, imitations[own])

        frontier.in_blocks(by_cuts)
        if len(self.groups.columns):
            agreeing, by_level = self._imitate_by_level(frontier, side, nodes)
            imitations[:, self.groups.columns] = agreeing << SHIFT
        majority = np.maximum(*sizes.T)
        index, columns = best_imitators(imitations, main[nodes], majority, int(self.most))
        best = imitations.take(index * imitations.shape[1] + columns)
        lines = np.full(imitations.shape[1], -1)
        lines[self.cuts.columns] = np.arange(len(self.cuts.columns))
        lines = lines[columns]
        is_cut = lines >= 0
        positions, flipped = best[is_cut] & FLIPPED - 1, best[is_cut] & FLIPPED > 0
        parts = [splits, self.cuts.splits_at(frontier, lines[is_cut], positions, flipped)]
        if not is_cut.all():
            lines = np.searchsorted(self.groups.columns, columns[~is_cut])
            parts.append(by_level.take(index[~is_cut] * len(self.groups.columns) + lines))

        # The pool has the nodes' own questions, then the cuts, then the groups of levels.
        pool = Splits.join(parts)
        places = np.where(is_cut, is_cut.cumsum(), is_cut.sum() + (~is_cut).cumsum())
        places += len(nodes) - 1
        pool.agreement[places] = (best >> SHIFT) / np.add(*sizes.T)[index]
        counts = np.zeros(cases.n_nodes, np.int64)
        counts[nodes] = 1 + np.bincount(index, minlength=len(nodes))
        first_question, questions = offsets_of(counts), np.empty(len(pool.column), np.int64)
        questions[first_question[nodes]] = np.arange(len(nodes))
        questions[np.arange(len(index)) + index + 1] = places
        return pool.regroup(first_question, questions)

    def _imitate_by_level(self, frontier: Frontier, side: Ints, nodes: Ints) -> tuple[Ints, Splits]:
        """Each level goes where most of its cases go. As in rpart, two must go wrong."""
        columns = self.groups.columns
        labels, weights = (side < 0).astype(float), np.abs(side).astype(float)
        tallies = self.groups.tally(frontier, slice(0, len(columns)), GINI, 2, labels, weights)
        cells = (nodes[:, None] * len(columns) + np.arange(len(columns))).ravel()
        first, entries = take_lists(tallies.first_entry, cells)
        owner, (left, right) = owners_of(first), tallies.counts.take(entries, axis=0).T
        lefts, rights, agreeing = (
            np.bincount(owner, counts, len(cells))
            for counts in (left, right, np.maximum(left, right))
        )
        branches = np.where(left == right, (lefts <= rights)[owner], left < right)
        agreeing[lefts + rights - agreeing < 2] = 0
        splits = Splits.one_each(
            np.tile(columns, len(nodes)), True, first, tallies.level[entries], branches
        )
        return agreeing.reshape(len(nodes), -1).astype(np.int64), splits
