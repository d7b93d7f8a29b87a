"""The columns that say whom to take first: segment and rank, expected cost, and usual range."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtcore.arrays import Floats, Ints
from dtcore.data.table import Table
from dtcore.findings.segments import Segments
from dtcore.learn.costs import cost_matrix
from dtcore.learn.options import Costs
from dtcore.model.models import Model
from dtcore.scoring.deciding import main_nodes


def segment_numbers(segments: Segments, values: Floats, ends: Ints) -> pd.arrays.IntegerArray:
    """`ends` are the rows' deciding rules or nodes. A row that stops above the leaves has none."""
    trees, numbers = segments.model.trees, segments.by_end
    if len(trees) > 1:
        ends = main_nodes(trees[0], values, trees[0].predict(values))[0]
    return pd.arrays.IntegerArray(numbers[ends], numbers[ends] == 0)


def ranks(merits: Floats, counts: Floats | None = None) -> pd.arrays.IntegerArray:
    """One more than the rows with a higher merit, so tied rows share a rank."""
    distinct = np.unique(merits)
    steps = len(distinct) - np.searchsorted(distinct, merits)
    ahead = np.bincount(steps, counts).cumsum()[steps - 1].astype(np.int64)
    return pd.arrays.IntegerArray(ahead + 1, np.zeros(len(merits), bool))


def costs_of(model: Model, costs: Costs) -> Floats | None:
    """[true, predicted]. Only a single tree carries them; the others go by the settings."""
    if model.is_one_tree:
        return model.costs
    totals = model.totals
    classes = Table(model.schema, np.empty((0, len(totals))), np.arange(float(len(totals))))
    return cost_matrix(costs, replace(classes, counts=totals))
