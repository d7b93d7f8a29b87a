"""Which table: an upload, an earlier one, a sample, or saved work in its place."""

import html
from collections.abc import Callable
from functools import partial

import streamlit as st

from dtcore.errors import UserError
from dtcore.formatting import free_name, plural
from dtcore.samples import SAMPLES, Sample
from dtcore.saving.project import Project
from dtcore.ui import feedback
from dtcore.ui.markdown import plain
from dtcore.ui.session import workspace
from dtcore.ui.widgets import bound, drop_box
from dtcore.workspace import actions, opening
from dtcore.workspace.state import File

_HELP = (
    "CSV, Excel, ARFF, Parquet, SPSS, Stata or SAS, with a row for each case; or a saved model. "
    "It stays on this computer."
)


def choose() -> None:
    with st.container(key="your_table"):
        take = partial(_open, opening.open_files)
        if drop_box("Your table", "upload", take, help=_HELP, accept_multiple_files=True):
            st.rerun()
        if st.button("Paste", key="paste", icon=":material/content_paste:"):
            _paste()
    file, tables = workspace().state.setup.file, _tables()
    shown = next(name for name, table in tables.items() if table in (file, file.sample))
    bound(
        st.selectbox,
        "Data",
        shown,
        "data",
        lambda name: actions.choose_table(workspace(), tables[name]),
        options=list(tables),
    )
    about = st.empty()
    if sample := file.sample:
        lesson, credit = html.escape(sample.lesson), html.escape(sample.credit)
        about.html(f'<div class="dt-sample">{lesson} <small>{credit}</small></div>')


def describe_saved(project: Project) -> None:
    """In place of the settings."""
    edits = f", with {plural(len(project.edits), 'edit')}" if project.edits else ""
    st.markdown(
        f"**A saved {project.options.title} model**{edits}. It predicts {plain(project.target)}, "
        f"and learned from {plural(project.n_train, 'row')} of {plain(project.data_name)}."
    )
    st.caption("Upload that table above to see why each split won, compare and edit.")


@st.dialog("Paste a table", width="medium")
def _paste() -> None:
    with st.form("paste_form", border=False):
        text = st.text_area(
            "Rows from a spreadsheet, a PDF or the keyboard, with the column names on top",
            height=320,
            placeholder="Outlook, Windy, Play\nsunny, no, yes\nrainy, yes, no",
            key="pasted",
        )
        st.caption("It is kept with this browser tab, and in the model if you save it.")
        if st.form_submit_button("Use this table", type="primary") and text.strip():
            _open(opening.open_pasted, text)
            st.rerun()


def _open(action: Callable[..., str], given: object) -> None:
    try:
        feedback.say(action(workspace(), given))
    except UserError as error:
        feedback.say(str(error), is_warning=True)


def _tables() -> dict[str, File | Sample]:
    tables: dict[str, File | Sample] = {}
    for file in workspace().own_files():
        tables[free_name(f"{file.name} (yours)", tables.__contains__)] = file
    return tables | {sample.title: sample for sample in SAMPLES}
