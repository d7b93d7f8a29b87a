"""The tree as it was before pruning: split by split, and the branches that pruning removed."""

from dataclasses import replace

import numpy as np

from dtcore.learn.fitting import Fit
from dtcore.model.models import Node, TreeModel


def n_steps(fit: Fit) -> int:
    return int((~fit.growths[0].tree.is_leaf).sum())


def after_step(fit: Fit, step: int) -> tuple[Fit, Node]:
    """The tree with its first `step` splits, level by level, and the node that was split last."""
    tree = fit.growths[0].tree
    inner = np.flatnonzero(~tree.is_leaf)
    last = inner[step - 1] if step else -1
    model = fit.learner.model(tree.cut(np.arange(len(tree)) > last))
    return replace(fit, model=model, trees=(model,)), model.node(max(last, 0))


def removed_branches(fit: Fit, trial: int = 0) -> dict[int, Node]:
    """For each leaf that was grown further, the node as it was grown."""
    tree, removed = fit.trees[trial].tree, {}
    grown: dict[int, TreeModel] = {}
    for leaf in np.flatnonzero(tree.is_leaf & (tree.history["growth"] >= 0)).tolist():
        growth, origin = tree.history["growth"][leaf], tree.history["origin"][leaf]
        if not fit.growths[growth].tree.is_leaf[origin]:
            if growth not in grown:
                grown[growth] = fit.learner.model(fit.growths[growth].tree)
            removed[leaf] = grown[growth].node(origin)
    return removed
