"""The row of contenders. Each has settings of its own, and the costs are the sidebar's."""

from dataclasses import replace
from typing import Any

import streamlit as st

from dtcore.compare.contenders import Contender, contenders, name_of
from dtcore.learn.options import CLASSIFIERS, REGRESSORS, VARIANTS, Options, automatic, options_for
from dtcore.ui.markdown import plain
from dtcore.ui.pages.compare import scoreboards
from dtcore.ui.session import act, workspace
from dtcore.ui.sidebar.settings import choose_setting
from dtcore.workspace import actions
from dtcore.workspace.state import Settings
from dtcore.workspace.workspace import MOST_CONTENDERS

_ALL = "Every algorithm"
_MOST_WITH_CRITERIA = 3


def settings() -> list[Options]:
    return [workspace().problem().with_costs(one.options()) for one in workspace().contenders()]


def can_add(options: Options) -> bool:
    lineup = workspace().contenders()
    return Settings.of(options) not in lineup and len(lineup) < MOST_CONTENDERS


def render() -> None:
    lineup = _lineup()
    with st.container(key="lineup", horizontal=True, vertical_alignment="center"):
        for position, contender in enumerate(contenders(lineup)):
            _contender(position, contender, len(lineup))
        _offers()


def _lineup() -> list[Options]:
    return [one.options() for one in workspace().contenders()]


def _contender(position: int, contender: Contender, n_contenders: int) -> None:
    """Among many, and for Automatic, the criterion folds away, so that they fit in a line."""
    options, name = contender.options, plain(contender.name)
    key, change = f"contender_{position}", act(actions.change_contender, position)
    outside = (
        ["criterion"] if n_contenders <= _MOST_WITH_CRITERIA and not options.is_automatic else []
    )
    with st.container(key=key, horizontal=True, vertical_alignment="center", width="content"):
        st.html(scoreboards.dot(position), width="content")
        title = f"**{plain(name_of(options).partition(' (')[0])}**"
        if options == workspace().settings().options() and not workspace().state.setup.imported:
            title += " :gray[your tree]"
        folded = st.popover(title, type="tertiary", key=f"settings_{position}", on_change="rerun")
        if folded.open:
            with folded:
                st.caption(plain(options.automatic_sentence or options.summary))
                for setting in options.settings():
                    if setting not in outside:
                        choose_setting(options, setting, key, change)
        looks: dict[str, Any] = {"label_visibility": "collapsed", "width": 158}
        for setting in outside:
            choose_setting(options, setting, key, change, f"Criterion for {name}", **looks)
        if n_contenders > 2:
            icon, tip = ":material/close:", f"Remove {name}"
            remove = act(actions.remove_contender, position)
            st.button("", f"remove_{position}", tip, remove, type="tertiary", icon=icon)


def _offers() -> None:
    regression, own = workspace().roles().regression, workspace().settings().options()
    kinds = REGRESSORS if regression else CLASSIFIERS
    usual = [options_for(name, regression) for name in kinds]
    offers = {name_of(options): [options] for options in (automatic(regression), *usual)}
    offers |= {} if regression else {title: [options] for title, options in VARIANTS.items()}
    if absent := [options for options in usual if options not in _lineup()]:
        offers = {_ALL: absent} | offers
    if can_add(own):
        offers = {f"Your tree: {plain(name_of(own))}": [own]} | offers
    is_full = len(_lineup()) >= MOST_CONTENDERS

    def add() -> None:
        for options in offers.get(st.session_state["add_contender"], ()):
            actions.add_contenders(workspace(), _with_unused_criterion(options))

    st.menu_button(
        "Add a contender",
        list(offers),
        key="add_contender",
        on_click=add,
        icon=":material/add:",
        disabled=is_full,
        help=f"At most {MOST_CONTENDERS} at a time." if is_full else None,
    )


def _with_unused_criterion(options: Options) -> Options:
    """An algorithm that is added again should differ from the start."""
    criteria = (options.criterion, *(options.settings()["criterion"].choices or ()))
    variants = (replace(options, criterion=criterion) for criterion in criteria)
    return next((variant for variant in variants if variant not in _lineup()), options)
