"""A small table's cells, to change while the tree follows."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dtcore.data.spreadsheet import to_csv
from dtcore.errors import UserError
from dtcore.ui.markdown import plain
from dtcore.ui.session import with_redraw, workspace
from dtcore.ui.widgets import bound, download
from dtcore.workspace import actions, retyping
from dtcore.workspace.state import File

_HINT = (
    "Type in a cell, add a row at the bottom, or tick rows and press Delete. The changed table is "
    "kept with this browser tab, and in the model if you save it."
)


@dataclass
class _Editor:
    """The grid holds changes to the `cells` that it began with.

    `file` is what they come to, and `rows` are the numbers that its rows have in the grid.
    `said` tells what the last change did, for as long as the choices are those in `said_of`.
    """

    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    rows: pd.Index = field(default_factory=lambda: pd.Index([]))
    file: File | None = None
    turn: int = 0
    said: str = ""
    said_of: Hashable = None

    @property
    def key(self) -> str:
        return f"cells_{self.turn}"

    def follow(self, turn: int) -> None:
        if (turn, workspace().state.setup.file) != (self.turn, self.file):
            return
        cells = retyping.filled_rows(_changed(self.cells, st.session_state[self.key]))
        try:
            origins = self.rows.get_indexer(cells.index)
            self.said = retyping.change_cells(workspace(), cells.set_axis(origins))
            self.file, self.rows = workspace().state.setup.file, cells.index
        except UserError as refusal:
            self.said, self.file = str(refusal), None
        self.said_of = _choices()


def is_wanted() -> bool:
    """Draws the switch for a small table. It stays on from page to page."""
    if not retyping.can_change(workspace()):
        return False
    wanted = workspace().state.view.changes_cells

    def switch(wanted: bool) -> None:
        actions.look(workspace(), changes_cells=wanted)

    bound(st.toggle, "Change the table", wanted, "changes_cells", switch)
    return wanted


def render() -> None:
    file, reading = workspace().state.setup.file, workspace().reading()
    editor = workspace().draft("cell editor", None, _Editor)
    if editor.file != file or editor.key not in st.session_state:
        editor.cells, editor.rows = reading.cells.astype(str), pd.RangeIndex(len(reading.cells))
        editor.file, editor.turn = file, editor.turn + 1
    is_current = editor.said and editor.said_of == _choices()
    if is_current:
        st.markdown(f"**{plain(editor.said)}**")
    else:
        st.caption(_HINT)
    st.data_editor(
        editor.cells,
        key=editor.key,
        on_change=with_redraw(partial(editor.follow, editor.turn)),
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        row_height=28,
    )
    if retyping.is_changed(workspace()):
        download("Download the changed table", file.name, lambda: to_csv(reading.cells))


def _choices() -> Hashable:
    state = workspace().state
    return state.setup, tuple(state.picked.items()), state.settings, state.histories


def _changed(cells: pd.DataFrame, changes: dict[str, Any]) -> pd.DataFrame:
    rows = dict(enumerate([*cells.to_dict("records"), *changes["added_rows"]]))
    for row, changed in changes["edited_rows"].items():
        rows[int(row)] |= changed
    kept = {number: row for number, row in rows.items() if number not in changes["deleted_rows"]}
    return pd.DataFrame(list(kept.values()), list(kept), cells.columns)
