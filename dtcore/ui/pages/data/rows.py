"""The table's rows: a stretch of them to look at, and leaving some out or putting them back."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dtcore import formatting
from dtcore.data.encoding import level_text
from dtcore.data.read import Reading
from dtcore.ui import cell_editor
from dtcore.ui.session import act, lent
from dtcore.ui.widgets import file_key
from dtcore.workspace import choosing

_ROWS_SHOWN = 100
_COLUMNS_SHOWN = 100
_SKIPPED_SHOWN = 500


def render(reading: Reading) -> None:
    if cell_editor.is_wanted():
        cell_editor.render()
        return
    if reading.skipped:
        _skipped(reading)
    n_rows, n_columns = reading.frame.shape
    shown = f"{_ROWS_SHOWN} rows" if n_rows > _ROWS_SHOWN else "All rows"
    if n_columns > _COLUMNS_SHOWN:
        shown += f", first {_COLUMNS_SHOWN} columns"
    first, top = 0, st.container(horizontal=True, vertical_alignment="center", gap="medium")
    top.markdown(f"**{shown}**", width="content")
    if n_rows > _ROWS_SHOWN:
        top.markdown(f"from {reading.line_word}", width="content")
        looks: dict[str, Any] = {"label_visibility": "collapsed", "width": 150, "step": _ROWS_SHOWN}
        line = top.number_input("From line", 1, key=file_key("first_line"), **looks)
        first = min(int(np.searchsorted(reading.lines, line)), n_rows - 1)
    source = reading.cells if top.toggle("As written in the file") else reading.frame
    table = source.iloc[first : first + _ROWS_SHOWN, :_COLUMNS_SHOWN]
    config: dict[str, Any] = {
        name: st.column_config.TextColumn(alignment="right") for name in table.select_dtypes(float)
    }
    table = pd.DataFrame({name: _as_text(series) for name, series in table.items()})
    table.index = pd.Index(reading.lines[first : first + _ROWS_SHOWN])
    if reading.sampled:
        st.dataframe(table, placeholder="", column_config=config)
        return
    lines = _ticked(reading, table, f"rows_{first}", config)
    label = f"Leave out {formatting.plural(len(lines), 'row')}" if lines else "Leave out rows"
    tip, leave_out = "Tick them at the left of the table.", act(choosing.use_rows, lines, False)
    top.button(label, disabled=not lines, help=tip, on_click=lent(leave_out))


def _skipped(reading: Reading) -> None:
    skipped = reading.skipped[:_SKIPPED_SHOWN]
    title = f"{formatting.plural(len(reading.skipped), 'row')} left out"
    with st.expander(title, icon=":material/playlist_remove:"):
        cells = {"Why": [row.why for row in skipped], "Text": [row.text for row in skipped]}
        ticked = _ticked(reading, pd.DataFrame(cells, [row.line for row in skipped]), "skipped", {})
        lines = [row.line for row in skipped if row.can_keep and row.line in ticked]
        tip = "Tick them at the left. A title or a note that has not the table's shape stays out."
        st.button(
            "Put back", disabled=not lines, help=tip, on_click=act(choosing.use_rows, lines, True)
        )


def _ticked(reading: Reading, table: pd.DataFrame, name: str, config: dict[str, Any]) -> list[int]:
    """Shows rows by their lines, and gives the lines that are ticked."""
    config["_index"] = reading.line_word.capitalize()
    ticked = st.dataframe(
        table,
        placeholder="",
        column_config=config,
        key=f"{name}_{reading.fingerprint}",
        on_select="rerun",
        selection_mode="multi-row",
    )["selection"]["rows"]
    return table.index[ticked].tolist()


def _as_text(series: pd.Series) -> pd.Series:
    """The grid would round numbers, and would send all of a Categorical's levels."""
    if series.dtype.kind in "fm":
        series = series.map(level_text, na_action="ignore")
    return series.astype("str")
