"""The row of contenders. Each has settings of its own, and the costs are the sidebar's."""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, cast

import streamlit as st

from dtcore.evaluate.contenders import contenders, default_algorithms
from dtcore.evaluate.names import name_of
from dtcore.learn.options import CLASSIFIERS, REGRESSORS, Options, options_for
from dtcore.ui import state
from dtcore.ui.pages.compare import markup
from dtcore.ui.sidebar.settings import choose_setting
from dtcore.ui.text import plain

MOST_CONTENDERS = 8
_ALL = "Every algorithm"
_VARIANTS = {
    "C4.5 rules": options_for("c4.5", rules=True),
    "C5.0 rules": options_for("c5.0", rules=True),
    "Boosted C5.0": options_for("c5.0", trials=10),
}


@dataclass
class Choices:
    """`lineups` is by whether the target is a number, then by a number that keys the widgets."""

    lineups: dict[bool, dict[int, Options]] = field(default_factory=dict)
    numbers: "count[int]" = field(default_factory=count)
    tab: int = 0
    first_tab: int = 0


def choices() -> Choices:
    return cast(Choices, st.session_state.setdefault("compare", Choices()))


def settings() -> list[Options]:
    costs = state.options().costs
    return [replace(options, costs=costs) for options in _lineup().values()]


def can_add(options: Options) -> bool:
    return options not in settings() and len(_lineup()) < MOST_CONTENDERS


def add(options: Options) -> None:
    if len(_lineup()) < MOST_CONTENDERS:
        _lineup()[next(choices().numbers)] = replace(options, costs=None)


def render() -> None:
    with st.container(key="lineup", horizontal=True, vertical_alignment="center"):
        for position, number in enumerate(list(_lineup())):
            _contender(position, number)
        _offers()


def _lineup() -> dict[int, Options]:
    regression, own = state.is_regression(), choices()
    if regression not in own.lineups:
        usual = (options_for(name, regression) for name in default_algorithms(regression))
        own.lineups[regression] = {next(own.numbers): options for options in usual}
    return own.lineups[regression]


def _contender(position: int, number: int) -> None:
    lineup = _lineup()
    options = lineup[number]
    name = contenders(list(lineup.values()))[position].name
    with st.container(
        key=f"contender_{number}", horizontal=True, vertical_alignment="center", width="content"
    ):
        st.html(markup.dot(position), width="content")
        title = plain(name_of(options).partition(" (")[0])
        folded = st.popover(
            f"**{title}**", type="tertiary", key=f"settings_{number}", on_change="rerun"
        )
        if folded.open:  # a widget that is set while out of sight would show its default
            with folded:
                st.caption(plain(options.summary))
                for setting in options.settings():
                    if setting != "criterion":
                        _choose(number, setting)
        label = f"Criterion for {plain(name)}"
        _choose(number, "criterion", label, label_visibility="collapsed", width=158)
        if len(lineup) > 2:
            icon, tip = ":material/close:", f"Remove {plain(name)}"
            if st.button("", f"remove_{number}", tip, type="tertiary", icon=icon):
                del lineup[number]
                st.rerun()


def _choose(number: int, name: str, label: str = "", **more: Any) -> None:
    options = _lineup()[number]
    chosen = choose_setting(options, name, f"contender_{number}_{name}", label, **more)
    if chosen != options:
        _lineup()[number] = chosen
        st.rerun()


def _offers() -> None:
    regression, sidebar = state.is_regression(), state.options()
    kinds = REGRESSORS if regression else CLASSIFIERS
    usual = [options_for(name, regression) for name in kinds]
    offers = {options.title: [options] for options in usual}
    offers |= {} if regression else {title: [options] for title, options in _VARIANTS.items()}
    present = {options.algorithm for options in _lineup().values()}
    if absent := [options for options in usual if options.algorithm not in present]:
        offers = {_ALL: absent} | offers
    is_full = len(_lineup()) >= MOST_CONTENDERS
    chosen = st.menu_button(
        "Add a contender",
        list(offers),
        key="add_contender",
        icon=":material/add:",
        disabled=is_full,
        help=f"At most {MOST_CONTENDERS} at a time." if is_full else None,
    )
    if chosen:
        for options in offers.get(chosen, ()):
            add(_with_unused_criterion(options))
        st.rerun()
    if can_add(sidebar):
        label = f"Add the sidebar's {plain(name_of(sidebar))}"
        st.button(label, on_click=add, args=(sidebar,), type="tertiary", icon=":material/add:")


def _with_unused_criterion(options: Options) -> Options:
    """An algorithm that is added again should differ from the start."""
    criteria = (options.criterion, *(options.settings()["criterion"].choices or ()))
    variants = (replace(options, criterion=criterion) for criterion in criteria)
    return next((variant for variant in variants if variant not in _lineup().values()), options)
