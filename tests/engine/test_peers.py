"""Our trees against those of Weka, rpart, C5.0 and CHAID, and against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtcore
from benchmarks import workloads
from dtcore.engine.candidates import Standing
from dtcore.explain import explain
from dtcore.explain.column import ColumnWork
from dtcore.explain.significance_working import outcome
from dtcore.learn.cost_complexity import Subtrees
from tests import reference
from tests.trees import fitted

RPART = {"min_samples_leaf": 7, "min_samples_split": 20, "cp": 0.01, "max_depth": 30}
ALL_CATEGORICAL = ["weather.nominal", "contact-lenses", "car", "tic-tac-toe"]


def fit_reference(name, algorithm, **settings):
    X, y = reference.dataset(name)
    if algorithm == "cart":  # rpart drops a row that has no values at all, and we keep it
        X, y = X[X.notna().any(axis=1)], y[X.notna().any(axis=1)]
    return fitted(X.assign(**{y.name: y}), algorithm, name in reference.REGRESSION, **settings)


def assert_only_ties(fit, differences):
    for node, theirs in differences:
        verdicts = {c.name: c.verdict for c in explain(fit, node.id).candidates}
        assert verdicts[theirs["attribute"]] is Standing.TIE


@pytest.mark.parametrize("name", reference.CLASSIFICATION)
@pytest.mark.parametrize("peer", ["j48", "j48-unpruned"])
def test_c45_is_j48_node_for_node(name, peer):
    (X, y), theirs = reference.dataset(name), reference.expected(name, peer)
    ours = dtcore.C45Classifier(prune=peer == "j48").fit(X, y)
    assert not reference.differences(ours.model_.node(), theirs["tree"], tolerance=1e-5)
    assert ours.get_n_leaves() == theirs["n_nonempty_leaves"]
    assert ours.predict(X).tolist() == theirs["predictions"]


@pytest.mark.parametrize("name", ALL_CATEGORICAL)
def test_id3_is_wekas_up_to_ties(name):
    fit, theirs = fit_reference(name, "id3"), reference.expected(name, "id3")
    assert_only_ties(fit, reference.differences(fit.model.node(), theirs["tree"]))
    assert fit.model.n_leaves == theirs["n_nonempty_leaves"]


@pytest.mark.parametrize("name", reference.CLASSIFICATION + reference.REGRESSION)
def test_cart_is_rpart_up_to_ties(name):
    fit, theirs = fit_reference(name, "cart", **RPART), reference.expected(name, "rpart")
    assert_only_ties(fit, reference.differences(fit.model.node(), theirs["tree"]))
    root = fit.model.node()
    if root.split:
        surrogates = theirs["tree"]["surrogates"]
        assert [q.column.name for q in root.split.surrogates] == [
            s["attribute"] for s in surrogates
        ]
        agreements = [s["agreement"] for s in surrogates]
        assert [q.agreement for q in root.split.surrogates] == pytest.approx(agreements, abs=1e-6)


@pytest.mark.parametrize("name", ["labor", "iris", "car", "sick", "auto-mpg", "cpu.with.vendor"])
def test_pruning_sequence_is_rparts_cp_table(name):
    fit, table = fit_reference(name, "cart", **RPART), reference.expected(name, "rpart")["cptable"]
    subtrees = Subtrees.of(fit.model.tree, name in reference.REGRESSION)
    steps = subtrees.steps()[::-1]
    assert (subtrees.n_leaves(steps[::-1])[::-1] - 1).tolist() == [row["nsplit"] for row in table]
    assert steps[:-1] / subtrees.risk[0] == pytest.approx([row["CP"] for row in table[:-1]], 1e-4)


C50_DEPARTURES = {"anneal": 2, "diabetes": 1, "soybean": 6}
"""The most nodes at which our tree may part from the original's. Any other is identical."""


@pytest.mark.parametrize("name", reference.CLASSIFICATION)
def test_c50_is_the_original_or_near_it(name):
    (X, y), theirs = reference.dataset(name), reference.expected(name, "c50")
    ours = dtcore.C50Classifier().fit(X, y)
    places = reference.differences(ours.model_.node(), theirs["tree"], tolerance=1e-3)
    assert len(places) <= C50_DEPARTURES.get(name, 0)
    assert abs(ours.get_n_leaves() - theirs["n_nonempty_leaves"]) <= 3
    assert np.mean(ours.predict(X) != theirs["predictions"]) <= (0.005 if places else 0)


@pytest.mark.parametrize(
    ("ours", "peer", "slack"),
    [
        (dtcore.C50Classifier(), "c50", 0.005),
        (dtcore.C50Classifier(trials=10), "c50-boost10", 0.005),
        (dtcore.CARTClassifier(), "rpart", 0.005),
        (dtcore.CHAIDClassifier(), "rpart", 0.04),
    ],
    ids=str,
)
@pytest.mark.slow
def test_cross_validated_accuracy_is_near_the_peers(ours, peer, slack):
    theirs = reference.peer_results(peer).loc[reference.LARGE]
    accuracy, leaves = np.mean([reference.cross_validate(ours, n) for n in reference.LARGE], axis=0)
    assert accuracy >= theirs.value.mean() - slack
    if peer.startswith("c50"):
        assert leaves <= 1.1 * theirs.mean_leaves.mean()


@pytest.mark.parametrize("name", [*ALL_CATEGORICAL, "vote", "soybean", "mushroom"])
def test_chaid_merges_as_the_python_package_does(name):
    """At each of its nodes. It leaves groups apart that are pure in one class, where we merge."""
    X, y = reference.dataset(name)
    settings = {"bonferroni": False, "min_samples_leaf": 1, "max_depth": 0}
    learner = fitted(X.assign(**{y.name: y}), "chaid", **settings).learner
    waiting, checked = [(reference.expected(name, "chaid")["tree"], np.arange(len(X)))], 0
    while waiting:
        theirs, rows = waiting.pop()
        if "children" not in theirs:
            continue
        cells = X[theirs["attribute"]].iloc[rows].astype(object)
        for child in theirs["children"]:
            chosen = cells.isin(child["branch"]) | (cells.isna() & (None in child["branch"]))
            waiting.append((child, rows[chosen.to_numpy()]))
        pure = [child["class"] for child in theirs["children"] if not child["errors"]]
        if len(pure) > len(set(pure)):
            continue
        feature = X.columns.get_loc(theirs["attribute"])
        work = ColumnWork(learner.method, learner.cases_of(rows), feature)
        groups = {frozenset(reference.level_names(condition)) for condition in work.conditions}
        assert groups == {frozenset(child["branch"]) for child in theirs["children"]}
        assert outcome(work)[:2] == pytest.approx((theirs["chi2"], theirs["dof"]))
        checked += 1
    assert checked or name == "weather.nominal"


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_cart_splits_as_scikit_learn_does_on_numbers(criterion):
    """Near the root, because nearly pure nodes have ties that scikit-learn settles at random."""
    regression = criterion == "squared_error"
    frame = (workloads.regression if regression else workloads.numeric)(20_000)
    X, y = frame.iloc[:, :-1].astype(np.float32).astype(float), frame.target
    settings = {"criterion": criterion, "min_samples_leaf": 150, "max_depth": 6}
    ours = (dtcore.CARTRegressor if regression else dtcore.CARTClassifier)(prune=False, **settings)
    theirs = (DecisionTreeRegressor if regression else DecisionTreeClassifier)(**settings)
    answers = [getattr(m.fit(X, y), "predict_proba", m.predict)(X) for m in (ours, theirs)]
    assert np.allclose(*answers)
    assert (ours.get_n_leaves(), ours.get_depth()) == (theirs.get_n_leaves(), theirs.get_depth())


def test_pruning_sequence_is_scikit_learns_for_regression():
    frame = workloads.regression(600).astype(np.float32).astype(float)
    tree = fitted(frame, "cart", True, prune=False, min_samples_leaf=10).model.tree
    peer = DecisionTreeRegressor(min_samples_leaf=10)
    alphas = peer.cost_complexity_pruning_path(frame.iloc[:, :-1], frame.target).ccp_alphas
    assert Subtrees.of(tree, True).steps() / len(frame) == pytest.approx(pd.unique(alphas))
