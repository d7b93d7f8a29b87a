"""How a tree came to be: split by split, and then cut by cut."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from dtcore.arrays import offsets_of
from dtcore.engine.passes import Decisions, Reshaping
from dtcore.engine.run import Progress, Run
from dtcore.explain.history import figures_sentence
from dtcore.learn.fitting import Fit
from dtcore.model.models import Node, TreeModel
from dtcore.model.tree import Fate, Tree


class Action(Enum):
    SPLIT = "Split"
    CUT = "Cut"
    RAISE = "Raise"
    REGROW = "Regrow"
    JOIN = "Join"


_SENTENCES = {
    Action.REGROW: "A raised branch that gains many rows is grown again, and then pruned again.",
    Action.JOIN: "Leaves side by side that predict the same class are joined.",
}


@dataclass(frozen=True, eq=False)
class Stage:
    """`fit` has the tree after the step, which was taken at `node`. `was` is that node before."""

    fit: Fit
    node: Node
    action: Action
    was: Node | None = None

    @property
    def sentence(self) -> str:
        """The figures that decided a cut or a raise."""
        return (
            figures_sentence(self.node, self.fit) if self.was else _SENTENCES.get(self.action, "")
        )


def n_splits(fit: Fit) -> int:
    """Those that were grown here, of which an imported tree has none."""
    return sum(int((~growth.tree.is_leaf).sum()) for growth in fit.growths[:1])


class Construction:
    """The steps to a fit's single tree, counted from 1. Pruning is run again to record them."""

    def __init__(self, fit: Fit, progress: Progress | None = None) -> None:
        self._fit, self._grown, self.n_splits = fit, fit.growths[0].tree, n_splits(fit)
        self._passes: list[Decisions | Reshaping] = []
        learner, run = fit.learner, Run(progress, activity="Pruning the tree", passes=self._passes)
        pruned = learner.prune(run, self._grown, learner.root, [fit.growths[0]])
        learner.cut_to(pruned, fit.options.leaf_limit, self._passes)
        self._starts = self.n_splits + offsets_of(np.array([*map(len, self._passes)], np.int64))

    def __len__(self) -> int:
        return int(self._starts[-1])

    def step(self, number: int) -> Stage:
        if number <= self.n_splits:
            node = np.flatnonzero(~self._grown.is_leaf)[number - 1]
            tree = self._grown.cut(np.arange(len(self._grown)) > node)
            return self._step(tree, node, Action.SPLIT)
        index = int(np.searchsorted(self._starts, number)) - 1
        taken = self._passes[index]
        if isinstance(taken, Reshaping):
            tree, node = taken.showing()
            is_join = tree.history["fate"][node] == Fate.MERGED
            return self._step(tree, node, Action.JOIN if is_join else Action.REGROW)
        (before, was), (tree, node) = taken.around(number - 1 - self._starts[index])
        step = self._step(tree, node, Action.CUT if tree.is_leaf[node] else Action.RAISE)
        return replace(step, was=self._fit.learner.model(before).node(was))

    def _step(self, tree: Tree, node: int, action: Action) -> Stage:
        model = self._fit.learner.model(tree)
        return Stage(replace(self._fit, model=model, trees=(model,)), model.node(node), action)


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
