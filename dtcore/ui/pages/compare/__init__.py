"""The Compare page: the contenders, the verdict and the main table, and the rest on demand."""

import streamlit as st

from dtcore.compare import tables
from dtcore.resources import asset
from dtcore.ui import question_line
from dtcore.ui.feedback import guard
from dtcore.ui.pages.compare import (
    by_class,
    contest,
    differences,
    lineup,
    overfitting,
    scoreboards,
    search,
    side_by_side,
    validation,
)
from dtcore.ui.pages.compare.contest import Match
from dtcore.ui.widgets import open_tab


def render() -> None:
    style = asset("ui", "compare.css")
    st.html(f"<style>{style}</style>")
    rows = contest.rows()
    with st.container(key="headline"):
        question_line.with_notices(rows)
    lineup.render()
    current = contest.current()
    _summary(current)
    _details(current)


def _summary(current: Match) -> None:
    comparison, crossed = current.comparison, validation.finished(current)
    (_, first), *others = comparison.verdicts
    more = [f"By {measure.name}: {verdict.sentence}" for measure, verdict in others]
    if crossed:
        surer = crossed.by_measure[0].verdict
        more.append(f"Cross-validation, the surer guide, says: {surer.sentence}")
    remarks = [*current.notes, *comparison.cautions]
    table = scoreboards.scoreboard(tables.main_table(comparison))
    st.html(scoreboards.verdict(first, remarks, *more) + table)


def _details(current: Match) -> None:
    is_regression = current.comparison.measure.schema.is_regression
    parts = {
        "Trees": side_by_side.render,
        "Errors" if is_regression else "By class": by_class.render,
        "Where they differ": differences.render,
        "Cross-validation": validation.render,
        "Overfitting": overfitting.render,
        "Find me a good tree": search.render,
    }
    position, tab = open_tab("compare", list(parts))
    with tab, guard():
        list(parts.values())[position](current)
