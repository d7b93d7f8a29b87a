"""How much of a class is found by taking rows from the likeliest down. Quick to import."""

from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.table import Table, amounts_of
from dtcore.model.models import CutOff, Model


@dataclass(frozen=True)
class Contact:
    """Rows on either side of a cut-off: those of the class, and the others."""

    caught: float
    missed: float
    needless: float
    spared: float

    @property
    def contacted(self) -> float:
        return self.caught + self.needless

    @property
    def share_contacted(self) -> float:
        return self.contacted / (self.contacted + self.missed + self.spared)

    @property
    def share_caught(self) -> float:
        return self.caught / (self.caught + self.missed)

    def profit(self, gain: float | None, cost: float | None) -> float:
        """`gain` for each one caught, less `cost` for each contact."""
        return (gain or 0) * self.caught - (cost or 0) * self.contacted


@dataclass(frozen=True, eq=False)
class Gains:
    """A step for each distinct probability in `chances`, which fall.

    `rows` and `found` are running totals of all rows and of the class. They begin with a 0.
    """

    position: int
    chances: Floats
    rows: Floats
    found: Floats

    @classmethod
    def of(cls, model: Model, table: Table, position: int) -> "Gains | None":
        """None unless some row is of the class."""
        return cls.by(model.predict_proba(table.values)[:, position], table, position)

    @classmethod
    def by(cls, chances: Floats, table: Table, position: int) -> "Gains | None":
        amounts, is_class = amounts_of(table), table.labels == position
        if not is_class.any():
            return None
        chances = chances.round(12)  # those that differ only by rounding are a tie
        distinct = np.unique(chances)
        steps = len(distinct) - np.searchsorted(distinct, chances)
        rows, found = (np.bincount(steps, own).cumsum() for own in (amounts, amounts * is_class))
        return cls(position, distinct[::-1], rows, found)

    @property
    def share_of_rows(self) -> Floats:
        return self.rows / self.rows[-1]

    @property
    def share_of_class(self) -> Floats:
        return self.found / self.found[-1]

    @property
    def share_of_others(self) -> Floats:
        """The false positive rate."""
        others = self.rows - self.found
        return others / others[-1]

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.share_of_class, self.share_of_others))

    def lift_at(self, shares: Floats) -> Floats:
        """How many times its share of the class the likeliest part holds."""
        return np.interp(shares, self.share_of_rows, self.share_of_class) / shares

    @property
    def rate(self) -> float:
        """The class's share of all the rows."""
        return float(self.found[-1] / self.rows[-1])

    def held_by(self, top: float) -> float:
        """The share of the class in the likeliest rows. Of tied rows, each is taken in part."""
        return float(np.interp(top, self.share_of_rows, self.share_of_class))

    def profits(self, gain: float | None, cost: float | None) -> Floats:
        return (gain or 0) * self.found - (cost or 0) * self.rows

    def cut_off(self, top: float) -> CutOff:
        """Tied rows go together, so it takes the share nearest to `top`, and at least one step.

        A share of under half of `top` is passed over, unless the next one is all the rows. The
        cut-off lies midway between two steps, where rounding cannot move a row across it.
        """
        shares = self.share_of_rows[1:]
        last = int(np.argmin(np.abs(shares - top).round(12)))
        if shares[last] < top / 2 and last + 2 < len(shares):
            last += 1
        around = self.chances[last : last + 2]
        return CutOff(self.position, float(around.mean()) if len(around) == 2 else 0.0)

    def contact(self, cut_off: CutOff) -> Contact:
        steps = np.count_nonzero(self.chances >= cut_off.least)
        caught, needless = self.found[steps], self.rows[steps] - self.found[steps]
        others = self.rows[-1] - self.found[-1]
        amounts = caught, self.found[-1] - caught, needless, others - needless
        return Contact(*(max(float(amount), 0.0) for amount in amounts))
