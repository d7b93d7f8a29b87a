"""The Rows tab: the rows that reach the node."""

import streamlit as st

from dtcore import formatting
from dtcore.data.encoding import level_text
from dtcore.data.spreadsheet import to_csv
from dtcore.explain.blanks import unmet
from dtcore.explain.node_rows import reaching, with_shares
from dtcore.model.models import Node
from dtcore.ui import cell_editor
from dtcore.ui.widgets import download
from dtcore.workspace import retyping
from dtcore.workspace.results import Work

_SHOWN = 500


def render(work: Work, node: Node) -> None:
    if retyping.is_small(work.reading) and cell_editor.is_wanted():
        cell_editor.render(work.reading)
        return
    dataset = work.dataset
    sets = {"Training": (dataset.train, dataset.train_rows, work.reading)}
    name = "Training"
    if dataset.test is not None:
        sets["Test"] = dataset.test, dataset.test_rows, work.test_reading or work.reading
        name = st.radio("Rows", sets, key="rows_of", horizontal=True, label_visibility="collapsed")
    table, positions, reading = sets[name]
    reached, shares = reaching(node, table)
    if not len(reached):
        st.caption("No test rows reach this node.")
        return
    rows = positions[reached]
    first = reading.frame.iloc[rows[:_SHOWN]].set_axis(reading.lines[rows[:_SHOWN]])
    for column in first.select_dtypes("timedelta"):  # the grid would say "17 hours"
        first[column] = first[column].map(level_text, na_action="ignore")
    order = [work.target, *(column for column in first.columns if column != work.target)]
    shown = with_shares(first[order], shares[:_SHOWN]).rename_axis("line")
    if any(reasons := unmet(node, table, reached[:_SHOWN])):
        mark = "outside the rule"
        while mark in shown.columns:
            mark += " here"
        shown.insert(0, mark, reasons)
    st.dataframe(shown, height=min(35 * len(shown) + 38, 350), placeholder="")
    if len(rows) > _SHOWN:
        st.caption(f"The first {_SHOWN} are shown. The download has them all.")
    download(
        f"Download {formatting.counted(len(rows), 'row')}",
        f"{name.lower()}-rows.csv",
        lambda: to_csv(with_shares(reading.cells.iloc[rows], shares)),
    )
