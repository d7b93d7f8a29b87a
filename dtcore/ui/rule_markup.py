"""Rules and classes as HTML, for the Results and Predict pages."""

import html
from collections.abc import Sequence

import numpy as np
import streamlit as st

from dtcore.charts.palette import ACCENT, class_colour
from dtcore.model.rounding import EXACT, Rounding
from dtcore.model.wording import ALWAYS, OTHERWISE, Wording
from dtcore.resources import asset
from dtcore.rules import RuleBook


def load_styles() -> None:
    styles = asset("ui", "rules.css")
    st.html(f"<style>{styles}</style>")


def keyword(word: str) -> str:
    return ("<br>" if word == "THEN" else "") + f'<span class="dt-keyword">{word}</span>'


def class_html(classes: Sequence[str], position: int) -> str:
    dot = f'<i class="dt-dot" style="background:{class_colour(position)}"></i>'
    return f"{dot}<b>{html.escape(classes[position])}</b>"


def meter(share: float, colour: str = ACCENT) -> str:
    return f'<i class="dt-meter"><i style="width:{share:.1%};background:{colour}"></i></i>'


HTML = Wording(keyword, lambda term: f'<span class="dt-condition">{html.escape(term)}</span>')


def outcome_html(book: RuleBook, position: int) -> str:
    schema = book.model.schema
    if schema.is_regression:
        return f"{html.escape(schema.target.title)} = <b>{book.label(position)}</b>"
    label = class_html(schema.class_titles, book.outcomes[position])
    return f"{html.escape(schema.target.title)} = {label}"


def premise_html(book: RuleBook, position: int, rounding: Rounding) -> str:
    terms = book.terms(position)
    return HTML.premise(t if isinstance(t, str) else rounding.condition(t) for t in terms)


def rule_html(book: RuleBook, position: int, rounding: Rounding = EXACT) -> str:
    conditions = rounding.conditions(book.conditions_of(np.array([position]))[0])
    bare = OTHERWISE if book.is_default(position) else ALWAYS
    return HTML.rule(conditions, outcome_html(book, position), bare)
