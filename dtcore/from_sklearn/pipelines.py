"""What the user gave, taken apart into steps and one tree, and rows as each of those gets them."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import RFE
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree
from sklearn.utils.validation import check_is_fitted

from dtcore.arrays import Floats, Ints
from dtcore.data.frames import frame_of, has_names
from dtcore.errors import UserError
from dtcore.formatting import listed
from dtcore.from_sklearn.traces import Trace, follow, is_followed, widened

Member = int | tuple[int, int] | None
MOST_CELLS = 200_000_000
_WHOLE = " If it is the end of a Pipeline, give the whole Pipeline."


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows: in the user's columns, as the last step takes them, and as the tree does."""

    frame: pd.DataFrame
    transformed: Any
    matrix: Any
    came_sparse: bool

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def output(self, place: int) -> np.ndarray:
        if sparse.issparse(self.matrix):
            return self.matrix[:, [place]].toarray()[:, 0]
        return self.matrix[:, place]


@dataclass(frozen=True, eq=False)
class Parts:
    """`last` comes after the `steps`. If it is an ensemble, `member` tells which of its trees.

    If a step that cannot be followed gives a table with names, that stands in for the user's. Such
    a step, and all up to it, come `before` the others.
    """

    steps: tuple[Any, ...]
    last: Any
    member: Member = None
    before: tuple[Any, ...] = ()

    @classmethod
    def of(cls, model: Any, member: Member = None) -> "Parts":
        steps: list[Any] = []
        while True:
            if isinstance(model, Pipeline):
                steps += _unnested(model.steps[:-1])
                model = model.steps[-1][1]
            elif isinstance(model, RFE) and hasattr(model, "estimator_"):
                steps.append(model)  # it selects the columns, and then predicts from those
                model = model.estimator_
            elif hasattr(model, "best_estimator_"):
                model = model.best_estimator_
            else:
                break
        if not isinstance(model, BaseEstimator):
            raise _no_tree(model)
        try:
            check_is_fitted(model)
        except NotFittedError:
            name = type(model).__name__
            raise UserError(f"This {name} is not fitted yet. Call its fit(X, y) first.") from None
        start = 0
        for place, (step, following) in enumerate(pairwise([*steps, model]), 1):
            if not is_followed(step) and hasattr(following, "feature_names_in_"):
                start = place
        return cls(tuple(steps[start:]), model, member, tuple(steps[:start]))

    @cached_property
    def tree(self) -> BaseDecisionTree:
        name, members = type(self.last).__name__, getattr(self.last, "estimators_", None)
        tree = self.last
        if members is not None and isinstance(_flat(members)[0], BaseDecisionTree):
            tree = self._chosen(name, members)
        elif not isinstance(tree, BaseDecisionTree):
            raise _no_tree(tree)
        elif self.member is not None:
            raise UserError(f"This {name} is a single tree, so leave out `tree`.")
        if tree.n_outputs_ > 1:
            raise UserError(
                f"This {name} predicts {tree.n_outputs_} targets at once, and only a tree with "
                "one can be shown. Fit a tree for each target."
            )
        return tree

    def _chosen(self, name: str, members: Any) -> BaseDecisionTree:
        grid: Any = np.fromiter(_flat(members), object).reshape(len(members), -1)
        try:
            chosen = np.ravel(grid[self.member])
        except (IndexError, TypeError):
            chosen = grid[:0]
        if self.member is None or len(chosen) != 1:
            how = f"tree=0 for the first, up to {len(grid) - 1}"
            if grid.shape[1] > 1:
                how = f"tree=(stage, class), from (0, 0) to {len(grid) - 1, grid.shape[1] - 1}"
            raise UserError(
                f"This {name} has {grid.size:,} trees. Choose one with {how}. "
                "For them all as one small tree, use dtcore.approximate(model, X)."
            )
        return chosen[0]

    @property
    def _stage(self) -> int:
        stage = self.member[0] if isinstance(self.member, tuple) else self.member
        return int(stage or 0) % len(self.last.estimators_)

    @property
    def learns_residuals(self) -> bool:
        return self.member is not None and hasattr(self.last, "init_")

    @cached_property
    def _places(self) -> Ints | slice:
        """Of the tree's inputs among the last step's. Bagging gives each tree only some."""
        if self.member is None or not hasattr(self.last, "estimators_features_"):
            return slice(None)
        return np.asarray(self.last.estimators_features_[self._stage])

    @property
    def draws(self) -> Ints | None:
        """The rows of the tree's bootstrap sample, if its ensemble tells."""
        if self.member is None or not hasattr(type(self.last), "estimators_samples_"):
            return None
        return np.asarray(self.last.estimators_samples_[self._stage])

    @cached_property
    def _first(self) -> Any:
        return (*self.steps, self.last)[0]

    def names(self, batches: list[Batch]) -> list[str]:
        """Of the user's columns: as the model knows them, or as X has them, or x0, x1 and so on."""
        if self.before:
            outputs, maker = list(self._first.feature_names_in_), type(self.before[-1]).__name__
            taken = set(getattr(self.before[0], "feature_names_in_", outputs))
            return [f"{name} (after {maker})" if name in taken else name for name in outputs]
        if hasattr(self._first, "feature_names_in_"):
            return list(self._first.feature_names_in_)
        given = list(batches[0].frame.columns) if batches else []
        if given != list(range(len(given))):  # years, say, which scikit-learn takes for no names
            return list(map(str, given))
        return [f"x{k}" for k in range(getattr(self._first, "n_features_in_", 0))]

    def traces(self, batches: list[Batch]) -> list[Trace]:
        """Of the last step's inputs, or of the chosen tree's."""
        names = self.names(batches)
        dtypes = batches[0].frame.dtypes if batches and names else [np.dtype(float)] * len(names)
        is_sparse = any(batch.came_sparse for batch in batches[:1])
        traces = [
            Trace(name, source, dtype=_numpy_dtype(dtype), is_sparse=is_sparse)
            for source, (name, dtype) in enumerate(zip(names, dtypes, strict=True))
        ]
        for step in self.steps:
            traces = follow(step, traces)
        traces = widened(traces, self.last.n_features_in_)
        return [traces[k] for k in np.arange(len(traces))[self._places]]

    def batch(self, X: Any, label: str = "X") -> Batch:
        """`label` is the argument's name, for messages."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of unknown categories and lost names
                for step in self.before:
                    X = step.transform(X)
                came_sparse, (frame, X) = sparse.issparse(X), self._framed(X, label)
                for step in self.steps:
                    X = step.transform(X)
                if not isinstance(self.last, BaseDecisionTree) and self.member is None:
                    return Batch(frame, X, X, came_sparse)
                matrix: Any = sparse.csr_matrix(X) if sparse.issparse(X) else _floats(X)
                matrix = matrix[:, self._places]
                self.tree.apply(matrix)
        except UserError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = str(error).strip().splitlines()[0].rstrip(":")
            raise UserError(f"The model cannot take {label}. scikit-learn says: {cause}") from None
        return Batch(frame, X, matrix.tocsc() if sparse.issparse(matrix) else matrix, came_sparse)

    def _framed(self, X: Any, label: str) -> tuple[pd.DataFrame, Any]:
        """As a table, and as the first step takes it."""
        width = getattr(self._first, "n_features_in_", None)
        if width is None:  # texts, for a vectorizer
            return pd.DataFrame(), X
        if sparse.issparse(X):
            if X.shape[0] * X.shape[1] > MOST_CELLS:
                raise UserError(f"{label} has more than the limit of {MOST_CELLS:,} cells.")
            frame = pd.DataFrame(X.toarray())
        else:
            frame = frame_of(X)
        names = list(getattr(self._first, "feature_names_in_", ()))
        if names and has_names(X) and any(isinstance(name, str) for name in frame.columns):
            if absent := [name for name in names if name not in frame]:
                raise UserError(
                    f"{label} lacks columns that the model was fitted on: {listed(absent, 8)}."
                    + (_WHOLE if not self.steps else "")
                )
            return frame[names], frame[names]
        if frame.shape[1] != width:
            raise UserError(
                f"{label} has {frame.shape[1]:,} columns, and the model was fitted on {width:,}."
                + (_WHOLE if not self.steps else "")
            )
        if names:
            frame = frame.set_axis(names, axis=1).infer_objects()
        return frame, frame if names else X

    def labels(self, y: pd.Series | None) -> np.ndarray | None:
        """The tree's classes. An ensemble or a LabelEncoder numbers them in the order of y's."""
        if not is_classifier(self.tree):
            return None
        own = self.tree.classes_
        if self.member is not None:
            is_numbered = not hasattr(self.last, "estimator_weights_")  # as all but AdaBoost do
            return self.last.classes_[own.astype(np.int64)] if is_numbered else own
        if y is not None and own.dtype.kind in "fiu" and np.array_equal(own, np.arange(len(own))):
            given = np.unique(np.asarray(y))
            is_renamed = len(given) == len(own) and (own.dtype.kind == "f" or (given != own).any())
            return given if is_renamed else own
        return own

    def residuals(self, batch: Batch, y: pd.Series) -> pd.Series:
        """What this stage of gradient boosting was fitted to: the loss's slope, so far."""
        booster, X = self.last, batch.transformed
        if booster.loss not in ("log_loss", "squared_error", "absolute_error", "quantile"):
            raise UserError(
                f'The residuals of loss="{booster.loss}" cannot be worked out. Leave out X and y.'
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            so_far = self._predicted_so_far(X, len(batch))
        if is_classifier(booster):
            k = (
                self.member[1]
                if isinstance(self.member, tuple) and len(booster.classes_) > 2
                else 1
            )
            found = (np.asarray(y) == booster.classes_[k]) - so_far[:, k]
        elif booster.loss == "squared_error":
            found = y.to_numpy(float) - so_far
        else:
            above = y.to_numpy(float) >= so_far
            found = above - (1 - booster.alpha) if booster.loss == "quantile" else 2.0 * above - 1
        return pd.Series(found, name=f"residual of {y.name}")

    def _predicted_so_far(self, X: Any, n: int) -> Floats:
        booster, method = self.last, "predict_proba" if is_classifier(self.last) else "predict"
        if self._stage:
            return next(islice(getattr(booster, f"staged_{method}")(X), self._stage - 1, None))
        if not isinstance(booster.init_, str):
            return getattr(booster.init_, method)(X)
        k = len(getattr(booster, "classes_", ()))
        return np.full((n, k), 1 / k) if k else np.zeros(n)


def _unnested(steps: list[tuple[str, Any]]) -> Iterator[Any]:
    """Without "passthrough" and samplers, which leave rows to predict as they are."""
    for _, step in steps:
        if isinstance(step, Pipeline):
            yield from _unnested(step.steps)
        elif hasattr(step, "transform"):
            yield step


def _flat(members: Any) -> list[Any]:
    return list(members.ravel() if isinstance(members, np.ndarray) else members)


def _floats(X: Any) -> np.ndarray:
    if isinstance(X, pd.DataFrame):
        return X.to_numpy(float, na_value=np.nan)
    return np.asarray(X, None if np.asarray(X).dtype.kind == "f" else float)


def _numpy_dtype(dtype: Any) -> np.dtype:
    own = getattr(dtype, "numpy_dtype", dtype)
    return own if isinstance(own, np.dtype) and own.kind in "fiub" else np.dtype(object)


def _no_tree(model: Any) -> UserError:
    if isinstance(model, type):
        return UserError(f"{model.__name__} is a class. Give {model.__name__}().fit(X, y).")
    name = type(model).__name__
    for attribute, inner in getattr(model, "__dict__", {}).items():
        if attribute.endswith("_") and hasattr(inner, "tree_"):
            return UserError(
                f"This {name} does not answer as its tree does. To see that tree, give its "
                f"`{attribute}`, with X and y as that gets them."
            )
    return UserError(
        f"This {name} has no decision tree that can be shown. Give a fitted tree of "
        "dtcore or scikit-learn, a Pipeline that ends in one, or saved work. For any other model, "
        "dtcore.approximate(model, X) gives a small tree that imitates it."
    )
