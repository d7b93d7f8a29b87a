"""The algorithm and its settings, as each algorithm's options describe them."""

from dataclasses import replace
from typing import Any

import streamlit as st

from dtcore.evaluate.names import name_of
from dtcore.learn.options import CLASSIFIERS, REGRESSORS, Options, Setting, options_for
from dtcore.ui import state
from dtcore.ui.session import bound, session
from dtcore.ui.text import plain

_ONLY_FOR_PRUNING = ("confidence", "global_pruning", "cp", "size_rule")


def choose_algorithm() -> None:
    options = state.options()
    kinds = REGRESSORS if options.regression else CLASSIFIERS
    algorithm = bound(
        st.selectbox,
        "Algorithm",
        options.algorithm,
        f"algorithm_{options.regression}",
        options=list(kinds),
        format_func=lambda name: kinds[name].title,
        help="\n\n".join(f"**{kind.title}**: {plain(kind.summary)}" for kind in kinds.values()),
    )
    state.set_options(state.options(algorithm))
    _choose("criterion")


def choose_details() -> None:
    options = state.options()
    for name in options.settings():
        if name != "criterion":
            _choose(name)
    if state.options() != options_for(options.algorithm, options.regression, costs=options.costs):
        st.button("Restore the defaults", on_click=_restore_defaults, type="tertiary")


def recall_changes() -> None:
    """Settings outlast a change of data, and folded away they are easily forgotten."""
    options, place = state.options(), st.empty()
    usual = options_for(options.algorithm, options.regression).criterion
    if (name := name_of(replace(options, criterion=usual))) != options.title:
        place.caption(f"Now: {plain(name)}")


def _restore_defaults() -> None:
    options = state.options()
    del session().settings[options.algorithm, options.regression]


def _choose(name: str) -> None:
    options = state.options()
    chosen = choose_setting(options, name, f"{name}_{options.algorithm}_{options.regression}")
    if chosen != options:
        state.set_options(chosen)


def choose_setting(options: Options, name: str, key: str, label: str = "", **more: Any) -> Options:
    """A widget for one setting, unless it has no effect. Gives the options as it leaves them."""
    place = st.empty()
    setting, value = options.settings()[name], getattr(options, name)
    if not _has_effect(name, options):
        return options
    widget, arguments = _widget(setting, place)
    if setting.type is float and value is not None:
        value = float(value)
    arguments |= {"help": plain(setting.help), **more}
    chosen = bound(widget, label or setting.label, value, key, **arguments)
    # A rule set is made from a single tree.
    others: dict[str, Any] = {"rules": False} if name == "trials" and chosen > 1 else {}
    return replace(options, **{name: chosen}, **others)


def _has_effect(name: str, options: Options) -> bool:
    if name in _ONLY_FOR_PRUNING and not getattr(options, "prune", True):
        return False
    if name == "size_rule":
        return getattr(options, "cp", None) is None
    return name != "rules" or getattr(options, "trials", 1) == 1


def _widget(setting: Setting, place: Any) -> tuple[Any, dict[str, Any]]:
    if setting.choices is not None:
        names = list(setting.choices)
        only_one = len(names) == 1
        return place.selectbox, {
            "options": names,
            "format_func": setting.choices.get,
            "disabled": only_one,
        }
    if setting.type is bool:
        return place.toggle, {}
    arguments: dict[str, Any] = {
        "min_value": setting.type(setting.low),
        "max_value": None if setting.high is None else setting.type(setting.high),
    }
    if setting.type is float:
        arguments |= {"step": 0.01, "format": "%g"}
    if setting.unset:
        arguments |= {"value": None, "placeholder": setting.unset}
    return place.number_input, arguments
