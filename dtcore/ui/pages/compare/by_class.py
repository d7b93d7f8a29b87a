"""The held-out errors in detail: class by class, or predicted against actual for a number."""

import numpy as np
import pandas as pd
import streamlit as st

from dtcore.arrays import Floats
from dtcore.charts import comparison_charts, model_charts
from dtcore.compare import tables
from dtcore.compare.held_out import Outcome
from dtcore.data.table import amounts_of, class_totals
from dtcore.results.metrics import Confusion
from dtcore.ui import figures
from dtcore.ui.confusion import show as show_confusion
from dtcore.ui.markdown import plain
from dtcore.ui.pages.compare import scoreboards
from dtcore.ui.pages.compare.contest import Match
from dtcore.ui.session import memo

_CLASSES_IN_A_TABLE = 10
_ROWS_FOR_A_CURVE = 5


def render(contest: Match) -> None:
    comparison = contest.comparison
    is_regression = comparison.measure.schema.is_regression
    for position, outcome in enumerate(comparison.outcomes):
        if position % 2 == 0:
            places = st.columns(2, gap="large")
        with places[position % 2]:
            (_predictions if is_regression else _classes)(contest, outcome)
    if not is_regression:
        _curves(contest)


def confusion(contest: Match, outcome: Outcome) -> None:
    matrix = _matrix(outcome)
    counts, position = matrix.counts, contest.comparison.outcomes.index(outcome)
    aside = f"confusion matrix: right on {counts.trace():,} of {counts.sum():,}"
    with st.container(gap=None):
        st.html(scoreboards.heading(position, outcome.name, aside))
        show_confusion(matrix)


def _matrix(outcome: Outcome) -> Confusion:
    assert isinstance(outcome.scores.figures, Confusion)
    return outcome.scores.figures


def _classes(contest: Match, outcome: Outcome) -> None:
    confusion(contest, outcome)
    head, *lines = tables.class_table(_matrix(outcome))
    if len(lines) <= _CLASSES_IN_A_TABLE:
        st.html(scoreboards.table([head, *lines]))
    else:
        st.dataframe(pd.DataFrame(lines, columns=head), height=250, hide_index=True)
    st.caption(tables.kappa_sentence(_matrix(outcome)))


def _predictions(contest: Match, outcome: Outcome) -> None:
    comparison = contest.comparison
    position = comparison.outcomes.index(outcome)
    st.html(
        scoreboards.heading(position, outcome.name, "predicted against actual, on the test rows")
    )
    figure = model_charts.predicted_against_actual(
        comparison.test.schema.target.title,
        comparison.test.target,
        outcome.scores.predicted,
        amounts_of(comparison.test),
    )
    title = f"{outcome.name}: predicted against actual {contest.problem.target}"
    figures.show(figure, f"predictions_{position}", title=title)


def _rarest_worth_a_curve(counts: Floats) -> int:
    enough = counts >= min(_ROWS_FOR_A_CURVE, counts.max())
    return int(np.where(enough, counts, np.inf).argmin())


def _curves(contest: Match) -> None:
    comparison = contest.comparison
    classes = comparison.train.schema.class_titles
    usual = contest.focus.position(comparison.train.schema.classes, class_totals(comparison.train))
    if usual is None:
        usual = _rarest_worth_a_curve(class_totals(comparison.test)[: len(classes)])
    chosen = st.selectbox(
        "ROC and lift for the class",
        range(len(classes)),
        usual,
        format_func=classes.__getitem__,
        key=f"ranked_class_{contest.problem.data_key}_{usual}",
        width=300,
        persist_state="session",
    )
    rankings = memo("rankings", (contest.key, chosen), lambda: comparison.rankings(chosen))
    name = plain(classes[chosen])
    if not rankings:
        st.caption(f"The curves need some test rows that are {name}, and some that are not.")
        return
    left, right = st.columns(2, gap="large")
    left.caption(f"**ROC**: the nearer the top left, the better it tells {name} from the rest.")
    with left:
        figures.show(comparison_charts.roc(rankings, classes[chosen]), "roc")
    right.caption(f"**Lift**: how many times its share of {name} the likeliest rows hold.")
    with right:
        figures.show(comparison_charts.lift(rankings, classes[chosen]), "lift")
