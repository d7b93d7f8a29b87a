"""Conditions worded and rounded for people, but never so that they part the rows differently."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import chain

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.derived import DAY
from dtcore.data.schema import Column
from dtcore.data.table import Table
from dtcore.model.split import Condition

_FEWEST_DIGITS = 4
_SHORT_ENOUGH = 5  # digits, as in 1234.5 or in what a user typed


class Rounding:
    """Keeps every row of these tables on its side of a threshold. With none, nothing is rounded.

    The conditions that it gives are only to be shown: another row may fall between the two cuts.
    """

    def __init__(self, *tables: Table | None, is_exact: bool = False) -> None:
        self._is_exact = is_exact
        self._tables = [table for table in tables if table is not None]
        self._distinct: dict[int, Floats] = {}

    def conditions(self, conditions: Iterable[Condition]) -> tuple[Condition, ...]:
        return tuple(map(self.condition, conditions))

    def condition(self, condition: Condition) -> Condition:
        if self._is_exact:
            return condition
        condition, column = replace(condition, spoken=True), condition.column
        if not self._tables or condition.levels is not None:
            return condition
        if column.is_whole:
            values = self._values(condition.feature)
            is_whole = not (values % 1).any()
            is_binary = column.is_binary and len(values) == 2
            column = replace(column, is_whole=is_whole, is_binary=is_binary)
            condition = replace(condition, column=column)
            if is_whole:
                return condition
        low, high = (
            None if cut is None else self._cut(condition.feature, condition.column, cut)
            for cut in (condition.low, condition.high)
        )
        return condition if low == high else replace(condition, low=low, high=high)

    def _cut(self, feature: int, column: Column, cut: float) -> float:
        if column.is_date or column.is_time:
            nearby = _moments_near(cut, self._values(feature), column.is_date)
        elif not _is_short(cut):
            nearby = _numbers_near(cut)
        else:
            return cut
        if cut in column.shown:
            short = column.shown[cut]
            nearby = chain([short] if _is_short(short) else [], nearby)
        values = self._values(feature)
        below = values.searchsorted(cut, "right")
        return next((near for near in nearby if values.searchsorted(near, "right") == below), cut)

    def _values(self, feature: int) -> Floats:
        if feature not in self._distinct:
            values = np.unique(np.concatenate([table.values[feature] for table in self._tables]))
            self._distinct[feature] = values[np.isfinite(values)]
        return self._distinct[feature]


EXACT = Rounding(is_exact=True)
WITHOUT_ROWS = Rounding()


def _is_short(cut: float) -> bool:
    return len(Decimal(str(cut)).normalize().as_tuple().digits) <= _SHORT_ENOUGH


def _numbers_near(cut: float) -> Iterator[float]:
    """Those with the fewest decimals first, and of two the nearer. Whole digits are all kept."""
    exact = Decimal(str(cut))
    first = min(exact.adjusted() - _FEWEST_DIGITS + 1, 0)
    for place in range(first, int(exact.as_tuple().exponent), -1):
        both = (exact.quantize(Decimal(1).scaleb(place), w) for w in (ROUND_FLOOR, ROUND_CEILING))
        yield from map(float, sorted(both, key=lambda near: abs(near - exact)))


def _moments_near(cut: float, values: Floats, is_date: bool) -> Iterator[float]:
    """A bare date is read as the whole day, so it serves only where no row has a time of day."""
    units = [DAY] if is_date and not (values % DAY).any() else []
    units += [unit for unit in (60, 1) if is_date or abs(cut) >= 60 * unit]
    for unit in units:
        yield from (float(way(cut / unit) * unit) for way in (math.floor, math.ceil))
    if not is_date:
        yield from _numbers_near(cut)
