"""Gives each connection its workspace, and gives memory back when visitors leave."""

import ctypes
import gc
import secrets
import threading
import time
from contextlib import suppress
from functools import cache, partial
from typing import Any

import pyarrow as pa
import streamlit as st

from dtcore.ui.feedback import guard, say, watch_query
from dtcore.ui.markdown import plain
from dtcore.workspace.visitors import VISITORS
from dtcore.workspace.workspace import Workspace

_SECONDS_BETWEEN_ROUNDS = 5
_open_connections: set[str] = set()

# Arrow's own allocator keeps what ended threads have used, unless the main thread asks for it.
pa.set_memory_pool(pa.system_memory_pool())


def attend(hello: dict[str, Any] | None) -> bool:
    """Whether this run has a workspace. A new connection has none until its tab has said hello."""
    if "workspace" not in st.session_state and not _welcome(hello):
        return False
    if (visit := st.session_state.get("visit")) and visit.connection not in _open_connections:
        visit.connection = _connection()  # the network dropped it, and it is back
    if browser := st.session_state.get("newcomer"):  # until a run lasts long enough to finish it
        with guard():
            say(VISITORS.hand_out(st.session_state["workspace"], browser))
        st.session_state.pop("newcomer", None)
    return True


@st.cache_resource(scope="session", on_release=_open_connections.discard, show_spinner=False)
def _connection() -> str:
    """A name for this tab's connection. Streamlit releases it when the tab disconnects."""
    _open_connections.add(name := secrets.token_hex())
    return name


def _welcome(hello: dict[str, Any] | None) -> bool:
    if st.context.url is None:  # run by a script, with no browser to ask
        st.session_state["workspace"] = Workspace()
        return True
    _start_rounds()
    if hello is None:
        return False
    token, state, browser = (str(hello.get(name)) for name in ("token", "state", "browser"))
    visit, is_new = VISITORS.arrive(token, state, _connection(), _open_connections.__contains__)
    visit.workspace.announce = lambda doing: st.spinner(plain(doing))
    visit.workspace.querying.watch = partial(watch_query, visit.workspace.querying.stop)
    st.session_state.update(newcomer=is_new and browser, visit=visit, workspace=visit.workspace)
    return True


@cache
def _start_rounds() -> None:
    threading.Thread(target=_make_rounds, daemon=True).start()


def _make_rounds() -> None:
    while True:
        has_freed = VISITORS.tidy(_open_connections.__contains__)
        time.sleep(_SECONDS_BETWEEN_ROUNDS)
        if has_freed:
            return_memory()


def return_memory() -> None:
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # only glibc has it, and needs it
        ctypes.CDLL(None).malloc_trim(0)
