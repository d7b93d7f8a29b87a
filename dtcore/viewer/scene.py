"""A tree as the cards that the chart draws.

The scripts in `assets` lay the cards out and make the figure in the browser, where text can
be measured and a fold needs no round trip. Of a large tree, only the part in reach is described.
"""

import hashlib
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.charts import palette
from dtcore.charts.card_text import as_question, card_text, how_to_read, significance
from dtcore.charts.shading import Shading, largest
from dtcore.data.table import Table
from dtcore.model.address import Step
from dtcore.model.models import Node, TreeModel
from dtcore.model.rounding import WITHOUT_ROWS, Rounding
from dtcore.model.split import Condition
from dtcore.model.tree import SQUARED_ERROR, Fate

Card = dict[str, Any]
FIRST_CARDS = 250
_BRANCHES_AT_ONCE = 40
_LEVELS_AHEAD = 2
_CLASSES_ON_A_CARD = 6
_LONGEST_SET = 36  # characters
_LONGEST_HOVER = 600
_LONGEST_TITLE = 26
_EDITS = {Fate.USER_SPLIT: "your split", Fate.USER_PRUNED: "you pruned", Fate.USER_GROWN: "regrown"}


@dataclass(frozen=True)
class Overlay:
    """What to show on top of the tree, each by node number. Edited nodes are marked unasked.

    `paths`: where a row ends, and its share there. The ways to these nodes light up.
    `marks`: a word or two on a badge. `notes`: a sentence to read on hover.
    `ghosts`: for a leaf, the node of another tree whose branches hang faintly below it.
    `counted`: a source's test rows, which the cards then count in place of its sample.
    `segments`: each leaf's number among the segments.
    """

    paths: Mapping[int, float] = field(default_factory=dict)
    marks: Mapping[int, str] = field(default_factory=dict)
    notes: Mapping[int, str] = field(default_factory=dict)
    ghosts: Mapping[int, Node] = field(default_factory=dict)
    counted: Table | None = None
    segments: tuple[int, ...] = ()


NO_OVERLAY = Overlay()


def scene(
    model: TreeModel,
    overlay: Overlay = NO_OVERLAY,
    reach: Collection[int] = (),
    opened: Collection[str] = (),
    budget: int = FIRST_CARDS,
    focus: int | None = None,
    rounding: Rounding = WITHOUT_ROWS,
) -> dict[str, Any]:
    """The top `budget` cards, the ways to the nodes in `reach`, and what lies below `opened`.

    `opened` holds cards' keys. A key is a digest of its node's address, so it
    outlasts changes elsewhere in the tree. Parents come before their children.
    `focus` is the position of the class of interest.
    """
    painter = _Painter(model, overlay, focus, rounding)
    needed = {step for node in (*reach, *overlay.paths) for step in model.tree.path(node)}
    opened = set(opened)
    cards = [painter.card(model.node(), None, None)]
    waiting = deque([(model.node(), cards[0], 0)])
    while waiting:
        node, card, ahead = waiting.popleft()
        is_real = not card.get("ghost")
        if card["key"] in opened or (is_real and node.id in needed):
            ahead = _LEVELS_AHEAD
        if not card["leaves"] or not (ahead > 0 or len(cards) < budget):
            continue
        above = overlay.ghosts[node.id] if node.is_leaf else node
        weights = painter.rows_at(above).model.weights
        shown, rest = _some_branches(above, weights, card, opened, needed if is_real else ())
        for condition, child in shown:
            cards.append(painter.card(child, condition, card, ghost=node.is_leaf or not is_real))
            waiting.append((child, cards[-1], ahead - 1))
        cards.extend(rest)
    return {
        "title": f"Decision tree for {model.schema.target.title}",
        "depth": model.depth,
        "legend": painter.shading.legend(),
        "footnote": how_to_read(
            model, painter.shading.rare, "test" if overlay.counted else "training"
        ),
        "cards": cards,
    }


class _Painter:
    """Makes the cards of one tree."""

    def __init__(
        self, model: TreeModel, overlay: Overlay, focus: int | None, rounding: Rounding
    ) -> None:
        self.model, self.overlay, self.focus, self.rounding = model, overlay, focus, rounding
        self.shares: dict[int, float] = defaultdict(float)
        for end, share in overlay.paths.items():
            for step in model.tree.path(end):
                self.shares[step] += float(share)
        self.shading, self.counted = Shading(model, focus), None
        if test := overlay.counted:
            self.counted = TreeModel(test.schema, replace(model.tree, stats=model.stats_of(test)))
        names = (column.title for column in model.schema.features)
        self.short_names = formatting.told_apart(names, _LONGEST_TITLE)
        self.short_classes = formatting.told_apart(model.schema.outcomes, _LONGEST_TITLE)
        self.short_levels: dict[int, dict[str, str]] = {}

    def rows_at(self, node: Node) -> Node:
        """The node with the rows that its card counts. A ghost has only its training rows."""
        return self.counted.node(node.id) if self.counted and node.model is self.model else node

    def card(
        self, node: Node, way: Condition | None, parent: Card | None, ghost: bool = False
    ) -> Card:
        question = node.split.question.column.title if node.split else None
        rows = self.rows_at(node)
        title, caption, count = card_text(node, rows, self.focus, self.shading.rare is not None)
        if question in self.short_names:
            title = as_question(self.short_names[question])
        card: Card = {
            "key": _key(parent["key"], Step.of(way)) if parent and way else "root",
            "parent": parent["key"] if parent else None,
            "id": parent["id"] if parent and ghost else node.id,
            "question": question,
            "answer": node.label,
            "title": self.short_classes.get(title, title),
            "caption": caption,
            **_size(rows.weight),
            "count": count,
            **({} if rows is node else {"side": "Test"}),
            "leaves": 0 if node.is_leaf else node.n_leaves,
            "colour": self.shading.colour(node),
            **(self._way(way) if way else {"branch": ""}),
            **(self._amount(node) if self.model.schema.is_regression else self._classes(rows)),
        }
        if self.shading.rare is not None and rows.weight:
            card |= self._rare(node, self.shading.rare)
        return card | ({"ghost": True} if ghost else self._overlaid(node))

    def _way(self, way: Condition) -> Card:
        """`branch` labels the edge, `way` in full. `crumb` is a step, and `condition` is exact."""
        column, shown = way.column, self.rounding.condition(way)
        if way.feature not in self.short_levels:
            self.short_levels[way.feature] = formatting.told_apart(
                column.level_titles, _LONGEST_SET
            )
        branch = _branch_label(shown)
        named = shown.column
        if column.title in self.short_names:
            named = replace(
                named.unlabelled, name=self.short_names[column.title], levels=named.level_titles
            )
        return {
            "branch": self.short_levels[way.feature].get(branch, branch),
            "way": formatting.shortened(shown.label(), _LONGEST_HOVER),
            "crumb": formatting.shortened(replace(shown, column=named).text(), _LONGEST_HOVER),
            "condition": formatting.shortened(way.text(), _LONGEST_HOVER),
        }

    def _rare(self, node: Node, rare: int) -> Card:
        rows = self.rows_at(node)
        card: Card = {"tint": self.shading.tint(node), "found": float(rows.stats[rare])}
        if node.parent:
            root = rows.model.node()
            lift = rows.stats[rare] / rows.weight * root.weight / (root.stats[rare] or np.inf)
            card["lift"] = f"{lift:.1f} times the overall share"
        return card

    def _overlaid(self, node: Node) -> Card:
        overlay = self.overlay
        extras = {
            "mark": overlay.marks.get(node.id, _EDITS.get(node.fate)),
            "note": overlay.notes.get(node.id),
            "share": self.shares.get(node.id),
            "segment": overlay.segments and overlay.segments[node.id],
            "significance": significance(node),
        }
        ghost = overlay.ghosts.get(node.id)
        if node.is_leaf and ghost and ghost.split:
            extras |= {"leaves": ghost.n_leaves, "removed": ghost.split.question.column.title}
        return {name: value for name, value in extras.items() if value}

    def _classes(self, node: Node) -> Card:
        """`bar` is (colour, share) for each part, and `facts` (colour, name, value) to hover."""
        names, counts, weight = node.model.schema.class_titles, node.stats, node.weight
        bar: list[list[Any]] = []
        facts = []
        for k in sorted(largest(counts, _CLASSES_ON_A_CARD)):
            colour, share = palette.class_colour(k), float(counts[k] / weight)
            bar.append([colour, round(share, 4)])
            facts.append(
                [colour, names[k], f"{formatting.count(counts[k])} ({formatting.share(share)})"]
            )
        if others := int((counts > 0).sum()) - len(bar):
            rest = max(1 - sum(share for _, share in bar), 0)
            bar.append([palette.NEUTRAL, rest])
            facts.append([palette.NEUTRAL, f"{others:,} more", f"{rest:.0%}"])
        return {"bar": bar, "facts": facts}

    def _amount(self, node: Node) -> Card:
        colour = self.shading.colour(node)
        facts: list[list[str | None]] = [[colour, "Mean", node.label]]
        if np.isfinite(spread := np.sqrt(node.stats[SQUARED_ERROR] / node.weight)):
            facts.append([None, "Standard deviation", formatting.rounded(spread)])
        return {"bar": [[colour, round(0.06 + 0.94 * self.shading.place(node), 4)]], "facts": facts}


def _size(weight: float) -> Card:
    return {
        "weight": weight,
        "count": f"n = {formatting.whole(weight)}",
        "exactly": formatting.count(weight),
    }


def _some_branches(
    node: Node, weights: Floats, card: Card, opened: Collection[str], needed: Collection[int]
) -> tuple[list[tuple[Condition, Node]], list[Card]]:
    """The largest branches of a very wide split, and a card that stands for the rest."""
    branches = node.branches
    most, rest_key = next(step for step in _batches(card["key"]) if step[1] not in opened)
    if len(branches) <= most + 1:
        return branches, []
    weights = weights[branches[0][1].id :][: len(branches)]
    kept = set(largest(weights, most))
    kept.update(k for k, (_, child) in enumerate(branches) if child.id in needed)
    weight = float(np.delete(weights, list(kept)).sum())
    rest = {
        "key": rest_key,
        "parent": card["key"],
        "id": card["id"],
        "rest": f"{len(branches) - len(kept):,} more",
        "branch": "",
        **_size(weight),
        "leaves": 0,
        "colour": palette.NEUTRAL,
        "bar": [],
        "facts": [],
    }
    return [branches[k] for k in sorted(kept)], [rest] if len(kept) < len(branches) else []


def _batches(key: str) -> Iterator[tuple[int, str]]:
    most = _BRANCHES_AT_ONCE
    while True:
        yield most, f"{key}+{most}"
        most *= 2


def _branch_label(condition: Condition) -> str:
    if len(condition.levels or ()) < 2:
        return condition.label()
    levels = replace(condition, missing=False)
    texts = [levels.label(most_levels) for most_levels in (6, 5, 4, 3, 2, 1)]
    known = next((text for text in texts if len(text) <= _LONGEST_SET), texts[-1])
    return f"{known} or missing" if condition.missing else known


def _key(parent: str, step: Step) -> str:
    return hashlib.blake2b(ascii((parent, step)).encode(), digest_size=6).hexdigest()
