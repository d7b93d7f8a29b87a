"""The rows at a node, and how its answer fares on training and test rows."""

import numpy as np
import pandas as pd

from dtcore import formatting
from dtcore.arrays import Floats, Ints
from dtcore.data.table import Table
from dtcore.formatting import free_name
from dtcore.model.models import Node
from dtcore.model.tree import MEAN, SQUARED_ERROR, WEIGHT

NO_TEST_ROWS = "no test rows"
_TOO_WIDE = 500_000  # rows, for a cell of the panel to count them twice


def reaching(node: Node, table: Table) -> tuple[Ints, Floats]:
    """The table's rows that reach the node, and the part of each that does."""
    return node.model.tree.reach(node.id, table.values, np.arange(len(table)), np.ones(len(table)))


def with_shares(rows: pd.DataFrame, shares: Floats) -> pd.DataFrame:
    """Adds a first column where rows were shared out among branches."""
    if (shares == 1).all():
        return rows
    name = free_name("share of row", rows.__contains__)
    return pd.concat([pd.DataFrame({name: shares}, rows.index), rows], axis=1)


def outcome_figures(node: Node, stats: Floats) -> dict[str, str]:
    """How the node's answer does on rows with these stats, as `TreeModel.stats_of` gives them."""
    if node.model.schema.is_regression:
        if not stats[WEIGHT]:
            return {"Rows": NO_TEST_ROWS, "Mean": "–", "Error (RMSE)": "–"}
        error = np.sqrt(stats[SQUARED_ERROR] / stats[WEIGHT])
        return {
            "Rows": formatting.whole(stats[WEIGHT]),
            "Mean": formatting.rounded(stats[MEAN]),
            "Error (RMSE)": "–" if np.isnan(error) else formatting.rounded(error),
        }
    right, rows = stats[node.model.predictions[node.id]], stats.sum()
    if not rows:
        return {"Correct": NO_TEST_ROWS}
    if rows >= _TOO_WIDE:
        return {"Correct": formatting.percent(right / rows)}
    return {
        "Correct": f"{formatting.whole(right)} of {formatting.whole(rows)} ({right / rows:.0%})"
    }
