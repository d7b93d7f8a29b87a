"""The Data page: how the file was read, what is in each column, and how to change either."""

from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from dtcore import formatting
from dtcore.charts.columns import MOST_BARS, bars, column_figure
from dtcore.charts.palette import NEUTRAL
from dtcore.data.read import ColumnInfo, Reading
from dtcore.data.reading.files import first_lines
from dtcore.data.summary import Summary, data_notices, how_read, summarise, values_text
from dtcore.errors import UserError
from dtcore.saving.project import is_saved_work
from dtcore.ui import figures, state
from dtcore.ui.pages.data import overrides
from dtcore.ui.sidebar.data import file_key
from dtcore.ui.text import plain

_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 100
_NOTES_IN_SIGHT = 4
_MOST_NOTES = 200


def render() -> None:
    try:
        reading = state.reading()
    except UserError as error:
        if is_saved_work(state.source().data):
            raise
        _unreadable(error)
        return
    rows = formatting.counted(len(reading.frame), "row")
    size = f"{rows}, {formatting.counted(len(reading.columns), 'column')}"
    st.markdown(f"#### {plain(reading.name)} &nbsp; :gray[:small[{size}]]", anchors=False)
    st.caption(plain(how_read(reading)))
    with st.expander("Change how the file is read", icon=":material/tune:"):
        overrides.for_file(reading)
    summary = _summary(reading)
    for notice in _notices(summary) if summary else ():
        st.warning(plain(notice), icon=":material/warning:")
    _columns(reading, summary)
    _preview(reading)


def _unreadable(error: UserError) -> None:
    file, encoding = state.source(), state.read_options().encoding
    st.markdown(f"#### {plain(file.name)}", anchors=False)
    st.warning(plain(error), icon=":material/info:")
    with st.container(border=True):
        st.caption("If the file is right and a guess is wrong, set it here.")
        overrides.for_file(None)
    if start := first_lines(file.data, encoding):
        st.markdown("**How the file starts**")
        st.code(start, language=None, line_numbers=True)


def _summary(reading: Reading) -> Summary | None:
    """None where there is no target yet, which this page is the place to mend."""
    try:
        target = state.target()
        key = (reading.fingerprint, target)
        return state.memo("data summary", key, lambda: summarise(reading, target))
    except UserError as error:
        st.warning(plain(error), icon=":material/info:")
        return None


def _notices(summary: Summary) -> list[str]:
    with suppress(UserError):
        return state.split_notices(state.problem())
    return state.memo("data notices", summary, lambda: data_notices(summary))


def _notes(notes: tuple[str, ...]) -> None:
    if not notes:
        return
    items = [f"- {plain(note)}" for note in notes[:_MOST_NOTES]]
    st.markdown("\n".join(["**What was done**", *items[:_NOTES_IN_SIGHT]]))
    if rest := items[_NOTES_IN_SIGHT:]:
        with st.expander(f"{len(notes) - _NOTES_IN_SIGHT:,} more"):
            st.markdown("\n".join(rest))
            if len(notes) > _MOST_NOTES:
                st.caption("`dtcore describe` lists the rest.")


def _columns(reading: Reading, summary: Summary | None) -> None:
    target = summary.target if summary else None
    frame = summary.frame if summary else reading.frame
    counted = {column.name: column for column in summary.columns} if summary else {}
    columns = {column.name: counted.get(column.name, column) for column in reading.columns}
    names = list(columns)
    key = (reading.fingerprint, target)
    table = state.memo("data columns", key, lambda: _table(columns, frame, target))
    # An override can give the file other columns, and a selection must not outlive its own.
    table_key, choice_key = (file_key(part, hash(tuple(names))) for part in ("columns", "column"))

    def follow_click() -> None:
        for row, _ in st.session_state[table_key].selection.cells:
            st.session_state[choice_key] = names[row]

    left, right = st.columns([5, 3])
    with left:
        _notes(summary.notes if summary else reading.notes)
    left.dataframe(
        table,
        hide_index=True,
        height="content" if len(names) <= 12 else 470,
        key=table_key,
        on_select=follow_click,
        selection_mode="single-cell",
        column_config={
            "Column": st.column_config.TextColumn(
                width=min(220, 20 + 7 * max(6, *map(len, names)))
            ),
            "Kind": st.column_config.TextColumn(width=88),
            "Used": st.column_config.TextColumn(
                width=min(165, 20 + 7 * int(table.Used.str.len().max()))
            ),
            "Missing": st.column_config.NumberColumn(format="localized", width=62),
            "Distinct": st.column_config.NumberColumn(format="localized", width=64),
            "Spread": st.column_config.BarChartColumn(width=70, y_min=0, y_max=1.2, color=NEUTRAL),
        },
    )
    left.caption("Click a column to see it, change its kind, or leave it out or put it back.")
    with right.container(border=True, key="column_panel"):
        name = st.selectbox("Column", names, key=choice_key)
        overrides.for_column(columns[name], reading.frame[name], is_target=name == target)
        st.caption(plain(values_text(frame[name])))
        if frame[name].count():
            classes = frame[target] if summary and not state.is_regression() else None
            figure = state.memo(
                "data chart",
                (*key, name, classes is None),
                lambda: column_figure(frame[name], classes),
            )
            figures.show(figure, "column")


def _table(columns: dict[str, ColumnInfo], frame: pd.DataFrame, target: str | None) -> pd.DataFrame:
    rows = []
    for name, column in columns.items():
        counts = bars(frame[name]).counts()
        if column.kind == "categorical" and column.distinct > MOST_BARS:
            counts.pop()  # without its label, the bar of all the others would mislead
        use = "Yes" if column.used else f"No: {column.reason}"
        rows.append(
            {
                "Column": name,
                "Kind": column.kind.capitalize(),
                "Missing": column.missing,
                "Distinct": column.distinct,
                "Spread": [count / max(*counts, 1) for count in counts],
                "Used": "Target" if name == target else use,
            }
        )
    return pd.DataFrame(rows)


def _preview(reading: Reading) -> None:
    rows, columns = reading.frame.shape
    shown = f"First {_PREVIEW_ROWS} rows" if rows > _PREVIEW_ROWS else "All rows"
    if columns > _PREVIEW_COLUMNS:
        shown += f", first {_PREVIEW_COLUMNS} columns"
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.markdown(f"**{shown}**", width="content")
        as_written = st.toggle("As written in the file")
    table = (reading.cells if as_written else reading.frame).iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    config: dict[str, Any] = {
        name: st.column_config.TextColumn(alignment="right") for name in table.select_dtypes(float)
    }
    config["_index"] = "Line" if reading.file_type in ("text", "arff") else "Row"
    table = pd.DataFrame({name: _as_text(series) for name, series in table.items()})
    st.dataframe(table.set_axis(reading.lines[: len(table)]), placeholder="", column_config=config)


def _as_text(series: pd.Series) -> pd.Series:
    """The grid would round numbers, and would send all of a Categorical's levels."""
    if series.dtype.kind == "f":
        series = series.map(formatting.exact, na_action="ignore")
    return series.astype("str")
