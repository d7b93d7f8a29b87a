"""Rows that reach a node although its rule does not select them, mostly for being blank."""

from dataclasses import replace

import numpy as np

from dtcore import formatting
from dtcore.arrays import Ints
from dtcore.data.table import CountedTable, Table, amounts_of
from dtcore.model.models import Node
from dtcore.model.routing import has_fractions

_COLUMNS_NAMED = 2


def outside_the_rule(node: Node, table: Table) -> float:
    """How much of the node's count is of rows that lack a value which its rule asks about."""
    asked = [
        c.feature for c in node.conditions if not c.missing and table.missing_counts[c.feature]
    ]
    if not asked or isinstance(table, CountedTable):  # whose rows' blanks are made up
        return 0.0
    rows = np.flatnonzero(np.isnan(table.values[asked]).any(axis=0))
    return float(
        node.model.tree.reach(node.id, table.values, rows, amounts_of(table)[rows])[1].sum()
    )


def beyond_the_rule(node: Node, train: Table, test: Table | None = None) -> str:
    """Why the node counts more rows than its rule selects, if it does."""
    tables = {"training": train} | ({"test": test} if test else {})
    amounts = {kind: outside_the_rule(node, table) for kind, table in tables.items()}
    if not any(amounts.values()):
        return ""
    rows = " and ".join(
        f"{formatting.whole(n)} of the {kind} rows" for kind, n in amounts.items() if n
    )
    lacking = np.sum([table.missing_counts for table in tables.values()], axis=0)
    names = [c.column.title for c in node.conditions if not c.missing and lacking[c.feature]]
    where = " or ".join(names) if len(names) <= _COLUMNS_NAMED else "one of its columns"
    is_shared = has_fractions(node.model)
    how = "are shared between the branches" if is_shared else "were sent here all the same"
    rows += ", and perhaps some test rows," if isinstance(test, CountedTable) else ""
    return f"Rows with no {where} {how}. They make up {rows} here."


def unmet(node: Node, table: Table, rows: Ints) -> list[str]:
    """For each of these rows at the node, why the rule does not select it, or nothing."""
    reasons: list[list[str]] = [[] for _ in rows]
    for condition in node.conditions:
        cells, name = table.values[condition.feature, rows], condition.column.title
        for row in np.flatnonzero(~replace(condition, feature=0).holds(cells[None])):
            reasons[row].append(f"{'blank in' if np.isnan(cells[row]) else 'new value in'} {name}")
    return [", ".join(own) for own in reasons]
