"""CART whose size goes by how good its leaves' probabilities or means are."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from dtcore.arrays import Floats
from dtcore.engine.cases import Cases
from dtcore.engine.grow import Growth, grow
from dtcore.engine.method import Method
from dtcore.engine.missing import Surrogates
from dtcore.engine.run import Run
from dtcore.learn.best_prunings import BestPrunings
from dtcore.learn.cart import Cart, Totals
from dtcore.learn.cost_complexity import Subtrees, growing_sizes
from dtcore.learn.learner import Learned
from dtcore.learn.options import CartOptions
from dtcore.learn.size_curve import BRIER_SCORE, SizeCurve, class_losses
from dtcore.model.models import TreeModel
from dtcore.model.tree import Tree

SHARE_OF_ROWS = 0.003
SHARE_OF_MINORITY = 0.1
_LADDER_TOP = 32


@dataclass(frozen=True, eq=False)
class SegmentingCart(Cart):
    """`leaf_price` is the loss that a leaf had to save at the chosen size, for regrown branches."""

    chosen_leaves: int | None = None
    leaf_price: float = 0.0
    usual_folds = 5
    useless = "make the leaves no better"

    @property
    def minimum(self) -> float:
        return max(self.options.min_samples_leaf, self._floor) * self.lightest

    @property
    def minimum_text(self) -> str:
        if self.options.min_samples_leaf >= self._floor:
            return super().minimum_text
        by = self.options.size_by
        return f"a tree of this many rows, sized by {by}, needs {self._floor:,} in a branch"

    @cached_property
    def _floor(self) -> int:
        """A share of the rows, but never so many that a very rare class could not fill a leaf."""
        rows = SHARE_OF_ROWS * self.n_rows
        if not self.options.regression:
            sizes = np.bincount(self.table.labels, self.table.counts)
            rows = min(rows, SHARE_OF_MINORITY * (sizes.sum() - sizes.max()))
        return math.floor(rows)

    @property
    def price(self) -> float | None:
        return None if self.options.cp is None else super().price

    @property
    def measure(self) -> str:
        return super().measure if self.options.regression else BRIER_SCORE

    @property
    def loss_name(self) -> str:
        return super().loss_name if self.options.regression else "log loss"

    @property
    def fold_method(self) -> Method:
        """Without missing values, surrogates would cost a third of the time for next to nothing."""
        missing = self.method.missing
        if self.table.n_missing or not isinstance(missing, Surrogates):
            return self.method
        return replace(self.method, missing=replace(missing, most=0))

    def losses(self, tree: Tree) -> Floats:
        return super().losses(tree) if self.options.regression else self.log_losses(tree)

    def subtrees(self, tree: Tree) -> Subtrees:
        return Subtrees.by(tree, self.losses(tree))

    def prune(self, run: Run, tree: Tree, cases: Cases, growths: list[Growth]) -> Tree:
        if not self._cross_validates(self.options):
            return super().prune(run, tree, cases, growths)
        prunings = self._prunings(tree)
        size = None if cases.depths[0] else self.chosen_leaves
        return prunings.pruned(size or prunings.size_at(self.leaf_price), run.passes)

    def sized(self, run: Run, tree: Tree) -> Learned:
        prunings = self._prunings(tree)
        curve = self._curve(run, prunings)
        size = curve.chosen_leaves
        settled = replace(self, chosen_leaves=size, leaf_price=prunings.price_of(size))
        return Learned(settled, (self.model(prunings.pruned(size)),), curve=curve)

    def ladder(self, run: Run) -> list[CartOptions]:
        sizes = growing_sizes(self.options.max_leaves or _LADDER_TOP)
        return [replace(self.options, max_leaves=size) for size in sizes[1:].tolist()]

    def trees_for(self, run: Run, ladder: Sequence[CartOptions]) -> Iterator[TreeModel]:
        """Those that differ only in their limit on leaves share one cross-validation."""
        widest = replace(self.options, max_leaves=None)
        is_shared = all(replace(options, max_leaves=None) == widest for options in ladder)
        if not (is_shared and self._cross_validates(widest) and self.root_risk and self.folds):
            for options in ladder:
                yield replace(self, options=options).learn(run, []).trees[0]
            return
        learner = replace(self, options=widest)
        prunings = learner._prunings(grow(run.part(0, 0.2), learner.method, self.root, []))
        curve = learner._curve(run.part(0.2, 1), prunings)
        for options in ladder:
            yield self.model(prunings.pruned(curve.up_to(options.max_leaves).chosen_leaves))

    @staticmethod
    def _cross_validates(options: CartOptions) -> bool:
        return options.prune and options.cp is None

    def _prunings(self, tree: Tree) -> BestPrunings:
        return BestPrunings.of(tree, self.losses(tree), self.options.max_leaves)

    def _curve(self, run: Run, prunings: BestPrunings) -> SizeCurve:
        sizes, tree, own = prunings.sizes[::-1], prunings.tree, prunings.loss
        if not self.options.regression:
            own = (tree.stats * class_losses(tree, BRIER_SCORE)).sum(axis=1)

        def totals_of(tree: Tree, share: float) -> Totals:
            return partial(self._prunings(tree).total, sizes)

        return self.cross_validate(run, sizes, prunings.total(sizes, own), totals_of)
