"""Splitting a node on a column of the user's choice, with a preview."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from msgspec import structs
from streamlit.components.v2 import component

from dtcore.data.encoding import encode_column
from dtcore.edits import Edit, ForceSplit, address
from dtcore.edits.forcing import forced_split, preview, thresholds
from dtcore.errors import UserError
from dtcore.explain import Explanation
from dtcore.explain.column import ColumnWork
from dtcore.ui.feedback import progress
from dtcore.ui.figures import asset
from dtcore.ui.panel import markup
from dtcore.ui.panel.why import choose_column
from dtcore.ui.session import memo, workspace
from dtcore.workspace import editing
from dtcore.workspace.results import Work

_MOST_LEVELS_LISTED = 1_000


def render(work: Work, why: Explanation) -> None:
    feature = choose_column(work, why, "Split on", "force")
    node, learner = why.node, work.fit.learner
    key = f"{work.key}_{node.id}_{feature}"
    cases = memo("cases", node, lambda: learner.cases_at(node.model.tree, node.id))
    column = memo("forced", key, lambda: ColumnWork(learner.method, cases, feature))
    edit = ForceSplit(address(node), column.column.name)
    has_best = column.is_searched and column.splits is not None
    name = "p-value" if why.is_test else why.score_name[0].upper() + why.score_name[1:]
    if has_best and column.figure("penalty"):
        name += ", before the penalty for choosing"
    if column.column.is_numeric and column.is_cut:
        edit = _threshold(column, edit, key, name)
    else:
        own = "My own threshold" if column.column.is_numeric else "My own groups"
        is_own = st.toggle(own, not has_best, key=f"own_{key}")
        if is_own and column.column.is_numeric:
            edit = _threshold(column, edit, key, name)
        else:
            edit = _groups(column, edit, key) if is_own else edit
            if is_own and not edit.groups:
                return
            trial = replace(column, given=forced_split(column.method, cases, edit))
            labels = [condition.label(3) for condition in trial.conditions]
            st.html(markup.branches(labels, preview(trial), name))
    if st.button("Split here", type="primary", icon=":material/call_split:"):
        make(edit)


def make(edit: Edit) -> None:
    """Apply an edit and redraw the page."""
    with progress() as report:
        editing.make(workspace(), edit, report)
    st.rerun()


def _threshold(column: ColumnWork, edit: ForceSplit, key: str, score_name: str) -> ForceSplit:
    best = [c.high for c in column.conditions[:1] if c.high is not None] if column.is_cut else []
    place = st.container()
    if column.column.is_date:
        day = st.date_input(
            "Or pick a date", None, pd.Timestamp.min, pd.Timestamp.max, key=f"typed_{key}"
        )
        typed = None if day is None else pd.Timestamp(day).timestamp()
    elif column.column.is_time:
        text = st.text_input("Or type a time", key=f"typed_{key}").strip()
        typed = encode_column(pd.Series([text]), column.column)[0] if text else None
    else:
        typed = st.number_input("Or type a threshold", value=None, format="%g", key=f"typed_{key}")
    wanted = (*best, *([] if typed is None else [float(typed)]))
    stops = memo("thresholds", (key, wanted), lambda: thresholds(column, wanted))
    if not stops:
        raise UserError(f"{edit.column} has no two different values here.")
    if typed is not None and typed not in stops:
        raise UserError("That threshold would send every row down the same branch.")
    cuts = list(stops)
    start = cuts.index(wanted[-1]) if wanted else len(cuts) // 2
    texts = [column.column.text(cut) for cut in cuts]
    views = [
        markup.branches(
            [f"≤ {text}", f"> {text}", "missing"][: len(seen.weights)], seen, score_name
        )
        for text, seen in zip(texts, stops.values(), strict=True)
    ]
    with place:
        data = {"views": views, "texts": texts, "start": start}
        moved = _slider()(key=f"cut_{key}_{typed}", data=data, on_stop_change=lambda: None)
    stop = moved.get("stop")
    return structs.replace(edit, cuts=(cuts[stop if stop in range(len(cuts)) else start],))


def _groups(column: ColumnWork, edit: ForceSplit, key: str) -> ForceSplit:
    """One list of values after another, until one is left empty. The rest share a last branch."""
    present = np.unique(column.values[~np.isnan(column.values)])[:_MOST_LEVELS_LISTED]
    left = [column.column.text(level) for level in present]
    groups: list[tuple[str, ...]] = []
    while len(left) > 1 and not (groups and column.method.is_binary):
        label = f"Branch {len(groups) + 1}"
        hint = "All the other values" if groups else "Choose values"
        chosen = st.multiselect(label, left, key=f"{label}_{key}", placeholder=hint)
        if not chosen:
            break
        groups.append(tuple(chosen))
        left = [level for level in left if level not in chosen]
    return structs.replace(edit, groups=tuple(groups))


@cache
def _slider() -> Any:
    script = asset("threshold.js")
    return component("threshold", js=script, isolate_styles=False)
