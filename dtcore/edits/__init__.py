"""Shaping a tree by hand. An edit is data, and applying it gives a new fit."""

from dtcore.edits.applying import EditedFit, apply, can_edit, replay
from dtcore.edits.kinds import (
    Edit,
    ForceSplit,
    GrowLevel,
    MoveThreshold,
    Prune,
    Regrow,
    Resize,
)
from dtcore.model.address import address

__all__ = [
    "Edit",
    "EditedFit",
    "ForceSplit",
    "GrowLevel",
    "MoveThreshold",
    "Prune",
    "Regrow",
    "Resize",
    "address",
    "apply",
    "can_edit",
    "replay",
]
