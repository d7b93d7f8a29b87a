"""The home page: a line of results, then the tree with the selected node's panel beside it."""

import streamlit as st

from dtcore.errors import UserError
from dtcore.model.models import TreeModel
from dtcore.saving.project import Project
from dtcore.ui import editing, headline, opening, panel, results, state
from dtcore.ui.feedback import guard
from dtcore.ui.panel import lecture, top
from dtcore.ui.session import session
from dtcore.ui.state import Work
from dtcore.ui.tree_view import tree_view


def render() -> None:
    if project := state.saved():
        _saved(project)
        return
    try:
        work = state.work()
    except UserError:
        editing.offer_left_behind(None)
        raise
    with st.container():
        editing.offer_left_behind(work)
        opening.notice(work)
        headline.render(work)
    _explorer(work)
    results.render(work)


@st.fragment
def _explorer(work: Work) -> None:
    """A click reruns only this."""
    with guard(), st.container(key="explorer"):
        chart, beside = st.columns([3, 2])
        work, trial = lecture.shown(work), session().trial
        overlay, subject = lecture.overlay(work, trial), f"{work.base_key} {trial}"
        with chart:
            node = tree_view(work.fit.trees[trial], state.MAIN_CHART, None, overlay, subject)
        with beside.container(key="panel"), guard():
            panel.render(work, trial, node)
        top.send_ahead(work, trial, node)


def _saved(project: Project) -> None:
    with st.container():
        editing.offer_left_behind(None)
        headline.render_saved(project)
    _stored_explorer(project.trees[session().trial])


@st.fragment
def _stored_explorer(model: TreeModel) -> None:
    with guard(), st.container(key="explorer"):
        chart, beside = st.columns([3, 2])
        with chart:
            node = tree_view(model, state.MAIN_CHART, None)
        with beside.container(key="panel"), guard():
            panel.render_stored(model.node(node))
