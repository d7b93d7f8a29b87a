"""The selected node's panel: its rule and counts, and the tabs below them."""

import streamlit as st

from dtcore.explain import Explanation, explain
from dtcore.explain.history import fate_sentence, history_sections
from dtcore.model.models import Node
from dtcore.ui import reading_aids
from dtcore.ui.feedback import guard
from dtcore.ui.panel import edit, lecture, markup, regions, rows, top, why
from dtcore.ui.session import memo
from dtcore.ui.widgets import open_tab
from dtcore.workspace.results import Work

_EXPLANATIONS_KEPT = 4


def render(work: Work, trial: int, node_id: int) -> None:
    node = work.fit.trees[trial].node(node_id)
    is_lecture = lecture.controls(work)
    st.html(top.counts(work, node))

    def explanation() -> Explanation:
        return memo("why", node, lambda: explain(work.fit, node_id, trial), _EXPLANATIONS_KEPT)

    def editor() -> None:
        if is_lecture:
            st.caption("Press Finish to edit the tree.")
        else:
            edit.render(work, explanation())

    drawers = {
        "Why": lambda: why.render(work, explanation()),
        "Rows": lambda: rows.render(work, node),
        "Edit": editor,
    }
    if regions.are_possible(node.model):
        drawers["Regions"] = lambda: regions.render(work, node)
    position, tab = open_tab("panel", list(drawers))
    with tab, guard():
        list(drawers.values())[position]()


def render_stored(node: Node) -> None:
    """What a model can say of a node without its data."""
    lead = markup.lead(fate_sentence(node), ["Open the data too, to see why each split won."])
    header = markup.header(node, focus=reading_aids.focus(node.model))
    st.html(header + lead + markup.sections(history_sections(node)))
