"""The page shell: the menu, the sidebar and the page that is open."""

import streamlit as st

from dtcore.resources import asset
from dtcore.ui import feedback, pages, tab
from dtcore.ui.feedback import guard
from dtcore.viewer import bundle


def main() -> None:
    st.set_page_config("Decision Tree Explorer", asset("ui", "icon.svg"), "wide", "expanded")
    st.html(
        f"<style>{bundle.stylesheet()}{asset('ui', 'page.css')}{asset('ui', 'panel.css')}</style>"
    )
    st.logo(asset("ui", "icon.svg"))
    page = st.navigation([pages.page(title) for title in pages.PAGES], position="top")
    hello = tab.greeting()
    # Imported late, so that the browser has something to do meanwhile.
    from dtcore import warm_up
    from dtcore.ui import reminders, session, sidebar, visits

    warm_up.start()
    with st.container(key="messages"):
        if not visits.attend(hello):
            return
        has_source = bool(st.session_state["workspace"].querying.sources)
        for_queries = st.empty() if has_source else None
        feedback.show_said()
        with feedback.queries_at(for_queries):
            session.make_edit()
        reminders.of_undecided_table()
    tab.keep("page")
    with feedback.queries_at(for_queries):
        with st.sidebar, guard():
            sidebar.render(page.title)
        with guard():
            page.run()
