"""The Data page: how the file was read, what is asked of it, and how to change either."""

import streamlit as st

from dtcore.data.notices import Notice
from dtcore.data.read import Reading
from dtcore.data.reading.files import first_lines
from dtcore.data.reading.grid import UnevenRows
from dtcore.data.summary import how_read
from dtcore.errors import SourceError, UserError
from dtcore.formatting import plural
from dtcore.ui import question_line
from dtcore.ui.feedback import guard
from dtcore.ui.markdown import plain
from dtcore.ui.pages.data import columns, overrides, prepare, rows
from dtcore.ui.session import act, workspace
from dtcore.workspace import choosing
from dtcore.workspace.workspace import FileNeeded

_NOTES_IN_SIGHT = 3
_MOST_NOTES = 200


def render() -> None:
    file = workspace().state.setup.file
    try:
        reading = workspace().reading()
    except UserError as error:
        if file.kind == "saved work" or isinstance(error, FileNeeded | SourceError):
            raise
        _unreadable(error)
        return
    size = f"{plural(len(reading.frame), 'row')}, {plural(len(reading.columns), 'column')}"
    if reading.sampled:
        size = f"{reading.sampled.plan.n_rows:,} rows. This page shows a sample of {size}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"#### {plain(file.name)} &nbsp; :gray[:small[{size}]]", anchors=False)
        _offer_to_undo()
    how = f"Change how the file is read &nbsp; :gray[{plain(how_read(reading))}]"
    with st.expander(how, icon=":material/tune:", key="how_read"):
        overrides.for_file(reading)
    question = None
    with st.container(key="asked", gap="xsmall"), guard():
        question = workspace().roles()
        _question()
    if not (reading.sampled or workspace().state.setup.imported):
        prepare.render(reading, question.target if question else None)
    _notes(reading)
    columns.render(reading, question)
    rows.render(reading)


def _question() -> None:
    asked = workspace().problem().asked
    with st.container(key="question", horizontal=True, vertical_alignment="center"):
        question_line.sentence(asked.sentence)
        question_line.other_targets(workspace().problem())
    for number, notice in enumerate(asked.notices):
        question_line.notice(notice, f"data_{number}")


def _offer_to_undo() -> None:
    if choosing.has_overrides(workspace()):
        tip = "Guess again how to read the file and use its columns. The target and split stay."
        undo = act(choosing.guess_again)
        st.button("Undo all my changes", help=tip, on_click=undo, icon=":material/undo:")


def _unreadable(error: UserError) -> None:
    setup = workspace().state.setup
    st.markdown(f"#### {plain(setup.file.name)}", anchors=False)
    st.warning(plain(error), icon=":material/info:")
    if isinstance(error, UnevenRows):
        leave_out = act(choosing.use_rows, error.lines, False)
        st.button(f"Leave out {plural(len(error.lines), 'line')}", on_click=leave_out)
    with st.container(border=True):
        st.caption("If the file is right and a guess is wrong, set it here.")
        overrides.for_file(None)
        _offer_to_undo()
    if setup.file.kind == "source":
        return
    if start := first_lines(workspace().data(setup.file), setup.read_options.encoding):
        st.markdown("**How the file starts**")
        st.code(start, language=None, line_numbers=True)


def _notes(reading: Reading) -> None:
    notes = [Notice(note) for note in reading.notes[:_MOST_NOTES]]
    with st.container(key="read_notes", gap="xsmall"):
        for number, note in enumerate(notes[:_NOTES_IN_SIGHT]):
            question_line.notice(note, f"read_{number}")
        if rest := notes[_NOTES_IN_SIGHT:]:
            with st.expander(f"{len(reading.notes) - _NOTES_IN_SIGHT:,} more on how it was read"):
                st.markdown("\n".join(f"- {plain(note.text)}" for note in rest))
                if len(reading.notes) > _MOST_NOTES:
                    st.caption("`dtcore describe` lists the rest.")
