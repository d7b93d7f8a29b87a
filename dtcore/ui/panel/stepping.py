"""Stepping through growth and pruning, and the ghosts of pruned branches."""

from dataclasses import replace

import streamlit as st

from dtcore import formatting
from dtcore.explain.construction import Action, Construction, Stage, n_splits, removed_branches
from dtcore.explain.history import fate_sentence
from dtcore.model.models import Node
from dtcore.model.tree import Fate
from dtcore.study.work import Work
from dtcore.ui.feedback import progress
from dtcore.ui.session import act, lent, memo, with_redraw, workspace
from dtcore.ui.widgets import bound
from dtcore.viewer.scene import NO_OVERLAY, Overlay
from dtcore.workspace import actions


def can_step(work: Work) -> bool:
    return len(work.learned.trees) == 1 and n_splits(work.learned) > 0


def is_on(work: Work) -> bool:
    step = workspace().state.view.step
    return bool(step and step[0] == work.base_key)


def start(work: Work) -> None:
    actions.look(workspace(), step=(work.base_key, 1))
    actions.select(workspace(), work.learned.trees[0].node())


def shown(work: Work) -> Work:
    """The work with the tree as far as it is built, while the user steps through it."""
    if not is_on(work):
        return work
    return replace(work.uncounted(), fit=_step(work).fit, step=_number(work))


def overlay(work: Work, trial: int) -> Overlay:
    if is_on(work):
        return _step_overlay(work, _step(work))
    if not workspace().state.view.shows_pruned:
        return NO_OVERLAY
    return memo("ghosts", work.fit.trees[trial], lambda: _ghosts(work, trial))


def controls(work: Work) -> bool:
    """The buttons and the slider to step with, if the user is stepping."""
    if not is_on(work):
        return False
    number, last = _number(work), len(_construction(work))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back", disabled=number == 1, on_click=lent(_go, work, number - 1))
        st.button(
            "Next", disabled=number == last, on_click=lent(_go, work, number + 1), type="primary"
        )
        if last > 1:
            bound(
                st.slider,
                "Step",
                number,
                f"step_{work.base_key}",
                lambda number: _go(work, number),
                min_value=1,
                max_value=last,
                label_visibility="collapsed",
            )
        finish = with_redraw(act(actions.look, step=None))
        st.button("Finish", help="Back to the finished tree.", on_click=finish)
    st.caption(_caption(work))
    return True


def _caption(work: Work) -> str:
    steps, number, step = _construction(work), _number(work), _step(work)
    leaves = formatting.plural(step.node.model.n_leaves, "leaf", "leaves")
    on_top = "your edited tree's" if work.edits else "the final tree's"
    if number == len(steps) and work.edits:
        state = (
            f"This is the tree before your edits, with {leaves}. The results on top are {on_top}."
        )
    elif number == len(steps):
        state = f"This is the final tree, with {leaves}."
    elif number == steps.n_splits:
        state = f"Growth ends here, at {leaves}. Pruning is next."
    else:
        state = f"{leaves} now; the results on top are {on_top}."
    if step.action is Action.SPLIT:
        return f"**Split {number:,} of {steps.n_splits:,}.** {state}"
    done, in_all = number - steps.n_splits, len(steps) - steps.n_splits
    title = f"Pruning {done:,} of {in_all:,}: {step.action.value.lower()}."
    return f"**{title}** {step.sentence} {state}"


def _construction(work: Work) -> Construction:
    def record() -> Construction:
        with progress() as report:
            return Construction(work.learned, report)

    return memo("construction", work.base_key, record)


def _number(work: Work) -> int:
    step = workspace().state.view.step
    return min(max(step[1], 1), len(_construction(work))) if step else 1


def _step(work: Work) -> Stage:
    number = _number(work)
    return memo("step", (work.base_key, number), lambda: _construction(work).step(number))


def _go(work: Work, number: int) -> None:
    actions.look(workspace(), step=(work.base_key, number))
    actions.select(workspace(), _step(work).node)


def _step_overlay(work: Work, step: Stage) -> Overlay:
    node = step.node
    if step.action is Action.SPLIT:
        tree, grown = node.model.tree, work.learned.growths[0].tree
        waiting = tree.is_leaf & ~grown.is_leaf[tree.history["origin"]]
        return Overlay(marks=dict.fromkeys(waiting.nonzero()[0].tolist(), "to split"))
    if step.action is Action.CUT and step.was:
        return Overlay(marks={node.id: _mark(node) or "cut"}, ghosts={node.id: step.was})
    marks = {Action.RAISE: "raised", Action.REGROW: "regrown", Action.JOIN: "joined"}
    return Overlay(marks={node.id: marks[step.action]})


def _mark(leaf: Node) -> str:
    """Its errors against those of the branches that pruning took from it."""
    if leaf.fate >= Fate.ADDED:
        return ""
    record = leaf.model.tree.history[leaf.id]
    errors = (round(record[name], 1) for name in ("as_leaf", "as_subtree"))
    return " vs ".join(map(formatting.rounded, errors))


def _ghosts(work: Work, trial: int) -> Overlay:
    model = work.fit.trees[trial]
    ghosts = removed_branches(work.fit, trial)
    raised = (model.tree.history["fate"] == Fate.RAISED).nonzero()[0].tolist()
    marks = dict.fromkeys(raised, "raised")
    marks |= {leaf: f"errors {mark}" for leaf in ghosts if (mark := _mark(model.node(leaf)))}
    notes = {node: fate_sentence(model.node(node), work.fit) for node in (*ghosts, *raised)}
    return Overlay(marks=marks, notes=notes, ghosts=ghosts)
