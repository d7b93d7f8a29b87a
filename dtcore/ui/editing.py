"""A visitor's edits. They stay with the data and settings that they were made on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import streamlit as st

from dtcore.edits import Edit, apply, can_edit, replay
from dtcore.edits.timeline import Timeline
from dtcore.errors import UserError
from dtcore.formatting import counted
from dtcore.learn.fitting import Fit
from dtcore.learn.options import Options
from dtcore.ui import state
from dtcore.ui.feedback import Report, progress
from dtcore.ui.session import DataChoices, session
from dtcore.ui.state import Work
from dtcore.ui.text import plain

_FITS_KEPT = 10


@dataclass(frozen=True)
class _Kept:
    timeline: Timeline
    data: DataChoices
    options: Options


@dataclass
class Editing:
    """`kept` is by a Work's `base_key`, latest last. `step` is (base key, splits made so far)."""

    kept: dict[str, _Kept] = field(default_factory=dict)
    step: tuple[str, int] | None = None
    shows_pruned: bool = False


def editing() -> Editing:
    return cast(Editing, st.session_state.setdefault("editing", Editing()))


def timeline(base_key: str) -> Timeline:
    kept = editing().kept.get(base_key)
    return kept.timeline if kept else Timeline()


def current(learned: Fit, base_key: str, report: Report) -> tuple[Fit, tuple[Edit, ...]]:
    edits = timeline(base_key).edits
    if not edits:
        return learned, edits
    return state.memo(
        "edited", (base_key, edits), lambda: replay(learned, edits, report), _FITS_KEPT
    ), edits


def keep(base_key: str, options: Options, new: Timeline) -> None:
    """Make this the history of edits under the present data choices and these options."""
    editing().kept.pop(base_key, None)
    editing().kept[base_key] = _Kept(new, replace(session().data), options)


def restore(base_key: str, options: Options, edits: Sequence[Edit]) -> None:
    """Take up saved edits, each as a step that can be undone."""
    restored = timeline(base_key)
    for count in range(1, len(edits) + 1):
        restored = restored.then(tuple(edits[:count]))
    keep(base_key, options, restored)


def move(work: Work, new: Timeline) -> None:
    keep(work.base_key, work.options, new)
    st.rerun()


def make(work: Work, edit: Edit) -> None:
    """Apply an edit and redraw the page. One that does not fit raises, and is not kept."""
    with progress() as report:
        edited = apply(work.fit, edit, report)
    if edited.trees[0].tree.asks_the_same(work.fit.trees[0].tree):
        raise UserError("That gives the tree that is already there.")
    new = timeline(work.base_key).adding(edit)
    state.memo("edited", (work.base_key, new.edits), lambda: edited, _FITS_KEPT)
    move(work, new)


def left_behind(base_key: str | None) -> str | None:
    """The key of the latest edits that a change of data or settings has put out of sight."""
    if base_key and timeline(base_key).edits:
        return None
    keys = [key for key, kept in editing().kept.items() if kept.timeline.edits]
    return keys[-1] if keys else None


def go_back(key: str) -> None:
    kept = editing().kept[key]
    if kept.data.source != state.source():
        state.set_source(kept.data.source)
    session().data = replace(kept.data)
    state.set_options(kept.options)
    st.rerun()


def offer_left_behind(work: Work | None) -> None:
    key = left_behind(work.base_key if work else None)
    if key is None:
        return
    kept = editing().kept[key]
    edits = kept.timeline.edits
    with st.container(key="left_behind", horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"You made {counted(len(edits), 'edit')} to the {kept.options.title} tree of "
            f"{plain(kept.data.source.name)}, under other settings."
        )
        if st.button("Undo", key="back_to_edits", help="Go back to that data and those settings."):
            go_back(key)
        repeat = work and can_edit(work.learned) and st.button("Apply here")
        if st.button("Discard"):
            del editing().kept[key]
            st.rerun()
    if work and repeat:
        try:
            replay(work.learned, edits)
        except UserError as error:
            st.warning(plain(error))
        else:
            restore(work.base_key, work.options, edits)
            st.rerun()
