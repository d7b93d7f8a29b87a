"""The panel's top: the rule, the counts, the reason and the ranking.

Streamlit takes a fifth of a second over any click, mostly in the browser. So the tops of the nodes
likely to be clicked next are sent ahead, and `ahead.js` shows one while the rest is on its way.
"""

import time
from functools import cache
from typing import Any

import streamlit as st
from streamlit.components.v2 import component

from dtcore.engine.grow import CONTESTS_KEPT
from dtcore.explain import Explanation, explain
from dtcore.explain.blanks import beyond_the_rule
from dtcore.model.models import Node
from dtcore.ui import reading_aids
from dtcore.ui.figures import asset
from dtcore.ui.panel import markup
from dtcore.ui.session import memo
from dtcore.ui.tree_view import card_name
from dtcore.workspace.results import Work
from dtcore.workspace.workspace import MAIN_CHART

_NEIGHBOURS = 12
_QUICK_TO_SEARCH = 200_000  # cells
_MOST_COLUMNS = 100  # beyond which the rankings are too large to send unasked
_SECONDS_TO_SPEND = 0.12  # for which the next click may have to wait


def counts(work: Work, node: Node) -> str:
    test, model = work.dataset.test, node.model
    tested = (
        memo("test stats", (model, work.data_key), lambda: model.stats_of(test)) if test else None
    )
    header = markup.header(
        node,
        None if tested is None else tested[node.id],
        test.schema.classes if test else (),
        work.focus,
        reading_aids.rounding(),
    )
    return _part("counts", node, header + markup.aside(beyond_the_rule(node, work.dataset.train)))


def reason(why: Explanation) -> str:
    title = "Why it stopped" if why.node.is_leaf else "Why this split"
    html = f"<h5 class=dt-title>{title}</h5>{markup.lead(why.summary, why.remarks)}"
    if why.node.is_leaf and why.history:
        html += markup.sections(why.history)
        html += "<h6 class=dt-title>The columns, when it was grown</h6>"
    return _part("reason", why.node, html + markup.ranking(why))


def send_ahead(work: Work, trial: int, selected: int) -> None:
    model, n_columns = work.fit.trees[trial], len(work.dataset.train.values)
    made: dict[str, dict[str, str]] = memo("tops", (_name(0), work.data_key, work.focus), dict)
    deadline, tops = time.monotonic() + _SECONDS_TO_SPEND, {}
    for node in _likely_next(model.node(selected)) if n_columns <= _MOST_COLUMNS else ():
        name = _name(node)
        if name not in made and time.monotonic() < deadline:
            why = explain(work.fit, node, trial)
            if why.is_on_record or why.node.weight * n_columns <= _QUICK_TO_SEARCH:
                made[name] = {"counts": counts(work, why.node), "reason": reason(why)}
        if name in made:
            tops[name] = made[name]
    made.clear()
    made.update(tops)
    with st.container(key="ahead"):
        _component()(key="tops", data=tops)


def _likely_next(node: Node) -> list[int]:
    """The top of the tree, and where the arrow keys lead."""
    tree = node.model.tree
    children = range(*tree.first_child[node.id : node.id + 2])[:_NEIGHBOURS]
    near = [*children, node.id - 1, node.id, node.id + 1, int(tree.parent[node.id])]
    return sorted({n for n in (*range(CONTESTS_KEPT), *near) if 0 <= n < len(tree)})


def _part(part: str, node: Node, html: str) -> str:
    return f"<div class=dt-part data-part={part} data-of='{_name(node.id)}'>{html}</div>"


def _name(node: int) -> str:
    return card_name(MAIN_CHART, node)


@cache
def _component() -> Any:
    return component("ahead", js=asset("ahead.js"), isolate_styles=False)
