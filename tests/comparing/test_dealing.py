"""The dealer, against expanded tables, scikit-learn's splitters and the released test rows."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit

from dtcore.data.splitting import Splitter
from dtcore.data.table import training_table
from tests.trees import random_frame

seeds, shares = st.integers(0, 10**6), st.floats(0.05, 0.95)


def every_deal(splitter, share=0.3, seed=0):
    return [splitter.split(share, seed), *splitter.folds(4, np.random.default_rng(seed))]


def table_of(seed, n, regression=False):
    frame = random_frame(seed, n, regression)
    return training_table(frame.drop(columns="y"), frame.y, regression)


def test_a_seed_holds_out_the_rows_that_saved_work_expects():
    assert Splitter(np.arange(20) % 3.0).split(0.3, 7).held.rows.tolist() == [2, 7, 12, 14, 16, 18]


@given(seeds, shares, st.booleans(), st.booleans(), st.booleans())
def test_counted_people_are_dealt_as_the_expanded_rows(seed, share, regression, ranked, timed):
    rng, table = np.random.default_rng(seed), table_of(seed, 12, regression)
    counts, times = rng.integers(0, 9, 12), rng.integers(0, 6, 12) * 1.0 if timed else None
    counts[0] = 5
    lines = np.arange(12).repeat(counts)
    deck_of, table = Splitter.by_content if ranked else Splitter.of, replace(table, times=times)
    counted, expanded = deck_of(replace(table, counts=counts * 1.0)), deck_of(table.take(lines))
    partitions = (every_deal(splitter, share, seed) for splitter in (counted, expanded))
    for ours, theirs in zip(*partitions, strict=True):
        for part, rows in zip(ours, theirs, strict=True):
            assert part.rows.repeat(part.counts.astype(int)).tolist() == lines[rows.rows].tolist()


def test_billions_of_people_take_no_memory():
    counts = np.array([4e9, 1e9, 3e9, 1.0])
    tracemalloc.start()
    split, *folds = every_deal(Splitter(np.array([0.0, 1, 1, 2]), counts=counts))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6
    assert split.held.counts == pytest.approx(0.3 * counts[:3], rel=1e-3)
    assert split.kept.size + split.held.size == sum(f.held.size for f in folds) == counts.sum()


def test_counts_that_are_not_whole_add_up():
    counts = np.random.default_rng(0).random(30) * 3
    for kept, held in every_deal(Splitter(np.arange(30) % 2.0, counts=counts)):
        both = np.bincount(np.r_[kept.rows, held.rows], np.r_[kept.counts, held.counts])
        assert both == pytest.approx(counts)


@given(seeds, shares, st.booleans(), st.integers(1, 30))
def test_groups_stay_whole_and_each_is_tested_once(seed, share, regression, n_groups):
    table = table_of(seed, 60, regression)
    groups = np.random.default_rng(seed).integers(n_groups, size=60) * 10
    split, *folds = every_deal(Splitter.of(replace(table, groups=groups)), share, seed)
    for kept, held in (split, *folds):
        assert not {*groups[kept.rows]} & {*groups[held.rows]}
        assert sorted([*kept.rows, *held.rows]) == list(range(60))
    assert regression or {*table.target[split.kept.rows]} == {*table.target}
    tested = sorted(row for _, held in folds for row in held.rows)
    assert tested == (list(range(60)) if len({*groups}) > 1 else [])


def test_groups_are_stratified_and_change_with_the_seed():
    groups = np.arange(700) // 7
    splitter = Splitter((groups < 20) * 1.0, groups=groups)
    held = [splitter.split(0.3, seed).held.rows for seed in range(5)]
    assert {(len(rows), splitter.target[rows].sum()) for rows in held} == {(210, 42)}
    assert len({tuple(rows) for rows in held}) == 5


def test_the_folds_that_size_a_tree_ignore_the_order_of_rows_and_groups():
    table, order = table_of(0, 90), np.random.default_rng(0).permutation(90)
    table = replace(table, groups=np.arange(90) // 3)
    shuffled = replace(table.take(order), groups=-table.groups[order])
    partitions = (every_deal(Splitter.by_content(each)) for each in (table, shuffled))
    for ours, theirs in zip(*partitions, strict=True):
        assert ours.held.rows.tolist() == sorted(order[theirs.held.rows])


def test_forward_folds_equal_scikit_learns():
    splitter = Splitter(np.arange(100) % 2.0, times=np.arange(100.0))
    split, *folds = every_deal(splitter)
    assert split.held.rows.tolist() == list(range(70, 100))
    assert splitter.split(0.3, since=95).held.rows.tolist() == list(range(95, 100))
    for deal, theirs in zip(folds, TimeSeriesSplit(4).split(splitter.target), strict=True):
        assert [part.rows.tolist() for part in deal] == [rows.tolist() for rows in theirs]


@given(seeds, shares, st.integers(1, 20), st.booleans())
def test_no_tested_row_is_as_early_as_a_training_row(seed, share, n_times, grouped):
    rng = np.random.default_rng(seed)
    times = np.where(rng.random(60) < 0.1, np.nan, rng.integers(n_times, size=60))
    groups = rng.integers(20, size=60) if grouped else None
    splitter = Splitter(rng.random(60), True, groups=groups, times=times)
    for kept, held in every_deal(splitter, share, seed):
        assert not np.isnan(times[held.rows]).any()
        assert not (times[kept.rows, None] >= times[held.rows]).any()
        assert not grouped or not {*groups[kept.rows]} & {*groups[held.rows]}
