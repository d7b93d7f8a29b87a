"""The paired tests against SciPy and worked figures, the wording, and the error rates."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.verdicts import C45, Case, equals, noise, threshold
from dtcore.compare import paired
from dtcore.compare.contenders import Contender
from dtcore.compare.verdict import Entry, Judge
from dtcore.data.schema import Column, Kind, Schema
from dtcore.results.measure import Measure

ACCURACY = Measure(Schema((), Column("y", Kind.NOMINAL, ("no", "yes"))))


def verdict(errors, sizes, baseline=None):
    """Of contenders A, B, ... with these errors on each row."""
    baseline = np.arange(len(errors[0])) % 2.0 if baseline is None else baseline
    judge = Judge(ACCURACY, paired.mcnemar, "Test", "guessing", 1 - baseline.mean(), baseline)
    entries = [
        Entry(Contender(name, C45), 1 - wrong.mean(), size, wrong)
        for name, wrong, size in zip("ABCDE", errors, sizes, strict=False)
    ]
    return judge.verdict(entries)


def first(n_wrong):
    return (np.arange(200) < n_wrong) * 1.0


def test_mcnemar_counts_only_the_rows_that_differ():
    assert paired.mcnemar(np.repeat([1.0, -1.0, 0.0], [9, 1, 500])) == pytest.approx(22 / 1024)
    assert paired.mcnemar(np.zeros(9)) == 1


@pytest.mark.parametrize(("n", "tolerance"), [(2, 1e-9), (11, 1e-9), (60, 0.02), (1500, 0.02)])
def test_sign_flip_equals_scipys_permutation_test(n, tolerance):
    sample = np.random.default_rng(n).normal(1 / np.sqrt(n), 1, n)
    theirs = stats.permutation_test((sample,), np.mean, permutation_type="samples", rng=0)
    assert paired.sign_flip(np.append(sample, [0, 0])) == pytest.approx(
        theirs.pvalue, abs=tolerance
    )


@pytest.mark.parametrize(("n_folds", "repeats", "counted"), [(5, 3, 15), (10, 1, 10), (10, 5, 15)])
def test_the_corrected_t_is_the_plain_one_with_a_wider_error(n_folds, repeats, counted):
    by_fold = np.random.default_rng(0).normal(0.02, 0.04, n_folds * repeats)
    variance = (1 / counted + (1 / n_folds) / (1 - 1 / n_folds)) * stats.tvar(by_fold)
    p_value = 2 * stats.t.sf(by_fold.mean() / np.sqrt(variance), counted - 1)
    assert paired.corrected_resampled_t(by_fold, n_folds) == pytest.approx(p_value)
    at_the_edge = by_fold - by_fold.mean() + paired.corrected_reach(by_fold, n_folds, 0.95)
    assert paired.corrected_resampled_t(at_the_edge, n_folds) == pytest.approx(0.05)


def test_folds_that_all_agree():
    assert paired.corrected_resampled_t(np.zeros(10), 10) == 1
    assert paired.corrected_resampled_t(np.full(10, 0.5), 10) == 0


def test_holm_on_a_worked_example():
    assert paired.holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx(
        [0.03, 0.06, 0.06, 0.02]
    )


@pytest.mark.parametrize(
    ("wrong", "sizes", "sentence"),
    [
        ((10, 10), (9, 9), "No clear winner."),
        ((10, 12), (50, 10), "No clear winner; B does it with a fifth of the leaves."),
        ((10, 12), (7, 11), "No clear winner; A does it with 7 leaves against 11."),
        ((10, 12), (27, 28), "No clear winner."),
        ((10, 12, 11), (9, 8, 30), "No clear winner."),
        (
            (10, 12, 40),
            (8, 4, 2),
            "No clear winner, though C is behind; B does it with half the leaves.",
        ),
        (
            (17, 10),
            (5, 5),
            "B wins, with accuracy 95.0% against 91.5% for A, a gap unlikely to be luck "
            "(p = 0.016).",
        ),
        (
            (95, 150),
            (5, 5),
            "No clear winner: A beats B, but is not clearly better than guessing (50.0%).",
        ),
    ],
)
def test_the_sentence(wrong, sizes, sentence):
    found = verdict([first(n) for n in wrong], sizes)
    assert found.sentence == sentence
    assert (found.winner is not None) == (" wins" in sentence)


def test_sizes_and_scores_of_folds_are_called_averages():
    judge = Judge(ACCURACY, paired.mcnemar, "Test", "guessing", 0.5, first(100), of_folds=True)
    a, b, c = (
        Entry(Contender(name, C45), 1 - n / 200, size, first(n))
        for name, n, size in (("A", 10, 27.2), ("B", 11, 16.4), ("C", 40, 5))
    )
    assert judge.verdict([a, b]).sentence.endswith(
        "on average B does it with 16 leaves against 27."
    )
    assert "with average accuracy 95.0%" in judge.verdict([a, c]).sentence


@pytest.mark.parametrize(
    ("wrong", "low", "why"),
    [(93, 0.51, "with 5 contenders"), (97, 0.51, "that score is uncertain"), (93, 0.49, None)],
)
def test_an_interval_above_the_baseline_without_a_win_is_explained(wrong, low, why):
    judge = Judge(ACCURACY, paired.mcnemar, "Test", "guessing", 0.5, first(100))
    entries = [Entry(Contender(name, C45), 0.53, 5, first(wrong), (low, 0.6)) for name in "ABCDE"]
    found = judge.verdict(entries)
    assert "none clearly beats guessing" in found.sentence
    assert why in found.method if why else "interval" not in found.method


def test_a_gap_that_wins_alone_is_not_enough_among_many():
    assert verdict([first(10), first(17)], [5] * 2).winner.name == "A"
    assert verdict([first(10), *[first(17)] * 4], [5] * 5).winner is None


@pytest.mark.parametrize("n_contenders", [2, 5])
def test_equally_accurate_answers_seldom_get_a_winner(n_contenders):
    errors = (np.random.default_rng(0).random((200, n_contenders, 300)) < 0.2) * 1.0
    assert np.mean([verdict(e, [5] * 5).winner is not None for e in errors]) <= 0.05


@pytest.mark.parametrize("by_folds", [False, True])
@pytest.mark.slow
def test_equally_good_trees_seldom_get_a_winner(by_folds):
    # At a true rate of 5%, chance would exceed this limit under once in 40 runs with new seeds.
    assert len(equals("", 150, C45).winners(40, by_folds)) <= stats.binom.isf(0.025, 40, 0.05)


def test_on_noise_the_pruned_tree_beats_the_overgrown_one_but_is_no_winner():
    case = Case("", lambda rng, n: noise(rng, n, 0.25), 1000)
    found = list(case.verdicts(3, True))
    assert all("C4.5 beats ID3" in each.sentence and not each.winner for each in found)


@pytest.mark.parametrize("folds", [False, True])
def test_a_real_gap_is_found(folds):
    assert Case("", threshold, 1000).winners(5, folds) == ["C4.5"] * 5
