"""A node named by the way to it, since node numbers shift with every change to the tree."""

from dataclasses import dataclass
from itertools import pairwise

from dtcore.model.models import Node, TreeModel
from dtcore.model.split import Condition


@dataclass(frozen=True)
class Step:
    """A Condition by names, which outlast a change of data."""

    column: str
    low: float | None
    high: float | None
    levels: tuple[str, ...] | None
    missing: bool

    @classmethod
    def of(cls, condition: Condition) -> "Step":
        column, levels = condition.column, condition.levels
        names = None if levels is None else tuple(sorted(column.levels[k] for k in levels))
        return cls(column.name, condition.low, condition.high, names, condition.missing)


Address = tuple[Step, ...]


def address(node: Node) -> Address:
    return tuple(
        Step.of(_ways(above)[below.id - above.model.tree.first_child[above.id]])
        for above, below in pairwise(node.path)
    )


def deepest(model: TreeModel, at: Address) -> Node:
    """The node at the address or, in a tree that has changed, the last one on the way there."""
    node = model.node()
    for step in at:
        steps = list(map(Step.of, _ways(node)))
        if step not in steps:
            break
        node = node.children[steps.index(step)]
    return node


def _ways(node: Node) -> tuple[Condition, ...]:
    """As the split stores them, which is how saved edits name them."""
    return node.split.question.conditions() if node.split else ()
