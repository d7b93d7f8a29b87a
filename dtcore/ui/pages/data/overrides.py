"""The Data page's controls, which override the reader's guesses for a file or one column."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from dtcore.data.options import DELIMITERS, KINDS, NO_HEADER, ReadOptions
from dtcore.data.read import ColumnInfo, Reading
from dtcore.ui import state
from dtcore.ui.session import bound
from dtcore.ui.sidebar.data import file_key

AUTOMATIC = "Automatic"
_MOST_TO_ORDER = 200
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (1252)",
    "mac-roman": "Western (old Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European (1250)",
    "cp1257": "Baltic (1257)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp874": "Thai (874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB18030)",
    "big5": "Chinese (Big5)",
    "cp949": "Korean (949)",
}
_DELIMITERS = {mark: name.capitalize() for name, mark in DELIMITERS.items()} | {":": "Colon"}
_HEADER_ROWS = {NO_HEADER: "No header"} | {row: f"Row {row}" for row in range(1, 201)}
_DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
_DATE_ORDERS = {True: "Day first: 31/12", False: "Month first: 12/31"}
_MERGING = {True: "Merge", False: "Keep apart"}
_MERGING_HELP = "Whether Yes, yes and YES are one value. Automatic keeps codes such as Aa apart."
_RENAMING = ("sheet", "encoding", "delimiter", "header_row")


def for_file(reading: Reading | None) -> None:
    """`reading` is None if the file could not be read."""
    options = state.read_options()
    file_type = reading.file_type if reading else "text"
    sheets = {name: name for name in (reading.sheets if reading else ())}
    if options.sheet is not None:
        sheets[options.sheet] = options.sheet
    chosen: dict[str, Any] = {}
    with st.container(horizontal=True):
        for field, label, choices, applies in (
            ("sheet", "Sheet", sheets, bool(sheets)),
            ("encoding", "Encoding", _ENCODINGS, file_type in ("text", "arff")),
            ("delimiter", "Delimiter", _DELIMITERS, file_type == "text"),
            ("header_row", "Header row", _HEADER_ROWS, file_type in ("text", "excel")),
        ):
            if applies:
                chosen[field] = _select(label, getattr(options, field), choices, field)
    with st.container(horizontal=True):
        for field, label, names, text in (
            ("decimal", "Decimal mark", _DECIMALS, None),
            ("day_first", "Date order", _DATE_ORDERS, None),
            ("merge_spellings", "Spellings in all columns", _MERGING, _MERGING_HELP),
        ):
            chosen[field] = _select(label, getattr(options, field), names, field, help=text)
    changed = replace(options, **chosen)
    if any(getattr(changed, field) != getattr(options, field) for field in _RENAMING):
        changed = replace(changed, columns=())  # the columns may be others now
    if options != ReadOptions() and st.button("Undo all my changes", icon=":material/undo:"):
        changed = ReadOptions()
    _apply(changed)


def for_column(column: ColumnInfo, series: pd.Series, is_target: bool) -> None:
    options, name = state.read_options(), column.name
    now = options.column(name)
    chosen: dict[str, Any] = {}
    if not is_target:
        use = bound(st.toggle, "Use in the tree", column.used, file_key("use", name))
        if use != column.used:
            chosen["use"] = use
    with st.container(horizontal=True):
        kinds = {kind: kind.capitalize() for kind in KINDS}
        chosen["kind"] = _select("Kind", now.kind, kinds, "kind", name)
        if column.kind in ("categorical", "ordered"):
            chosen["merge_spellings"] = _select(
                "Spellings", now.merge_spellings, _MERGING, "merge", name, help=_MERGING_HELP
            )
    if chosen["kind"] != now.kind:
        chosen["order"] = ()
    elif column.kind == "ordered" and len(series.cat.categories) <= _MOST_TO_ORDER:
        levels = sorted({*series.cat.categories, *now.order})
        chosen["order"] = bound(
            st.multiselect,
            "Order",
            list(now.order),
            file_key("order", name),
            options=levels,
            placeholder="Pick from lowest to highest",
        )
    _apply(options.with_column(name, **chosen))


def _select(
    label: str, value: Any, choices: Mapping[Any, str], *key: str, help: str | None = None
) -> Any:
    """A choice, or None for the reader's own guess."""
    values = {AUTOMATIC: None} | {text: choice for choice, text in choices.items()}
    shown = choices.get(value, AUTOMATIC)
    return values[
        bound(st.selectbox, label, shown, file_key("read", *key), options=list(values), help=help)
    ]


def _apply(options: ReadOptions) -> None:
    if options != state.read_options():
        state.set_read_options(options)
        st.rerun()
