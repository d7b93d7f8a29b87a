"""The Edit tab: reshape the tree at this node, and see what that does."""

import streamlit as st

from dtcore import formatting
from dtcore.edits import Edit, GrowLevel, Prune, Regrow, Resize, address, can_edit
from dtcore.edits.sizes import Sizes
from dtcore.explain import Explanation
from dtcore.results.headline import figures_to_compare
from dtcore.study.work import Work, counted
from dtcore.ui.feedback import guard
from dtcore.ui.panel import force, markup
from dtcore.ui.session import act, ask_for_edit, lent, memo, with_redraw, workspace
from dtcore.ui.widgets import bound
from dtcore.workspace import actions, editing


def render(work: Work, why: Explanation) -> None:
    if work.imported:
        st.caption("An imported tree stays as it came. Grow your own in the sidebar, to edit one.")
        return
    if can_edit(work.fit):
        _history(work)
        _reshape(work, why)
        if why.candidates:
            with guard():
                force.render(work, why)
        if work.edits:
            _effect(work)
    else:
        st.caption("Only a single tree can be edited. Turn off boosting and rules in the sidebar.")
    st.html("<h5 class=dt-title>The whole tree</h5>")
    if can_edit(work.fit):
        _size(work)
    if work.options.can_prune or work.edits:
        shows = workspace().state.view.shows_pruned
        bound(
            st.toggle,
            "Show what pruning removed",
            shows,
            "shows_pruned",
            lambda shows: actions.look(workspace(), shows_pruned=shows),
        )


def _history(work: Work) -> None:
    timeline = editing.timeline(workspace(), work)
    with st.container(horizontal=True):
        if not (timeline.can_undo or timeline.can_redo):
            return
        for label, action, is_possible, icon, tip in (
            ("Undo", editing.undo, timeline.can_undo, ":material/undo:", None),
            ("Redo", editing.redo, timeline.can_redo, ":material/redo:", None),
            ("Reset", editing.reset, work.edits, None, "Back to the algorithm's own tree."),
        ):
            move = with_redraw(act(action))
            st.button(label, help=tip, icon=icon, disabled=not is_possible, on_click=move)


def _effect(work: Work) -> None:
    test = work.dataset.scored
    unedited = counted(workspace().problem(), work.learned, workspace().cached)
    key = work.base_key, unedited.data_key
    own = memo(
        "own results", key, lambda: figures_to_compare(work.learned, unedited.dataset.scored)
    )
    yours = memo("edited results", work.key, lambda: figures_to_compare(work.edited, test))
    table = [("", f"{work.options.title}'s own", "Yours"), *((n, own[n], yours[n]) for n in own)]
    last = f"{formatting.plural(len(work.edits), 'edit')}. The last: {work.edits[-1]}."
    flatters = "Using the test rows to guide your edits makes the test result optimistic."
    st.html(
        markup.table(table) + markup.lead("", [last, *([flatters] if test is not None else [])])
    )


def _reshape(work: Work, why: Explanation) -> None:
    node, at = why.node, address(why.node)
    is_pure = not why.candidates
    actions: dict[str, tuple[Edit, bool, str]] = {
        "Prune here": (Prune(at), node.is_leaf, "Make this node a leaf."),
        "Grow one level": (
            GrowLevel(at),
            is_pure,
            "Split each leaf here once, on its best column.",
        ),
        "Regrow below": (Regrow(at), is_pure, "Let the algorithm grow and prune what lies below."),
    }
    with st.container(horizontal=True):
        for label, (edit, disabled, text) in actions.items():
            st.button(label, disabled=disabled, help=text, on_click=lent(ask_for_edit, work, edit))


def _size(work: Work) -> None:
    sizes = memo("sizes", work.base_key, lambda: Sizes(work.learned)).leaves
    if len(sizes) < 2:
        return
    is_by_hand = not all(isinstance(edit, Resize) for edit in work.edits)
    now = min(sizes, key=lambda size: abs(size - work.fit.model.n_leaves))

    def resize(leaves: int) -> None:
        if leaves != work.learned.model.n_leaves:
            ask_for_edit(work, Resize(leaves))
        else:
            editing.reset(workspace())
            st.rerun()

    bound(
        st.select_slider,
        "Go back to the algorithm's tree, at a size" if is_by_hand else "Size, in leaves",
        now,
        f"size_{work.base_key}",
        resize,
        options=sizes,
        help="Moves along the pruning sequence of the algorithm's tree, cutting the weakest splits "
        "first. It replaces your other edits; Undo brings them back.",
    )
