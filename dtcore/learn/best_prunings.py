"""For every number of leaves, the pruning with the least loss: a knapsack over the tree.

Cost-complexity pruning finds only some of these, and may jump from 40 leaves to 3.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.engine.passes import Passes
from dtcore.kernels.weakest_links import best_shares
from dtcore.learn.error_pruning import cut_with_reason
from dtcore.model.tree import Fate, Tree

PRIOR_ROWS = 2
_ROUNDING = 1e-12
_Joins = list[tuple[int, Ints]]
"""Each child, with the leaves that it gets of any number for itself and the earlier children."""
_ABOVE_ROOTS = -1


def log_losses(stats: Floats, overall: Floats) -> Floats:
    """Each node's log loss in bits, with PRIOR_ROWS more rows spread as in `overall`.

    So a pure leaf of two rows is worth less than its share of 100% claims.
    """
    smoothed = stats + PRIOR_ROWS * overall / overall.sum()
    shares = smoothed / smoothed.sum(axis=1, keepdims=True)
    return -(stats * np.log2(np.where(stats > 0, shares, 1))).sum(axis=1)


@dataclass(frozen=True, eq=False)
class BestPrunings:
    """`least[k]` is the least loss with at most k leaves. Of equal prunings the smaller is best."""

    tree: Tree
    loss: Floats
    least: Floats
    splits_from: dict[int, int]
    """The fewest leaves with which a node does better split. Absent if it never does."""
    joins: dict[int, _Joins]

    @classmethod
    def of(cls, tree: Tree, loss: Floats, most: int | None = None) -> "BestPrunings":
        """A forest's roots share the `most` leaves, which must give each of them one."""
        most = min(most or len(tree), int(tree.is_leaf.sum()))
        siblings = np.append(tree.n_children, tree.n_roots)[tree.parent] - 1
        room = most - tree.pass_down(siblings, np.add)
        slack = _ROUNDING * loss[: tree.n_roots].sum()
        least: dict[int, Floats] = {}
        splits_from, joins = {}, {}

        def join(children: Iterable[int], most: int) -> tuple[Floats, _Joins]:
            so_far, shares = np.zeros(1), []
            for child in children:
                own = least.pop(child) if child in least else np.array([np.inf, loss[child]])
                so_far, share = best_shares(so_far, own, int(most), float(slack))
                shares.append((child, share))
            return so_far, shares

        for node in np.flatnonzero(~tree.is_leaf & (tree.n_children <= room))[::-1].tolist():
            split, shares = join(range(*tree.first_child[node : node + 2]), room[node])
            if split[-1] < loss[node] - slack:
                splits_from[node] = first = int(np.argmax(split < loss[node] - slack))
                split[1:first] = loss[node]
                least[node], joins[node] = split, shares
        whole, joins[_ABOVE_ROOTS] = join(range(tree.n_roots), most)
        return cls(tree, loss, whole, splits_from, joins)

    @property
    def sizes(self) -> Ints:
        """The numbers of leaves that do better than any smaller number, rising."""
        first = self.tree.n_roots
        falls = -np.diff(self.least[first:]) > _ROUNDING * self.least[first]
        return first + np.flatnonzero(np.append(True, falls))

    def total(self, sizes: Ints, amounts: Floats) -> Floats:
        """For each size, the nodes' amounts summed over the leaves of its best pruning."""
        return np.sum([amounts[node] * is_leaf for node, is_leaf in self._leaves(sizes)], axis=0)

    def pruned(self, size: int, passes: Passes = None) -> Tree:
        tree = self.tree
        leaves = np.array([node for node, is_leaf in self._leaves(np.array([size])) if is_leaf[0]])
        nodes = np.sort(leaves[~tree.is_leaf[leaves]])[::-1]
        figures = self.loss, tree.sum_up(self.loss * tree.is_leaf), tree.n_leaves
        return cut_with_reason(tree, nodes, Fate.BEST_OF_SIZE, figures, passes)

    def price_of(self, size: int) -> float:
        """A loss for each leaf at which this size pays, as far as any price does."""
        others = self.sizes[self.sizes != size]
        slopes = (self.least[size] - self.least[others]) / (others - size)
        lost, gained = slopes[others < size], slopes[others > size]
        ends = [*np.sort(lost)[:1], *np.sort(gained)[-1:]]
        return float(np.mean(ends)) if ends else 0.0

    def size_at(self, price: float) -> int:
        sizes = self.sizes
        return int(sizes[np.argmin(self.least[sizes] + price * (1 - 1e-9) * sizes)])

    def _leaves(self, sizes: Ints) -> Iterator[tuple[int, Bools]]:
        """Each node that some of the sizes keep, and at which of them it is a leaf."""
        waiting = [(_ABOVE_ROOTS, np.minimum(sizes, len(self.least) - 1))]
        while waiting:
            node, allowed = waiting.pop()
            if node != _ABOVE_ROOTS:
                is_split = allowed >= self.splits_from.get(node, np.inf)
                yield node, (allowed > 0) & ~is_split
                allowed = allowed * is_split
            if allowed.any():
                for child, share in reversed(self.joins[node]):
                    waiting.append((child, share[allowed]))
                    allowed = allowed - share[allowed]
