"""The few choices that matter, with the rest folded away. Every page follows them."""

from contextlib import suppress

import streamlit as st

from dtcore.errors import UserError
from dtcore.ui import opening, state
from dtcore.ui.sidebar import costs, data, settings


def render() -> None:
    data.choose_file()
    # A file that cannot be used leaves nothing more to choose, and the page says why.
    with suppress(UserError):
        if project := state.saved():
            opening.describe(project)
            return
        data.choose_target()
        settings.choose_algorithm()
        data.choose_holdout()
        with st.expander("More settings"):
            settings.choose_details()
            data.choose_seed()
        settings.recall_changes()
        costs.choose_costs()
