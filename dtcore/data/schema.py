"""The columns that a model knows: their names, kinds and levels."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from dtcore import formatting

MAX_CLASSES = 1_000


class Kind(StrEnum):
    NUMERIC = "numeric"
    ORDINAL = "ordinal"
    NOMINAL = "nominal"


@dataclass(frozen=True)
class Column:
    """A date column is numeric, in seconds since 1970."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    is_date: bool = False

    @property
    def is_numeric(self) -> bool:
        return self.kind is Kind.NUMERIC

    def text(self, value: float) -> str:
        """An encoded value as the user wrote it: a level's name, a date or an exact number."""
        if not self.is_numeric:
            return self.levels[int(value)]
        if self.is_date and np.isfinite(value):
            moment = np.datetime64(round(value * 1e6), "us")
            return str(np.datetime_as_string(moment, unit="auto")).replace("T", " ")
        return formatting.exact(value)


@dataclass(frozen=True)
class Schema:
    features: tuple[Column, ...]
    target: Column

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.levels

    @property
    def is_regression(self) -> bool:
        return self.target.is_numeric
