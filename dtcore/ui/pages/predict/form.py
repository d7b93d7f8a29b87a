"""The form for one case, filled in from a row where there are rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dtcore.arrays import Floats
from dtcore.data.encoding import UNSEEN, level_text
from dtcore.data.read import Reading
from dtcore.data.schema import Column
from dtcore.errors import UserError
from dtcore.scoring.case import encode_case
from dtcore.scoring.deciding import consulted_features
from dtcore.ui import state
from dtcore.ui.session import bound
from dtcore.ui.state import Shown, Work
from dtcore.ui.text import plain

Cells = dict[str, Any]


@dataclass(frozen=True, eq=False)
class FilledForm:
    """`actual` is the target of the row that the case is, for as long as it is unchanged."""

    case: Floats
    actual: str | None


def render(current: Shown) -> FilledForm:
    model, work = current.model, current.work
    schema, actual = model.schema, None
    original: Cells = {}
    start = work.data_key if work else current.key
    if work:
        row = _choose_row(work)
        start += f"_{row}"
        original, actual = state.memo("first cells", start, lambda: _cells_of(work, row))
    else:
        st.caption("Fill in what you know. An empty field is a missing value.")
    cells: Cells = state.memo("case", start, lambda: dict(original))

    used = sorted(model.used_features)
    stand_ins = [j for j in consulted_features(model) if j not in model.used_features]
    for j in used:
        _field(schema.features[j], cells, f"case_{j}_{start}")
    if stand_ins:
        with st.expander("Stand-ins for missing values"):
            for j in stand_ins:
                _field(schema.features[j], cells, f"case_{j}_{start}")
    if n_unused := len(schema.features) - len(used) - len(stand_ins):
        st.caption(f"The model does not use {n_unused:,} of the {len(schema.features):,} columns.")
    is_changed = any(cell != original.get(name) for name, cell in cells.items())
    if work and is_changed:
        st.button("Undo my changes", on_click=cells.update, args=(original,))
    return FilledForm(encode_case(schema, cells), None if is_changed else actual)


def _choose_row(work: Work) -> int:
    dataset = work.dataset
    part, n = ("Test", len(dataset.test)) if dataset.test else ("Training", len(dataset.train))
    kept = state.memo("case row", work.data_key, lambda: {"row": 1})
    kept["row"] = bound(
        st.number_input,
        f"{part} row, of {n:,}",
        kept["row"],
        f"case_row_{work.data_key}",
        min_value=1,
        max_value=n,
    )
    reading, position = _place(work, kept["row"] - 1)
    where = f"Line {reading.lines[position]:,} of {plain(reading.name)}."
    st.caption(f"{where} Change any value, or clear it to make it missing.")
    return kept["row"] - 1


def _place(work: Work, row: int) -> tuple[Reading, int]:
    if work.dataset.test:
        return work.test_reading or work.reading, int(work.dataset.test_rows[row])
    return work.reading, int(work.dataset.train_rows[row])


def _cells_of(work: Work, row: int) -> tuple[Cells, str]:
    reading, position = _place(work, row)
    cells: Cells = {}
    table = work.dataset.test or work.dataset.train
    for column, value in zip(table.schema.features, table.values[:, row].tolist(), strict=True):
        if np.isnan(value):
            cells[column.name] = None
        elif column.is_numeric:
            cells[column.name] = column.text(value) if column.is_date else value
        elif value == UNSEEN:
            cells[column.name] = level_text(reading.frame[column.name].iloc[position])
        else:
            cells[column.name] = column.text(value)
    return cells, table.schema.target.text(table.target[row])


def _field(column: Column, cells: Cells, key: str) -> None:
    name, cell = column.name, cells.get(column.name)
    label = plain(name)
    if column.is_date:
        hint = "missing (write as 2024-12-31)"
        cell = bound(st.text_input, label, cell or "", key, placeholder=hint).strip() or None
    elif column.is_numeric:
        style = {"step": 1.0, "format": "%g", "placeholder": "missing"}
        cell = bound(partial(st.number_input, value=None), label, cell, key, **style)
    else:
        style = {"index": None, "placeholder": "missing", "accept_new_options": True}
        cell = bound(st.selectbox, label, cell, key, options=column.levels, **style)
    cells[name] = cell
    if column.is_date and cell and pd.isna(pd.to_datetime(cell, format="ISO8601", errors="coerce")):
        raise UserError(f"Write {name} as year-month-day, such as 2024-12-31.")
