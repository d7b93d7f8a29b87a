"""The table that segments and rules share: a page of rows, each with a way to its leaf."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from dtcore.arrays import Ints
from dtcore.formatting import plural
from dtcore.results.listing import Cell, Part, outside_note
from dtcore.rules import DID_NOT_HOLD, HELD, TOO_FEW, UNCLEAR, RuleBook
from dtcore.ui import pages
from dtcore.ui.rule_markup import meter
from dtcore.ui.session import workspace
from dtcore.ui.widgets import bound
from dtcore.workspace import actions

PER_PAGE = 20
_BADGES = {HELD: "dt-held", DID_NOT_HOLD: "dt-failed", TOO_FEW: "dt-unsure", UNCLEAR: "dt-unsure"}


def render(
    positions: Ints,
    noun: str,
    key: Hashable,
    head: str,
    row: Callable[[int], str],
    book: RuleBook | None = None,
    trial: int = 0,
) -> None:
    """`head` and each `row` are HTML. With a `book` of that trial's tree, rows lead to leaves."""
    tree = next(iter(book.model.trees), None) if book else None
    place = workspace().draft(f"page of {noun}", key, lambda: {"page": 1})
    with st.container(key="rules_table", gap=None):
        with st.container(key="rules_head_with_buttons" if tree else "rules_head"):
            st.html(head)
        for position in positions[(place["page"] - 1) * PER_PAGE :][:PER_PAGE].tolist():
            with st.container(horizontal=True, vertical_alignment="center", gap=None):
                st.html(row(position))
                name, tip = f"{noun}_{position}", "Go to this leaf"
                if book and tree and st.button("Show", name, tip, type="tertiary", width=48):
                    actions.select(workspace(), tree.node(book.nodes[position]))
                    actions.look(workspace(), trial=trial, step=None)
                    pages.go_to("Tree")
    if (n_pages := -(-len(positions) // PER_PAGE)) > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            limits: dict[str, Any] = {
                "min_value": 1,
                "max_value": n_pages,
                "label_visibility": "collapsed",
            }
            turn, name = partial(place.__setitem__, "page"), f"{noun}_page_{n_pages}"
            bound(st.number_input, "Page", place["page"], name, turn, width=140, **limits)
            total = plural(len(positions), noun, "classes" if noun == "class" else "")
            st.caption(f"Page {place['page']:,} of {n_pages:,}, with {total} in all.")


def header(first: str, parts: Sequence[Part]) -> str:
    groups = "".join(
        f'<div class="dt-figures"><b>{part.kind.capitalize()} rows</b>'
        + "".join(f"<span>{escape(head)}</span>" for head in part.heads)
        + "</div>"
        for part in parts
    )
    return f'<div class="dt-entry dt-entry-head"><b class="dt-entry-text">{first}</b>{groups}</div>'


def entry(number: object, text: str, parts: Sequence[Part], position: int, verdict: str) -> str:
    """`text` is HTML."""
    style = "dt-entry dt-entry-failed" if verdict == DID_NOT_HOLD else "dt-entry"
    badge = f' <span class="{_BADGES[verdict]}">{verdict}</span>' if verdict in _BADGES else ""
    if outside := outside_note(parts, position):
        badge += f"<br><small>{outside}</small>"
    groups = (
        "".join(map(_cell, part.cells(position))) or f"<em>no {part.kind} rows</em>"
        for part in parts
    )
    return (
        f'<div class="{style}"><div class="dt-entry-text">'
        f'<span class="dt-entry-number">{number}</span><div>{text}{badge}</div></div>'
        + "".join(f'<div class="dt-figures">{cells}</div>' for cells in groups)
        + "</div>"
    )


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    if cell.share is not None:
        text = f"<strong>{text}</strong>{meter(cell.share)}"
    return f"<span>{text}<small>{escape(cell.detail)}</small></span>"
