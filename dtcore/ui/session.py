"""This visitor's workspace, as the page reaches it. Nothing in it is shared between visitors."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar, cast

import streamlit as st

from dtcore.ui.feedback import progress
from dtcore.workspace.results import Shown, Work
from dtcore.workspace.visitors import VISITORS
from dtcore.workspace.workspace import Workspace

T = TypeVar("T")


def workspace() -> Workspace:
    if visit := st.session_state.get("visit"):
        VISITORS.use(visit)
    return cast(Workspace, st.session_state["workspace"])


def act(action: Callable[..., Any], *arguments: Any, **named: Any) -> Callable[..., None]:
    """An action on the workspace, for a widget to call."""
    return partial(action, workspace(), *arguments, **named)


def memo(name: str, key: Hashable, compute: Callable[[], T], keep: int = 1) -> T:
    return workspace().memo(name, key, compute, keep)


def current_work(with_edits: bool = False) -> Work:
    with progress() as report:
        return workspace().work(report, with_edits)


def current_model() -> Shown:
    with progress() as report:
        return workspace().shown(report)
