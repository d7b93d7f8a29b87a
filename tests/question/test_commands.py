import json
import shlex

import numpy as np
import pytest

from dtcore.cli import main
from dtcore.data.asking import ask
from dtcore.data.read import read_file
from tests.question.helpers import FAULTS, beside, days, ordinary


@pytest.fixture
def dtcore(capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr()

    return run


@pytest.fixture
def visits(tmp_path):
    rng, frame = np.random.default_rng(0), ordinary()
    frame = beside(
        frame,
        day=days(300),
        patient_id=rng.integers(60, size=300),
        pweight=rng.random(300) + 0.5,
        **{"-left at": np.where(frame.outcome == "yes", 1, np.nan)},
    )
    frame.to_csv(tmp_path / "visits.csv", index=False)
    return tmp_path / "visits.csv"


@pytest.mark.parametrize("command", ["fit", "compare"])
def test_the_question_stands_above_the_results_with_the_pages_notices(dtcore, command):
    out, err = dtcore(command, FAULTS / "leak.csv")
    asked = ask(read_file(FAULTS / "leak.csv"))
    assert out.splitlines()[0] == asked.sentence
    assert f"Warning: {asked.notices[0].text} [Put back rescue_boat: --use rescue_boat]" in err
    assert "rescue_boat" not in out
    out = dtcore(command, FAULTS / "leak.csv", "--use", "rescue_boat").out
    assert "rescue_boat alone all but gives the answer" in out


def test_each_remedys_option_does_what_its_button_does(dtcore, visits):
    reading = read_file(visits)
    remedies = [remedy for notice in ask(reading).notices for remedy in notice.remedies]
    assert len(remedies) >= 5
    before = dtcore("describe", visits).out
    for remedy in {remedy.flag: remedy for remedy in remedies}.values():
        out = dtcore("describe", visits, *shlex.split(remedy.flag)).out
        assert ask(reading, remedy.choices).sentence in out != before


def test_describe_gives_the_question_as_json(dtcore, visits):
    question = json.loads(dtcore("describe", visits, "--json").out)["question"]
    assert len(question.pop("other_targets")) == 2
    assert question == {
        "target": "outcome",
        "count": None,
        "weight": None,
        "group": "patient_id",
        "time": "day",
    }


def test_splitting_at_a_date(dtcore, visits):
    out = dtcore("fit", visits, "--no-group", "--test-from", "2023-10-01").out
    assert "tested on 27 rows with day from 2023-10-01 on." in out


def test_a_count_gives_the_tree_of_its_cases(dtcore):
    out = dtcore("fit", FAULTS / "weights.csv", "--test-size", 0).out
    assert "region = n: yes (170 of 200)\nregion = s: no (180 of 200)" in out


def test_copies_in_a_test_file_give_no_test_score(dtcore):
    arguments = ("fit", FAULTS / "overlap.csv", "--test-file", FAULTS / "overlap-test.csv")
    out, err = dtcore(*arguments, "--algorithm", "cart", "--no-prune")
    assert "20 of 20 test rows copy a training row" in err
    assert "test accuracy" not in out
