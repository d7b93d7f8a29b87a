"""The Save & export page."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtcore.errors import UserError
from dtcore.export.formats import FORMATS, sql_format
from dtcore.export.sql.dialects import DIALECTS
from dtcore.export.sql.query import TABLE
from dtcore.export.sql.syntax import Dialect
from dtcore.report.documents import DOCUMENTS
from dtcore.report.full import to_report
from dtcore.report.methods import to_methods
from dtcore.report.summary import Summary
from dtcore.saving.project import Project, load, save
from dtcore.study.reproducing import command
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
_MOST_CELLS_UNASKED = 300_000
_LANGUAGES = {"python": "python", "sql": "sql", "dot": "dot", "pmml": "xml"}


def render() -> None:
    above = st.container()
    yours, readers, colleagues = st.columns(3, border=True)
    yours.markdown("##### For you, later", anchors=False)
    saving = yours.container()
    with yours, guard():
        _open()
    try:
        shown = current_model()
    except UserError as error:
        saving.warning(plain(error), icon=":material/info:")
        return
    if work := shown.work:
        with above:
            reminders.of_saved_work(work)
    state = workspace().state
    key = shown.key, state.setup, state.contenders, state.contenders_beside
    project = memo("project", key, workspace().to_save)
    stem = f"{Path(project.data_name).stem}-{project.options.algorithm.replace('.', '')}"
    cache = workspace().cached

    def offer(label: str, name: str) -> None:
        own = DOCUMENTS[name]
        download(
            label,
            stem + own.ending,
            lambda: own.write(Summary.of(project, work, None, cache)),
            own.mime,
        )

    with saving:
        rows = "It holds none of your rows."
        if project.table is not None:
            rows = "It also holds the table that you pasted or changed, since no file does."
        st.caption(f"The model with its settings and edits. {rows}")
        download(
            "Save model", f"{stem}.json", partial(save, project), "application/json", type="primary"
        )
    with colleagues:
        st.markdown("##### For a colleague", anchors=False)
        scoring = ", and a sheet that scores the rows that they paste into it"
        scoring *= shown.model.is_one_tree
        st.caption(f"An Excel workbook with the summary and the segments{scoring}.")
        offer("Download workbook", "xlsx")
    with readers:
        st.markdown("##### For a manager or a teacher", anchors=False)
        st.caption("The findings, the tree and how far to trust it, on one page to print.")
        offer("Download summary", "summary")
        rest = "" if work else " Upload the data to add the calculations."
        st.caption(f"Everything, as one web page that works offline.{rest}")
        place = st.container()
    with guard():
        _exports(project, work, stem)
    with place, guard():  # last, since it may take a while
        _report(project, work, f"{stem}.html")


def _report(project: Project, work: Work | None, name: str) -> None:
    """A large one is built before the click: Streamlit gives a download only three minutes."""
    rivals, cache = tuple(lineup.settings()) if work else (), workspace().cached
    build = partial(to_report, project, work, rivals=rivals, cache=cache)
    if not work or work.dataset.train.values.size <= _MOST_CELLS_UNASKED:
        download("Download report", name, build, "text/html")
        return
    key = digest(work.key, workspace().state.setup, rivals)
    wanted: dict[str, bool] = workspace().draft("report wanted", key, dict)
    if not wanted:
        st.button("Build the report", on_click=wanted.update, kwargs={"is": True})
        return
    with st.spinner("Building the report"), progress() as report:
        text = memo("report", key, lambda: build(report))
    download("Download report", name, lambda: text, "text/html")


def _open() -> None:
    def take(files: list[tuple[str, bytes]]) -> None:
        load(files[0][1], files[0][0])  # only saved work is taken here
        feedback.say(opening.open_files(workspace(), files))

    tip = (
        "You can view the tree and make predictions without the original data. Upload that too, "
        "to edit and compare."
    )
    if drop_box("Open a saved model", "saved", take, help=tip):
        pages.go_to("Tree")


def _exports(project: Project, work: Work | None, stem: str) -> None:
    st.markdown("##### For a paper or a developer", anchors=False)
    titles = {"methods": "Methods paragraph"} | (
        {"command": "Command that reproduces it"} if work else {}
    )
    titles |= {name: form.title for name, form in FORMATS.items()}
    top = st.container(horizontal=True, vertical_alignment="center")
    name = top.selectbox(
        "Format",
        list(titles),
        list(titles).index("text"),
        format_func=titles.__getitem__,
        key="export_format",
        label_visibility="collapsed",
        persist_state="session",
        width=260,
    )
    if name == "methods":
        with progress() as report:
            text = to_methods(Summary.of(project, work, report, workspace().cached))
        top.caption(
            "Made from your settings and figures. Copy it, and check it against your study."
        )
        st.code(text, None, wrap_lines=True)
    elif name == "command" and work:
        choices, is_typed = workspace().state.setup.choices, project.table is not None
        text, needs_saved = command(work, choices, f"{stem}.json", is_typed)
        first = "Press Save model first. " if needs_saved else ""
        top.caption(f"{first}Run it in the folder that has the files, for exactly this tree.")
        st.code(text, "bash", wrap_lines=True)
    else:
        _code(project, name, stem, top)


def _code(project: Project, name: str, stem: str, top: DeltaGenerator) -> None:
    database = _database(project) if name == "sql" else None
    form = sql_format(*database) if database else FORMATS[name]
    is_large = project.model.n_leaves > _MOST_LEAVES_PREVIEWED
    if is_large and not st.toggle("Write it out (this model is large, so that takes a moment)"):
        return
    text = memo("export", (project, name, database), lambda: form.write(project))
    with top:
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
