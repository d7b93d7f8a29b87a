"""CART: binary splits, surrogates for missing values, and cost-complexity pruning."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from dtcore.arrays import Floats, Ints, offsets_of
from dtcore.data.holdout import SMALL_TABLE
from dtcore.data.schema import Kind
from dtcore.data.splitting import Partition, Splitter
from dtcore.engine.candidates import ROUNDING, Candidates
from dtcore.engine.cases import Cases
from dtcore.engine.cut_search import CutSearch
from dtcore.engine.group_search import GroupSearch
from dtcore.engine.groupings import TwoSubsets
from dtcore.engine.grow import Growth, grow
from dtcore.engine.method import Choice, Limits, Method
from dtcore.engine.missing import BestBranch, OwnBranch, Surrogates
from dtcore.engine.run import Run
from dtcore.learn import size_curve
from dtcore.learn.cost_complexity import Subtrees, growing_sizes
from dtcore.learn.learner import Learned, Learner
from dtcore.learn.options import CartOptions
from dtcore.learn.size_curve import Losses, SizeCurve, mean_loss, node_losses
from dtcore.model.models import TreeModel
from dtcore.model.tree import Tree, apart

_FEW_CELLS = 100_000
Totals = Callable[[Floats], Floats]
"""For each size, sums of the nodes' amounts over the leaves that a tree has at that size."""


@dataclass(frozen=True, eq=False)
class Cart(Learner[CartOptions]):
    chosen_cp: float = 0.0
    usual_folds: ClassVar[int] = 10
    useless: ClassVar[str] = "fix no errors"

    @cached_property
    def method(self) -> Method:
        table, options, criterion = self.table, self.options, self.criterion
        minimum = self.minimum
        cuts = CutSearch(table, self.columns(Kind.NUMERIC, Kind.ORDINAL), criterion, minimum)
        groups = GroupSearch(table, self.columns(Kind.NOMINAL), criterion, TwoSubsets(minimum))
        # No split of a node can save more than the node's own errors.
        hopeless = options.cp * self.root_risk if options.prune and options.cp else 0.0
        least = max(options.min_samples_split * self.lightest, 2 * minimum)
        limits = Limits(options.max_depth, least, min_risk=hopeless)
        missing: OwnBranch = Surrogates(cuts, groups, options.surrogates, self.class_weights)
        if options.on_missing == "best_branch":
            cuts, groups = (
                replace(cuts, places_missing=True),
                replace(groups, missing_is_level=True),
            )
            missing = BestBranch(table.missing_counts > 0)
        quick = replace(cuts, skips_losers=not criterion.as_ratio), groups
        return Method(
            criterion, cuts, groups, _choose, missing, limits, shortcuts=quick, is_binary=True
        )

    @property
    def learns_in_one_growth(self) -> bool:
        return False

    @property
    def smallest_split(self) -> int:
        return self.options.min_samples_split

    @property
    def price(self) -> float | None:
        return (self.chosen_cp if self.options.cp is None else self.options.cp) * self.root_risk

    def prune(self, run: Run, tree: Tree, cases: Cases, growths: list[Growth]) -> Tree:
        if not self.options.prune:
            return tree
        subtrees = Subtrees.of(tree, self.options.regression)
        return subtrees.pruned(self.price or 0.0, passes=run.passes)

    def learn(self, run: Run, growths: list[Growth]) -> Learned:
        if not self.options.prune or self.options.cp is not None or not self.root_risk:
            return super().learn(run, growths)
        if not self.folds:
            is_small = self.splitter.size < SMALL_TABLE
            few = f"Under {SMALL_TABLE} rows" if is_small else "The groups or dates"
            note = (
                f"{few} are too few to cross-validate, so pruning removed only the splits that "
                f"{self.useless}."
            )
            return replace(super().learn(run, growths), notes=(note,))
        share = 1 / len(self.folds)
        tree = grow(run.part(0, share), self.method, self.root, growths)
        return self.sized(run.part(share, 1, "Cross-validating the size"), tree)

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter.by_content(self.table)

    @cached_property
    def folds(self) -> list[Partition]:
        if self.splitter.size < SMALL_TABLE:
            return []
        n_folds = self.usual_folds if self.splitter.size <= 20_000 else 3
        return self.splitter.folds(n_folds, np.random.default_rng(0))

    @property
    def measure(self) -> str:
        return size_curve.MEAN_SQUARED_ERROR if self.options.regression else size_curve.ERROR_RATE

    def sized(self, run: Run, tree: Tree) -> Learned:
        """Each subtree is judged at the geometric mean of the prices for which it is best."""
        subtrees = Subtrees.of(tree, self.options.regression)
        steps = subtrees.steps()
        cp = steps / self.root_risk
        typical = np.append(np.sqrt(cp[:-1] * cp[1:]), np.inf)

        def totals_of(tree: Tree, share: float) -> Totals:
            own = Subtrees.of(tree, self.options.regression)
            return partial(own.total, typical * (self.root_risk * share))

        training = subtrees.total(steps, subtrees.risk)
        curve = self.cross_validate(run, subtrees.n_leaves(steps), training, totals_of)
        cp = np.where(np.isfinite(typical), typical, cp)
        settled = replace(self, chosen_cp=float(cp[curve.chosen]))
        model = self.final_model(subtrees.pruned(settled.chosen_cp * self.root_risk))
        return Learned(settled, (model,), curve=replace(curve, cp=cp))

    def ladder(self, run: Run) -> list[CartOptions]:
        """For a spread of sizes, a cp from the middle of the range that gives that size."""
        subtrees = self._subtrees(run)
        prices = subtrees.steps()
        if len(prices) < 2:
            return []
        leaves, cp = subtrees.n_leaves(prices)[:-1], prices / self.root_risk
        steps = np.unique(np.abs(leaves[:, None] - growing_sizes(int(leaves[0]))).argmin(axis=0))
        return [replace(self.options, cp=float(f"{np.sqrt(cp[k] * cp[k + 1]):.2g}")) for k in steps]

    def trees_for(self, run: Run, ladder: Sequence[CartOptions]) -> Iterator[TreeModel]:
        """Those that differ only in their cp are cut from one grown tree."""
        grown: dict[CartOptions, Subtrees] = {}
        for options in ladder:
            if options.cp is None:
                yield from super().trees_for(run, [options])
                continue
            if (common := replace(options, cp=None)) not in grown:
                grown[common] = replace(self, options=common)._subtrees(run)
            yield replace(self, options=options).final_model(
                grown[common].pruned(options.cp * self.root_risk)
            )

    def _subtrees(self, run: Run) -> Subtrees:
        unpruned = replace(self, options=self.options.as_grown())
        return Subtrees.of(unpruned.build(run, self.root, []), self.options.regression)

    def missing_note(self, cells: str) -> str:
        if self.options.on_missing == "best_branch":
            return (
                f"{cells} in the training rows: each split sends them to the side that scores best."
            )
        stand_in = (
            "follows a stand-in question (a surrogate), or else " if self.options.surrogates else ""
        )
        return (
            f"{cells} in the training rows: a row that lacks a split's value {stand_in}"
            "takes the larger branch."
        )

    def cross_validate(
        self, run: Run, n_leaves: Ints, training: Floats, totals_of: Callable[[Tree, float], Totals]
    ) -> SizeCurve:
        """`totals_of` takes a fold's tree, and the share of the rows that it was grown on."""
        n, folds = self.splitter.size, self.folds
        unit = self.root_risk / n

        def losses(fold: Partition, tree: Tree) -> Losses:
            kept, held = fold
            w, w2, *sums = node_losses(tree, self.cases_of(*held), held.counts, self.measure, unit)
            return Losses(w, w2, *map(totals_of(tree, kept.size / n), sums))

        by_fold = list(map(losses, folds, self._fold_trees(run, folds)))
        error, standard_error = mean_loss(by_fold, grouped=self.table.groups is not None)
        errors = training / n, error * unit, standard_error * unit
        smallest, most = self.options.size_rule == "1se", self.options.max_leaves
        return SizeCurve(None, n_leaves, *errors, len(folds), self.measure, smallest, most)

    @property
    def fold_method(self) -> Method:
        return self.method

    def _fold_trees(self, run: Run, folds: list[Partition]) -> Iterator[Tree]:
        """A small table's are grown as one forest, so that they share the cost of each level."""
        n_folds = len(folds)
        at_once = n_folds if self.table.values.size <= _FEW_CELLS else 1
        run = replace(run, keeps_contests=False)
        for first in range(0, n_folds, at_once):
            kept = [self.cases_of(*fold.kept) for fold in folds[first : first + at_once]]
            starts, depths = offsets_of(np.array(list(map(len, kept)))), np.zeros(at_once, np.int64)
            rows, weights = zip(*((cases.rows, cases.weights) for cases in kept), strict=True)
            roots = Cases(self.table, starts, np.concatenate(rows), np.concatenate(weights), depths)
            part = run.part(first / n_folds, (first + at_once) / n_folds)
            yield from apart(grow(part, self.fold_method, roots, []))


def _choose(candidates: Candidates, cases: Cases) -> Choice:
    return Choice(candidates.highest(ROUNDING * cases.scales))
