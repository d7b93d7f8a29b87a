"""`dtcore compare`."""

import json

import numpy as np
import pytest

from benchmarks.verdicts import noise, threshold
from dtcore.cli import main
from tests.trees import ROOT

SAMPLES = ROOT / "sample_data"


@pytest.fixture
def run(capsys):
    def run(file, *arguments, status=0):
        assert main(["compare", str(file), *arguments]) == status
        printed = capsys.readouterr()
        if "--json" in arguments:
            return json.loads(printed.out, parse_constant=pytest.fail)
        return printed.err if status else printed.out

    return run


@pytest.mark.parametrize(("make", "winner"), [(threshold, "c4.5"), (noise, None)])
def test_with_no_flags_a_real_gap_wins_and_noise_does_not(run, tmp_path, make, winner):
    make(np.random.default_rng(7), 600).to_csv(tmp_path / "t.csv", index=False)
    result = run(tmp_path / "t.csv", "--json")
    assert result["winner"] == winner
    assert [len(c["scores"]) for c in result["cross_validation"]["contenders"]] == [15, 15]


def test_the_text_has_the_table_and_verdict_of_the_json(run):
    arguments = (
        SAMPLES / "vote.csv",
        "--repeats",
        "1",
        "--algorithms",
        "C4.5:rules",
        "id3:max_depth=1",
    )
    text, result = run(*arguments), run(*arguments, "--json")
    assert f"Verdict: {result['verdict']}" in text
    names = [contender["name"] for contender in result["held_out"]["contenders"]]
    assert names == ["C4.5 rules", "ID3 (depth ≤ 1)"]
    for name, contender in zip(names, result["held_out"]["contenders"], strict=True):
        line = next(line for line in text.splitlines() if line.startswith(name))
        assert line.removeprefix(name).split()[0] == f"{contender['accuracy']:.1%}"


def test_a_numeric_target_costs_and_either_method_alone(run):
    numeric = run(SAMPLES / "cpu.with.vendor.csv", "--repeats", "0", "--json")
    assert [c["algorithm"] for c in numeric["held_out"]["contenders"]] == ["cart", "chaid"]
    assert (numeric["held_out"]["measure"], numeric["cross_validation"]) == ("RMSE", None)
    dear = run(SAMPLES / "iris.csv", "--test-size", "0", "--repeats", "1", "--balanced", "--json")
    assert (dear["cross_validation"]["measure"], dear["held_out"]) == ("expected cost", None)
    assert "150 training rows" in dear["method"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--algorithms", "id3"], "at least two"),
        (["--algorithms", "id3", "forest"], "must be one of auto, id3, c4.5"),
        (["--algorithms", "id3", "cart:bins=3"], "cart has no setting bins"),
        (["--algorithms", "id3", "cart:max_depth=deep"], "max_depth must be a whole number"),
        (["--folds", "1"], "2 to 20 folds"),
        (["--test-size", "0", "--repeats", "0"], "nothing to judge by"),
    ],
)
def test_a_mistake_gets_a_message(run, arguments, message):
    assert message in run(SAMPLES / "iris.csv", *arguments, status=2)


def test_a_table_too_small_to_cross_validate_still_gets_an_answer(run, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,A\n1,A\n9,B\n9,B\n")
    result = run(tmp_path / "t.csv", "--json")
    assert result["winner"] is None
    assert "too few" in result["verdict"]
