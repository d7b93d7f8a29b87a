"""An order of the rows that depends on what they hold, and not on where they are in the file."""

import numpy as np

from dtcore.arrays import Ints
from dtcore.data.table import Table


def dealt(table: Table, n_parts: int) -> Ints:
    """A part number for each row, with each class (or range of the target) spread evenly.

    Neither shuffling the rows nor rescaling a column changes which rows share a part.
    """
    rank = np.unique(table.target, return_inverse=True)[1]
    for column in table.values:
        if rank.max() + 1 == len(table):
            break
        within = np.unique(column, return_inverse=True)[1]
        rank = np.unique(rank * len(table) + within, return_inverse=True)[1]
    order = np.argsort(rank, kind="stable")[np.random.default_rng(0).permutation(len(table))]
    order = order[np.argsort(table.target[order], kind="stable")]
    parts = np.empty(len(table), np.int64)
    parts[order] = np.arange(len(table)) % n_parts
    return parts
