"""Stepping through the construction, and the ghosts of pruned branches."""

from dataclasses import replace

import streamlit as st

from dtcore import formatting
from dtcore.charts.tree import NO_OVERLAY, Overlay
from dtcore.explain.construction import after_step, n_steps, removed_branches
from dtcore.explain.history import fate_sentence
from dtcore.learn.fitting import Fit
from dtcore.model.models import Node
from dtcore.model.tree import Fate
from dtcore.ui.session import memo, workspace
from dtcore.workspace import actions
from dtcore.workspace.results import Work


def shown(work: Work) -> Work:
    """The work with the tree as far as it is built, while the user steps through it."""
    step = _step(work)
    if step is None:
        return work
    return replace(work, fit=_after(work, step)[0], key=f"{work.key}_step{step}")


def overlay(work: Work, trial: int) -> Overlay:
    if _step(work) is not None:
        tree, grown = work.fit.trees[0].tree, work.learned.growths[0].tree
        waiting = tree.is_leaf & ~grown.is_leaf[tree.history["origin"]]
        return Overlay(marks=dict.fromkeys(waiting.nonzero()[0].tolist(), "to split"))
    if not workspace().state.view.shows_pruned:
        return NO_OVERLAY
    return memo("ghosts", work.fit.trees[trial], lambda: _ghosts(work, trial))


def offer(work: Work) -> None:
    if len(work.fit.trees) == 1 and n_steps(work.learned):
        text = "Rebuild the algorithm's tree from the root, one split at a time."
        if st.button("Step through the construction", icon=":material/play_arrow:", help=text):
            _go(work, 1)
            st.rerun()


def controls(work: Work) -> bool:
    """The buttons to step with, if the user is stepping."""
    step = _step(work)
    if step is None:
        return False
    last = n_steps(work.learned)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Split {step:,} of {last:,}**")
        st.button("Back", disabled=step == 1, on_click=_go, args=(work, step - 1))
        st.button(
            "Next", disabled=step == last, on_click=_go, args=(work, step + 1), type="primary"
        )
        if st.button("Finish", help="Back to the finished tree."):
            actions.look(workspace(), step=None)
            st.rerun()
    grown, kept = work.fit.model.n_leaves, work.learned.trees[0].n_leaves
    if step == last and kept != grown:
        st.caption(f"Growth ends here, at {grown:,} leaves. Pruning then leaves {kept:,}.")
    elif step < last:
        st.caption(f"{grown:,} leaves so far. The results on top are the finished tree's.")
    return True


def _step(work: Work) -> int | None:
    step = workspace().state.view.step
    return step[1] if step and step[0] == work.base_key else None


def _go(work: Work, step: int) -> None:
    actions.look(workspace(), step=(work.base_key, step))
    actions.select(workspace(), _after(work, step)[1])


def _after(work: Work, step: int) -> tuple[Fit, Node]:
    return memo("step", (work.base_key, step), lambda: after_step(work.learned, step))


def _ghosts(work: Work, trial: int) -> Overlay:
    model = work.fit.trees[trial]
    ghosts, history = removed_branches(work.fit, trial), model.tree.history
    raised = (history["fate"] == Fate.RAISED).nonzero()[0].tolist()
    marks = dict.fromkeys(raised, "raised")
    for leaf in ghosts:
        if history["fate"][leaf] < Fate.ADDED:
            errors = (round(history[name][leaf], 1) for name in ("as_leaf", "as_subtree"))
            marks[leaf] = "errors " + " vs ".join(map(formatting.rounded, errors))
    notes = {node: fate_sentence(model.node(node)) for node in (*ghosts, *raised)}
    return Overlay(marks=marks, notes=notes, ghosts=ghosts)
