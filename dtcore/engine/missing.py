"""What a split does with the rows that lack its value."""

from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Floats, Ints, offsets_of, owners_of, take_lists
from dtcore.engine.cases import Cases, Division
from dtcore.engine.cut_search import CutSearch
from dtcore.engine.frontier import Frontier
from dtcore.engine.group_search import GroupSearch
from dtcore.kernels.criteria import GINI
from dtcore.kernels.predict import branches_at
from dtcore.kernels.splits import SHARED, Splits
from dtcore.kernels.surrogates import imitate


def divide(cases: Cases, splits: Splits) -> Division:
    branches = branches_at(splits, cases.starts, cases.table.values, cases.rows)
    return Division(cases, offsets_of(splits.n_branches), branches)


class OwnBranch:
    """Missing is a value like any other, so where training had none, a row stops at the node."""

    def shares(self, division: Division) -> Floats:
        return np.zeros(len(division.placed))

    def complete(self, frontier: Frontier, splits: Splits) -> tuple[Splits, Division, Floats]:
        """The splits as they are stored, the branch of each case, and each child's share."""
        division = divide(frontier.cases, splits)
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
                division = divide(frontier.cases, splits)
        return splits, division, shares

    def _with_surrogates(self, frontier: Frontier, splits: Splits, division: Division) -> Splits:
        cases, main = frontier.cases, splits.main_column
        nodes = np.flatnonzero(main >= 0)
        side = np.array([1, -1, 0, 0], np.int8).take(division.branches)
        sizes = division.counts.reshape(-1, 2)
        agreeing = np.zeros((len(cases.table.values), len(nodes)), np.int64)

        signed, positions = np.zeros((2, len(frontier.items), len(nodes)), np.int64)
        frontier.run.over_columns(
            len(signed),
            len(cases),
            lambda b: imitate(
                frontier.items[b], cases.starts, nodes, side, signed[b], positions[b]
            ),
        )
        agreeing[self.cuts.columns] = np.abs(signed)
        if len(self.groups.columns):
            agreeing[self.groups.columns], by_level = self._imitate_by_level(frontier, side, nodes)
        agreeing[main[nodes], np.arange(len(nodes))] = 0

        # One integer orders the columns by agreement and then by position.
        n_columns = len(agreeing)
        ranked = np.sort((np.arange(n_columns) - agreeing.T * n_columns), axis=1)[:, : self.most]
        agreed, columns = -(ranked // n_columns), ranked % n_columns
        kept = agreed > sizes.max(axis=1, keepdims=True)
        index, columns, agreed = np.nonzero(kept)[0], columns[kept], agreed[kept]
        is_cut = np.isin(columns, self.cuts.columns)
        at = np.searchsorted(self.cuts.columns, columns[is_cut]), index[is_cut]
        parts = [splits, self.cuts.splits_at(frontier, at[0], positions[at], signed[at] < 0)]
        if not is_cut.all():
            lines = np.searchsorted(self.groups.columns, columns[~is_cut])
            parts.append(by_level.take(lines * len(nodes) + index[~is_cut]))

        pool = Splits.join(parts)
        places = np.argsort(~is_cut, kind="stable")
        pool.agreement[len(nodes) :] = (agreed / sizes.sum(axis=1)[index])[places]
        owners = np.concatenate([nodes, nodes[index]])
        questions = np.concatenate([np.arange(len(nodes)), len(nodes) + np.argsort(places)])
        first_question = offsets_of(np.bincount(owners, minlength=cases.n_nodes))
        return pool.regroup(first_question, questions[np.argsort(owners, kind="stable")])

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
