"""The Why tab: one sentence, the ranking, and any column's working on demand."""

import streamlit as st

from dtcore.charts import splits
from dtcore.data.weighing import amounts_of
from dtcore.explain import Explanation, worksheet
from dtcore.explain.node_rows import reaching
from dtcore.ui import figures
from dtcore.ui.panel import markup, top
from dtcore.workspace.results import Work

_SHOWN_AT_ONCE = ("Counts", "Verdict")
_CURVES = {"gini": "Gini decrease", "squared_error": "Reduction"}


def render(work: Work, why: Explanation) -> None:
    st.html(top.reason(why))
    if work.options.regression:
        _distribution(work, why)
    if why.candidates:
        _column(work, why)
    if why.history and not why.node.is_leaf:
        st.html("".join(markup.folded(part.title, markup.sections([part])) for part in why.history))


def choose_column(work: Work, why: Explanation, label: str, key: str) -> int:
    """One of the ranked columns, at first the node's own."""
    names = {candidate.feature: candidate.name for candidate in why.candidates}
    own = why.node.split.question.feature if why.node.split else next(iter(names))
    return st.selectbox(
        label,
        names,
        list(names).index(own),
        format_func=names.__getitem__,
        key=f"{key}_{work.key}_{why.node.id}",
    )


def _column(work: Work, why: Explanation) -> None:
    feature = choose_column(work, why, "Look closer at", "column")
    parts = worksheet(why, feature)
    column = why.column(feature)
    place = st.empty()
    steps = [part for part in parts if part.title not in _SHOWN_AT_ONCE]
    is_own = why.is_chosen and why.candidates[0].feature == feature
    shown = [p for p in parts if p not in steps and not (is_own and p.title == "Verdict")]
    working = markup.folded("The calculation, step by step", markup.sections(steps))
    st.html(markup.sections(shown) + (working if steps else ""))
    # Last, so that the text is not kept waiting.
    curve = _CURVES.get(why.method.criterion.name, "Gain")
    if chart := column.is_searched and splits.cut_chart(column, curve):
        with place:
            figures.show(chart, "cuts")


def _distribution(work: Work, why: Explanation) -> None:
    samples = {}
    for name, table in (("Training", work.dataset.train), ("Test", work.dataset.test)):
        if table is not None:
            rows, weights = reaching(why.node, table)
            samples[name] = table.target[rows], weights * amounts_of(table)[rows]
    mean = why.node.model.predictions[why.node.id]
    figures.show(splits.distribution(work.target, samples, mean), "distribution")
