"""Breiman's pruning: the smallest subtree that minimises errors + a price for each leaf."""

from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.engine.passes import Passes
from dtcore.kernels.weakest_links import weakest_links
from dtcore.learn.error_pruning import cut_with_reason, leaf_errors
from dtcore.model.tree import SQUARED_ERROR, Fate, Tree

_ROUNDING = 1e-10
_N_SIZES = 16


def growing_sizes(most: int) -> Ints:
    """Numbers of leaves to try, from 1 up, ever further apart."""
    return np.unique(np.geomspace(1, most, _N_SIZES).round()).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Subtrees:
    """A tree's nested best subtrees. Prices are in errors, or squared error, per leaf."""

    tree: Tree
    risk: Floats
    saved: Floats
    added: Ints
    price: Floats
    """The price from which each node is a leaf or gone; -inf for a leaf of the full tree."""

    @classmethod
    def of(cls, tree: Tree, regression: bool) -> "Subtrees":
        return cls.by(tree, tree.stats[:, SQUARED_ERROR] if regression else leaf_errors(tree))

    @classmethod
    def by(cls, tree: Tree, risk: Floats) -> "Subtrees":
        risk = np.ascontiguousarray(risk)
        saved, added = weakest_links(tree.first_child, risk)
        saved[saved < _ROUNDING * risk] = 0
        own = np.where(tree.is_leaf, -np.inf, saved / np.maximum(added, 1))
        return cls(tree, risk, saved, added, tree.pass_down(own, np.minimum))

    def steps(self) -> Floats:
        """The prices at which the best subtree changes, rising from 0."""
        prices = np.unique(np.append(self.price[~self.tree.is_leaf], 0.0))
        return prices[np.append(np.diff(prices) > _ROUNDING * prices[1:], True)]

    def total(self, prices: Floats, amounts: Floats) -> Floats:
        """For each of the rising prices, the nodes' amounts summed over its subtree's leaves."""
        enters = self._first_price(prices)
        leaves = np.append(len(prices), enters[self.tree.parent[1:]])
        changes = np.bincount(enters, amounts, len(prices) + 1)
        return np.cumsum(changes - np.bincount(leaves, amounts, len(prices) + 1))[:-1]

    def n_leaves(self, prices: Floats) -> Ints:
        return self.total(prices, np.ones(len(self.tree))).astype(np.int64)

    def pruned(
        self, price: float, fate: Fate = Fate.COST_COMPLEXITY, passes: Passes = None
    ) -> Tree:
        """Cut weakest link first. A node that goes along with one above it is no link."""
        tree = self.tree
        is_link = ~tree.is_leaf & (self.price < np.append(self.price, np.inf)[tree.parent])
        nodes = np.flatnonzero(is_link & (self.price <= price * (1 + _ROUNDING)))[::-1]
        nodes = nodes[np.argsort(self.price[nodes], kind="stable")]
        figures = self.risk, self.risk - self.saved, self.added + 1
        return cut_with_reason(tree, nodes, fate, figures, passes)

    def _first_price(self, prices: Floats) -> Ints:
        """The first of the rising prices at which each node is a leaf or gone."""
        return np.searchsorted(prices * (1 + _ROUNDING), self.price)
