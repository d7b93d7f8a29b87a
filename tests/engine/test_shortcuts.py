"""The engine passes over work that cannot matter. Here the work is done, to see that it did not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtcore.engine.grow import grow
from dtcore.engine.run import ALONE
from dtcore.explain import explain
from tests.trees import ALGORITHMS, fitted, frames, nodes, random_frame


@st.composite
def long_tables(draw, regression=False):
    """Large enough for whole blocks of rows to be skipped, with rare classes and many levels."""
    seed, rows = draw(st.integers(0, 10**6)), draw(st.sampled_from([70, 600, 2500, 9000]))
    frame, rng = random_frame(seed, rows, regression), np.random.default_rng(seed)
    frame.insert(0, "noise", rng.normal(size=rows))
    frame.insert(3, "echo", frame.x + rng.normal(0, 2, rows).round(1))
    frame.insert(4, "town", pd.Categorical(rng.integers(0, 12, rows)))
    if not regression:
        rare = rng.choice(list("TUVWXY")[: draw(st.integers(1, 6))], rows)
        frame["y"] = frame.y.where(rng.random(rows) < draw(st.sampled_from([0.1, 0.97])), rare)
    return frame


LEARNERS = [("cart", False, "gini"), ("cart", False, "entropy"), ("cart", True, "squared_error")]


@pytest.mark.parametrize(
    ("algorithm", "regression", "criterion"), [*LEARNERS, ("c5.0", False, "gain_ratio")]
)
@settings(max_examples=10)
@given(st.data())
def test_growth_without_shortcuts_is_the_same(algorithm, regression, criterion, data):
    frame, least = data.draw(long_tables(regression)), data.draw(st.integers(1, 5))
    options = {"criterion": criterion, "prune": False, "min_samples_leaf": least}
    growth = fitted(frame, algorithm, regression, **options).growths[0]
    plain = grow(ALONE, replace(growth.method, shortcuts=None), growth.roots, [])
    assert plain.asks_the_same(growth.tree)


@pytest.mark.parametrize(("algorithm", "regression", "criterion"), LEARNERS)
@settings(max_examples=15)
@given(st.data())
def test_a_columns_best_cut_is_the_best_of_all_its_cuts(algorithm, regression, criterion, data):
    costs = {} if regression else {"costs": data.draw(st.sampled_from([None, "balanced"]))}
    frame, options = data.draw(long_tables(regression)), {"criterion": criterion, **costs}
    fit = fitted(frame, algorithm, regression, prune=False, max_depth=2, **options)
    for node in nodes(fit.model):
        why = explain(fit, node.id)
        for feature in fit.learner.method.cuts.columns if why.candidates else ():
            profile = why.column(feature).profile
            if profile and profile.chosen is not None:
                best = profile.gain[profile.allowed].max()
                assert profile.gain[profile.chosen] == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("offset", [0, 1e12])
@pytest.mark.parametrize("least", [1, 3])
def test_screening_columns_loses_no_cut_to_ties_minimums_or_a_large_mean(offset, least):
    rng = np.random.default_rng(least)
    frame = pd.DataFrame({f"c{j}": rng.normal(size=400).round(j % 3) for j in range(7)})
    frame["y"] = (frame.c5 + rng.normal(size=400)).round(1) + offset
    growth = fitted(frame, "cart", True, prune=False, min_samples_leaf=least).growths[0]
    plain = grow(ALONE, replace(growth.method, shortcuts=None), growth.roots, [])
    assert plain.asks_the_same(growth.tree)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@settings(max_examples=10)
@given(frames())
def test_growth_sends_each_case_where_the_stored_split_does(algorithm, frame):
    growth = fitted(frame, algorithm).growths[0]
    for node, stats in enumerate(growth.tree.stats):
        assert growth.cases_at(node).stats[0] == pytest.approx(stats)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_scores_that_growth_keeps_are_those_of_a_fresh_search(algorithm):
    frame = random_frame(3, 900)
    kept, fresh = (fitted(frame, algorithm, keep=keep) for keep in (True, False))
    assert kept.model.tree.asks_the_same(fresh.model.tree)
    pairs = [(explain(kept, n.id), explain(fresh, n.id)) for n in nodes(kept.model)[:40]]
    assert sum(why.is_on_record for why, _ in pairs) > 1
    for why, again in pairs:
        assert (why.candidates, why.bar, why.summary) == (
            again.candidates,
            again.bar,
            again.summary,
        )


@settings(max_examples=10)
@given(long_tables())
def test_numeric_surrogates_agree_as_well_as_any_cut(frame):
    frame = frame[["noise", "x", "echo", "n", "y"]]
    fit = fitted(frame, "cart", prune=False, max_depth=3)
    for node in (node for node in nodes(fit.model) if node.split):
        question = node.split.question
        values = fit.table.values[:, fit.learner.cases_at(fit.model.tree, node.id).rows]
        values = values[:, ~np.isnan(values[question.feature])]
        goes_left = values[question.feature] <= question.keys[0]
        expected = {}
        for feature in set(range(4)) - {question.feature}:
            counts = pd.crosstab(values[feature], goes_left).reindex(columns=[True, False])
            below = counts.fillna(0).cumsum().to_numpy()
            above = below[-1:] - below
            agree = np.maximum(below[:, 0] + above[:, 1], below[:, 1] + above[:, 0])
            best = agree[np.minimum(below.sum(axis=1), above.sum(axis=1)) >= 2].max(initial=0)
            if best > max(goes_left.sum(), (~goes_left).sum()):
                expected[feature] = pytest.approx(best / len(goes_left))
        assert {other.feature: other.agreement for other in node.split.surrogates} == expected
