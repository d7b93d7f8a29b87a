"""Rows as the engine takes them: encoded columns, with their target."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from dtcore.arrays import Floats, Ints
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import (
    UNSEEN,
    categorical_column,
    describe_column,
    describe_features,
    encode,
    encode_column,
)
from dtcore.data.schema import MAX_CLASSES, Column, Schema
from dtcore.errors import UserError

_GLANCE = 100
_BY_ROW = ("target", "counts", "weights", "groups", "times")


@dataclass(frozen=True, eq=False)
class Table:
    """`values` is features × rows: a number or a level's position, NaN if missing, or UNSEEN.

    `target` holds a number, or a class's position in `schema.classes`. A row stands for `counts`
    identical rows, and each of those has the sampling weight in `weights`. Rows with the same
    number in `groups` are never parted for testing. With `times`, folds only look forward.
    """

    schema: Schema
    values: Floats
    target: Floats
    counts: Floats | None = None
    weights: Floats | None = None
    groups: Ints | None = None
    times: Floats | None = None

    def __len__(self) -> int:
        return len(self.target)

    @property
    def labels(self) -> Ints:
        return self.target.astype(np.int64)

    @cached_property
    def digest(self) -> str:
        """Equal for equal rows."""
        columns = (*self.schema.features, self.schema.target)
        found = hashlib.sha256(repr([(c.name, c.kind, c.levels) for c in columns]).encode())
        for values in (getattr(self, name) for name in ("values", *_BY_ROW)):
            found.update(b"none" if values is None else np.ascontiguousarray(values).data)
        return found.hexdigest()

    @cached_property
    def missing_counts(self) -> Ints:
        return np.array([np.count_nonzero(np.isnan(column)) for column in self.values], np.int64)

    @property
    def n_missing(self) -> int:
        return int(self.missing_counts.sum())

    def take(self, rows: Ints) -> Self:
        by_row = {name: getattr(self, name) for name in _BY_ROW}
        taken = {name: values[rows] for name, values in by_row.items() if values is not None}
        return replace(self, values=self.values.take(rows, axis=1), **taken)


@dataclass(frozen=True, eq=False)
class CountedTable(Table):
    """A few made-up rows that give the figures of all a source's test rows, under one model.

    Each of its groups is many of the real ones. `has_counts` says whether the real rows had counts.
    """

    has_counts: bool = False


def training_table(
    features: pd.DataFrame,
    target: pd.Series,
    regression: bool = False,
    formats: Sequence[ColumnFormat] = (),
    derive: bool = False,
) -> Table:
    """Encode the rows with a schema that is learned from them alone.

    `formats` are the file's. With `derive`, dates and ticked answers offer their parts.
    """
    columns = describe_features(features, formats, derive)
    form = next((form for form in formats if form.name == target.name), None)
    outcome = (describe_column if regression else categorical_column)(target, form)
    if regression and (not outcome.is_numeric or outcome.is_date):
        raise UserError(f"Regression needs a target of numbers, and {outcome.name} is not one.")
    if len(outcome.levels) > MAX_CLASSES:
        raise UserError(
            f"{outcome.name} has {len(outcome.levels):,} different values, and the limit is "
            f"{MAX_CLASSES:,} classes. Choose another target."
        )
    table = labelled_table(features, target, Schema(columns, outcome))
    noted = tuple(map(_with_kind_of_number, columns, table.values))
    return replace(table, schema=replace(table.schema, features=noted))


def _with_kind_of_number(column: Column, values: Floats) -> Column:
    if not column.is_numeric or column.is_date or column.is_time:
        return column
    for part in (values[:_GLANCE], values):  # most measurements show their decimals at once
        if (np.floor(part) < part).any():
            return column
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return replace(column, is_whole=bool(max(-low, high) < 2**52), is_binary=(low, high) == (0, 1))


def labelled_table(
    features: pd.DataFrame,
    target: pd.Series,
    schema: Schema,
    needed: Collection[int] | None = None,
) -> Table:
    """Encode labelled rows for a model. Classes that it never saw are added after its own."""
    outcome = schema.target
    encoded = encode_column(target, outcome)
    if not outcome.is_numeric and (encoded == UNSEEN).any():
        unseen = target[encoded == UNSEEN]
        new = categorical_column(unseen)
        encoded[encoded == UNSEEN] = len(outcome.levels) + encode_column(unseen, new)
        outcome = replace(outcome, levels=outcome.levels + new.levels)
    if not np.isfinite(encoded).all():
        raise UserError(f"The target {outcome.name} has missing or infinite values.")
    return Table(replace(schema, target=outcome), encode(features, schema, needed), encoded)


def counts_of(table: Table) -> Floats:
    return np.ones(len(table)) if table.counts is None else table.counts


def size_of(table: Table) -> float:
    """The rows that the table stands for."""
    return len(table) if table.counts is None else float(table.counts.sum())


def weights_of(table: Table) -> Floats:
    """The sampling weights, scaled to a mean of 1 so that they add no rows."""
    if table.weights is None:
        return np.ones(len(table))
    return table.weights / np.average(table.weights, weights=table.counts)


def amounts_of(table: Table) -> Floats:
    """Each row's part in a total or a share. They add up to the table's size."""
    return counts_of(table) * weights_of(table)


def mean_of(table: Table, by_row: np.ndarray) -> float:
    return float(np.average(by_row, weights=amounts_of(table)))


def class_totals(table: Table) -> Floats:
    totals = np.bincount(table.labels, amounts_of(table), len(table.schema.classes))
    return totals.astype(np.float64)
