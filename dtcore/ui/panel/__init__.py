"""The selected node's panel: its rule and counts, and the Why, Rows and Edit tabs."""

import streamlit as st

from dtcore.explain import Explanation, explain
from dtcore.explain.history import fate_sentence, history_sections
from dtcore.model.models import Node
from dtcore.ui.feedback import guard
from dtcore.ui.panel import edit, lecture, markup, rows, top, why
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

    if is_lecture:
        why.render(work, explanation())
        return
    position, tab = open_tab("panel", ["Why", "Rows", "Edit"])
    drawers = (
        lambda: why.render(work, explanation()),
        lambda: rows.render(work, node),
        lambda: edit.render(work, explanation()),
    )
    with tab, guard():
        drawers[position]()


def render_stored(node: Node) -> None:
    """What a model can say of a node without its data."""
    lead = markup.lead(fate_sentence(node), ["Open the data too, to see why each split won."])
    st.html(markup.header(node) + lead + markup.sections(history_sections(node)))
