"""Repeated cross-validation of the contenders, on request."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dtcore.charts import comparison_charts
from dtcore.compare import tables
from dtcore.compare.contenders import contenders
from dtcore.compare.cross_validation import CrossValidation, cross_validate
from dtcore.compare.folds import MOST_FOLDS, MOST_REPEATS, Folds
from dtcore.data.table import Table
from dtcore.data.units import Units
from dtcore.ui import figures
from dtcore.ui.pages.compare import scoreboards
from dtcore.ui.pages.compare.contest import Match, kept, on_request
from dtcore.ui.panel.markup import folded
from dtcore.ui.session import workspace
from dtcore.ui.widgets import bound


def render(contest: Match) -> None:
    train, comparison = _train(), contest.comparison
    caption = (
        f"One split can be lucky. This divides the {Units(train).text('training')} into folds, and "
        "scores each contender on each fold after it has learned from the others."
    )
    if len(comparison.outcomes) > len(contest.settings):
        caption += " An edited tree cannot be grown again, so it takes no part."
    st.caption(caption)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        folds = _choose_folds(contest)
        result = on_request(
            contest,
            _key(contest),
            "Cross-validate",
            lambda report: cross_validate(
                train,
                contenders(contest.settings),
                folds,
                report,
                leaks=contest.problem.asked.leaks,
                focus=contest.focus,
            ),
        )
    for number, part in enumerate(result.by_measure if result else ()):
        sentence = (f"By {part.measure.name}: " if number else "") + part.verdict.sentence
        verdict = scoreboards.statement(sentence, part.verdict.method)
        st.html(verdict + scoreboards.scoreboard(tables.fold_table(part)))
        figures.show(comparison_charts.fold_scores(part), f"folds_{part.measure.name}")
        tests = scoreboards.table(tables.pair_table(part.verdict, part.measure))
        st.html(folded("Every test behind this verdict", tests))


def finished(contest: Match) -> CrossValidation | None:
    return kept(contest, _key(contest))


def _train() -> Table:
    """Those of the user's own tree, so that Results and this page agree."""
    return workspace().problem().dataset.train


def _key(contest: Match) -> Hashable:
    return "cross-validation", contest.settings, _folds(contest), contest.focus


def _chosen(contest: Match) -> dict[str, int]:
    return workspace().draft("folds", contest.problem.data_key, dict)


def _folds(contest: Match) -> Folds:
    usual = Folds.usual(_train(), contest.problem.question.holdout.seed)
    chosen = {**vars(usual), **_chosen(contest)}
    return replace(usual, n_folds=chosen["n_folds"], repeats=chosen["repeats"])


def _choose_folds(contest: Match) -> Folds:
    folds = _folds(contest)
    fields = [("n_folds", "Folds", 2, MOST_FOLDS)]
    if _train().times is None:  # folds in time are the same every time
        fields.append(("repeats", "Repeats", 1, MOST_REPEATS))
    for name, label, low, high in fields:
        value = getattr(folds, name)
        limits: dict[str, Any] = {"min_value": low, "max_value": high, "width": 140}
        choose = partial(_chosen(contest).__setitem__, name)
        bound(st.number_input, label, value, f"compare_{name}", choose, **limits)
    return folds
