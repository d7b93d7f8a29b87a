"""C5.0's winnowing: try a tree on half of the rows, and drop the columns that do not help."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dtcore.arrays import Floats
from dtcore.engine.grow import Growth
from dtcore.engine.run import Run
from dtcore.learn.row_order import dealt
from dtcore.model.models import TreeModel

if TYPE_CHECKING:
    from dtcore.learn.c50 import C50


def winnow(run: Run, learner: "C50") -> tuple[int, ...]:
    """The features to leave out. If the trial tree uses none, it is no guide and all stay."""
    table, halves = learner.table, dealt(learner.table, 2)
    trial, judged = learner.cases_of(np.flatnonzero(halves == 0)), np.flatnonzero(halves == 1)
    values, labels = table.values.take(judged, axis=1), table.labels[judged]
    costs = 1 - np.eye(len(table.schema.classes)) if learner.costs is None else learner.costs

    def cost(model: TreeModel, values: Floats) -> float:
        return float(costs[labels, model.predict(values)].sum())

    lenient = replace(learner, filters_gain=False)
    growths: list[Growth] = []
    model = lenient.model(lenient.build(run.part(0, 0.5), trial, growths))
    tried = {int(j) for growth in growths for j in growth.tree.splits.column}
    base, harmful = cost(model, values), []
    for feature in sorted(model.used_features):
        known, values[feature] = values[feature].copy(), np.nan
        if cost(model, values) < base:
            harmful.append(feature)
        values[feature] = known
    if harmful:
        without = replace(lenient, left_out=tuple(harmful))
        if cost(without.model(without.build(run.part(0.5, 1), trial, [])), values) > base:
            harmful = []
    kept = tried - set(harmful)
    return tuple(j for j in range(len(table.values)) if j not in kept) if kept else ()
