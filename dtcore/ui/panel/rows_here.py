"""The Rows tab: the rows that reach the node."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.encoding import level_text
from dtcore.data.spreadsheet import to_csv
from dtcore.explain.blanks import unmet
from dtcore.explain.node_rows import reaching, with_shares
from dtcore.formatting import free_name
from dtcore.model.models import Node
from dtcore.study.work import Work
from dtcore.ui import cell_editor
from dtcore.ui.session import act, with_redraw, workspace
from dtcore.ui.widgets import download
from dtcore.workspace import preparing

_SHOWN = 500
_NONE = "No test rows reach this node."


def render(work: Work, node: Node) -> None:
    if cell_editor.is_wanted():
        cell_editor.render()
        return
    dataset = work.dataset
    sets = {"Training": (dataset.train, dataset.train_rows, work.reading)}
    name = "Training"
    if dataset.test is not None:
        sets["Test"] = dataset.test, dataset.test_rows, work.test_reading or work.reading
        name = st.radio("Rows", sets, key="rows_of", horizontal=True, label_visibility="collapsed")
    if name == "Test" and dataset.counted:
        _from_source(work, node)
        return
    table, positions, reading = sets[name]
    reached, shares = reaching(node, table)
    if not len(reached):
        st.caption(_NONE)
        return
    rows = positions[reached]
    first = reading.frame.iloc[rows[:_SHOWN]].set_axis(reading.lines[rows[:_SHOWN]])
    reasons = unmet(node, table, reached[:_SHOWN])
    _show(work, first.rename_axis("line"), shares[:_SHOWN], reasons)
    if len(rows) > _SHOWN:
        them = "all that the sample has" if reading.sampled else "them all"
        st.caption(f"The first {_SHOWN} are shown. The download has {them}.")
    with st.container(horizontal=True):
        download(
            f"Download {formatting.plural(len(rows), 'row')}",
            f"{name.lower()}-rows.csv",
            lambda: to_csv(with_shares(reading.cells.iloc[rows], shares)),
        )
        if node.id and not (reading.sampled or work.imported):
            tip = "Its rule becomes a filter, which the Data page can remove."
            keep = with_redraw(act(preparing.keep_rows_of, node))
            st.button("Grow a tree of only these rows", help=tip, on_click=keep)


def _from_source(work: Work, node: Node) -> None:
    place, controls = st.container(), st.container(horizontal=True, vertical_alignment="center")
    controls.markdown("Page", width="content")
    key = f"page_{work.key}_{node.id}"
    number = controls.number_input("Page", 1, key=key, width=130, label_visibility="collapsed")
    with place:
        page = workspace().page_at(work, node, (number - 1) * _SHOWN, _SHOWN)
        if page is None:
            st.caption(_NONE if number == 1 else "There are no more rows.")
            return
        _show(work, page.frame, page.shares, ())
    with controls:
        download(
            f"Download these {formatting.plural(len(page.frame), 'row')}",
            "test-rows.csv",
            lambda: to_csv(with_shares(page.cells, page.shares)),
        )


def _show(work: Work, rows: pd.DataFrame, shares: Floats, reasons: Sequence[str]) -> None:
    rows = rows[[work.target, *(column for column in rows.columns if column != work.target)]]
    for column in rows.select_dtypes("timedelta"):  # the grid would say "17 hours"
        rows[column] = rows[column].map(level_text, na_action="ignore")
    shown = with_shares(rows, shares)
    if any(reasons):
        shown.insert(0, free_name("outside the rule", shown.__contains__), list(reasons))
    height, has_no_lines = min(35 * len(shown) + 38, 350), bool(work.reading.sampled)
    st.dataframe(shown, height=height, placeholder="", hide_index=has_no_lines)
