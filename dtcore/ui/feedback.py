"""What the page says while it works, and when it cannot."""

import html
import logging
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import streamlit as st

from dtcore.errors import OUT_OF_MEMORY, SourceError, UserError
from dtcore.ui.markdown import plain

Report = Callable[[float, str], None]
UNEXPECTED = "Something went wrong here, and it is not your fault."
_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.1
_QUERIES_AT = ContextVar[Any]("queries_at", default=None)


@contextmanager
def guard() -> Iterator[None]:
    """Show a failure as a message, in place. A fragment needs its own: it reruns alone."""
    try:
        yield
    except SourceError as error:
        offer_again(str(error))
    except UserError as error:
        st.warning(plain(error), icon=":material/info:")
    except MemoryError:
        st.warning(OUT_OF_MEMORY)
    except Exception:
        logging.getLogger("dtcore").exception("The page could not be drawn")
        st.error(
            f"{UNEXPECTED} Try another setting, or Start afresh. "
            "The details are in the terminal where the app was started."
        )


def offer_again(text: str, label: str = "Try again") -> None:
    """Why a source's queries have halted, and the way to go on."""
    resume = st.session_state["workspace"].querying.resume
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(f'<div class="dt-notice dt-warning">{html.escape(text)}</div>', width="content")
        st.button(label, secrets.token_hex(), on_click=resume)


def say(text: str, is_warning: bool = False) -> None:
    """At the top of the next run, for an action that ends this one."""
    st.session_state["said"] = text, is_warning


def show_said() -> None:
    text, is_warning = st.session_state.pop("said", ("", False))
    if is_warning:
        st.warning(plain(text), icon=":material/info:")
    elif text:
        st.toast(plain(text), duration="long")


@contextmanager
def progress() -> Iterator[Report]:
    """Gives `report(fraction, text)`, which shows a bar once the work has lasted a moment.

    With no text, the bar goes. Streamlit stops an outdated run at its next element, so a changed
    setting ends the work there.
    """
    place = st.empty()
    due = time.monotonic() + _QUIET_SECONDS

    def report(fraction: float, text: str) -> None:
        nonlocal due
        if not text:
            place.empty()
        elif time.monotonic() >= due:
            place.progress(min(max(float(fraction), 0.0), 1.0), plain(text))
            due = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    try:
        yield report
    finally:
        place.empty()


@contextmanager
def queries_at(place: Any) -> Iterator[None]:
    """Every query of this run shows its progress there, so that none moves the page's elements."""
    before = _QUERIES_AT.set(place)
    try:
        yield
    finally:
        _QUERIES_AT.reset(before)


@contextmanager
def watch_query(stop: Callable[[], None]) -> Iterator[Callable[[float | None, str], None]]:
    """As `progress`, with a button. Its click makes this run an outdated one."""
    place, bar = _QUERIES_AT.get() or st.empty(), None
    due = time.monotonic() + _QUIET_SECONDS

    def watch(fraction: float | None, text: str) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        if bar is None:
            line = place.container(horizontal=True, vertical_alignment="bottom", width=560)
            bar = line.container().empty()
            line.button("Stop", secrets.token_hex(), on_click=stop, icon=":material/stop_circle:")
        bar.progress(min(fraction or 0.0, 1.0), plain(text))
        due = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    try:
        yield watch
    finally:
        place.empty()
