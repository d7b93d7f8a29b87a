import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import is_regressor
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import dtcore
from dtcore.errors import UserError
from dtcore.learn.options import options_for
from tests.trees import ROOT, random_frame, sample

ESTIMATORS = [getattr(dtcore, name) for name in dtcore.__all__ if name[0].isupper()]
each_estimator = pytest.mark.parametrize("kind", ESTIMATORS)


@each_estimator
def test_scikit_learns_checks(kind):
    results = check_estimator(kind(), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert "check_sample_weight_equivalence_on_dense_data" in {r["check_name"] for r in results}
    assert not {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


@each_estimator
def test_parameters_are_the_algorithms_options(kind):
    options = options_for(kind._algorithm, is_regressor(kind()))
    defaults = {name: p.default for name, p in inspect.signature(kind).parameters.items()}
    assert defaults.pop("weights") == "auto"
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


@pytest.mark.parametrize("labels", [(0, 1), (False, True), (0.0, 1.0), ("a", "b")])
def test_costs_name_classes_as_the_target_has_them(labels):
    common, rare = labels
    model = dtcore.C45Classifier(costs=[(rare, common, 5)])
    assert model.fit(np.zeros((9, 1)), [common, common, rare] * 3).predict([[0]])[0] == rare


@pytest.mark.parametrize("costs", ["Balanced", [[0, 1], [5, 0]], ("a", "b", 5), np.ones((2, 2))])
def test_other_costs_are_refused_with_an_example(costs):
    with pytest.raises(UserError, match="costs must be"):
        dtcore.C45Classifier(costs=costs).fit([[0], [1]], ["a", "b"])


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        ([True, False], [1.0, 0.0]),
        (pd.to_timedelta([12, 2], unit="D"), pd.to_timedelta([13, 1], unit="D")),
        (pd.to_datetime(["2024-06-01", "2024-02-01"]), ["2024-07-01 10:00", "2024-01-01"]),
    ],
)
def test_values_may_come_back_in_another_type(trained, given):
    X = pd.DataFrame({"x": pd.Series(trained).repeat([4, 8])})
    model = dtcore.C45Classifier().fit(X, ["A"] * 4 + ["B"] * 8)
    assert model.predict(pd.DataFrame({"x": given})).tolist() == ["A", "B"]


def test_a_date_that_could_be_misread_is_refused():
    model = dtcore.ID3Classifier().fit(
        pd.DataFrame({"x": pd.date_range("2024", periods=2)}), [0, 1]
    )
    with pytest.raises(UserError, match="01/02/2024"):
        model.predict(pd.DataFrame({"x": ["01/02/2024"]}))


def iris():
    table = sample("iris.csv")
    return table.iloc[:, :-1], table.iloc[:, -1]


def test_numbers_given_as_text_are_read_or_refused():
    X, y = iris()
    model = dtcore.C45Classifier().fit(X, y)
    commas = X.map(lambda value: str(value).replace(".", ","))
    assert (model.predict(commas) == model.predict(X)).all()
    unnamed = dtcore.C45Classifier().fit(X.to_numpy(), y)
    assert (unnamed.predict(commas.to_numpy()) == model.predict(X)).all()
    gaps = model.predict_proba(X[:1] * np.nan)
    for word in ("", "NA", "?", None):
        assert (model.predict_proba(X[:1].map(lambda _, word=word: word)) == gaps).all()
    for text, fault in ("hello", "is not one"), ("1,500", "two ways"):
        with pytest.raises(UserError, match=f"{text}.*{fault}"):
            model.predict(X[:1].map(lambda _, text=text: text))


def test_a_text_among_measurements_does_not_make_them_categories():
    X, y = iris()
    mixed = X.astype(object)
    mixed.iloc[0, 2] = "1,4"
    fitted = dtcore.C45Classifier().fit
    assert (fitted(mixed, y).predict(X + 0.01) == fitted(X, y).predict(X + 0.01)).all()
    mixed.iloc[0, 2] = "hello"
    with pytest.raises(UserError, match="hello"):
        fitted(mixed, y)


@pytest.mark.parametrize("library", ["arrow", "polars"])
def test_other_libraries_frames_keep_their_names_and_types(library):
    def convert(frame):
        table = pa.Table.from_pandas(frame)
        return table if library == "arrow" else pytest.importorskip("polars").from_arrow(table)

    X, y = iris()
    X = X.assign(day=pd.date_range("2024", periods=len(X)).date, word=["a", "b", None] * 50)
    expected = dtcore.C45Classifier().fit(X, y)
    model = dtcore.C45Classifier().fit(convert(X), y)
    assert model.feature_names_in_.tolist() == list(X)
    assert model.model_.schema == expected.model_.schema
    for fitted in (model, expected):
        assert (fitted.predict(convert(X.iloc[:, ::-1])) == expected.predict(X)).all()


def test_a_regressor_given_text_names_it():
    X, y = iris()
    with pytest.raises(UserError, match=r"needs a number.*setosa"):
        dtcore.CARTRegressor().fit(X, y)


@pytest.mark.parametrize("cell", [[1, 2], {"a": 1}, np.arange(2), {1}], ids=str)
def test_cells_that_hold_several_values_are_refused(cell):
    lists, numbers = pd.DataFrame({"x": [cell] * 4}), pd.DataFrame({"x": range(4)})
    model = dtcore.C45Classifier()
    for attempt in (
        lambda: model.fit(lists, list("AABB")),
        lambda: model.fit(numbers, lists.x),
        lambda: model.fit(numbers, list("AABB")).predict(lists),
    ):
        with pytest.raises(UserError, match="several values"):
            attempt()


def test_an_ordered_value_that_no_training_row_has_follows_the_order():
    sizes = pd.Categorical(["S", "M", "L"] * 6, ["XS", "S", "M", "L", "XL"], ordered=True)
    for kind in (dtcore.C45Classifier, dtcore.C50Classifier, dtcore.CARTClassifier):
        model = kind().fit(pd.DataFrame({"size": sizes}), ["no", "no", "yes"] * 6)
        assert model.predict(pd.DataFrame({"size": ["XL", "XS"]})).tolist() == ["yes", "no"]


def test_numbered_columns_go_by_their_numbers_and_a_fraction_is_a_share_of_the_rows():
    X, y = pd.DataFrame({0: range(40), 1: 0}), np.arange(40) < 4
    model = dtcore.CARTClassifier(prune=False, min_samples_leaf=0.25).fit(X, y)
    assert model.model_.weights.min() == 10
    assert (model.predict_proba(X[[1, 0]]) == model.predict_proba(X)).all()


def circle(rows=400):
    X = np.random.default_rng(0).normal(size=(rows, 3)).astype(np.float32).astype(float)
    return X, (X**2).sum(axis=1) > 2.4


def test_adaboost_gives_what_it_gives_with_scikit_learns_stumps():
    X, y = circle()
    stumps = dtcore.CARTClassifier(max_depth=1, prune=False), DecisionTreeClassifier(max_depth=1)
    ours, theirs = (AdaBoostClassifier(stump, n_estimators=30).fit(X, y) for stump in stumps)
    assert ours.estimator_errors_ == pytest.approx(theirs.estimator_errors_)
    assert (ours.predict(X) == theirs.predict(X)).all()


@pytest.mark.parametrize("kind", [kind for kind in ESTIMATORS if not is_regressor(kind())])
def test_adaboost_improves_on_a_shallow_tree(kind):
    X, y = circle()
    boosted = AdaBoostClassifier(kind(max_depth=2), n_estimators=10).fit(X, y)
    assert boosted.score(X, y) > kind(max_depth=2).fit(X, y).score(X, y) + 0.03


def test_a_class_that_weighs_nothing_keeps_its_column():
    X, y = pd.DataFrame({"x": list("uuvvww")}), list("aabbcc")
    model = dtcore.ID3Classifier().fit(X, y, sample_weight=[0, 0, 1, 1, 2, 1])
    assert model.predict_proba(X[::2]) == pytest.approx(
        np.array([[0, 2, 3], [0, 5, 0], [0, 0, 5]]) / 5
    )
    assert model.predict(X[::2]).tolist() == list("cbc")
