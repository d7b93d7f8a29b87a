"""A tree's shape and counts in flat arrays, and the ways to reshape it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dtcore.arrays import Bools, Floats, Ints, offsets_of, owners_of, ranges
from dtcore.kernels import predict
from dtcore.kernels.splits import SHARED, Splits

WEIGHT, MEAN, SQUARED_ERROR = range(3)
"""The columns of a regression tree's `stats`.

An imported tree has its own answer as the MEAN, and NaN for a SQUARED_ERROR that is not known.
"""
LEAF = -1
_LANDING_BATCH = 1 << 20


class Fate(IntEnum):
    """What happened to a node after it was grown."""

    GROWN = 0
    COLLAPSED = 1
    PRUNED = 2
    RAISED = 3
    PRUNED_GLOBALLY = 4
    COST_COMPLEXITY = 5
    ADDED = 6
    MERGED = 7
    USER_SPLIT = 8
    USER_PRUNED = 9
    USER_GROWN = 10
    RESIZED = 11
    IMPORTED = 12
    BEST_OF_SIZE = 13


class Author(Enum):
    """Who chose a node's split."""

    GROWTH = "growth"
    USER = "user"
    IMPORT = "import"


HISTORY = np.dtype(
    [
        ("growth", np.int32),  # which of the fit's growths chose this split or made this leaf
        ("origin", np.int32),  # the node in that growth's tree
        ("fate", np.int32),
        ("removed_leaves", np.int32),  # the size of the subtree that pruning weighed here
        ("removed_column", np.int32),  # the split that pruning took away here
        ("as_leaf", np.float64),  # the errors, counted or estimated, that pruning compared
        ("as_subtree", np.float64),
        ("as_branch", np.float64),
        ("p_value", np.float64),  # of the split, where a test chose it
    ]
)


_BLANK = np.array([(-1, -1, Fate.GROWN, 0, -1, np.nan, np.nan, np.nan, np.nan)], HISTORY)


def blank_history(n: int) -> np.ndarray:
    return _BLANK.take(np.zeros(n, np.int64))


class Landings(NamedTuple):
    """Where rows end, in row order. A row that was shared out has several entries."""

    rows: Ints
    nodes: Ints
    weights: Floats

    @property
    def are_whole(self) -> bool:
        return bool(len(self.rows) == self.rows[-1] - self.rows[0] + 1)

    def blend(self, amounts: Floats) -> Floats:
        """For each row, the nodes × k `amounts` where it ends, weighted by its share in each."""
        if self.are_whole:
            return amounts.take(self.nodes, axis=0)
        rows = self.rows - self.rows[0]
        shape = rows[-1] + 1, len(amounts)
        return sparse.csr_array((self.weights, (rows, self.nodes)), shape) @ amounts


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in breadth-first order, with no empty branches. While growing it may have many roots.

    `stats` holds each class's weight, or WEIGHT, MEAN and SQUARED_ERROR. `share` is the part of
    a row that a node receives when its parent cannot place a missing value.
    """

    splits: Splits
    stats: Floats
    share: Floats
    history: np.ndarray

    def __len__(self) -> int:
        return len(self.share)

    @cached_property
    def n_children(self) -> Ints:
        return self.splits.n_branches

    @cached_property
    def first_child(self) -> Ints:
        """Node i's children run from first_child[i] up to first_child[i + 1]."""
        offsets = offsets_of(self.n_children)
        return offsets + (len(self) - offsets[-1])

    @property
    def n_roots(self) -> int:
        return int(self.first_child[0])

    @cached_property
    def parent(self) -> Ints:
        return np.concatenate([np.full(self.n_roots, -1), owners_of(self.first_child)])

    @cached_property
    def is_leaf(self) -> Bools:
        return self.n_children == 0

    @cached_property
    def level_starts(self) -> list[int]:
        starts = [0]
        while starts[-1] < len(self):
            starts.append(int(self.first_child[starts[-1]]))
        return starts

    @cached_property
    def depth(self) -> Ints:
        return owners_of(np.array(self.level_starts))

    @cached_property
    def n_leaves(self) -> Ints:
        """The leaves at or below each node."""
        return self.sum_up(self.is_leaf.astype(np.int64))

    @cached_property
    def _steps(self) -> np.ndarray:
        splits, nodes = self.splits, np.flatnonzero(~self.is_leaf)
        questions = splits.first_question[nodes]
        first, end = splits.first_key[questions], splits.first_key[questions + 1]
        plain = ~splits.by_level[questions] & (end - first == 2)
        plain &= (splits.branches[first] == 0) & (splits.branches[end - 1] == 1)
        steps = np.empty(len(self), predict.STEP)
        steps["column"], steps["low_child"] = -1, self.first_child[:-1]
        steps["column"][nodes[plain]] = splits.column[questions[plain]]
        steps["cut"][nodes[plain]] = splits.keys[first[plain]]
        return steps

    def asks_the_same(self, other: "Tree") -> bool:
        return all(map(np.array_equal, self.splits, other.splits))

    def sum_up(self, amounts: np.ndarray) -> np.ndarray:
        """Each node's amount plus those of all the nodes below it."""
        totals = amounts.copy()
        for start, stop in reversed(list(pairwise(self.level_starts[1:]))):
            np.add.at(totals, self.parent[start:stop], totals[start:stop])
        return totals

    def pass_down(self, amounts: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """Each node's amount combined with those of all the nodes above it."""
        totals = amounts.copy()
        for start, stop in pairwise(self.level_starts[1:]):
            totals[start:stop] = combine(totals[start:stop], totals[self.parent[start:stop]])
        return totals

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        nodes = [node]
        while self.parent[nodes[-1]] >= 0:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def landings(self, values: Floats) -> Iterator[Landings]:
        """In batches of whole rows, because missing values can multiply the entries."""
        row, n_rows = 0, values.shape[1]
        room = min(2 * n_rows, _LANDING_BATCH) + len(self)
        nodes = self.splits, self._steps, self.first_child, self.share
        while row < n_rows:
            out = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
            row, n = predict.land(*nodes, values, row, *out)
            yield Landings(out[0][:n], out[1][:n], out[2][:n])

    def reach(self, node: int, values: Floats, rows: Ints, weights: Floats) -> tuple[Ints, Floats]:
        """Of these rows at the node's root, those that get to the node, and their weights there."""
        rows = rows.astype(np.int32)
        for above, below in pairwise(self.path(node)):
            split = self.splits.take(np.array([above]))
            branches = predict.branches_at(split, np.array([0, len(rows)]), values, rows)
            shared = (branches == SHARED) & (self.share[below] > 0)
            kept = shared | (branches == below - self.first_child[above])
            rows, weights = rows[kept], np.where(shared, weights * self.share[below], weights)[kept]
        return rows, weights

    def take(self, nodes: Ints, splits_of: Ints | None = None) -> "Tree":
        """These nodes, each with its own split or with that of another node."""
        splits = self.splits.take(nodes if splits_of is None else splits_of)
        return Tree(splits, self.stats.take(nodes, 0), self.share[nodes], self.history.take(nodes))

    def cut(self, leaves: Bools) -> "Tree":
        """The tree with the marked nodes as leaves."""
        return self.reshape(np.where(leaves, LEAF, np.arange(len(self))))[0]

    def reshape(self, stands_for: Ints) -> tuple["Tree", Ints]:
        """The tree in which each node has the split and children of `stands_for`, or is a LEAF.

        Also gives each new node's former number.
        """
        roots = np.arange(self.n_roots)
        places = breadth_first(roots, self.first_child[:-1], self.n_children, stands_for)
        return self.take(places, stands_for[places]), places

    def graft(self, at: Ints, forest: "Tree") -> tuple["Tree", Ints]:
        """The tree with the forest's roots in place of the nodes `at`, which keep their shares.

        Also gives each new node's former number, counting the forest's after the tree's.
        """
        stands_for = np.arange(len(self) + len(forest))
        stands_for[at] = len(self) + np.arange(len(at))
        first_child = np.concatenate([self.first_child[:-1], forest.first_child[:-1] + len(self)])
        n_children = np.concatenate([self.n_children, forest.n_children])
        places = breadth_first(np.arange(self.n_roots), first_child, n_children, stands_for)
        sources = stands_for[places]
        both = join([self, forest])
        return replace(both.take(sources), share=both.share[places]), sources


def join(parts: Sequence[Tree]) -> Tree:
    """The parts' nodes end to end, in whatever order that leaves them."""
    return Tree(
        Splits.join([part.splits for part in parts]),
        np.concatenate([part.stats for part in parts]),
        np.concatenate([part.share for part in parts]),
        np.concatenate([part.history for part in parts]),
    )


def side_by_side(trees: Sequence[Tree]) -> Tree:
    """A forest with a root for each tree."""
    roots, both = offsets_of(np.array([len(tree) for tree in trees])), join(trees)
    first_child = [tree.first_child[:-1] + root for tree, root in zip(trees, roots, strict=False)]
    nodes = np.arange(len(both))
    order = breadth_first(roots[:-1], np.concatenate(first_child), both.n_children, nodes)
    return both.take(order)


def apart(forest: Tree) -> Iterator[Tree]:
    """A tree for each root."""
    if forest.n_roots == 1:
        yield forest
        return
    nodes = np.arange(len(forest))
    for root in range(forest.n_roots):
        own = breadth_first(
            nodes[root : root + 1], forest.first_child[:-1], forest.n_children, nodes
        )
        yield forest.take(own)


def breadth_first(roots: Ints, first_child: Ints, n_children: Ints, stands_for: Ints) -> Ints:
    """The nodes below the roots, level by level, where a node has the children of `stands_for`."""
    levels = [roots]
    while len(levels[-1]):
        sources = stands_for[levels[-1]]
        sources = sources[sources != LEAF]
        levels.append(ranges(first_child[sources], n_children[sources])[1])
    return np.concatenate(levels)
