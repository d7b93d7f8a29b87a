"""scikit-learn estimators. They take a DataFrame with text, categories and gaps as it is."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api import types
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_regressor
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dtcore.arrays import Floats, Ints
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import encode, encode_column, level_text
from dtcore.data.frames import Features, frame_of, has_names, sample_weights_of, target_of
from dtcore.data.schema import Column, Kind
from dtcore.data.table import Table, size_of, training_table
from dtcore.errors import UserError
from dtcore.learn.fitting import MOST_COUNTED, fit
from dtcore.learn.options import Costs, options_for
from dtcore.model.ruleset import RuleSet
from dtcore.model.trimming import trimmed
from dtcore.results.findings import importances

_MIXED = ("mixed", "mixed-integer")
_FEW_CODES = 10


class TreeEstimator(BaseEstimator):
    """`model_` predicts, `trees_` are drawn, and `options_` grew them.

    None holds training rows, or a value that the trees do not need.
    """

    _algorithm: ClassVar[str]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def get_n_leaves(self) -> int:
        """Leaves that hold rows; the rules of a rule set; the total of an ensemble."""
        check_is_fitted(self)
        return self.model_.n_leaves

    def get_depth(self) -> int:
        check_is_fitted(self)
        return self.model_.depth

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the fall in Gini impurity or in squared error."""
        check_is_fitted(self)
        return importances(self.model_)

    def apply(self, X: Features) -> Ints:
        """The node where each row ends, or most of it does, as `model_.node` numbers them.

        Boosting gives a column for each tree, and a rule set the rule that decides.
        """
        values, model = self._values(X), self.model_
        if isinstance(model, RuleSet):
            return model.deciding_rules(values).astype(np.intp)
        ends = [tree.ends(values) for tree in model.trees]
        return ends[0] if self.options_.is_one_tree else np.column_stack(ends)

    def aligned(self, X: Features) -> pd.DataFrame:
        """X under the model's column names. Without names on both sides, they go by position."""
        check_is_fitted(self)
        frame = frame_of(X)
        names = [column.name for column in self.model_.schema.features]
        is_named = hasattr(self, "feature_names_in_") or {*map(str, frame.columns)} == {*names}
        if is_named and has_names(X):
            return frame if hasattr(self, "feature_names_in_") else frame.rename(columns=str)
        validate_data(self, frame, reset=False, skip_check_array=True)
        return frame.set_axis(names, axis=1)

    def _values(self, X: Features) -> Floats:
        return encode(self.aligned(X), self.model_.schema, self.model_.used_features)

    def _fit(self, X: Features, target: pd.Series, sample_weight: ArrayLike | None) -> Self:
        frame = frame_of(X)
        validate_data(self, frame, skip_check_array=True)
        check_consistent_length(frame, target)
        frame = frame if has_names(X) else frame.add_prefix("x")  # a bare number reads as a value
        weights = None if sample_weight is None else sample_weights_of(sample_weight, len(target))
        settings = self.get_params()
        table = training_rows(frame, target, weights, is_regressor(self), settings.pop("weights"))
        n_jobs = settings.pop("n_jobs")
        for name, least in ("min_samples_leaf", 1), ("min_samples_split", 2):
            if isinstance(share := settings.get(name), float) and 0 < share < 1:
                settings[name] = max(math.ceil(share * size_of(table)), least)
        options = options_for(self._algorithm, is_regressor(self), **settings)
        fitted = fit(table, options, n_jobs=n_jobs)
        self.model_, self.trees_ = trimmed(fitted.model, fitted.trees)
        self.options_, self._ranks = options, table.schema.ranks
        return self

    @property
    def _repr_html_(self) -> Callable[[], str]:
        parameters = super()._repr_html_  # absent where scikit-learn is set to display text
        return self._tree_html if hasattr(self, "model_") else parameters

    def _repr_mimebundle_(self, **more: Any) -> dict[str, str]:
        if not hasattr(self, "model_") or get_config()["display"] != "diagram":
            return dict(super()._repr_mimebundle_(**more))
        return {"text/plain": repr(self), "text/html": self._tree_html()}

    def _tree_html(self) -> str:
        from dtcore.viewer.view import View  # which a program that only fits need not load

        return View(self.model_, trees=self.trees_)._repr_html_()


def training_rows(
    frame: pd.DataFrame, target: pd.Series, weights: Floats | None, regression: bool, meaning: str
) -> Table:
    """With the `meaning` "auto", whole weights are counts of rows, as scikit-learn has it."""
    if meaning not in ("auto", "counts", "sampling"):
        raise UserError('weights must be "auto", "counts" or "sampling".')
    target = _numbers(target) if regression else target
    if weights is None:
        return training_table(_with_numbers(frame), target, regression)
    kept = weights > 0
    table = training_table(_with_numbers(frame[kept]), target[kept], regression)
    are_whole = not (weights % 1).any() and weights.sum() <= MOST_COUNTED
    if meaning == "counts" or (meaning == "auto" and are_whole):
        return replace(table, counts=weights[kept])
    return replace(table, weights=weights[kept])


def _with_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """A few texts among measurements must not turn each measurement into a category."""
    frame = frame.copy(deep=False)
    for name, dtype in frame.dtypes.items():
        if dtype == np.dtype(object) and types.infer_dtype(frame[name]) in _MIXED:
            cells = frame[name].dropna()
            numbers = cells[cells.map(types.is_number)]
            if len(numbers) > len(cells) / 2 and numbers.nunique() > _FEW_CODES:
                frame[name] = _numbers(frame[name])
    return frame


def _numbers(series: pd.Series) -> pd.Series:
    name = str(series.name)
    column = Column(name, Kind.NUMERIC, format=ColumnFormat(name, "numeric"))
    return pd.Series(encode_column(series, column), series.index, name=series.name)


class _Classifier(ClassifierMixin, TreeEstimator):
    def fit(self, X: Features, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        target = target_of(y)
        if target.dtype.kind in "mM":
            raise UserError("Dates and durations cannot be classes. Give y as text or numbers.")
        classes = np.asarray(
            target.unique().tolist() if target.dtype == object else target.unique()
        )
        if classes.dtype.kind in "fc":
            check_classification_targets(check_array(classes, ensure_2d=False, input_name="y"))
        self._fit(X, target, sample_weight)
        self.classes_ = np.sort(classes)
        # classes_ is sorted, as scikit-learn expects. The model keeps a Categorical's own order.
        # It lacks a class whose rows all weigh nothing.
        places = {level_text(label): place for place, label in enumerate(self.classes_)}
        self._places = np.array([places[name] for name in self.model_.schema.classes])
        return self

    def predict(self, X: Features) -> np.ndarray:
        values = self._values(X)
        return self.classes_[self._places].take(self.model_.predict(values))

    def predict_proba(self, X: Features) -> Floats:
        values = self._values(X)
        probabilities = np.zeros((values.shape[1], len(self.classes_)))
        probabilities[:, self._places] = self.model_.predict_proba(values)
        return probabilities


class _Regressor(RegressorMixin, TreeEstimator):
    def fit(self, X: Features, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit(X, target_of(y), sample_weight)

    def predict(self, X: Features) -> Floats:
        values = self._values(X)
        return self.model_.predict(values)


class ID3Classifier(_Classifier):
    """A branch for each value and no pruning. Numbers are binned; missing has its own branch."""

    _algorithm = "id3"

    def __init__(
        self,
        criterion: str = "entropy",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_samples_leaf: int = 1,
        bins: int = 4,
        stop_at_zero_gain: bool = True,
        costs: Costs = None,
        weights: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        _store(locals())


class C45Classifier(_Classifier):
    """C4.5 as Weka's J48 has it. `min_samples_leaf` is Quinlan's M."""

    _algorithm = "c4.5"

    def __init__(
        self,
        criterion: str = "gain_ratio",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_samples_leaf: int = 2,
        prune: bool = True,
        confidence: float = 0.25,
        safeguards: bool = True,
        rules: bool = False,
        costs: Costs = None,
        weights: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        _store(locals())


class C50Classifier(_Classifier):
    """An independent implementation of the C5.0 method, with winnowing and boosting."""

    _algorithm = "c5.0"

    def __init__(
        self,
        criterion: str = "gain_ratio",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_samples_leaf: int = 2,
        prune: bool = True,
        confidence: float = 0.25,
        safeguards: bool = True,
        rules: bool = False,
        subsets: bool = True,
        global_pruning: bool = True,
        winnow: bool = False,
        trials: int = 1,
        costs: Costs = None,
        weights: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        _store(locals())


class CARTClassifier(_Classifier):
    """Binary splits with surrogates. `cp=None` chooses the size by cross-validation.

    That judges a size by its "errors" or, to keep pockets of a rare class, its "probabilities".
    """

    _algorithm = "cart"

    def __init__(
        self,
        criterion: str = "gini",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_samples_leaf: int = 1,
        min_samples_split: int = 2,
        prune: bool = True,
        cp: float | None = None,
        size_by: str = "errors",
        size_rule: str = "lowest",
        on_missing: str = "surrogates",
        surrogates: int = 5,
        costs: Costs = None,
        weights: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        _store(locals())


class CARTRegressor(_Regressor):
    """CART for a numeric target, by variance reduction."""

    _algorithm = "cart"

    def __init__(
        self,
        criterion: str = "squared_error",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_samples_leaf: int = 1,
        min_samples_split: int = 2,
        prune: bool = True,
        cp: float | None = None,
        size_by: str = "errors",
        size_rule: str = "lowest",
        on_missing: str = "surrogates",
        surrogates: int = 5,
        weights: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        _store(locals())


class CHAIDClassifier(_Classifier):
    """Kass's CHAID. `min_samples_leaf=None` is 0.5% of the rows, from 1 to 50."""

    _algorithm = "chaid"

    def __init__(
        self,
        criterion: str = "pearson",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_samples_leaf: int | None = None,
        bins: int = 10,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        bonferroni: bool = True,
        costs: Costs = None,
        weights: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        _store(locals())


class CHAIDRegressor(_Regressor):
    """CHAID for a numeric target, by the F test."""

    _algorithm = "chaid"

    def __init__(
        self,
        criterion: str = "f_test",
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_samples_leaf: int | None = None,
        bins: int = 10,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        bonferroni: bool = True,
        weights: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        _store(locals())


def _store(arguments: dict[str, Any]) -> None:
    """Keep a constructor's arguments unchanged under their own names, as scikit-learn requires."""
    vars(arguments["self"]).update({name: arguments[name] for name in arguments if name != "self"})
