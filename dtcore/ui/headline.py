"""The Tree page's line of results, and its few notices."""

import html
from dataclasses import astuple

import numpy as np
import streamlit as st

from dtcore import formatting
from dtcore.evaluate.headline import Result, beats_baseline, headline
from dtcore.explain.explanation import root_only_reason
from dtcore.formatting import listed
from dtcore.model.ruleset import RuleSet
from dtcore.saving.project import Project
from dtcore.ui import state
from dtcore.ui.session import bound, session
from dtcore.ui.state import Problem, Work
from dtcore.ui.text import plain

_EDITED = '<span class="dt-edited" title="These are the results with your edits.">edited</span>'


def results(work: Work) -> list[Result]:
    predicted = state.predicted(work)
    return state.memo(
        "headline", work.key, lambda: headline(work.fit, work.dataset.test, predicted)
    )


def render(work: Work) -> None:
    warnings = [
        *state.memo("root only", work.key, lambda: root_only_reason(work.fit)),
        *state.split_notices(work),
        *state.memo("no better", work.key, lambda: _no_better(work)),
    ]
    # What was done to get this tree is always in sight. The rest is a click away.
    rest = [*warnings[1:], *_file_notes(work)]
    with st.container(key="headline"):
        with st.container(horizontal=True, vertical_alignment="center"):
            line = "".join(map(_as_html, results(work))) + (_EDITED if work.edits else "")
            st.html(f'<div class="dt-results">{line}</div>')
            if rest:
                label = f"{formatting.counted(len(rest), 'note')} on the data"
                with st.popover(label, icon=":material/info:", type="tertiary"):
                    st.markdown("\n".join(f"- {plain(note)}" for note in rest))
        with st.container(horizontal=True, vertical_alignment="center"):
            _choose_trial(len(work.fit.trees))
            if done := " ".join([*work.dataset.notes, *work.fit.notes, *_weighting(work)]):
                st.html(f'<div class="dt-notice">{html.escape(done)}</div>')
        if warnings:
            st.html(f'<div class="dt-notice dt-warning">{html.escape(warnings[0])}</div>')


def render_saved(project: Project) -> None:
    """The results as they were when the model was saved."""
    with st.container(key="headline"):
        st.html(f'<div class="dt-results">{"".join(map(_as_html, project.results))}</div>')
        _choose_trial(len(project.trees))
        if isinstance(project.model, RuleSet):
            st.caption("The results are those of the rule set that was made from this tree.")
        elif len(project.trees) > 1:
            st.caption("The results are those of all the trees, voting. Counts are weights here.")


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


def _weighting(work: Work) -> list[str]:
    """Says so where the counts on the cards are weights rather than rows."""
    trial, trials = session().trial, len(work.fit.trees)
    if trial:
        return ["Counts are weights here: rows that earlier trials got wrong count for more."]
    notes = [f"The results are those of all {trials} trees, voting."] if trials > 1 else []
    if work.options.costs:
        counts = work.fit.trees[0].tree.stats[0]
        if not np.allclose(counts, np.bincount(work.fit.table.labels, minlength=len(counts))):
            notes.append("Counts are weights here: a row that is dearer to miss counts for more.")
    return notes


def _as_html(result: Result) -> str:
    value, name, baseline, meaning = map(html.escape, astuple(result))
    return f'<span title="{meaning}"><b>{value}</b> {name} <small>{baseline}</small></span>'


def _no_better(work: Work) -> list[str]:
    test = work.dataset.test
    if test is None or beats_baseline(work.fit, test, state.predicted(work)):
        return []
    return [
        "On the test rows this is no better than the baseline. "
        "“Find me a good tree”, on the Compare page, looks for one that is."
    ]


def _file_notes(problem: Problem) -> list[str]:
    reading, tested = problem.reading, problem.test_reading
    unused = [c for c in reading.columns if not c.used and c.name != problem.target]
    notes = [*reading.notes, *(f"Test file: {note}" for note in (tested.notes if tested else ()))]
    if unused:
        names = listed([f"{column.name} ({column.reason})" for column in unused], 5)
        notes.insert(0, f"Left out {names}. The Data page can put a column back.")
    return notes
