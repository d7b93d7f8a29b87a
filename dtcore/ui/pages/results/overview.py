"""The findings in a few sentences, the columns that matter, and where the errors fall."""

import html

import streamlit as st

from dtcore.charts import model_charts
from dtcore.data.table import amounts_of
from dtcore.results import Findings, findings, overview
from dtcore.ui import confusion, figures
from dtcore.ui.markdown import plain
from dtcore.workspace.workspace import Shown


def render(current: Shown, found: Findings) -> None:
    sentences = "".join(f"<p>{html.escape(text)}</p>" for text in overview(found))
    st.html(f'<div class="dt-overview">{sentences}</div>')
    left, right = st.columns(2, gap="large")
    target, (names, shares) = found.model.schema.target.title, found.importance
    if names:
        with left:
            st.markdown("**The columns that matter**", help=findings.MEANING)
            figures.show(model_charts.column_importance(names, shares, target), "column importance")
    if (real := found.examples) is None:
        return
    with right:
        if found.confusion is None:
            which = "the" if real is found.table else "a sample of the"
            st.markdown(f"**Predicted against actual**, on {which} {found.kind} rows")
            figure = model_charts.predicted_against_actual(
                target, real.target, found.model.predict(real.values), amounts_of(real)
            )
            figures.show(figure, "predictions")
        else:
            st.markdown(f"**Right and wrong answers**, on the {found.kind} rows (confusion matrix)")
            confusion.show(found.confusion)
            _if_never_said(found)


def _if_never_said(found: Findings) -> None:
    assert found.confusion is not None
    is_said = found.confusion.amounts[:, found.position].any()
    if not is_said and found.gains and len(found.gains.chances) > 1:
        st.caption(
            f"No row is answered “{plain(found.label)}”, since it is nowhere the likeliest class. "
            "The ranking is what helps: see Segments, and choose a Cut-off."
        )
