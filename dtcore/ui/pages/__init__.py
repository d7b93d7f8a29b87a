"""The pages. Each is a module here with a `render()`, and is imported when it is first opened."""

from functools import partial
from importlib import import_module

import streamlit as st
from streamlit.navigation.page import StreamlitPage

PAGES = {
    "Tree": ("tree", ":material/account_tree:"),
    "Results": ("results", ":material/insights:"),
    "Compare": ("compare", ":material/compare_arrows:"),
    "Predict": ("predict", ":material/online_prediction:"),
    "Data": ("data", ":material/table:"),
    "Save & export": ("export", ":material/download:"),
    "Manual": ("manual", ":material/menu_book:"),
}
"""Each page's title, module and icon, in the menu's order. The manual is only linked to."""


def page(title: str) -> StreamlitPage:
    module, icon = PAGES[title]
    render = partial(_render, module)
    return st.Page(
        render,
        title=title,
        icon=icon,
        url_path=module,
        default=title == "Tree",
        visibility="hidden" if title == "Manual" else "visible",
    )


def go_to(title: str) -> None:
    st.switch_page(page(title))


def _render(module: str) -> None:
    import_module(f"{__name__}.{module}").render()
