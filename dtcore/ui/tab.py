"""Joins a browser's tab to its workspace, after a reload, a lost connection or a restart too.

The tab keeps a secret token and the state, which has no rows. The token finds the workspace while
the server holds it. Otherwise the state begins a new one, which asks for its files.
"""

import secrets
import time
from typing import Any

import streamlit as st

from dtcore.ui.figures import element, ignore


def greeting() -> dict[str, Any] | None:
    """What the tab has kept, in the run in which it answers. Until then it is asked."""
    asking = None if "workspace" in st.session_state else secrets.token_hex(4)
    with st.container(key="tab"):
        return element("tab")(key="greeting", data={"asking": asking}, on_hello_change=ignore).hello


def keep(place: str) -> None:
    """Have the tab keep the state. A fragment that changes it calls this with a name of its own."""
    if visit := st.session_state.get("visit"):
        kept = {"token": visit.token, "state": visit.workspace.state.to_text()}
        with st.container(key=f"tab_{place}"):
            element("tab")(key=f"keeping_{place}", data={"kept": kept, "at": time.time()})
