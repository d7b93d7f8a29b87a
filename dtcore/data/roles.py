"""The columns that say how much a row counts, whose it is and when it was."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtcore import formatting
from dtcore.arrays import Floats, Ints
from dtcore.data.encoding import describe_column, encode_column
from dtcore.data.role_columns import column_for_role
from dtcore.data.schema import Kind
from dtcore.errors import UserError

Role = Literal["count", "weight", "group", "time"]
ROLES: tuple[Role, ...] = get_args(Role)
MOST_COUNTED = 1e12
_SAMPLE = 20_000
Keys = NDArray[np.uint64]


@dataclass(frozen=True, kw_only=True)
class Roles:
    """Columns by name, None where there is none. Rows that agree in all of `copies` are one."""

    count: str | None = None
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    copies: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a frame, by their `positions`. The other fields are as in a Table."""

    frame: pd.DataFrame
    positions: Ints
    counts: Floats | None = None
    weights: Floats | None = None
    groups: Ints | None = None
    times: Floats | None = None

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, name: str) -> pd.Series:
        series = column_for_role(self.frame, name)
        if series is None:
            raise KeyError(name)
        return series.take(self.positions)

    @property
    def size(self) -> int:
        """The rows, or the cases that they count."""
        return len(self) if self.counts is None else int(self.counts.sum())

    def take(self, chosen: Ints, counts: Floats | None = None) -> "Rows":
        """Given `counts`, each chosen row keeps only so many of its cases."""
        by_row = (self.counts, self.weights, self.groups, self.times)
        all_counts, *rest = (None if values is None else values[chosen] for values in by_row)
        kept = all_counts if counts is None else counts
        return Rows(self.frame, self.positions[chosen], kept, *rest)  # type: ignore[arg-type]

    def sample(self) -> "Rows":
        """A row for each case, or for a seeded sample of them if they are many."""
        cases = np.arange(self.size) if self.size <= _SAMPLE else _drawn(self.size)
        if self.counts is not None:
            cases = np.searchsorted(self.counts.cumsum(), cases, side="right")
        return Rows(self.frame, self.positions[cases])


def _drawn(size: int) -> Ints:
    return np.sort(np.random.default_rng(0).choice(size, _SAMPLE, replace=False))


def labelled_rows(frame: pd.DataFrame, target: str, roles: Roles) -> tuple[Rows, list[str]]:
    """The rows that have a target and count for something, and notes on the others.

    A role whose column the frame lacks, as a test file may, is passed over.
    """
    count, weight, group, time = (column_for_role(frame, getattr(roles, role)) for role in ROLES)
    counts = None if count is None else _counts(count)
    weights = None if weight is None else _amounts(weight, "weight")
    kept, notes = np.ones(len(frame), bool), []
    for needed in (frame[target], count, weight):
        if needed is not None and (lacking := kept & needed.isna().to_numpy()).any():
            rows = formatting.plural(lacking.sum(), "row")
            notes.append(f"Left out {rows} with no {needed.name}.")
            kept &= ~lacking
    for amounts in (counts, weights):
        if amounts is not None:
            kept &= amounts > 0
    groups = None if group is None else _groups(group)
    if groups is None and roles.copies:
        groups = _copy_groups(frame[[name for name in roles.copies if name in frame]])
    times = None if time is None else _times(time)
    every = Rows(frame, np.arange(len(frame)), counts, weights, groups, times)
    return every if kept.all() else every.take(np.flatnonzero(kept)), notes


def moment(series: pd.Series, text: str) -> float:
    """A date, a number or a level of a time column, on the scale of `Rows.times`."""
    column = describe_column(series)
    value = encode_column(pd.Series([text]), column)[0]
    if np.isnan(value) or (value < 0 and not column.is_numeric):
        raise UserError(f"{text} is no value of {series.name} to split at.")
    return float(value)


def _amounts(series: pd.Series, role: str) -> Floats:
    if series.dtype != np.float64:
        raise UserError(f"The {role} must be a column of numbers, and {series.name} is not one.")
    values = series.to_numpy()
    if (odd := values[(values < 0) | np.isinf(values)]).size:
        raise UserError(f"{series.name} cannot be the {role}: it holds {formatting.exact(odd[0])}.")
    return values


def _counts(series: pd.Series) -> Floats:
    values = _amounts(series, "count")
    if (parts := values[values % 1 > 0]).size:
        raise UserError(
            f"A count is a whole number, and {series.name} holds {formatting.exact(parts[0])}. "
            "Make it the weight instead."
        )
    if np.nansum(values) > MOST_COUNTED:
        raise UserError(f"{series.name} adds up to more than {MOST_COUNTED:,.0f}, the limit.")
    return values


def _groups(series: pd.Series) -> Ints:
    """Numbered by value, so that the rows' order does not matter. A blank is a group of its own."""
    groups, values = pd.factorize(series, sort=True)
    blank = groups < 0
    groups[blank] = len(values) + np.arange(blank.sum())
    return groups


def _copy_groups(compared: pd.DataFrame) -> Ints | None:
    groups, distinct = pd.factorize(row_keys(compared))
    return groups if len(distinct) < len(groups) else None


def _times(series: pd.Series) -> Floats:
    column = describe_column(series)
    if column.kind is Kind.NOMINAL:
        raise UserError(
            f"The time must be a column of dates, numbers or ordered values, and {column.name} "
            "is not one."
        )
    return encode_column(series, column)


def row_keys(frame: pd.DataFrame) -> Keys:
    """Equal for rows with equal cells, also between two files."""
    keys = np.zeros(len(frame), np.uint64)
    for place, name in enumerate(frame):
        keys += cell_keys(frame[name], place)
    return keys


def cell_keys(series: pd.Series, place: int) -> Keys:
    """The part of each row's key that comes from the column at this place."""
    if series.dtype.kind == "f":
        values = series.to_numpy(float)  # with one NaN and one zero
        hashes = pd.util.hash_array(np.where(np.isnan(values), np.nan, values + 0.0))
    else:
        hashes = pd.util.hash_pandas_object(series, index=False).to_numpy()
    return pd.util.hash_array(hashes + np.uint64(place))
