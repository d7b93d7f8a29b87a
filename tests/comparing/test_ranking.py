"""AUC for a rare class: against scikit-learn, DeLong's pairwise formulas and simulated truth."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from benchmarks.verdicts import SMALL, noise, pocket, threshold
from dtcore.cli import main
from dtcore.compare import tables
from dtcore.compare.auc import Auc
from dtcore.compare.contenders import contenders
from dtcore.compare.cross_validation import cross_validate
from dtcore.compare.curves import learning_curve, size_curve
from dtcore.compare.differences import importances
from dtcore.compare.folds import Folds
from dtcore.compare.held_out import compare
from dtcore.compare.search import find_good_tree
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.results.focus import Focus
from tests.comparing.helpers import split

PAIR = contenders([SMALL, options_for("c4.5")])


@pytest.fixture(scope="module")
def data():
    return split(pocket(np.random.default_rng(0), 2000))


def auc_of(table):
    return Auc(table, table.labels == 1)


def two_scores(table, seed=0):
    """Equally telling, with many ties."""
    return (table.labels + np.random.default_rng(seed).normal(size=(2, len(table)))).round()


def figures(table, scores):
    auc = auc_of(table)
    first, second = map(auc.placements, scores)
    return [auc.of(first), *auc.interval(first), auc.error(first), auc.p_value(first - second)]


def test_the_estimate_and_its_error_equal_delongs_over_all_pairs(data):
    auc, scores = auc_of(data.test), two_scores(data.test)
    wins = [(np.sign(s[auc.is_class, None] - s[~auc.is_class]) + 1) / 2 for s in scores]
    first, second = map(auc.placements, scores)
    for ours, pairs in ((first, wins[0]), (first - second, wins[0] - wins[1])):
        assert auc.of(ours) == pytest.approx(pairs.mean())
        error = np.hypot(stats.sem(pairs.mean(axis=0)), stats.sem(pairs.mean(axis=1)))
        assert auc.error(ours) == pytest.approx(error)


def test_counts_are_rows_while_weights_and_repeated_people_add_no_evidence(data):
    test, rng = data.test, np.random.default_rng(1)
    scores = two_scores(test) + np.outer([0, 1], test.labels)
    counts, weights = rng.integers(1, 5, len(test)), rng.lognormal(size=len(test))
    rows = np.arange(len(test)).repeat(counts)
    counted = figures(replace(test, counts=counts * 1.0), scores)
    assert counted == pytest.approx(figures(test.take(rows), scores[:, rows]), rel=1e-6, abs=0)

    weighted = figures(replace(test, weights=weights), scores)
    assert weighted[0] == pytest.approx(
        roc_auc_score(test.labels, scores[0], sample_weight=weights)
    )
    assert weighted == pytest.approx(figures(replace(test, weights=weights * 1e6), scores))
    assert weighted[3] > figures(test, scores)[3]

    people = np.arange(len(test)).repeat(7)
    grouped = figures(replace(test.take(people), groups=people), scores[:, people])
    assert grouped == pytest.approx(figures(test, scores), rel=1e-6, abs=0)


@pytest.mark.parametrize("n_found", [5, 20, 60])
@pytest.mark.parametrize("leaf", [0.03, 0.1, 0.5])
def test_a_leaf_that_tells_nothing_seldom_beats_guessing(data, n_found, leaf):
    """By DeLong's error alone it does so whenever the rows of the class all miss that leaf."""
    auc, rng = Auc(data.test, np.arange(len(data.test)) < n_found), np.random.default_rng(0)
    trees = (rng.random((200, len(data.test))) > leaf) * 1.0
    wins = sum(auc.p_value(auc.placements(tree) - 0.5) < 0.05 for tree in trees)
    assert wins <= stats.binom.isf(0.01, 200, 0.05)


def test_a_pocket_wins_at_ranking_though_no_answer_changes(data):
    held = compare(data.train, data.test, PAIR)
    crossed = cross_validate(data.train, PAIR, folds := Folds(5))
    assert (held.verdict.winner, crossed.verdict.winner) == (None, None)
    assert held.ranked.verdict.winner is crossed.ranked.verdict.winner is PAIR[0]
    assert "wins at ranking “True”, with average AUC" in crossed.ranked.verdict.sentence

    def peer(train, test):
        return roc_auc_score(test.labels, fit(train, SMALL).model.predict_proba(test.values)[:, 1])

    shown = dict(zip(*tables.main_table(held)[:2], strict=True))
    assert shown["Test AUC"] == f"{peer(data.train, data.test):.3f}"
    assert crossed.ranked.scores[0] == pytest.approx([peer(*f) for f in folds.tables(data.train)])
    for curve in (size_curve, learning_curve):
        whole = curve(data.train, SMALL, folds).validation[-1]
        assert whole == pytest.approx(crossed.ranked.scores[0].mean())
    assert importances(held)[0].argmax() == 0 < importances(held).max()


def test_only_a_rare_class_of_interest_is_ranked(data):
    even = split(threshold(np.random.default_rng(0), 100))
    assert compare(even.train, even.test, PAIR).ranked is None
    assert compare(data.train, data.test, PAIR, focus=Focus("False")).ranked is None
    frame = pocket(np.random.default_rng(0), 300)
    three = split(frame.assign(y=np.where(frame.y, "rare", np.where(frame.b > 0.5, "x", "z"))))
    assert compare(three.train, three.test, PAIR).ranked is None
    assert (
        compare(three.train, three.test, PAIR, focus=Focus("rare")).ranked.measure.label == "rare"
    )


@pytest.mark.parametrize("n_found", [1, 2, 3, 4])
def test_a_class_of_a_few_rows_gets_no_winner_and_no_undefined_figure(n_found):
    few = split(noise(np.random.default_rng(0), 80).assign(y=np.arange(80) < n_found))
    held, crossed = compare(few.train, few.test, PAIR), cross_validate(few.train, PAIR, Folds(5))
    assert held.ranked or "verdict on ranking needs" in held.cautions[-1]
    for ranked in filter(None, (held.ranked, crossed.ranked)):
        assert "too few to judge by" in ranked.verdict.sentence
    shown = tables.main_table(held) + tables.fold_table(crossed.ranked or crossed)
    assert "nan" not in str(shown)
    for curve in (size_curve, learning_curve):
        assert np.isfinite(curve(few.train, SMALL, Folds(5)).validation).all()


def test_the_search_goes_by_ranking_and_finds_nothing_in_noise(data):
    found = find_good_tree(data.train, folds=Folds(5))
    model = fit(data.train, found.recommended.options).model
    assert (found.measure.name, model.n_leaves, model.used_features) == ("AUC", 2, {0})
    empty = split(noise(np.random.default_rng(0), 500, 0.1)).train
    assert find_good_tree(empty, folds=Folds(5)).sentence.startswith(
        "No tree clearly beats a random"
    )


def test_the_command_keeps_its_winner_and_adds_one_for_ranking(tmp_path, capsys):
    pocket(np.random.default_rng(0), 2000).to_csv(file := tmp_path / "t.csv", index=False)
    command = ["compare", str(file), "--repeats", "1", "--algorithms", "id3:max_depth=1", "c4.5"]
    assert main([*command, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["winner"], result["cross_validation"]["measure"]) == (None, "accuracy")
    assert (result["ranking"]["winner"], result["ranking"]["class"]) == ("id3", "True")
    assert result["held_out"]["ranking"]["contenders"][1]["auc"] == pytest.approx(0.5)
    assert main(command) == 0
    assert f"On ranking: {result['ranking']['verdict']}" in capsys.readouterr().out
    assert main([*command, "--focus", "Maybe"]) == 2
    assert "No training row has y" in capsys.readouterr().err
