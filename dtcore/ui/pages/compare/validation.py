"""Repeated cross-validation of the contenders, on request."""

from collections.abc import Hashable
from dataclasses import replace

import streamlit as st

from dtcore.charts import evaluation
from dtcore.evaluate import tables
from dtcore.evaluate.contenders import contenders
from dtcore.evaluate.cross_validation import CrossValidation, cross_validate
from dtcore.evaluate.folds import MOST_FOLDS, MOST_REPEATS, Folds
from dtcore.ui import figures, state
from dtcore.ui.pages.compare import markup
from dtcore.ui.pages.compare.contest import Match, kept, on_request
from dtcore.ui.panel.markup import folded
from dtcore.ui.session import bound


def render(contest: Match) -> None:
    train, comparison = contest.comparison.train, contest.comparison
    caption = (
        f"One split can be lucky. This divides the {len(train):,} training rows into folds, scores "
        "each contender on each fold after learning from the others, and repeats with new folds."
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
            lambda report: cross_validate(train, contenders(contest.settings), folds, report),
        )
    if result is None:
        return
    st.html(markup.verdict(result.verdict) + markup.scoreboard(tables.fold_table(result)))
    figures.show(evaluation.fold_scores(result), "folds")
    tests = markup.table(tables.pair_table(result.verdict, result.measure))
    st.html(folded("Every test behind this verdict", tests))


def finished(contest: Match) -> CrossValidation | None:
    return kept(contest, _key(contest))


def _key(contest: Match) -> Hashable:
    return "cross-validation", contest.settings, _folds(contest)


def _chosen(contest: Match) -> dict[str, int]:
    return state.memo("compare folds", contest.problem.data_key, dict)


def _folds(contest: Match) -> Folds:
    usual = Folds.suited_to(len(contest.comparison.train), contest.problem.holdout.seed)
    return replace(usual, **_chosen(contest))


def _choose_folds(contest: Match) -> Folds:
    folds = _folds(contest)
    for name, label, low, high in (
        ("n_folds", "Folds", 2, MOST_FOLDS),
        ("repeats", "Repeats", 1, MOST_REPEATS),
    ):
        value, limits = getattr(folds, name), {"min_value": low, "max_value": high, "width": 140}
        if (chosen := bound(st.number_input, label, value, f"compare_{name}", **limits)) != value:
            _chosen(contest)[name] = chosen
            st.rerun()  # the summary above quotes the result for these folds
    return folds
