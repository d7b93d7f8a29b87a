"""The Predict page: one case with its reasons, or a whole file."""

import streamlit as st

from dtcore.ui import state
from dtcore.ui.pages.predict import case as predict_case
from dtcore.ui.pages.predict import file as predict_file
from dtcore.ui.rule_markup import load_styles


def render() -> None:
    load_styles()
    current = state.shown()
    case, file = st.tabs(["One case", "A file"], key="predict_tab", on_change="rerun")
    if file.open:
        with file:
            predict_file.render(current)
    else:
        with case:
            predict_case.render(current)
