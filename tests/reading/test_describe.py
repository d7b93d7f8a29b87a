"""Downloads and `dtcore describe`."""

import csv
import io
import json

import pandas as pd
import pytest

from dtcore.data.spreadsheet import to_csv
from tests.reading.helpers import INPUTS, read, run_describe, values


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


def test_describe_shows_times_and_counts_cases(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("at,n,late\n08:15,3,no\n17:40,2,yes\n09:00,4,no\n")
    run_describe(tmp_path / "t.csv", "--count", "n")
    out = capsys.readouterr().out
    assert "Target late: no (7), yes (2)" in out
    assert "08:15 to 17:40" in out
