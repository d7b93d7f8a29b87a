"""Above a page: edits that are out of sight, and tables that are not the saved work's own."""

import streamlit as st

from dtcore.edits import can_edit
from dtcore.formatting import plural
from dtcore.study.work import Work
from dtcore.ui import pages
from dtcore.ui.feedback import guard, progress
from dtcore.ui.markdown import plain
from dtcore.ui.session import act, workspace
from dtcore.workspace import actions, editing, opening
from dtcore.workspace.state import History


def of_edits(work: Work | None) -> None:
    discarded: list[History] = workspace().draft("discarded", work and work.key, list)
    if discarded:
        with _banner():
            st.markdown(f"Discarded your {_edits(discarded[-1])}.")
            restore = act(editing.restore)
            st.button("Bring them back", on_click=lambda: restore(discarded.pop()))
    elif history := editing.out_of_sight(workspace(), work):
        _out_of_sight(history, work, discarded)


def of_saved_work(work: Work) -> None:
    opened = workspace().state.opened
    if opened and (differences := opening.differences(workspace(), work)):
        with st.container(key="left_behind_saved", horizontal=True, vertical_alignment="center"):
            name, said = plain(opened.file.name), plain(" ".join(differences))
            st.warning(f"This tree was grown again with the settings of {name}. {said}")
            st.button("Show the saved model", on_click=act(actions.choose_table, opened.file))


def of_undecided_table() -> None:
    if not (undecided := workspace().state.undecided):
        return

    def score() -> None:
        opening.score_undecided(workspace())
        actions.open_tab(workspace(), "predict", 1)
        pages.go_to("Predict")

    table, saved = undecided.setup.file, undecided.saved
    if not workspace().holds(table):
        return
    with st.container(key="left_behind_table", horizontal=True, vertical_alignment="center"):
        said = f"{table.name} is not the table that {saved.name} learned from. {undecided.why}"
        st.markdown(plain(said))
        if table.kind != "source":
            st.button("Score it with this model", type="primary", on_click=score)
        st.button("Grow a new tree on it", on_click=act(opening.grow_undecided))
        st.button("Cancel", type="tertiary", on_click=act(opening.dismiss_undecided))


def _out_of_sight(history: History, work: Work | None, discarded: list[History]) -> None:
    is_own = work is not None and history.key == work.base_key
    if is_own:
        where = " It is shown here without them."
    else:
        is_same_table = history.setup.file == workspace().state.setup.file
        where = " They belong to other settings." if is_same_table else ""

    def discard() -> None:
        editing.discard(workspace(), history)
        discarded.append(history)

    with _banner():
        st.markdown(f"You made {_edits(history)}.{where}")
        st.button("Back to my edits", on_click=act(editing.go_back, history))
        repeat = work and not is_own and can_edit(work.learned) and st.button("Apply here")
        st.button("Discard", on_click=discard)
    if repeat:
        with guard():
            with progress() as report:
                editing.apply_here(workspace(), history, report)
            st.rerun()


def _edits(history: History) -> str:
    edits, title = plural(len(history.timeline.edits), "edit"), history.settings.options().title
    return f"{edits} to the {title} tree of {plain(history.setup.file.name)}"


def _banner() -> st.delta_generator.DeltaGenerator:
    return st.container(key="left_behind", horizontal=True, vertical_alignment="center")
