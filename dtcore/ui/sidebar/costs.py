"""What each kind of error costs."""

from collections.abc import Sequence

import streamlit as st

from dtcore.learn.options import Costs
from dtcore.ui import state
from dtcore.ui.session import bound, session
from dtcore.ui.sidebar.data import file_key
from dtcore.ui.text import plain

_MOST_CLASSES_IN_MATRIX = 30
_MOST_CLASSES_AS_FIELDS = 3
_OWN = "My own"
Entries = tuple[tuple[str, str, float], ...]


def choose_costs() -> None:
    if state.is_regression():
        return
    data, classes = session().data, state.problem().dataset.train.schema.classes
    if isinstance(data.costs, tuple):
        data.costs = tuple(entry for entry in data.costs if set(entry[:2]) <= set(classes))
    kinds: dict[str, Costs] = {"All the same": None, "Balanced by class size": "balanced"}
    sample = data.source.sample
    if sample and sample.costs and sample.target == state.target():
        kinds[f"As published, {sample.costs[0][2]:g} to 1"] = sample.costs
    key = file_key("costs", state.target())
    shown = next((name for name, costs in kinds.items() if costs == data.costs), _OWN)
    if isinstance(data.costs, tuple) and session().widget_values.get(key) == _OWN:
        shown = _OWN  # also while they happen to equal the published ones
    if len(classes) <= _MOST_CLASSES_IN_MATRIX or shown == _OWN:
        kinds[_OWN] = data.costs if isinstance(data.costs, tuple) else ()

    with st.expander("Costs of errors"):
        chosen = bound(
            st.radio,
            "Errors cost",
            shown,
            key,
            options=list(kinds),
            help="Where one kind of error is worse, the tree leans away from it. "
            "Balanced makes an error dearer the rarer the true class is.",
        )
        data.costs = costs = kinds[chosen]
        if isinstance(costs, tuple) and chosen == _OWN:
            edit = _fields if len(classes) <= _MOST_CLASSES_AS_FIELDS else _matrix
            data.costs = edit(classes, costs)
        elif isinstance(costs, tuple):
            listed = "; ".join(f"{_error(true, said)} costs {cost:g}" for true, said, cost in costs)
            st.caption(f"{listed}. Any other error costs 1.")


def _error(true: str, said: str) -> str:
    return f"Truly **{plain(true)}**, predicted **{plain(said)}**"


def _fields(classes: Sequence[str], costs: Entries) -> Entries:
    known = {(true, said): cost for true, said, cost in costs}
    errors = [(true, said) for true in classes for said in classes if true != said]
    entries = []
    for number, (true, said) in enumerate(errors):
        label = _error(true, said)
        key = file_key("cost", number, state.target())
        limits = {"min_value": 0.0, "step": 1.0, "format": "%g"}
        cost = bound(st.number_input, label, float(known.get((true, said), 1)), key, **limits)
        entries.append((true, said, cost))
    return tuple(entry for entry in entries if entry[2] != 1)


def _matrix(classes: Sequence[str], costs: Entries) -> Entries:
    """The editor holds changes to the table that it began with, so that table must stay."""
    key = file_key("cost_matrix", state.target(), hash(tuple(classes)))
    began = session().widget_values
    if key not in st.session_state:
        began[key] = {(true, said): cost for true, said, cost in costs}
    table: dict[str, list[object]] = {"true": list(classes)}
    columns = {"true": st.column_config.TextColumn("Truly", disabled=True, pinned=True)}
    for k, said in enumerate(classes):
        table[str(k)] = [
            0.0 if true == said else began[key].get((true, said), 1.0) for true in classes
        ]
        columns[str(k)] = st.column_config.NumberColumn(said, min_value=0.0, required=True)
    st.caption("A row is the true class, and a column the predicted one. Being right costs 0.")
    edited = st.data_editor(table, key=key, column_config=columns, hide_index=True)
    return tuple(
        (true, said, float(cost))
        for k, said in enumerate(classes)
        for true, cost in zip(classes, edited[str(k)], strict=True)
        if true != said and isinstance(cost, int | float) and cost != 1
    )
