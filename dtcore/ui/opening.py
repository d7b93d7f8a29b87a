"""Opening saved work in the app, alone or with its data."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from dtcore import formatting
from dtcore.errors import UserError
from dtcore.learn.fitting import Fit
from dtcore.samples import SAMPLES
from dtcore.saving import reopening
from dtcore.saving.project import Project, is_saved_work, load
from dtcore.ui import editing, state
from dtcore.ui.feedback import Report
from dtcore.ui.session import Source, session
from dtcore.ui.state import Problem, Work
from dtcore.ui.text import plain


@dataclass
class _Opened:
    """Saved work and the table that joined it. The rest is known once its tree is grown again."""

    file: Source
    project: Project
    table: Source
    key: str | None = None
    differences: tuple[str, ...] = ()


def take(file: Source) -> None:
    """Turn to an uploaded file: saved work, the data of the saved work that is open, or a table.

    Streamlit may stop a run anywhere, so this can be called again with the same file.
    """
    before, opened = state.source(), st.session_state.get("opened")
    if opened and opened.key is None and file in (opened.file, opened.table):
        candidates = [opened]
    elif project := _project(file):
        samples = [Source.of_sample(s) for s in SAMPLES if s.file == project.data_name]
        at_hand = filter(None, (before, session().taken_out, *samples))
        tables = (table for table in at_hand if not is_saved_work(table.data))
        candidates = [_Opened(file, project, table) for table in tables]
    elif not is_saved_work(file.data) and (project := _project(before)):
        candidates = [_Opened(before, project, file)]
    else:
        candidates = []
    if not any(_join(opened, only_if_same=opened.table != file) for opened in candidates):
        state.set_source(file)


def resume(problem: Problem, learned: Fit, base_key: str, report: Report) -> None:
    """Once the saved tree has been grown again, put its edits back and compare the two."""
    opened = _opened()
    if opened is None or opened.key is not None:
        return
    project = opened.project
    if (learned.options, problem.target) != (project.options, project.target):
        return
    fit, stopped = reopening.edit_again(project, learned, report)
    edits = getattr(fit, "edits", ())
    if edits:
        editing.restore(base_key, learned.options, edits)
    elif editing.timeline(base_key).edits:
        editing.keep(base_key, learned.options, editing.timeline(base_key).then(()))
    found = reopening.differences(project, problem.dataset, fit)
    opened.key, opened.differences = base_key, (*found, *filter(None, [stopped]))


def notice(work: Work) -> None:
    """Says that saved work is back, or how it differs, until a setting changes."""
    opened = _opened()
    if opened is None or opened.key != work.base_key:
        return
    name = plain(opened.file.name)
    if not opened.differences:
        st.toast(f"Opened {name} with its data, {plain(work.reading.name)}.")
        del st.session_state["opened"]
        return
    with st.container(key="left_behind_saved", horizontal=True, vertical_alignment="center"):
        said = plain(" ".join(opened.differences))
        st.warning(f"This tree was grown again with the settings of {name}. {said}")
        if st.button("Show the saved model"):
            state.set_source(opened.file)
            st.rerun()


def describe(project: Project) -> None:
    """In the sidebar, in place of the settings."""
    edits = f", with {formatting.counted(len(project.edits), 'edit')}" if project.edits else ""
    st.markdown(
        f"**A saved {project.options.title} model**{edits}. It predicts {plain(project.target)}, "
        f"and learned from {formatting.counted(project.n_train, 'row')} of "
        f"{plain(project.data_name)}."
    )
    st.caption("Upload that table above to see why each split won, compare and edit.")


def _project(file: Source) -> Project | None:
    """A damaged file counts as none here. The page says what is wrong with it."""
    with suppress(UserError):
        return load(file.data, file.name) if is_saved_work(file.data) else None
    return None


def _opened() -> _Opened | None:
    opened: _Opened | None = st.session_state.get("opened")
    if opened and opened.table != state.source():
        del st.session_state["opened"]
        return None
    return opened


def _join(opened: _Opened, only_if_same: bool) -> bool:
    project, table = opened.project, opened.table
    try:
        reading, options = reopening.read_again(project, table.data, table.name)
        if only_if_same and not reopening.is_same_data(
            project, reopening.split_again(project, reading)
        ):
            return False
    except UserError as error:
        if not only_if_same:
            st.toast(plain(f"Opened {table.name} as a new table. {error}"), duration="long")
        return False
    st.session_state["opened"] = opened
    state.set_source(table)
    data = session().data
    data.read_options, data.target, data.holdout = options, project.target, project.holdout
    data.regression = project.options.regression
    state.set_options(project.options)
    state.memo("reading", (table, options), lambda: reading)
    return True
