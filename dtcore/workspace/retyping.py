"""Changing a small table's cells, and nothing else. The result goes through the one reader."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from dtcore.data.options import ReadOptions
from dtcore.data.read import Reading, read_bytes
from dtcore.errors import UserError
from dtcore.model.change import change_sentence
from dtcore.study.work import Problem, Work
from dtcore.workspace import actions, choosing, editing
from dtcore.workspace.state import History, Setup
from dtcore.workspace.workspace import Workspace

MOST_ROWS, MOST_COLUMNS = 200, 30
_CHANGED = " (changed).csv"


def can_change(workspace: Workspace) -> bool:
    with suppress(UserError):
        reading = workspace.reading()
        fits = len(reading.frame) <= MOST_ROWS and len(reading.columns) <= MOST_COLUMNS
        is_whole = not (reading.sampled or any(form.filters for form in reading.formats))
        return is_whole and (fits or is_changed(workspace))
    return False


def is_changed(workspace: Workspace) -> bool:
    file = workspace.state.setup.file
    return file.digest in workspace.state.typed and file.name.endswith(_CHANGED)


def filled_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """As text, with each row on one line."""
    cells = cells.fillna("").astype(str).replace(r"\s*[\r\n]\s*", " ", regex=True)
    return cells[cells.map(str.strip).ne("").any(axis=1)]


def change_cells(workspace: Workspace, cells: pd.DataFrame) -> str:
    """Work on these cells with the same question, test rows, settings and edits.

    Their index has each row's position in the present table, or -1 for a new one. The table as it
    first was stays among the visitor's tables. Says what the change did to the tree.
    """
    state, before, is_draft = workspace.state, _work(workspace), is_changed(workspace)
    old, cells = state.setup, filled_rows(cells)
    if cells.empty:
        raise UserError("The table needs at least one row.")
    text = cells.to_csv(index=False)
    name = old.file.name if is_draft else Path(old.file.name).stem + _CHANGED
    options = _as_before(workspace.reading(), old.read_options, len(cells))
    reading = read_bytes(text.encode(), name, options)  # a refusal leaves all as it was
    new = replace(
        _with_same_split(workspace, before, cells.index),
        file=actions.keep_typed(workspace, name, text),
        companion=None,
        read_options=options,
    )
    workspace.reading(new, known=reading)
    new = _with_same_question(workspace, before, new)

    history = state.history(before.base_key if before else old.file.digest)
    actions.turn_to(workspace, new)
    left = [setup for setup in state.setups if not (is_draft and setup.file == old.file)]
    workspace.state = replace(
        workspace.state,
        setups=(*(setup for setup in left if setup.file != new.file), new),
        histories=tuple(one for one in state.histories if not (is_draft and one is history)),
        view=state.view,
    )
    if history:
        _take_along(workspace, history)
    actions.release_files(workspace)
    after = _work(workspace)
    if not (before and after):
        return ""
    was, now = (work.fit.trees[workspace.trial(len(work.fit.trees))] for work in (before, after))
    return f"{change_sentence(was, now)} {after.misfit}".strip()


def _with_same_split(workspace: Workspace, before: Problem | None, origins: pd.Index) -> Setup:
    """The present setup, with the test rows at their new places, and the same first algorithm."""
    setup = workspace.state.setup
    if setup.imported:
        return setup
    choices, tested = choosing.on_this_target(workspace), setup.choices.holdout.rows
    if before:
        setup = replace(setup, automatic=workspace.begins_automatic())
        if before.question.holdout.kind == "random" and not before.question.count:
            tested = tuple(before.dataset.test_rows)
    rows = tuple(np.flatnonzero(origins.isin(tested)).tolist())
    return replace(setup, choices=replace(choices, holdout=replace(choices.holdout, rows=rows)))


def _with_same_question(workspace: Workspace, before: Problem | None, new: Setup) -> Setup:
    """Where a guess would now come out otherwise, what was guessed becomes the user's choice."""
    if before is None or new.imported:
        return new
    was, holdout = before.question, new.choices.holdout
    with suppress(UserError):
        now = workspace.problem(new).question
        if replace(now, holdout=replace(now.holdout, rows=was.holdout.rows)) == was:
            return new
    holdout = replace(holdout, share=was.holdout.share or 0)
    return replace(new, choices=replace(was.choices(before.reading), holdout=holdout))


def _take_along(workspace: Workspace, history: History) -> None:
    """While the cells give no tree, its edits wait under the table's digest."""
    setup, is_aside = workspace.state.setup, workspace.state.view.unedited == history.key
    try:
        key = workspace.problem().tree_key(history.settings.options())
    except UserError:
        key = setup.file.digest
    editing.restore(workspace, replace(history, key=key, setup=setup))
    actions.look(workspace, unedited=key if is_aside else None)


def _as_before(reading: Reading, options: ReadOptions, n_rows: int) -> ReadOptions:
    """Every row is data, even one that is half typed, and each column keeps its kind and order."""
    options = ReadOptions(
        encoding="utf-8",
        delimiter=",",
        header_row=1,
        merge_spellings=options.merge_spellings,
        columns=options.columns,
        keep_rows=tuple(range(2, n_rows + 2)),
    )
    for form in reading.formats:
        values = reading.frame[form.name]
        levels = list(values.cat.categories) if values.dtype == "category" else []
        options = options.with_column(
            form.name,
            kind=form.kind,
            order=levels if form.kind == "ordered" or levels != sorted(levels) else (),
            decimal=form.decimal,
            day_first=form.day_first,
        )
    return options


def _work(workspace: Workspace) -> Work | None:
    with suppress(UserError):
        return workspace.work()
    return None
