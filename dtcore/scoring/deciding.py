"""Which columns a model looks at, and which rule gave each row its answer."""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.model.models import Ensemble, Model, Node, TreeModel, trees_of
from dtcore.model.ruleset import RuleSet
from dtcore.model.wording import PLAIN
from dtcore.rules import RuleBook


class Deciders(NamedTuple):
    """Row i's rule is texts[which[i]]. It was `shared` among leaves, or `stopped` above them."""

    texts: list[str]
    which: Ints
    shared: Bools
    stopped: Bools


def consulted_features(model: Model) -> list[int]:
    """The features that can affect an answer: the used ones and the surrogates."""
    asked = (np.unique(tree.tree.splits.column).tolist() for tree in trees_of(model))
    return sorted(model.used_features.union(*asked))


def deciders(model: Model, values: Floats, predicted: np.ndarray) -> Deciders:
    """Of boosted trees, the surest one that voted for the answer gives the rule."""
    n = len(predicted)
    which, shared, stopped = np.zeros(n, np.int64), np.zeros(n, bool), np.zeros(n, bool)
    if isinstance(model, RuleSet):
        book = RuleBook(model)
        listed = [book.text(position) for position in range(len(book))]
        return Deciders(listed, model.deciding_rules(values), shared, stopped)
    trees, trials = trees_of(model), surest_trials(model, values, predicted)
    texts: list[str] = []
    for trial, tree in enumerate(trees):
        rows = np.flatnonzero(trials == trial)
        own = values if len(rows) == n else values.take(rows, axis=1)
        nodes, shared[rows] = _main_nodes(tree, own, predicted[rows])
        stopped[rows] = ~tree.tree.is_leaf[nodes]
        reached, positions = np.unique(nodes, return_inverse=True)
        which[rows] = positions + len(texts)
        source = f"Trial {trial + 1}: " if len(trees) > 1 else ""
        texts += (source + _rule_at(tree.node(node)) for node in reached)
    return Deciders(texts, which, shared, stopped)


def surest_trials(model: Model, values: Floats, predicted: np.ndarray) -> Ints:
    trials, best = np.zeros(len(predicted), np.int64), np.zeros(len(predicted))
    if isinstance(model, Ensemble):
        for trial, member in enumerate(model.members):
            chosen, confidence = model.vote(member, values)
            surer = (chosen == predicted) & (confidence > best)
            trials[surer], best[surer] = trial, confidence[surer]
    return trials


def _rule_at(node: Node) -> str:
    stop = [f"{node.split.question.column.name} fits no branch"] if node.split else []
    return PLAIN.rule([*node.conditions, *stop], node.outcome)


def _main_nodes(model: TreeModel, values: Floats, predicted: np.ndarray) -> tuple[Ints, Bools]:
    """A shared row's main node is the one with its largest share, among those that agree."""
    main, shared = np.zeros(len(predicted), np.int64), np.zeros(len(predicted), bool)
    for rows, nodes, weights in model.tree.landings(values):
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        lengths = np.diff(starts, append=len(rows))
        merit = weights + (model.predictions[nodes] == predicted[rows])
        best = np.flatnonzero(merit == np.maximum.reduceat(merit, starts).repeat(lengths))
        main[rows[starts]] = nodes[best[np.searchsorted(best, starts)]]
        shared[rows[starts]] = lengths > 1
    return main, shared
