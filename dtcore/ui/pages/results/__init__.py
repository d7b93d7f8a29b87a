"""The Results page: what the tree found, how well it holds, and whom to act on."""

import streamlit as st

from dtcore.results import Findings
from dtcore.ui import question_line, reminders
from dtcore.ui.feedback import guard
from dtcore.ui.pages.results import cut_off, overview, rules, segments
from dtcore.ui.rule_markup import load_styles
from dtcore.ui.session import current_model, memo, workspace
from dtcore.ui.widgets import bound, file_key, open_tab
from dtcore.workspace import actions
from dtcore.workspace.workspace import Shown


def render() -> None:
    load_styles()
    current = current_model()
    if current.work:
        with st.container(key="headline"):
            reminders.of_saved_work(current.work)
            question_line.with_notices(current.work)
    found = _findings(current)
    parts = {"Overview": overview, "Segments": segments, "Cut-off": cut_off, "Rules": rules}
    if found.position is None or not current.work:
        del parts["Cut-off"]
    with st.container(key="results_tabs"):
        position, tab = open_tab("results", list(parts))
        part = list(parts.values())[position]
        with st.container(key="results_class", horizontal=True, vertical_alignment="center"):
            if found.position is not None and part is not rules:
                _choose_class(found)
    with tab, guard():
        part.render(current, found)


def _findings(current: Shown) -> Findings:
    setup, work = workspace().state.setup, current.work

    def find() -> Findings:
        if work:
            return work.findings()
        return workspace().project(setup.file).findings(setup.focus)

    return memo("findings", (current.key, setup.focus), find)


def _choose_class(found: Findings) -> None:
    schema = found.model.schema
    st.markdown("Class of interest", width="content")
    bound(
        st.selectbox,
        "Class of interest",
        schema.classes[found.position or 0],
        file_key("focus", found.model.schema.target.name),
        lambda label: actions.change_focus(workspace(), label=label, top=None),
        options=schema.classes,
        format_func=dict(zip(schema.classes, schema.class_titles, strict=True)).get,
        label_visibility="collapsed",
        width=170,
    )
