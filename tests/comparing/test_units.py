"""Results on rows with counts, sampling weights, groups and times."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from benchmarks.verdicts import BY_ID, marked, panel
from dtcore.compare import tables
from dtcore.compare.cross_validation import cross_validate
from dtcore.compare.curves import learning_curve, size_curve
from dtcore.compare.differences import importances
from dtcore.compare.folds import Folds
from dtcore.compare.held_out import compare
from dtcore.compare.search import find_good_tree
from dtcore.data.holdout import NO_ROLES, Holdout, prepare
from dtcore.data.roles import Roles
from dtcore.errors import UserError
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.results.headline import headline
from dtcore.rule_tables import RuleReport
from dtcore.rules import RuleBook
from tests.comparing.helpers import field, split
from tests.trees import random_frame

both_tasks = pytest.mark.parametrize("regression", [False, True])


def trained(regression, n=300):
    data = split(random_frame(3, n, regression), regression=regression)
    lineup = field("cart", "chaid", regression=regression)
    return data, [replace(c, fitted=fit(data.train, c.options)) for c in lineup]


def figures(comparison):
    scores = [comparison.baseline, *(outcome.scores for outcome in comparison.outcomes)]
    ends = [end for each in scores for end in (each.test, *each.interval)]
    return [*ends, *(pair.p_value for pair in comparison.verdict.pairs)]


def rule_reports(data, *tests):
    for settings in ({}, {"rules": True}):
        book = RuleBook(fit(data.train, options_for("c4.5", **settings)).model)
        yield [RuleReport(book, test, data.train) for test in tests]


@both_tasks
@pytest.mark.parametrize("most", [4, 60])
def test_counted_test_rows_give_the_figures_of_the_expanded_ones(regression, most):
    data, lineup = trained(regression)
    counts = np.random.default_rng(0).integers(1, most, len(data.test))
    tests = (
        replace(data.test, counts=counts * 1.0),
        data.test.take(np.arange(len(counts)).repeat(counts)),
    )
    ours, theirs = (compare(data.train, test, lineup) for test in tests)
    assert figures(ours) == pytest.approx(figures(theirs), rel=1e-6, abs=0)
    assert tables.main_table(ours) == tables.main_table(theirs)
    assert importances(ours) == pytest.approx(importances(theirs))
    assert headline(lineup[0].fitted, tests[0]) == headline(lineup[0].fitted, tests[1])
    assert "as many rows as its count" in ours.verdict.method
    if not regression:
        assert ours.rankings(0)["CART"].auc == pytest.approx(theirs.rankings(0)["CART"].auc)
        for counted, expanded in rule_reports(data, *tests):
            pd.testing.assert_frame_equal(counted.frame(), expanded.frame())
            pd.testing.assert_frame_equal(counted.class_frame(), expanded.class_frame())


@both_tasks
def test_weights_change_the_figures_and_their_scale_adds_no_evidence(regression):
    data, lineup = trained(regression)
    weights, truth = np.random.default_rng(0).lognormal(size=len(data.test)), data.test.target
    ours, scaled = (
        compare(data.train, replace(data.test, weights=weights * unit), lineup) for unit in (1, 1e6)
    )
    assert figures(ours) == pytest.approx(figures(scaled))
    assert "weights do not count as more rows" in ours.verdict.method
    scores = ours.outcomes[0].scores
    peers = {"accuracy": metrics.accuracy_score, "kappa": metrics.cohen_kappa_score}
    if regression:
        peers = {"mae": metrics.mean_absolute_error, "r2": metrics.r2_score}
    for name, peer in peers.items():
        theirs = peer(truth, scores.predicted, sample_weight=weights)
        assert getattr(scores.figures, name) == pytest.approx(theirs)
    assert headline(lineup[0].fitted, ours.test)[0].value == ours.measure.text(scores.test)
    if not regression:
        kish, z = weights.sum() ** 2 / (weights**2).sum(), stats.norm.ppf(0.975)
        for end in scores.interval:  # Wilson's ends are z standard errors from the share
            assert abs(end - scores.test) == pytest.approx(z * np.sqrt(end * (1 - end) / kish))


@both_tasks
def test_repeating_each_person_adds_no_evidence(regression):
    data, lineup = trained(regression)
    people = np.arange(len(data.test)).repeat(7)
    repeated = replace(data.test.take(people), groups=people)
    once, often = (compare(data.train, test, lineup) for test in (data.test, repeated))
    assert figures(often) == pytest.approx(figures(once), abs=0.02 * (not regression) + 1e-9)
    assert often.outcomes[0].scores.interval == pytest.approx(once.outcomes[0].scores.interval)
    assert "630 test rows in 90 groups" in often.verdict.method
    for single, grouped in () if regression else rule_reports(data, data.test, repeated):
        assert grouped.in_test.covered == pytest.approx(7 * single.in_test.covered)
        assert (grouped.in_test.effective[single.in_test.covered > 0] <= 90).all()
        if not len(single.book.nodes):  # a rule set covers whole rows
            theirs = np.array(single.in_test.interval)
            assert np.array(grouped.in_test.interval) == pytest.approx(theirs, nan_ok=True)


def test_groups_of_unrelated_rows_keep_their_evidence():
    data, lineup = trained(False, 3000)
    grouped = replace(data.test, groups=np.arange(len(data.test)) // 5)
    rows, groups = (compare(data.train, test, lineup) for test in (data.test, grouped))
    ours, theirs = (np.ptp(found.outcomes[0].scores.interval) for found in (groups, rows))
    assert theirs <= ours * (1 + 1e-9) < 1.2 * theirs


def test_a_few_groups_are_too_few_however_many_rows():
    data, lineup = trained(False)
    found = compare(data.train, replace(data.test, groups=np.arange(90) % 4), lineup)
    assert found.verdict.sentence == "No clear winner: 4 test groups are too few to judge by."


def test_false_winners_on_repeated_people_are_rare_only_if_people_are_counted():
    grouped, by_rows = (
        marked("", 700, panel, roles).winners(40, False) for roles in (BY_ID, NO_ROLES)
    )
    assert len(grouped) <= stats.binom.isf(0.025, 40, 0.05) < len(by_rows)


@pytest.mark.parametrize(
    ("marks", "text"),
    [
        ({"groups": np.arange(210) % 3}, "3 × 3-fold grouped cross-validation"),
        ({"times": np.arange(210.0)}, "5-fold forward cross-validation"),
        ({"times": np.arange(210.0) % 4}, "3-fold forward cross-validation"),
    ],
)
def test_every_use_of_folds_takes_those_that_the_table_can_fill(marks, text):
    data, lineup = trained(True)
    table, options = replace(data.train, **marks), lineup[1].options
    crossed = cross_validate(table, lineup, Folds(5, 3))
    assert str(crossed.folds) == text
    assert crossed.scores.shape == (2, len([*crossed.folds.partitions(table)]))
    folds = Folds(5)
    whole = crossed.scores[1, : crossed.folds.n_folds].mean()
    assert learning_curve(table, options, folds).validation[-1] == pytest.approx(whole)
    assert size_curve(table, options, folds).validation[-1] == pytest.approx(whole)
    assert find_good_tree(table, folds=folds).folds.n_folds == crossed.folds.n_folds


@pytest.mark.parametrize("marks", [{"groups": np.zeros(210, int)}, {"times": np.zeros(210)}])
def test_one_group_or_one_time_fills_no_folds(marks):
    data, lineup = trained(False)
    table = replace(data.train, **marks)
    with pytest.raises(UserError, match=r"too few .* to cross-validate"):
        cross_validate(table, lineup)
    assert "too few to cross-validate" in fit(table, options_for("cart")).notes[-1]


def test_copies_of_training_rows_are_scored_apart_and_a_giveaway_is_named():
    frame = pd.DataFrame({"x": np.arange(60.0), "y": np.arange(60) % 3 == 0})
    second = pd.concat([frame[:10], frame[:20].assign(x=lambda f: f.x + 0.9)])
    roles = Roles(copies=("x", "y"))
    data = prepare(frame, "y", ["x"], Holdout("file"), test_frame=second, roles=roles)
    lineup = field("cart", "c4.5", prune=False, min_samples_leaf=1)
    found = compare(data.train, data.test, lineup, copies=data.copies, leaks=["x"])
    own = found.outcomes[0]
    assert (own.scores.copies, own.scores.test) == pytest.approx(
        (1, 7 / 20)
    )  # x = 1.9, 4.9, ... 19.9
    assert str(headline(own.fit, data.test, copies=data.copies)[1]) == (
        "100.0% accuracy on 10 copies of training rows (not counted)"
    )
    assert found.verdict.sentence.endswith("x alone all but gives the answer.")


@both_tasks
def test_a_counted_table_gets_the_cross_validation_of_the_expanded_one(regression):
    table = split(random_frame(3, 40, regression, missing=0), regression=regression).train
    counts = np.random.default_rng(0).integers(1, 6, len(table))
    expanded = table.take(np.arange(len(table)).repeat(counts))
    lineup, folds = field("cart", "chaid", regression=regression), Folds(3)
    ours = cross_validate(replace(table, counts=counts * 1.0), lineup, folds)
    theirs = cross_validate(expanded, lineup, folds)
    assert ours.scores == pytest.approx(theirs.scores)
    assert ours.verdict.sentence == theirs.verdict.sentence
