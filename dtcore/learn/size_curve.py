"""Choosing a tree's size by its loss on held-out rows."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats, Ints
from dtcore.engine.candidates import ROUNDING
from dtcore.engine.cases import Cases
from dtcore.model.models import decide
from dtcore.model.tree import MEAN, Tree

ERROR_RATE, BRIER_SCORE, MEAN_SQUARED_ERROR = "Error rate", "Brier score", "Mean squared error"


def class_losses(tree: Tree, measure: str) -> np.ndarray:
    """Nodes × classes: the loss on a row of each class. For two, Brier's is (p − y)²."""
    shares = tree.stats / tree.stats.sum(axis=1, keepdims=True)
    if measure == ERROR_RATE:
        return np.arange(shares.shape[1]) != decide(shares)[:, None]
    squares = 1 - 2 * shares + (shares**2).sum(axis=1, keepdims=True)
    return squares / 2 if shares.shape[1] == 2 else squares


class Losses(NamedTuple):
    """Sums over a fold's held-out rows, of their sampling weight w and loss at a node or size."""

    w: float
    w2: float
    w_loss: Floats
    w2_loss: Floats
    w2_loss2: Floats


def node_losses(
    tree: Tree, cases: Cases, counts: Floats | None, measure: str, unit: float
) -> Losses:
    """Of held-out cases that stand for `counts` rows each, in multiples of `unit`.

    Summed over the leaves of any pruning, they are that pruning's. The tree must never share a
    row among branches.
    """
    values = cases.table.values.take(cases.rows, axis=1)
    ends = np.concatenate([landed.nodes for landed in tree.landings(values)])
    ones, weights, outcomes = np.ones(len(cases)), cases.weights, cases.outcomes
    counts = ones if counts is None else counts
    sampling = ones if cases.sampling is None else cases.sampling
    by_class = None if measure == MEAN_SQUARED_ERROR else class_losses(tree, measure)

    def sums_at(nodes: Ints, own: Ints) -> Floats:
        if by_class is None:
            loss = (outcomes[own] - tree.stats[nodes, MEAN]) ** 2
        else:
            loss = by_class[nodes, outcomes[own].astype(np.int64)]
        loss = weights[own] * loss / unit
        parts = loss, loss * sampling[own], loss**2 / counts[own]
        return np.array([np.bincount(nodes, part, len(tree)) for part in parts], np.float64)

    nodes, own, sums = ends, np.arange(len(ends)), np.zeros((3, len(tree)))
    while len(nodes):
        sums += sums_at(nodes, own)
        above = tree.parent[nodes]
        nodes, own = above[above >= 0], own[above >= 0]
    # A row that fits no branch keeps its node's answer. Its loss rides down the first children.
    own = np.flatnonzero(~tree.is_leaf[ends])
    stranded = sums_at(ends[own], own)
    for start, stop in pairwise(tree.level_starts):
        inner = start + np.flatnonzero(~tree.is_leaf[start:stop])
        for totals in sums, stranded:
            totals[:, tree.first_child[inner]] += stranded[:, inner]
    return Losses(float(counts @ sampling), float(counts @ sampling**2), *sums)


def mean_loss(folds: list[Losses], grouped: bool) -> tuple[Floats, Floats]:
    """With its standard error. Where rows come in groups, that is from the folds' spread."""
    total = Losses._make(map(sum, zip(*folds, strict=True)))
    mean = total.w_loss / total.w
    spread = total.w2_loss2 - 2 * mean * total.w2_loss + mean**2 * total.w2
    if grouped and (n := len(folds)) > 1:
        spread = np.sum([(fold.w_loss - mean * fold.w) ** 2 for fold in folds], 0) * n / (n - 1)
    return mean, np.sqrt(np.maximum(spread, 0)) / total.w


@dataclass(frozen=True, eq=False)
class SizeCurve:
    """Error against size, from the largest subtree to the root. Errors are means per row.

    `cp` is for cost-complexity pruning. `most` is the limit on leaves.
    """

    cp: Floats | None
    n_leaves: Ints
    training_error: Floats
    validation_error: Floats
    standard_error: Floats
    n_folds: int
    measure: str
    takes_smallest: bool
    """Whether the smallest tree within a standard error of the best is chosen."""
    most: int | None = None

    @property
    def is_rate(self) -> bool:
        return self.measure == ERROR_RATE

    @property
    def chosen(self) -> int:
        error = self.validation_error
        rounding = ROUNDING * self.training_error[-1]
        best = np.flatnonzero(error <= error.min() + rounding)[-1]
        slack = self.standard_error[best] if self.takes_smallest else 0.0
        return int(np.flatnonzero(error <= error[best] + slack + rounding)[-1])

    @property
    def chosen_leaves(self) -> int:
        return int(self.n_leaves[self.chosen])

    @property
    def sentence(self) -> str:
        leaves = formatting.plural(self.chosen_leaves, "leaf", "leaves")
        chose = f"{self.n_folds}-fold cross-validation on the training rows chose {leaves}"
        if self.cp is None:
            limit = f", of at most {self.most:,}," if self.most else ""
            if self.measure == BRIER_SCORE:
                return f"{chose}{limit} by how good the probabilities are (the Brier score)."
            return f"{chose}{limit} by the mean squared error."
        sentence = f"{chose} (cp = {self.cp[self.chosen]:.3g})."
        if self.most and self.most < self.chosen_leaves:
            return f"{sentence} That tree was then cut back, as “Leaves, at most” is {self.most:,}."
        return sentence

    def up_to(self, most: int | None) -> "SizeCurve":
        """Only the sizes within a lower limit."""
        by_size = "n_leaves", "training_error", "validation_error", "standard_error"
        within = self.n_leaves <= (most or np.inf)
        return replace(self, most=most, **{name: getattr(self, name)[within] for name in by_size})
