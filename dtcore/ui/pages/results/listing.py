"""The table that segments and rules share: a page of rows, each with a way to its leaf."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import streamlit as st

from dtcore.arrays import Ints
from dtcore.formatting import counted
from dtcore.model.models import TreeModel
from dtcore.rules import RuleBook
from dtcore.ui import pages
from dtcore.ui.session import workspace
from dtcore.ui.widgets import bound
from dtcore.workspace import actions

PER_PAGE = 20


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
    tree = book.model if book and isinstance(book.model, TreeModel) else None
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
            total = counted(len(positions), noun, f"{noun}{'e' * (noun == 'class')}s")
            st.caption(f"Page {place['page']:,} of {n_pages:,}, with {total} in all.")
