"""What must hold for every algorithm on any table."""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import workloads
from dtcore.data.schema import Kind
from dtcore.engine import grow
from dtcore.explain import as_text, explain, full_worksheet, worksheet
from dtcore.learn import error_pruning
from dtcore.learn.options import CLASSIFIERS, REGRESSORS
from dtcore.model.text import to_text
from dtcore.model.tree import Fate
from tests.trees import LEARNERS, fitted, frames, nodes, random_frame

each_learner = pytest.mark.parametrize(("algorithm", "regression"), LEARNERS)


@st.composite
def problems(draw, algorithm, regression):
    offered = (REGRESSORS if regression else CLASSIFIERS)[algorithm].settings()
    choices = {
        "criterion": st.sampled_from(list(offered["criterion"].choices)),
        "min_samples_leaf": st.integers(1, 4),
        "max_depth": st.sampled_from([None, None, 3]),
        **dict.fromkeys(("prune", "subsets", "winnow"), st.booleans()),
    }
    chosen = {name: draw(values) for name, values in choices.items() if name in offered}
    if not regression:
        chosen["costs"] = draw(st.sampled_from([None, None, "balanced"]))
    return draw(frames(regression)), chosen


@each_learner
@given(st.data())
def test_counts_add_up_and_match_the_rows_routed(algorithm, regression, data):
    frame, options = data.draw(problems(algorithm, regression))
    fit = fitted(frame, algorithm, regression, **options)
    model, tree = fit.model, fit.model.tree
    assert model.weights[0] == pytest.approx(len(frame))
    below = np.bincount(tree.parent[1:], model.weights[1:], len(tree))
    assert below[~tree.is_leaf] == pytest.approx(model.weights[~tree.is_leaf])
    assert model.weights.min() > 0
    assert model.stats_of(fit.table) == pytest.approx(tree.stats, abs=1e-8)
    assert model.depth <= (options["max_depth"] or np.inf)
    if not regression:
        values = fit.table.values.copy()
        values[np.random.default_rng(0).random(values.shape) < 0.3] = np.nan
        values[1, ::3] = -1  # a level that was never seen
        assert model.predict_proba(values).sum(axis=1) == pytest.approx(1)


def assert_coarser(stored, found, node):
    """Each stored branch is one that was found, or several if it is a joined leaf."""
    for levels, child in zip(stored, node.children, strict=True):
        parts = [condition.levels for condition in found if condition.levels & levels]
        assert frozenset().union(*parts) == levels
        assert len(parts) <= 1 or child.fate is Fate.MERGED
    assert sum(map(len, stored)) == sum(len(condition.levels) for condition in found)


@each_learner
@settings(max_examples=15)
@given(st.data())
def test_the_explanations_winner_is_the_stored_split(algorithm, regression, data):
    frame, options = data.draw(problems(algorithm, regression))
    fit = fitted(frame, algorithm, regression, **options)
    for node in nodes(fit.model):
        why = explain(fit, node.id)
        assert why.summary.endswith(".")
        assert "Not split yet" not in why.summary
        if node.split:
            question = node.split.question
            assert why.winner.feature == question.feature
            found, stored = why.column(question.feature).conditions, question.conditions()
            if not question.column.is_numeric:  # the working names only the levels that get here
                held = frozenset().union(*(condition.levels for condition in found))
                stored = tuple(replace(own, levels=own.levels & held) for own in stored)
            if question.column.kind is Kind.NOMINAL and algorithm in ("c4.5", "c5.0"):
                # Pruning may since have added a branch for a level, or joined two like leaves.
                assert_coarser([condition.levels for condition in stored], found, node)
            else:
                assert found == stored


@each_learner
@settings(max_examples=8)
@given(st.data())
def test_worked_arithmetic_ends_in_the_engines_score(algorithm, regression, data):
    frame, options = data.draw(problems(algorithm, regression))
    fit = fitted(frame, algorithm, regression, **options)
    for node in nodes(fit.model)[:4]:
        why = explain(fit, node.id)
        assert "nan" not in as_text(full_worksheet(why))
        for candidate in why.candidates:
            formulas = [f for part in worksheet(why, candidate.feature) for f in part.formulas]
            if formulas and candidate.shown != "–":
                worked = re.sub(r" \(.*", "", formulas[-1].rpartition("= ")[2])
                texts = [text.replace("−", "-") for text in (worked, candidate.shown)]
                if why.is_test and "e" in texts[1]:  # to three digits, however small
                    logs = [float(Decimal(text).log10()) for text in texts]
                    assert logs == pytest.approx([-candidate.score] * 2, abs=0.003)
                else:
                    assert float(texts[0]) == pytest.approx(float(texts[1]), abs=1.1e-4)


@each_learner
@settings(max_examples=20)
@given(st.data())
def test_rescaling_a_column_changes_no_training_prediction(algorithm, regression, data):
    frame, options = data.draw(problems(algorithm, regression))
    factor = data.draw(st.sampled_from([1e-300, 1e-7, 3.0, 1e9, 1e300]))
    plain = fitted(frame, algorithm, regression, **options)
    scaled = fitted(frame.assign(x=frame.x * factor), algorithm, regression, **options)
    predictions = [fit.model.predict(fit.table.values) for fit in (plain, scaled)]
    assert predictions[0] == pytest.approx(predictions[1])


@each_learner
@settings(max_examples=20)
@given(st.data())
def test_shuffling_the_rows_changes_no_split(algorithm, regression, data):
    frame, options = data.draw(problems(algorithm, regression))
    trees = [
        fitted(rows, algorithm, regression, **options).model.tree
        for rows in (frame, frame.sample(frac=1, random_state=1))
    ]
    assert trees[0].asks_the_same(trees[1])


@each_learner
def test_threads_change_nothing(algorithm, regression):
    frame = workloads.mixed(25_000)
    if regression:
        frame["target"] = frame.x1 * frame.i0 + frame.target.cat.codes
    options = {"cp": 1e-4} if algorithm == "cart" else {}
    one, three = (fitted(frame, algorithm, regression, n_jobs=n, **options).model for n in (1, 3))
    assert one.tree.asks_the_same(three.tree)
    assert np.array_equal(one.tree.stats, three.tree.stats)
    assert one.tree.history.tobytes() == three.tree.history.tobytes()


@pytest.mark.parametrize("algorithm", ["c4.5", "c5.0"])
@pytest.mark.parametrize("seed", range(8))
def test_pruning_on_threads_records_the_same_figures(algorithm, seed, monkeypatch):
    monkeypatch.setattr(error_pruning, "_WORTH_THREADS", 0)
    frame = random_frame(seed, 3000)
    one, two = (fitted(frame, algorithm, n_jobs=n).model.tree for n in (1, 2))
    assert one.history.tobytes() == two.history.tobytes()


@each_learner
def test_growing_a_level_in_parts_changes_nothing(algorithm, regression, monkeypatch):
    frame = random_frame(3, 1500, regression)
    whole = to_text(fitted(frame, algorithm, regression).model)
    monkeypatch.setattr(grow, "_CELLS_AT_ONCE", 8)
    assert to_text(fitted(frame, algorithm, regression).model) == whole


@settings(max_examples=10)
@given(frames(), st.sampled_from([None, "balanced"]))
def test_boosted_trees_are_explained_and_vote_to_one(frame, costs):
    fit = fitted(frame, "c5.0", trials=6, costs=costs)
    assert fit.model.predict_proba(fit.table.values).sum(axis=1) == pytest.approx(1)
    for trial, model in enumerate(fit.trees):
        for node in nodes(model):
            if node.split:
                assert explain(fit, node.id, trial).winner.feature == node.split.question.feature
