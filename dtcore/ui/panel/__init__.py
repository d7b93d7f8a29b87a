"""The selected node's panel: the viewer's own, and the tabs that need the server."""

import streamlit as st

from dtcore.data.sentence import sample_note
from dtcore.model.models import TreeModel
from dtcore.model.regions import numeric_features
from dtcore.study.work import Work
from dtcore.ui import session
from dtcore.ui.feedback import guard
from dtcore.ui.panel import edit, rows_here, stability, stepping
from dtcore.ui.panel.sheet import NodePanel
from dtcore.ui.results_line import weighting
from dtcore.viewer.sheets import Sheets
from dtcore.workspace.workspace import MAIN_CHART


def of_work(work: Work, model: TreeModel) -> NodePanel:
    def sheets() -> Sheets:
        rounding = session.rounding()
        note = " ".join(filter(None, [sample_note(work.dataset), *weighting(work)]))
        return Sheets(
            model,
            work.fit,
            work.dataset.test,
            work.focus_class,
            rounding,
            note,
            counted=work.dataset.counted,
        )

    return NodePanel.kept(MAIN_CHART, (model, work.data_key, work.focus_class), sheets)


def of_saved(model: TreeModel) -> NodePanel:
    focus = session.focus(model)
    return NodePanel.kept(MAIN_CHART, (model, focus), lambda: Sheets(model, focus=focus))


def render(work: Work, panel: NodePanel, node_id: int) -> None:
    node = panel.sheets.model.node(node_id)
    is_stepping = stepping.controls(work)
    tabs = ["Why", "Rows", "Edit", *(["Regions"] if len(numeric_features(node.model)) >= 2 else [])]
    tab = tabs[panel.show(node_id, tabs)]
    if tab == "Why":
        if not node.is_leaf and not work.imported:
            with st.container(key="stability"), guard():
                stability.render(work, panel.sheets.why(node_id))
        return
    with st.container(key="served"), guard():
        if tab == "Rows":
            rows_here.render(work, node)
        elif tab == "Regions":
            from dtcore.ui.panel import regions  # late, as Plotly is slow to import

            regions.render(work, node)
        elif is_stepping:
            st.caption("Press Finish to edit the tree.")
        else:
            edit.render(work, panel.sheets.why(node_id))
