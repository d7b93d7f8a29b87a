"""Files that describe their own columns: Orange, Qualtrics, C4.5, SPSS, Stata and SAS."""

import datetime
import io
import random
import zipfile

import pandas as pd
import pyreadstat
import pytest

from dtcore.data.read import read_bytes, read_file, read_like, sort_uploads
from dtcore.data.reading.formats import readstat_process
from dtcore.errors import UserError
from tests.reading.helpers import FORMATS, read, values, workbook


def kinds(reading):
    return {column.name: column.kind for column in reading.columns}


def left_out(reading):
    return [column.name for column in reading.columns if not column.used]


def test_oranges_header_rows_are_no_cases():
    reading = read_file(FORMATS / "orange.tab")
    assert (len(reading.frame), reading.target) == (16, "saved")
    assert set(reading.frame.saved) == {"yes", "no"}


ORANGE = [
    ["y", "legs", "size", "name", "w", "x", "old"],
    ["d", "discrete", "very\\ small big", "string", "c", "continuous", "d"],
    ["class", "", "", "meta", "weight", "unit=cm", "ignore"],
    *[["A", "2", "big", "hen", "1", "1.5", "u"], ["B", "4", "very small", "cat", "2", "?", "v"]]
    * 2,
    ["A", "2", "?", "hen", "3", "2.5", "u"],
]


@pytest.mark.parametrize("form", ["\t", ",", "workbook"])
def test_oranges_types_and_flags(form):
    reading = read(workbook(data=ORANGE) if len(form) > 1 else "\n".join(map(form.join, ORANGE)))
    assert (reading.target, reading.weight, left_out(reading)) == ("y", "w", ["name", "w", "old"])
    assert (kinds(reading)["legs"], kinds(reading)["x"]) == ("categorical", "numeric")
    assert list(reading.frame["size"].cat.categories) == ["very small", "big"]
    assert values(reading.frame["size"])[3:] == ["very small", None]


@pytest.mark.parametrize("flags", ["\t\t", "class", ""])
def test_oranges_row_of_flags_may_be_blank_or_short(flags):
    reading = read(f"y\tn\tx\nd\td\tc\n{flags}\nA\t1\t5\nB\t2\t6\n")
    assert (reading.lines.tolist(), kinds(reading)["n"]) == ([4, 5], "categorical")


@pytest.mark.parametrize("top", ["", "Ships\n\n"])
def test_oranges_types_may_follow_a_title_and_come_without_flags(top):
    reading = read(f"{top}y,n,x\nd,d,c\nA,1,5\nB,2,6\n")
    assert (len(reading.frame), kinds(reading)["n"]) == (2, "categorical")


def test_oranges_flags_may_stand_before_the_names():
    reading = read("cD#y,mS#name,D#n,x\n0,a,1,5\n1,b,2,6\n0,a,2,8\n")
    assert list(reading.frame) == ["y", "name", "n", "x"]
    assert (reading.target, left_out(reading), kinds(reading)["n"]) == (
        "y",
        ["name"],
        "categorical",
    )


@pytest.mark.parametrize(
    "text",
    [
        "q1,q2\nd,c\nc,c\na,b\nd,d\nb,c\n",
        "q1,q2\nd,d\nc,c\na,d\nd,b\n",
        "town,kind\nNew York,d\n,m\nBath,a\nYork,b\n",
        "ID#1,y\n1,A\n2,B\n3,A\n4,B\n",
    ],
)
def test_letters_that_are_answers_stay_rows(text):
    reading = read(text, header_row=1)
    assert (len(reading.frame), reading.target) == (text.count("\n") - 1, None)
    assert list(reading.frame) == text.split("\n")[0].split(",")


def test_a_surveys_questions_name_its_columns():
    data = (FORMATS / "survey-header.csv").read_bytes()
    questions, short = read(data), read(data, header_row=1)
    assert (len(questions.frame), kinds(questions)["How old are you?"]) == (24, "numeric")
    assert list(short.frame)[3:] == ["Q1", "Q2", "Q3"]
    for reading in (questions, short):
        assert read_like(data, "new", reading.formats).frame.equals(reading.frame)


def test_a_surveys_workbook_has_two_header_rows():
    rows = [["ResponseId", "Q1"], ["Response ID", "Why?"], ["R_1", "Cost"], ["R_2", "Time"]]
    assert values(read(workbook(data=rows)).frame["Why?"]) == ["Cost", "Time"]


def test_a_names_file_is_found_beside_its_data_in_an_archive_or_among_uploads():
    data, names = ((FORMATS / f"c45.{ending}").read_bytes() for ending in ("data", "names"))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("set/c45.data", data)
        archive.writestr("set/c45.names", names)
    uploaded = read_bytes(data, "c45.data", companion=names)
    for reading in (read_file(FORMATS / "c45.data"), read(buffer.getvalue()), uploaded):
        assert list(reading.frame) == ["sky", "wind", "route", "class"]
        assert list(reading.frame.route.cat.categories) == ["1", "2", "3"]
        assert (len(reading.frame), reading.target) == (18, "class")
    assert uploaded.fingerprint != read(data).fingerprint


def test_uploads_are_sorted_into_a_table_and_its_companion():
    assert sort_uploads(["a.NAMES", "a.data"]) == (1, 0)
    assert sort_uploads(["a.csv"]) == (0, None)
    for names in (["a.names"], ["a.csv", "b.csv"]):
        with pytest.raises(UserError, match="table"):
            sort_uploads(names)


def test_c50s_names_file_with_comments_a_named_target_and_weights():
    names = b"""| A comment. It has: stops.
    result.  | the target
    ID: label.
    result: 0, 1.
    dose: [ordered] low, mid,
          high.
    ratio:= pulse / 2.
    pulse: continuous
    ward: discrete 20.
    case weight: continuous.
    day: date.
    attributes excluded: day.
    """
    data = b"|1x3 a comment\n7,1,high,61.5,3,2,2024/01/31.\n8,0,?,N/A,4,1,2024/02/01. | why\n"
    reading = read_bytes(data, "t.data", companion=names)
    assert list(kinds(reading).values())[1:5] == [
        "categorical",
        "ordered",
        "numeric",
        "categorical",
    ]
    assert (reading.target, reading.weight) == ("result", "case weight")
    assert {"ID", "case weight", "day"} <= set(left_out(reading))
    assert values(reading.frame.dose) == ["high", None]
    assert values(reading.frame.day) == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]


@pytest.mark.parametrize(
    "names",
    [b"1. Title: Flowers\n2. Sources: a garden.\n", b"a, b.\nx: continuous.\n", b"\xff\0\1"],
)
def test_a_names_file_that_does_not_fit_is_not_used(names):
    reading = read_bytes(b"1,2,a\n3,4,b\n", "t.data", companion=names)
    assert list(reading.frame) == ["column_1", "column_2", "column_3"]
    assert "not used" in reading.notes[0]


def test_spss_file():
    assert read_file(FORMATS / "stats-format.sav").frame.shape == (40, 3)


SURVEY = pd.DataFrame(
    {
        "agree": [2, 1, 9, 3, 1],
        "age": [31.5, 999, 44, 52, 18],
        "mood": [1, 4, 10, 6, 7],
        "town": ["Köln", "", "Bath", "Bath", "York"],
        "day": [datetime.date(2024, 1, k) for k in (1, 2, 3, 4)] + [None],
        "start": [datetime.time(17, k) for k in range(5)],
    }
)
LABELS = {
    "agree": {1: "Never", 2: "At times", 3: "Always", 9: "Refused"},
    "mood": {1: "Low", 10: "High"},
}


def written(writer, tmp_path, frame=SURVEY, **details):
    getattr(pyreadstat, f"write_{writer}")(frame, tmp_path / "file", **details)
    return (tmp_path / "file").read_bytes()


def test_spss_labels_and_declared_missing_values(tmp_path):
    details = {
        "variable_value_labels": LABELS,
        "missing_ranges": {"agree": [9], "age": [{"lo": 900, "hi": 999}]},
        "variable_measure": {"agree": "ordinal"},
    }
    reading = read(written("sav", tmp_path, compress=True, **details))
    frame = reading.frame
    assert values(frame.agree) == ["At times", "Never", None, "Always", "Never"]
    assert (frame.agree.min(), frame.agree.max()) == ("Never", "Always")
    assert values(frame.age) == [31.5, None, 44, 52, 18]
    assert values(frame.mood) == [1, 4, 10, 6, 7]
    assert "1 (“Low”), 10 (“High”)" in reading.notes[0]


def test_stata_labels_missing_values_and_single_floats(tmp_path):
    frame = pd.DataFrame({"agree": [1, 2, "a"], "x": [1, 2, 3]})
    details = {"variable_value_labels": {"agree": {1: "No", 2: "Yes", "a": "Refused"}}}
    data = written("dta", tmp_path, frame, missing_user_values={"agree": ["a"]}, **details)
    assert values(read(data).frame.agree) == ["No", "Yes", None]
    singles = pd.DataFrame({"x": [4.9, 0.1]}, dtype="float32")
    singles.to_stata(buffer := io.BytesIO(), write_index=False, version=114)
    assert values(read(buffer.getvalue()).frame.x) == [4.9, 0.1]


@pytest.mark.parametrize("writer", ["sav", "por", "dta", "xport"])
def test_statistical_files_keep_their_numbers_words_dates_and_times(writer, tmp_path):
    data = written(writer, tmp_path, SURVEY.replace("Köln", "Ely") if writer == "por" else SURVEY)
    frame = read(data).frame.rename(columns=str.lower)
    assert values(frame.age) == list(SURVEY.age)
    assert values(frame.town)[:3] == ["Ely" if writer == "por" else "Köln", None, "Bath"]
    assert values(frame.day)[3:] == [pd.Timestamp("2024-01-04"), None]
    assert frame.start[1] == pd.Timedelta("17:01:00")


def test_a_file_that_crashes_its_parser_gets_a_message(monkeypatch, tmp_path):
    (tmp_path / "crash.py").write_text("import os; os._exit(139)")
    monkeypatch.setattr(readstat_process, "__file__", str(tmp_path / "crash.py"))
    with pytest.raises(UserError, match="SPSS file is damaged"):
        read_file(FORMATS / "stats-format.sav")


@pytest.mark.parametrize(
    "start", [b"", b"a,b\n", b"$FL2@(#)", b"PAR1", b"PK\3\4", b"\xd0\xcf\x11\xe0"]
)
def test_no_message_quotes_binary(start):
    with pytest.raises(UserError) as error:
        read(start + random.Random(0).randbytes(3_000))
    assert str(error.value).isascii()
    assert str(error.value).isprintable()
