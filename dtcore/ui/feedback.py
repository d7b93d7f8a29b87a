"""What the page says while it works, and when it cannot."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from dtcore.errors import OUT_OF_MEMORY, UserError
from dtcore.ui.text import plain

Report = Callable[[float, str], None]
UNEXPECTED = "Something went wrong here, and it is not your fault."
_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.1


@contextmanager
def guard() -> Iterator[None]:
    """Show a failure as a message, in place. A fragment needs its own: it reruns alone."""
    try:
        yield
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

    Streamlit stops an outdated run at its next element, so a changed setting ends the work there.
    """
    place = st.empty()
    due = time.monotonic() + _QUIET_SECONDS

    def report(fraction: float, text: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            place.progress(min(max(float(fraction), 0.0), 1.0), plain(text))
            due = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    try:
        yield report
    finally:
        place.empty()
