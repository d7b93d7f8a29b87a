"""The pruning sequence: from the root alone, through the algorithm's tree, to the grown one."""

from dataclasses import replace

import numpy as np

from dtcore.learn.cost_complexity import Subtrees
from dtcore.learn.fitting import Fit
from dtcore.model.models import TreeModel
from dtcore.model.tree import Fate


class Sizes:
    """Smaller trees cut the weakest links of the fit's own tree, and larger ones of the grown."""

    def __init__(self, fit: Fit) -> None:
        self._fit, model = fit, fit.trees[0]
        own = replace(model.tree, stats=model.tree.stats * fit.learner.class_weights)
        self._steps: dict[int, tuple[Subtrees, float]] = {}
        for tree, side in ((own, -1), (fit.growths[0].tree, 1)):
            subtrees = fit.learner.subtrees(tree)
            prices = np.append(-1.0, subtrees.steps())
            for price, n in zip(prices, subtrees.n_leaves(prices).tolist(), strict=True):
                if np.sign(n - model.n_leaves) == side:
                    self._steps[n] = subtrees, price
        self.leaves = sorted([*self._steps, model.n_leaves])

    def model(self, most_leaves: int) -> TreeModel:
        n = max((n for n in self.leaves if n <= most_leaves), default=1)
        if n not in self._steps:
            return self._fit.trees[0]
        subtrees, price = self._steps[n]
        return self._fit.learner.model(subtrees.pruned(price, Fate.RESIZED))
