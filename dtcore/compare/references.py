"""Two of scikit-learn's models, which show how much a tree gives up by being a tree."""

import warnings
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from dtcore.arrays import Floats
from dtcore.data.schema import Kind
from dtcore.data.table import Table, amounts_of
from dtcore.model.models import decide

TITLES = {"linear": "Regularised linear model", "boosting": "Gradient boosting"}
MOST_BOOSTED_CLASSES = 20  # it grows trees for each
_MOST_LEVELS = 100  # the commonest. The rest of a column's values go together.
_FEW_LINES = 500
_FARTHEST = 5  # standard deviations, so that one wild value does not ruin the linear model
_BOOSTING = {
    "max_iter": 60,
    "learning_rate": 0.12,
    "max_leaf_nodes": 16,
    "l2_regularization": 1.0,
    "max_bins": 127,
    "early_stopping": False,
    "random_state": 0,
}


@dataclass(frozen=True, eq=False)
class Reference:
    """It predicts as a `Model` does. `estimator` is None where the rows had only one class."""

    train: Table
    inputs: "_Inputs"
    estimator: Any
    costs: Floats | None

    def predict_proba(self, values: Floats) -> Floats:
        chances = np.zeros((values.shape[1], len(self.train.schema.classes)))
        known = self.estimator.predict_proba(self.inputs(values)) if self.estimator else 1
        chances[:, np.unique(self.train.labels)] = known
        return chances

    def predict(self, values: Floats) -> np.ndarray:
        if self.train.schema.is_regression:
            return self.estimator.predict(self.inputs(values))
        return decide(self.predict_proba(values), self.costs)


def one_thread() -> AbstractContextManager[object]:
    """On tables of this size more are slower, and far slower on a busy computer."""
    import sklearn.ensemble  # noqa: F401 (only a library that is loaded can be limited)
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "openmp")


def fit_reference(name: str, train: Table, costs: Floats | None = None) -> Reference:
    """With `costs` it answers the cheapest class, as a tree does."""
    from sklearn import ensemble, linear_model
    from sklearn.exceptions import ConvergenceWarning

    is_number, inputs = train.schema.is_regression, _Inputs(train, name == "linear")
    if not is_number and not np.ptp(train.target):
        return Reference(train, inputs, None, costs)
    if name == "linear":
        estimator = (
            linear_model.Ridge(10.0) if is_number else linear_model.LogisticRegression(C=0.3)
        )
    else:
        kinds = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
        # The minimum counts lines, of which a table of counts has few.
        least = 1 if train.counts is not None else int(np.clip(len(train) // 20, 2, 20))
        # It passes over categories of under ten lines, so a small table's are given as numbers.
        nominal = inputs.is_nominal & (len(train) >= _FEW_LINES)
        estimator = kinds[is_number](
            categorical_features=nominal, min_samples_leaf=least, **_BOOSTING
        )
    is_plain = train.counts is None and train.weights is None
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        estimator.fit(inputs(train.values), train.target, None if is_plain else amounts_of(train))
    return Reference(train, inputs, estimator, costs)


class _Inputs:
    """A table's values as a reference takes them, by what the training rows alone show."""

    def __init__(self, train: Table, is_linear: bool) -> None:
        self._is_linear = is_linear
        self.is_nominal = np.array([c.kind is Kind.NOMINAL for c in train.schema.features])
        self._common = [_commonest(cells) for cells in train.values[self.is_nominal]]
        numbers = np.ma.masked_invalid(train.values[~self.is_nominal])
        self._means = numbers.mean(axis=1).filled(0)[:, None]
        self._spreads = np.ma.masked_equal(numbers.std(axis=1), 0).filled(1)[:, None]
        self._has_blanks = np.ma.getmaskarray(numbers).any(axis=1)
        self._is_empty = np.ma.getmaskarray(numbers).all(axis=1)

    def __call__(self, values: Floats) -> Any:
        numbers = (values[~self.is_nominal] - self._means) / self._spreads
        numbers[self._is_empty] = 0
        codes = [
            np.where(np.isin(cells, common), np.searchsorted(common, cells), len(common))
            for cells, common in zip(values[self.is_nominal], self._common, strict=True)
        ]
        if not self._is_linear:
            inputs = np.empty(values.shape)
            inputs[~self.is_nominal] = np.where(np.isinf(numbers), np.nan, numbers)
            inputs[self.is_nominal] = np.reshape(codes, (-1, values.shape[1]))
            return inputs.T
        known = np.nan_to_num(numbers.clip(-_FARTHEST, _FARTHEST))
        dense = np.vstack([known, np.isnan(numbers[self._has_blanks])]).T
        levels = (
            sparse.eye_array(len(common) + 1, format="csr")[own]
            for own, common in zip(codes, self._common, strict=True)
        )
        return sparse.hstack([sparse.csr_array(dense), *levels], "csr") if codes else dense


def _commonest(cells: Floats) -> Floats:
    levels, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    return np.sort(levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]])
