"""Changing the question, and how the table is read. An action changes only what it names."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from dtcore.data.holdout import DEFAULT_SHARE
from dtcore.data.notices import Remedy
from dtcore.data.options import ColumnOptions, ReadOptions
from dtcore.data.question import NONE, Choices
from dtcore.data.roles import ROLES, Role
from dtcore.errors import UserError
from dtcore.results.focus import Focus
from dtcore.workspace.actions import change_setup
from dtcore.workspace.workspace import Workspace

_LAYOUT = ("sheet", "encoding", "delimiter", "header_row", "metadata")


def choose_target(workspace: Workspace, name: str) -> None:
    """Costs, made classes and the class of interest belong to one target, so they go with it."""
    choices, options = (
        workspace.state.setup.choices.with_target(name),
        workspace.state.setup.read_options,
    )
    for column in options.columns:
        options = options.with_column(column.name, cuts=(), versus=())
    change_setup(workspace, choices=choices, read_options=options, costs=None, focus=Focus())


def choose_task(workspace: Workspace, regression: bool) -> None:
    change_setup(workspace, choices=replace(on_this_target(workspace), regression=regression))


def use_columns(workspace: Workspace, names: Sequence[str], use: bool) -> None:
    choices = on_this_target(workspace)
    change_setup(workspace, choices=choices.using({*names} - {choices.target}, use))


def use_derived(workspace: Workspace, use: bool) -> None:
    change_setup(workspace, choices=replace(on_this_target(workspace), derived=use))


def give_role(workspace: Workspace, name: str, role: Role | None) -> None:
    """The column gives up any role that it had, and another column gives up this one."""
    question, choices = workspace.roles(), on_this_target(workspace)
    for held in ROLES:
        if getattr(question, held) == name:
            choices = choices.with_role(held, NONE)
    choices = choices.using([name], None)
    change_setup(workspace, choices=choices.with_role(role, name) if role else choices)


def split_kind(workspace: Workspace) -> str:
    """As it is in force: where there is a time column, the test rows are the latest."""
    kind = workspace.state.setup.choices.holdout.kind
    if kind in ("random", "latest"):
        return "latest" if workspace.roles().time else "random"
    return kind


def date_columns(workspace: Workspace) -> list[str]:
    target = workspace.roles().target
    return [c.name for c in workspace.reading().columns if c.kind == "date" and c.name != target]


def choose_split(workspace: Workspace, kind: str) -> None:
    question, choices = workspace.roles(), workspace.state.setup.choices
    if kind == "random" and question.time:
        choices = choices.with_role("time", NONE)
    elif kind == "latest" and not question.time:
        choices = choices.with_role("time", None)
    last = choices.holdout.last
    if kind == "last" and not last:
        last = max(round(DEFAULT_SHARE * workspace.reading().frame[question.target].count()), 1)
    change_setup(workspace, choices=choices)
    change_holdout(workspace, kind=kind, last=last, since=None)


def change_holdout(workspace: Workspace, **changes: Any) -> None:
    """The test rows are drawn anew, also where they were kept while cells were changed."""
    choices = workspace.state.setup.choices
    holdout = replace(choices.holdout, rows=(), **changes)
    change_setup(workspace, choices=replace(choices, holdout=holdout))


def apply_remedy(workspace: Workspace, remedy: Remedy) -> None:
    target = on_this_target(workspace).target
    change_setup(workspace, choices=replace(remedy.choices, target=remedy.choices.target or target))
    if column := remedy.column:
        unset = vars(ColumnOptions(column.name))
        changes = {name: value for name, value in vars(column).items() if value != unset[name]}
        read_columns(workspace, [column.name], **changes)


def read_file(workspace: Workspace, **changes: Any) -> None:
    options = replace(workspace.state.setup.read_options, **changes)
    if changes.keys() & _LAYOUT:  # the columns and rows may be others now
        options = replace(options, columns=(), skip_rows=(), keep_rows=())
        change_holdout(workspace)
    change_setup(workspace, read_options=options)


def read_columns(workspace: Workspace, names: Sequence[str], **changes: Any) -> None:
    options = workspace.state.setup.read_options
    for name in names:
        options = options.with_column(
            name, **({"order": ()} if "kind" in changes else {}) | changes
        )
    change_setup(workspace, read_options=options, choices=on_this_target(workspace))


def use_rows(workspace: Workspace, lines: Sequence[int], use: bool) -> None:
    options = workspace.state.setup.read_options.with_rows(lines, use)
    change_setup(workspace, read_options=options, choices=on_this_target(workspace))
    change_holdout(workspace)


def guess_again(workspace: Workspace) -> None:
    """Leave all but the target and the test split to the guesses."""
    choices = workspace.state.setup.choices
    holdout = replace(choices.holdout, since=None, rows=())
    kept = Choices(choices.target, choices.regression, holdout=holdout)
    change_setup(workspace, read_options=ReadOptions(), choices=kept)


def has_overrides(workspace: Workspace) -> bool:
    setup = workspace.state.setup
    kept = Choices(setup.choices.target, setup.choices.regression, holdout=setup.choices.holdout)
    return (setup.read_options, setup.choices) != (ReadOptions(), kept)


def on_this_target(workspace: Workspace) -> Choices:
    """A target that was guessed must not move because another column was changed."""
    choices = workspace.state.setup.choices
    with suppress(UserError):
        return replace(choices, target=workspace.roles().target)
    return choices
