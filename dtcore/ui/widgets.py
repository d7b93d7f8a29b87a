"""Widgets that only show the workspace. Nothing is ever inferred from what one holds."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dtcore.ui.feedback import guard
from dtcore.ui.session import act, workspace
from dtcore.workspace import actions

T = TypeVar("T")


def bound(
    widget: Callable[..., Any],
    label: str,
    value: T,
    key: str,
    on_change: Callable[[Any], object],
    /,
    **arguments: Any,
) -> None:
    """Shows `value`. When the user changes it, `on_change` gets the new one before the next run.

    The value is set in every run. A widget that is drawn late, or on another page, would otherwise
    take its default, and report that as the user's change.
    """
    is_being_typed = arguments.get("live") and st.session_state.get(key) == value
    if not is_being_typed:
        st.session_state[key] = value
    widget(label, key=key, on_change=partial(_changed, key, on_change), **arguments)


def _changed(key: str, on_change: Callable[[Any], object]) -> None:
    with guard():
        on_change(st.session_state[key])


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
    st.data_editor(table, key=f"{key}_{turn}", on_change=changed, hide_index=True, **arguments)


def file_key(*parts: object) -> str:
    """A widget's key that is new for each table, so that no choice leaks from one to the next."""
    return "_".join(map(str, (*parts, workspace().state.setup.file.digest[:12])))


def open_tab(name: str, titles: Sequence[str]) -> tuple[int, DeltaGenerator]:
    """Draws tabs, and gives the one that is open. It stays open across pages and reloads."""
    position = min(workspace().state.view.tabs.get(name, 0), len(titles) - 1)
    key, choose = f"{name}_tab", act(actions.open_tab, name)
    st.session_state[key] = titles[position]
    changed = partial(_changed, key, lambda title: choose(titles.index(title)))
    tabs = st.tabs(titles, key=key, on_change=changed)
    return position, tabs[position]


def download(
    label: str, name: str, write: Callable[[], str | bytes], mime: str = "text/csv", **looks: Any
) -> None:
    """The file is written only on a click."""
    st.download_button(
        label, write, name, mime, on_click="ignore", icon=":material/download:", **looks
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
    if context := get_script_run_ctx():  # or Streamlit would hold the bytes until the tab closes
        context.uploaded_file_mgr.remove_session_files(context.session_id)
    return True
