"""What an algorithm must provide, and what it hands back."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats, Ints
from dtcore.data.schema import Kind
from dtcore.data.table import Table
from dtcore.engine.candidates import CRITERIA, Criterion
from dtcore.engine.cases import Cases
from dtcore.engine.grow import Growth, grow
from dtcore.engine.method import Method
from dtcore.engine.run import Run
from dtcore.learn.costs import class_weights, cost_matrix, costs_note
from dtcore.learn.options import Options
from dtcore.model.models import TreeModel
from dtcore.model.tree import Tree

if TYPE_CHECKING:
    from dtcore.learn.cost_complexity import SizeCurve

Settings = TypeVar("Settings", bound=Options)


@dataclass(frozen=True, eq=False)
class Learned:
    """`learner` is the one to regrow with: it knows what was settled on the way, such as cp."""

    learner: "Learner"
    trees: tuple[TreeModel, ...]
    notes: tuple[str, ...] = ()
    curve: "SizeCurve | None" = None
    winnowed: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Learner(ABC, Generic[Settings]):
    """Trees are grown and pruned on weighted counts, and `model` turns those back into rows."""

    table: Table
    options: Settings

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
        return Learned(self, (self.model(self.build(run, self.root, growths)),))

    def model(self, tree: Tree) -> TreeModel:
        stats = tree.stats if self.costs is None else tree.stats / self.class_weights
        published = Tree(self.method.publish(tree.splits), stats, tree.share, tree.history)
        return TreeModel(self.table.schema, published, self.costs)

    def notes(self) -> list[str]:
        n_missing = self.table.n_missing
        cells = formatting.counted(n_missing, "missing cell")
        notes = self.missing_note(cells) if n_missing else "", costs_note(self.options.costs)
        return [note for note in notes if note]

    @cached_property
    def costs(self) -> Floats | None:
        return cost_matrix(self.options.costs, self.table)

    @cached_property
    def class_weights(self) -> Floats:
        return class_weights(self.costs, self.table)

    @property
    def lightest(self) -> float:
        """The weight of the lightest row, by which minimum sizes are scaled."""
        return float(self.class_weights.min())

    @property
    def minimum(self) -> float:
        """The least weight for a branch."""
        return (self.options.min_samples_leaf or 1) * self.lightest

    @property
    def root(self) -> Cases:
        return self.cases_of(np.arange(len(self.table)))

    def cases_at(self, tree: Tree, node: int) -> Cases:
        """The training rows that reach a node of a finished tree."""
        root = self.root
        rows, weights = tree.reach(node, self.table.values, root.rows, root.weights)
        return Cases.at_one_node(self.table, rows, weights, int(tree.depth[node]))

    def cases_of(self, rows: Ints) -> Cases:
        weights = None if self.costs is None else self.class_weights[self.table.labels[rows]]
        return Cases.at_one_node(self.table, rows, weights)

    @property
    def criterion(self) -> Criterion:
        return CRITERIA[self.options.criterion]

    def columns(self, *kinds: Kind, without: Collection[int] = ()) -> Ints:
        features = enumerate(self.table.schema.features)
        return np.array([j for j, c in features if c.kind in kinds and j not in without], np.int64)
