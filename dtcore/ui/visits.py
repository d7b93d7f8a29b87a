"""Gives each connection its workspace, and gives memory back when visitors leave."""

import asyncio
import ctypes
import gc
import threading
import time
from contextlib import suppress
from functools import cache, partial
from typing import Any, cast

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dtcore.ui.feedback import guard, say, watch_query
from dtcore.ui.text import plain
from dtcore.workspace.visitors import VISITORS
from dtcore.workspace.workspace import Workspace

_SECONDS_BETWEEN_ROUNDS = 5
_leftovers: dict[str, tuple[Any, Any]] = {}
"""By connection: its widgets and fragments, whose callbacks refer to tables and trees."""


def attend(hello: dict[str, Any] | None) -> bool:
    """Whether this run has a workspace. A new connection has none until its tab has said hello."""
    if "workspace" not in st.session_state and not _welcome(hello):
        return False
    if browser := st.session_state.get("newcomer"):  # until a run lasts long enough to finish it
        with guard():
            say(VISITORS.hand_out(st.session_state["workspace"], browser))
        st.session_state.pop("newcomer", None)
    return True


def _welcome(hello: dict[str, Any] | None) -> bool:
    if st.context.url is None:  # run by a script, with no browser to ask
        st.session_state["workspace"] = Workspace()
        return True
    context = get_script_run_ctx()
    assert context is not None
    server = runtime.get_instance()
    if session := server.get_app_session(context.session_id):
        _leftovers[context.session_id] = session.session_state, context.fragment_storage
    _start_rounds()
    if hello is None:
        return False
    token, state, browser = (str(hello.get(name)) for name in ("token", "state", "browser"))
    is_connected = server.is_active_session
    visit, is_new = VISITORS.arrive(token, state, context.session_id, is_connected)
    visit.workspace.announce = lambda doing: st.spinner(plain(doing))
    visit.workspace.querying.watch = partial(watch_query, visit.workspace.querying.stop)
    st.session_state.update(newcomer=is_new and browser, visit=visit, workspace=visit.workspace)
    return True


@cache
def _start_rounds() -> None:
    threading.Thread(target=_make_rounds, daemon=True).start()


def _make_rounds() -> None:
    """Streamlit keeps a closed tab's last page, and all that it refers to, until another closes."""
    server = runtime.get_instance()
    loop = cast(asyncio.Future[None], server.stopped).get_loop()

    rerun = BackMsg(rerun_script=ClientState())

    def close(connection: str) -> None:
        if connection in _leftovers and not server.is_active_session(connection):
            server.close_session(connection)
            # Streamlit's loop goes on referring to the last session that it served.
            widgets, fragments = _leftovers.pop(connection)
            widgets.__init__()  # `clear` would keep the callbacks
            fragments.clear()

    while not loop.is_closed():
        for connection in list(_leftovers):
            loop.call_soon_threadsafe(close, connection)
        has_freed, told = VISITORS.tidy(server.is_active_session)
        for connection in told:
            loop.call_soon_threadsafe(server.handle_backmsg, connection, rerun)
        time.sleep(_SECONDS_BETWEEN_ROUNDS)
        if has_freed:
            gc.collect()
            loop.call_soon_threadsafe(_return_memory)


def _return_memory() -> None:
    """On the main thread, the only one for which Arrow frees what ended threads left."""
    pa.default_memory_pool().release_unused()
    with suppress(AttributeError, OSError, TypeError):  # only glibc has it, and needs it
        ctypes.CDLL(None).malloc_trim(0)
