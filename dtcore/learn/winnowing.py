"""C5.0's winnowing: try a tree on half of the rows, and drop the columns that do not help."""

from collections.abc import Callable

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.splitting import Splitter
from dtcore.data.table import mean_of
from dtcore.engine.candidates import ROUNDING
from dtcore.engine.grow import Growth
from dtcore.engine.run import Run
from dtcore.learn.learner import Learner
from dtcore.model.models import TreeModel


def winnow(run: Run, learner_without: Callable[[tuple[int, ...]], Learner]) -> tuple[int, ...]:
    """The features to leave out. If the trial tree uses none, it is no guide and all stay."""
    learner = learner_without(())
    table = learner.table
    halves = Splitter.by_content(table).folds(2, np.random.default_rng(0))
    if not halves:
        return ()
    trial, judged = learner.cases_of(*halves[-1].kept), halves[-1].held.of(table)
    values, labels = judged.values, judged.labels
    costs = 1 - np.eye(len(table.schema.classes)) if learner.costs is None else learner.costs

    def cost(model: TreeModel, values: Floats) -> float:
        return mean_of(judged, costs[labels, model.predict(values)])

    growths: list[Growth] = []
    model = learner.model(learner.build(run.part(0, 0.5), trial, growths))
    tried = {int(j) for growth in growths for j in growth.tree.splits.column}
    base, harmful = cost(model, values), []
    for feature in sorted(model.used_features):
        known, values[feature] = values[feature].copy(), np.nan
        if cost(model, values) < base * (1 - ROUNDING):
            harmful.append(feature)
        values[feature] = known
    if harmful:
        without = learner_without(tuple(harmful))
        if cost(without.model(without.build(run.part(0.5, 1), trial, [])), values) > base * (
            1 + ROUNDING
        ):
            harmful = []
    kept = tried - set(harmful)
    return tuple(j for j in range(len(table.values)) if j not in kept) if kept else ()
