"""The columns that a model knows: their names, kinds and levels, and how each is read."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from dtcore import formatting
from dtcore.data.column_format import ColumnFormat
from dtcore.data.options import Part
from dtcore.data.reading import times
from dtcore.formatting import free_name

MAX_CLASSES = 1_000
_PLAIN = ColumnFormat("", "numeric")
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "ja", "oui", "si", "sí"), True),
    **dict.fromkeys(("no", "n", "false", "f", "0", "nein", "non"), False),
}


class Kind(StrEnum):
    NUMERIC = "numeric"
    ORDINAL = "ordinal"
    NOMINAL = "nominal"


@dataclass(frozen=True)
class Column:
    """A date is numeric, in seconds since 1970, and so is a time of day or a duration, in seconds.

    With a `part`, it is derived from the file's column that `format` describes: a part of a date,
    or whether `answer` is ticked.

    `is_whole`: its training values are whole numbers. `is_binary`: they are 0 and 1.

    Two things are only for an imported tree. With `catch_all`, the last level stands for every
    value that is not among the others. `shown` has a short form of each exact threshold.
    """

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    format: ColumnFormat = _PLAIN
    part: Part | None = None
    answer: str = ""
    catch_all: bool = False
    shown: Mapping[float, float] = field(default_factory=dict, compare=False)
    is_whole: bool = field(default=False, compare=False)
    is_binary: bool = field(default=False, compare=False)

    @property
    def source(self) -> str:
        """The file's column that it is read from."""
        return self.format.name if self.part else self.name

    @property
    def inputs(self) -> tuple["Column", ...]:
        """Itself, or the two columns that a ratio or a difference is made of."""
        if not (formula := self.format.formula):
            return (self,)
        return tuple(Column(f.name, Kind.NUMERIC, (), f) for f in (formula.left, formula.right))

    @property
    def title(self) -> str:
        """Its name for people to read."""
        label = self.format.label
        return label + self.name.removeprefix(self.source) if label else self.name

    @cached_property
    def level_titles(self) -> tuple[str, ...]:
        labels = {} if self.part else dict(self.format.value_labels)
        return tuple(labels.get(level, level) for level in self.levels) if labels else self.levels

    @property
    def unlabelled(self) -> "Column":
        return replace(self, format=replace(self.format, label="", value_labels=()))

    @property
    def is_numeric(self) -> bool:
        return self.kind is Kind.NUMERIC

    @property
    def is_date(self) -> bool:
        return self.is_numeric and self.format.kind == "date" and not self.part

    @property
    def is_time(self) -> bool:
        return self.is_numeric and self.format.kind == "time"

    def with_catch_all(self) -> "Column":
        name = free_name("(other)", self.levels.__contains__)
        return replace(self, levels=(*self.levels, name), catch_all=True)

    def text(self, value: float) -> str:
        """An encoded value as a user writes it: a level's name, a date, a time or a number."""
        if not self.is_numeric:
            return self.level_titles[int(value)]
        if self.is_date and np.isfinite(value):
            moment = np.datetime64(round(value * 1e6), "us")
            return str(np.datetime_as_string(moment, unit="auto")).replace("T", " ")
        if self.is_time and np.isfinite(value):
            return times.text(value, self.format.clock)
        return formatting.exact(self.shown.get(value, value))


@dataclass(frozen=True)
class Schema:
    features: tuple[Column, ...]
    target: Column

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.levels

    @property
    def class_titles(self) -> tuple[str, ...]:
        return self.target.level_titles

    @cached_property
    def outcomes(self) -> tuple[str, ...]:
        """The classes in words that stand alone: "not released" or "churn: 1" for No or 1."""
        name, titles = self.target.title, self.class_titles
        if self.target.format.cuts:
            return tuple(f"{name} {title}" for title in titles)
        answers = [_ANSWERS.get(title.lower()) for title in titles]
        if None not in answers and re.fullmatch(r"(?i)[a-z]{2,}[^e\W]ed", name):
            return tuple(name if is_yes else f"not {name}" for is_yes in answers)
        is_bare = (t.lower() in _ANSWERS or re.fullmatch(r"[-+.\d]+|\w", t) for t in titles)
        return tuple(f"{name}: {title}" for title in titles) if all(is_bare) else titles

    @property
    def is_regression(self) -> bool:
        return self.target.is_numeric

    @property
    def ranks(self) -> dict[str, tuple[int, ...]]:
        """The order of each column's levels without the levels: their places if sorted as text."""
        return {
            column.name: tuple(np.argsort(np.argsort(np.array(column.levels, object))).tolist())
            for column in self.features
            if column.kind is Kind.ORDINAL or list(column.levels) != sorted(column.levels)
        }

    @property
    def sources(self) -> tuple[str, ...]:
        """The file's columns that the features are read from."""
        return tuple(dict.fromkeys(column.source for column in self.features))

    def inputs_of(self, features: Iterable[int] | None = None) -> list[Column]:
        """What a row to score is read as: these features, with each formula's columns for it."""
        chosen = self.features if features is None else (self.features[j] for j in sorted(features))
        found: dict[str, Column] = {}
        for own in (own for column in chosen for own in column.inputs):
            found.setdefault(own.name, own)
        return list(found.values())

    def needed(self, features: Iterable[int] | None = None) -> list[str]:
        """The columns that a file must have for them."""
        return list(dict.fromkeys(column.source for column in self.inputs_of(features)))
