"""A model that predicts, and a tree as one. `values` is features × rows, as in a Table."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats, Ints, across, owners_of
from dtcore.data.schema import Schema
from dtcore.data.table import Table, amounts_of
from dtcore.model.ranges import estimated_ranges, usual_ranges
from dtcore.model.split import Condition, Split, SplitQuestion, merge
from dtcore.model.tree import MEAN, SQUARED_ERROR, WEIGHT, Author, Fate, Tree
from dtcore.model.wording import PLAIN

if TYPE_CHECKING:
    from dtcore.model.ruleset import RuleSet

TIE = 1e-9
_AUTHORS = {Fate.USER_SPLIT: Author.USER, Fate.IMPORTED: Author.IMPORT}


class CutOff(NamedTuple):
    """A row gets the class at `position` if, and only if, its probability reaches `chance`."""

    position: int
    chance: float

    @property
    def least(self) -> float:
        """The lowest probability that passes, allowing for rounding."""
        return self.chance - TIE


def decide(
    probabilities: Floats, costs: Floats | None = None, cut_off: CutOff | None = None
) -> Ints:
    """The likeliest class, or the cheapest by costs[true, predicted]; the first within TIE.

    A cut-off settles its own class, and leaves only the others to be chosen in that way.
    """
    merit = probabilities if costs is None else -(probabilities @ costs)
    if cut_off:
        passes, merit = probabilities[..., cut_off.position] >= cut_off.least, merit.copy()
        merit[..., cut_off.position] = np.where(passes, np.inf, -np.inf)
    best = across(np.maximum, merit)[:, None] if merit.ndim == 2 else merit.max()
    return np.argmax(merit >= best - TIE, axis=-1)


class Model(ABC):
    """Only a single tree carries its `costs`, [true, predicted]. The others have used them up."""

    schema: Schema
    cut_off: CutOff | None
    costs: Floats | None = None

    @property
    def trees(self) -> tuple["TreeModel", ...]:
        """Those that take part in a prediction. A rule set has none."""
        return ()

    @property
    def is_one_tree(self) -> bool:
        return len(self.trees) == 1

    @property
    def rule_set(self) -> "RuleSet | None":
        """The rules that make the predictions, where no tree does."""
        return None

    @property
    def segmented(self) -> "TreeModel | RuleSet":
        """What the segments are the leaves or the rules of."""
        return self.rule_set or self.trees[0]

    @property
    def how_it_decides(self) -> str:
        """Where that is not by the leaf that a row reaches."""
        return ""

    @cached_property
    def asked_features(self) -> list[int]:
        """Those that can affect an answer: the used ones and the surrogates."""
        return sorted(asked_features(self, self.trees))

    def cuts(self, feature: int) -> Floats:
        """Every threshold on a number, in rising order."""
        splits = (tree.tree.splits for tree in self.trees)
        keys = [own.keys[own.column[owners_of(own.first_key)] == feature] for own in splits]
        return np.setdiff1d(np.concatenate(keys), [np.inf, -np.inf])

    def surest_trials(self, values: Floats, predicted: np.ndarray) -> Ints:
        """For each row, the surest of the trees that voted for its answer."""
        return np.zeros(len(predicted), np.int64)

    @abstractmethod
    def measured(self, train: Table) -> Self:
        """With what its segments need to know of the training rows, beyond what growth kept."""

    @abstractmethod
    def cut_at(self, cut_off: CutOff) -> Self:
        """The same probabilities, and answers that follow the cut-off."""

    @property
    @abstractmethod
    def totals(self) -> Floats:
        """The training rows' stats, as at a tree's root."""

    @abstractmethod
    def predict(self, values: Floats) -> np.ndarray:
        """Each row's class, as a position in `schema.classes`, or its predicted number."""

    @abstractmethod
    def predict_proba(self, values: Floats) -> Floats:
        """Rows × classes."""

    @property
    @abstractmethod
    def n_leaves(self) -> int: ...

    @property
    @abstractmethod
    def depth(self) -> int: ...

    @property
    @abstractmethod
    def used_features(self) -> frozenset[int]:
        """The features that a table to score must have."""


@dataclass(frozen=True, eq=False)
class TreeModel(Model):
    """`ranges` is nodes × (low, high), for a number, once the model is `measured`."""

    schema: Schema
    tree: Tree
    costs: Floats | None = None
    cut_off: CutOff | None = None
    ranges: Floats | None = None

    def measured(self, train: Table) -> Self:
        if not self.schema.is_regression or self.ranges is not None:
            return self
        return replace(self, ranges=usual_ranges(self.tree, train))

    def cut_at(self, cut_off: CutOff) -> Self:
        return replace(self, cut_off=cut_off)

    @property
    def trees(self) -> tuple["TreeModel", ...]:
        return (self,)

    @property
    def totals(self) -> Floats:
        return self.tree.stats[0]

    @cached_property
    def usual(self) -> Floats:
        """The `ranges`, or without them an estimate from each node's spread."""
        return estimated_ranges(self.tree) if self.ranges is None else self.ranges

    def node(self, index: int = 0) -> "Node":
        return Node(self, int(index))

    @cached_property
    def weights(self) -> Floats:
        stats = self.tree.stats
        return stats[:, WEIGHT] if self.schema.is_regression else stats.sum(axis=1)

    @cached_property
    def answers(self) -> Floats:
        """What each node says: its classes' probabilities, or its mean as the only column."""
        stats = self.tree.stats
        return stats[:, [MEAN]] if self.schema.is_regression else stats / self.weights[:, None]

    @cached_property
    def predictions(self) -> np.ndarray:
        """Each node's class or mean."""
        return self._decide(self.answers)

    @cached_property
    def _ways(self) -> dict[int, tuple[Condition, ...]]:
        """`Node.ways` so far. Kept, since every node below a split asks for them."""
        return {}

    @cached_property
    def _paths(self) -> dict[int, tuple[Condition, ...]]:
        """`Node.conditions` so far."""
        return {0: ()}

    def predict(self, values: Floats) -> np.ndarray:
        parts = [self.predictions[:0]]
        for landed in self.tree.landings(values):
            if landed.are_whole:
                parts.append(self.predictions.take(landed.nodes))
            else:
                parts.append(self._decide(landed.blend(self.answers)))
        return np.concatenate(parts)

    def predict_proba(self, values: Floats) -> Floats:
        return self.blend(values, self.answers)

    def blend(self, values: Floats, amounts: Floats) -> Floats:
        """For each row, the nodes × k `amounts` where it ends, weighted by its share in each."""
        parts = (landed.blend(amounts) for landed in self.tree.landings(values))
        return np.concatenate([amounts[:0], *parts])

    def ends(self, values: Floats) -> Ints:
        """The node where each row ends, or of a row that is shared out, where most of it does."""
        parts = [np.zeros(0, np.int64)]
        for landed in self.tree.landings(values):
            if landed.are_whole:
                parts.append(landed.nodes)
            else:
                firsts = np.flatnonzero(np.diff(landed.rows, prepend=-1))
                parts.append(landed.nodes[np.lexsort((-landed.weights, landed.rows))[firsts]])
        return np.concatenate(parts)

    def _decide(self, answers: Floats) -> np.ndarray:
        if self.schema.is_regression:
            return answers[:, 0]
        return decide(answers, self.costs, self.cut_off)

    def stats_of(self, table: Table) -> Floats:
        """What `tree.stats` would hold for other rows, with errors taken from this tree's means."""
        n = len(self.tree)
        width = 3 if self.schema.is_regression else len(table.schema.classes)
        sums = np.zeros((n, width))
        centre = self.tree.stats[0, MEAN] if self.schema.is_regression else 0.0
        amounts = amounts_of(table)
        for rows, nodes, shares in self.tree.landings(table.values):
            target, weights = table.target[rows] - centre, shares * amounts[rows]
            if self.schema.is_regression:
                for power in range(3):
                    sums[:, power] += np.bincount(nodes, weights * target**power, n)
            else:
                cells = nodes * width + target.astype(np.int64)
                sums += np.bincount(cells, weights, n * width).reshape(n, width)
        sums = self.tree.sum_up(sums)
        if self.schema.is_regression:
            weight, total, squares = sums.T.copy()
            shift = self.predictions - centre
            sums[:, MEAN] = centre + total / np.where(weight > 0, weight, np.nan)
            sums[:, SQUARED_ERROR] = np.maximum(squares - shift * (2 * total - weight * shift), 0)
        return sums

    @property
    def n_leaves(self) -> int:
        return int(self.tree.is_leaf.sum())

    @property
    def depth(self) -> int:
        return len(self.tree.level_starts) - 2

    @cached_property
    def used_features(self) -> frozenset[int]:
        """A column that serves only as a surrogate is not among them: it may be absent."""
        return frozenset(np.unique(self.tree.splits.main_column).tolist()) - {-1}


@dataclass(frozen=True)
class Node:
    """A light view of one node, for charts, rules and exports."""

    model: TreeModel
    id: int

    @property
    def is_leaf(self) -> bool:
        return bool(self.model.tree.is_leaf[self.id])

    @property
    def depth(self) -> int:
        return int(self.model.tree.depth[self.id])

    @property
    def n_leaves(self) -> int:
        return int(self.model.tree.n_leaves[self.id])

    @property
    def parent(self) -> "Node | None":
        return self.model.node(self.model.tree.parent[self.id]) if self.id else None

    @property
    def children(self) -> list["Node"]:
        first, end = self.model.tree.first_child[self.id : self.id + 2]
        return [self.model.node(child) for child in range(first, end)]

    @property
    def path(self) -> list["Node"]:
        return [self.model.node(step) for step in self.model.tree.path(self.id)]

    @property
    def weight(self) -> float:
        return float(self.model.weights[self.id])

    @property
    def stats(self) -> Floats:
        return self.model.tree.stats[self.id]

    @property
    def label(self) -> str:
        """The predicted class's name, or the mean."""
        prediction, schema = self.model.predictions[self.id], self.model.schema
        return (
            formatting.rounded(prediction)
            if schema.is_regression
            else schema.class_titles[prediction]
        )

    @cached_property
    def split(self) -> Split | None:
        if self.is_leaf:
            return None
        tree, features = self.model.tree, self.model.schema.features
        indices = range(*tree.splits.first_question[self.id : self.id + 2])
        own, *surrogates = (SplitQuestion.at(tree.splits, index, features) for index in indices)
        shares = tree.share[slice(*tree.first_child[self.id : self.id + 2])]
        return Split(own, tuple(surrogates), tuple(shares.tolist()))

    @property
    def fate(self) -> Fate:
        return Fate(self.model.tree.history["fate"][self.id])

    @property
    def author(self) -> Author | None:
        """Who chose the split. Where the user only asked for more growth, growth did."""
        return None if self.is_leaf else _AUTHORS.get(self.fate, Author.GROWTH)

    @property
    def ways(self) -> tuple[Condition, ...]:
        """The condition that leads to each child."""
        known = self.model._ways
        if self.id not in known and self.split:
            path = self.conditions
            known[self.id] = tuple(way.within(path) for way in self.split.question.conditions())
        return known.get(self.id, ())

    @property
    def branches(self) -> list[tuple[Condition, "Node"]]:
        return list(zip(self.ways, self.children, strict=True))

    @property
    def condition(self) -> Condition | None:
        """How the node is reached from its parent."""
        parent = self.parent
        return parent.ways[self.id - self.model.tree.first_child[parent.id]] if parent else None

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The path from the root, merged into one condition for each column."""
        known, tree, unknown = self.model._paths, self.model.tree, [self.id]
        while unknown[-1] not in known:
            unknown.append(int(tree.parent[unknown[-1]]))
        for above, below in pairwise(reversed(unknown)):
            way = self.model.node(above).ways[below - tree.first_child[above]]
            known[below] = merge((*known[above], way))
        return known[self.id]

    @property
    def outcome(self) -> str:
        return f"{self.model.schema.target.title} = {self.label}"

    @property
    def rule(self) -> str:
        return PLAIN.rule(self.conditions, self.outcome)


def asked_features(model: Model, trees: Sequence[TreeModel]) -> frozenset[int]:
    """Those that a rule, a split or a surrogate asks about."""
    return model.used_features.union(*(tree.tree.splits.column.tolist() for tree in trees))
