"""Which columns a model's answers rest on. It takes no rows, so a saved model can say it too."""

import numpy as np

from dtcore.arrays import Floats
from dtcore.model.models import Model, TreeModel
from dtcore.model.ruleset import RuleSet

MEANING = "Each column's share of all that the model's questions tell apart in the training rows."


def importances(model: Model) -> Floats:
    """For each feature, its share of the fall in Gini impurity or in squared error."""
    parts = [_of_rules(model.rule_set)] if model.rule_set else map(_of_tree, model.trees)
    gains = np.sum(list(parts), axis=0)
    return gains / (gains.sum() or 1.0)


def _of_tree(model: TreeModel) -> Floats:
    """A split gains by how far its branches' answers lie from the node's own."""
    parents = model.tree.parent[1:]
    gains = model.weights[1:] * ((model.answers[1:] - model.answers[parents]) ** 2).sum(axis=1)
    columns = model.tree.splits.main_column[parents]
    return np.bincount(columns, gains, len(model.schema.features)).astype(np.float64)


def _of_rules(model: RuleSet) -> Floats:
    """A rule gains as a branch from the root would, and its columns share that equally."""
    gains, overall = np.zeros(len(model.schema.features)), model.totals / model.totals.sum()
    for rule, answers in zip(model.rules, model.answers, strict=False):
        if asked := list({condition.feature for condition in rule.conditions}):
            gains[asked] += sum(rule.counts) * ((answers - overall) ** 2).sum() / len(asked)
    return gains
