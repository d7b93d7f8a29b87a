"""The column that names a person, firm or school with several rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dtcore.arrays import Ints
from dtcore.data.guessing import names
from dtcore.data.guessing.columns import GLANCE, codes_of, is_whole, is_words, n_pairs
from dtcore.data.read import ColumnInfo, Reading

FEWEST_GROUPS = 15
_FEWEST_NAMED = 8
_MOST_COMPARED = 60


def group_candidates(reading: Reading) -> list[str]:
    """Those that are named as such first and, of those, the one with most groups."""
    found: list[tuple[int, int, int, str]] = []
    for column in reading.columns:
        series = reading.frame[column.name]
        repeats = _FEWEST_NAMED <= column.distinct <= 0.9 * (len(series) - column.missing)
        is_nominal = column.kind == "categorical" or is_whole(series)
        may_group = repeats and is_nominal and column.missing <= 0.2 * len(series)
        if may_group and (sureness := _Grouping(reading, column).sureness()):
            found.append((-sureness, -column.distinct, len(found), column.name))
    return [name for *_, name in sorted(found)]


def is_class_of_its_own(frame: pd.DataFrame, group: str, target: str) -> bool:
    """Whether most groups have a class to themselves, which no other group could teach."""
    groups, classes = codes_of(frame[group]), codes_of(frame[target])
    n_groups = len(pd.unique(groups))
    return 2 * len(pd.unique(classes)) > n_groups and n_pairs(groups, classes) <= 1.1 * n_groups


@dataclass(frozen=True, eq=False)
class _Grouping:
    """The rows by one column's values. The dearer evidence is only looked at if it matters."""

    reading: Reading
    column: ColumnInfo

    def sureness(self) -> int:
        """2 if its name speaks for it, 1 if only the table's layout does, and 0 for no group."""
        name, thing = self.column.name, names.identified(self.column.name)
        is_person = names.PERSON.is_all_of(name)
        is_named = thing == "" or any(v.is_all_of(thing or "") for v in (names.PERSON, names.BODY))
        if thing is None and names.is_about_time(name):
            return 0
        if self.column.distinct < FEWEST_GROUPS:
            is_subject = is_person or thing == "" or names.PERSON.is_all_of(thing or "")
            is_subject = is_subject or names.BODY.is_all_of(name)
            return 2 * (is_subject and self.lie_together and self.are_even and self.are_spread)
        if is_named or (is_person and is_words(self.series)):
            return 2 * self.are_spread
        if is_person or names.BODY.is_all_of(name):
            is_shown = self.lie_together or self.are_even or self.is_panel or self.n_fixed > 1
            return 2 * (self.are_spread and is_shown)
        if not (self.lie_together or self.are_even) or not self.are_spread:
            return 0
        if self.sizes.mean() < 2:
            return 0
        if thing is not None and self.lie_together:
            return 2
        if self.lie_together and self.are_even:
            return int(self.is_panel or self.n_fixed > 0)
        return int(self.is_panel or self.n_fixed > 1)

    @property
    def series(self) -> pd.Series:
        return self.reading.frame[self.column.name]

    @cached_property
    def codes(self) -> Ints:
        return codes_of(self.series)

    @cached_property
    def sizes(self) -> Ints:
        sizes = np.bincount(self.codes + 1)[1:]
        return sizes[sizes > 0]

    @property
    def are_spread(self) -> bool:
        """Many rows share a value, and no value has a large part, as the zero of an amount has."""
        sizes = self.sizes
        return bool(sizes[sizes > 1].sum() >= 0.2 * sizes.sum() and sizes.max() <= sizes.sum() / 4)

    @cached_property
    def lie_together(self) -> bool:
        codes = self.codes[self.codes >= 0]
        repeats = len(codes) - self.column.distinct
        breaks = np.count_nonzero(codes[1:] != codes[:-1]) + 1 - self.column.distinct
        return bool(breaks <= 0.05 * min(repeats, self.column.distinct))

    @cached_property
    def are_even(self) -> bool:
        usual = np.median(self.sizes)
        return bool(usual > 1 and (self.sizes == usual).mean() >= 0.7)

    @cached_property
    def is_panel(self) -> bool:
        """Whether a year or a visit, shared among the groups, tells each group's rows apart."""
        groups, others = self._sample
        for name, series in others.items():
            if series.dtype.kind == "M" or names.is_about_time(str(name)):
                times = codes_of(series)
                is_shared = len(pd.unique(times)) * 3 <= len(times)
                repeats = len(times) - len(pd.unique(groups))
                if is_shared and len(times) - n_pairs(groups, times) <= 0.01 * repeats:
                    return True
        return False

    @cached_property
    def n_fixed(self) -> int:
        """The columns that never change within a group, as a person's sex and schooling do not.

        One that only rises or falls with this column, as a square or a band does, is no sign.
        """
        groups, others = self._sample
        n_groups, n_fixed = len(pd.unique(groups)), 0
        for _, series in others.items():
            codes = codes_of(series)
            by_chance = n_pairs(groups, np.random.default_rng(0).permutation(codes)) - n_groups
            if by_chance >= 10 and n_pairs(groups, codes) - n_groups <= 0.02 * by_chance:
                n_fixed += not self._follows(series)
        return n_fixed

    def _follows(self, other: pd.Series) -> bool:
        if is_words(self.series):
            return False
        in_order = other.iloc[np.argsort(self.series[other.index].to_numpy(), kind="stable")]
        if is_words(other):
            codes = codes_of(in_order)
            return bool(np.count_nonzero(codes[1:] != codes[:-1]) < len(pd.unique(codes)))
        in_order = in_order.dropna()
        return in_order.is_monotonic_increasing or in_order.is_monotonic_decreasing

    @cached_property
    def _sample(self) -> tuple[Ints, pd.DataFrame]:
        """The rows of some whole groups: their groups, and their other columns."""
        step = max(1, min(len(self.codes) // GLANCE, self.column.distinct // FEWEST_GROUPS))
        rows = np.flatnonzero((self.codes >= 0) & (self.codes % step == 0))[: 10 * GLANCE]
        others = [c.name for c in self.reading.columns if c.distinct > 1 and c is not self.column]
        return self.codes[rows], self.reading.frame[others[:_MOST_COMPARED]].iloc[rows]
