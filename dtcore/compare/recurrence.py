"""What trees that are grown again on other rows have in common with one tree."""

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.table import Table, amounts_of
from dtcore.learn.fitting import Fit
from dtcore.model.models import TreeModel

_MOST_ROWS = 3_000
_MOST_SPLITS = 120  # nearest the root. A refit may have a split lower down, so it keeps more.
_SAME_PLACE = 0.5  # of a node's rows, which the refit's node must hold too
_SAME_BRANCHES = 0.75  # Jaccard's index. An even split passes until a seventh of its rows move.


class Recurrence:
    """Counts of the refits that were added.

    A split recurs where a refit asks about the same column, of mostly the same rows, and divides
    them in about the same way. That covers thresholds and groups of values alike.
    """

    def __init__(self, shown: TreeModel, table: Table) -> None:
        rows = table.take(np.arange(0, len(table), len(table) // _MOST_ROWS + 1))
        self._shown, self._values = _top(shown, _MOST_SPLITS), rows.values
        held = np.zeros((len(self._shown.tree), len(rows)))
        held[self._shown.ends(rows.values), np.arange(len(rows))] = amounts_of(rows)
        self._held = self._shown.tree.sum_up(held)
        self.sizes: list[int] = []
        self.used, self.root = np.zeros((2, len(table.values)), np.int64)
        self.splits = dict.fromkeys(np.flatnonzero(~self._shown.tree.is_leaf).tolist(), 0)

    def add(self, refit: Fit) -> None:
        self.sizes.append(refit.model.n_leaves)
        self.used[list(refit.model.used_features)] += 1
        other = _top(refit.trees[0], 3 * _MOST_SPLITS)
        columns = other.tree.splits.main_column
        if columns[0] >= 0:
            self.root[columns[0]] += 1
        both = np.zeros((len(other.tree), len(self._held)))
        np.add.at(both, other.ends(self._values), self._held.T)
        both = other.tree.sum_up(both)
        shown, asks = self._shown.tree, self._shown.tree.splits.main_column
        for node in self.splits:
            is_there = both[:, node] >= max(_SAME_PLACE * both[0, node], 1e-9)
            own = slice(*shown.first_child[node : node + 2])
            self.splits[node] += any(
                _divides_alike(both[slice(*other.tree.first_child[rival : rival + 2]), own])
                for rival in np.flatnonzero(is_there & (columns == asks[node]))
            )

    @property
    def seldom(self) -> dict[int, int]:
        """The splits that recur in under half of the refits."""
        return {node: n for node, n in self.splits.items() if 2 * n < len(self.sizes)}


def _top(model: TreeModel, n_splits: int) -> TreeModel:
    """Its nodes keep their numbers."""
    tree = model.tree
    return TreeModel(model.schema, tree.cut(np.cumsum(~tree.is_leaf) > n_splits))


def _divides_alike(shared: Floats) -> bool:
    """`shared` has the rows in each branch of one split and each of the other."""
    either = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared
    return bool((shared / np.maximum(either, 1e-9)).max(axis=0).mean() >= _SAME_BRANCHES)
