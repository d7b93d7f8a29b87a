"""Widgets that only show the workspace, and call an action when the user changes them.

The browser sends every widget's value with each request, also before it has drawn the server's
latest. So the value of a widget that is on the page is never changed from here: the old value
would come back, and look like the user's choice. Another value gets a new widget, with a new key.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.delta_generator import DeltaGenerator

from dtcore.ui.feedback import guard
from dtcore.ui.session import act, lent, workspace
from dtcore.workspace import actions

# No limit. Streamlit's web server would otherwise pass an upload of over 1 MB through a file.
MultiPartParser.spool_max_size = 0


@dataclass(frozen=True)
class _Widget:
    """The one that is on the page under a `name`. It began with the value `first`."""

    name: str
    turn: int = 0
    first: Any = None
    labels: Sequence[str] = ()

    @classmethod
    def showing(
        cls, name: str, value: Any, labels: Sequence[str] = (), optional: bool = False
    ) -> "_Widget":
        """The present one if the browser has this value in it, or else its successor."""
        present: _Widget = st.session_state.get(f"{name} widget", cls(name))
        has_value = present.key in st.session_state and st.session_state[present.key] == value
        # An optional widget is sent its first value in every run, and one may still be on its way.
        is_overtaken = optional and present.first not in (None, value)
        if not has_value or is_overtaken or labels != present.labels:
            present = st.session_state[f"{name} widget"] = cls(
                name, present.turn + 1, value, labels
            )
        st.session_state[f"{name} value"] = value
        return present

    @property
    def key(self) -> str:
        return f"{self.name}_{self.turn}"

    def report(self, on_change: Callable[[Any], object]) -> None:
        """Streamlit forgets a widget that has left, so its late value looks like a change."""
        state, known = st.session_state, f"{self.name} value"
        if state[f"{self.name} widget"].turn == self.turn and state[self.key] != state[known]:
            state[known] = state[self.key]
            with guard():
                on_change(state[known])


def bound(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    name: str,
    on_change: Callable[[Any], object],
    /,
    optional: bool = False,
    **arguments: Any,
) -> None:
    """Shows `value`. When the user changes it, `on_change` gets the new one before the next run.

    An `optional` one can be emptied. Streamlit allows that only where its default is None.
    """
    options = list(arguments.get("options", ()))
    labels = list(map(arguments.get("format_func", str), options))
    shown = _Widget.showing(name, value, labels, optional)
    if optional and shown.first is not None:
        st.session_state[shown.key] = value
    default = None if optional else value
    if widget.__name__ in ("selectbox", "radio"):
        arguments["index"] = options.index(default) if default in options else None
    elif widget.__name__ in ("multiselect", "segmented_control"):
        arguments["default"] = default
    else:
        arguments["value"] = default
    widget(label, key=shown.key, on_change=lent(shown.report, on_change), **arguments)


def bound_table(
    table: pd.DataFrame, key: str, on_change: Callable[[int, str, Any], object], **arguments: Any
) -> None:
    """Shows the table. `on_change` gets the row, the column and the value of each changed cell."""
    turn = st.session_state.get(f"{key} turn", 0)

    def differing() -> list[tuple[int, str, Any]]:
        edited = st.session_state.get(f"{key}_{turn}", {}).get("edited_rows", {})
        return [
            (int(row), name, value)
            for row, cells in edited.items()
            for name, value in cells.items()
            if table[name].iloc[int(row)] != value
        ]

    def changed() -> None:
        with guard():
            for cell in differing():
                on_change(*cell)

    if differing():  # the grid lays its edits over any table, so these need a new one
        turn = st.session_state[f"{key} turn"] = turn + 1
    st.data_editor(
        table, key=f"{key}_{turn}", on_change=lent(changed), hide_index=True, **arguments
    )


def file_key(*parts: object) -> str:
    """A widget's key that is new for each table, so that no choice leaks from one to the next."""
    return "_".join(map(str, (*parts, workspace().state.setup.file.digest[:12])))


def open_tab(name: str, titles: Sequence[str]) -> tuple[int, DeltaGenerator]:
    """Draws tabs, and gives the one that is open. It stays open across pages and reloads."""
    position = min(workspace().state.view.tabs.get(name, 0), len(titles) - 1)
    shown = _Widget.showing(f"{name}_tab", titles[position], titles)
    choose = act(actions.open_tab, name)
    tabs = st.tabs(
        titles,
        default=shown.first,
        key=shown.key,
        on_change=lambda: shown.report(lambda title: choose(titles.index(title))),
    )
    return position, tabs[position]


def download(
    label: str, name: str, write: Callable[[], str | bytes], mime: str = "text/csv", **looks: Any
) -> None:
    """The file is written only on a click."""
    st.download_button(
        label, lent(write), name, mime, on_click="ignore", icon=":material/download:", **looks
    )


def drop_box(
    label: str, name: str, take: Callable[[list[tuple[str, bytes]]], object], **arguments: Any
) -> bool:
    """An uploader that hands its files over and is empty again. True once `take` has them.

    A run that is stopped on the way leaves the files in it, for the next run to take.
    """
    turn = st.session_state.get(f"{name} turn", 0)
    given = st.file_uploader(label, key=f"{name}_{turn}", **arguments)
    if not given:
        return False
    files = given if isinstance(given, list) else [given]
    take([(file.name, file.getvalue()) for file in files])
    st.session_state[f"{name} turn"] = turn + 1
    _forget_uploads()
    return True


def _forget_uploads() -> None:
    """Streamlit documents no way to do this. If it fails, it holds them until the session ends."""
    with suppress(ImportError, AttributeError):
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        if context := get_script_run_ctx():
            context.uploaded_file_mgr.remove_session_files(context.session_id)
