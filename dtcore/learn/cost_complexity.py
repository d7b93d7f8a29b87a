"""Breiman's pruning: the smallest subtree that minimises errors + a price for each leaf."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.engine.cases import Cases
from dtcore.kernels.weakest_links import weakest_links
from dtcore.learn.error_pruning import cut_with_reason, leaf_errors
from dtcore.model.models import decide
from dtcore.model.tree import MEAN, SQUARED_ERROR, Fate, Tree

_ROUNDING = 1e-10
_N_SIZES = 16


def growing_sizes(most: int) -> Ints:
    """Numbers of leaves to try, from 1 up, ever further apart."""
    return np.unique(np.geomspace(1, most, _N_SIZES).round()).astype(np.int64)


class Losses(NamedTuple):
    """Sums over a fold's held-out rows, of their sampling weight w and loss at each price."""

    w: float
    w2: float
    w_loss: Floats
    w2_loss: Floats
    w2_loss2: Floats


def mean_loss(folds: list[Losses], grouped: bool) -> tuple[Floats, Floats]:
    """With its standard error. Where rows come in groups, that is from the folds' spread."""
    total = Losses._make(map(sum, zip(*folds, strict=True)))
    mean = total.w_loss / total.w
    spread = total.w2_loss2 - 2 * mean * total.w2_loss + mean**2 * total.w2
    if grouped and (n := len(folds)) > 1:
        spread = np.sum([(fold.w_loss - mean * fold.w) ** 2 for fold in folds], 0) * n / (n - 1)
    return mean, np.sqrt(np.maximum(spread, 0)) / total.w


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
        risk = tree.stats[:, SQUARED_ERROR].copy() if regression else leaf_errors(tree)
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

    def pruned(self, price: float, fate: Fate = Fate.COST_COMPLEXITY) -> Tree:
        cut = ~self.tree.is_leaf & (self.price <= price * (1 + _ROUNDING))
        below = self.risk - self.saved
        return cut_with_reason(self.tree, cut, fate, self.risk, below, self.added + 1)

    def losses(self, cases: Cases, counts: Floats | None, prices: Floats, unit: float) -> Losses:
        """Of held-out cases that stand for `counts` rows each, in multiples of `unit`.

        The tree must never share a row among branches.
        """
        tree, table = self.tree, cases.table
        regression, values = table.schema.is_regression, table.values.take(cases.rows, axis=1)
        nodes = np.concatenate([landed.nodes for landed in tree.landings(values)])
        says = (
            tree.stats[:, MEAN] if regression else decide(tree.stats / tree.stats.sum(1)[:, None])
        )
        ones = np.ones(len(cases))
        counts = ones if counts is None else counts
        sampling = ones if cases.sampling is None else cases.sampling
        changes = np.zeros((3, len(prices) + 1))
        # Each case's loss at a node holds from the price at which its path ends there.
        own, since = np.arange(len(nodes)), np.zeros(len(nodes), np.int64)
        cut_at = np.append(self._first_price(prices), len(prices))
        while len(nodes):
            off, above = cases.outcomes[own] - says[nodes], tree.parent[nodes]
            loss = cases.weights[own] * (off**2 if regression else off != 0) / unit
            until, parts = cut_at[above], (loss, loss * sampling[own], loss**2 / counts[own])
            for sums, amounts in zip(changes, parts, strict=True):
                sums += np.bincount(since, amounts, len(sums))
                sums -= np.bincount(until, amounts, len(sums))
            nodes, since, own = (array[above >= 0] for array in (above, until, own))
        w, w2 = float(counts @ sampling), float(counts @ sampling**2)
        return Losses(w, w2, *np.cumsum(changes, axis=1)[:, :-1])

    def _first_price(self, prices: Floats) -> Ints:
        """The first of the rising prices at which each node is a leaf or gone."""
        return np.searchsorted(prices * (1 + _ROUNDING), self.price)


@dataclass(frozen=True, eq=False)
class SizeCurve:
    """Error against size, from the largest subtree to the root. Errors are means per row."""

    cp: Floats
    n_leaves: Ints
    training_error: Floats
    validation_error: Floats
    standard_error: Floats
    n_folds: int
    chosen: int
