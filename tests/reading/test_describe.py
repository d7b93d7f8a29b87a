"""The target, the notices, downloads and `dtcore describe`."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from dtcore.data import old_notices as notices
from dtcore.data.read import read_table
from dtcore.data.spreadsheet import to_csv
from dtcore.data.target import default_target, feature_names, is_continuous
from dtcore.errors import UserError
from dtcore.resources import home
from tests.reading.helpers import INPUTS, read, run_describe, values


def test_target_is_the_last_usable_column():
    reading = read("id,x,y,day,site\n1,5,A,2024-01-01,N\n2,6,B,2024-01-02,N\n3,5,A,2024-01-03,N\n")
    assert default_target(reading) == "y"
    assert feature_names(reading, "y") == ["x", "day"]
    with pytest.raises(UserError, match="Did you mean site"):
        feature_names(reading, "sight")


def test_no_usable_column_is_explained():
    with pytest.raises(UserError, match=r"no usable column to predict y from.*id \(an identifier"):
        feature_names(read("id,y\n7,A\n3,B\n9,A\n"), "y")
    with pytest.raises(UserError, match="No column is usable"):
        default_target(read("x,y\n1,A\n"))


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


def test_columns_that_give_the_target_away():
    rng = np.random.default_rng(0)
    y = pd.Series(rng.choice(["stay", "leave"], 600), name="churn", dtype="category")
    left = (y == "leave").to_numpy()
    features = pd.DataFrame(
        {
            "noise": rng.normal(size=600),
            "hint": left + rng.normal(size=600),
            "name": pd.Categorical([f"p{i}" for i in range(600)]),
            "copy": pd.Categorical(np.where(left ^ (np.arange(600) < 3), "x", "z")),
            "refund": left * 5 + rng.random(600),
            "exit_day": np.where(left, rng.random(600), np.nan),
        }
    )
    (notice,) = notices.giveaway_columns(features, y)
    assert notice.startswith("copy, refund, exit_day each all but give away churn")
    price = pd.Series(rng.random(600), name="price")
    (notice,) = notices.giveaway_columns(features.assign(tax=price / 5), price)
    assert notice.startswith("tax all but gives away price")


@pytest.mark.parametrize(
    ("sample", "target"), [("iris", "class"), ("penguins", "species"), ("play_golf", "Play Golf")]
)
def test_sound_data_gets_no_notice(sample, target):
    frame = read_table(home() / "sample_data" / f"{sample}.csv").sample(frac=1, random_state=0)
    cut = len(frame) * 7 // 10
    assert not notices.giveaway_columns(frame.drop(columns=target), frame[target])
    assert not notices.rare_classes(frame[target])
    assert not notices.different_mix(frame[:cut], frame[cut:], target)


def test_a_class_with_very_few_rows():
    (notice,) = notices.rare_classes(pd.Series([0.0] * 50 + [1.0] * 40 + [2.0] * 2))
    assert "2 (2 rows)" in notice


def test_a_test_set_with_another_mix():
    frame = read_table(INPUTS.parent / "textbook" / "sensible.csv").drop(columns="Number")
    target, columns = notices.different_mix(frame[:50], frame[50:], "Sensible")
    assert "100% are Yes, against 58% in training" in target
    assert "Gender (100% are Female, against 60% in training)" in columns


def opened(frame):
    data = to_csv(frame)
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("dtype", ["str", "category", object, "string[pyarrow]"])
def test_formulas_stay_text_and_numbers_stay_numbers(dtype):
    risky = ["=1+1", "@cmd", "+A1", "-2+3", " =1", "\t=1"]
    safe = ["-5", "-1,5", "+3e-2", "-", "a=b", 'a"b, c\nd', "Größe"]
    frame = pd.DataFrame({"=sum": pd.Series([*risky, *safe, None] * 2, dtype=dtype)})
    expected = ["'=sum", *[*(f"'{text}" for text in risky), *safe, ""] * 2]
    assert [row[0] for row in opened(frame)] == expected


def test_download_keeps_every_digit_and_original_cell():
    reading = read('x,day,v\n-0.1,2024-01-31,=1+1\n16777217,," a "\n,2024-02-01,-5\n')
    assert opened(reading.frame)[1:] == [
        ["-0.1", "2024-01-31", "'=1+1"],
        ["16777217", "", "a"],
        ["", "2024-02-01", "-5"],
    ]
    assert [row[2] for row in opened(reading.cells)] == ["v", "'=1+1", " a ", "-5"]
    assert values(read(to_csv(reading.cells)).frame.v) == ["=1+1", "a", "-5"]
    assert opened(reading.frame[:0]) == [["x", "day", "v"]]


def test_describe_prints_the_columns_and_notes_apart(capsys):
    run_describe(INPUTS / "missing-target.csv", "--ignore", "area", "--kind", "rooms=ordered")
    out, err = capsys.readouterr()
    assert "16 rows, 3 columns" in out
    assert "Target sold: no (6), yes (10)" in out
    assert "no: your choice" in out
    assert "ordered" in out
    assert err.splitlines() == ["Read “?” as missing in sold.", "Left out 4 rows with no sold."]


def test_describe_json_of_a_continuous_target_and_infinities(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("x:y\n1:0,5\ninf:1,5\n3:2,5\n")
    run_describe(tmp_path / "t.csv", "--json", "--delimiter", ":", "--decimal", "comma")
    column = {"name": "x", "kind": "numeric", "used": True, "missing": 0, "mean": 2}
    roles = dict.fromkeys(("count", "weight", "group", "time"))
    assert json.loads(capsys.readouterr().out) == {
        "rows": 3,
        "classes": None,
        "question": {"target": "y", "other_targets": ["x"], **roles},
        "columns": [column],
    }
