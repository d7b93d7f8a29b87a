"""The edits. They name a node by the way to it, since node numbers shift with every edit."""

from dataclasses import asdict, dataclass
from typing import Any

import msgspec

from dtcore.errors import UserError
from dtcore.formatting import counted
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
    return tuple(Step.of(way) for step in node.path if (way := step.condition))


def find(model: TreeModel, at: Address) -> Node:
    node = model.node()
    for step in at:
        below = next((child for way, child in node.branches if Step.of(way) == step), None)
        if below is None:
            raise UserError(f"The tree no longer has the branch on {step.column} that led there.")
        node = below
    return node


def _place(at: Address) -> str:
    return "under " + " › ".join(step.column for step in at[-3:]) if at else "at the root"


@dataclass(frozen=True)
class ForceSplit:
    """Split at `cuts`, or into `groups` of levels and one of the rest, or else in the best way."""

    at: Address
    column: str
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()

    def __str__(self) -> str:
        return f"Split on {self.column} {_place(self.at)}"


@dataclass(frozen=True)
class Prune:
    at: Address

    def __str__(self) -> str:
        return f"Prune {_place(self.at)}"


@dataclass(frozen=True)
class GrowLevel:
    """Give each leaf at or below the node its best split, whatever the limits on depth."""

    at: Address

    def __str__(self) -> str:
        return f"Grow one level {_place(self.at)}"


@dataclass(frozen=True)
class Regrow:
    """Keep the node's own split, if it has one, and let the algorithm grow and prune below."""

    at: Address

    def __str__(self) -> str:
        return f"Regrow {_place(self.at)}"


@dataclass(frozen=True)
class Resize:
    """Take the largest tree in the pruning sequence that has at most this many leaves."""

    leaves: int

    def __str__(self) -> str:
        return f"Resize to {counted(self.leaves, 'leaf', 'leaves')}"


Edit = ForceSplit | Prune | GrowLevel | Regrow | Resize
_KINDS: dict[str, type[Edit]] = {
    "split": ForceSplit,
    "prune": Prune,
    "grow": GrowLevel,
    "regrow": Regrow,
    "resize": Resize,
}


def to_json(edit: Edit) -> dict[str, Any]:
    name = next(name for name, kind in _KINDS.items() if isinstance(edit, kind))
    return {"edit": name, **asdict(edit)}


def from_json(saved: Any) -> Edit:
    try:
        edit: Edit = msgspec.convert(saved, _KINDS[saved["edit"]])
    except (msgspec.ValidationError, KeyError, TypeError):
        raise UserError("The saved file is damaged: one of its edits cannot be read.") from None
    return edit
