"""A tree seen in the plane of two numeric columns, where each node is a rectangle."""

import math
from dataclasses import dataclass

import numpy as np

from dtcore.model.models import Node, TreeModel

Span = tuple[float, float]
_MOST_REGIONS = 400


@dataclass(frozen=True)
class Plane:
    """The features along `x` and `y`, as seen from the `selected` node."""

    selected: Node
    x: int
    y: int

    @property
    def is_whole(self) -> bool:
        """Whether the tree asks about no other column."""
        return self.selected.model.used_features <= {self.x, self.y}

    @property
    def top(self) -> Node:
        """The node whose rows and regions are shown."""
        return self.selected.model.node() if self.is_whole else self.selected

    def regions(self) -> list[Node]:
        """The nodes that tile the top one. Any but a leaf asks on, beyond what the plane shows."""
        nodes, ends = [self.top], []
        for node in nodes:
            if not self.spans(node):
                continue
            if self.can_show_split(node) and len(nodes) < 2 * _MOST_REGIONS:
                nodes += node.children
            else:
                ends.append(node)
        return ends

    def can_show_split(self, node: Node) -> bool:
        return node.split is not None and node.split.question.feature in (self.x, self.y)

    def spans(self, node: Node) -> tuple[Span, Span] | None:
        """low < value ≤ high along x and y. None for a node that only blank values reach."""
        spans = dict.fromkeys((self.x, self.y), (-math.inf, math.inf))
        for way in node.conditions:
            if way.feature in spans:
                if way.levels is not None:
                    return None
                low = -math.inf if way.low is None else way.low
                spans[way.feature] = low, math.inf if way.high is None else way.high
        return spans[self.x], spans[self.y]


def numeric_features(model: TreeModel) -> list[int]:
    return [k for k, column in enumerate(model.schema.features) if column.is_numeric]


def telling_pair(node: Node, finished: TreeModel) -> tuple[int, int]:
    """The two numeric columns that say most of the node, in the table's order.

    First those that it and its children ask about, then those on the way to it, and then those
    that the `finished` tree asks about, so that a growing tree keeps its axes.
    """
    children = sorted(node.children, key=lambda child: -child.weight)
    near = [n.split.question.feature for n in (node, *children, *node.path[::-1]) if n.split]
    asked = np.concatenate([m.tree.splits.main_column for m in (node.model, finished)])
    numeric = numeric_features(node.model)
    ranked = dict.fromkeys([*near, *asked.tolist(), *numeric])
    known = set(numeric)
    x, y = sorted([feature for feature in ranked if feature in known][:2])
    return x, y
