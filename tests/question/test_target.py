import numpy as np
import pandas as pd
import pytest

from dtcore.data.asking import ask
from dtcore.data.guessing.task import is_continuous
from dtcore.data.read import read_file
from dtcore.samples import SAMPLES
from tests.question.helpers import FAULTS, asked, beside, days, ordinary


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_each_sample_is_guessed_right_and_has_no_role(sample):
    result = ask(read_file(sample.path))
    question = result.question
    assert (question.target, result.is_unsure) == (sample.target, False)
    assert {question.count, question.weight, question.group, question.time} == {None}
    assert not result.left_out
    assert not any(notice.is_warning for notice in result.notices)


@pytest.mark.parametrize(
    "name", ["Survived", "is_fraud", "TARGET", "Diagnóstico", "gekündigt", "Класс", "标签"]
)
def test_a_name_speaks_for_a_column_anywhere(name):
    frame = ordinary().rename(columns={"outcome": name})
    assert asked(frame[["x", name, "z", "colour"]]).question.target == name


@pytest.mark.parametrize("n", [12, 300])
@pytest.mark.parametrize("last", ["colour", "w", "z"])
def test_a_plausible_last_column_is_kept(n, last):
    frame = ordinary(n).rename(columns={"outcome": "w"})
    assert asked(frame[[*frame.columns.drop(last), last]]).question.target == last


def test_a_balanced_last_class_is_no_factor_of_a_design():
    frame = {"Order value": np.arange(60) * 37 % 101, "Kind": list("pqrp") * 15}
    assert asked(frame | {"Size": ["Big", "Small"] * 30}).question.target == "Size"


def test_background_dates_and_squares_are_passed_over():
    frame = ordinary().rename(columns={"x": "depth"}).drop(columns=["outcome", "colour"])
    frame = frame.assign(
        depthsq=frame.depth**2, sex=list("mf") * 150, year=[2020, 2021, 2024] * 100
    )
    result = asked(frame.assign(seen=days(300)))
    assert {result.question.target, result.other_targets[0]} == {"depth", "z"}


def test_the_next_two_are_offered_when_unsure():
    result = asked(beside(ordinary()[["x", "z"]], u=np.random.default_rng(1).random(300)))
    assert (result.question.target, result.other_targets) == ("z", ("u", "x"))
    assert result.is_unsure
    assert not ask(read_file(FAULTS / "target.csv")).is_unsure


def test_leaving_out_a_column_moves_the_guess_only_if_it_was_the_target():
    frame = ordinary().rename(columns={"outcome": "w"})
    assert asked(frame, ignore=("x",)).question.target == "w"
    assert asked(frame, ignore=("w",)).question.target == "colour"


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ([0.0, 1.0, np.nan], False),
        ([3, 4, 5, 6, 7, 8], False),
        ([10, 20, 30] * 4, False),
        (list(range(1, 20)) * 10, False),
        (["a", "b"], False),
        ([1.5, 2.0, 1.5], True),
        ([120, 340, 95, 410, 230], True),
        (list(range(18, 60)) * 10, True),
    ],
)
def test_a_few_whole_numbers_are_classes(target, expected):
    assert is_continuous(pd.Series(target)) is expected


def test_numbers_recur_by_their_counts():
    assert not is_continuous(pd.Series([10, 20, 30]), counts=pd.Series([4, 4, 4]))
