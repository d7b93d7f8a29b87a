"""The clickable tree, as a Streamlit element."""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from dtcore.model.models import TreeModel
from dtcore.model.rounding import EXACT
from dtcore.ui import figures, session
from dtcore.ui.session import lent, memo, workspace
from dtcore.viewer.scene import NO_OVERLAY, Overlay, scene
from dtcore.workspace import actions

_VISITS_KEPT = 20


@dataclass
class _Shown:
    """What the browser was last given for one tree. A click counts only with the right `token`."""

    model: TreeModel
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    request: tuple[object, ...] = ()
    scene: str = ""
    visited: list[int] = field(default_factory=list)
    described: frozenset[int] = frozenset()

    def update(self, overlay: Overlay, opened: list[str], selected: int) -> None:
        """Describe the tree anew only if the browser lacks something, such as the next step."""
        first, end = self.model.tree.first_child[selected : selected + 2]
        has_way_on = first == end or any(first <= node < end for node in self.described)
        focus = session.focus(self.model)
        # A case that is traced may be one that a rounded threshold would send the other way.
        rounding = EXACT if overlay.paths else session.rounding()
        request = overlay, opened, focus, rounding
        if self.request != request or selected not in self.described or not has_way_on:
            self.visited = [*self.visited[-_VISITS_KEPT:], selected]
            drawn = scene(self.model, overlay, self.visited, opened, focus=focus, rounding=rounding)
            self.request, self.scene = request, json.dumps(drawn)
            self.described = frozenset(card["id"] for card in drawn["cards"])


def tree_view(
    model: TreeModel,
    key: str,
    height: int | None = 480,
    overlay: Overlay = NO_OVERLAY,
    subject: str | None = None,
    on_step: Callable[[], object] | None = None,
) -> int:
    """Draw the tree, and return the selected node. Call it in a fragment, to keep clicks quick.

    `key` names the chart, also for `actions.select`. With no `height` it fills the window.
    While `subject` stays the same, a changed tree keeps its folds and view, as after an edit.
    With `on_step`, the toolbar offers to step through the tree.
    """
    element = f"chart_{key}"
    sent = st.session_state.get(element) or {}
    click = sent.get("click") or {}
    latest: dict[str, Any] = memo(element, None, dict)
    shown: _Shown | None = latest.get("shown")
    is_new_click = click.get("serial") != latest.get("answered")
    if shown and is_new_click and click.get("tree") == shown.token:
        actions.select(workspace(), shown.model.node(click["id"]), key)
    if shown is None or shown.model is not model:
        shown = _Shown(model)
    latest.update(shown=shown, answered=click.get("serial"))

    selected = workspace().selected(model, key).id
    shown.update(overlay, sent.get("opened") or [], selected)
    data = {
        "name": key,
        "plotly": figures.plotly_address(),
        "scene": shown.scene,
        "tree": shown.token,
        "subject": subject or shown.token,
        "selected": selected,
        "answered": click.get("serial"),
        "height": height,
        "canStep": on_step is not None,
    }
    figures.element("tree_view")(
        key=element,
        data=data,
        on_click_change=figures.ignore,
        on_opened_change=figures.ignore,
        on_step_change=lent(on_step or figures.ignore),
    )
    return selected


def tree_token(key: str) -> str:
    """What the browser calls the tree that this chart last drew."""
    latest: dict[str, _Shown] = memo(f"chart_{key}", None, dict)
    return latest["shown"].token
