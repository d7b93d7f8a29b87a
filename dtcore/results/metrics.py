"""The usual figures for a set of predictions."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dtcore.arrays import Floats, Ints
from dtcore.data.table import Table, amounts_of, mean_of
from dtcore.data.units import Units, ratio, wilson
from dtcore.results.measure import Measure


@dataclass(frozen=True, eq=False)
class Confusion:
    """`amounts` is [true, predicted]. A figure without a divisor is NaN."""

    classes: tuple[str, ...]
    amounts: Floats

    @classmethod
    def of(cls, table: Table, predicted: Ints) -> "Confusion":
        n = len(table.schema.classes)
        cells = np.bincount(table.labels * n + predicted, amounts_of(table), n * n)
        return cls(table.schema.class_titles, cells.reshape(n, n).astype(np.float64))

    @property
    def counts(self) -> Ints:
        """Rounded, where rows are weighted."""
        return np.rint(self.amounts).astype(np.int64)

    @property
    def accuracy(self) -> float:
        return float(self.amounts.trace() / self.amounts.sum())

    @property
    def balanced_accuracy(self) -> float:
        return float(np.nanmean(self.recall))

    @property
    def kappa(self) -> float:
        shares = self.amounts / self.amounts.sum()
        by_chance = float(shares.sum(axis=0) @ shares.sum(axis=1))
        return (self.accuracy - by_chance) / (1 - by_chance) if by_chance < 1 else np.nan

    @property
    def precision(self) -> Floats:
        return ratio(self.amounts.diagonal(), self.amounts.sum(axis=0))

    @property
    def recall(self) -> Floats:
        return ratio(self.amounts.diagonal(), self.amounts.sum(axis=1))

    @property
    def f1(self) -> Floats:
        both = self.amounts.sum(axis=0) + self.amounts.sum(axis=1)
        return ratio(2 * self.amounts.diagonal(), both)


def interval(measure: Measure, table: Table, losses: Floats) -> tuple[float, float]:
    """Wilson's for accuracy, and otherwise Student's on the mean loss's logarithm."""
    units, mean = Units(table), mean_of(table, losses)
    if measure.is_accuracy:
        every, right = (sparse.csr_array(a[None]) for a in (np.ones(len(table)), 1 - losses))
        low, high = wilson(np.array([1 - mean]), units.effective_sizes(every, right))
        return float(low[0]), float(high[0])
    if units.size < 2 or not mean:
        return np.nan, np.nan
    factor = np.exp(units.reach(losses / mean - 1))
    return measure.from_loss(mean / factor), measure.from_loss(mean * factor)
