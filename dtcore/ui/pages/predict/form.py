"""The form for one case, filled in from a row where there are rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dtcore.arrays import Floats
from dtcore.data.encoding import UNSEEN, encode, level_text
from dtcore.data.read import Reading
from dtcore.data.reading import ticks
from dtcore.data.schema import Column, Schema
from dtcore.predict.case import encode_case
from dtcore.study.work import Work
from dtcore.ui.markdown import plain
from dtcore.ui.session import memo, workspace
from dtcore.ui.widgets import bound
from dtcore.workspace.workspace import Shown

Fields = dict[str, Any]
_FIRST_ROWS = 20  # the form opens on the most complete of these, as the plainest example


@dataclass(frozen=True, eq=False)
class FilledForm:
    """`actual` is the target of the row that the case is, for as long as it is unchanged."""

    case: Floats
    actual: str | None


def render(current: Shown) -> FilledForm:
    model, work = current.model, current.work
    schema, actual = model.schema, None
    original: Fields = {}
    start = work.data_key if work else current.key
    if work:
        row = _choose_row(work)
        start += f"_{row}"
        original, actual = memo("first cells", start, lambda: _cells_of(work, row))
    else:
        st.caption("Fill in what you know. An empty field is a missing value.")
    cells: Fields = workspace().draft("case", start, lambda: dict(original))

    used = schema.needed(model.used_features)
    stand_ins = [s for s in schema.needed(model.asked_features) if s not in used]
    for source in used:
        _field(schema, source, cells, start)
    if stand_ins:
        with st.expander("Surrogates for missing values"):
            for source in stand_ins:
                _field(schema, source, cells, start)
    if n_unused := len(schema.needed()) - len(used) - len(stand_ins):
        st.caption(f"The model does not use {n_unused:,} of the {len(schema.needed()):,} columns.")
    is_changed = any(cell != original.get(name) for name, cell in cells.items())
    if work and is_changed:
        st.button("Undo my changes", on_click=cells.update, args=(original,))
    return FilledForm(encode_case(schema, cells), None if is_changed else actual)


def _choose_row(work: Work) -> int:
    dataset = work.dataset
    part, n = ("Test", len(dataset.test)) if dataset.test else ("Training", len(dataset.train))
    kept = workspace().draft("case row", work.data_key, lambda: {"row": _fullest_row(work) + 1})
    bound(
        st.number_input,
        f"{part} row, of {n:,}",
        kept["row"],
        f"case_row_{work.data_key}",
        partial(kept.__setitem__, "row"),
        min_value=1,
        max_value=n,
    )
    reading, position = _place(work, kept["row"] - 1)
    where = f"Line {reading.lines[position]:,} of {plain(reading.name)}."
    if reading.sampled:
        where = f"From the sample of {plain(reading.name)}."
    st.caption(f"{where} Change any value, or clear it to make it missing.")
    return kept["row"] - 1


def _fullest_row(work: Work) -> int:
    table = work.dataset.test or work.dataset.train
    return int(np.isnan(table.values[:, :_FIRST_ROWS]).sum(axis=0).argmin())


def _place(work: Work, row: int) -> tuple[Reading, int]:
    if work.dataset.test:
        return work.test_reading or work.reading, int(work.dataset.test_rows[row])
    return work.reading, int(work.dataset.train_rows[row])


def _cells_of(work: Work, row: int) -> tuple[Fields, str]:
    reading, position = _place(work, row)
    cells: Fields = {}
    table = work.dataset.test or work.dataset.train
    inputs = table.schema.inputs_of()
    values = encode(reading.frame.iloc[[position]], replace(table.schema, features=tuple(inputs)))
    for column, value in zip(inputs, values[:, 0].tolist(), strict=True):
        if _is_typed(column):
            is_blank = pd.isna(reading.frame[column.source].iloc[position])
            cells[column.source] = None if is_blank else reading.cells[column.source].iloc[position]
        elif np.isnan(value):
            cells[column.name] = None
        elif column.is_numeric:
            cells[column.name] = value
        elif value == UNSEEN:
            cells[column.name] = level_text(reading.frame[column.name].iloc[position])
        else:
            cells[column.name] = column.unlabelled.text(value)
    return cells, table.schema.target.text(table.target[row])


def _is_typed(column: Column) -> bool:
    """Whether its field holds text as the file writes it."""
    return bool(column.part) or column.is_date or column.is_time


def _field(schema: Schema, source: str, cells: Fields, start: str) -> None:
    """One for each of the file's columns, however many the model derives from it."""
    columns = [column for column in schema.inputs_of() if column.source == source]
    column, cell, label = columns[-1], cells.get(source), plain(columns[-1].format.label or source)
    key, fill = f"case_{source}_{start}", partial(cells.__setitem__, source)
    if column.part == "answer":
        marks = column.format.separators
        ticked = list(ticks.split(cell or "", marks).values())
        options = list(dict.fromkeys([*(c.answer for c in columns if c.answer), *ticked]))
        bound(
            st.multiselect,
            label,
            ticked,
            key,
            lambda answers: fill(marks[0].join(answers) or None),
            options=options,
            placeholder="missing",
        )
    elif _is_typed(column):
        hint = f"missing (write as {'17:30' if column.is_time else '2024-12-31'})"
        bound(
            st.text_input,
            label,
            cell or "",
            key,
            lambda t: fill(t.strip() or None),
            placeholder=hint,
        )
    elif column.is_numeric:
        style = {"step": 1.0, "format": "%g", "placeholder": "missing"}
        bound(st.number_input, label, cell, key, fill, optional=True, **style)
    else:
        titles = dict(zip(column.levels, column.level_titles, strict=True))
        style = {"placeholder": "missing", "accept_new_options": True}
        style["format_func"] = lambda level: titles.get(level, level)
        bound(st.selectbox, label, cell, key, fill, optional=True, options=column.levels, **style)
