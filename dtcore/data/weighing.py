"""What a table's rows count for, given their counts and sampling weights."""

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.table import Table


def counts_of(table: Table) -> Floats:
    return np.ones(len(table)) if table.counts is None else table.counts


def size_of(table: Table) -> float:
    """The rows that the table stands for."""
    return len(table) if table.counts is None else float(table.counts.sum())


def weights_of(table: Table) -> Floats:
    """The sampling weights, scaled to a mean of 1 so that they add no rows."""
    if table.weights is None:
        return np.ones(len(table))
    return table.weights / np.average(table.weights, weights=table.counts)


def amounts_of(table: Table) -> Floats:
    """Each row's part in a total or a share. They add up to the table's size."""
    return counts_of(table) * weights_of(table)


def mean_of(table: Table, by_row: np.ndarray) -> float:
    return float(np.average(by_row, weights=amounts_of(table)))


def class_totals(table: Table) -> Floats:
    totals = np.bincount(table.labels, amounts_of(table), len(table.schema.classes))
    return totals.astype(np.float64)
