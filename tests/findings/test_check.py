"""Checking a saved model on new rows."""

import io
import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from benchmarks.checks import CASES, Month
from dtcore.cli import main
from dtcore.database import stream


def month(seed=1, **changes):
    return pd.read_csv(io.BytesIO(Month(**changes).csv(np.random.default_rng(seed))))


@pytest.fixture
def checked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def checked(now, before=None, options=("--algorithm", "auto"), source=("now.csv",)):
        (month(0) if before is None else before).to_csv("before.csv", index=False)
        now.to_csv("now.csv", index=False)
        assert main(["fit", "before.csv", "--target", "y", "--output", "m.json", *options]) == 0
        capsys.readouterr()
        assert main(["check", "m.json", *source, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return checked


def test_a_changed_mix_is_told_from_a_failed_segment(checked):
    now = month(monthly=0.6)
    found = checked(now)
    assert (found["mix_changed"], found["holds"], found["moved_columns"]) == (
        True,
        True,
        ["contract"],
    )
    assert found["observed"] == pytest.approx((now.y == "yes").mean())
    assert found["expected"] == pytest.approx(found["observed"], abs=0.025)

    found = checked(month(new_and_monthly=0.3))
    assert (found["mix_changed"], found["holds"]) == (False, False)
    assert "In segment 1 (contract = monthly and tenure ≤" in found["verdict"]


def test_the_figures_are_those_of_the_scored_file_and_the_segments(checked):
    found = checked(month(), options=("--algorithm", "auto", "--segments", "s.csv"))
    assert main(["predict", "m.json", "now.csv", "--output", "p.csv"]) == 0
    scored, own = pd.read_csv("p.csv"), pd.DataFrame(found["segments"])
    by_segment = (scored.y == "yes").groupby(scored.segment)
    np.testing.assert_allclose(own.rate_now, by_segment.mean())
    np.testing.assert_allclose(own.share_now, by_segment.size() / len(scored))
    np.testing.assert_allclose(own.rate_before, pd.read_csv("s.csv").test_rate)
    assert found["expected"] == pytest.approx(scored.probability_yes.mean())


def test_without_the_target_it_judges_the_mix_alone(checked):
    found = checked(month(monthly=0.6).drop(columns="y"))
    assert (found["observed"], found["holds"], found["mix_changed"]) == (None, None, True)
    assert {segment["rate_now"] for segment in found["segments"]} == {None}


def test_a_new_value_changes_the_mix(checked):
    found = checked(month().replace("yearly", "biennial"), options=("--algorithm", "c4.5"))
    assert found["mix_changed"]
    assert "are in no segment" in found["verdict"]


@pytest.mark.parametrize("options", [["--rules"], ["--algorithm", "c5.0", "--trials", "3"]])
def test_rule_sets_and_boosting(checked, options):
    assert checked(month(), options=options)["holds"]
    assert not checked(month(everyone=0.2), options=options)["holds"]


def test_a_number_in_a_stream_gives_what_the_file_gives(checked, monkeypatch):
    monkeypatch.setattr(stream, "_ROWS_AT_ONCE", 700)
    now, before = month(numeric=True, new_and_monthly=0.2), month(0, numeric=True)
    with closing(sqlite3.connect("d.sqlite")) as database:
        now.to_sql("t", database, index=False)
    whole, parts = checked(now, before), checked(now, before, source=("d.sqlite", "--table", "t"))
    assert (whole["holds"], whole["observed"]) == (False, pytest.approx(now.y.mean()))
    assert parts["verdict"] == whole["verdict"]
    pd.testing.assert_frame_equal(*(pd.DataFrame(own["segments"]) for own in (whole, parts)))


def test_counts_are_honoured(checked):
    def counted(frame):
        return frame[["contract", "y"]].value_counts().reset_index(name="n")

    now = month(monthly=0.6)
    found = checked(counted(now), counted(month(0)), ("--algorithm", "auto", "--count", "n"))
    assert (found["rows"], found["mix_changed"], found["holds"]) == (3000, True, True)
    assert found["observed"] == pytest.approx((now.y == "yes").mean())


def test_unchanged_tables_seldom_raise_an_alarm():
    checks = map(CASES[0].checked, range(1_000, 1_020))
    assert sum(found.mix_changed or not found.holds for found in checks) <= 2
