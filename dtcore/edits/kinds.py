"""The edits, as data that msgspec saves and reads."""

import msgspec

from dtcore.formatting import plural
from dtcore.model.address import Address


class _Edit(msgspec.Struct, frozen=True, tag_field="edit"):
    pass


def _place(at: Address) -> str:
    return "under " + " › ".join(step.column for step in at[-3:]) if at else "at the root"


class ForceSplit(_Edit, frozen=True, tag="split"):
    """Split at `cuts`, or into `groups` of levels and one of the rest, or else in the best way."""

    at: Address
    column: str
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()

    def __str__(self) -> str:
        return f"Split on {self.column} {_place(self.at)}"


class MoveThreshold(_Edit, frozen=True, tag="move"):
    """Give the node's split another threshold, and keep the splits below it."""

    at: Address
    column: str
    cut: float

    def __str__(self) -> str:
        return f"Move the threshold on {self.column} {_place(self.at)}"


class Prune(_Edit, frozen=True, tag="prune"):
    at: Address

    def __str__(self) -> str:
        return f"Prune {_place(self.at)}"


class GrowLevel(_Edit, frozen=True, tag="grow"):
    """Give each leaf at or below the node its best split, whatever the limits on depth."""

    at: Address

    def __str__(self) -> str:
        return f"Grow one level {_place(self.at)}"


class Regrow(_Edit, frozen=True, tag="regrow"):
    """Keep the node's own split, if it has one, and let the algorithm grow and prune below."""

    at: Address

    def __str__(self) -> str:
        return f"Regrow {_place(self.at)}"


class Resize(_Edit, frozen=True, tag="resize"):
    """Take the largest tree in the pruning sequence that has at most this many leaves."""

    leaves: int

    def __str__(self) -> str:
        return f"Resize to {plural(self.leaves, 'leaf', 'leaves')}"


Edit = ForceSplit | MoveThreshold | Prune | GrowLevel | Regrow | Resize
