"""The limit on leaves, sizing by probabilities, and the textbook's tree."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss

from dtcore import CARTClassifier
from dtcore.edits.sizes import Sizes
from dtcore.engine.run import ALONE
from dtcore.explain import as_text, explain, full_worksheet
from dtcore.learn.fitting import fit, learner_for
from dtcore.learn.options import automatic, options_for
from dtcore.model.text import to_text
from tests.trees import ALGORITHMS, LEARNERS, fitted, frames, nodes, random_frame, sample, typed


def own_loss(node):
    if node.model.schema.is_regression:
        return node.stats[2]
    if node.model.costs is None:
        return node.weight - node.stats.max()
    return (node.stats @ node.model.costs).min()


def prunings(node):
    """The leaves and the loss of every pruning."""
    found = {(1, own_loss(node))}
    if not node.is_leaf:
        for parts in product(*map(prunings, node.children)):
            found.add(tuple(map(sum, zip(*parts, strict=True))))
    return found


@pytest.mark.parametrize(("algorithm", "regression"), LEARNERS)
@settings(max_examples=10)
@given(st.data())
def test_the_limit_gives_the_best_of_all_prunings_within_it(algorithm, regression, data):
    frame, most = data.draw(frames(regression))[:70], data.draw(st.integers(1, 8))
    costs = None if regression else data.draw(st.sampled_from([None, "balanced"]))
    given = {"max_depth": 2 if algorithm == "id3" else 3, "costs": costs}
    whole = fitted(frame, algorithm, regression, **given).model
    cut = fitted(frame, algorithm, regression, max_leaves=most, **given).model
    assert cut.n_leaves <= most
    if whole.n_leaves <= most:
        assert to_text(cut) == to_text(whole)
    else:
        best = min(loss for leaves, loss in prunings(whole.node()) if leaves <= most)
        loss = sum(own_loss(node) for node in nodes(cut) if node.is_leaf)
        assert loss == pytest.approx(best, abs=1e-4)


def pockets(rows=4000):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.integers(0, 10, rows), "noise": rng.normal(size=rows)})
    return frame.assign(
        y=np.where(rng.random(rows) < np.where(frame.age == 9, 0.2, 0.03), "Y", "N")
    )


def test_probabilities_keep_a_pocket_that_errors_drop():
    frame = pockets()
    X, y = frame[["age", "noise"]], frame.y
    assert CARTClassifier().fit(X, y).get_n_leaves() == 1
    model = CARTClassifier(size_by="probabilities").fit(X, y)
    assert set(model.predict(X)) == {"N"}
    shares = (y == "Y").groupby(frame.age == 9).transform("mean")
    assert model.predict_proba(X)[:, 1] == pytest.approx(shares)


def test_an_algorithm_that_never_prunes_keeps_its_pocket_within_a_limit():
    cut = fitted(pockets(), "id3", bins=10, max_leaves=10).model
    assert (cut.node().split.question.column.name, cut.n_leaves) == ("age", 10)


def test_the_curve_is_the_brier_score_of_each_folds_own_tree():
    frame = sample("credit-g.csv")[:300]
    first = fitted(frame, "auto")
    curve, table = first.curve, first.table
    assert curve.chosen_leaves == first.model.n_leaves
    assert f"chose {first.model.n_leaves} leaves, of at most 32," in curve.sentence
    assert curve.training_error[curve.chosen] == pytest.approx(
        brier_score_loss(table.labels, first.model.predict_proba(table.values)[:, 1])
    )
    for size in (1, 3, 8):
        chances = np.empty(len(table))
        for kept, held in first.learner.folds:
            model = fit(kept.of(table), replace(first.options, prune=False, max_leaves=size)).model
            chances[held.rows] = model.predict_proba(held.of(table).values)[:, 1]
        error = curve.validation_error[curve.n_leaves == size]
        assert error == pytest.approx([brier_score_loss(table.labels, chances)], rel=0.01)


@pytest.mark.parametrize("regression", [False, True])
def test_automatic_takes_counts_as_rows_and_weights_in_any_unit(regression):
    table = fitted(random_frame(3, 300, regression), "cart", regression, max_depth=0).table
    amounts, options = np.random.default_rng(0).integers(1, 7, len(table)), automatic(regression)
    counted = fit(replace(table, counts=amounts * 1.0), options)
    laid_out = fit(table.take(np.arange(len(table)).repeat(amounts)), options)
    assert counted.model.tree.asks_the_same(laid_out.model.tree)
    np.testing.assert_allclose(counted.model.tree.stats, laid_out.model.tree.stats, atol=1e-9)
    assert counted.curve.validation_error == pytest.approx(laid_out.curve.validation_error)
    one, other = (fit(replace(table, weights=amounts * unit), options) for unit in (1.0, 1024.0))
    assert to_text(one.model) == to_text(other.model) != to_text(fit(table, options).model)


def test_automatic_does_not_learn_people_by_heart_when_it_knows_their_groups():
    rng, person = np.random.default_rng(0), np.arange(60).repeat(8)
    frame = pd.DataFrame({"height": rng.normal(size=60), "y": rng.choice(["a", "b"], 60)})
    naive = fitted(frame.iloc[person], "auto")
    grouped = fit(replace(naive.table, groups=person), naive.options)
    assert grouped.model.n_leaves < 4 < 15 < naive.model.n_leaves


def test_the_ladder_shares_one_cross_validation_and_gives_the_trees_of_its_settings():
    table = fitted(sample("vote.csv"), "auto").table
    learner = learner_for(table, options_for("cart", size_by="probabilities"))
    ladder = learner.ladder(ALONE)[::4]
    for options, model in zip(ladder, learner.trees_for(ALONE, ladder), strict=True):
        assert to_text(model) == to_text(fit(table, options).model)


def test_a_leaf_says_what_settled_the_size():
    first = fitted(pockets(), "auto")
    assert explain(first, 1).summary.endswith(
        "cross-validation chose 2 leaves, and the best tree of that size goes without it."
    )
    assert "Log loss" in as_text(explain(first, 1).history)
    assert len(Sizes(first).leaves) > 10
    grown = fitted(pockets(), "auto", prune=False, max_leaves=None)
    reasons = {explain(grown, node.id).summary for node in nodes(grown.model) if node.is_leaf}
    assert any(reason.endswith("needs 12 in a branch.") for reason in reasons)
    assert "“Leaves, at most” is 1" in explain(fitted(pockets(), "auto", max_leaves=1)).summary
    capped = fitted(sample("vote.csv"), "c4.5", max_leaves=2)
    assert any("“Leaves, at most” is 2" in explain(capped, leaf).summary for leaf in (1, 2))


def test_the_limit_is_not_for_rules_or_boosting():
    for kind in ({"rules": True}, {"trials": 3}):
        limited = fitted(sample("vote.csv"), "c5.0", max_leaves=2, **kind)
        assert not limited.options.has_effect("max_leaves")
        assert to_text(limited.model) == to_text(fitted(sample("vote.csv"), "c5.0", **kind).model)
        assert any("has no effect" in note for note in limited.notes)


TAX_RETURNS = pd.DataFrame(
    {
        "Refund": list("YNNYNNYNNN"),
        "Marital": list("SMSMDMDSMS"),
        "Income": [125, 100, 70, 120, 95, 60, 220, 85, 75, 90],
        "Cheat": list("NNNNYNNYNY"),
    }
)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_textbooks_tree_fits_a_homework_table(algorithm):
    usual = fitted(TAX_RETURNS, algorithm, max_leaves=2)
    options = usual.options.textbook()
    grown = fit(usual.table, options)
    assert options.textbook() == options
    assert np.array_equal(grown.model.predict(usual.table.values), usual.table.labels)
    assert "enalty" not in as_text(full_worksheet(explain(grown), 3))


def test_large_scores_have_no_decimals():
    why = explain(fitted(typed("x,y", ("1,0", 5), ("2,100001", 5)), "cart", regression=True))
    assert why.summary == "x has the highest variance reduction, 2,500,050,000."


def test_surrogates_are_shown_only_where_values_are_missing():
    frame = sample("iris.csv")
    assert "Surrogate" not in as_text(explain(fitted(frame, "cart")).history)
    frame.iloc[0, 0] = np.nan
    assert "Surrogate" in as_text(explain(fitted(frame, "cart")).history)
