"""The home page: a line of results, then the tree with the selected node's panel beside it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from dtcore.charts import model_charts
from dtcore.errors import UserError
from dtcore.saving.project import Project
from dtcore.study.work import Work
from dtcore.ui import cell_editor, figures, panel, reminders, results_line, tab
from dtcore.ui.feedback import guard
from dtcore.ui.markdown import plain
from dtcore.ui.panel import stability, stepping
from dtcore.ui.session import current_work, fragment, segments, workspace
from dtcore.ui.tree_view import tree_view
from dtcore.viewer.scene import Overlay
from dtcore.workspace import retyping
from dtcore.workspace.workspace import MAIN_CHART


def render() -> None:
    if project := workspace().saved():
        _saved(project)
        return
    try:
        work = current_work()
    except UserError as error:
        if not retyping.is_changed(workspace()):
            reminders.of_edits(None)
            raise
        st.warning(plain(error), icon=":material/info:")
        cell_editor.render()  # so that the change can be typed back
        return
    with st.container():
        reminders.of_edits(work)
        reminders.of_saved_work(work)
        finish_results = results_line.render(work)
    _explorer(work)
    _size_curve(work)
    finish_results()


@fragment
def _explorer(work: Work) -> None:
    """A click reruns only this."""
    with st.container(key="explorer"):
        chart, beside = st.columns([3, 2])
        is_stepping = stepping.is_on(work)
        start = (
            partial(stepping.start, work) if stepping.can_step(work) and not is_stepping else None
        )
        work, trial = stepping.shown(work), workspace().trial(len(work.fit.trees))
        # Without a subject, each step's tree is fitted afresh.
        subject = None if is_stepping else f"{work.base_key} {trial}"
        with chart:
            model, overlay = work.fit.trees[trial], stepping.overlay(work, trial)
            numbers = () if is_stepping else segments(work.fit.model)
            overlay = replace(overlay, counted=work.dataset.counted, segments=numbers)
            overlay = stability.marked(work, overlay)
            node = tree_view(model, MAIN_CHART, None, overlay, subject, start)
        own = panel.of_work(work, model)
        with beside.container(key="panel"), guard():
            panel.render(work, own, node)
        tab.keep("explorer")
        own.send_ahead()


def _saved(project: Project) -> None:
    with st.container():
        reminders.of_edits(None)
        results_line.render_saved(project)
    _stored_explorer(project)


@fragment
def _stored_explorer(project: Project) -> None:
    model = project.trees[workspace().trial(len(project.trees))]
    with st.container(key="explorer"):
        chart, beside = st.columns([3, 2])
        with chart:
            node = tree_view(model, MAIN_CHART, None, Overlay(segments=segments(project.model)))
        own = panel.of_saved(model)
        with beside.container(key="panel"), guard():
            own.show(node)
        tab.keep("explorer")
        own.send_ahead()


def _size_curve(work: Work) -> None:
    if curve := work.learned.curve:
        with st.columns(2)[0]:
            st.markdown("**How the size was chosen**")
            st.caption(curve.sentence)
            figures.show(model_charts.size_curve(curve), "size curve")
