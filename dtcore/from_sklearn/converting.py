"""From scikit-learn's arrays of nodes to a Tree that sends every row the same way."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.tree import BaseDecisionTree

from dtcore.arrays import Bools, Floats, Ints, offsets_of
from dtcore.data.schema import Column, Schema
from dtcore.errors import UserError
from dtcore.from_sklearn.exact_cuts import boundaries, short_forms, zero_of
from dtcore.from_sklearn.inputs import Input
from dtcore.kernels.splits import NO_BRANCH, Splits
from dtcore.learn.options import options_for
from dtcore.learn.options.imported import ImportedOptions
from dtcore.model.models import TIE, TreeModel, decide
from dtcore.model.tree import Fate, Tree, blank_history

MOST_LISTED = 50_000_000
_CRITERIA = {"log_loss": "entropy", "friedman_mse": "squared_error"}  # which rank splits alike


def options_of(tree: BaseDecisionTree) -> ImportedOptions:
    seed = tree.random_state
    if not isinstance(tree.criterion, str):
        raise UserError("This tree has a criterion of its own, by which no column can be ranked.")
    options = options_for(
        ImportedOptions.algorithm,
        not is_classifier(tree),
        criterion=_CRITERIA.get(tree.criterion, tree.criterion),
        max_depth=tree.max_depth and int(tree.max_depth),
        max_leaves=tree.max_leaf_nodes and int(tree.max_leaf_nodes),
        min_samples_leaf=np.asarray(tree.min_samples_leaf).item(),
        min_samples_split=np.asarray(tree.min_samples_split).item(),
        min_weight_fraction_leaf=float(tree.min_weight_fraction_leaf),
        min_impurity_decrease=float(tree.min_impurity_decrease),
        ccp_alpha=float(tree.ccp_alpha),
        max_features=int(tree.max_features_) if tree.max_features_ < tree.n_features_in_ else None,
        random_cuts=tree.splitter == "random",
        monotonic=bool(np.any(tree.monotonic_cst)),
        random_state=int(seed) if isinstance(seed, Integral) else None,
    )
    assert isinstance(options, ImportedOptions)
    return options


def level_order(tree: BaseDecisionTree) -> Ints:
    """scikit-learn's number for each of our nodes."""
    children = np.column_stack([tree.tree_.children_left, tree.tree_.children_right])
    levels = [np.zeros(1, np.int64)]
    while len(levels[-1]):
        below = children[levels[-1]].ravel()
        levels.append(below[below >= 0])
    return np.concatenate(levels)


def converted(
    tree: BaseDecisionTree, inputs: Sequence[Input], target: Column, known: Floats
) -> TreeModel:
    """`known` are the values of any rows at hand. They only decide how a question is worded: its
    threshold's short form, and whether it speaks of missing values.
    """
    order, nodes = level_order(tree), tree.tree_
    is_split = nodes.children_left[order] >= 0
    asked = order[is_split]
    places, thresholds = nodes.feature[asked], nodes.threshold[asked]
    feature_of = {place: j for j, own in enumerate(inputs) for place in own.traces}
    if sum(len(inputs[feature_of[place]].levels) for place in places.tolist()) > MOST_LISTED:
        raise UserError(
            f"This tree's questions would list more than the limit of {MOST_LISTED:,} categories. "
            "Limit its depth, or let the encoder group the infrequent ones."
        )
    cuts, columns = np.full(len(asked), np.inf), [own.column for own in inputs]
    seen = {place: inputs[feature_of[place]].seen(place) for place in np.unique(places).tolist()}
    for place in seen:
        j, here = feature_of[place], (places == place) & np.isfinite(thresholds)
        trace = inputs[j].traces[place]
        if columns[j].is_numeric and trace.way == "number" and here.any():
            distinct, which = np.unique(thresholds[here], return_inverse=True)
            exact = boundaries(trace, distinct)
            cuts[here], shown = exact[which], short_forms(exact, zero_of(trace), known[j])
            columns[j] = replace(columns[j], shown={**columns[j].shown, **shown})
    questions = _Questions(columns, _have_blanks(tree, inputs, known))
    blanks_go_right = nodes.missing_go_to_left[asked] == 0
    for k, node in enumerate(np.flatnonzero(is_split).tolist()):
        own = seen[places[k]]
        goes_right = np.where(np.isnan(own), blanks_go_right[k], own > thresholds[k])
        questions.add(node, 1 + 2 * k, feature_of[places[k]], cuts[k], goes_right)
    history = blank_history(len(order))
    history["fate"] = Fate.IMPORTED
    splits = questions.splits()._replace(first_question=offsets_of(is_split.astype(np.int64)))
    made = Tree(splits, _stats(tree, order), np.array(questions.shares), history)
    return TreeModel(Schema(tuple(columns), target), made)


def _have_blanks(tree: BaseDecisionTree, inputs: Sequence[Input], known: Floats) -> list[bool]:
    """Without rows: whether a column is imputed, or some split sends blanks to its smaller side."""
    if known.size:
        return [bool(np.isnan(values).any()) for values in known]
    nodes = tree.tree_
    sizes = nodes.n_node_samples
    is_learned = nodes.missing_go_to_left != (
        sizes[nodes.children_left] > sizes[nodes.children_right]
    )
    learned = set(nodes.feature[is_learned].tolist())
    return [
        any(place in learned or trace.fill is not None for place, trace in own.traces.items())
        for own in inputs
    ]


class _Questions:
    """The splits, level by level. Each speaks only of the values that can get to its node.

    A blank is named in a question if the column has any. Otherwise it goes the same way unnamed,
    as the whole of a row that is shared out.
    """

    def __init__(self, columns: list[Column], have_blanks: list[bool]) -> None:
        self.columns, self.have_blanks, self.shares = columns, have_blanks, [1.0]
        self._possible: dict[int, dict[int, Bools]] = {0: {}}
        self._made: list[tuple[int, int, Any, Any]] = []

    def add(self, node: int, first_child: int, j: int, cut: float, goes_right: Bools) -> None:
        """`goes_right` is for each level, and last for a blank."""
        above = self._possible.pop(node)
        possible = above.get(j, np.ones(len(goes_right), bool))
        for side in 0, 1:
            self._possible[first_child + side] = above | {j: possible & (goes_right == side)}
        keys: Any = [cut, np.inf] if cut < np.inf else [np.inf]
        branches = [0, 1] if cut < np.inf else [int(goes_right[0])]
        if not self.columns[j].is_numeric:
            keys = np.flatnonzero(possible[:-1])
            branches = goes_right[keys].tolist()
        side = int(goes_right[-1])
        if not len(keys) or len({*branches, side}) < 2:
            raise UserError(
                f"The Pipeline keeps two kinds of missing {self.columns[j].name} apart, such as "
                "None and NaN. Give X and y too."
            )
        is_named = side not in branches or (self.have_blanks[j] and possible[-1])
        self.shares += [0.0, 0.0] if is_named else [1.0 - side, float(side)]
        self._made.append((j, side if is_named else NO_BRANCH, keys, branches))

    def splits(self) -> Splits:
        if not self._made:
            return Splits.leaves(0)
        features, missing, keys, branches = zip(*self._made, strict=True)
        return Splits.one_each(
            np.array(features),
            np.array([not self.columns[j].is_numeric for j in features]),
            offsets_of(np.array(list(map(len, keys)))),
            np.concatenate(keys),
            np.concatenate(branches),
            np.array(missing),
        )


def _stats(tree: BaseDecisionTree, order: Ints) -> Floats:
    """Weights that are not whole are scaled to a mean of 1, so that they add no rows."""
    nodes = tree.tree_
    weights, values = nodes.weighted_n_node_samples[order], nodes.value[order, 0]
    if weights.min() <= 0 or (is_classifier(tree) and values.min() < -TIE):
        raise UserError("This tree was fitted with negative weights, which cannot be shown.")
    if (weights % 1).any():
        weights = weights * (nodes.n_node_samples[0] / weights[0])
    if not is_classifier(tree):
        is_squared = _CRITERIA.get(tree.criterion, tree.criterion) == "squared_error"
        errors = weights * (np.maximum(nodes.impurity[order], 0) if is_squared else np.nan)
        return np.column_stack([weights, values[:, 0], errors])
    counts = values.clip(0) * weights[:, None]
    counts = np.where(np.isclose(counts, counts.round(), 1e-12, 0), counts.round(), counts)
    # scikit-learn lets the last digit settle a tie. Here a class needs more than TIE to win.
    theirs = values.argmax(axis=1)
    close = np.flatnonzero(decide(counts / weights[:, None]) != theirs)
    counts[close, theirs[close]] += 2 * TIE * weights[close]
    return counts
