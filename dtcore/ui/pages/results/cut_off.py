"""The gains chart, with a cut-off to move: whom it catches and misses, and what that earns."""

import html
from functools import partial

import streamlit as st

from dtcore.charts import model_charts
from dtcore.formatting import share
from dtcore.results import Findings, contact_sentences
from dtcore.results.headline import TOP
from dtcore.ui import figures
from dtcore.ui.markdown import plain
from dtcore.ui.pages.results.segments import offer_ranked_list
from dtcore.ui.session import act, workspace
from dtcore.ui.widgets import bound, file_key
from dtcore.workspace import actions
from dtcore.workspace.workspace import Shown


def render(current: Shown, found: Findings) -> None:
    focus, label, gains = found.focus, plain(found.label), found.gains
    top = focus.top or TOP
    if gains is None or (contact := found.contact(top)) is None:
        st.info(f"No {found.kind} row is {label}, so there is nothing to catch.")
        return
    chart, beside = st.columns([3, 2], gap="large")
    with chart:
        st.markdown(f"**How many {label} you reach**, on the {found.kind} rows (gains chart)")
        figure = model_charts.gains(
            gains.share_of_rows,
            gains.share_of_class,
            found.label,
            contact.share_contacted,
            gains.rate,
        )
        figures.show(figure, "gains")
    with beside:
        bound(
            st.slider,
            "Contact the top",
            max(round(100 * top), 1),
            file_key("top"),
            lambda percent: actions.change_focus(workspace(), top=percent / 100),
            min_value=1,
            max_value=100,
            format="%d%%",
        )
        sentences = "".join(f"<p>{html.escape(text)}</p>" for text in contact_sentences(found, top))
        st.html(f'<div class="dt-contact">{sentences}</div>')
        _profit(found)
        _in_use(found, top)
        offer_ranked_list(current, found.cut_at(top))


def _profit(found: Findings) -> None:
    fields = {"gain": f"Gain for each {plain(found.label)}", "cost": "Cost of a contact"}
    for (name, label), place in zip(fields.items(), st.columns(2), strict=True):
        bound(
            place.number_input,
            label,
            getattr(found.focus, name),
            file_key(name),
            partial(_set_amount, name),
            optional=True,
            min_value=0.0,
            step=1.0,
            format="%g",
            placeholder="optional",
        )
    best = found.best_top
    if best == 0:
        st.caption("At this gain and cost, no segment pays in the training rows.")
    elif best and best != found.real_top(found.focus.top or TOP):
        choose = act(actions.change_focus, top=best)
        st.button(f"The top {share(best)} pays most in training: use it", on_click=choose)


def _set_amount(name: str, amount: float | None) -> None:
    actions.change_focus(workspace(), **{name: amount})


def _in_use(found: Findings, top: float) -> None:
    followers = "The tree, Predict and the exports"
    with st.container(horizontal=True, vertical_alignment="center"):
        if found.focus.top is None:
            st.button(
                "Use this cut-off", on_click=act(actions.change_focus, top=top), type="primary"
            )
            st.caption(f"{followers} then answer {plain(found.label)} for those above it.")
        else:
            st.button("Remove the cut-off", on_click=act(actions.change_focus, top=None))
            st.caption(f"{followers} follow this cut-off, and it is saved with the model.")
