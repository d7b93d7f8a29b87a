"""What the Rules and Predict pages share."""

import html
from collections.abc import Sequence

import streamlit as st

from dtcore.charts.palette import ACCENT, class_colour
from dtcore.model.split import Condition
from dtcore.rules import RuleBook
from dtcore.ui.figures import asset


def load_styles() -> None:
    styles = asset("rules.css")
    st.html(f"<style>{styles}</style>")


def keyword(word: str) -> str:
    return f'<span class="dt-keyword">{word}</span>'


def class_html(classes: Sequence[str], position: int) -> str:
    dot = f'<i class="dt-dot" style="background:{class_colour(position)}"></i>'
    return f"{dot}<b>{html.escape(classes[position])}</b>"


def meter(share: float, colour: str = ACCENT) -> str:
    return f'<i class="dt-meter"><i style="width:{share:.1%};background:{colour}"></i></i>'


def premise_html(conditions: Sequence[Condition]) -> str:
    parts = (f'<span class="dt-condition">{html.escape(c.text())}</span>' for c in conditions)
    return f" {keyword('AND')} ".join(parts)


def outcome_html(book: RuleBook, position: int) -> str:
    schema = book.model.schema
    if schema.is_regression:
        return f"{html.escape(schema.target.name)} = <b>{book.label(position)}</b>"
    label = class_html(schema.classes, book.outcomes[position])
    return f"{html.escape(schema.target.name)} = {label}"


def rule_html(book: RuleBook, position: int, conditions: Sequence[Condition]) -> str:
    outcome = outcome_html(book, position)
    if not conditions:
        return f"{keyword('OTHERWISE' if book.is_default(position) else 'ALWAYS')} {outcome}"
    return f"{keyword('IF')} {premise_html(conditions)}<br>{keyword('THEN')} {outcome}"
