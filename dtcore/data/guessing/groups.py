"""The column that names a person, firm or school with several rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dtcore.arrays import Ints
from dtcore.data.column_format import ColumnInfo
from dtcore.data.guessing import vocabulary
from dtcore.data.guessing.column_facts import GLANCE, codes_of, is_whole, is_words, n_pairs
from dtcore.data.read import Reading
from dtcore.data.role_columns import PIECE

FEWEST_GROUPS = 15  # fewer values are more often a treatment or a region
_FEWEST_NAMED = 8  # a name such as subject makes up for fewer groups
_MOST_COMPARED = 60
_MOST_PIECES = 8  # an identifier with more parts is free text
_MOST_THINNED = 2  # each takes a query
_CLUSTER = vocabulary.Vocabulary(
    "cluster psu district village community commune county town site centre center class plot pair"
)
_NEVER_AN_AMOUNT = vocabulary.Vocabulary(
    """patient participant respondent subj customer client user proband paciente cliente usuario
    paziente pacjent pasien responden kunde klant пациент клиент"""
)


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
    thinned = [reading.sampled.group] if reading.sampled and reading.sampled.group else []
    inside = [] if found or reading.sampled else _inside_identifiers(reading)
    return [*dict.fromkeys([*thinned, *(name for *_, name in sorted(found)), *inside])]


def _inside_identifiers(reading: Reading) -> list[str]:
    """The person in rec_P07_3: a part that recurs, while the rest only numbers their rows.

    Something must bear it out, as a label that never changes within a person does.
    """
    found: list[tuple[int, int, str]] = []
    for column in reading.columns:
        if column.kind != "categorical" or column.distinct < 0.9 * len(reading.frame):
            continue
        for name in _recurring_parts(reading.frame[column.name]):
            series = reading.role(name)
            made = replace(
                column, name=name, distinct=series.nunique(), missing=series.isna().sum()
            )
            grouping = _Grouping(reading, made)
            if grouping.are_spread and grouping.n_fixed:
                found.append((-made.distinct, len(found), name))
    return [name for *_, name in sorted(found)]


def _recurring_parts(series: pd.Series) -> Iterator[str]:
    pieces = [PIECE.findall(text) for text in series.head(GLANCE).dropna()]
    n_pieces = min(map(len, pieces), default=0)
    if not 2 <= n_pieces <= _MOST_PIECES:
        return
    ways = {f"part {k + 1}": (k, k + 1) for k in range(n_pieces)}
    ways |= {f"first {k} parts": (0, k) for k in range(2, n_pieces)}
    for words, (start, stop) in ways.items():
        sizes = Counter(tuple(own[start:stop]) for own in pieces)
        rests = {(*own[:start], *own[stop:]) for own in pieces}
        if _FEWEST_NAMED <= len(sizes) <= 0.9 * len(pieces) and len(rests) <= 2 * max(
            sizes.values()
        ):
            yield f"{series.name} ({words})"


def thinned_candidates(reading: Reading) -> list[str]:
    """The keys that repeat in a sample, but too seldom to judge: it has few rows of each."""
    found = []
    for column in reading.columns:
        name, filled = column.name, len(reading.frame) - column.missing
        is_named = vocabulary.identified(name) is not None or vocabulary.is_member(name)
        is_nominal = column.kind == "categorical" or is_whole(reading.frame[name])
        if is_named and is_nominal and filled / 4 < column.distinct < filled:
            found.append(name)
    return found[:_MOST_THINNED]


def is_class_of_its_own(group: pd.Series, target: pd.Series) -> bool:
    """Whether most groups have a class to themselves, which no other group could teach."""
    groups, classes = codes_of(group), codes_of(target)
    n_groups = len(pd.unique(groups))
    return 2 * len(pd.unique(classes)) > n_groups and n_pairs(groups, classes) <= 1.1 * n_groups


@dataclass(frozen=True, eq=False)
class _Grouping:
    """The rows by one column's values. The dearer evidence is only looked at if it matters."""

    reading: Reading
    column: ColumnInfo

    def sureness(self) -> int:
        """2 if its name speaks for it, 1 if only the table's layout does, and 0 for no group."""
        name, thing = self.column.name, vocabulary.identified(self.column.name)
        if thing is None and vocabulary.is_about_time(name):
            return 0
        is_key = thing == "" or vocabulary.is_member(thing or "")
        if self.column.distinct < FEWEST_GROUPS:
            is_named = is_key or vocabulary.is_member(name)
            return 2 * (is_named and self.lie_together and self.are_even and self._holds_codes)
        if is_key or (vocabulary.is_member(name) and self._bears_out_name):
            return 2 * self.are_spread
        is_code = thing is not None or _CLUSTER.is_all_of(name) or name.lower().endswith("id")
        if is_code and self._holds_codes and self.lie_together:
            return int(self.are_spread)
        return int(self._is_laid_out and self.are_spread and self.sizes.mean() >= 2)

    @property
    def _holds_codes(self) -> bool:
        """Numbers, or words with numbers in them."""
        if not is_words(self.series):
            return True
        return bool(self.series.cat.categories[:GLANCE].str.contains(r"\d").all())

    @property
    def _bears_out_name(self) -> bool:
        """`school` may be years at school, `family` its size, and `subject` what is taught."""
        if _NEVER_AN_AMOUNT.is_all_of(self.column.name):
            return True
        if is_words(self.series) and vocabulary.PERSON.is_all_of(self.column.name):
            return (
                vocabulary.words(self.column.name) != ("subject",)
                or self._holds_codes
                or self.is_panel
            )
        return self.lie_together or self.are_even or self.is_panel or self.n_fixed > 1

    @property
    def _is_laid_out(self) -> bool:
        """In even runs, or with a row for each time."""
        series = self.series
        is_listing = is_words(series) or (series.min(), series.max()) == (1, self.column.distinct)
        if self.lie_together and self.are_even:
            # A last column in even runs is more likely the class, and x or y is a grid's axis.
            is_class = self.column is self.reading.columns[-1]
            is_plain = is_listing and not is_class and len(self.column.name) > 1
            return is_plain or self.is_panel or self.n_fixed > 0
        if self.lie_together:
            return self.is_panel
        if self.are_even and (is_listing or self.n_fixed > 1):
            return self.is_panel or self.n_fixed > 1
        fullest = 2 * len(series) / self.column.distinct
        return is_listing and any(c.distinct <= fullest for c in self._occasions) and self.is_panel

    @cached_property
    def series(self) -> pd.Series:
        return self.reading.role(self.column.name)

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
        for column in self._occasions:
            rows = self._sample
            groups, times = self.codes[rows], codes_of(self.reading.frame[column.name].iloc[rows])
            repeats = len(times) - len(pd.unique(groups))
            if len(times) - n_pairs(groups, times) <= 0.01 * repeats:
                return True
        return False

    @cached_property
    def _occasions(self) -> list[ColumnInfo]:
        """The columns of times that have enough values for that, and few enough."""
        n_rows = len(self.series)
        return [
            column
            for column in self.reading.columns
            if (column.kind == "date" or vocabulary.is_about_time(column.name))
            and 0.8 * n_rows / self.column.distinct <= column.distinct <= n_rows / 3
        ]

    @cached_property
    def n_fixed(self) -> int:
        """The columns that never change within a group, as a person's sex and schooling do not.

        One that only rises or falls with this column, as a square or a band does, is no sign.
        """
        groups = self.codes[self._sample]
        others = [c.name for c in self.reading.columns if c.distinct > 1 and c is not self.column]
        n_groups, n_fixed = len(pd.unique(groups)), 0
        for name in others[:_MOST_COMPARED]:
            series = self.reading.frame[name].iloc[self._sample]
            codes = codes_of(series)
            by_chance = n_pairs(groups, np.random.default_rng(0).permutation(codes)) - n_groups
            if by_chance >= 10 and n_pairs(groups, codes) - n_groups <= 0.02 * by_chance:
                n_fixed += not self._follows(series)
        return n_fixed

    def _follows(self, other: pd.Series) -> bool:
        if is_words(self.series):
            return False
        in_order = other.iloc[np.argsort(self.series.iloc[self._sample].to_numpy(), kind="stable")]
        if is_words(other):
            codes = codes_of(in_order)
            return bool(np.count_nonzero(codes[1:] != codes[:-1]) < len(pd.unique(codes)))
        in_order = in_order.dropna()
        return in_order.is_monotonic_increasing or in_order.is_monotonic_decreasing

    @cached_property
    def _sample(self) -> Ints:
        """The rows of some whole groups."""
        step = max(1, min(len(self.codes) // GLANCE, self.column.distinct // FEWEST_GROUPS))
        return np.flatnonzero((self.codes >= 0) & (self.codes % step == 0))[: 10 * GLANCE]
