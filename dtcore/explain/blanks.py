"""Rows that reach a node although its rule does not select them, mostly for being blank."""

from dataclasses import replace

import numpy as np

from dtcore import formatting
from dtcore.arrays import Ints
from dtcore.data.table import Table, amounts_of
from dtcore.model.models import Node

_COLUMNS_NAMED = 2


def beyond_the_rule(node: Node, table: Table) -> str:
    """Why the node counts more of the training rows than its rule selects, if it does."""
    if not table.n_missing:
        return ""
    blanks = {
        c.column.name: np.isnan(table.values[c.feature]) for c in node.conditions if not c.missing
    }
    if not blanks:
        return ""
    rows = np.flatnonzero(np.logical_or.reduce(list(blanks.values())))
    rows, shares = node.model.tree.reach(node.id, table.values, rows, np.ones(len(rows)))
    if not len(rows):
        return ""
    amounts = amounts_of(table)
    selected = np.logical_and.reduce([c.holds(table.values) for c in node.conditions])
    names = [name for name, blank in blanks.items() if blank[rows].any()]
    where = " or ".join(names) if len(names) <= _COLUMNS_NAMED else f"{len(names)} of its columns"
    more = formatting.whole(amounts[rows].sum())
    how = "also sent here" if (shares == 1).all() else "counted here in part"
    return (
        f"The rule selects {formatting.plural(round(amounts[selected].sum()), 'training row')}. "
        f"Another {more}, blank in {where}, {'is' if more == '1' else 'are'} {how}."
    )


def unmet(node: Node, table: Table, rows: Ints) -> list[str]:
    """For each of these rows at the node, why the rule does not select it, or nothing."""
    reasons: list[list[str]] = [[] for _ in rows]
    for condition in node.conditions:
        cells, name = table.values[condition.feature, rows], condition.column.name
        for row in np.flatnonzero(~replace(condition, feature=0).holds(cells[None])):
            reasons[row].append(f"{'blank in' if np.isnan(cells[row]) else 'new value in'} {name}")
    return [", ".join(own) for own in reasons]
