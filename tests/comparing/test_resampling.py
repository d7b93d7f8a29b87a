"""Folds, cross-validation, the curves and the search, against refitting by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeRegressor

from benchmarks.verdicts import noise, threshold
from dtcore import C45Classifier, C50Classifier, CARTClassifier, ID3Classifier
from dtcore.compare.contenders import Contender, contenders
from dtcore.compare.cross_validation import cross_validate
from dtcore.compare.curves import learning_curve, size_curve
from dtcore.compare.folds import Folds
from dtcore.compare.search import find_good_tree
from dtcore.errors import UserError
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.text import to_text
from tests.comparing.helpers import compared, field, split
from tests.trees import ALGORITHMS, random_frame, sample, typed


def rows_of(folds, table):
    return [(kept.rows, held.rows) for kept, held in folds.partitions(table)]


@pytest.mark.parametrize("regression", [False, True])
def test_each_repeat_scores_every_row_once_in_new_and_even_folds(regression):
    table = split(random_frame(0, 200, regression), regression=regression).train
    folds = rows_of(Folds(5, 2), table)
    for repeat in (folds[:5], folds[5:]):
        assert sorted(np.concatenate([held for _, held in repeat])) == list(range(len(table)))
        for cut in np.unique(table.target):
            assert np.ptp([(table.target[held] <= cut).sum() for _, held in repeat]) <= 1
    assert all(sorted([*kept, *held]) == list(range(len(table))) for kept, held in folds)
    assert len({tuple(held) for _, held in folds}) == 10


def test_too_few_rows_or_folds_are_refused():
    table = split(typed("x,y", ("1,A", 4), ("2,B", 4))).train
    with pytest.raises(UserError, match="10 folds need at least 10 training rows, not 6"):
        cross_validate(table, field("id3", "c4.5"), Folds(10))
    with pytest.raises(UserError, match="2 to 20 folds"):
        Folds(1)


def test_fold_scores_equal_estimators_that_never_saw_the_fold():
    """So bins, thresholds, winnowing and pruning were learned inside it."""
    frame = sample("penguins.csv")
    data, folds = split(frame, "species"), Folds(4, 1)
    rows = frame.iloc[data.train_rows]
    settings = [*map(options_for, ("id3", "c4.5", "cart")), options_for("c5.0", winnow=True)]
    result = cross_validate(data.train, contenders(settings), folds)
    peers = ID3Classifier(), C45Classifier(), CARTClassifier(), C50Classifier(winnow=True)
    for scores, peer in zip(result.scores, peers, strict=True):
        X, y = rows.drop(columns="species"), rows.species
        assert scores == pytest.approx(cross_val_score(peer, X, y, cv=rows_of(folds, data.train)))
    labels = data.train.labels
    assert result.baseline == pytest.approx(
        [np.mean(labels[h] == 0) for _, h in rows_of(folds, data.train)]
    )


def test_regression_folds_equal_scikit_learns_stumps():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.integers(0, 6, 200), "y": rng.normal(size=200)})
    table, folds = split(frame, regression=True).train, Folds(5, 2)
    lineup = field("cart", "chaid", regression=True, max_depth=1)
    lineup[0] = replace(lineup[0], options=replace(lineup[0].options, prune=False))
    peer, scoring = DecisionTreeRegressor(max_depth=1), "neg_root_mean_squared_error"
    theirs = cross_val_score(
        peer, table.values.T, table.target, cv=rows_of(folds, table), scoring=scoring
    )
    assert cross_validate(table, lineup, folds).scores[0] == pytest.approx(-theirs)


def test_an_edited_tree_joins_no_fold_and_progress_can_stop_the_work():
    table, lineup, seen = split(sample("iris.csv")).train, field("id3", "c4.5"), []
    edited = Contender.as_it_is(fit(table, options_for("c4.5")))
    result = cross_validate(table, [*lineup, edited], Folds(3), lambda done, _: seen.append(done))
    assert result.contenders == tuple(lineup)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, pytest.approx(1, abs=0.1))

    def stop(done, _):
        if done > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cross_validate(table, lineup, Folds(3), stop)


def test_the_curves_run_from_the_baseline_to_the_whole_tree_and_show_overfitting():
    table, folds = split(threshold(np.random.default_rng(0), 800)).train, Folds(5)
    whole = cross_validate(table, field("cart", "c4.5", prune=False), folds)
    curve = size_curve(table, options_for("cart"), folds)
    assert (curve.x[0], curve.validation[0]) == pytest.approx((1, whole.baseline.mean()))
    assert (curve.x[-1], curve.training[-1]) == pytest.approx((whole.sizes[0].mean(), 1))
    assert curve.validation[-1] == pytest.approx(whole.scores[0].mean())
    assert curve.error[-1] == pytest.approx(pd.Series(whole.scores[0]).sem())
    assert (np.diff(curve.training) >= 0).all()
    stumps = cross_validate(table, field("cart", "c4.5", prune=False, max_depth=1), folds)
    assert (curve.x[1], curve.validation[1]) == pytest.approx((2, stumps.scores[0].mean()))
    assert curve.validation[1] > curve.validation[-1] + 0.05

    learning = learning_curve(table, options_for("c4.5", prune=False), folds)
    assert learning.x == pytest.approx([45, 90, 157, 224, 336, 448])
    assert learning.validation[-1] == pytest.approx(whole.scores[1].mean())


@pytest.mark.parametrize(
    ("regression", "costs"), [(False, None), (False, "balanced"), (True, None)]
)
def test_each_tried_tree_is_what_its_options_give_and_the_rule_picks_the_smallest(
    regression, costs
):
    table, folds = split(random_frame(1, 250, regression), regression=regression).train, Folds(3)
    search = find_good_tree(table, costs, folds)
    settings = [trial.options for trial in search.trials]
    assert {o.algorithm for o in settings} == set(ALGORITHMS[3:] if regression else ALGORITHMS)
    assert [t.n_leaves for t in search.trials] == [fit(table, o).model.n_leaves for o in settings]
    scores = pd.DataFrame(cross_validate(table, contenders(settings), folds).scores.T)
    assert [trial.score for trial in search.trials] == pytest.approx(scores.mean().tolist())
    losses = (scores if regression or costs else 1 - scores).mean()
    losses = losses[[not trial.has_idle_split for trial in search.trials]]
    best = search.trials.index(search.best)
    assert losses[best] == pytest.approx(losses.min())
    close = losses.index[losses <= losses.min() + scores.sem()[best] + 1e-12]
    assert search.trials.index(search.recommended) in close
    assert search.recommended.n_leaves == min(search.trials[k].n_leaves for k in close)


def test_the_search_passes_over_splits_that_change_no_answer():
    table = split(sample("credit-g.csv").head(400)).train
    search = find_good_tree(table, folds=Folds(3))

    def answers(node):
        return set().union(*map(answers, node.children)) or {node.label}

    for trial in search.trials:
        model = fit(table, trial.options).model
        splits = [node for node in map(model.node, range(len(model.tree))) if node.children]
        assert trial.has_idle_split == any(len(answers(node)) == 1 for node in splits)
    assert any(trial.has_idle_split for trial in search.trials)
    assert not search.recommended.has_idle_split


def test_the_search_finds_a_planted_cut_and_nothing_in_noise():
    rng = np.random.default_rng(0)
    assert (
        find_good_tree(split(threshold(rng, 600)).train, folds=Folds(5)).recommended.n_leaves == 2
    )
    found = find_good_tree(split(noise(rng, 600, 0.25)).train, folds=Folds(5))
    assert found.sentence.startswith("No tree clearly beats always answering “False”")


@pytest.mark.parametrize("regression", [False, True])
def test_the_test_rows_labels_change_no_model_and_no_recommendation(regression):
    frame = random_frame(2, 220, regression)
    target = frame.columns[-1]
    changed = frame.astype({target: float if regression else object})
    changed.loc[160:, target] = 1e6 if regression else "a new class"
    algorithms, seen = ALGORITHMS[3:] if regression else ALGORITHMS, []
    for data in (split(f, regression=regression, last=60) for f in (frame, changed)):
        comparison = compared(data, algorithms)
        crossed = cross_validate(data.train, [o.contender for o in comparison.outcomes], Folds(2))
        search = find_good_tree(data.train, folds=Folds(2))
        models = [to_text(outcome.fit.model) for outcome in comparison.outcomes]
        learned = models, crossed.scores.tolist(), search.trials, search.recommended
        seen.append((learned, comparison.outcomes[0].scores.test))
    assert seen[0][0] == seen[1][0]
    assert seen[0][1] != seen[1][1]
