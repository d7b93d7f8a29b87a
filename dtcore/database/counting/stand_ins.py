"""Any number of rows as a few that stand for them, on which every figure comes out the same.

Rows that take the same way through a model, and have the same class, are one row with a count.
For a number, those on one side of their prediction and of the baseline's are two rows with the
same mean and variance, which keeps squared and absolute errors alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtcore.arrays import Floats
from dtcore.data.table import CountedTable, Table, counts_of
from dtcore.errors import UserError
from dtcore.model.models import Model, TreeModel, asked_features
from dtcore.model.ruleset import RuleSet

_MOST_WAYS = 1_000_000
_MOST_CELLS = 50_000_000
_GRAIN = 2.0**-16  # counts that are multiples of it add up exactly
_KEYS = ["way", "outcome", "lot"]
_SUMS = {"count": "sum", "mass": "sum", "total": "sum", "squares": "sum"}
_MERGED = {**_SUMS, "low": "min", "high": "max", "row": "first"}


class NotCounted(UserError):
    """Why the test figures stay those of the sample."""


@dataclass(frozen=True, eq=False)
class Spread:
    """For rows that each stand for several, whose mean is the target."""

    variance: Floats
    low: Floats
    high: Floats


class StandIns:
    """`trees` are those that are drawn. `centre` is the baseline's answer for a number."""

    def __init__(self, model: Model, trees: Sequence[TreeModel], centre: float) -> None:
        self.model, self.trees, self.centre = model, trees, centre
        self.asked = sorted(asked_features(model, trees))
        self._ways = pd.DataFrame()
        self._values = np.empty((len(self.asked), 0))
        self._last: Table | None = None

    def add(self, table: Table, spread: Spread | None = None) -> None:
        """Its classes begin with those of the table before it. Its `groups` are lots of groups."""
        count, shifted, outcome = counts_of(table), table.target - self.centre, table.target
        mass = count if table.weights is None else count * table.weights
        spread = spread or Spread(np.zeros(len(table)), table.target, table.target)
        if table.schema.is_regression:
            outcome = 2.0 * (table.target > self.model.predict(table.values)) + (shifted > 0)
        lot = 0 if table.groups is None else table.groups
        new = pd.DataFrame(
            {"way": self._way_of(table.values), "outcome": outcome, "lot": lot}
            | {"count": count, "mass": mass, "low": spread.low, "high": spread.high}
            | {"total": mass * shifted, "squares": mass * (shifted**2 + spread.variance)}
            | {"row": len(self._ways) + np.arange(len(table))}
        )
        both = pd.concat([self._ways, new]) if len(self._ways) else new
        ways = both.groupby(_KEYS, as_index=False, sort=False).agg(_MERGED)
        if len(ways) > min(_MOST_WAYS, _MOST_CELLS // len(table.values)):
            raise NotCounted("Rows take too many different ways through this model to count them.")
        added = ways["row"].to_numpy()[len(self._ways) :] - len(self._ways)
        self._values = np.hstack([self._values, table.values[np.ix_(self.asked, added)]])
        self._ways, self._last = ways.assign(row=np.arange(len(ways))), table

    def table(self, has_counts: bool) -> CountedTable | None:
        if self._last is None:
            return None
        ways, like = self._ways.sort_values(_KEYS), self._last
        rows, count, mass = (ways[name].to_numpy() for name in ("row", "count", "mass"))
        target, lots, weights = ways["outcome"].to_numpy(), ways["lot"].to_numpy(), mass / count
        if like.schema.is_regression:
            target, count = _two_points(ways, self.centre)
            rows, lots, weights = (np.tile(by_way, 2) for by_way in (rows, lots, weights))
        values = np.full((len(like.values), len(rows)), 0.0)
        values[self.asked] = self._values[:, rows]
        weighed, grouped = like.weights is not None, like.groups is not None
        whole = CountedTable(
            like.schema,
            values,
            target,
            count,
            weights if weighed else None,
            lots if grouped else None,
            has_counts=has_counts,
        )
        return whole.take(np.flatnonzero(count))

    def _way_of(self, values: Floats) -> np.ndarray:
        """A sum of random marks: one for each node where a row ends, and each rule that it fits."""
        rng, ways = np.random.default_rng(0), np.zeros(values.shape[1], np.uint64)
        for model in self.trees:
            marks = rng.integers(2**64, size=len(model.tree), dtype=np.uint64)
            for landed in model.tree.landings(values):
                np.add.at(ways, landed.rows, marks[landed.nodes])
        for rule in self.model.rules if isinstance(self.model, RuleSet) else ():
            ways[rule.covers(values)] += rng.integers(2**64, dtype=np.uint64)
        return ways


def _two_points(ways: pd.DataFrame, centre: float) -> tuple[Floats, Floats]:
    """Targets and counts: the lower points, then the upper. They lie within each way's range."""
    count, mass, total, squares, low, high = (
        ways[name].to_numpy() for name in (*_SUMS, "low", "high")
    )
    mean, varies = centre + total / mass, high > low
    deviation = np.sqrt(np.maximum(squares / mass - (total / mass) ** 2, 0))
    lower = count * (high - mean) / np.where(varies, high - low, 1)
    lower = np.clip(np.round(lower / _GRAIN) * _GRAIN, _GRAIN, count - _GRAIN)
    odds = np.sqrt((count - lower) / lower)
    points = [np.where(varies, mean + step, low) for step in (-deviation * odds, deviation / odds)]
    lower = np.where(varies, lower, count)
    return np.concatenate(points), np.concatenate([lower, count - lower])
