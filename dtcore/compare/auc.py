"""How well a model ranks the rows of a rare class first: the area under its ROC curve."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from dtcore.arrays import Bools, Floats
from dtcore.compare.folds import Folds
from dtcore.compare.verdict import too_few
from dtcore.data.table import Table, amounts_of, class_totals
from dtcore.data.units import LEVEL, Units
from dtcore.learn.options import Costs
from dtcore.results.focus import Focus, is_rare
from dtcore.results.measure import Measure, Predictor

GUESSING = 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class AucMeasure(Measure):
    """The chance that a row of the class at `position` is ranked above a row of another."""

    position: int

    @classmethod
    def if_rare(cls, train: Table, focus: Focus | None = None) -> "AucMeasure | None":
        if train.schema.is_regression:
            return None
        totals = class_totals(train)
        position = (focus or Focus()).position(train.schema.classes, totals)
        if position is None or not is_rare(position, totals):
            return None
        return cls(train.schema, position=position)

    @classmethod
    def for_folds(cls, train: Table, folds: Folds, focus: Focus | None) -> "AucMeasure | None":
        """None too if no two folds of a round hold the class, so that nothing shows its spread."""
        measure = cls.if_rare(train, focus)
        held = (
            partition.held.of(train) for partition in replace(folds, repeats=1).partitions(train)
        )
        return measure if measure and sum(map(measure.can_score, held)) > 1 else None

    @property
    def label(self) -> str:
        return self.schema.class_titles[self.position]

    @property
    def is_accuracy(self) -> bool:
        return False

    @property
    def name(self) -> str:
        return "AUC"

    @property
    def sign(self) -> int:
        return 1

    @property
    def task(self) -> str:
        return f" at ranking “{self.label}”"

    def on(self, table: Table) -> "Auc":
        return Auc(table, table.labels == self.position)

    def can_score(self, table: Table) -> bool:
        return self.on(table).is_defined

    def too_few(self, table: Table, kind: str) -> str:
        """It is the rows of the class that limit what a ranking can show."""
        own = table.take(np.flatnonzero(table.labels == self.position))
        return too_few(Units(own), kind, self.label)

    def placements(self, model: Predictor, table: Table) -> Floats:
        return self.on(table).placements(model.predict_proba(table.values)[:, self.position])

    def score_model(self, model: Predictor, table: Table) -> float:
        """NaN unless some rows are of the class and some are not."""
        auc = self.on(table)
        return auc.of(self.placements(model, table)) if auc.is_defined else np.nan

    def baseline(self, train: Table, table: Table) -> float:
        return GUESSING

    def baseline_text(self, train: Table) -> str:
        return "a random order"


def leading_measure(train: Table, costs: Costs, folds: Folds, focus: Focus | None) -> Measure:
    """The user's own costs, and without them the ranking of a rare class."""
    by_auc = AucMeasure.for_folds(train, folds, focus) if costs is None else None
    return by_auc or Measure.of(train, costs)


@dataclass(frozen=True, eq=False)
class Auc:
    """DeLong's estimate and its error, summed by unit as Obuchowski does for groups.

    A tree has few leaves, and a few rows of the class often all miss one of them. DeLong's error
    then takes no account of that leaf. So a bound or a win must hold with one more unit of the
    class, placed where it does most harm.
    """

    table: Table
    is_class: Bools

    @cached_property
    def _sides(self) -> Floats:
        """2 × rows: each row's amount among the class, and among the rest."""
        return amounts_of(self.table) * np.array([self.is_class, ~self.is_class])

    @property
    def is_defined(self) -> bool:
        return bool(self._sides.any(axis=1).all())

    def placements(self, probabilities: Floats) -> Floats:
        """2 × rows: the share of the rest below each row, and of the class above. Ties are half."""
        # Probabilities that differ only by rounding are a tie.
        level = np.unique(probabilities.round(12), return_inverse=True)[1]
        shares = np.array([np.bincount(level, side) / side.sum() for side in self._sides])
        own, rest = shares.cumsum(axis=1) - shares / 2
        return np.array([rest[level], 1 - own[level]])

    def of(self, placements: Floats) -> float:
        return float(np.average(placements[0], weights=self._sides[0]))

    def error(self, placements: Floats) -> float:
        """The standard error of an AUC or, given differences of placements, of a gap."""
        units, sizes = Units(self.table), self._effective_units
        if sizes.min() < 1.5:
            return np.inf
        scales = np.sqrt(sizes / (sizes - 1)) / self._sides.sum(axis=1)
        deviations = (placements - self.of(placements)) * scales[:, None]
        by_unit = units.totals(np.where(self.is_class, deviations[0], deviations[1]))
        return float(np.sqrt(units.repeats @ by_unit**2))

    def interval(self, placements: Floats) -> tuple[float, float]:
        reach = special.stdtrit(self._effective_units[0], (1 + LEVEL) / 2)
        (low, below), (high, above) = map(self._at_worst, (placements, -placements))
        return float(max(low - reach * below, 0)), float(min(reach * above - high, 1))

    def p_value(self, differences: Floats) -> float:
        """Two-sided, from the differences between two models' placements."""
        gap, error = self._at_worst(np.sign(self.of(differences)) * differences)
        if gap <= 0:
            return 1.0
        return float(2 * special.stdtr(self._effective_units[0], -gap / error)) if error else 0.0

    def _at_worst(self, placements: Floats) -> tuple[float, float]:
        """The estimate and its error, with one more unit of the class in the lowest place."""
        estimate, part = self.of(placements), 1 / (self._effective_units[0] + 1)
        fall = part * (estimate - placements[0].min())
        return estimate - fall, float(np.hypot((1 - part) * self.error(placements), fall))

    @cached_property
    def _effective_units(self) -> Floats:
        """Kish's number of units that hold the class, and of those that hold the rest."""
        units = Units(self.table)
        totals = np.array([units.totals(side) for side in np.sign(self._sides)])
        return (totals @ units.repeats) ** 2 / (totals**2 @ units.repeats)
