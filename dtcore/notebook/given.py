"""The rows that `explore` is given, checked."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtcore.arrays import Floats
from dtcore.data.frames import sample_weights_of, target_of
from dtcore.errors import UserError

_SPARSEST = 10  # rows of a table for each one that is given. Beyond it, an index holds identifiers.


@dataclass(frozen=True, eq=False)
class Given:
    """`label` is what the caller calls X."""

    X: Any
    y: pd.Series | None
    label: str
    weights: pd.Series | None = None

    @classmethod
    def of(cls, X: Any, y: Any, suffix: str = "", sample_weight: Any = None) -> "Given | None":
        if X is None:
            if y is not None or sample_weight is not None:
                raise UserError(f"Give X{suffix} too, the rows' columns.")
            return None
        given = cls(X, None if y is None else _target(y, f"y{suffix}"), f"X{suffix}")
        if given.y is not None and given.n_rows not in (None, len(given.y)):
            raise UserError(f"X{suffix} has {given.n_rows:,} rows, and y{suffix} {len(given.y):,}.")
        if given.n_rows == 0:
            raise UserError(f"X{suffix} has no rows.")
        if sample_weight is None:
            return given
        name = getattr(sample_weight, "name", None)
        weights = sample_weights_of(sample_weight, given.n_rows or 0)
        return replace(given, weights=pd.Series(weights, name=str(name or "sample_weight")))

    @property
    def n_rows(self) -> int | None:
        shape = getattr(self.X, "shape", None)
        return shape[0] if shape else len(self.X) if isinstance(self.X, list | tuple) else None

    @property
    def target(self) -> pd.Series:
        if self.y is None:
            raise UserError(f"Give y{self.label[1:]} too, the rows' true answers.")
        return self.y

    @property
    def amounts(self) -> Floats | None:
        return None if self.weights is None else self.weights.to_numpy()

    @property
    def index(self) -> pd.Index:
        return self.X.index if isinstance(self.X, pd.DataFrame) else self.target.index


def places(train: Given, test: Given | None) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Where the rows were in the table that they were taken from, as far as their index tells."""
    first, second = train.index, test.index if test else train.index[:0]
    if not _are_places(first.append(second)):
        second = first[:0]
    is_plain = not len(second) and first.equals(pd.RangeIndex(len(first)))
    if is_plain or not _are_places(first.append(second)):
        return (), ()
    return tuple(first.tolist()), tuple(second.tolist())


def _are_places(index: pd.Index) -> bool:
    is_whole = index.dtype.kind in "iu" and index.is_unique and not index.hasnans
    return bool(is_whole and index.min() >= 0 and index.max() < _SPARSEST * len(index))


def _target(y: Any, label: str) -> pd.Series:
    shape = np.shape(y)
    if len(shape) != 1 and shape[1:] != (1,):
        raise UserError(f"{label} must have one answer for each row, and its shape is {shape}.")
    if isinstance(y, pd.DataFrame):
        is_unnamed = isinstance(y.columns, pd.RangeIndex) and y.columns[0] == 0
        return target_of(y.iloc[:, 0].rename(None) if is_unnamed else y.iloc[:, 0])
    if isinstance(y, pd.Series):
        return target_of(y)
    return target_of(np.ravel(y)).rename(getattr(y, "name", None) or "target")
