"""Leaks, memorising columns, and the other notices."""

import json

import numpy as np
import pandas as pd
import pytest

from dtcore.data.asking import ask
from dtcore.data.holdout import Holdout
from dtcore.data.notices import reading_notes
from dtcore.data.question import Choices
from dtcore.data.read import read_file
from tests.question.helpers import FAULTS, asked, beside, notice, ordinary, reading_of
from tests.reading.helpers import INPUTS

RNG = np.random.default_rng(2)
FRAME = ordinary(1000)
YES = (FRAME.outcome == "yes").to_numpy()


def test_a_column_whose_blanks_give_the_answer_is_left_out_until_put_back():
    reading = read_file(FAULTS / "leak.csv")
    for seed in range(5):
        result = ask(reading, Choices(holdout=Holdout(seed=seed)))
        assert result.question.predictors == ("sex", "age")
    (remedy,) = notice(result, "Left out rescue_boat").remedies
    assert remedy.flag == "--use rescue_boat"
    assert ask(reading, remedy.choices).leaks == ("rescue_boat",)


def test_blanks_that_only_hint_are_kept():
    hint = np.where(YES ^ (RNG.random(1000) < 0.25), RNG.random(1000), np.nan)
    assert not asked(beside(FRAME, hint=hint)).left_out


def test_blanks_can_give_an_amount_away():
    frame = FRAME.assign(
        claim=np.where(YES, RNG.choice(["a", "b"], 1000), None), paid=YES * 100 + RNG.random(1000)
    )
    assert "claim" in asked(frame, target="paid").left_out


def test_a_column_whose_values_give_the_answer_stays_and_is_named():
    copy = np.where(YES ^ (np.arange(1000) < 3), "p", "q")
    result = asked(beside(FRAME, copy=copy, refund=YES * 5 + RNG.random(1000)))
    assert result.leaks == result.question.predictors[:2] == ("copy", "refund")
    warning = notice(result, "copy, refund each all but give away outcome")
    assert [remedy.flag for remedy in warning.remedies] == ["--ignore copy", "--ignore refund"]
    assert asked(FRAME.assign(tax=FRAME.x / 5), target="x").leaks == ("tax",)


@pytest.mark.parametrize(
    "column",
    [
        {"plane": [f"N{k}" for k in RNG.integers(150, size=1000)]},
        {"home": [f"town {k}" for k in RNG.integers(600, size=1000)]},
        {"konto": RNG.choice(9 * 10**8, 1000, replace=False) + 10**8},
        {"NIM": 5000 + 3 * FRAME.x.rank(method="first")},
    ],
    ids=lambda column: next(iter(column)),
)
def test_a_column_that_cannot_help_on_unseen_rows_is_left_out(column):
    frame = beside(FRAME, **column)
    assert list(asked(frame).left_out) == list(column)
    assert not asked(frame, use=tuple(column)).left_out


@pytest.mark.parametrize(
    "column",
    [
        {"district": [f"d{k}" for k in FRAME.x.rank().astype(int) // 8]},
        {"state": [f"s{k}" for k in RNG.integers(50, size=1000)]},
        {"income": RNG.lognormal(14, 1, 1000).round()},
        {"turnover": 10**6 + 1001 * FRAME.x.rank(method="first")},
    ],
    ids=lambda column: next(iter(column)),
)
def test_many_values_that_may_help_are_kept(column):
    assert not asked(beside(FRAME, **column)).left_out


def test_names_are_left_out_of_a_small_table_in_any_language():
    assert ask(read_file(FAULTS / "names.csv")).question.predictors == ("Jam",)


def test_test_rows_have_no_say_in_the_predictors():
    frame = beside(
        FRAME,
        boat=np.where(YES, "a", None),
        plane=[f"N{k}" for k in RNG.integers(150, size=1000)],
        late=np.where(RNG.random(1000) < 0.5, 1.0, np.nan),
    )
    other = frame.copy()
    other.loc[300:, "boat"] = "b"
    other.loc[300:, "plane"] = np.where(YES[300:], "N1", "N2")
    other.loc[300:, "late"] = np.where(YES[300:], 1.0, np.nan)
    for each in (frame, other):
        assert list(asked(each, holdout=Holdout("last", last=700)).left_out) == ["boat", "plane"]


def test_the_small_inputs_lose_only_what_they_should():
    cases = json.loads((INPUTS / "cases.json").read_text(encoding="utf-8"))
    for case in (case for case in cases if "error_mentions" not in case["expect"]):
        result = ask(read_file(INPUTS / case["file"]), Choices(case["target"]))
        assert {*result.left_out} == {*case["expect"].get("ignored", ())}, case["file"]


def test_a_class_with_very_few_rows():
    frame = FRAME[:92].assign(outcome=[0] * 50 + [1] * 40 + [2] * 2)
    assert notice(asked(frame, holdout=Holdout("none")), "to learn from: 2 (2 rows)")


def test_a_word_among_numbers_has_its_remedy():
    ages = [*RNG.integers(18, 60, size=998), "unknown", "unknown"]
    (remedy,) = notice(asked(beside(FRAME, **{"my age": ages})), "“unknown” is among").remedies
    assert (remedy.column.kind, remedy.flag) == ("numeric", "--kind 'my age=numeric'")


def test_a_code_for_missing_values_has_its_remedy():
    ages = [*RNG.integers(18, 60, size=980), *[999] * 20]
    (remedy,) = notice(asked(beside(FRAME, age=ages)), "age is 999 in 20 rows").remedies
    assert (remedy.column.missing, remedy.flag) == (("999",), "--missing age=999")


def test_test_rows_of_another_mix():
    frame = pd.read_csv(INPUTS.parent / "textbook" / "sensible.csv")
    result = asked(frame, holdout=Holdout("last", last=len(frame) - 50))
    assert notice(result, "100% are Yes, against 58% in training").is_warning
    assert notice(result, "Gender (100% are Female, against 60% in training)")
    assert not asked(FRAME, holdout=Holdout("last", last=300)).notices


def test_changes_to_a_column_that_is_left_out_are_not_told():
    reading = reading_of(FRAME.assign(colour=["RED", *FRAME.colour[1:]]))
    assert len(reading_notes(reading, ask(reading, Choices()).left_out)) == 1
    assert not reading_notes(reading, ask(reading, Choices(ignore=("colour",))).left_out)
