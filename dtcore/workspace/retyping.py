"""A table that is pasted, or whose cells are changed. Either goes through the one reader."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from dtcore.data.options import ReadOptions
from dtcore.data.read import Reading
from dtcore.errors import UserError
from dtcore.model.change import change_sentence
from dtcore.model.models import TreeModel
from dtcore.workspace import actions, asking
from dtcore.workspace.state import File, Setup
from dtcore.workspace.workspace import Workspace

MOST_ROWS, MOST_COLUMNS = 200, 30
_CHANGED = " (changed).csv"


def is_small(reading: Reading) -> bool:
    fits = len(reading.frame) <= MOST_ROWS and len(reading.columns) <= MOST_COLUMNS
    return fits and not reading.drawn


def is_changed(file: File) -> bool:
    return file.name.endswith(_CHANGED)


def change_cells(workspace: Workspace, cells: pd.DataFrame) -> str:
    """Work on these cells, with the same choices, and say what that did to the tree.

    The table as it first was stays among the visitor's tables.
    """
    old, before = workspace.state.setup, _tree(workspace)
    cells = cells.fillna("").astype(str)
    cells = cells[(cells != "").any(axis=1)].replace(r"\s*[\r\n]\s*", " ", regex=True)
    data = cells.to_csv(index=False).encode()
    name = old.file.name if is_changed(old.file) else Path(old.file.name).stem + _CHANGED
    new = Setup(
        File.of(name, data),
        read_options=_as_before(workspace.reading(), old.read_options, len(cells)),
        choices=replace(asking.on_this_target(workspace), regression=workspace.aim().regression),
        test_file=old.test_file,
        costs=old.costs,
        focus=old.focus,
    )
    view, workspace.files[new.file.digest] = workspace.state.view, data
    actions.turn_to(workspace, new)
    is_draft = is_changed(old.file) and old.file != new.file
    setups = tuple(s for s in workspace.state.setups if not (is_draft and s.file == old.file))
    workspace.state = replace(workspace.state, setups=setups, view=view)
    after = _tree(workspace)
    return change_sentence(before, after) if before and after else ""


def _as_before(reading: Reading, options: ReadOptions, n_rows: int) -> ReadOptions:
    """Every row is data, even one that is half typed, and categories stay categories."""
    guessed = reading.guesses
    options = ReadOptions(
        encoding="utf-8",
        delimiter=",",
        header_row=1,
        decimal=guessed.decimal,
        day_first=guessed.day_first,
        merge_spellings=options.merge_spellings,
        columns=options.columns,
        keep_rows=tuple(range(2, n_rows + 2)),
    )
    for column in reading.columns:
        if column.kind in ("categorical", "ordered"):
            levels = reading.frame[column.name].cat.categories if column.kind == "ordered" else ()
            options = options.with_column(column.name, kind=column.kind, order=tuple(levels))
    return options


def _tree(workspace: Workspace) -> TreeModel | None:
    with suppress(UserError):
        return workspace.work().learned.trees[0]
    return None
