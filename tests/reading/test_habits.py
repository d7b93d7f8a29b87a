"""Files as particular programs and people leave them."""

import pandas as pd
import pytest

from dtcore.data.asking import ask
from dtcore.data.guessing.cautions import word_among_numbers
from dtcore.data.holdout import Holdout, prepare
from tests.reading.helpers import one_column, read, values
from tests.trees import ROOT


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.sample(frac=0.7, random_state=0),
        lambda frame: frame[frame.index % 5 == 0],
        lambda frame: pd.concat([frame, frame, frame]),
    ],
)
def test_row_names_are_left_out_however_the_rows_were_picked(change):
    reading = read(change(pd.read_csv(ROOT / "sample_data" / "penguins.csv")).to_csv())
    assert [(c.name, c.reason) for c in reading.columns if not c.used] == [
        ("column_1", "a row number")
    ]


def test_a_remark_beside_the_table_shifts_no_name():
    frame = read("id,job,y\n1,u,A,\n2,v,B,\n3,u,A,late\n4,v,B,\n5,u,A,\n").frame
    assert values(frame.y) == list("ABABA")
    assert values(frame.column_4) == [None, None, "late", None, None]


def test_a_header_may_have_numbers_for_names():
    frame = read("dose,1,2,3,result\n" + "low,1,3,2,pass\nhigh,4,2,5,fail\n" * 20).frame
    assert list(frame) == ["dose", "1", "2", "3", "result"]


@pytest.mark.parametrize("n_escaped", [1, 4])
def test_r_escapes_quotes_between_spaces(n_escaped):
    cells = ['5\\" disk'] * n_escaped + ["tape"] * (4 - n_escaped)
    rows = [f'"{k + 1}" {k} "{cell}" "B"' for k, cell in enumerate(cells)]
    frame = read("\n".join(['"a" "b" "y"', *rows])).frame
    assert values(frame.b) == [cell.replace("\\", "") for cell in cells]


@pytest.mark.parametrize("marker", ["..", ":"])
def test_statistical_offices_mark_gaps_their_own_way(marker):
    assert values(one_column(["1.5", marker, "2", marker]).frame.v) == [1.5, None, 2, None]


def test_a_guessed_encoding_is_told():
    text = "Größe,Stadt\n" + "groß,Köln\nklein,München\n" * 9
    assert any("is a guess" in note for note in read(text.encode("cp1252")).notes)
    assert not read(text.encode("cp1252"), encoding="cp1252").notes
    assert not read(text).notes


def test_a_legend_beside_the_table_is_not_the_target():
    assert ask(read("a,b,Legend\n1,A,up\n2,B,down\n" + "1,A,\n2,B,\n" * 9)).question.target == "b"


def test_a_test_file_may_end_its_rows_with_a_stop_and_new_classes_are_told():
    train, test = read("x,y\n1,no\n2,yes\n").frame, read("x,y\n1,yes.\n2,no.\n3,maybe\n").frame
    dataset = prepare(train, "y", ["x"], Holdout("file"), test_frame=test)
    assert dataset.test.labels.tolist() == [1, 0, 2]
    assert dataset.notes == ("No training row is maybe, so such test rows count as wrong.",)


def test_initials_merge_with_yes_and_no_but_with_nothing_else():
    assert values(one_column(["Yes", "y", "No", "N", "Yes", "No"]).frame.v) == [
        "Yes",
        "Yes",
        "No",
        "No",
        "Yes",
        "No",
    ]
    assert one_column(["Yes", "Y", "Young"]).frame.v.nunique() == 3


def test_a_word_among_many_numbers_gets_a_notice_and_codes_do_not():
    ages = one_column([*range(18, 70), "unknown", "unknown"]).frame
    assert word_among_numbers(ages.v) == "unknown"
    assert not word_among_numbers(one_column([f"{k:03}" for k in range(40)]).frame.v)
