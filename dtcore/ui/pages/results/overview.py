"""The findings in a few sentences, the columns that matter, and where the errors fall."""

import html

import streamlit as st

from dtcore.charts import results
from dtcore.data.weighing import amounts_of
from dtcore.findings import Findings, importance, overview
from dtcore.ui import confusion, figures
from dtcore.ui.text import plain
from dtcore.workspace.workspace import Shown


def render(current: Shown, found: Findings) -> None:
    sentences = "".join(f"<p>{html.escape(text)}</p>" for text in overview(found))
    st.html(f'<div class="dt-overview">{sentences}</div>')
    left, right = st.columns(2, gap="large")
    target, (names, shares) = found.model.schema.target.name, found.importance
    if names:
        with left:
            st.markdown("**The columns that matter**", help=importance.MEANING)
            figures.show(results.column_importance(names, shares, target), "column importance")
    if (real := found.examples) is None:
        return
    with right:
        if found.confusion is None:
            which = "the" if real is found.table else "a sample of the"
            st.markdown(f"**Predicted against actual**, on {which} {found.kind} rows")
            figure = results.predicted_against_actual(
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
