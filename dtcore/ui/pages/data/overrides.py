"""The Data page's controls, which override the reader's guesses for a file or one column."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from dtcore.data.column_format import ColumnInfo
from dtcore.data.encoding import level_text
from dtcore.data.options import DELIMITERS, NO_HEADER
from dtcore.data.read import Reading
from dtcore.data.reading.files import sheet_names
from dtcore.ui.session import workspace
from dtcore.ui.widgets import bound, bound_table, file_key
from dtcore.workspace import choosing

AUTOMATIC = "Automatic"
_MOST_LISTED = 200
_FEW_NUMBERS = 12
ENCODINGS = {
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
_MISSING_HELP = "Codes such as 999 or -1, which stand for no answer. Type one and press Enter."


def for_file(reading: Reading | None) -> None:
    """`reading` is None if the file could not be read."""
    setup, file_type = workspace().state.setup, reading.file_type if reading else "text"
    is_source, names = setup.file.kind == "source", reading.sheets if reading else ()
    if not (reading or is_source):
        names = sheet_names(workspace().data(setup.file))
    if reading and is_source:
        file_type = "text" if reading.guesses.delimiter else "parquet"
    file_type = "excel" if names else file_type

    def choose(field: str, label: str, choices: Mapping[Any, str], help: str | None = None) -> None:
        def change(value: Any) -> None:
            choosing.read_file(workspace(), **{field: value})

        _select(label, getattr(setup.read_options, field), choices, change, field, help=help)

    with st.container(horizontal=True):
        for field, label, choices, applies in (
            ("sheet", "Sheet", {name: name for name in names}, bool(names)),
            ("encoding", "Encoding", ENCODINGS, file_type not in ("excel", "parquet")),
            ("delimiter", "Delimiter", _DELIMITERS, file_type == "text"),
            ("header_row", "Header row", _HEADER_ROWS, file_type in ("text", "excel")),
        ):
            if applies:
                choose(field, label, choices)
    with st.container(horizontal=True):
        choose("decimal", "Decimal mark", _DECIMALS)
        choose("day_first", "Date order", _DATE_ORDERS)
        choose("merge_spellings", "Spellings in all columns", _MERGING, _MERGING_HELP)
    if is_source:
        return
    bound(
        st.checkbox,
        "Use the file's own labels and flags",
        setup.read_options.metadata,
        file_key("metadata"),
        lambda use: choosing.read_file(workspace(), metadata=use),
        help="Such as value labels, a survey's questions, Orange's flags or a C4.5 names file.",
    )


def for_column(column: ColumnInfo, series: pd.Series, has_short_years: bool) -> None:
    name, now = column.name, workspace().state.setup.read_options.column(column.name)

    def change(field: str) -> Callable[[Any], None]:
        return lambda value: choosing.read_columns(workspace(), [name], **{field: value})

    levels = [] if series.dtype != "category" else list(series.cat.categories[: _MOST_LISTED + 1])
    _labels(column, series)
    if column.kind == "ordered" and len(levels) <= _MOST_LISTED:
        bound(
            st.multiselect,
            "Order",
            list(now.order),
            file_key("order", name),
            lambda order: choosing.read_columns(workspace(), [name], kind="ordered", order=order),
            options=list(dict.fromkeys([*levels, *now.order])),
            placeholder="Pick from lowest to highest",
        )
    bound(
        st.multiselect,
        "Values that mean missing",
        list(now.missing),
        file_key("missing", name),
        change("missing"),
        options=list(dict.fromkeys([*now.missing, *levels])),
        accept_new_options=True,
        placeholder="None",
        help=_MISSING_HELP,
    )
    if now.latest_year or has_short_years:
        looks: dict[str, Any] = {"min_value": 1900, "max_value": 2200, "placeholder": AUTOMATIC}
        label, key = "Latest year that two digits stand for", file_key("latest year", name)
        bound(
            st.number_input,
            label,
            now.latest_year,
            key,
            change("latest_year"),
            optional=True,
            **looks,
        )
    if levels:
        merge = change("merge_spellings")
        _select(
            "Spellings", now.merge_spellings, _MERGING, merge, "merge", name, help=_MERGING_HELP
        )


def _labels(column: ColumnInfo, series: pd.Series) -> None:
    name, now = column.name, workspace().state.setup.read_options.column(column.name)
    bound(
        st.text_input,
        "Name to show",
        now.label,
        file_key("label", name),
        lambda label: choosing.read_columns(workspace(), [name], label=label),
        placeholder=workspace().reading().titles.get(name, name),
        help="For charts, rules and reports. Scoring and exported code keep the file's own names.",
    )
    if not 0 < column.distinct <= (_MOST_LISTED if series.dtype == "category" else _FEW_NUMBERS):
        return
    folded = st.popover("Names for its values", key=file_key("naming", name), on_change="rerun")
    if folded.open:
        values = list(map(level_text, series.dropna().sort_values().unique()))
        labels = dict(now.value_labels)

        def change(row: int, _: str, text: str | None) -> None:
            named = workspace().state.setup.read_options.column(name).value_labels
            choosing.read_columns(
                workspace(), [name], value_labels=(*named, (values[row], text or ""))
            )

        table = pd.DataFrame({"Value": values, "Name to show": [labels.get(v, "") for v in values]})
        with folded:
            bound_table(table, file_key("labels", name), change, disabled=["Value"], width=380)


def _select(
    label: str,
    value: Any,
    choices: Mapping[Any, str],
    on_change: Callable[[Any], None],
    *key: str,
    help: str | None = None,
) -> None:
    """A choice, or None for the reader's own guess."""
    values = {AUTOMATIC: None} | {text: choice for choice, text in choices.items()}
    bound(
        st.selectbox,
        label,
        choices.get(value, AUTOMATIC),
        file_key("read", *key),
        lambda text: on_change(values[text]),
        options=list(values),
        help=help,
    )
