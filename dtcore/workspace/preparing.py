"""Filtering rows, making classes and adding columns. One that is refused leaves all as it was."""

from dataclasses import replace
from typing import Any

from dtcore.data.options import Filter, Operation, ReadOptions
from dtcore.errors import UserError
from dtcore.model.models import Node
from dtcore.model.split import Condition
from dtcore.results.focus import Focus
from dtcore.workspace.actions import change_setup
from dtcore.workspace.choosing import change_holdout, on_this_target
from dtcore.workspace.workspace import Workspace


def add_filter(workspace: Workspace, name: str, added: Filter) -> None:
    _read_so(workspace, _options(workspace).with_filter(name, added))


def remove_filter(workspace: Workspace, name: str, place: int) -> None:
    filters = list(_options(workspace).column(name).filters)
    del filters[place]
    _read_so(workspace, _options(workspace).with_column(name, filters=filters))


def keep_rows_of(workspace: Workspace, node: Node) -> None:
    """Those that its rule selects."""
    options = _options(workspace)
    for condition in node.conditions:
        options = options.with_filter(condition.column.source, *_filters(condition))
    _read_so(workspace, options)


def make_classes(
    workspace: Workspace, cuts: tuple[float, ...] = (), versus: tuple[str, ...] = ()
) -> None:
    """With neither, the target has its own values again."""
    choices = replace(on_this_target(workspace), regression=None)
    options = _options(workspace).with_column(str(choices.target), cuts=cuts, versus=versus)
    focus = Focus(" or ".join(versus) or None)
    _read_so(workspace, options, choices=choices, costs=None, focus=focus)


def add_column(workspace: Workspace, name: str, operation: Operation, a: str, b: str) -> None:
    if name in workspace.reading().frame:
        raise UserError(f"There is a column {name} already. Choose another name.")
    _read_so(workspace, _options(workspace).with_column(name, made_of=(operation, a, b)))


def remove_column(workspace: Workspace, name: str) -> None:
    others = tuple(column for column in _options(workspace).columns if column.name != name)
    _read_so(workspace, replace(_options(workspace), columns=others))


def _options(workspace: Workspace) -> ReadOptions:
    return workspace.state.setup.read_options


def _read_so(workspace: Workspace, options: ReadOptions, **changes: Any) -> None:
    changes = {"choices": on_this_target(workspace), "read_options": options, **changes}
    workspace.reading(replace(workspace.state.setup, **changes))
    change_setup(workspace, **changes)
    change_holdout(workspace)


def _filters(condition: Condition) -> list[Filter]:
    column = condition.column.unlabelled
    rest: Any = condition.missing, column.part, column.answer
    if condition.levels is not None:
        return [Filter("=", tuple(column.levels[k] for k in sorted(condition.levels)), *rest)]
    if condition.low is condition.high is None:
        return [Filter("!=", (), *rest)]
    exact = replace(column, shown={}, format=replace(column.format, clock="h:m:s")).text
    bounds: Any = (">", condition.low), ("<=", condition.high)
    return [Filter(sign, (exact(cut),), *rest) for sign, cut in bounds if cut is not None]
