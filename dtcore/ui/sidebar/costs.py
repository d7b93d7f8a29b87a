"""What each kind of error costs."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dtcore.learn.options import Costs
from dtcore.ui.markdown import plain
from dtcore.ui.session import workspace
from dtcore.ui.widgets import bound, bound_table, file_key
from dtcore.workspace import actions

_MOST_CLASSES_IN_MATRIX = 30
_MOST_CLASSES_AS_FIELDS = 3
_OWN = "My own"
Known = dict[tuple[str, str], float]


def choose_costs() -> None:
    problem = workspace().problem()
    if problem.question.regression:
        return
    costs, classes = problem.costs, problem.dataset.train.schema.classes
    kinds: dict[str, Costs] = {"All the same": None, "Balanced by class size": "balanced"}
    sample = workspace().state.setup.file.sample
    if sample and sample.costs and sample.target == problem.target:
        kinds[f"As published, {sample.costs[0][2]:g} to 1"] = sample.costs
    key = file_key("costs", problem.target)
    chosen: dict[str, str] = workspace().draft("kind of costs", key, dict)
    shown = next((name for name, kind in kinds.items() if kind == costs), _OWN)
    if isinstance(costs, tuple) and chosen.get("name") == _OWN:
        shown = _OWN  # also while they happen to equal the published ones
    if len(classes) <= _MOST_CLASSES_IN_MATRIX or shown == _OWN:
        kinds[_OWN] = costs if isinstance(costs, tuple) else ()

    def choose(name: str) -> None:
        chosen["name"] = name
        actions.set_costs(workspace(), kinds[name])

    with st.expander("Costs of errors"):
        bound(
            st.radio,
            "Errors cost",
            shown,
            key,
            choose,
            options=list(kinds),
            help="Where one kind of error is worse, the tree leans away from it. "
            "Balanced makes an error dearer the rarer the true class is.",
        )
        if isinstance(costs, tuple) and shown == _OWN:
            known = {(true, said): cost for true, said, cost in costs}
            if len(classes) <= _MOST_CLASSES_AS_FIELDS:
                _fields(classes, known, key)
            else:
                _matrix(classes, known, key)
        elif isinstance(costs, tuple):
            listed = "; ".join(f"{_error(true, said)} costs {cost:g}" for true, said, cost in costs)
            st.caption(f"{listed}. Any other error costs 1.")


def _error(true: str, said: str) -> str:
    return f"Truly **{plain(true)}**, predicted **{plain(said)}**"


def _set_cost(true: str, said: str, cost: float) -> None:
    costs = workspace().state.setup.costs
    others = [e for e in costs if e[:2] != (true, said)] if isinstance(costs, tuple) else []
    own = [(true, said, float(cost))] if true != said and cost != 1 else []
    actions.set_costs(workspace(), tuple(sorted(others + own)))


def _fields(classes: Sequence[str], known: Known, key: str) -> None:
    errors = [(true, said) for true in classes for said in classes if true != said]
    limits: dict[str, Any] = {"min_value": 0.0, "step": 1.0, "format": "%g"}
    for number, error in enumerate(errors):
        cost, change = float(known.get(error, 1)), partial(_set_cost, *error)
        bound(st.number_input, _error(*error), cost, f"{key}_{number}", change, **limits)


def _matrix(classes: Sequence[str], known: Known, key: str) -> None:
    table: dict[str, list[object]] = {"true": list(classes)}
    columns = {"true": st.column_config.TextColumn("Truly", disabled=True, pinned=True)}
    for k, said in enumerate(classes):
        table[str(k)] = [0.0 if true == said else known.get((true, said), 1.0) for true in classes]
        columns[str(k)] = st.column_config.NumberColumn(
            said, width=90, min_value=0.0, required=True
        )

    def change(row: int, column: str, cost: float) -> None:
        _set_cost(classes[row], classes[int(column)], cost)

    # The sidebar is too narrow for more than two columns.
    with st.popover("Edit the costs", width="stretch"):
        st.caption("A row is the true class, and a column the predicted one. Being right costs 0.")
        width = min(130 + 95 * len(classes), 680)
        bound_table(
            pd.DataFrame(table), f"{key}_matrix", change, column_config=columns, width=width
        )
