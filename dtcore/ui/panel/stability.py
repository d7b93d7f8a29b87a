"""How stable a split is: at its own node, and in trees that are grown again."""

from dataclasses import replace

import streamlit as st

from dtcore.compare.recurrence import Recurrence
from dtcore.explain import Explanation
from dtcore.explain.stability import RESAMPLES, Stability, stability
from dtcore.study.work import Work
from dtcore.ui.feedback import progress
from dtcore.ui.panel import markup
from dtcore.ui.session import assessment, memo, workspace
from dtcore.ui.widgets import bound
from dtcore.viewer.scene import Overlay
from dtcore.workspace import actions


def render(work: Work, why: Explanation) -> None:
    found: dict[str, Stability] = memo("stability", why.node, dict)
    text = f"Draws this node's rows at random, {RESAMPLES} times, and chooses a split each time."
    if st.button("How stable is this split?", icon=":material/casino:", help=text):
        with progress() as report:
            found["result"] = stability(why, report)
    is_marking = workspace().state.view.marks_unstable
    if result := found.get("result"):
        wins = [(name or "no split", f"{n} of {RESAMPLES}") for name, n in result.wins[:8]]
        table = markup.table([("Column", "Wins"), *wins]) if len(wins) > 3 else ""
        lead, *more = result.sentences(why.cases.table.schema)
        if (seen := _recurrence(work)) and why.node.id in seen.splits:
            more.append(_recurs(seen, why.node.id))
        st.html(markup.lead(lead, more) + table)
    if (result or is_marking) and _recurrence(work):
        bound(
            st.toggle,
            "Mark the splits that seldom recur",
            is_marking,
            "marks_unstable",
            lambda marks: actions.look(workspace(), marks_unstable=marks),
        )


def marked(work: Work, overlay: Overlay) -> Overlay:
    if not (workspace().state.view.marks_unstable and (seen := _recurrence(work))):
        return overlay
    marks = {node: f"recurs in {n} of {len(seen.sizes)}" for node, n in seen.seldom.items()}
    notes = {node: _recurs(seen, node) for node in seen.splits}
    return replace(overlay, marks={**marks, **overlay.marks}, notes={**notes, **overlay.notes})


def _recurrence(work: Work) -> Recurrence | None:
    if work.step or work.edits or workspace().trial(len(work.fit.trees)):
        return None
    found = assessment(work, references=False)
    return found.recurrence if found else None


def _recurs(seen: Recurrence, node: int) -> str:
    return (
        f"About the same split is in {seen.splits[node]} of {len(seen.sizes)} whole trees that "
        "were grown again in cross-validation."
    )
