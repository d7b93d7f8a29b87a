"""The page shell: the menu, the sidebar and the page that is open."""

from importlib.resources import files

import streamlit as st

from dtcore.ui import pages, sidebar
from dtcore.ui.feedback import guard

_ASSETS = files("dtcore.ui") / "assets"


def main() -> None:
    st.set_page_config("Decision Tree Explorer", _asset("icon.svg"), "wide", "expanded")
    st.html(f"<style>{_asset('page.css')}{_asset('panel.css')}</style>")
    st.logo(_asset("icon.svg"))
    page = st.navigation([pages.page(title) for title in pages.PAGES], position="top")
    with st.sidebar, guard():
        sidebar.render()
    with guard():
        page.run()


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")
