"""One case: the form, the answer with its reasons, and the path on the tree."""

import html
from functools import partial

import numpy as np
import streamlit as st

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.charts.palette import class_colour
from dtcore.formatting import listed
from dtcore.model.ruleset import RuleSet
from dtcore.predict.case import Answer, answer
from dtcore.predict.smallest_change import smallest_change
from dtcore.rules import RuleBook
from dtcore.ui.pages.predict import form
from dtcore.ui.rule_markup import class_html, meter, rule_html
from dtcore.ui.session import fragment, memo, segments, workspace
from dtcore.ui.tree_view import tree_view
from dtcore.ui.widgets import bound
from dtcore.viewer.scene import Overlay
from dtcore.workspace import actions
from dtcore.workspace.workspace import Shown

CHART = "case"
_CLASSES_SHOWN = 5
_PATHS_SHOWN = 40


@fragment
def render(current: Shown) -> None:
    with st.container(key="case"):
        left, right = st.columns([1, 3.3], gap="medium")
        with left.container(key="case_form"):
            entry = form.render(current)
        model, key = current.model, (current.key, entry.case.tobytes())
        train = current.work.dataset.train if current.work else None
        found = memo("answer", key, lambda: answer(model, entry.case))
        change = memo("change", key, lambda: smallest_change(model, entry.case, train))
        other = change.text if change else "No change was found that gives another answer."
        with right:
            st.html(
                f'<div class="dt-answer"><div>{_verdict(current, found, entry.actual)}</div><div>'
                f"<h6>Why</h6><p>{html.escape(found.reason)}</p>{_lacks(found)}"
                f"<h6>Smallest change for another answer</h6><p>{html.escape(other)}</p>"
                "</div></div>"
            )
            if model.rule_set:
                st.html(_fitting_rules(model.rule_set, found))
            else:
                _path(current, found, key)


def _verdict(current: Shown, found: Answer, actual: str | None) -> str:
    schema = current.model.schema
    parts = [
        f"<h6>Predicted {html.escape(schema.target.title)}</h6>",
        f'<div class="dt-prediction">{html.escape(found.label)}</div>',
    ]
    if actual is not None:
        mark = "" if schema.is_regression else "✓ Right. " if actual == found.label else "✗ Wrong. "
        parts.append(f"<p>{mark}The row has <b>{html.escape(actual)}</b>.</p>")
    if found.probabilities is not None:
        parts.append(_bars(schema.class_titles, found.probabilities))
    return "".join(parts)


def _bars(classes: tuple[str, ...], chances: Floats) -> str:
    order = np.argsort(-chances, kind="stable")
    rows = [
        f"<span>{class_html(classes, k)}</span>"
        f"{meter(chances[k], class_colour(k))}"
        f"<span>{formatting.percent(chances[k])}</span>"
        for k in order[:_CLASSES_SHOWN].tolist()
    ]
    if len(rest := order[_CLASSES_SHOWN:]):
        share = formatting.percent(chances[rest].sum())
        rows.append(f"<span>{len(rest):,} more</span><i></i><span>{share}</span>")
    return f'<div class="dt-chances">{"".join(rows)}</div>'


def _lacks(found: Answer) -> str:
    if not found.unseen:
        return ""
    names = html.escape(listed(found.unseen))
    return f'<p><span class="dt-failed">unseen value</span> in {names}</p>'


def _fitting_rules(model: RuleSet, found: Answer) -> str:
    book, rows = RuleBook(model), []
    for order, position in enumerate(found.fitting_rules or [len(model.rules)]):
        if not found.fitting_rules:
            role = "the default"
        elif book.votes is not None:
            role = f"votes with {book.votes[position]:.3f}"
        else:
            role = "comes too late" if order else "decides"
        rows.append(
            f'<div class="dt-entry"><div class="dt-entry-text">'
            f'<span class="dt-entry-number">{position + 1}</span>'
            f"<div>{rule_html(book, position)}</div></div>"
            f'<div class="dt-role">{role}</div></div>'
        )
    head = '<div class="dt-entry dt-entry-head"><b>The rules that fit</b></div>'
    return f'<div class="dt-fitting">{head}{"".join(rows)}</div>'


def _path(current: Shown, found: Answer, key: object) -> None:
    trees, kept = (
        current.trees,
        workspace().draft("case trial", key, lambda: {"trial": found.trial}),
    )
    if len(trees) > 1:
        bound(
            st.selectbox,
            "Boosting trial",
            kept["trial"],
            f"case_trial_of_{len(trees)}",
            partial(kept.__setitem__, "trial"),
            options=range(len(trees)),
            format_func=lambda trial: f"Path in trial {trial + 1} of {len(trees)}",
            label_visibility="collapsed",
            width=200,
        )
    tree, ends = trees[kept["trial"]], found.paths[kept["trial"]]
    largest = sorted(ends, key=lambda node: -ends[node])[:_PATHS_SHOWN]
    if len(largest) < len(ends):
        st.caption(f"Showing the {len(largest)} largest of the case's {len(ends):,} paths.")
    # Once for each case, so that a click on another card still selects it.
    memo(
        "case end",
        (key, kept["trial"]),
        lambda: actions.select(workspace(), tree.node(largest[0]), CHART),
    )
    overlay = Overlay(
        paths={node: ends[node] for node in largest}, segments=segments(current.model)
    )
    tree_view(tree, CHART, None, overlay, subject=f"{current.key} {kept['trial']}")
