"""The Rules tab: the model as IF-THEN rules, and how well each holds."""

import html
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dtcore import formatting
from dtcore.arrays import Ints
from dtcore.data.spreadsheet import to_csv
from dtcore.learn.costs import costs_note
from dtcore.model.models import TreeModel
from dtcore.model.ruleset import RuleSet
from dtcore.results import Findings
from dtcore.results.listing import class_parts, rule_parts
from dtcore.rule_tables import RuleReport
from dtcore.rules import VERDICT_MEANING, RuleBook, verdicts
from dtcore.ui import results_line, session
from dtcore.ui.pages.results import paged_list
from dtcore.ui.rule_markup import (
    keyword,
    outcome_html,
    premise_html,
    rule_html,
)
from dtcore.ui.session import fragment, memo, workspace
from dtcore.ui.widgets import bound, download
from dtcore.workspace import actions
from dtcore.workspace.workspace import Shown

_RULES_PER_CLASS = 30
_SECONDS_FOR_A_KEY = 0.3
_VIEWS = "Each rule", "By class"
_CLASS_TERMS = (
    "A rule **covers** the rows that meet its conditions. **Support** is the share of all rows "
    "that it covers and that have its class. **Confidence** is the share of the covered rows that "
    "have its class. **Lift** is confidence over the class's share of all rows, so 1 is no better "
    "than guessing."
)
_NUMBER_TERMS = (
    "A rule **covers** the rows that meet its conditions. **Support** is their share of all rows, "
    "and **mean** their average target. **Error** is how far they typically are from the rule's "
    "answer (root mean squared error)."
)


@dataclass
class _Choices:
    """They last while the visitor looks at a node and comes back."""

    view: str = _VIEWS[0]
    order: str = ""
    label: int | None = None
    containing: str = ""
    least_rows: int = 0
    only_failed: bool = False

    def offer(self, widget: Callable[..., Any], label: str, name: str, **looks: Any) -> None:
        choose = partial(setattr, self, name)
        bound(widget, label, getattr(self, name), f"rules_{name}", choose, **looks)


def render(current: Shown, found: Findings) -> None:
    top = st.container(horizontal=True, vertical_alignment="center", key="rules_top")
    summary = top.empty()
    with top:
        model = _choose_model(current)
    dataset = current.work.dataset if current.work else None
    test, train = (dataset.scored, dataset.train) if dataset else (None, None)
    key = f"{current.key} {workspace().trial(len(current.trees))}"
    report = memo("rules", key, lambda: RuleReport(RuleBook(model), test, train, found.rounding))
    choices = workspace().draft("rule choices", (model.schema.target, type(model)), _Choices)
    summary.html(_summary(current, report))
    with top:  # outside the fragment, whose runs would cancel a download that is on its way
        download("Download", "rules.csv", lambda: to_csv(_table(report, choices)))
    costs = (
        costs_note(current.work.options.costs) if current.work and not found.model.cut_off else ""
    )
    if note := f"{costs} {_note(current)}".strip():
        st.html(f'<div class="dt-notice">{html.escape(note)}</div>')
    terms = _NUMBER_TERMS if model.schema.is_regression else _CLASS_TERMS
    with st.container(key="rules_terms"):
        st.caption(f"{terms} {VERDICT_MEANING}" if report.test else terms)
    _browser(report, choices, key)


def _choose_model(current: Shown) -> TreeModel | RuleSet:
    trial = results_line.choose_trial(len(current.trees))
    options = current.work.options if current.work else None
    if options and options.has_effect("rules"):
        setting = options.settings()["rules"]
        bound(
            st.toggle,
            setting.label,
            options.makes_rules,
            "rules_on",
            lambda wanted: actions.set_options(workspace(), options.changed("rules", wanted)),
            help=setting.help,
        )
    return current.model.rule_set or current.trees[trial]


def _summary(current: Shown, report: RuleReport) -> str:
    model = report.book.model
    n, is_set = model.n_leaves, model.rule_set is not None
    parts = [(f"{n:,}", "rule" if n == 1 else "rules", "and a default" if is_set else "")]
    if (work := current.work) and len(current.trees) == 1:
        score = results_line.results(work)[0]
        parts.append((score.value, score.name, score.baseline))
    if report.test:
        parts.append((f"{report.failed.sum():,}", "did not hold", "on the test rows"))
    spans = (f"<span><b>{a}</b> {b} <small>{c}</small></span>" for a, b, c in parts)
    return f'<div class="dt-results">{"".join(spans)}</div>'


def _note(current: Shown) -> str:
    model = current.model
    if model.rule_set:
        leaves = formatting.plural(current.trees[0].n_leaves, "leaf", "leaves")
        return (
            f"Simplified from a tree of {leaves}. {model.how_it_decides} Rules can overlap, and a "
            "missing value meets no condition."
        )
    if not model.is_one_tree:
        return (
            f"These are one tree's rules; the model is the vote of all {len(model.trees)}. "
            "Training counts are weighted: each trial stresses the rows that the last got wrong."
        )
    return ""


@fragment
def _browser(report: RuleReport, choices: _Choices, key: str) -> None:
    schema = report.book.model.schema
    with st.container(horizontal=True, vertical_alignment="bottom", key="rules_controls"):
        if not schema.is_regression:
            _choose_view(choices, schema.class_titles)
        by_class = choices.view == _VIEWS[1]
        if not by_class:
            _choose_filters(choices, report)
    if by_class:
        wanted = (report.classes == choices.label) | (choices.label is None)
        _classes(report, np.flatnonzero(wanted), key + repr(choices))
    elif len(positions := _selected(report, choices)):
        _rules(report, positions, key + repr(choices))
    else:
        st.info("No rule passes these filters.")


def _choose_view(choices: _Choices, classes: tuple[str, ...]) -> None:
    choices.offer(st.segmented_control, "View", "view", options=_VIEWS, required=True)
    looks = {
        "format_func": classes.__getitem__,
        "optional": True,
        "placeholder": "All",
        "width": 150,
    }
    choices.offer(st.selectbox, "Class", "label", options=range(len(classes)), **looks)


def _choose_filters(choices: _Choices, report: RuleReport) -> None:
    orders = list(report.orders)
    choices.order = choices.order if choices.order in orders else report.default_order
    choices.offer(st.selectbox, "Sort by", "order", options=orders, width=185)
    choices.offer(st.text_input, "Search", "containing", placeholder="Column or value", live="0ms")
    can_fail = bool(report.test)
    choices.only_failed &= can_fail
    is_on = choices.least_rows or choices.only_failed
    folded = st.popover("Filter (on)" if is_on else "Filter", key="rules_filter", on_change="rerun")
    if folded.open:
        with folded:
            choices.offer(
                st.number_input, "Fewest training rows covered", "least_rows", min_value=0
            )
            if can_fail:
                choices.offer(st.checkbox, "Only rules that did not hold", "only_failed")


def _selected(report: RuleReport, choices: _Choices) -> Ints:
    return report.select(
        choices.order, choices.label, choices.containing, choices.least_rows, choices.only_failed
    )


def _table(report: RuleReport, choices: _Choices) -> pd.DataFrame:
    """By the choices as they are once the last letters of a search have arrived."""
    seen = None
    while seen != choices:
        seen = replace(choices)
        time.sleep(_SECONDS_FOR_A_KEY)
    if choices.view == _VIEWS[0]:
        return report.frame().iloc[_selected(report, choices)]
    return report.class_frame()[(report.classes == choices.label) | (choices.label is None)]


def _rules(report: RuleReport, positions: Ints, key: str) -> None:
    book, parts = report.book, rule_parts(report)
    rounding = session.rounding()

    def row(i: int) -> str:
        text = rule_html(book, i, rounding)
        if book.votes is not None and not book.is_default(i):
            text += f" <small>votes with {book.votes[i]:.3f}</small>"
        return paged_list.entry(i + 1, text, parts, i, report.verdicts[i])

    head = paged_list.header("Rule", parts)
    paged_list.render(positions, "rule", key, head, row, book, workspace().state.view.trial)


def _classes(report: RuleReport, positions: Ints, key: str) -> None:
    book, (training, test), rounding = report.book, report.by_class, session.rounding()
    parts = class_parts(training, test)
    judged = verdicts(training, test, test.interval) if training and test else None

    def row(i: int) -> str:
        own = report.select("Support", int(report.classes[i]))
        lines = [
            f"{keyword('OR' if n else 'IF')} {premise_html(book, p, rounding)} "
            f"<small>rule {p + 1}</small>"
            for n, p in enumerate(own[:_RULES_PER_CLASS].tolist())
        ]
        if more := len(own) - len(lines):
            lines.append(f"{keyword('OR')} <em>{more:,} smaller ones, all in the download</em>")
        text = outcome_html(book, own[0]) + "".join(f"<p>{line}</p>" for line in lines)
        entry = paged_list.entry("", text, parts, i, "" if judged is None else judged[i])
        return f'<div class="dt-by-class">{entry}</div>'

    head = paged_list.header("A class's rules, joined", parts)
    paged_list.render(positions, "class", key, head, row)
