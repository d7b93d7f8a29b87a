"""The home page: a line of results, then the tree with the selected node's panel beside it."""

import streamlit as st

from dtcore.ui import headline, state
from dtcore.ui.feedback import guard
from dtcore.ui.session import session
from dtcore.ui.state import Work
from dtcore.ui.tree_view import tree_view


def render() -> None:
    work = state.work()
    headline.render(work)
    _explorer(work)


@st.fragment
def _explorer(work: Work) -> None:
    """A click reruns only this."""
    with guard(), st.container(key="explorer"):
        chart, beside = st.columns([3, 2])
        trial = session().trial
        model = work.fit.trees[trial]
        with chart:
            node = tree_view(model, state.MAIN_CHART, height=None, subject=f"{work.key} {trial}")
        with beside.container(key="panel"), guard():
            st.text(model.node(node).rule)
