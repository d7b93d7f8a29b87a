"""Following each of the user's columns through a Pipeline's steps, up to the tree."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

from dtcore.from_sklearn.offers import Way

Cells = np.ndarray
UNKNOWN = object()
"""A category that no encoder has seen."""
_NAN = object()  # as a key, which NaN cannot be
_MOMENTS = date, timedelta, np.datetime64, np.timedelta64
_DOUBLE = np.dtype(float)
_BY_COLUMN = ("mean_", "scale_", "min_", "center_", "quantiles_", "lambdas_")
_SCALERS = (
    preprocessing.StandardScaler,
    preprocessing.MinMaxScaler,
    preprocessing.MaxAbsScaler,
    preprocessing.RobustScaler,
    preprocessing.QuantileTransformer,
    preprocessing.PowerTransformer,
)
_ENCODERS = preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder
_FOLLOWED = (
    *_SCALERS,
    *_ENCODERS,
    SimpleImputer,
    MissingIndicator,
    ColumnTransformer,
    FeatureUnion,
)


@dataclass(frozen=True, eq=False)
class Trace:
    """One column between two steps, as the `changes` made so far to the user's column `source`.

    Without a source it is the output of `maker`, a step that cannot be followed. `categories` are
    those that an encoder knows. `code` is what an imputer takes for missing, and `fill` what it
    puts there, in the user's terms. An "each" column tells whether `groups` gives this `group`.
    """

    name: str
    source: int | None = None
    maker: str = ""
    dtype: np.dtype = _DOUBLE
    is_sparse: bool = False
    changes: tuple[Callable[[Cells], Cells], ...] = ()
    way: Way = "number"
    is_raw: bool = True
    categories: Sequence[Any] = ()
    takes_unknown: bool = True
    code: Any = np.nan
    fill: Any = None
    groups: "Trace | None" = None
    group: int = 0

    def apply(self, cells: Cells, done: int = 0) -> Cells:
        """As the tree gets them, in single precision. They have had the first `done` changes."""
        with np.errstate(all="ignore"):
            for change in self.changes[done:]:
                cells = change(cells)
            return cells.astype(np.float32)

    def then(self, change: Callable[[Cells], Cells], **facts: Any) -> "Trace":
        changes = (*self.changes, change)
        return replace(self, changes=changes, **facts) if self.source is not None else self

    def lost(self, maker: str = "") -> "Trace":
        return Trace(self.name, None, self.maker or maker, self.dtype, self.is_sparse)


def key_of(cell: Any) -> Any:
    """scikit-learn keeps None and NaN apart."""
    return _NAN if isinstance(cell, float | np.floating) and cell != cell else cell


def follow(step: Any, traces: list[Trace]) -> list[Trace]:
    """The step's outputs. If even their number is unknown, one stands for them all."""
    if step is None or isinstance(step, str) or not hasattr(step, "transform"):
        return traces  # "passthrough", or a sampler
    if isinstance(step, Pipeline):
        for _, part in step.steps:
            traces = follow(part, traces)
        return traces
    kind, traces = type(step).__name__, widened(traces, getattr(step, "n_features_in_", None))
    names = _names_out(step, traces)
    if not is_followed(step):
        if not names and (len(traces) == 1 or _is_cell_by_cell(step)):
            names = [trace.name for trace in traces]
        return [Trace(name, maker=kind) for name in names or [f"{kind.lower()}0"]]
    outputs = _outputs(step, traces)
    if len(names) == len(outputs):
        outputs = [replace(own, name=name) for own, name in zip(outputs, names, strict=True)]
    return [own if own.source is None else replace(own, maker=kind) for own in outputs]


def is_followed(step: Any) -> bool:
    """A subclass may do anything, so only the classes themselves are."""
    if type(step) is preprocessing.FunctionTransformer:
        return step.func is None
    return isinstance(step, SelectorMixin) or type(step) in _FOLLOWED


def _is_cell_by_cell(step: Any) -> bool:
    return isinstance(getattr(step, "func", None), np.ufunc)


def widened(traces: list[Trace], width: int | None) -> list[Trace]:
    """A later step knows how many columns it got."""
    if width is None or width == len(traces):
        return traces
    maker = next((trace.maker for trace in traces if trace.source is None), "")
    return [Trace(f"{maker.lower() or 'x'}{k}", maker=maker) for k in range(width)]


def _names_out(step: Any, traces: list[Trace]) -> list[str]:
    given = getattr(step, "feature_names_in_", [trace.name for trace in traces])
    try:
        return list(map(str, step.get_feature_names_out(given)))
    except (AttributeError, TypeError, ValueError):  # the step, or one inside it, names nothing
        return []


def _outputs(step: Any, traces: list[Trace]) -> list[Trace]:
    kind = type(step)
    if kind is ColumnTransformer:
        return list(_by_columns(step, traces))
    if kind is FeatureUnion:
        parts = step.transformer_list
        return _stacked([t for name, part in parts for t in _branch(step, name, part, traces)])
    if isinstance(step, SelectorMixin):
        return [traces[k] for k in step.get_support(indices=True)]
    if kind in _SCALERS:
        dtype = np.dtype(np.float32 if _common_dtype(traces) == np.float32 else float)
        return [_scaled(step, k, trace, dtype) for k, trace in enumerate(traces)]
    if kind is SimpleImputer:
        return _imputed(step, traces)
    if kind is MissingIndicator:
        return _indicators(step, traces, step.missing_values)
    if kind in _ENCODERS:
        return [output for k, trace in enumerate(traces) for output in _encoded(step, k, trace)]
    return traces


def _by_columns(step: ColumnTransformer, traces: list[Trace]) -> Iterator[Trace]:
    places = pd.Series(range(len(traces)), getattr(step, "feature_names_in_", None))
    outputs = []
    for name, part, columns in step.transformers_:
        span = step.output_indices_[name]
        if span.start < span.stop:
            first = (columns.start or columns.stop) if isinstance(columns, slice) else columns
            is_named = isinstance(np.ravel(np.array(first, object))[0], str)
            chosen = np.ravel((places.loc if is_named else places.iloc)[_plain(columns)])
            own = _branch(step, name, part, [traces[k] for k in chosen], span.stop - span.start)
            outputs += own
    for trace in _stacked(outputs):
        yield replace(trace, is_sparse=step.sparse_output_)


def _plain(columns: Any) -> Any:
    return columns if isinstance(columns, str | slice) or np.isscalar(columns) else list(columns)


def _branch(
    owner: Any, name: str, part: Any, traces: list[Trace], width: int | None = None
) -> list[Trace]:
    if isinstance(part, str) and part == "drop":
        return []
    weight = (owner.transformer_weights or {}).get(name, 1)
    outputs = [replace(t, name=f"{name}__{t.name}") for t in widened(follow(part, traces), width)]
    if weight <= 0:
        return [trace.lost(type(owner).__name__) for trace in outputs]
    times = partial(np.multiply, weight)
    return outputs if weight == 1 else [trace.then(times, is_raw=False) for trace in outputs]


def _stacked(traces: list[Trace]) -> list[Trace]:
    dtype, is_sparse = _common_dtype(traces), any(trace.is_sparse for trace in traces)
    return [replace(trace, dtype=dtype, is_sparse=is_sparse) for trace in traces]


def _common_dtype(traces: list[Trace]) -> np.dtype:
    return np.result_type(np.bool_, *{trace.dtype for trace in traces})


def _scaled(scaler: Any, k: int, trace: Trace, dtype: np.dtype) -> Trace:
    """By the scaler's own arithmetic, on a copy that knows only this column."""
    own = copy(scaler)
    for name in _BY_COLUMN:
        if getattr(scaler, name, None) is not None:
            setattr(own, name, getattr(scaler, name)[..., [k]])
    vars(own).pop("feature_names_in_", None)
    own.n_features_in_, limits = 1, np.finfo(dtype)
    least = limits.tiny if getattr(scaler, "method", "") == "box-cox" else limits.min
    is_sparse, standardizes = trace.is_sparse, getattr(scaler, "standardize", False)
    own.standardize, own._sklearn_output_config = False, {"transform": "default"}

    def scale(cells: Cells) -> Cells:
        column = cells.astype(dtype).clip(least, limits.max)[:, None]
        scaled = own.transform(sparse.csr_array(column) if is_sparse else column)
        return (scaled.toarray() if is_sparse else scaled)[:, 0]

    trace = trace.then(scale, dtype=dtype, is_raw=False)
    return _scaled(scaler._scaler, k, trace, dtype) if standardizes else trace


def _imputed(imputer: SimpleImputer, traces: list[Trace]) -> list[Trace]:
    """A column without any value in training is dropped, unless the imputer keeps it."""
    marker, dtype, outputs = imputer.missing_values, _common_dtype(traces), []
    if imputer.strategy in ("mean", "median") and dtype != np.float32:
        dtype = np.dtype(float)
    for trace, fill in zip(traces, imputer.statistics_, strict=True):
        if imputer.keep_empty_features or key_of(fill) is not _NAN:
            fill = np.float32(fill) if dtype == np.float32 else fill
            trace = _marked(trace, marker, "SimpleImputer")
            first = fill if trace.is_raw and trace.fill is None else trace.fill
            outputs.append(trace.then(partial(_filled, marker, fill), dtype=dtype, fill=first))
    flags = _indicators(imputer.indicator_, traces, marker) if imputer.add_indicator else []
    return outputs + flags


def _indicators(indicator: MissingIndicator, traces: list[Trace], marker: Any) -> list[Trace]:
    outputs = []
    for k in indicator.features_:
        trace = _marked(traces[k], marker, "MissingIndicator")
        way = "order" if trace.categories else "blank"
        trace = replace(trace, groups=None)
        trace = replace(trace, name=f"missingindicator_{trace.name}", dtype=np.dtype(bool))
        outputs.append(trace.then(partial(_are, marker), way=way, is_raw=False))
    return outputs


def _marked(trace: Trace, marker: Any, maker: str) -> Trace:
    """A code for missing, such as -999, can be followed only in the user's own terms."""
    if pd.isna(marker) or trace.way != "number":
        return replace(trace, code=None) if marker is None else trace
    return replace(trace, code=marker) if not trace.changes else trace.lost(maker)


def _are(marker: Any, cells: Cells) -> Cells:
    if marker is pd.NA:
        return pd.isna(cells)
    if cells.dtype != object:
        return np.isnan(cells) if pd.isna(marker) else cells == marker
    wanted = {key_of(marker)}
    return np.array([key_of(cell) in wanted for cell in cells], bool)


def _filled(marker: Any, fill: Any, cells: Cells) -> Cells:
    filled = cells.astype(object if isinstance(fill, str) else np.result_type(cells, float))
    filled[_are(marker, cells)] = fill
    return filled


def _encoded(encoder: Any, k: int, trace: Trace) -> Iterator[Trace]:
    """Both encoders number the frequent categories in order, and the infrequent ones last."""
    is_ordinal, keys = hasattr(encoder, "unknown_value"), list(map(key_of, encoder.categories_[k]))
    infrequent = getattr(encoder, "infrequent_categories_", None)
    rare = set() if infrequent is None or infrequent[k] is None else {*map(key_of, infrequent[k])}
    frequent = [key for key in keys if key not in rare and not (is_ordinal and key is _NAN)]
    numbers = dict.fromkeys(rare, float(len(frequent))) | {c: n for n, c in enumerate(frequent)}
    unknown = np.nan
    if is_ordinal:
        numbers |= {_NAN: encoder.encoded_missing_value} if _NAN in keys else {}
        unknown = np.nan if encoder.unknown_value is None else encoder.unknown_value
    elif rare and encoder.handle_unknown in ("infrequent_if_exist", "warn"):
        unknown = len(frequent)
    are_moments = isinstance(keys[0], _MOMENTS)  # which a file writes in other ways
    if trace.is_raw and not are_moments and not {None, _NAN} <= {*keys}:
        trace = replace(trace, code=None) if None in {*keys} and pd.isna(trace.code) else trace
        known = [cell for cell in encoder.categories_[k] if not pd.isna(cell)] or [UNKNOWN]
        is_open = encoder.handle_unknown != "error"
        trace = replace(trace, way="order", categories=known, takes_unknown=is_open)
    elif trace.way == "number":
        trace = trace.lost(type(encoder).__name__)
    numbered = trace.then(
        lambda cells: np.array([numbers.get(key_of(cell), unknown) for cell in cells], float),
        is_raw=False,
    )
    is_sparse = getattr(encoder, "sparse_output", False)
    numbered = replace(numbered, dtype=np.dtype(encoder.dtype), is_sparse=is_sparse)
    if is_ordinal:
        yield numbered
        return
    way = "blank" if trace.way == "blank" else "each"
    dropped = None if encoder.drop_idx_ is None else encoder.drop_idx_[k]
    for group in range(len(frequent) + bool(rare)):
        if dropped is None or group != numbers[keys[dropped]]:
            yield numbered.then(partial(np.equal, group), way=way, groups=numbered, group=group)
