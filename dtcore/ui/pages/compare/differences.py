"""Where two trees part ways, the test rows on which they disagree, and the columns they need."""

import numpy as np
import pandas as pd
import streamlit as st

from dtcore import formatting
from dtcore.arrays import Ints
from dtcore.charts import comparison_charts
from dtcore.compare import differences
from dtcore.compare.differences import Parting
from dtcore.compare.held_out import Outcome
from dtcore.data.spreadsheet import to_csv
from dtcore.data.table import counts_of, size_of
from dtcore.formatting import free_name
from dtcore.model.wording import PLAIN
from dtcore.ui import figures
from dtcore.ui.feedback import progress
from dtcore.ui.pages.compare import scoreboards, side_by_side
from dtcore.ui.pages.compare.contest import Match, choose_pair
from dtcore.ui.panel.markup import lead
from dtcore.ui.session import fragment, memo, rounding, workspace
from dtcore.ui.tree_view import tree_view
from dtcore.ui.widgets import download
from dtcore.viewer.scene import Overlay
from dtcore.workspace import actions

Pair = tuple[Outcome, Outcome]
_ROWS_SHOWN = 1_000
_HEIGHT = 440


def render(contest: Match) -> None:
    outcomes = contest.comparison.outcomes
    pair = choose_pair(contest, st.columns(2)) if len(outcomes) > 2 else (outcomes[0], outcomes[1])
    key = contest.key, pair[0].name, pair[1].name
    parting = memo("parting", key, lambda: differences.first_parting(*pair, rounding()))
    _parting(contest, pair, parting)
    _rows_and_paths(contest, pair, parting)
    _importance(contest)


def _parting(contest: Match, pair: Pair, parting: Parting | None) -> None:
    sources = [
        f"For {o.name}, this is {side_by_side.what_is_drawn(o)}." for o in pair if _is_more(o)
    ]
    sentence = (
        parting.sentence if parting else "The trees divide the training rows alike throughout."
    )
    st.html(scoreboards.statement(sentence, " ".join(sources)))
    if parting:
        for outcome, reason, place in zip(pair, parting.reasons, st.columns(2), strict=True):
            position = contest.comparison.outcomes.index(outcome)
            place.html(scoreboards.heading(position, outcome.name) + lead(reason))


def _is_more(outcome: Outcome) -> bool:
    """Whether the model is more than the tree that is drawn for it."""
    return outcome.fit.model is not outcome.fit.trees[0]


@fragment
def _rows_and_paths(contest: Match, pair: Pair, parting: Parting | None) -> None:
    row = _choose_row(contest, pair)
    for side, (outcome, place) in enumerate(zip(pair, st.columns(2), strict=True)):
        marks = {parting.nodes[side].id: "parts here"} if parting else {}
        with place:
            _path(contest, outcome, row, marks, f"differ_{side_by_side.SIDES[side]}")


def _choose_row(contest: Match, pair: Pair) -> int | None:
    comparison = contest.comparison
    rows, of = differences.disagreements(comparison, *pair), size_of(comparison.test)
    if not len(rows):
        st.markdown(f"**They agree on {'the' if of == 1 else 'every'} test row.**")
        return None
    better = pair[0].scores.losses[rows] - pair[1].scores.losses[rows]
    counts = counts_of(comparison.test)[rows]
    word = "right" if comparison.measure.is_accuracy else "better"
    aside = (
        f"{pair[0].name} is {word} on {counts[better < 0].sum():,.0f} and {pair[1].name} on "
        f"{counts[better > 0].sum():,.0f}. Tick a row to see its path in both trees."
    )
    if len(rows) > _ROWS_SHOWN:
        aside += f" The first {_ROWS_SHOWN:,} are listed."
    title = f"They disagree on {counts.sum():,.0f} of {formatting.plural(of, 'test row')}."
    with st.container(key="led_rows", horizontal=True, vertical_alignment="center"):
        st.html(scoreboards.statement(title, aside))
        download(
            "Download",
            "disagreements.csv",
            lambda: to_csv(_frame(contest, pair, rows, True).reset_index(allow_duplicates=True)),
        )
    ticked = st.dataframe(
        _frame(contest, pair, rows[:_ROWS_SHOWN]),
        height=min(len(rows), 5) * 30 + 38,
        row_height=30,
        placeholder="",
        key=f"disagreements_{hash((contest.key, pair[0].name, pair[1].name))}",
        on_select="rerun",
        selection_mode="single-row-required",
    )["selection"]["rows"]
    return int(rows[ticked[0] if ticked else 0])


def _frame(contest: Match, pair: Pair, rows: Ints, as_typed: bool = False) -> pd.DataFrame:
    """The target, both answers and the columns, by each row's line in its file."""
    problem, schema = contest.problem, contest.comparison.test.schema
    reading, positions = (
        problem.test_reading or problem.reading,
        contest.problem.dataset.test_rows[rows],
    )
    frame = (reading.cells if as_typed else reading.frame).iloc[positions]
    frame = frame[
        [problem.target, *(name for name in frame if name in problem.question.predictors)]
    ].set_axis(_lines(contest, rows))
    for place, outcome in enumerate(pair, 1):
        name = free_name(f"{outcome.name} says", frame.__contains__)
        predicted = outcome.scores.predicted[rows]
        answers = predicted if schema.is_regression else np.array(schema.class_titles)[predicted]
        frame.insert(place, name, answers)
    return frame


def _lines(contest: Match, rows: Ints) -> pd.Index:
    reading = contest.problem.test_reading or contest.problem.reading
    name = "line" + (" of the file" if "line" in reading.frame.columns else "")
    return pd.Index(reading.lines[contest.problem.dataset.test_rows[rows]], name=name)


def _path(
    contest: Match, outcome: Outcome, row: int | None, marks: dict[int, str], chart: str
) -> None:
    comparison, model = contest.comparison, outcome.fit.trees[0]
    aside, paths = side_by_side.what_is_drawn(outcome), {}
    if row is not None:
        paths = differences.ends(model, comparison.test, row)
        number, schema = _lines(contest, np.array([row]))[0], comparison.test.schema
        said = outcome.scores.predicted[row]
        answer = formatting.rounded(said) if schema.is_regression else schema.class_titles[said]
        aside = f"says {answer} for line {number:,}" + (
            f"; this is {aside}" if _is_more(outcome) else ""
        )
        end = model.node(max(paths, key=paths.__getitem__))
        # Selecting the end brings it into view, once for each row.
        memo(f"{chart} row", (model, row), lambda: actions.select(workspace(), end, chart))
    with st.container(gap=None):
        st.html(scoreboards.heading(comparison.outcomes.index(outcome), outcome.name, aside))
        chosen = tree_view(model, chart, _HEIGHT, Overlay(paths=paths, marks=marks))
        node = model.node(chosen)
        st.html(lead("", [PLAIN.rule(rounding().conditions(node.conditions), node.outcome)]))


def _importance(contest: Match) -> None:
    comparison = contest.comparison
    st.html(
        scoreboards.statement(
            "The columns that each relies on",
            "How much worse the test score gets when one column is shuffled (permutation "
            "importance). Below zero, the model did better without the column.",
        )
    )
    with progress() as report:
        worse = memo(
            "importances", contest.key, lambda: differences.importances(comparison, report)
        )
    if not worse.any():
        st.caption("Shuffling a column changes no contender's test score.")
        return
    names = [outcome.name for outcome in comparison.outcomes]
    columns = [column.title for column in comparison.test.schema.features]
    figure = comparison_charts.importance(worse, names, columns, comparison.leading)
    figures.show(figure, "importance")
