"""The algorithm and its settings, as each algorithm's options describe them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dtcore.compare.contenders import name_of
from dtcore.learn.options import AUTOMATIC, CLASSIFIERS, REGRESSORS, Options
from dtcore.learn.options.setting import Setting
from dtcore.ui.markdown import plain
from dtcore.ui.session import act, workspace
from dtcore.ui.widgets import bound
from dtcore.workspace import actions

_IN_SIGHT = ("criterion", "max_leaves")
_AUTOMATIC = "CART, with its size chosen by cross-validation. A good first look at your own table."


def choose_algorithm() -> None:
    settings = workspace().settings()
    kinds = REGRESSORS if settings.regression else CLASSIFIERS
    titles = {AUTOMATIC: "Automatic"} | {name: kind.title for name, kind in kinds.items()}
    summaries = [_AUTOMATIC, *(kind.summary for kind in kinds.values())]
    bound(
        st.selectbox,
        "Algorithm",
        settings.algorithm,
        f"algorithm_{settings.regression}",
        act(actions.choose_algorithm),
        options=list(titles),
        format_func=titles.get,
        help="\n\n".join(
            f"**{title}**: {plain(summary)}"
            for title, summary in zip(titles.values(), summaries, strict=True)
        ),
    )
    for name in _IN_SIGHT:
        choose_setting(settings.options(), name, "sidebar", act(actions.change_setting))


def describe_imported(name: str) -> None:
    """In place of the settings, of which none can change it."""
    st.markdown(f"**A tree from scikit-learn**, as saved in {plain(name)}.")
    leave = act(lambda own: actions.change_setup(own, imported=None))
    st.button("Grow my own tree", on_click=leave, help="On this table, with settings to choose.")


def choose_details() -> None:
    settings = workspace().settings()
    options = settings.options()
    for name in options.settings():
        if name not in _IN_SIGHT:
            choose_setting(options, name, "sidebar", act(actions.change_setting))
    if settings.changes:
        restore = act(actions.set_options, replace(settings, changes=()).options())
        st.button("Restore the defaults", on_click=restore, type="tertiary")


def recall_changes() -> None:
    """Settings outlast a change of data, and folded away they are easily forgotten."""
    settings, place = workspace().settings(), st.empty()
    folded = tuple(change for change in settings.changes if change[0] not in _IN_SIGHT)
    if folded:
        place.caption(f"Now: {plain(name_of(replace(settings, changes=folded).options()))}")


def choose_setting(
    options: Options,
    name: str,
    key: str,
    on_change: Callable[[str, Any], None],
    label: str = "",
    **more: Any,
) -> None:
    """A widget for one setting, unless it has no effect."""
    place = st.empty()
    setting, value = options.settings()[name], getattr(options, name)
    if not options.has_effect(name):
        return
    widget, arguments = _widget(setting, place)
    if setting.type is float and value is not None:
        value = float(value)
    key = f"{key}_{name}_{options.algorithm}_{options.regression}"
    arguments |= {"help": plain(setting.help), **more}
    bound(widget, label or setting.label, value, key, partial(on_change, name), **arguments)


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
        arguments |= {"optional": True, "placeholder": setting.unset}
    return place.number_input, arguments
