"""The Save & export page."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from dtcore.errors import UserError
from dtcore.export.formats import FORMATS, sql_format
from dtcore.export.sql.dialects import DIALECTS, Dialect
from dtcore.export.sql.query import TABLE
from dtcore.report.full import to_report
from dtcore.saving.project import Project, load, save
from dtcore.study.work import Work, digest
from dtcore.ui import feedback, pages, reminders
from dtcore.ui.feedback import guard, progress
from dtcore.ui.markdown import plain
from dtcore.ui.pages.compare import lineup
from dtcore.ui.session import current_model, memo, workspace
from dtcore.ui.widgets import download, drop_box
from dtcore.workspace import opening

_MOST_LEAVES_PREVIEWED = 2_000
_MOST_LINES_PREVIEWED = 400
_MOST_CELLS_UNASKED = 1_000_000
_LANGUAGES = {"python": "python", "sql": "sql", "dot": "dot", "pmml": "xml"}


def render() -> None:
    above = st.container()
    keep, hand_in, reopen = st.columns(3, border=True)
    with reopen, guard():
        _open()
    try:
        shown = current_model()
    except UserError as error:
        keep.warning(plain(error), icon=":material/info:")
        return
    if shown.work:
        with above:
            reminders.of_saved_work(shown.work)
    state = workspace().state
    key = shown.key, state.setup, state.contenders, state.contenders_beside
    project = memo("project", key, workspace().to_save)
    stem = f"{Path(project.data_name).stem}-{project.options.algorithm.replace('.', '')}"
    with keep:
        st.markdown("##### Save your work")
        rows = "It holds none of your rows."
        if project.table is not None:
            rows = "It also holds the table that you pasted or changed, since no file does."
        st.caption(
            f"The model with its settings and edits, to open later or to score new files. {rows}"
        )
        download(
            "Save model", f"{stem}.json", partial(save, project), "application/json", type="primary"
        )
    with hand_in:
        st.markdown("##### Hand in a report")
        work = shown.work
        rest = "" if work else " Upload the data to add the calculations."
        st.caption(
            f"One web page that works offline: the findings, the tree and its segments.{rest}"
        )
        place = st.container()
    with guard():
        _exports(project, stem)
    with place, guard():  # last, since it may take a while
        _report(project, work, f"{stem}.html")


def _report(project: Project, work: Work | None, name: str) -> None:
    """Built before the click: Streamlit gives a download's own work only three minutes."""
    rivals = tuple(lineup.settings()) if work else ()
    key = digest(work and work.key, workspace().state.setup, rivals)
    wanted: dict[str, bool] = workspace().draft("report wanted", key, dict)
    if work and work.dataset.train.values.size > _MOST_CELLS_UNASKED and not wanted:
        st.button("Build the report", on_click=wanted.update, kwargs={"is": True})
        return
    with st.spinner("Building the report"), progress() as report:
        text = memo(
            "report",
            key,
            lambda: to_report(project, work, report, False, rivals, workspace().cached),
        )
    download("Download report", name, lambda: text, "text/html")


def _open() -> None:
    st.markdown("##### Open saved work")
    st.caption(
        "You can view the tree and make predictions without the original data. "
        "Upload that too, to edit and compare."
    )

    def take(files: list[tuple[str, bytes]]) -> None:
        load(files[0][1], files[0][0])  # only saved work is taken here
        feedback.say(opening.open_files(workspace(), files))

    if drop_box("Saved model", "saved", take, label_visibility="collapsed"):
        pages.go_to("Tree")


def _exports(project: Project, stem: str) -> None:
    st.markdown("##### Use the model elsewhere")
    name = st.segmented_control(
        "Format",
        list(FORMATS),
        format_func=lambda name: FORMATS[name].title,
        default="text",
        required=True,
        key="export_format",
        label_visibility="collapsed",
        persist_state="session",
    )
    database = _database(project) if name == "sql" else None
    form = sql_format(*database) if database else FORMATS[name]
    is_large = project.model.n_leaves > _MOST_LEAVES_PREVIEWED
    if is_large and not st.toggle("Write it out (this model is large, so that takes a moment)"):
        return
    text = memo("export", (project, name, database), lambda: form.write(project))
    with st.container(horizontal=True, vertical_alignment="center"):
        download(f"Download {form.title}", f"{stem}.{form.extension}", lambda: text, form.mime)
        st.caption(plain(form.use))
    if caution := form.caution(project):
        st.warning(plain(caution), icon=":material/info:")
    lines = text.split("\n", _MOST_LINES_PREVIEWED)
    language = _LANGUAGES.get(name)
    if len(lines) > _MOST_LINES_PREVIEWED:
        st.caption(f"These are the first {_MOST_LINES_PREVIEWED} lines. The download has them all.")
    shown = "\n".join(lines[:_MOST_LINES_PREVIEWED])
    st.code(shown, language, height=440 if len(lines) > 20 else "content")


def _database(project: Project) -> tuple[Dialect, str, bool, bool]:
    """The dialect, the table, and whether to add probabilities and segments."""
    kept: dict[str, Any] = {"persist_state": "session"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = st.selectbox(
            "Database",
            list(DIALECTS),
            format_func=lambda key: DIALECTS[key].title,
            key="export_dialect",
            width=200,
            **kept,
        )
        table = st.text_input("Table", placeholder=TABLE, key="export_table", width=220, **kept)
        has_classes = not project.model.schema.is_regression
        chances = has_classes and st.checkbox("Add probabilities", key="export_chances", **kept)
        segments = st.checkbox("Add the segment", key="export_segments", **kept)
    return DIALECTS[key], table.strip() or TABLE, chances, segments
