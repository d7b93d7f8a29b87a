"""Splitting a node on a column of the user's choice, with a preview."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import streamlit as st
from msgspec import structs
from streamlit.delta_generator import DeltaGenerator

from dtcore.arrays import Floats
from dtcore.data.encoding import encode_column
from dtcore.data.schema import Column
from dtcore.edits import Edit, ForceSplit, MoveThreshold, address
from dtcore.edits.forcing import forced_split, preview, thresholds
from dtcore.edits.moving import own_threshold
from dtcore.errors import UserError
from dtcore.explain import Explanation
from dtcore.explain.column import ColumnWork
from dtcore.study.work import Work
from dtcore.ui.figures import element
from dtcore.ui.panel import markup
from dtcore.ui.session import ask_for_edit, memo
from dtcore.ui.widgets import bound

_MOST_LEVELS_LISTED = 1_000


def render(work: Work, why: Explanation) -> None:
    feature = _column(work, why)
    node, learner = why.node, work.fit.learner
    key = f"{work.key}_{node.id}_{feature}"
    cases = memo("cases", node, lambda: learner.cases_at(node.model.tree, node.id))
    weights = learner.class_weights
    column = memo("forced", key, lambda: ColumnWork(learner.method, cases, feature))
    edit = ForceSplit(address(node), column.column.name)
    has_best = column.is_searched and column.splits is not None
    name = "p-value" if why.is_test else why.score_name[0].upper() + why.score_name[1:]
    if has_best and column.figure("penalty"):
        name += ", before the penalty for choosing"
    own = own_threshold(node) if feature == why.feature else None
    is_numeric = column.column.is_numeric
    chosen: Edit
    is_cut = own is not None or (is_numeric and column.is_cut)
    label = "My own threshold" if is_numeric else "My own groups"
    is_own = is_cut or st.toggle(label, not has_best, key=f"own_{key}")
    above, last_line = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    if is_own and is_numeric:
        with above:
            cut = _threshold(column, own, key, name, weights, last_line)
        chosen = structs.replace(edit, cuts=(cut,))
        if own is not None:
            chosen = MoveThreshold(edit.at, edit.column, cut)
    else:
        with above:
            chosen = edit = _groups(column, edit, key) if is_own else edit
        if is_own and not edit.groups:
            return
        trial = replace(column, given=forced_split(column.method, cases, edit))
        labels = [condition.label(3) for condition in trial.conditions]
        above.html(markup.branches(labels, preview(trial).in_rows(weights), name))
    tip = "The new branches are leaves." if own is None else "The splits below it are kept."
    # Not a callback, which would miss a threshold that arrives together with the click.
    if last_line.button("Split here", type="primary", icon=":material/call_split:", help=tip):
        ask_for_edit(work, chosen)


def _column(work: Work, why: Explanation) -> int:
    """One of the ranked columns, at first the node's own."""
    names = {candidate.feature: candidate.name for candidate in why.candidates}
    own = list(names).index(why.feature) if why.node.split else 0
    key = f"force_{work.key}_{why.node.id}"
    return st.selectbox("Split on", names, own, format_func=names.__getitem__, key=key)


@dataclass
class _Typed:
    """What was last typed. Each `turn` has a new slider, which starts there."""

    cut: float | None = None
    turn: int = 0

    def take(self, cut: float | None) -> None:
        self.cut, self.turn = cut, self.turn + 1


def _threshold(
    column: ColumnWork,
    own: float | None,
    key: str,
    score_name: str,
    weights: Floats,
    beside: DeltaGenerator,
) -> float:
    """A slider and a box that show one threshold: at first the node's `own`, or else the best."""
    best = column.conditions[0].high if column.is_cut and column.conditions else None
    typed = memo("typed threshold", key, _Typed)
    wanted = tuple(cut for cut in (best, own, typed.cut) if cut is not None)
    stops = memo("thresholds", (key, wanted), lambda: thresholds(column, wanted))
    if not stops:
        raise UserError(f"{column.column.name} has no two different values here.")
    cuts = list(stops)
    start = next((cuts.index(cut) for cut in wanted[::-1] if cut in stops), len(cuts) // 2)
    texts = [column.column.text(cut) for cut in cuts]
    views = [
        markup.branches(
            [f"≤ {text}", f"> {text}", "missing"][: len(seen.weights)],
            seen.in_rows(weights),
            score_name,
        )
        for text, seen in zip(texts, stops.values(), strict=True)
    ]
    data = {"views": views, "texts": texts, "start": start}
    moved = element("threshold")(
        key=f"cut_{key}_{typed.turn}", data=data, on_stop_change=lambda: None
    )
    is_moved = moved.get("stop") in range(len(cuts))
    is_typed = typed.cut is not None and not is_moved
    cut = typed.cut if is_typed else cuts[moved["stop"] if is_moved else start]
    assert cut is not None
    with beside:
        _box(column.column, cut, f"typed_{key}", typed.take)
    if cut not in stops:
        raise UserError("That threshold would send every row down the same branch.")
    return cut


def _box(column: Column, cut: float, key: str, take: Callable[[float | None], None]) -> None:
    def take_day(day: date | None) -> None:
        take(None if day is None else pd.Timestamp(day).timestamp())

    def take_time(text: str) -> None:
        seconds = encode_column(pd.Series([text.strip()]), column)[0]
        if text.strip() and not np.isfinite(seconds):
            raise UserError(f"Type a time such as {column.text(cut)}.")
        take(float(seconds) if text.strip() else None)

    if column.is_date:
        day = date(1970, 1, 1) + timedelta(seconds=cut)
        bound(
            st.date_input,
            "Or pick a date",
            day,
            key,
            take_day,
            min_value=date.min,
            max_value=date.max,
        )
    elif column.is_time:
        bound(st.text_input, "Or type a time", column.text(cut), key, take_time)
    else:
        bound(st.number_input, "Or type a threshold", cut, key, take, format="%g")


def _groups(column: ColumnWork, edit: ForceSplit, key: str) -> ForceSplit:
    """One list of values after another, until one is left empty. The rest share a last branch."""
    present = np.unique(column.values[~np.isnan(column.values)])[:_MOST_LEVELS_LISTED]
    left = [column.column.levels[int(level)] for level in present]
    titles = dict(zip(column.column.levels, column.column.level_titles, strict=True))
    groups: list[tuple[str, ...]] = []
    while len(left) > 1 and not (groups and column.method.is_binary):
        label = f"Branch {len(groups) + 1}"
        hint = "All the other values" if groups else "Choose values"
        chosen = st.multiselect(
            label, left, format_func=titles.__getitem__, key=f"{label}_{key}", placeholder=hint
        )
        if not chosen:
            break
        groups.append(tuple(chosen))
        left = [level for level in left if level not in chosen]
    return structs.replace(edit, groups=tuple(groups))
