"""Training and validation scores against a tree's size and against the rows it learns from."""

from dataclasses import replace

import streamlit as st

from dtcore.charts import comparison_charts
from dtcore.compare.auc import leading_measure
from dtcore.compare.curves import Curve, learning_curve, size_curve, size_sentence
from dtcore.compare.folds import Folds
from dtcore.engine.run import step
from dtcore.ui import figures
from dtcore.ui.feedback import Report
from dtcore.ui.pages.compare import scoreboards, side_by_side
from dtcore.ui.pages.compare.contest import Match, on_request


def render(contest: Match) -> None:
    comparison, settings = contest.comparison, contest.settings
    train, focus = comparison.train, contest.focus
    folds = replace(Folds.usual(train, contest.problem.question.holdout.seed), repeats=1)
    measure = leading_measure(train, settings[0].costs, folds, focus)
    st.caption(
        "A tree overfits where its training score keeps improving and its validation score does "
        f"not. The curves come from {folds} of the training rows; the band is one standard error."
    )

    def compute(report: Report) -> list[list[Curve]]:
        n_steps = 2 * len(settings)
        return [
            [
                curve(
                    train, options, folds, step(report, 2 * k + side, n_steps, options.title), focus
                )
                for side, curve in enumerate((size_curve, learning_curve))
            ]
            for k, options in enumerate(settings)
        ]

    curves = on_request(contest, ("curves", settings, focus), "Draw the curves", compute)
    for position, (by_size, by_rows) in enumerate(curves or ()):
        outcome = comparison.outcomes[position]
        tree = outcome.fit.trees[0]
        aside = size_sentence(by_size, measure)
        if outcome.fit.model is not tree:
            aside += f" The sizes are of {side_by_side.what_is_drawn(outcome)}."
        st.html(scoreboards.heading(position, outcome.name, aside))
        pair = (
            comparison_charts.score_curve(by_size, measure, "Leaves", tree.n_leaves),
            comparison_charts.score_curve(
                by_rows, measure, "Rows learned from (the learning curve)"
            ),
        )
        for side, place in enumerate(st.columns(2, gap="large")):
            with place:
                title = f"{outcome.name}: {measure.name} by {('leaves', 'rows')[side]}"
                figures.show(pair[side], f"curve_{position}_{side}", title=title)
