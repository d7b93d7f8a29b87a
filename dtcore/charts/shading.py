"""The colour of each node of a tree, and the legend that explains it."""

import math
from typing import Any

import numpy as np

from dtcore import formatting
from dtcore.charts import palette
from dtcore.model.models import Node, TreeModel
from dtcore.results.focus import is_rare

_CLASSES_IN_LEGEND = 10
_SHADES = 24
_TINTS = 12
_STRONGEST_LIFT = 4
_DEEPEST_BELOW = 0.5  # so that the nodes with more than their share stand out


class Shading:
    """By the class or the mean that a node predicts.

    A rare class of interest is seldom predicted, so there it goes by that class's share.
    A node may be another tree's, as a ghost is.
    """

    def __init__(self, model: TreeModel, focus: int | None) -> None:
        self.model = model
        self.rare = focus if is_rare(focus, model.tree.stats[0]) else None
        self.low, self.high = float(model.predictions.min()), float(model.predictions.max())

    def colour(self, node: Node) -> str:
        if self.model.schema.is_regression:
            return palette.scale_colour(round(self.place(node) * _SHADES) / _SHADES)
        if self.rare is None:
            return palette.class_colour(int(node.model.predictions[node.id]))
        return self._hue(self._leaning(node))

    def tint(self, node: Node) -> float | None:
        """From 0 at the rare class's overall share, up to 1. None without such a class."""
        return None if self.rare is None else abs(self._leaning(node))

    def lift(self, node: Node) -> float:
        """The rare class's share here, as a multiple of its overall share."""
        overall = self.model.answers[0, self.rare]
        return float(node.model.answers[node.id, self.rare] / overall) if overall else 1.0

    def place(self, node: Node) -> float:
        """Where the node's mean lies, from the lowest at 0 to the highest at 1."""
        mean, span = float(node.model.predictions[node.id]), self.high / 2 - self.low / 2
        return min(max((mean / 2 - self.low / 2) / span, 0), 1) if span else 0.5

    def legend(self) -> dict[str, Any]:
        """Either `classes`, or a `ramp` of (colour, tint) with its `name`, `ends` and `middle`."""
        schema = self.model.schema
        if schema.is_regression:
            return {
                "name": f"Mean {schema.target.title}",
                "ramp": [[colour, None] for colour in palette.SCALE],
                "ends": [formatting.rounded(self.low), formatting.rounded(self.high)],
                "middle": formatting.rounded(self.low / 2 + self.high / 2),
            }
        if self.rare is not None:
            overall = float(self.model.answers[0, self.rare])
            low, high = overall / _STRONGEST_LIFT, overall * _STRONGEST_LIFT
            leanings = -_DEEPEST_BELOW, -_DEEPEST_BELOW / 2, 0, 0.5, 1
            return {
                "name": f"{formatting.share_of(overall, schema.outcomes[self.rare])} overall",
                "ramp": [[self._hue(leaning), abs(leaning)] for leaning in leanings],
                "middle": formatting.share(overall),
                "ends": [f"≤ {formatting.share(low)}", f"≥ {formatting.share(high)}"],
            }
        common = sorted(largest(self.model.tree.stats[0], _CLASSES_IN_LEGEND))
        return {
            "classes": [[schema.outcomes[k], palette.class_colour(k)] for k in common],
            "others": len(schema.classes) - len(common),
        }

    def _leaning(self, node: Node) -> float:
        lift = min(max(self.lift(node), 1 / _STRONGEST_LIFT), _STRONGEST_LIFT)
        leaning = math.log(lift, _STRONGEST_LIFT) * (_DEEPEST_BELOW if lift < 1 else 1)
        return round(leaning * _TINTS) / _TINTS

    def _hue(self, leaning: float) -> str:
        assert self.rare is not None
        if leaning > 0:
            return palette.class_colour(self.rare)
        is_other_class = leaning < 0 and len(self.model.schema.classes) == 2
        return palette.class_colour(1 - self.rare) if is_other_class else palette.NEUTRAL


def largest(amounts: np.ndarray, most: int) -> list[int]:
    return [k for k in np.argsort(-amounts, kind="stable")[:most].tolist() if amounts[k] > 0]
