"""The findings in a few sentences, the columns that matter, and where the errors fall."""

import html

import streamlit as st

from dtcore.charts import model_charts
from dtcore.compare.assessment import Assessment
from dtcore.data.table import amounts_of
from dtcore.results import Findings, findings
from dtcore.study.assessing import paragraphs
from dtcore.ui import confusion, figures
from dtcore.ui.markdown import plain
from dtcore.ui.panel import markup
from dtcore.ui.results_line import as_html
from dtcore.ui.session import assessment
from dtcore.workspace.workspace import Shown


def render(current: Shown, found: Findings) -> None:
    """What needs no refit is drawn first."""
    with st.container(gap=None):
        top, waiting = st.empty(), st.container()
    top.html(_as_html(paragraphs(found, None)))
    _figures(found)
    for references in (False, True):
        with waiting:
            assessed = assessment(current.work, references) if current.work else None
        top.html(_as_html(paragraphs(found, assessed)))
    if assessed:
        _details(assessed)


def _as_html(texts: list[str]) -> str:
    return f'<div class="dt-overview"><p>{"</p><p>".join(map(html.escape, texts))}</p></div>'


def _details(assessed: Assessment) -> None:
    with st.expander("Cross-validation, reference models and stability"):
        st.caption(f"By {assessed.method}. Nothing from it changes your tree.")
        tables = assessed.score_table(), assessed.column_table()
        for table, place in zip(tables, st.columns(2, gap="large"), strict=True):
            if table:
                place.html(markup.table(table))


def _figures(found: Findings) -> None:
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
            if found.diagnostics:
                st.html(f'<div class="dt-results dt-lesser">{as_html(found.diagnostics)}</div>')
            _if_never_said(found)


def _if_never_said(found: Findings) -> None:
    assert found.confusion is not None
    is_said = found.confusion.amounts[:, found.position].any()
    if not is_said and found.gains and len(found.gains.chances) > 1:
        st.caption(
            f"No row is answered “{plain(found.label)}”, since it is nowhere the likeliest class. "
            "The ranking is what helps: see Segments, and choose a Cut-off."
        )
