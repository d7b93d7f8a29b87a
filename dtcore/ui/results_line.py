"""The Tree page's line of results, and its few notices."""

import html
from collections.abc import Callable, Iterable
from dataclasses import astuple

import numpy as np
import streamlit as st

from dtcore.data.holdout import SMALL_TABLE
from dtcore.data.notices import Notice
from dtcore.data.table import class_totals
from dtcore.explain.explanation import root_only_reason
from dtcore.results.headline import Result, beats_baseline
from dtcore.saving.project import Project
from dtcore.study.assessing import headline_of
from dtcore.study.work import Work
from dtcore.ui import question_line
from dtcore.ui.session import act, assessment, memo, workspace
from dtcore.ui.widgets import bound
from dtcore.workspace import actions

_EDITED = '<span class="dt-edited" title="These are the results with your edits.">edited</span>'


def results(work: Work) -> list[Result]:
    return memo("headline", work.key, work.results)


def render(work: Work) -> Callable[[], None]:
    """Gives what to call once the tree is drawn, since that must not wait for cross-validation."""
    stunted = memo("root only", work.key, lambda: root_only_reason(work.fit))
    poor = memo("no better", work.key, lambda: _no_better(work))
    own = [Notice(text, is_warning=True) for text in (*stunted, *poor)]
    first, rest = question_line.first_warning([*work.asked.notices, *own])
    with st.container(key="headline"):
        question_line.render(work, [*rest, *map(Notice, work.fit.notes)], offers_targets=True)
        with st.container(key="scores", horizontal=True, vertical_alignment="center"):
            place = st.empty()
            choose_trial(len(work.fit.trees))
            _offer_textbook(work)
        if first:
            question_line.notice(first, "first")

    def show(shown: list[Result]) -> None:
        line = as_html(shown) + (_EDITED if work.edits else "")
        place.html(f'<div class="dt-results">{line}</div>', width="content")

    def cross_validate() -> None:
        if work.dataset.scored is None and not work.edits and not known:
            known.extend(headline_of(work, assessment(work, references=False)))
            show(known)

    known: list[Result] = memo("cross-validated headline", work.key, list)
    show(known or results(work))
    return cross_validate


def _offer_textbook(work: Work) -> None:
    """Pruning and minimums suit real tables, and leave little of a homework's."""
    if len(work.reading.frame) >= SMALL_TABLE or work.question.count:
        return
    textbook = work.options.textbook()
    if textbook != work.options:
        tip = "Unpruned, with no minimum and no penalty."
        st.button(
            "Grow it as a textbook does", help=tip, on_click=act(actions.set_options, textbook)
        )


def render_saved(project: Project) -> None:
    """The results as they were when the model was saved."""
    with st.container(key="headline"):
        st.html(f'<div class="dt-results">{as_html(project.results)}</div>')
        choose_trial(len(project.trees))
        if project.model.rule_set:
            st.caption("The results are those of the rule set that was made from this tree.")
        elif len(project.trees) > 1:
            st.caption("The results are those of all the trees, voting. Counts are weights here.")


def choose_trial(trials: int) -> int:
    trial = workspace().trial(trials)
    if trials > 1:
        bound(
            st.selectbox,
            "Boosting trial",
            trial,
            f"trial_of_{trials}",
            lambda chosen: actions.look(workspace(), trial=chosen),
            options=range(trials),
            format_func=lambda trial: f"Trial {trial + 1} of {trials}",
            label_visibility="collapsed",
            width=150,
        )
    return trial


def weighting(work: Work) -> list[str]:
    """Says so where the counts on the cards are weights rather than rows."""
    trials = len(work.fit.trees)
    if workspace().trial(trials):
        return ["Counts are weights here: rows that earlier trials got wrong count for more."]
    notes = [f"The results are those of all {trials} trees, voting."] if trials > 1 else []
    if work.options.costs:
        counts = work.fit.trees[0].tree.stats[0]
        if not np.allclose(counts, class_totals(work.fit.table)):
            notes.append("Counts are weights here: a row that is dearer to miss counts for more.")
    return notes


def as_html(results: Iterable[Result]) -> str:
    spans = []
    for result in results:
        value, name, baseline, meaning, ends = map(html.escape, astuple(result))
        aside = " · ".join(filter(None, [ends and f"95% interval {ends}", baseline]))
        spans.append(f'<span title="{meaning}"><b>{value}</b> {name} <small>{aside}</small></span>')
    return "".join(spans)


def _no_better(work: Work) -> list[str]:
    test = work.dataset.scored
    if test is None or beats_baseline(work.fit, test, workspace().predicted(work), work.focus):
        return []
    return [
        "On the test rows this is no better than the baseline. "
        "“Find me a good tree”, on the Compare page, looks for one that is."
    ]
