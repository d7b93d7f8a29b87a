import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_regressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

import dtcore
from dtcore.learn.options import options_for
from tests.trees import ROOT, random_frame, sample

ESTIMATORS = [getattr(dtcore, name) for name in dtcore.__all__ if name != "read_table"]
each_estimator = pytest.mark.parametrize("kind", ESTIMATORS)


@each_estimator
def test_scikit_learns_checks(kind):
    results = check_estimator(kind(), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert not {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


@each_estimator
def test_parameters_are_the_algorithms_options(kind):
    options = options_for(kind._algorithm, is_regressor(kind()))
    defaults = {name: p.default for name, p in inspect.signature(kind).parameters.items()}
    others = ["n_jobs"] if options.regression else ["n_jobs", "costs"]
    assert defaults == {n: getattr(options, n) for n in options.settings()} | dict.fromkeys(others)


@each_estimator
def test_pipeline_cross_validation_and_grid_search(kind):
    frame = random_frame(5, 600, is_regressor(kind()), missing=0.03)
    X, y = frame.iloc[:, :-1], frame.y
    pipeline = make_pipeline(FunctionTransformer(), kind())
    parameter = f"{pipeline.steps[-1][0]}__max_depth"
    search = GridSearchCV(pipeline, {parameter: [0, 3]}, cv=3).fit(X, y)
    assert search.best_params_ == {parameter: 3}
    assert cross_val_score(kind(max_depth=3), X, y, cv=3).mean() == search.best_score_


def test_columns_are_matched_by_name():
    golf = sample("play_golf.csv")
    model = dtcore.C45Classifier().fit(golf.iloc[:, :-1], golf.iloc[:, -1])
    other = golf[["Windy", "Humidity", "Outlook"]].astype(str).assign(extra=1)
    other["Outlook"] = other.Outlook.str.upper()
    assert model.predict(other).tolist() == golf.iloc[:, -1].tolist()
    with pytest.raises(ValueError, match="Windy"):
        model.predict(other.drop(columns="Windy"))


@pytest.mark.parametrize(
    "y",
    [[0, 1], [True, False], [2.0, 10.0], ["b", "a"], pd.Categorical(["z", "a"], ["z", "m", "a"])],
    ids=str,
)
def test_classes_keep_their_type_and_line_up_with_probabilities(y):
    y = pd.Series(y).repeat(4)
    X = pd.DataFrame({"x": [1] * 4 + [9] * 4})
    model = dtcore.C45Classifier().fit(X, y)
    assert model.classes_.tolist() == sorted(set(y))
    assert model.predict(X).tolist() == y.tolist()
    assert model.classes_[model.predict_proba(X).argmax(axis=1)].tolist() == y.tolist()


@pytest.mark.parametrize(
    "column",
    [
        pd.array([1, 1, None, 9, 9, 9], "Int64"),
        pd.array([True, True, None, False, False, False], "boolean"),
        pd.array(["a", "a", None, "b", "b", "b"], "string"),
        np.array(["a", "a", None, 7, 7, 7], object),
        pd.to_datetime(["2020-01-01"] * 2 + [None] + ["2024-05-05"] * 3, utc=True),
        [-np.inf, -np.inf, np.nan, np.inf, np.inf, np.inf],
    ],
    ids=lambda column: str(pd.Series(column).dtype),
)
def test_column_types_as_pandas_has_them(column):
    X, y = pd.DataFrame({"x": column}), list("AAABBB")
    for model in (
        dtcore.ID3Classifier(),
        dtcore.CARTClassifier(),
        dtcore.C45Classifier(prune=False),
    ):
        assert model.fit(X, y).predict(X.dropna()).tolist() == list("AABBB")


def test_a_bad_setting_is_named():
    with pytest.raises(ValueError, match="criterion must be one of entropy, gain_ratio, gini"):
        dtcore.ID3Classifier("pearson").fit([[0], [1]], [0, 1])


def test_importing_loads_neither_the_page_nor_the_charts():
    code = "import sys; from dtcore import *; print({'streamlit', 'plotly'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "set()\n"
