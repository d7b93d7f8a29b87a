"""Opening saved work in the app, alone or with its data."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from dtcore import formatting, reopening
from dtcore.errors import UserError
from dtcore.learn.fitting import Fit
from dtcore.project import Project, is_saved_work
from dtcore.samples import SAMPLES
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
    """Turn to an uploaded file: saved work, the data of the saved work that is open, or a table."""
    before, waiting = state.source(), _project()
    state.set_source(file)
    if project := _project():
        samples = [Source.of_sample(s) for s in SAMPLES if s.file == project.data_name]
        tables = [] if is_saved_work(before.data) else [before]
        for table in (*tables, *samples):
            if _join(_Opened(file, project, table), only_if_same=True):
                break
    elif waiting and not is_saved_work(file.data):
        _join(_Opened(before, waiting, file), only_if_same=False)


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
    edits = f", with {formatting.counted(len(project.edits), 'edit')}" * bool(project.edits)
    st.markdown(
        f"**A saved {project.options.title} model**{edits}. It predicts {plain(project.target)}, "
        f"and learned from {formatting.counted(project.n_train, 'row')} of "
        f"{plain(project.data_name)}."
    )
    st.caption("Upload that table above to see why each split won, compare and edit.")


def _project() -> Project | None:
    """A damaged file counts as none here. The page says what is wrong with it."""
    with suppress(UserError):
        return state.saved()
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
    state.set_source(table)
    data = session().data
    data.read_options, data.target, data.holdout = options, project.target, project.holdout
    data.regression, st.session_state["opened"] = project.options.regression, opened
    state.set_options(project.options)
    state.memo("reading", (table, options), lambda: reading)
    return True
