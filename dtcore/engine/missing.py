"""What a split does with the rows that lack its value."""

from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Floats, Ints, offsets_of, owners_of, take_lists
from dtcore.engine.cases import Cases, Division
from dtcore.engine.cut_search import CutSearch
from dtcore.engine.frontier import Frontier
from dtcore.engine.group_search import GroupSearch
from dtcore.engine.run import ALONE, Run
from dtcore.kernels.criteria import GINI
from dtcore.kernels.predict import branches_at
from dtcore.kernels.splits import SHARED, Splits
from dtcore.kernels.surrogates import best_imitators, imitate


def divide(cases: Cases, splits: Splits, run: Run = ALONE) -> Division:
    def route(block: slice) -> Ints:
        starts = cases.starts.clip(block.start, block.stop) - block.start
        return branches_at(splits, starts, cases.table.values, cases.rows[block])

    blocks = run.in_blocks(len(cases), 1, route)
    branches = blocks[0] if len(blocks) == 1 else np.concatenate([np.zeros(0, np.int32), *blocks])
    return Division(cases, offsets_of(splits.n_branches), branches)


class OwnBranch:
    """Missing is a value like any other, so where training had none, a row stops at the node."""

    def shares(self, division: Division) -> Floats:
        return np.zeros(len(division.placed))

    def complete(self, frontier: Frontier, splits: Splits) -> tuple[Splits, Division, Floats]:
        """The splits as they are stored, the branch of each case, and each child's share."""
        division = divide(frontier.cases, splits, frontier.run)
        return splits, division, self.shares(division)


class Fractions(OwnBranch):
    """The row goes down every branch, in proportion to the rows whose value is known."""

    def shares(self, division: Division) -> Floats:
        return division.placed / np.bincount(division.parents, division.placed)[division.parents]


@dataclass(frozen=True, eq=False)
class Surrogates(OwnBranch):
    """The row follows the best stand-in that can place it, or else the larger of two branches."""

    cuts: CutSearch
    groups: GroupSearch
    most: int

    def shares(self, division: Division) -> Floats:
        first, second = division.placed.reshape(-1, 2).T
        return np.column_stack([first >= second, first < second]).ravel().astype(np.float64)

    def complete(self, frontier: Frontier, splits: Splits) -> tuple[Splits, Division, Floats]:
        splits, division, shares = super().complete(frontier, splits)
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
        agreeing = np.zeros((len(cases.table.values), len(nodes)), np.int64)

        signed, positions = np.zeros((2, len(frontier.items), len(nodes)), np.int64)
        frontier.run.in_blocks(
            len(signed),
            len(cases),
            lambda b: imitate(
                frontier.items[b], cases.starts, nodes, side, signed[b], positions[b]
            ),
        )
        agreeing[self.cuts.columns] = np.abs(signed)
        if len(self.groups.columns):
            agreeing[self.groups.columns], by_level = self._imitate_by_level(frontier, side, nodes)
        majority = np.maximum(*sizes.T)
        index, columns = best_imitators(agreeing, main[nodes], majority, int(self.most))
        agreed = agreeing[columns, index]
        lines = np.full(len(agreeing), -1)
        lines[self.cuts.columns] = np.arange(len(self.cuts.columns))
        is_cut = lines[columns] >= 0
        at = lines[columns[is_cut]], index[is_cut]
        parts = [splits, self.cuts.splits_at(frontier, at[0], positions[at], signed[at] < 0)]
        if not is_cut.all():
            lines = np.searchsorted(self.groups.columns, columns[~is_cut])
            parts.append(by_level.take(lines * len(nodes) + index[~is_cut]))

        # The pool has the nodes' own questions, then the cuts, then the groups of levels.
        pool = Splits.join(parts)
        places = np.where(is_cut, is_cut.cumsum(), is_cut.sum() + (~is_cut).cumsum())
        places += len(nodes) - 1
        pool.agreement[places] = agreed / np.add(*sizes.T)[index]
        counts = np.zeros(cases.n_nodes, np.int64)
        counts[nodes] = 1 + np.bincount(index, minlength=len(nodes))
        first_question, questions = offsets_of(counts), np.empty(len(pool.column), np.int64)
        questions[first_question[nodes]] = np.arange(len(nodes))
        questions[np.arange(len(index)) + index + 1] = places
        return pool.regroup(first_question, questions)

    def _imitate_by_level(self, frontier: Frontier, side: Ints, nodes: Ints) -> tuple[Ints, Splits]:
        """Each level goes where most of its cases go. As in rpart, two must go wrong."""
        columns, n_nodes = self.groups.columns, frontier.cases.n_nodes
        tallies = self.groups.tally(
            frontier, slice(None), GINI, 2, (side < 0).astype(float), np.abs(side).astype(float)
        )
        cells = (np.arange(len(columns))[:, None] * n_nodes + nodes).ravel()
        first, entries = take_lists(tallies.first_entry, cells)
        seen = tallies.counts[entries].any(axis=1)
        owner, entries = owners_of(first)[seen], entries[seen]
        left, right = tallies.counts[entries].T
        lefts, rights, agreeing = (
            np.bincount(owner, counts, len(cells))
            for counts in (left, right, np.maximum(left, right))
        )
        branches = np.where(left == right, (lefts <= rights)[owner], left < right)
        agreeing[lefts + rights - agreeing < 2] = 0
        first_key = offsets_of(np.bincount(owner, minlength=len(cells)))
        splits = Splits.one_each(
            np.repeat(columns, len(nodes)), True, first_key, tallies.level[entries], branches
        )
        return agreeing.reshape(len(columns), -1).astype(np.int64), splits
