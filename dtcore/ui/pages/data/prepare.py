"""Three small forms that prepare the table, and a line for each step that was taken."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dtcore.data.encoding import categorical_column
from dtcore.data.options import COMPARISONS, Filter, cuts_in
from dtcore.data.preparing import filter_text
from dtcore.data.read import Reading
from dtcore.data.summary import values_text
from dtcore.errors import UserError
from dtcore.formatting import exact
from dtcore.ui import feedback
from dtcore.ui.markdown import plain
from dtcore.ui.session import workspace
from dtcore.ui.widgets import file_key
from dtcore.workspace import preparing

_MOST_VALUES = 2_000
_WIDTH = 340


def render(reading: Reading, target: str | None) -> None:
    forms = {"Keep only some rows": _filter, "Add a ratio or difference": _formula}
    with st.container(horizontal=True, vertical_alignment="center", key="prepare"):
        for label, form in (
            forms | ({"Make classes of the target": _classes} if target else {})
        ).items():
            # A new reading has new keys, which closes the form.
            folded = st.popover(label, key=f"{label}_{reading.fingerprint}", on_change="rerun")
            if folded.open:
                with folded, st.container(width=_WIDTH):
                    form(reading, str(target))
        for form_of in reading.formats:
            for place, own in enumerate(form_of.filters):
                _step(filter_text(own, form_of), preparing.remove_filter, form_of.name, place)
            if form_of.formula:
                _step(f"{form_of.title} = {form_of.formula}", preparing.remove_column, form_of.name)
            if form_of.cuts or form_of.versus:
                _step(f"{form_of.title} in classes", preparing.make_classes)


def take(action: Callable[..., None], *arguments: Any) -> None:
    """For a button to call."""
    try:
        action(workspace(), *arguments)
    except UserError as error:
        feedback.say(str(error), is_warning=True)


def _step(text: str, undo: Callable[..., None], *arguments: Any) -> None:
    looks: dict[str, Any] = {"icon": ":material/close:", "icon_position": "right", "help": "Remove"}
    st.button(
        plain(text), f"step_{text}_{arguments}", on_click=take, args=(undo, *arguments), **looks
    )


def _submit(label: str, is_ready: object, action: Callable[..., None], *arguments: Any) -> None:
    """Not a callback, which would miss a text that arrives together with the click."""
    if st.button(label, type="primary"):
        if not is_ready:
            raise UserError("Fill in the form first.")
        action(workspace(), *arguments)
        st.rerun()


def _levels(reading: Reading, name: str) -> tuple[str, ...]:
    return categorical_column(reading.frame[name]).levels[:_MOST_VALUES]


def _filter(reading: Reading, _: str) -> None:
    forms = {form.name: form for form in reading.formats if not (form.cuts or form.versus)}
    name = st.selectbox("Column to filter by", list(forms), key=file_key("filtered"))
    is_category = forms[name].kind in ("categorical", "ordered")
    words = {"=": "is", "!=": "is not"} if is_category else {own: own for own in COMPARISONS}
    comparison: Any = st.selectbox("Comparison", list(words), format_func=words.__getitem__)
    if is_category:
        values = tuple(st.multiselect("Values", _levels(reading, name)))
    else:
        text = st.text_input("Value", placeholder=values_text(reading.frame[name]))
        values = (text.strip(),) if text.strip() else ()
    with feedback.guard():
        ready = values and Filter(comparison, values)
        _submit("Keep these rows", ready, preparing.add_filter, name, ready)


def _formula(reading: Reading, _: str) -> None:
    kinds = "numeric", "date", "time"
    names = [form.name for form in reading.formats if form.kind in kinds and not form.formula]
    if len(names) < 2:
        st.caption("This needs two columns of numbers or of dates.")
        return
    left = st.selectbox("First column", names)
    words = {"ratio": "divided by", "difference": "minus"}
    operation = st.radio("Operation", list(words), format_func=words.__getitem__, horizontal=True)
    right = st.selectbox("Second column", names, 1)
    usual = f"{left} {'per' if operation == 'ratio' else 'minus'} {right}"
    name = st.text_input("Name", placeholder=usual).strip() or usual
    st.caption("Dates differ in days. Dividing by zero gives a missing value.")
    with feedback.guard():
        _submit("Add the column", True, preparing.add_column, name, operation, left, right)


def _classes(reading: Reading, target: str) -> None:
    form, series = next(f for f in reading.formats if f.name == target), reading.frame[target]
    with feedback.guard():
        if form.cuts or form.versus:
            st.caption("The target is in classes already. Remove that step to make others.")
        elif series.dtype.kind == "f":
            median = exact(series.quantile(interpolation="lower"))
            text = st.text_input("Cut at", median, help="Several cuts have commas between them.")
            st.caption(f"The median is {median}. A value at a cut goes into the class below.")
            _submit("Make the classes", text.strip(), preparing.make_classes, cuts_in(text))
        else:
            chosen = tuple(st.multiselect("These against the rest", _levels(reading, target)))
            _submit("Make the classes", chosen, preparing.make_classes, (), chosen)
