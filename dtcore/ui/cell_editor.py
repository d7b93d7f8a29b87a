"""A small table's cells, to change while the tree follows."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from dtcore.data.read import Reading
from dtcore.data.spreadsheet import to_csv
from dtcore.ui.feedback import guard
from dtcore.ui.session import workspace
from dtcore.ui.text import plain
from dtcore.ui.widgets import bound, download
from dtcore.workspace import actions, retyping
from dtcore.workspace.state import File


@dataclass
class _Editor:
    """The grid holds changes to the `cells` that it began with. `file` is what they come to."""

    cells: pd.DataFrame
    file: File | None = None
    turn: int = 0
    said: str = ""

    @property
    def key(self) -> str:
        return f"cells_{self.turn}"

    def follow(self) -> None:
        with guard():
            cells = _changed(self.cells, st.session_state[self.key])
            self.said = retyping.change_cells(workspace(), cells)
            self.file = workspace().state.setup.file
        st.rerun()


def is_wanted() -> bool:
    """Draws the switch. It stays on from page to page."""
    wanted = workspace().state.view.changes_cells

    def switch(wanted: bool) -> None:
        actions.look(workspace(), changes_cells=wanted)

    bound(st.toggle, "Change the table", wanted, "changes_cells", switch)
    return wanted


def render(reading: Reading) -> None:
    file = workspace().state.setup.file
    editor = workspace().draft("cell editor", None, lambda: _Editor(reading.cells))
    if editor.file != file or editor.key not in st.session_state:
        editor.said = editor.said if editor.file == file else ""
        editor.cells, editor.file, editor.turn = reading.cells.astype(str), file, editor.turn + 1
    hint = "Type in a cell, add a row at the bottom, or tick rows and press Delete."
    st.markdown(f"**{plain(editor.said)}**" if editor.said else f":gray[{hint}]")
    st.data_editor(
        editor.cells,
        key=editor.key,
        on_change=editor.follow,
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        row_height=28,
    )
    if retyping.is_changed(file):
        download("Download the changed table", file.name, lambda: to_csv(reading.cells))


def _changed(cells: pd.DataFrame, changes: dict[str, Any]) -> pd.DataFrame:
    rows = dict(enumerate(cells.to_dict("records")))
    for row, changed in changes["edited_rows"].items():
        rows[int(row)] |= changed
    kept = [row for number, row in rows.items() if number not in changes["deleted_rows"]]
    return pd.DataFrame([*kept, *changes["added_rows"]], columns=cells.columns)
