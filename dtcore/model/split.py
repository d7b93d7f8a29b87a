"""One node's split, and the conditions that its branches stand for, in the user's terms."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dtcore.arrays import Bools, Floats
from dtcore.data.schema import Column, Kind
from dtcore.kernels.splits import Splits

_LONGEST_LIST = 40  # characters
_FEW_LEVELS = 3


@dataclass(frozen=True)
class Condition:
    """low < value ≤ high on a number, or one of `levels`; `missing` lets a missing value pass too.

    An empty `levels` admits no known value, on a column of any kind. One that is `spoken` is worded
    for people, so that ≤ 15.5 of whole numbers reads as ≤ 15.
    """

    feature: int
    column: Column = field(hash=False)
    low: float | None = None
    high: float | None = None
    levels: frozenset[int] | None = None
    missing: bool = False
    spoken: bool = field(default=False, compare=False)

    def __and__(self, other: "Condition") -> "Condition":
        low = max((c.low for c in (self, other) if c.low is not None), default=None)
        high = min((c.high for c in (self, other) if c.high is not None), default=None)
        sets = [c.levels for c in (self, other) if c.levels is not None]
        if low is not None and high is not None and low >= high:
            sets.append(frozenset())
        levels = frozenset.intersection(*sets) if sets else None
        if levels is not None:
            low = high = None
        missing = self.missing and other.missing
        return Condition(self.feature, self.column, low, high, levels, missing)

    def within(self, path: Iterable["Condition"]) -> "Condition":
        """Less what the path has ruled out: steps of a scale, and being missing."""
        for earlier in (own for own in path if own.feature == self.feature):
            both = earlier & self
            if self.column.kind is Kind.ORDINAL and self.levels and both.levels:
                return replace(self, levels=both.levels, missing=both.missing)
            if self.missing and self.levels != frozenset():
                return replace(self, missing=both.missing)
        return self

    def holds(self, values: Floats) -> Bools:
        """Which rows of a features × rows array meet the condition."""
        cells = values[self.feature]
        if self.levels is not None:
            met = np.isin(cells, list(self.levels))
        else:
            met = cells <= (np.inf if self.high is None else self.high)
            if self.low is not None:
                met &= cells > self.low
        return met | np.isnan(cells) if self.missing else met

    def label(self, most_levels: int | None = None) -> str:
        """The short form for a branch: '≤ 35', '> 35, ≤ 70', 'a, b +3 more', 'missing'."""
        if self.levels is not None:
            names = self._excluded or self._level_names()
            known = _listed(names[:most_levels]) if len(names) > 1 else "".join(names)
            if self.spoken and 1 < len(names) <= (most_levels or len(names)):
                known = _or(names)
            known = f"not {known}" if self._excluded else known
            if most_levels is not None and len(names) > most_levels:
                known += f" +{len(names) - most_levels} more"
        elif ends := self._whole_ends:
            known = self._whole_text(*ends)
            known = (
                known if self.column.is_binary and known[2:].isdigit() else known.removeprefix("= ")
            )
        else:
            bounds = ((">", self.low), ("≤", self.high))
            parts = [f"{sign} {self.column.text(cut)}" for sign, cut in bounds if cut is not None]
            known = ", ".join(parts) or "not missing"
        if not self.missing:
            return known
        return "missing" if self.levels == frozenset() else f"{known} or missing"

    def text(self) -> str:
        """The form for a rule: '30 < age ≤ 45', 'colour = red', 'band in {a, c}'."""
        name = self.column.title
        if self.levels == frozenset():
            return f"{name} is missing" if self.missing else f"{name} has no possible value"
        known = self._levels_text() if self.levels is not None else self._interval_text()
        if not self.missing:
            return known
        return f"({known} or missing)" if self.spoken else f"({known} or is missing)"

    @cached_property
    def is_long(self) -> bool:
        """Whether its values are too many to repeat for each row that is scored."""
        n = len(self.levels or ())
        if n > _LONGEST_LIST and self.column.kind is Kind.NOMINAL:
            return True
        return n > 1 and len(self._levels_text()) > len(self.column.title) + _LONGEST_LIST

    def text_for(self, value: float) -> str:
        """As said of one row: in place of a long list, only the row's own value."""
        if any(cut is not None and self._misleads(cut, value) for cut in (self.low, self.high)):
            return replace(self, column=replace(self.column, shown={})).text()
        if not self.is_long:
            return self.text()
        if self.missing and np.isnan(value):
            return f"{self.column.title} is missing"
        if value in (self.levels or ()):
            return f"{self.column.title} = {self.column.text(value)}"
        return f"{self.column.title} in {{{len(self.levels or ()):,} values}}"

    def _misleads(self, cut: float, value: float) -> bool:
        """Whether the value lies between a threshold and its short form."""
        return (value <= cut) != (value <= self.column.shown.get(cut, cut))

    def _level_names(self) -> list[str]:
        names = [self.column.level_titles[level] for level in sorted(self.levels or ())]
        are_numbers = (
            self.spoken and self.column.kind is Kind.NOMINAL and all(map(str.isdecimal, names))
        )
        return sorted(names, key=int) if are_numbers else names

    @property
    def _whole_ends(self) -> tuple[int | None, int | None] | None:
        """The least and the most whole number that meet it, if it is to be worded by them."""
        if not (self.spoken and self.column.is_whole) or self.low is self.high is None:
            return None
        least = None if self.low is None else math.floor(self.low) + 1
        most = None if self.high is None else math.floor(self.high)
        if self.column.is_binary:
            least, most = 0 if least is None else least, 1 if most is None else most
        return None if least is not None and most is not None and least > most else (least, most)

    def _whole_text(self, least: int | None, most: int | None) -> str:
        if least == most:
            return f"= {dict(self.column.format.value_labels).get(str(least), least)}"
        if least is None or most is None:
            return f"≤ {most}" if least is None else f"≥ {least}"
        return f"{least} to {most}"

    @cached_property
    def _excluded(self) -> list[str]:
        """The levels that fail, where the catch-all passes and they are the shorter list."""
        names, levels = self.column.level_titles, self.levels or ()
        is_open = self.column.catch_all and len(names) - 1 in levels
        is_one_of_two = (len(names), len(levels)) == (3, 2)
        if not is_open or (len(levels) <= max(len(names) / 2, _FEW_LEVELS) and not is_one_of_two):
            return []
        return [name for level, name in enumerate(names) if level not in levels]

    def _levels_text(self) -> str:
        name, names = self.column.title, self._level_names()
        if len(self._excluded) == 1:
            return f"{name} ≠ {self._excluded[0]}"
        if self._excluded:
            return f"{name} not in {{{_listed(self._excluded)}}}"
        if len(names) == 1:
            is_comparison = self.spoken and re.match(r"[<>=≤≥]+\W*\d", names[0])
            return f"{name} {'is' if is_comparison else '='} {names[0]}"
        if self.column.kind is Kind.ORDINAL and len(names) > 3:
            if tuple(names) == self.column.level_titles[: len(names)]:
                return f"{name} ≤ {names[-1]}"
            if tuple(names) == self.column.level_titles[-len(names) :]:
                return f"{name} ≥ {names[0]}"
        return f"{name} is {_or(names)}" if self.spoken else f"{name} in {{{_listed(names)}}}"

    def _interval_text(self) -> str:
        name, text = self.column.title, self.column.text
        if ends := self._whole_ends:
            whole = self._whole_text(*ends)
            return f"{name} {whole}" if whole[0] in "=≤≥" else f"{name} is {whole}"
        if self.high is None:
            return f"{name} is not missing" if self.low is None else f"{name} > {text(self.low)}"
        upper = f"{name} ≤ {text(self.high)}"
        return upper if self.low is None else f"{text(self.low)} < {upper}"


def _listed(levels: Iterable[str]) -> str:
    return ", ".join(f'"{level}"' if "," in level else level for level in levels)


def _or(levels: list[str]) -> str:
    return f"{_listed(levels[:-1])} or {_listed(levels[-1:])}"


def merge(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """One condition for each column, in order of first mention."""
    merged: dict[int, Condition] = {}
    for condition in conditions:
        earlier = merged.get(condition.feature)
        merged[condition.feature] = condition if earlier is None else earlier & condition
    return tuple(merged.values())


@dataclass(frozen=True)
class SplitQuestion:
    """`keys` are levels' positions, or for a number the upper ends of intervals, up to infinity.

    A branch of -1, or a level that is not listed, gives no answer.
    """

    feature: int
    column: Column
    keys: tuple[float, ...]
    branches: tuple[int, ...]
    missing_branch: int
    agreement: float

    @classmethod
    def at(cls, splits: Splits, index: int, features: tuple[Column, ...]) -> "SplitQuestion":
        feature = int(splits.column[index])
        entries = slice(splits.first_key[index], splits.first_key[index + 1])
        return cls(
            feature,
            features[feature],
            tuple(splits.keys[entries].tolist()),
            tuple(splits.branches[entries].tolist()),
            int(splits.missing_branch[index]),
            float(splits.agreement[index]),
        )

    def conditions(self) -> tuple[Condition, ...]:
        """What each branch stands for."""
        slots: list[list[int]] = [[] for _ in range(max(*self.branches, self.missing_branch) + 1)]
        for slot, branch in enumerate(self.branches):
            if branch >= 0:
                slots[branch].append(slot)
        return tuple(self._condition(branch, own) for branch, own in enumerate(slots))

    def _condition(self, branch: int, slots: list[int]) -> Condition:
        missing = branch == self.missing_branch
        if not self.column.is_numeric or not slots:
            levels = frozenset(int(self.keys[slot]) for slot in slots)
            return Condition(self.feature, self.column, levels=levels, missing=missing)
        low = self.keys[slots[0] - 1] if slots[0] else None
        high = self.keys[slots[-1]] if slots[-1] < len(self.keys) - 1 else None
        return Condition(self.feature, self.column, low, high, missing=missing)


@dataclass(frozen=True)
class Split:
    """A row takes the first answer from `question` and then from `surrogates`.

    With no answer, a row that lacks the question's value goes down each branch by `shares`.
    Any other row, or any row if the shares are all zero, stops here and takes this node's answer.
    """

    question: SplitQuestion
    surrogates: tuple[SplitQuestion, ...]
    shares: tuple[float, ...]
