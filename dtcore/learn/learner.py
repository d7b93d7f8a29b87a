"""What an algorithm must provide, and what it hands back."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats, Ints
from dtcore.data.schema import Kind
from dtcore.data.table import Table, amounts_of, size_of
from dtcore.engine.candidates import CRITERIA, Criterion
from dtcore.engine.cases import Cases
from dtcore.engine.grow import Growth, grow
from dtcore.engine.method import Method
from dtcore.engine.passes import Passes
from dtcore.engine.run import Run
from dtcore.kernels.error_estimates import PruningSettings
from dtcore.learn.best_prunings import BestPrunings, log_losses
from dtcore.learn.cost_complexity import Subtrees
from dtcore.learn.costs import class_weights, cost_matrix, costs_note
from dtcore.learn.error_pruning import leaf_errors
from dtcore.learn.options import Options
from dtcore.learn.options.base import CRITERIA as CRITERION_NAMES
from dtcore.learn.size_curve import SizeCurve
from dtcore.model.models import TreeModel
from dtcore.model.tree import SQUARED_ERROR, Tree

Settings = TypeVar("Settings", bound=Options)
_TIE_BREAK = 1e-7


@dataclass(frozen=True, eq=False)
class Learned:
    """`learner` is the one to regrow with: it knows what was settled on the way, such as cp."""

    learner: "Learner"
    trees: tuple[TreeModel, ...]
    notes: tuple[str, ...] = ()
    curve: SizeCurve | None = None
    winnowed: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Learner(ABC, Generic[Settings]):
    """Trees are grown and pruned on weighted counts, and `model` turns those back into rows."""

    table: Table
    options: Settings
    bar_name: ClassVar[str] = "the required"
    """What to call the gain that a column needs in order to compete."""
    tie_break: ClassVar[str] = "which comes first in the table"
    """Why a column wins a tie, to follow its name."""

    @property
    @abstractmethod
    def method(self) -> Method: ...

    @abstractmethod
    def missing_note(self, cells: str) -> str:
        """How missing values are treated, given their number in words."""

    def prune(self, run: Run, tree: Tree, cases: Cases, growths: list[Growth]) -> Tree:
        return tree

    def build(self, run: Run, cases: Cases, growths: list[Growth]) -> Tree:
        """Grow and prune a tree from one node's cases."""
        tree = grow(run.part(0, 0.8), self.method, cases, growths)
        return self.prune(run.part(0.8, 1, "Pruning the tree"), tree, cases, growths)

    def learn(self, run: Run, growths: list[Growth]) -> Learned:
        return Learned(self, (self.final_model(self.build(run, self.root, growths)),))

    def final_model(self, tree: Tree) -> TreeModel:
        return self.model(self.cut_to(tree, self.options.leaf_limit))

    def cut_to(self, tree: Tree, most: int | None, passes: Passes = None) -> Tree:
        """The best pruning with at most so many leaves, or the tree itself if it has no more."""
        if most is None or tree.is_leaf.sum() <= most:
            return tree
        return BestPrunings.of(tree, self.losses(tree), most).pruned(most, passes)

    def subtrees(self, tree: Tree) -> Subtrees:
        """The sequence of weakest links, along which a user resizes the tree."""
        return Subtrees.of(tree, self.options.regression)

    def losses(self, tree: Tree) -> Floats:
        """What each node would lose as a leaf, by which one pruning is better than another.

        Where splits that fix no errors are kept, purer leaves settle a tie in errors.
        """
        if self.options.regression:
            return tree.stats[:, SQUARED_ERROR]
        errors, cheapest = leaf_errors(tree), 1.0
        if (costs := self.costs) is not None:
            errors = (tree.stats / self.class_weights @ costs).min(axis=1)
            cheapest = costs[costs > 0].min(initial=1)
        if self.options.is_pruned:
            return errors
        return errors + _TIE_BREAK * cheapest * self.log_losses(tree)

    @property
    def loss_name(self) -> str:
        if self.options.regression:
            return "squared error"
        return "training errors" if self.costs is None else "cost of training errors"

    def log_losses(self, tree: Tree) -> Floats:
        return log_losses(tree.stats, self._overall)

    @cached_property
    def _overall(self) -> Floats:
        return self.root.stats[0]

    def ladder(self, run: Run) -> list[Settings]:
        """Settings that give a range of sizes. Of two that give one tree, the first names it."""
        return [replace(self.options, max_depth=depth) for depth in (None, 4, 3, 2, 1)]

    def trees_for(self, run: Run, ladder: Sequence[Settings]) -> Iterator[TreeModel]:
        """The tree that each of the settings gives. Those of less depth are cut from a deeper."""
        grown: dict[Settings, Growth] = {}
        for k, options in enumerate(ladder):
            part = run.part(k / len(ladder), (k + 1) / len(ladder))
            learner, common = replace(self, options=options), replace(options, max_depth=None)
            if not learner.learns_in_one_growth:
                yield learner.learn(part, []).trees[0]
                continue
            if common not in grown:
                depths = [own.max_depth for own in ladder if replace(own, max_depth=None) == common]
                deepest = None if None in depths else max(filter(None, depths), default=0)
                method = replace(self, options=replace(options, max_depth=deepest)).method
                grow(part, method, self.root, growths := list[Growth]())
                grown[common] = growths[0]
            tree, depth = grown[common].tree, options.max_depth
            tree = tree if depth is None else tree.cut(tree.depth >= depth)
            yield learner.final_model(learner.prune(part, tree, self.root, [grown[common]]))

    @property
    def learns_in_one_growth(self) -> bool:
        """Whether `learn` only grows a tree and prunes it."""
        return True

    def model(self, tree: Tree) -> TreeModel:
        stats = tree.stats if self.costs is None else tree.stats / self.class_weights
        published = Tree(self.method.publish(tree.splits), stats, tree.share, tree.history)
        return TreeModel(self.table.schema, published, self.costs)

    def notes(self) -> list[str]:
        table, n_missing = self.table, float(self.table.n_missing)
        if table.counts is not None:
            n_missing = sum(table.counts[np.isnan(column)].sum() for column in table.values)
        cells = formatting.plural(n_missing, "missing cell")
        notes = [self.missing_note(cells) if n_missing else "", costs_note(self.options.costs)]
        if self.options.max_leaves and not self.options.is_one_tree:
            notes.append("“Leaves, at most” is for a single tree, so it has no effect here.")
        return [note for note in notes if note]

    @property
    def score_name(self) -> str:
        name = self.criterion.name
        if name in ("gini", "poisson"):
            return "Gini decrease" if name == "gini" else CRITERION_NAMES[name]
        return CRITERION_NAMES[name].lower()

    @property
    def merging_note(self) -> str:
        """How values are merged into groups, where they are."""
        return "The pair that loses least gain merges at each step, and the best stage is kept."

    @property
    def highest_p(self) -> float:
        """The p-value above which a column cannot split."""
        return 1.0

    @property
    def smallest_split(self) -> int:
        """The rows that a node needs, where a setting says so apart from the branches' minimum."""
        return 0

    @property
    def pruning(self) -> PruningSettings | None:
        """How errors are estimated, where pruning goes by that."""
        return None

    @property
    def price(self) -> float | None:
        """The errors that a split must save for each leaf that it adds, where pruning asks that."""
        return None

    @property
    def n_rows(self) -> float:
        """The rows that the table stands for."""
        return size_of(self.table)

    @cached_property
    def row_weights(self) -> Floats | None:
        """Count × sampling weight, or None where every row weighs 1."""
        is_plain = self.table.counts is None and self.table.weights is None
        return None if is_plain else amounts_of(self.table)

    @cached_property
    def root_risk(self) -> float:
        return float(self.root.risks[0])

    @cached_property
    def costs(self) -> Floats | None:
        return cost_matrix(self.options.costs, self.table)

    @cached_property
    def class_weights(self) -> Floats:
        return class_weights(self.costs, self.table)

    @property
    def lightest(self) -> float:
        """The weight of the lightest class, by which minimum sizes are scaled."""
        return float(self.class_weights.min())

    @property
    def minimum(self) -> float:
        """The least size for a branch."""
        return (self.options.min_samples_leaf or 1) * self.lightest

    @property
    def minimum_text(self) -> str:
        """The reason for `minimum`, as a clause."""
        return f"“Minimum rows in a branch” is {formatting.count(self.minimum / self.lightest)}"

    @property
    def root(self) -> Cases:
        return self.cases_of(np.arange(len(self.table)))

    def cases_at(self, tree: Tree, node: int) -> Cases:
        """The training rows that reach a node of a finished tree."""
        root = self.root
        rows, weights = tree.reach(node, self.table.values, root.rows, root.weights)
        return Cases.at_one_node(self.table, rows, weights, int(tree.depth[node]))

    def cases_of(self, rows: Ints, counts: Floats | None = None) -> Cases:
        """With `counts`, only so many of the rows that each stands for."""
        table, weights = self.table, np.ones(len(rows))
        if table.counts is not None:
            weights *= table.counts[rows] if counts is None else counts
        if table.weights is not None:
            weights *= table.weights[rows]
        if self.costs is not None:
            weights *= self.class_weights[table.labels[rows]]
        return Cases.at_one_node(table, rows, weights)

    @property
    def criterion(self) -> Criterion:
        return CRITERIA[self.options.criterion]

    def columns(self, *kinds: Kind, without: Collection[int] = ()) -> Ints:
        features = enumerate(self.table.schema.features)
        return np.array([j for j, c in features if c.kind in kinds and j not in without], np.int64)
