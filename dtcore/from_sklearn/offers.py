"""The splits that a column offered an imported tree, given how it was encoded on the way."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.engine.cases import Cases
from dtcore.explain.impurities import gains

Way = Literal["number", "blank", "order", "each"]


@dataclass(frozen=True)
class Offer:
    """A threshold on the "number", or on the "order" of the levels' `codes`; "each" code against
    all the others; or whether the value is "blank".

    `blank` is the number or code that a missing value gets. With None it may go to either side,
    or for "each" stays with the others, as does a level whose code is None. A number reaches the
    tree in single precision, which is finest around its `zero`.
    """

    way: Way
    blank: float | None = None
    codes: tuple[float | None, ...] = ()
    zero: float = 0.0

    def keys(self, values: Floats) -> np.ndarray:
        """What the tree sees of each value, as far as their order goes."""
        is_blank, blank = np.isnan(values), np.nan if self.blank is None else self.blank
        if self.way == "blank":
            return is_blank.astype(np.float64)
        if self.way == "number":
            with np.errstate(over="ignore"):
                return (np.where(is_blank, blank, values) - self.zero).astype(np.float32)
        levels = np.where(is_blank, -1, np.minimum(values, len(self.codes))).astype(np.int64)
        return np.array([*self.codes, None, blank], np.float64)[levels]

    def of_levels(self, levels: list[int]) -> "Offer":
        """For a column that has only these levels, in this order."""
        known = dict(enumerate(self.codes))
        return replace(self, codes=tuple(map(known.get, levels))) if known else self

    def with_others(self, levels: list[int]) -> "Offer":
        """The same, where the last of them stands for many. No split can pick that one out."""
        return self.of_levels([*levels[:-1], -1] if self.way == "each" else levels)

    def for_any(self, n_levels: int) -> "Offer":
        """If the codes are of other levels, each level gets its own, as by default."""
        fits = len(self.codes) == n_levels or self.way in ("number", "blank")
        return self if fits else replace(self, codes=tuple(range(n_levels)))


@dataclass(frozen=True, eq=False)
class OfferScan:
    """Every split that an offer makes at a node: a run of the cases in `order`, and the rest."""

    offer: Offer
    values: Floats
    cases: Cases
    impurity: int
    least_rows: int
    least_weight: float

    @cached_property
    def _keys(self) -> np.ndarray:
        return self.offer.keys(self.values)

    @cached_property
    def order(self) -> Ints:
        return np.argsort(self._keys)

    @cached_property
    def runs(self) -> tuple[Ints, Ints]:
        """Their starts and stops. Those that start at 0 leave the blanks with the high values."""
        known = self._keys[self.order][: np.count_nonzero(~np.isnan(self._keys))]
        n, edges = len(known), np.flatnonzero(known[1:] != known[:-1]) + 1
        starts, stops = np.append(0, edges), np.append(edges, n)
        if self.offer.way != "each":
            turned = edges if n < len(self.values) else edges[:0]
            starts, stops = np.append(starts * 0, turned), np.append(stops, turned * 0 + n)
        parts = (starts < stops) & (stops - starts < len(self.values))
        return starts[parts], stops[parts]

    @cached_property
    def gains(self) -> Floats:
        cases, order = self.cases, self.order
        return gains(self.impurity, cases.outcomes[order], cases.weights[order], *self.runs)

    @cached_property
    def allowed(self) -> Bools:
        (starts, stops), n = self.runs, len(self.values)
        running = np.append(0, self.cases.weights[self.order].cumsum())
        rows, weight = stops - starts, running[stops] - running[starts]
        is_heavy = np.minimum(weight, running[-1] - weight) >= self.least_weight * (1 - 1e-12)
        return (np.minimum(rows, n - rows) >= self.least_rows) & is_heavy & ~np.isnan(self.gains)

    @cached_property
    def best(self) -> int | None:
        if not len(self.runs[0]) or not self.allowed.any():
            return None
        return int(np.argmax(np.where(self.allowed, self.gains, -1)))

    @property
    def gain(self) -> float:
        return -np.inf if self.best is None else float(self.gains[self.best])

    @property
    def inside(self) -> Bools:
        """Which cases are in the best run."""
        inside, (starts, stops) = np.zeros(len(self.values), bool), self.runs
        inside[self.order[starts[self.best] : stops[self.best]]] = True
        return inside
