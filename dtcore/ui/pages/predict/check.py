"""Whether the model still holds on the file that is scored."""

import html

import numpy as np
import streamlit as st

from dtcore.charts import model_charts
from dtcore.data.read import Reading
from dtcore.model.wording import PROSE
from dtcore.predict.check import Check
from dtcore.predict.checking import check, rate_name, segment_table, verdict
from dtcore.ui import figures
from dtcore.ui.panel import markup
from dtcore.ui.session import memo, workspace
from dtcore.workspace.workspace import Shown

_MOST_DRAWN = 12
_MOST_LISTED = 300


def render(current: Shown, reading: Reading) -> None:
    key = current.key, reading, workspace().state.setup.focus.label
    found = memo("check", key, lambda: check(workspace().to_save(), [reading]))
    lead, *more = map(html.escape, verdict(found))
    st.html(f'<div class="dt-overview"><p>{lead}</p><p>{" ".join(more)}</p></div>')
    _chart(found)
    folded = st.expander("Every segment, before and now", key="checked", on_change="rerun")
    if folded.open:
        folded.html(markup.table(segment_table(found)[: _MOST_LISTED + 1]))
        if len(found.segments) > _MOST_LISTED:
            folded.caption(f"These are the first {_MOST_LISTED}. `dtcore check` lists them all.")


def _chart(found: Check) -> None:
    """Of many segments, those that failed and then the largest."""
    segments, (before, now) = found.segments, found.shares
    shown = np.lexsort((-np.maximum(before, now), ~found.failed))[:_MOST_DRAWN]
    shown = shown[np.argsort(segments.numbers[shown])]
    marks = np.where(found.failed, "(changed) ", "")
    names = [f"{segments.numbers[k]}. {marks[k]}{segments.premise(k, PROSE)}" for k in shown]
    panels = {"Share of the rows": (before[shown], now[shown], ".0%")}
    if found.has_target:
        name, (before, now) = rate_name(found), found.rates
        number = "" if segments.position is None else ".0%"
        panels[name[0].upper() + name[1:]] = before[shown], now[shown], number
    figures.show(model_charts.before_and_now(names, panels), "before and now")
    if len(segments) > len(shown):
        st.caption(f"{len(shown)} of the {len(segments):,} segments are drawn.")
