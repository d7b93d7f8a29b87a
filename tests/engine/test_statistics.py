"""Searches and tests against SciPy and against brute force."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from dtcore.data.splitting import Splitter
from dtcore.engine.significance import log_bonferroni, log_p_value
from dtcore.explain import as_text, explain, worksheet
from dtcore.explain.significance_working import outcome
from dtcore.learn.cost_complexity import Subtrees
from tests.trees import fitted, frames, random_frame, typed


@given(frames(), st.sampled_from(["pearson", "likelihood_ratio"]))
def test_chi_square_is_scipys(frame, criterion):
    why = explain(fitted(frame, "chaid", criterion=criterion, bonferroni=False))
    for candidate in why.candidates:
        work = why.column(candidate.feature)
        if work.splits is not None:
            table = work.branches.sums
            power = "pearson" if criterion == "pearson" else "log-likelihood"
            theirs = stats.chi2_contingency(table, correction=False, lambda_=power)
            assert outcome(work)[:2] == pytest.approx((theirs.statistic, theirs.dof), abs=1e-9)
            assert 10**-candidate.score == pytest.approx(theirs.pvalue)


@given(st.integers(0, 1000))
def test_f_is_scipys(seed):
    fit = fitted(random_frame(seed, 80, regression=True), "chaid", True, bonferroni=False)
    why = explain(fit)
    for candidate in why.candidates:
        work = why.column(candidate.feature)
        groups = [fit.table.target[c.holds(fit.table.values)] for c in work.conditions]
        theirs = stats.f_oneway(*groups)
        assert outcome(work)[0] == pytest.approx(theirs.statistic)
        assert 10**-candidate.score == pytest.approx(theirs.pvalue)


def test_p_values_far_below_the_smallest_float():
    x = np.array([1400.0, 1e4, 1e6])
    assert log_p_value(x, np.ones(3)) == pytest.approx(np.log(2) + special.log_ndtr(-np.sqrt(x)))
    assert log_p_value(x, np.full(3, 2.0)) == pytest.approx(-x / 2)
    within = np.full(3, 1e6)
    assert log_p_value(x, np.full(3, 2.0), within) == pytest.approx(-5e5 * np.log1p(2 * x / 1e6))
    peak = stats.chi2.logpdf(9e3, 3e3)
    area = integrate.quad(lambda t: np.exp(stats.chi2.logpdf(t, 3e3) - peak), 9e3, 1e4)[0]
    assert log_p_value(np.array([9e3]), np.array([3e3]))[0] == pytest.approx(peak + np.log(area))


def test_columns_still_rank_at_a_million_rows():
    rng = np.random.default_rng(0)
    y = rng.random(1_000_000) < 0.5
    noise = {"weak": 0.3, "strong": 0.1, "middling": 0.2}
    frame = pd.DataFrame({name: y ^ (rng.random(len(y)) < p) for name, p in noise.items()})
    why = explain(fitted(frame.assign(y=y), "chaid", max_depth=1))
    assert [c.name for c in why.candidates] == ["strong", "middling", "weak"]
    assert "e−" in why.winner.shown


@pytest.mark.parametrize("c", range(3, 7))
def test_bonferroni_factors_count_the_groupings(c):
    def in_runs(groups):
        return sum(a != b for a, b in pairwise(groups)) == len(set(groups)) - 1

    for r in range(2, c + 1):
        onto = [g for g in product(range(r), repeat=c) if list(dict.fromkeys(g)) == list(range(r))]
        counts = [len(onto), sum(map(in_runs, onto)), sum(in_runs(g[:-1]) for g in onto)]
        kinds = np.array([False, True, True]), np.array([False, False, True])
        assert np.exp(log_bonferroni(np.full(3, c), np.full(3, r), *kinds)) == pytest.approx(counts)


def test_ordered_levels_merge_only_with_neighbours_and_missing_floats():
    frame = typed("x,y", ("1,A", 20), ("2,B", 20), ("3,A", 20), ("4,A", 20), (",B", 20))
    why = explain(fitted(frame, "chaid"))
    assert [c.label() for c, _ in why.node.branches] == ["≤ 1", "> 1, ≤ 2 or missing", "> 2"]
    text = as_text(worksheet(why, 0))
    assert "C(3, 1) + 3 × C(3, 2) = 12" in text
    assert "missing" in text.partition("Merging values")[2].partition("Counts")[0]


@given(st.integers(0, 1000), st.integers(3, 8), st.integers(0, 4))
def test_carts_two_sets_are_the_best_of_all(seed, n_levels, n_classes):
    rng, regression = np.random.default_rng(seed), n_classes < 2
    g = rng.integers(n_levels, size=90)
    y = rng.normal(size=90) if regression else rng.integers(n_classes, size=90)
    outcomes = y[:, None] if regression else np.eye(n_classes)[y]  # Gini is their variance

    def impurity(rows):
        return rows.sum() * outcomes[rows].var(axis=0).sum() if rows.any() else 0

    sets = (np.array(bits)[g] for bits in product([False, True], repeat=n_levels))
    best = min(impurity(left) + impurity(~left) for left in sets)
    why = explain(
        fitted(pd.DataFrame({"g": g.astype(str), "y": y}), "cart", regression, prune=False)
    )
    assert why.winner.score * 90 == pytest.approx(impurity(g >= 0) - best)


@pytest.mark.parametrize("algorithm", ["cart", "c5.0", "chaid"])
def test_hundreds_of_levels_with_many_classes_are_grouped_well(algorithm):
    rng = np.random.default_rng(0)
    g = rng.integers(200, size=6000)
    y = np.where(rng.random(6000) < 0.9, g % 6, rng.integers(6, size=6000))
    fit = fitted(pd.DataFrame({"g": g.astype(str), "y": y}), algorithm)
    assert (fit.model.predict(fit.table.values) == g % 6).mean() > 0.97


@pytest.mark.parametrize("regression", [False, True])
def test_the_size_curve_is_what_refitting_each_fold_gives(regression):
    frame = random_frame(2, 120, regression)
    fit = fitted(frame, "cart", regression)
    curve, learner, folds = fit.curve, fit.learner, np.empty(len(fit.table), int)
    for fold, deal in enumerate(Splitter.by_content(fit.table).folds(10, np.random.default_rng(0))):
        folds[deal.held.rows] = fold
    for step in range(0, len(curve.cp) - 1, len(curve.cp) // 4):
        losses = []
        for fold in range(10):
            kept, held = frame[folds != fold], fit.table.take(np.flatnonzero(folds == fold))
            trial = fitted(kept, "cart", regression, prune=False).model
            price = curve.cp[step] * learner.root_risk * len(kept) / len(frame)
            pruned = type(trial)(trial.schema, Subtrees.of(trial.tree, regression).pruned(price))
            off = pruned.predict(held.values) - held.target
            losses += list(off**2 if regression else off != 0)
        assert curve.validation_error[step] == pytest.approx(np.mean(losses))
        assert curve.standard_error[step] == pytest.approx(np.std(losses) / np.sqrt(len(frame)))
    assert curve.validation_error[curve.chosen] == curve.validation_error.min()
    assert fit.model.n_leaves == curve.n_leaves[curve.chosen]
    smaller = fitted(frame, "cart", regression, size_rule="1se")
    bar = curve.validation_error[curve.chosen] + curve.standard_error[curve.chosen]
    assert smaller.model.n_leaves == curve.n_leaves[curve.validation_error <= bar].min()
