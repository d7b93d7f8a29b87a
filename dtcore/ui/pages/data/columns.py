"""The table of columns: which are used, in which role, and of which kind."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from dtcore.charts.columns import MOST_BARS, bars, column_figure
from dtcore.charts.palette import NEUTRAL
from dtcore.data.column_format import ColumnInfo
from dtcore.data.options import KINDS
from dtcore.data.question import Question
from dtcore.data.read import Reading
from dtcore.data.reading.raw_column import ColumnNote
from dtcore.data.roles import ROLES
from dtcore.data.summary import values_text
from dtcore.errors import UserError
from dtcore.ui import figures
from dtcore.ui.markdown import plain
from dtcore.ui.pages.data import overrides
from dtcore.ui.session import act, lent, memo, workspace
from dtcore.ui.widgets import bound, bound_table, file_key
from dtcore.workspace import choosing

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_NO_ROLE = "–"
_ROLES_HELP = (
    "**Target**: what to predict.\n\n**Group**: the person, firm or school that a row is about. "
    "Each is wholly in the training rows or the test rows.\n\n**Time**: the tree is tested on the "
    "latest rows.\n\n**Count**: how many cases the row stands for.\n\n**Weight**: a survey's "
    "sampling weight."
)


def render(reading: Reading, question: Question | None) -> None:
    names = [column.name for column in reading.columns]
    chosen = workspace().draft("columns", file_key(hash(tuple(names))), lambda: {"one": names[0]})
    left, right = st.columns([5, 2])
    with left:
        _table(reading, question, chosen)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Tick a column to use it. Click its name to see it, or its role or kind.")
            _several(names, chosen)
        _derived(reading)
    with right.container(border=True, key="column_panel"):
        _one(reading, question, chosen)


def _table(reading: Reading, question: Question | None, chosen: dict[str, Any]) -> None:
    columns, target = reading.columns, question.target if question else None
    names, left_out = [column.name for column in columns], _left_out(reading)
    roles = {getattr(question, role): role.capitalize() for role in ("target", *ROLES) if question}
    table = pd.DataFrame(
        {
            "Use": [name != target and name not in left_out for name in names],
            "Column": names,
            "Role": [roles.get(name, _NO_ROLE) for name in names],
            "Kind": [column.kind.capitalize() for column in columns],
            "Missing": [column.missing for column in columns],
            "Distinct": [column.distinct for column in columns],
            "Spread": memo("spreads", reading, lambda: [_spread(reading, c) for c in columns]),
            "Why left out": ["" if name in roles else left_out.get(name, "") for name in names],
        }
    )

    def change(row: int, column: str, value: Any) -> None:
        name, choice = names[row], str(value).lower()
        if column == "Use":
            choosing.use_columns(workspace(), [name], value)
        elif column == "Kind":
            choosing.read_columns(workspace(), [name], kind=choice)
        elif choice == "target":
            choosing.choose_target(workspace(), name)
        elif name != target:
            choosing.give_role(workspace(), name, next((r for r in ROLES if r == choice), None))

    def look_at() -> None:
        chosen["one"] = names[st.session_state["column_clicked"].row]

    config, all_roles = st.column_config, [_NO_ROLE, "Target", *map(str.capitalize, ROLES)]
    looks = {
        "Use": config.CheckboxColumn(width=58, help="Whether the tree may ask about it."),
        "Column": config.ButtonColumn(
            width=min(190, 24 + 7 * max(6, *map(len, names))),
            alignment="left",
            type="tertiary",
            on_click=lent(look_at),
            key="column_clicked",
        ),
        "Role": config.SelectboxColumn(
            width=68, options=all_roles, required=True, help=_ROLES_HELP
        ),
        "Kind": config.SelectboxColumn(
            width=92, options=[kind.capitalize() for kind in KINDS], required=True
        ),
        "Why left out": config.TextColumn(width=110),
        "Missing": config.NumberColumn(format="localized", width=62),
        "Distinct": config.NumberColumn(format="localized", width=64),
        "Spread": config.BarChartColumn(width=70, y_min=0, y_max=1.2, color=NEUTRAL),
    }
    bound_table(
        table,
        file_key("columns", hash(tuple(names))),
        change,
        height="content" if len(names) <= 12 else 470,
        column_config=looks,
        column_order=[*table.columns[:4], "Why left out", *table.columns[4:-1]],
        disabled=["Missing", "Distinct", "Spread", "Why left out"],
    )


def _left_out(reading: Reading) -> Mapping[str, str]:
    """Where no tree can be grown, this page is the place to mend that."""
    with suppress(UserError):
        return workspace().problem().asked.left_out
    choices = workspace().state.setup.choices
    unusable = {c.name: c.reason for c in reading.columns if c.reason and c.name not in choices.use}
    return dict.fromkeys(choices.ignore, "your choice") | unusable


def _spread(reading: Reading, column: ColumnInfo) -> list[float]:
    counts = bars(reading.frame[column.name]).counts()
    if column.kind == "categorical" and column.distinct > MOST_BARS:
        counts.pop()  # without its label, the bar of all the others would mislead
    return [count / max(*counts, 1) for count in counts]


def _derived(reading: Reading) -> None:
    if any(form.kind == "date" or form.separators for form in reading.formats):
        bound(
            st.toggle,
            "Also use a date's weekday, month and hour, and each ticked answer on its own",
            workspace().state.setup.choices.derived,
            file_key("derived"),
            act(choosing.use_derived),
        )


def _several(names: list[str], chosen: dict[str, Any]) -> None:
    folded = st.popover("Change several", key="several", on_change="rerun")
    if not folded.open:
        return
    some = chosen["several"] = [name for name in chosen.get("several", ()) if name in names]

    def use_only() -> None:
        choosing.use_columns(workspace(), names, False)
        choosing.use_columns(workspace(), some, True)

    def read_as() -> None:
        choosing.read_columns(workspace(), some, kind=st.session_state["read_as"])

    with folded:
        choose = partial(some.__setitem__, slice(None))
        bound(st.multiselect, "Columns", some, "several_columns", choose, options=names, width=420)
        with st.container(horizontal=True):
            for label, use in (("Use", True), ("Leave out", False)):
                st.button(label, on_click=act(choosing.use_columns, some, use), disabled=not some)
            st.button("Use only these", disabled=not some, on_click=lent(use_only))
            st.menu_button(
                "Read as",
                KINDS,
                key="read_as",
                format_func=str.capitalize,
                disabled=not some,
                on_click=lent(read_as),
            )


def _one(reading: Reading, question: Question | None, chosen: dict[str, Any]) -> None:
    columns, name = {column.name: column for column in reading.columns}, chosen["one"]
    choose, series = partial(chosen.__setitem__, "one"), reading.frame[name]
    bound(st.selectbox, "Column", name, file_key("column"), choose, options=list(columns))
    st.caption(plain(values_text(series)))
    if series.count():
        target = question.target if question and not question.regression else None
        key = reading, name, target, question.count if question else None
        figures.show(memo("data chart", key, lambda: _figure(*key)), "column")
    kinds = {n.kind for n in reading.notes if isinstance(n, ColumnNote) and n.column == name}
    overrides.for_column(columns[name], series, "century" in kinds)


def _figure(reading: Reading, name: str, target: str | None, count: str | None) -> "Figure":
    needed = list(filter(None, (target, count)))
    frame = reading.frame[list({name, *needed})].dropna(subset=needed)
    is_counted = count and frame[count].dtype.kind == "f"
    amounts = frame[count].to_numpy() if is_counted else None
    return column_figure(frame[name], frame[target] if target else None, amounts=amounts)
