"""The Tree page's line of results, and its few notices."""

import html
from dataclasses import astuple

import streamlit as st

from dtcore import formatting
from dtcore.data import notices
from dtcore.data.grid import listed
from dtcore.evaluate.headline import Result, headline
from dtcore.ui import state
from dtcore.ui.session import bound, session
from dtcore.ui.state import Problem, Work
from dtcore.ui.text import plain


def render(work: Work) -> None:
    results = state.memo("headline", work.key, lambda: headline(work.fit, work.dataset.test))
    warnings = state.memo("warnings", work.data_key, lambda: _warnings(work))
    first = [*warnings, *work.dataset.notes, *work.fit.notes]
    rest = [*first[1:], *_file_notes(work)]
    with st.container(key="headline"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(f'<div class="dt-results">{"".join(map(_as_html, results))}</div>')
            _choose_trial(len(work.fit.trees))
            if rest:
                label = formatting.counted(len(rest), "more note" if first else "note")
                with st.popover(label, icon=":material/info:", type="tertiary"):
                    st.markdown("\n".join(f"- {plain(note)}" for note in rest))
        if first:
            st.html(f'<div class="dt-notice">{html.escape(first[0])}</div>')


def _choose_trial(trials: int) -> None:
    current = session()
    current.trial = min(current.trial, trials - 1)
    if trials > 1:
        current.trial = bound(
            st.selectbox,
            "Boosting trial",
            current.trial,
            f"trial_of_{trials}",
            options=range(trials),
            format_func=lambda trial: f"Trial {trial + 1} of {trials}",
            label_visibility="collapsed",
            width=150,
        )


def _as_html(result: Result) -> str:
    value, name, baseline, meaning = map(html.escape, astuple(result))
    return f'<span title="{meaning}"><b>{value}</b> {name} <small>{baseline}</small></span>'


def _warnings(problem: Problem) -> list[str]:
    dataset, frame, target = problem.dataset, problem.reading.frame, problem.target
    train = frame.iloc[dataset.train_rows]
    found = notices.giveaway_columns(train[list(problem.features)], train[target])
    if dataset.test and problem.holdout.kind != "random":
        tested = (problem.test_reading or problem.reading).frame.iloc[dataset.test_rows]
        found += notices.different_mix(train[[*problem.features, target]], tested, target)
    return found + notices.rare_classes(train[target])


def _file_notes(problem: Problem) -> list[str]:
    reading, tested = problem.reading, problem.test_reading
    unused = [c for c in reading.columns if not c.used and c.name != problem.target]
    notes = [*reading.notes, *(f"Test file: {note}" for note in (tested.notes if tested else ()))]
    if unused:
        names = listed([f"{column.name} ({column.reason})" for column in unused], 5)
        notes.insert(0, f"Left out {names}. The Data page can put a column back.")
    return notes
