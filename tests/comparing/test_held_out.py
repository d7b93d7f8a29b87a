"""Every held-out figure, against counting by hand."""

from dataclasses import replace
from math import comb, exp, isnan, sqrt
from statistics import NormalDist, fmean, stdev

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dtcore import C45Classifier, ID3Classifier
from dtcore.compare import tables
from dtcore.compare.contenders import Contender, contenders
from dtcore.compare.held_out import always_holding_out, compare
from dtcore.data.encoding import categorical_column
from dtcore.data.holdout import Holdout
from dtcore.data.schema import Schema
from dtcore.data.table import Table
from dtcore.edits import Resize, apply
from dtcore.errors import UserError
from dtcore.learn.options import options_for
from dtcore.results import metrics
from dtcore.results.gains import Gains
from dtcore.results.headline import headline
from tests.comparing.helpers import compared, field, split
from tests.trees import sample, typed

COSTS = (("bad", "good", 5.0),)


def test_a_class_that_is_never_predicted():
    training = [("u,A", 4), ("v,B", 4), ("u,C", 1)]
    frame = typed("x,y", *training, ("u,A", 2), ("v,B", 2), ("u,C", 1))
    comparison = compared(split(frame, last=5))
    for outcome in comparison.outcomes:
        assert outcome.scores.test == pytest.approx(0.8)
        assert outcome.scores.figures.counts.tolist() == [[2, 0, 0], [0, 2, 0], [1, 0, 0]]
        assert tables.class_table(outcome.scores.figures)[1:] == [
            ["A", "2", "0.667", "1.000", "0.800"],
            ["B", "2", "1.000", "1.000", "1.000"],
            ["C", "1", "–", "0.000", "0.000"],
        ]


@pytest.mark.parametrize(("costs", "score"), [(None, 0.75), ((("A", "B", 3.0),), 0.25)])
def test_a_class_that_only_the_test_rows_have_is_an_error(costs, score):
    frame = typed("x,y", ("u,A", 4), ("v,B", 4), ("u,A", 2), ("v,B", 1), ("v,new", 1))
    comparison = compared(split(frame, last=4), costs=costs)
    outcome = comparison.outcomes[0]
    assert outcome.scores.test == pytest.approx(score)
    assert comparison.test.schema.classes[-1] == "new"
    assert outcome.scores.figures.counts[-1].tolist() == [0, 1, 0]


def labelled(labels):
    target = categorical_column(pd.Series(list("abcd"), name="y"))
    return Table(Schema((), target), np.empty((0, len(labels))), np.array(labels, float))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=40))
def test_class_figures_equal_their_definitions(pairs):
    truth, said = map(list, zip(*pairs, strict=True))
    figures, n = metrics.Confusion.of(labelled(truth), np.array(said)), len(pairs)
    right = [pairs.count((k, k)) for k in range(4)]
    chance = sum(truth.count(k) * said.count(k) for k in range(4)) / n**2

    def share(part, whole):
        return pytest.approx(part / whole if whole else np.nan, nan_ok=True)

    assert figures.counts.tolist() == [[pairs.count((t, s)) for s in range(4)] for t in range(4)]
    assert figures.accuracy == share(sum(right), n)
    assert figures.balanced_accuracy == pytest.approx(
        fmean(right[k] / truth.count(k) for k in set(truth))
    )
    assert figures.kappa == share(sum(right) / n - chance, 1 - chance)
    for k in range(4):
        assert figures.precision[k] == share(right[k], said.count(k))
        assert figures.recall[k] == share(right[k], truth.count(k))
        assert figures.f1[k] == share(2 * right[k], truth.count(k) + said.count(k))


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=1, max_size=30))
def test_roc_and_lift_equal_their_definitions(rows):
    is_class, scores = map(np.array, zip(*rows, strict=True))
    ranking = Gains.by(scores / 5, labelled(is_class), 1)
    assert (ranking is None) == (not is_class.any())
    if is_class.all() or not is_class.any():
        return
    duels = [(a > b) + (a == b) / 2 for a in scores[is_class] for b in scores[~is_class]]
    assert ranking.auc == pytest.approx(fmean(duels))
    taken = [scores >= cut for cut in sorted(set(scores), reverse=True)]
    assert ranking.share_of_others[1:] == pytest.approx([top[~is_class].mean() for top in taken])
    assert ranking.share_of_rows[1:] == pytest.approx([top.mean() for top in taken])
    lifts = [is_class[top].mean() / is_class.mean() for top in taken]
    assert ranking.lift_at(ranking.share_of_rows[1:]) == pytest.approx(lifts)


def test_credit_scores_interval_and_p_value_equal_those_of_the_estimators_by_hand():
    frame = sample("credit-g.csv")
    data = split(frame)
    comparison = compared(data)
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    train, test, rights = data.train_rows, data.test_rows, []
    for outcome, kind in zip(comparison.outcomes, (ID3Classifier, C45Classifier), strict=True):
        model = kind().fit(X.iloc[train], y.iloc[train])
        right = (model.predict(X) == y).to_numpy()
        p, n, z = right[test].mean(), len(test), NormalDist().inv_cdf(0.975)
        reach = z * sqrt(p * (1 - p) / n + z**2 / 4 / n**2)
        wilson = [(p + z**2 / 2 / n + side * reach) / (1 + z**2 / n) for side in (-1, 1)]
        assert (outcome.scores.training, outcome.scores.test) == pytest.approx(
            (right[train].mean(), p)
        )
        assert outcome.scores.interval == pytest.approx(wilson)
        line = next(line for line in tables.main_table(comparison) if line[0] == outcome.name)
        assert line[1] == f"{p:.1%}" == headline(outcome.fit, data.test)[0].value
        assert line[5:7] == [str(model.get_n_leaves()), str(model.get_depth())]
        rights.append(right[test])
    only = int((rights[0] & ~rights[1]).sum()), int((rights[1] & ~rights[0]).sum())
    tail = sum(comb(sum(only), k) for k in range(min(only) + 1)) / 2 ** sum(only)
    assert comparison.verdict.pairs[0].p_value == pytest.approx(2 * tail)
    assert comparison.baseline.test == pytest.approx(0.7)
    assert comparison.verdict.sentence == (
        "No clear winner; C4.5 does it with a fifth of the leaves, "
        "but neither clearly beats always answering “good” (70.0%)."
    )


def test_with_costs_the_cheapest_wins_and_the_baseline_is_the_cheapest_answer():
    comparison = compared(split(sample("credit-g.csv")), costs=COSTS)
    bad, good = map(comparison.test.schema.classes.index, ("bad", "good"))
    for outcome in comparison.outcomes:
        counts = outcome.scores.figures.counts
        assert outcome.scores.test == pytest.approx(
            (5 * counts[bad, good] + counts[good, bad]) / 300
        )
    head, *_, baseline = tables.main_table(comparison)
    assert head[1] == "Test expected cost"
    assert baseline[:2] == ["Baseline: always answering “bad”", "0.700"]


def test_regression_figures_equal_their_definitions():
    data = split(sample("cpu.with.vendor.csv"), regression=True)
    comparison, truth = compared(data, ("cart", "chaid")), data.test.target
    assert comparison.baseline.predicted == pytest.approx(data.train.target.mean())
    for scores in (comparison.baseline, *(outcome.scores for outcome in comparison.outcomes)):
        squares = ((scores.predicted - truth) ** 2).tolist()
        assert scores.test == pytest.approx(sqrt(fmean(squares))) == scores.figures.rmse
        assert scores.figures.mae == pytest.approx(fmean(abs(scores.predicted - truth)))
        assert scores.figures.r2 == pytest.approx(
            1 - sum(squares) / sum((truth - truth.mean()) ** 2)
        )
        reach = stats.t.ppf(0.975, len(truth) - 1) * stdev(squares) / sqrt(len(truth))
        ends = [scores.test * exp(side * reach / fmean(squares) / 2) for side in (-1, 1)]
        assert scores.interval == pytest.approx(ends)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_the_unit_of_the_target_changes_no_verdict(unit):
    frame = sample("cpu.with.vendor.csv")
    scaled = frame.assign(**{frame.columns[-1]: frame.iloc[:, -1] * unit})
    usual, other = (compared(split(f, regression=True), ("cart", "chaid")) for f in (frame, scaled))
    assert [p.p_value for p in other.verdict.pairs] == pytest.approx(
        [p.p_value for p in usual.verdict.pairs]
    )
    assert np.array(other.baseline.interval) / unit == pytest.approx(usual.baseline.interval)


def test_a_single_test_row_gives_no_made_up_figure():
    frame = pd.DataFrame({"x": range(9), "y": np.arange(9) ** 1.5})
    comparison = compared(split(frame, regression=True, last=1), ("cart", "chaid"))
    assert isnan(comparison.baseline.figures.r2)
    assert tables.main_table(comparison)[1][2] == "–"
    assert comparison.verdict.sentence == "No clear winner: 1 test row is too few to judge by."


def test_play_golf_holds_rows_out_and_says_that_they_are_too_few():
    for holdout in (Holdout(), Holdout(share=0.0), Holdout("none")):
        assert always_holding_out(holdout) == Holdout(share=0.3)
    assert always_holding_out(Holdout("last", last=3)) == Holdout("last", last=3)
    comparison = compared(split(sample("play_golf.csv"), "Play Golf"))
    assert comparison.verdict.sentence == "No clear winner: 4 test rows are too few to judge by."
    assert "25 points" in comparison.cautions[0]


def test_rules_boosting_and_an_edited_tree_are_scored_as_what_they_are():
    data = split(sample("vote.csv"))
    settings = [options_for("c4.5"), options_for("c4.5", rules=True), options_for("c5.0", trials=3)]
    first = compare(data.train, data.test, contenders(settings))
    assert [o.name for o in first.outcomes] == ["C4.5", "C4.5 rules", "Boosted C5.0 ×3"]
    for outcome in first.outcomes:
        assert f"{outcome.scores.test:.1%}" == headline(outcome.fit, data.test)[0].value
    root = Contender.as_it_is(apply(first.outcomes[0].fit, Resize(1)))
    second = compare(data.train, data.test, [first.outcomes[0].contender, root])
    assert second.outcomes[1].name == "C4.5 (edited)"
    assert second.outcomes[1].scores.test == second.baseline.test
    assert "edited" in second.cautions[0]


def test_names_tell_settings_apart():
    gini = options_for("c4.5", criterion="gini")
    settings = [gini, gini, options_for("cart", criterion="entropy", max_depth=3, prune=False)]
    assert [contender.name for contender in contenders(settings)] == [
        "C4.5 (Gini)",
        "C4.5 (Gini) #2",
        "CART (information gain, depth ≤ 3, unpruned)",
    ]


def test_an_unfair_comparison_is_refused():
    data, (id3, c45) = split(sample("iris.csv")), field("id3", "c4.5")
    with pytest.raises(UserError, match="at least two"):
        compare(data.train, data.test, [id3])
    dear = replace(c45, options=replace(c45.options, costs="balanced"))
    with pytest.raises(UserError, match="share their misclassification costs"):
        compare(data.train, data.test, [id3, dear])
