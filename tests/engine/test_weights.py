"""A count is exactly that many rows. A sampling weight moves shares, and adds no evidence."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtcore import edits
from dtcore.data.table import training_table
from dtcore.edits.forcing import preview, thresholds
from dtcore.errors import UserError
from dtcore.explain import as_text, explain, full_worksheet
from dtcore.explain.stability import stability
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.ruleset import RuleSet
from tests.trees import LEARNERS, nodes, random_frame

VARIANTS = [(name, regression, {}) for name, regression in LEARNERS] + [
    ("c4.5", False, {"rules": True}),
    ("c5.0", False, {"rules": True}),
    ("c5.0", False, {"trials": 5}),
    ("c5.0", False, {"winnow": True}),
    ("cart", False, {"size_rule": "1se", "criterion": "entropy"}),
]
each_variant = pytest.mark.parametrize(("algorithm", "regression", "variant"), VARIANTS, ids=str)
each_learner = pytest.mark.parametrize(("algorithm", "regression"), LEARNERS)
seeds = st.integers(0, 10**6)


def table_of(frame, regression=False, **by_row):
    return replace(training_table(frame.iloc[:, :-1], frame.iloc[:, -1], regression), **by_row)


def problem(seed, algorithm, regression, variant):
    rng = np.random.default_rng(seed)
    table = table_of(random_frame(seed, rng.integers(8, 120), regression), regression)
    more = {"min_samples_leaf": int(rng.integers(1, 8))} if rng.random() < 0.5 else {}
    if not regression and rng.random() < 0.25:
        more["costs"] = "balanced"
    return rng, table, options_for(algorithm, regression, **variant, **more)


def assert_same_fit(one, other):
    assert one.notes == other.notes
    for ours, theirs in zip(one.trees, other.trees, strict=True):
        splits = ours.tree.splits, theirs.tree.splits
        for mine, expected in zip(*splits, strict=True):
            assert mine == pytest.approx(expected, abs=1e-5)
        assert ours.tree.stats == pytest.approx(theirs.tree.stats, abs=1e-8)
        assert ours.tree.share == pytest.approx(theirs.tree.share)
    if isinstance(one.model, RuleSet):
        rules = [[*own.model.rules, own.model.default] for own in (one, other)]
        for ours, theirs in zip(*rules, strict=True):
            assert (ours.conditions, ours.label) == (theirs.conditions, theirs.label)
            assert (*ours.counts, ours.confidence) == pytest.approx(
                (*theirs.counts, theirs.confidence)
            )
    if one.curve:
        assert one.curve.validation_error == pytest.approx(other.curve.validation_error)
        assert one.curve.standard_error == pytest.approx(other.curve.standard_error, abs=1e-7)


def assert_same_worksheet(one, other):
    """A figure that lies halfway may be rounded either way."""
    texts = [re.split(r"(\d[\d,]*\.?\d*)", as_text(full_worksheet(why))) for why in (one, other)]
    assert texts[0][::2] == texts[1][::2]
    for ours, theirs in zip(texts[0][1::2], texts[1][1::2], strict=True):
        digits = max(len(text.partition(".")[2]) for text in (ours, theirs))
        gap = float(ours.replace(",", "")) - float(theirs.replace(",", ""))
        assert abs(gap) <= (1.01 * 10.0**-digits if digits else 0)


def counted_and_expanded(rng, table, options):
    counts = rng.integers(0, rng.choice([3, 6, 30]), len(table))
    counts[0] += 1
    if rng.random() < 0.25:
        table = replace(table, weights=rng.uniform(1, 5, len(table)))
    expanded = table.take(rng.permutation(np.arange(len(table)).repeat(counts)))
    return fit(replace(table, counts=counts.astype(float)), options), fit(expanded, options)


@each_variant
@settings(max_examples=8)
@given(seeds)
def test_counts_give_what_the_expanded_table_gives(algorithm, regression, variant, seed):
    counted, expanded = counted_and_expanded(*problem(seed, algorithm, regression, variant))
    assert_same_fit(counted, expanded)
    node = seed % len(counted.trees[0].tree)
    assert_same_worksheet(explain(counted, node), explain(expanded, node))


@each_learner
def test_edits_follow_counts(algorithm, regression):
    table = table_of(random_frame(2, 90, regression), regression)
    fits = counted_and_expanded(np.random.default_rng(1), table, options_for(algorithm, regression))
    steps = [edits.ForceSplit((), "x", cuts=(0.05,)), edits.GrowLevel(()), edits.Regrow(())]
    assert_same_fit(*(edits.replay(own, steps) for own in fits))
    ours, theirs = (thresholds(explain(own).column(0)) for own in fits)
    assert {cut: p.score for cut, p in ours.items()} == {cut: p.score for cut, p in theirs.items()}


@each_variant
def test_a_billion_rows_are_never_laid_out(algorithm, regression, variant):
    frame = pd.DataFrame({"x": [1.0, 1, 2, 2], "flag": list("abab"), "y": [0, 1, 0, 1]})
    frame = pd.concat([frame, frame.assign(y=1 - frame.y)])
    counts = np.where((frame.flag == "a") == (frame.y == 0), 9e8, 1e8)
    table = table_of(frame, regression, counts=counts)
    learned = fit(table, options_for(algorithm, regression, **variant))
    assert learned.trees[0].weights[0] == 4e9
    assert learned.model.predict(table.values).round().tolist() == (frame.flag == "b").tolist()
    assert stability(explain(learned)).wins == [("flag", 50)]


@each_variant
@settings(max_examples=4)
@given(seeds, st.sampled_from([1e-200, 1e-3, 7.0, 1e200]))
def test_the_scale_of_sampling_weights_changes_nothing(algorithm, regression, variant, seed, scale):
    rng, table, options = problem(seed, algorithm, regression, variant)
    weights = rng.choice(rng.lognormal(size=rng.choice([2, 100])), len(table))
    assert_same_fit(*(fit(replace(table, weights=weights * s), options) for s in (1, scale)))
    assert_same_fit(fit(replace(table, weights=weights * 0 + scale), options), fit(table, options))


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_weighted_cart_splits_as_scikit_learn_does(criterion):
    """Minimum sizes count rows there too, whatever they weigh."""
    regression, rng = criterion == "squared_error", np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(2000, 4)).astype(np.float32).astype(float))
    y = X[0] * X[1] + X[2] + rng.normal(size=2000)
    y, weights = y if regression else y > 0, rng.lognormal(0, 1.5, 2000)
    chosen = {"criterion": criterion, "min_samples_leaf": 40, "max_depth": 4}
    table = table_of(X.assign(y=y), regression, weights=weights)
    ours = fit(table, options_for("cart", regression, prune=False, **chosen)).model
    peer = (DecisionTreeRegressor if regression else DecisionTreeClassifier)(**chosen)
    peer.fit(X, y, sample_weight=weights)
    answers = ours.predict(table.values) if regression else ours.predict_proba(table.values)
    assert answers == pytest.approx(getattr(peer, "predict_proba", peer.predict)(X))


@each_learner
def test_one_heavy_row_does_not_fill_a_branch(algorithm, regression):
    frame = random_frame(4, 1000, regression, missing=0)
    weights = np.random.default_rng(0).lognormal(0, 1.3, 1000)
    table = table_of(frame, regression, weights=weights)
    grown = fit(table, options_for(algorithm, regression, min_samples_leaf=10)).growths[0]
    assert len(grown.tree) > 1
    for node in np.flatnonzero(~grown.tree.is_leaf):
        children = range(*grown.tree.first_child[node : node + 2])
        sizes = sorted(len(grown.cases_at(child)) for child in children)
        assert sizes[-2 if algorithm in ("c4.5", "c5.0") else 0] >= 10


@each_learner
def test_weighted_working_ends_in_the_engines_score(algorithm, regression):
    weights = np.random.default_rng(0).lognormal(0, 0.7, 400)
    table = table_of(random_frame(5, 400, regression), regression, weights=weights)
    learned = fit(table, options_for(algorithm, regression))
    for node in (node for node in nodes(learned.model)[:4] if node.split):
        why = explain(learned, node.id)
        assert why.winner.feature == node.split.question.feature
        sections = [s for s in full_worksheet(why, 1) if s.formulas and ":" in s.title]
        assert why.winner.shown in sections[-1].formulas[-1]
        if why.is_test:
            assert f"p = {preview(why.column(why.winner.feature)).score}" in sections[-2].formulas


def test_chaid_tests_each_branchs_effective_rows():
    frame = pd.DataFrame({"side": list("aaaabbbb") * 10, "y": list("PPPQPQQQ") * 10})
    weights = np.tile([1.0, 1, 1, 3, 20, 20, 20, 20], 10)
    why = explain(fit(table_of(frame, weights=weights), options_for("chaid")))
    # Side a has 60² / 120 = 30 effective rows, half of them P. Side b has its 40.
    expected = stats.chi2_contingency([[15, 15], [10, 30]], correction=False).pvalue
    assert 10 ** -why.candidates[0].score == pytest.approx(expected)


@pytest.mark.parametrize("regression", [False, True])
def test_uneven_weights_do_not_make_noise_significant(regression):
    rng, options, splits = np.random.default_rng(0), options_for("chaid", regression), 0
    table = table_of(pd.DataFrame({"x": list("ab") * 200, "y": [0, 1] * 200}), regression)
    for _ in range(200):
        target = rng.normal(size=400) if regression else rng.integers(0, 2, 400).astype(float)
        noise = replace(table, target=target, weights=rng.lognormal(5, 1, 400))
        splits += fit(noise, options).model.n_leaves > 1
    assert 2 <= splits <= 20  # 5% is 10


def test_pruning_is_as_unsure_as_the_effective_rows():
    """Rows of next to no weight add nothing, though they triple the others' share of the mean."""
    table, options = table_of(random_frame(1, 300, missing=0)), options_for("c4.5", max_depth=1)
    padded = replace(table.take(np.arange(900) % 300), weights=np.repeat([1, 1e-6, 1e-6], 300))
    plain, weighted = (fit(own, options).model.tree.history[0] for own in (table, padded))
    for name in "as_leaf", "as_subtree":
        assert weighted[name] / 3 == pytest.approx(plain[name], rel=1e-4)


def test_stability_draws_whole_groups():
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"x": rng.normal(size=12), "z": rng.normal(size=12), "y": [0, 1] * 6})
    table = table_of(people.loc[people.index.repeat(50)])
    tables = table, replace(table, groups=np.arange(12).repeat(50))
    options = options_for("cart", prune=False)
    by_row, by_group = (stability(explain(fit(own, options))) for own in tables)
    assert len(set(by_group.thresholds)) > 2 * len(set(by_row.thresholds))


@pytest.mark.parametrize("role", ["counts", "weights"])
@pytest.mark.parametrize("amounts", [[1, -1], [1, np.nan], [np.inf, 1], [0, 0]], ids=str)
def test_impossible_amounts_are_refused(role, amounts):
    table = table_of(pd.DataFrame({"x": [1, 2], "y": list("ab")}), **{role: np.array(amounts)})
    with pytest.raises(UserError, match=role[:-1]):
        fit(table, options_for("cart"))
