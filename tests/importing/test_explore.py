"""What `explore` shows for each kind of model, and what it says of rows that do not fit."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context, ensemble
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtcore import C45Classifier, C50Classifier, CARTClassifier, CARTRegressor, explore
from dtcore.errors import UserError
from dtcore.explain import explain
from dtcore.from_sklearn.joining import caution
from dtcore.model.text import to_text
from dtcore.predict.case import answer
from dtcore.predict.moves import new_values
from tests.importing.pipelines import NUMBERS, customers

X, KIND = load_iris(return_X_y=True, as_frame=True)
X.columns = ["sepal", "sepal width", "petal", "petal width"]
NAME = KIND.map({0: "setosa", 1: "versicolor", 2: "virginica"}).rename("species")


def stump(**settings):
    return DecisionTreeClassifier(**{"max_depth": 1, "random_state": 0, **settings})


def questions(view):
    return [way.text() for way in view.model.node().ways]


@pytest.mark.parametrize(
    ("encoder", "expected"),
    [
        (pre.OneHotEncoder(), ["city in {Paris, Rome}", "city = Oslo"]),
        (
            pre.OneHotEncoder(handle_unknown="ignore"),
            ["city in {Paris, Rome, (other)}", "city = Oslo"],
        ),
        (pre.OrdinalEncoder(), ["city = Oslo", "city in {Paris, Rome}"]),
    ],
)
def test_an_encoded_column_is_asked_about_by_its_values(encoder, expected):
    cities = pd.DataFrame({"city": ["Paris", "Rome", "Oslo"] * 3})
    pipeline = make_pipeline(encoder, stump()).fit(cities, cities.city == "Oslo")
    assert questions(explore(pipeline)) == expected


def test_many_other_values_are_named_by_what_they_are_not():
    cities = pd.DataFrame({"city": list("abcdef")})
    pipeline = make_pipeline(pre.OneHotEncoder(handle_unknown="ignore"), stump())
    view = explore(pipeline.fit(cities, cities.city == "c"))
    assert questions(view) == ["city ≠ c", "city = c"]
    assert view.model.node(1).condition.label() == "not c"


@pytest.mark.parametrize(
    "scaler", ["passthrough", pre.StandardScaler(), pre.MinMaxScaler(), pre.RobustScaler()]
)
def test_a_threshold_is_short_and_true_of_values_written_like_the_rows(scaler):
    pipeline = make_pipeline(scaler, stump()).fit(X[["petal"]], NAME)
    assert questions(explore(pipeline, X[["petal"]], NAME)) == ["petal ≤ 2.45", "petal > 2.45"]
    for low in range(20, 26):
        ages = pd.DataFrame({"age": [3, low, low + 2, 90, 97]})
        pipeline.fit(ages, ages.age > low)
        is_above = pipeline.predict(pd.DataFrame({"age": [low + 1]}))[0]
        assert questions(explore(pipeline))[0] == f"age ≤ {low + (0.5 if is_above else 1)}"


def test_an_imputers_code_and_indicator_are_shown_as_missing():
    rows = pd.DataFrame({"pay": [-999, -999, 1, 2, 3, 4, 5]})
    imputer = SimpleImputer(missing_values=-999, add_indicator=True)
    view = explore(make_pipeline(imputer, stump()).fit(rows, rows.pay < 0), rows, rows.pay < 0)
    assert questions(view) == ["pay is not missing", "pay is missing"]


@pytest.mark.parametrize(
    ("step", "names"),
    [
        (PCA(2), ("petal", "pca__pca0", "pca__pca1")),
        (pre.FunctionTransformer(np.log), ("petal", "pca__sepal", "pca__sepal width")),
        (pre.FunctionTransformer(np.fliplr), ("petal", "pca__functiontransformer0")),
    ],
)
def test_any_other_step_keeps_its_output_names(step, names):
    columns = make_column_transformer(
        (step, ["sepal", "sepal width"]), (pre.PowerTransformer(), [2])
    )
    columns.transformers[0] = ("pca", *columns.transformers[0][1:])
    pipeline = make_pipeline(columns, stump(max_depth=None)).fit(X, NAME)
    view = explore(pipeline, X, NAME)
    assert view.model.schema.sources[: len(names)] == names
    assert np.array_equal(view.predict(X + 0.05), pipeline.predict(X + 0.05))


def test_an_output_does_not_pass_for_the_column_that_it_is_named_after():
    view = explore(make_pipeline(pre.Normalizer(), stump()).fit(X, NAME))
    assert view.model.schema.sources[0] == "sepal (after Normalizer)"


def test_steps_after_an_unknown_one_are_followed_back_to_its_outputs():
    rows = pd.DataFrame({"city": ["Paris", "Rome", "Oslo"] * 3})
    initial = pre.FunctionTransformer(lambda frame: frame.assign(initial=frame.city.str[0]))
    encoder = make_column_transformer((pre.OneHotEncoder(), ["initial"]))
    pipeline = make_pipeline(initial, encoder, stump()).fit(rows, rows.city == "Oslo")
    view = explore(pipeline, rows, rows.city == "Oslo")
    assert questions(view) == ["initial in {P, R}", "initial = O"]


def test_a_row_between_a_threshold_and_its_short_form_is_told_the_exact_one():
    model = explore(stump().fit(X[["petal"]], NAME)).model
    assert "petal > 2.45," in answer(model, np.array([[2.5]])).reason
    assert "petal > 2.4499999" in answer(model, np.array([[2.45]])).reason
    assert new_values(model, 0, 4.1, None, ()).tolist() == [2.44]
    assert new_values(model, 0, 1.1, None, ()).tolist() == [2.46]  # 2.45 would seem to be ≤ 2.45


def test_texts_go_through_their_vectorizer():
    texts, y = ["good film", "bad film", "good book", "dull book"], [1, 0, 1, 0]
    view = explore(make_pipeline(CountVectorizer(), stump()).fit(texts, y), texts, y)
    assert explain(view.fit).summary.startswith("good has the highest Gini decrease, 0.5000.")


def test_none_and_nan_that_an_encoder_keeps_apart_stay_in_its_terms():
    rows, y = pd.DataFrame({"a": ["x", None, np.nan] * 2}, dtype=object), [0, 1, 0] * 2
    pipeline = make_pipeline(pre.OneHotEncoder(), stump()).fit(rows, y)
    view = explore(pipeline, rows, y)
    assert (questions(view)[0], list(view.predict(rows))) == ("a_None ≤ 0.5", y)
    assert questions(explore(pipeline.fit(rows[:2], y[:2])))[1] in ("a = x", "a is missing")


@pytest.mark.parametrize(
    ("settings", "node", "words"),
    [
        ({}, 0, "petal ties with petal width, which scikit-learn happened to try first."),
        ({"max_features": 1, "random_state": 2}, 0, "looked at only 1 input here"),
        (
            {"splitter": "random", "random_state": 3},
            0,
            'one random threshold for each input (splitter="random")',
        ),
        ({}, 1, "All rows here are setosa"),
        ({}, 2, "max_depth is 1"),
        ({"max_depth": None, "min_samples_split": 101}, 2, "min_samples_split is 101"),
        ({"max_depth": None, "min_samples_leaf": 51}, 1, "min_samples_leaf is 51"),
        ({"max_depth": None, "min_impurity_decrease": 0.3}, 2, "by only 0.2598"),
        ({"max_depth": None, "max_leaf_nodes": 2}, 2, "its 2 leaves (max_leaf_nodes)"),
        ({"max_depth": None, "ccp_alpha": 0.27}, 2, "ccp_alpha is 0.27"),
    ],
)
def test_the_reason_goes_by_the_trees_own_settings(settings, node, words):
    why = explain(explore(stump(**settings).fit(X, NAME), X, NAME).fit, node)
    assert words in why.summary
    assert ("was not the best" in why.summary) == bool({"max_features", "splitter"} & {*settings})


@pytest.mark.parametrize("class_weight", [None, "balanced", "balanced_subsample"])
def test_a_forests_tree_gets_back_its_bootstrap_its_classes_and_its_names(class_weight):
    rows, y = X[20:], NAME[20:]
    forest = ensemble.RandomForestClassifier(2, class_weight=class_weight, random_state=0)
    tree = forest.fit(rows, y).estimators_[1]
    alone, whole = explore(tree, rows, y), explore(forest, rows, y, tree=1)
    assert ("tree=" in caution(alone.fit), caution(whole.fit)) == (True, "")
    for view in alone, whole:
        assert view.model.schema.sources == tuple(X)
        assert np.array_equal(view.predict(X), forest.classes_[tree.predict(X.values).astype(int)])


def test_a_bagged_tree_has_only_its_own_columns():
    bag = ensemble.BaggingClassifier(stump(), 2, max_features=2, random_state=0).fit(X, NAME)
    view = explore(bag, X, NAME, tree=1)
    assert {*view.model.schema.sources} == {*X.columns[bag.estimators_features_[1]]}
    assert not caution(view.fit)


def test_a_bootstrap_that_missed_the_last_row_is_still_recognised():
    bag = ensemble.BaggingClassifier(stump(), 4, max_samples=0.2, random_state=0).fit(X, NAME)
    missed = [k for k, drawn in enumerate(bag.estimators_samples_) if len(X) - 1 not in drawn]
    assert not caution(explore(bag, X, NAME, tree=missed[0]).fit)


@pytest.mark.parametrize("tree", [stump(max_depth=2), CARTClassifier(cp=0.1)])
def test_an_elimination_shows_the_tree_that_it_predicts_with(tree):
    selector = RFE(tree, n_features_to_select=2, step=2).fit(X, NAME)
    view = explore(selector, X, NAME)
    assert view.model.schema.sources == tuple(selector.get_feature_names_out())
    assert view.fit is not None
    assert np.array_equal(view.predict(X), selector.predict(X))


def test_numbered_classes_take_their_names_from_y_only_if_the_counts_agree():
    tree = stump(max_depth=2).fit(X, KIND)
    assert np.array_equal(explore(tree, X, NAME).predict(X), NAME.unique()[tree.predict(X)])
    for rows in {"X": X, "y": NAME.replace("setosa", "wild")}, {"X_test": X, "y_test": NAME}:
        with pytest.raises(UserError, match="the tree's classes are 0, 1, 2"):
            explore(tree, **rows)


def test_columns_that_are_labelled_by_numbers_keep_them():
    years = X.set_axis([2021, 2022, 2023, 2024], axis=1)
    schema = explore(stump().fit(years, KIND), years, pd.DataFrame(KIND.to_numpy())).model.schema
    assert (*schema.sources, schema.target.name) == ("2021", "2022", "2023", "2024", "target")


def test_a_stage_of_boosting_is_explained_by_its_residuals():
    for booster, y, member in (
        (ensemble.GradientBoostingClassifier(n_estimators=3), NAME, (2, 1)),
        (ensemble.GradientBoostingRegressor(n_estimators=3), KIND, 2),
    ):
        tree = np.ravel(booster.fit(X, y).estimators_[member])[0]
        view = explore(booster, X, y, tree=member)
        assert explain(view.fit).is_chosen
        assert np.array_equal(view.predict(X), tree.predict(X.values))
    alone = explore(tree, X, X.sepal)
    assert alone.fit is None
    assert "learns residuals" in repr(alone)


def test_other_rows_are_ranked_and_called_so():
    tree = stump(max_depth=None).fit(X[::2], NAME[::2])
    view = explore(tree, X[45:105], NAME[45:105])
    assert "do not give the tree's own counts" in repr(view)
    assert view.model.totals.tolist() == [25, 25, 25]
    assert "came with the imported tree. On the given rows" in explain(view.fit).summary
    unreached = explore(DecisionTreeRegressor().fit(X, KIND), X[:50], KIND[:50])
    assert "The given rows do not reach it." in explain(unreached.fit, 2).summary
    assert "<iframe" in unreached._repr_html_()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: explore(stump()), "not fitted yet"),
        (lambda: explore(DecisionTreeRegressor), "is a class"),
        (lambda: explore(SelectFromModel(stump()).fit(X, NAME)), "give its `estimator_`"),
        (lambda: explore(CARTClassifier(), X, NAME), "not fitted yet"),
        (lambda: explore(LogisticRegression().fit([[0], [1]], [0, 1])), "no decision tree"),
        (lambda: explore(ensemble.ExtraTreesRegressor(3).fit(X, KIND)), "tree=0 for the first"),
        (lambda: explore(ensemble.ExtraTreesRegressor(3).fit(X, KIND), tree=3), "up to 2"),
        (lambda: explore(DecisionTreeRegressor().fit(X, X)), "4 targets at once"),
        (lambda: explore(stump().fit(X, NAME), X[["petal"]], NAME), "lacks columns.*sepal"),
        (lambda: explore(stump().fit(X, NAME), X.values[:, :3], NAME), "3 columns.*on 4.*whole"),
        (lambda: explore(stump().fit(X, NAME), X, NAME[:5]), "150 rows, and y 5"),
        (lambda: explore(stump().fit(X, NAME), X, KIND), "the tree's classes are setosa"),
        (lambda: explore(stump().fit(X, NAME), X.assign(petal="long"), NAME), "cannot take X"),
        (lambda: explore(stump().fit(X, NAME), X_test=X), "Give y_test too"),
        (lambda: explore(CARTClassifier().fit(X, NAME), X[["sepal"]], NAME), "lacks columns"),
        (lambda: explore(stump().fit(X, NAME)).save("tree.png"), "in .html for the view"),
    ],
)
def test_what_cannot_be_shown_gets_a_plain_message(call, words):
    with pytest.raises(UserError, match=words):
        call()


@pytest.mark.parametrize(
    "estimator", [C45Classifier(rules=True), C50Classifier(trials=3), CARTRegressor(cp=0.02)]
)
def test_our_own_estimator_is_explained_by_its_own_rows_only(estimator):
    rows, label, amount = customers()
    y, weights = amount if isinstance(estimator, CARTRegressor) else label, np.arange(120) % 3
    before = pickle.dumps(estimator.fit(rows, y, weights))
    view = explore(estimator, rows[rows.columns[::-1]], y, sample_weight=weights)
    assert to_text(view.fit.model) == to_text(estimator.model_)
    assert np.array_equal(view.predict(rows), estimator.predict(rows))
    other = explore(estimator, rows[:60], y[:60])
    assert (other.fit, len(other.view.test)) == (None, 60)
    assert "grow another tree" in repr(other)
    assert "<iframe" in estimator._repr_html_()
    unused = rows.stamp[1].tobytes()
    assert unused not in before + pickle.dumps(estimator)


def test_our_tree_after_other_steps_is_in_their_terms():
    pipeline = make_pipeline(pre.StandardScaler(), CARTClassifier(cp=0.1))
    search = GridSearchCV(pipeline, {"cartclassifier__max_depth": [2]}, cv=2).fit(X, NAME)
    view = explore(search, X, NAME)
    assert explain(view.fit).summary.startswith("petal (after StandardScaler) has the highest")
    assert "<iframe" not in search._repr_html_() + search.best_estimator_._repr_html_()


def test_an_arrays_columns_are_named_as_scikit_learn_names_them():
    view = explore(C45Classifier().fit(X.values, NAME), X.values, NAME)
    assert explain(view.fit).summary.startswith("x3 has the highest")


def test_only_a_fitted_estimator_shows_a_tree():
    estimator = C45Classifier(confidence=0.1)
    assert "confidence" in estimator._repr_mimebundle_()["text/html"]
    assert "petal width ≤ 0.6" in estimator.fit(X, NAME)._repr_mimebundle_()["text/html"]
    with config_context(display="text"):
        assert not hasattr(estimator, "_repr_html_")
        assert estimator._repr_mimebundle_() == {"text/plain": "C45Classifier(confidence=0.1)"}


def test_importances_and_leaves_are_scikit_learns():
    rows, _, y = customers(blanks=0)
    rows = rows[NUMBERS[:2]]
    ours = CARTRegressor(max_depth=3, prune=False, min_samples_leaf=8).fit(rows, y)
    theirs = DecisionTreeRegressor(max_depth=3, min_samples_leaf=8).fit(rows, y)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert np.array_equal(*(pd.factorize(tree.apply(rows))[0] for tree in (ours, theirs)))
    assert np.array_equal(ours.model_.predictions[ours.apply(rows)], ours.predict(rows))
    assert not hasattr(CARTRegressor(), "feature_importances_")


def test_a_shared_row_is_applied_to_its_heaviest_leaf_and_boosting_to_each_tree():
    tree = C45Classifier().fit(X[40:], NAME[40:])
    leaves = np.where(tree.model_.tree.is_leaf, tree.model_.weights, 0)
    assert tree.apply(X[:1] * np.nan).tolist() == [leaves.argmax()]
    boosted = C50Classifier(trials=3).fit(X, NAME)
    assert boosted.apply(X).shape == (150, len(boosted.trees_))


@pytest.mark.parametrize("estimator", [CARTClassifier(cp=0.1), C45Classifier(rules=True)])
def test_selectors_keep_the_columns_that_matter(estimator):
    for selector in RFE(estimator, n_features_to_select=1), SelectFromModel(estimator):
        assert all("petal" in name for name in selector.fit(X, NAME).get_feature_names_out())
