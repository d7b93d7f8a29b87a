"""The viewer's panel as a Streamlit element, and the sheets that it is sent ahead of a click.

Streamlit takes a fifth of a second over any click. So once the tree is drawn, the browser asks for
the sheets of the cards in sight, a few at a time, and shows a clicked one without the server.
"""

import json
import secrets
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import streamlit as st

from dtcore.engine.grow import CONTESTS_KEPT
from dtcore.ui.feedback import guard
from dtcore.ui.figures import element, ignore
from dtcore.ui.session import fragment, lent, memo, workspace
from dtcore.ui.tree_view import tree_token
from dtcore.viewer.sheets import Sheet, Sheets
from dtcore.workspace import actions
from dtcore.workspace.memo import Memo
from dtcore.workspace.state import State

_WITHOUT_DATA = "Open the data too, to see why each split won."
_SHEETS_KEPT = 200
_SECONDS_TO_SPEND = 0.12  # for which the next click may have to wait
_MOST_COLUMNS = 100  # beyond which the rankings are too large to send unasked
_MOST_CELLS_AHEAD = 2_000_000  # to search for a node that nobody has clicked yet
_QUICK_TO_WORK = 200_000  # cells of a table, up to which a selection's other columns come with it
_COLUMNS_AT_ONCE = 24


class NodePanel:
    """The panel of one chart's tree. Without `has_working` it ends at the ranking."""

    def __init__(self, chart: str, sheets: Sheets, has_working: bool = True) -> None:
        self.chart, self.sheets, self._has_working = chart, sheets, has_working
        self._source = secrets.token_hex(8)
        self._made, self._answers = Memo(), Memo()

    @classmethod
    def kept(
        cls, chart: str, key: Hashable, sheets: Callable[[], Sheets], has_working: bool = True
    ) -> "NodePanel":
        """`key` changes whenever the sheets would."""
        return memo(f"panel of {chart}", key, lambda: cls(chart, sheets(), has_working))

    def show(self, selected: int, tabs: Sequence[str] = ()) -> int:
        """Gives the position of the open tab. What follows the first is the caller's to draw."""
        key = f"panel_{self.chart}"

        def chosen() -> dict[str, Any]:
            return (st.session_state.get(key) or {}).get("tab") or {}

        def open_tab() -> None:
            if chosen():
                actions.open_tab(workspace(), "panel", int(chosen()["position"]))

        position = min(workspace().state.view.tabs.get("panel", 0), max(len(tabs) - 1, 0))
        fit = self.sheets.fit
        is_quick = not position and fit and fit.table.values.size <= _QUICK_TO_WORK
        data = {
            "chart": self.chart,
            "tree": tree_token(self.chart),
            "source": self._source,
            "selected": selected,
            "sheet": json.dumps(self._sheet(selected, _COLUMNS_AT_ONCE if is_quick else 1)),
            "tabs": tabs,
            "tab": position,
            "answered": chosen().get("serial"),
        }
        element("node_panel")(key=key, data=data, on_tab_change=lent(open_tab))
        return position

    def send_ahead(self) -> None:
        """Call it last, so that nothing waits for it."""
        with st.container(key="ahead"):
            _supply(self, workspace().state)

    def supply(self) -> None:
        key = f"ahead_{self.chart}"
        asked = (st.session_state.get(key) or {}).get("asked") or {}
        if asked.get("source") != self._source:
            asked = {"nodes": range(min(len(self.sheets.model.tree), CONTESTS_KEPT))}
        serial = asked.get("serial")
        sheets = self._answers.get(serial, lambda: json.dumps(self._answer(asked)), 1)
        data = {"chart": self.chart, "source": self._source, "sheets": sheets, "answered": serial}
        element("node_panel")(key=key, data=data, on_asked_change=ignore)

    def _answer(self, asked: dict[str, Any]) -> list[tuple[int, Sheet | None]]:
        if asked.get("column"):
            node, feature = asked["column"]
            return [(node, {"workings": {feature: self.sheets.working(node, feature)}})]
        deadline, answer = time.monotonic() + _SECONDS_TO_SPEND, []
        for node in asked["nodes"]:
            answer.append((node, self._sheet(node, 1) if self._is_affordable(node) else None))
            if time.monotonic() > deadline:
                break
        return answer

    def _sheet(self, node: int, n_columns: int) -> Sheet:
        if self.sheets.fit is None:
            return self.sheets.recorded(node, _WITHOUT_DATA)
        n_columns *= self._has_working
        return self._made.get(
            (node, n_columns), lambda: self.sheets.explained(node, n_columns), _SHEETS_KEPT
        )

    def _is_affordable(self, node: int) -> bool:
        if self.sheets.fit is None:
            return True
        why, (n_columns, n_rows) = self.sheets.why(node), self.sheets.fit.table.values.shape
        cells = min(why.node.weight, n_rows) * (1 if why.is_on_record else n_columns)
        return n_columns <= _MOST_COLUMNS and cells <= _MOST_CELLS_AHEAD


@fragment
def _supply(panel: NodePanel, drawn: State) -> None:
    """A request for sheets reruns only this, unless a user's change came along with it."""
    if workspace().state != drawn:
        st.rerun()
    with guard():
        panel.supply()
