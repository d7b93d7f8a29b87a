"""Sums over each segment's rows, which add up over the parts of a table."""

from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.table import Table, counts_of, size_of, weights_of
from dtcore.data.units import Units
from dtcore.model.models import Model
from dtcore.model.tree import MEAN, SQUARED_ERROR, WEIGHT
from dtcore.results.segments import Segments
from dtcore.rules import Figures


@dataclass(frozen=True, eq=False)
class Tested:
    """The test rows' `totals`, as `totals_of` gives them. Some of the `n_rows` may be in none.

    `weighting` and `grouping` are how many rows it takes, for that reason, to be worth one.
    """

    totals: Floats
    n_rows: float
    weighting: float = 1.0
    grouping: float = 1.0

    @classmethod
    def of(cls, model: Model, train: Table, test: Table | None) -> "Tested":
        """Without test rows the totals are 0."""
        rows = test or train.take(np.arange(0))
        weighting = np.average(weights_of(train) ** 2, weights=counts_of(train))
        grouping = size_of(train) / Units(train).size
        return cls(totals_of(model, rows), float(size_of(rows)), float(weighting), grouping)


def width_of(model: Model) -> int:
    return 3 if model.schema.is_regression else len(model.schema.classes) + 1


def totals_of(model: Model, table: Table) -> Floats:
    """For each segment the rows of each class, and last of any class that the model lacks.

    For a number: the rows, and the sums of their errors and of their squared errors.
    """
    segments = Segments(model, None if model.schema.is_regression else 0, table)
    if not len(table):
        return np.zeros((len(segments), width_of(model)))
    assert segments.in_test is not None
    return as_totals(model, segments.in_test)


def as_totals(model: Model, figures: Figures) -> Floats:
    stats, n = figures.stats, len(model.schema.classes)
    if not figures.is_regression:
        return np.column_stack([stats[:, :n], stats[:, n:].sum(axis=1)])
    errors = stats[:, WEIGHT] * (stats[:, MEAN] - figures.outcomes)
    return np.nan_to_num(np.column_stack([stats[:, WEIGHT], errors, stats[:, SQUARED_ERROR]]))
