"""This visitor's workspace, as the page reaches it. Nothing in it is shared between visitors."""

from collections.abc import Callable, Hashable
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

import streamlit as st

from dtcore.compare.assessment import Assessment
from dtcore.edits import Edit
from dtcore.model.models import Model, TreeModel
from dtcore.model.rounding import WITHOUT_ROWS, Rounding
from dtcore.results.segments import leaf_numbers
from dtcore.study.assessing import if_assessable
from dtcore.study.work import Work
from dtcore.ui.feedback import guard, progress
from dtcore.workspace import editing
from dtcore.workspace.memo import Loan
from dtcore.workspace.visitors import VISITORS
from dtcore.workspace.workspace import Shown, Workspace

T = TypeVar("T")
P = ParamSpec("P")


def workspace() -> Workspace:
    if visit := st.session_state.get("visit"):
        VISITORS.use(visit)
    return cast(Workspace, st.session_state["workspace"])


def act(action: Callable[..., Any], *arguments: Any, **named: Any) -> Callable[..., None]:
    """An action on the workspace, for a widget to call."""
    return partial(action, workspace(), *arguments, **named)


def lent(call: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """For a callback that refers to a table or a tree."""
    return workspace().lend(partial(call, *arguments))


def fragment(draw: Callable[P, None]) -> Callable[P, None]:
    """As `st.fragment`, with failures shown in place, and arguments that are only lent."""

    @st.fragment
    @wraps(draw)
    def run(loan: Loan) -> None:
        if loan.call is None:
            st.rerun()
        with guard():
            loan()

    return lambda *arguments, **named: run(workspace().lend(partial(draw, *arguments, **named)))


def memo(name: str, key: Hashable, compute: Callable[[], T], keep: int = 1) -> T:
    return workspace().memo(name, key, compute, keep)


def current_work(with_edits: bool = False) -> Work:
    with progress() as report:
        return workspace().work(report, with_edits)


def current_model() -> Shown:
    with progress() as report:
        return workspace().shown(report)


def with_redraw(action: Callable[..., object]) -> Callable[..., None]:
    """For a widget in a fragment, if its action changes more of the page than that fragment."""

    def call(*arguments: Any) -> None:
        with guard():
            action(*arguments)
        st.rerun()

    return lent(call)


def ask_for_edit(work: Work, edit: Edit) -> None:
    """For a widget to call. An edit may take long, so the next run makes it, and shows progress."""
    st.session_state["edit"] = work.key, edit
    st.rerun()


def make_edit() -> None:
    """The one that was asked for, on that tree only. A run that is cut short leaves it waiting."""
    if "edit" not in st.session_state:
        return
    key, edit = st.session_state["edit"]
    with guard(), progress() as report:
        if workspace().work(report).key == key:
            editing.make(workspace(), edit, report)
    st.session_state.pop("edit", None)


def focus(model: TreeModel) -> int | None:
    """The position of the class of interest."""
    if not workspace().saved():
        return workspace().problem().focus_class
    schema = model.schema
    chosen = workspace().state.setup.focus
    return None if schema.is_regression else chosen.position(schema.classes, model.tree.stats[0])


def rounding() -> Rounding:
    """Without all the rows at hand, thresholds stay exact."""
    if workspace().saved():
        return WITHOUT_ROWS
    problem = workspace().problem()
    if problem.reading.sampled:
        return WITHOUT_ROWS
    return memo(
        "rounding", problem.data_key, lambda: Rounding(problem.dataset.train, problem.dataset.test)
    )


def segments(model: Model) -> tuple[int, ...]:
    """The numbers that the Results page gives to the leaves."""
    chosen = workspace().state.setup.focus
    return memo("leaf numbers", (model, chosen.label), lambda: leaf_numbers(model, chosen))


def assessment(work: Work, references: bool = True) -> Assessment | None:
    with progress() as report:
        return if_assessable(work, report, workspace().cached, references)
