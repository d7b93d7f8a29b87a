"""The Predict page: one case with its reasons, or a whole file."""

import streamlit as st

from dtcore.ui import state
from dtcore.ui.pages.predict import case, file
from dtcore.ui.rule_markup import load_styles


def render() -> None:
    load_styles()
    current = state.shown()
    one, many = st.tabs(["One case", "A file"], key="predict_tab", on_change="rerun")
    if many.open:
        with many:
            file.render(current)
    else:
        with one:
            case.render(current)
