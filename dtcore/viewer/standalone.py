"""A tree with all that its panel will need, for where there is no server to ask."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dtcore.explain import Explanation
from dtcore.viewer.scene import Overlay, scene
from dtcore.viewer.sheets import Sheets

MOST_TREES = 10
MOST_CARDS = 3_000
_MOST_EXPLAINED = 150
_FEWEST_EXPLAINED = 15
_CELLS_TO_EXPLAIN = 100_000_000
_MOST_WORKINGS = 600  # in all, beyond one for each node


@dataclass(frozen=True)
class Extent:
    """How many nodes of each tree are drawn and explained, and how many columns are worked."""

    cards: int
    explained: int
    workings: int

    @classmethod
    def affordable(cls, sheets: Sheets, n_trees: int = 1) -> "Extent":
        if sheets.fit is None:
            return cls(MOST_CARDS, 0, 0)
        times = _CELLS_TO_EXPLAIN // sheets.fit.table.values.size
        explained = min(max(times, _FEWEST_EXPLAINED), _MOST_EXPLAINED)
        return cls(MOST_CARDS, max(explained // n_trees, 1), min(times, _MOST_WORKINGS) // n_trees)

    def halved(self) -> "Extent":
        return Extent(self.cards // 2, -(-self.explained // 2), self.workings // 2)


def drawing(
    sheets: Sheets,
    extent: Extent,
    remark: str = "",
    on_explained: Callable[[Explanation], object] | None = None,
) -> dict[str, Any]:
    """What `showViewer` takes, nearest the root first. `remark` stands in for a missing reason."""
    overlay = Overlay(counted=sheets.counted, segments=sheets.segments)
    drawn = scene(
        sheets.model, overlay, budget=extent.cards, focus=sheets.focus, rounding=sheets.rounding
    )
    nodes = list(dict.fromkeys(card["id"] for card in drawn["cards"]))
    explained = nodes[: extent.explained]
    n_splits = sum(not sheets.model.node(node).is_leaf for node in explained)
    n_columns = max(extent.workings // max(n_splits, 1), 1)
    made = {}
    for node in explained:
        made[node] = sheets.explained(node, 1 if sheets.model.node(node).is_leaf else n_columns)
        if on_explained:
            on_explained(sheets.why(node))
    if explained:
        remark = f"Reasons are worked out for the {len(explained):,} nodes nearest the root."
    made |= {node: sheets.recorded(node, remark) for node in nodes[len(explained) :]}
    return {"scene": drawn, "sheets": made, "nodes": len(sheets.model.tree)}
