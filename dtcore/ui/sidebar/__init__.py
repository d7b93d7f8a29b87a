"""The few choices that matter, with the rest folded away. Every page follows them."""

from contextlib import suppress

import streamlit as st

from dtcore.compare.contenders import name_of
from dtcore.errors import UserError
from dtcore.ui import pages
from dtcore.ui.markdown import plain
from dtcore.ui.session import act, workspace
from dtcore.ui.sidebar import costs, question, settings, your_table
from dtcore.workspace import actions, choosing

_WITHOUT_THE_TREE = ("Compare", "Data")  # where its settings would seem to do nothing
_WITHOUT_SETTINGS = ("Predict", "Save & export", "Manual")
_PURPOSE = "See how a decision tree learns from your table, and how far to trust it."
_AFRESH = "Forget every table, setting and edit in this tab."


def render(page: str = "Tree") -> None:
    st.caption(f"{_PURPOSE} [Manual](manual)")
    your_table.choose()
    # A file that cannot be used leaves nothing more to choose, and the page says why.
    with st.container(), suppress(UserError):
        if project := workspace().saved():
            your_table.describe_saved(project)
        elif file := workspace().state.setup.imported:
            settings.describe_imported(file.name)
        elif page in _WITHOUT_SETTINGS:
            st.markdown(f"The model is **{plain(name_of(workspace().settings().options()))}**.")
            st.page_link(pages.page("Tree"), label="Change it on the Tree page")
        else:
            _choices(has_tree=page not in _WITHOUT_THE_TREE)
    st.button(
        "Start afresh",
        help=_AFRESH,
        on_click=act(actions.start_afresh),
        type="tertiary",
        icon=":material/restart_alt:",
    )


def _choices(has_tree: bool) -> None:
    question.choose_target()
    with st.container():
        if has_tree:
            settings.choose_algorithm()
    question.choose_holdout()
    with st.container():
        if has_tree or choosing.split_kind(workspace()) == "random":
            with st.expander("More settings"):
                if has_tree:
                    settings.choose_details()
                question.choose_seed()
        if has_tree:
            settings.recall_changes()
    costs.choose_costs()
