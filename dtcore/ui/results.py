"""Under the tree: how its size was chosen, and how a regression's predictions fall."""

import streamlit as st

from dtcore.charts import results
from dtcore.data.weighing import amounts_of
from dtcore.ui import figures
from dtcore.ui.session import workspace
from dtcore.workspace.results import Work


def render(work: Work) -> None:
    wanted = (_size_curve, work.learned.curve), (_predictions, work.options.regression)
    parts = [draw for draw, applies in wanted if applies]
    if parts:
        for draw, place in zip(parts, st.columns(2), strict=False):
            with place:
                draw(work)


def _size_curve(work: Work) -> None:
    curve = work.learned.curve
    assert curve is not None
    st.markdown("**How the size was chosen**")
    st.caption(curve.sentence)
    figures.show(results.size_curve(curve), "size curve")


def _predictions(work: Work) -> None:
    test = work.dataset.test
    table = work.dataset.train if test is None else test
    predicted = workspace().predicted(work)
    st.markdown("**Predicted against actual**")
    st.caption(f"On the {'training' if test is None else 'test'} rows. Each band is one leaf.")
    figure = results.predicted_against_actual(
        work.target, table.target, predicted, amounts_of(table)
    )
    figures.show(figure, "predictions")
