"""The question above every result, and the notices on it, each with its remedies."""

import html
from collections.abc import Sequence

import streamlit as st

from dtcore.data.notices import Notice, reading_notes
from dtcore.data.sampling import NOT_COUNTED
from dtcore.data.summary import values_text
from dtcore.formatting import plural, shortened
from dtcore.study.work import Problem, Work
from dtcore.ui import pages
from dtcore.ui.feedback import offer_again
from dtcore.ui.markdown import plain
from dtcore.ui.session import act, workspace
from dtcore.ui.widgets import file_key
from dtcore.workspace import choosing

_MOST_NOTES = 12
_MOST_TARGETS = 100


def render(problem: Problem, folded: Sequence[Notice], offers_targets: bool = False) -> None:
    """The `folded` notices are a click away."""
    asked = problem.asked
    with st.container(key="question", horizontal=True, vertical_alignment="center"):
        with st.container(horizontal=True, vertical_alignment="center"):
            sentence(asked.sentence)
            st.page_link(pages.page("Data"), label="Change", icon="")
            if offers_targets:
                other_targets(problem)
        if notes := [*folded, *_file_notes(problem)]:
            label = plural(len(notes), "note")
            with st.popover(label, icon=":material/info:", type="tertiary"):
                for number, note in enumerate(notes[:_MOST_NOTES]):
                    notice(note, f"note_{number}")
                if len(notes) > _MOST_NOTES:
                    st.caption("The Data page has the rest.")
    is_partly_tested = problem.dataset.is_countable and not problem.dataset.counted
    if isinstance(problem, Work) and is_partly_tested and workspace().querying.halt:
        offer_again(f"{workspace().querying.halt} {NOT_COUNTED}", "Count them all")


def with_notices(problem: Problem) -> None:
    """The line, and under it the first warning."""
    first, rest = first_warning(problem.asked.notices)
    render(problem, rest)
    if first:
        notice(first, "first")


def first_warning(notices: Sequence[Notice]) -> tuple[Notice | None, list[Notice]]:
    first = next((notice for notice in notices if notice.is_warning), None)
    return first, [notice for notice in notices if notice is not first]


def sentence(text: str) -> None:
    st.html(f'<div class="dt-question">{html.escape(text)}</div>', width="content")


def other_targets(problem: Problem) -> None:
    """One click shows every column that could be the target, and one more picks it."""
    names = problem.asked.candidates
    if not (problem.asked.is_unsure and names):
        return
    tip = "The target is a guess."
    folded = st.popover(
        "Predict another column", help=tip, key=file_key("targets"), on_change="rerun"
    )
    if not folded.open:
        return
    with folded, st.container(gap="xsmall", width=560):
        for number, name in enumerate(names[:_MOST_TARGETS]):
            with st.container(horizontal=True, vertical_alignment="center"):
                choose = act(choosing.choose_target, name)
                st.button(plain(name), f"target_{number}", on_click=choose, width=220)
                st.caption(plain(shortened(values_text(problem.reading.frame[name]), 90)))
        if len(names) > _MOST_TARGETS:
            st.caption("The Target box in the sidebar has the rest, and can be searched.")


def notice(note: Notice, key: str) -> None:
    style = "dt-notice dt-warning" if note.is_warning else "dt-notice"
    with st.container(key=f"notice_{key}", horizontal=True, vertical_alignment="center"):
        st.html(f'<div class="{style}">{html.escape(note.text)}</div>', width="content")
        for number, remedy in enumerate(note.remedies):
            apply = act(choosing.apply_remedy, remedy)
            st.button(plain(remedy.label), f"remedy_{key}_{number}", on_click=apply)


def _file_notes(problem: Problem) -> list[Notice]:
    tested = problem.test_reading.notes if problem.test_reading else ()
    own = reading_notes(problem.reading, problem.asked.left_out)
    return list(map(Notice, (*own, *(f"Test file: {note}" for note in tested))))
