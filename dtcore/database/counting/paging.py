"""A page of the test rows that reach a node, fetched from the source."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from dtcore.arrays import Floats
from dtcore.data.encoding import encode
from dtcore.database.connection import joined
from dtcore.database.counting.rows_left import RowsLeft
from dtcore.export.sql.expressions import either
from dtcore.export.sql.trees import choice
from dtcore.model.models import Node

_WIDENING = 8


@dataclass(frozen=True, eq=False)
class PageOfRows:
    """`cells` are as stored. `shares` is the part of each row that reaches the node."""

    frame: pd.DataFrame
    cells: pd.DataFrame
    shares: Floats


def fetch(left: RowsLeft, node: Node, first: int, size: int) -> PageOfRows | None:
    """The engine passes over rows that surely go elsewhere, and the model judges the rest."""
    database, formats, cells = left.database, left.reading.formats, left.cells(node.model)
    is_below = np.arange(len(node.model.tree)) == node.id
    for parent in np.flatnonzero(~node.model.tree.is_leaf):
        is_below[slice(*node.model.tree.first_child[parent : parent + 2])] |= is_below[parent]
    may_reach = choice(node.model, cells, is_below.astype(int).astype(str).tolist(), "1")
    where = f"WHERE {left.where(cells)} AND {either([f'{may_reach} = 1', cells.doubt])}"
    order = "" if database.keeps_order else f"ORDER BY {', '.join(database.keys)}"
    sql = cells.steps.query({}, list(map(database.alias, database.columns)), f"{where} {order}")
    end = limit = first + size
    while True:
        limit, n_fetched, n_reached, parts, shares = limit * _WIDENING, 0, 0, [], np.empty(0)
        with closing(database.batches(f"{sql} LIMIT {limit}", "Fetching rows")) as batches:
            for batch in batches:
                batch = batch.rename_columns(list(database.columns))
                frame = database.frame(batch, formats)
                rows, values = left.among(frame).positions, encode(frame, node.model.schema)
                rows, own = node.model.tree.reach(node.id, values, rows, np.ones(len(rows)))
                shown = slice(max(first - n_reached, 0), end - n_reached)
                parts.append(batch.take(rows[shown]))
                shares = np.append(shares, own[shown])
                n_fetched, n_reached = n_fetched + len(batch), n_reached + len(rows)
                if n_reached >= end:
                    break
        if n_reached >= end or n_fetched < limit:
            break
    if not len(shares) or (found := joined(parts)) is None:
        return None
    texts = pa.table(database.grid(found).columns, found.column_names).to_pandas()
    return PageOfRows(database.frame(found, formats), texts, shares)
