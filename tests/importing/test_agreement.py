"""An imported tree answers as scikit-learn does, and scores splits as scikit-learn does."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtcore import explore
from dtcore.data.encoding import encode
from dtcore.explain import as_text, explain, full_worksheet
from dtcore.explain.node_rows import reaching
from dtcore.from_sklearn.joining import caution
from dtcore.saving.project import load, save
from tests.importing.pipelines import (
    NUMBERS,
    WORDS,
    any_pipeline,
    around_the_cuts,
    customers,
    quietly,
    usual_pipeline,
)


def check_a_pipeline(random):
    X, label, amount = customers(seed=random.randrange(99), blanks=random.choice([0, 0.15]))
    pipeline = any_pipeline(random)
    y = label if is_classifier(pipeline) else amount
    weights = random.choice([None, np.arange(len(X)) % 3, np.linspace(0.1, 2, len(X))])
    quietly(pipeline.fit, X, y, **{f"{pipeline.steps[-1][0]}__sample_weight": weights})
    has_rows = random.random() < 0.7
    view = explore(pipeline, X, y, sample_weight=weights) if has_rows else explore(pipeline)
    assert {*view.model.schema.sources} <= {*X}
    rows, saved = around_the_cuts(view.model, X), load(save(view.project())).model
    theirs, values = quietly(pipeline.predict, rows), encode(rows, saved.schema)
    assert np.array_equal(view.predict(rows), theirs)
    if is_classifier(pipeline):
        assert np.array_equal(pipeline.classes_[saved.predict(values)], theirs)
        chances = quietly(pipeline.predict_proba, rows)
        assert np.allclose(saved.predict_proba(values), chances, 0, 1e-8)
    else:
        assert np.array_equal(saved.predict(values), theirs)
    if has_rows:
        assert not caution(view.fit)
        options = view.fit.options
        for node in range(min(len(saved.tree), 5)):
            why = explain(view.fit, node)
            assert "nan" not in as_text(full_worksheet(why, 2)).split()
            is_free = not (options.max_features or options.random_cuts or why.node.is_leaf)
            # Which stamps single precision can part depends on their scaling.
            assert why.is_chosen or not is_free or why.winner.name == "stamp", why.summary


@settings(max_examples=20, derandomize=True)
@given(st.integers(0, 2**32))
@example(537)  # a random threshold at the top of a clipped column
def test_any_pipeline_predicts_alike_on_and_next_to_its_thresholds(seed):
    check_a_pipeline(Random(seed))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_scaler_works_in_the_precision_of_its_columns(dtype):
    X, y, _ = customers()
    X = X.astype(dict.fromkeys(NUMBERS, dtype))
    pipeline = usual_pipeline(DecisionTreeClassifier(random_state=0)).fit(X, y)
    view = explore(pipeline, X, y)
    rows = around_the_cuts(view.model, X)
    assert view.model.schema.sources == tuple(X)
    assert np.array_equal(view.predict(rows), pipeline.predict(rows))


def test_a_scaler_multiplies_a_sparse_table_where_it_would_divide_another():
    X, y, _ = customers(blanks=0)
    X = sparse.csr_array(X[["income"]].to_numpy())
    pipeline = make_pipeline(MaxAbsScaler(), DecisionTreeClassifier(random_state=0)).fit(X, y)
    view = explore(pipeline, X, y)
    cuts = np.array([*view.model.schema.features[0].shown])
    rows = sparse.csr_array(np.append(cuts, np.nextafter(cuts, np.inf))[:, None])
    assert np.array_equal(view.predict(rows), pipeline.predict(rows))


def test_the_last_digit_settles_a_tie_between_weighted_classes():
    X, y = np.zeros((4, 1)), ["a", "b", "b", "b"]
    tree = DecisionTreeClassifier().fit(X, y, sample_weight=[0.3, 0.1, 0.1, 0.1])
    assert list(explore(tree).predict(X[:1])) == list(tree.predict(X[:1])) == ["b"]


@pytest.mark.parametrize(
    "criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"]
)
def test_each_column_scores_what_a_stump_on_it_alone_gains(criterion):
    X, label, amount = customers()
    kind, y = (
        (DecisionTreeClassifier, label)
        if criterion in ("gini", "entropy")
        else (DecisionTreeRegressor, amount)
    )
    tree = kind(criterion=criterion, max_depth=2, min_samples_leaf=4, random_state=0)
    weights, pipeline = np.linspace(0.5, 2, len(X)), usual_pipeline(tree, drop="first")
    pipeline[0].set_params(n="passthrough", sparse_threshold=0)
    matrix = pd.DataFrame(pipeline[0].fit_transform(X), columns=pipeline[0].get_feature_names_out())
    tree.fit(matrix.to_numpy(), y, sample_weight=weights)
    fit = explore(pipeline, X, y, sample_weight=weights).fit
    for why in explain(fit, 0), explain(fit, 2):
        rows = reaching(why.node, fit.table)[0]
        assert {c.name for c in why.candidates} == {*NUMBERS, *WORDS}
        for candidate in why.candidates:
            own = matrix.filter(like=f"__{candidate.name}").iloc[rows]
            stump = clone(tree).set_params(max_depth=1).fit(own, y[rows], weights[rows]).tree_
            whole, *sides = stump.impurity * stump.weighted_n_node_samples
            gain = (whole - sum(sides)) / weights[rows].sum() if sides else -np.inf
            assert candidate.score == pytest.approx(gain), candidate.name
