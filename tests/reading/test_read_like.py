"""A test file or a file to score, read as the training file was."""

import msgspec
import pandas as pd
import pytest

from dtcore.data.column_format import ColumnFormat
from dtcore.data.read import read_like
from dtcore.errors import UserError
from tests.reading.helpers import read, values

TRAINING = """Size;day;zone;code;y
1.234,5;13/01/2024;NA;01;A
2,5;14/01/2024;EU;2;B
"""
FORMATS = read(TRAINING).formats


def like(text, formats=FORMATS, **arguments):
    return read_like(text.encode(), "new", formats, **arguments)


def test_one_row_takes_the_models_kinds_and_conventions():
    frame = like("code, ZONE ,extra,day,size\n2,NA,7,01/02/2024,1.234\n").frame
    assert list(frame) == ["code", "zone", "extra", "day", "Size"]
    assert frame.iloc[0].tolist() == ["2", "NA", 7, pd.Timestamp("2024-02-01"), 1234]


def test_the_files_own_unambiguous_values_win():
    frame = like("Size,day\n1.234,01/02/2024\n2.5,01/13/2024\n").frame
    assert frame.iloc[0].tolist() == [1.234, pd.Timestamp("2024-01-02")]


@pytest.mark.parametrize("end", [";A", ";", ""])
def test_a_file_without_a_header_is_matched_by_position(end):
    frame = like(f"3,5;01/02/2024;EU;2{end}\n", target="y").frame
    assert list(frame)[:4] == ["Size", "day", "zone", "code"]
    assert values(frame.Size) == [3.5]


def test_one_row_of_words_without_a_header_is_data():
    formats = read("sky,wind,y\nsun,calm,A\nsun,calm,B\n").formats
    assert like("rain,calm,B\n", formats).frame.iloc[0].tolist() == ["rain", "calm", "B"]


def test_a_header_with_other_names_is_not_taken_for_data():
    assert list(like("a;b;c;d;e\n3,5;01/02/2024;EU;2;A\n").frame) == list("abcde")


def test_without_a_header_another_width_is_refused():
    with pytest.raises(UserError, match="by position"):
        like("3,5;01/02/2024\n", target="y")


def test_cells_that_do_not_parse_never_stop_the_batch():
    reading = like("Size;day\nbig;soon\nbig;45322\n2;\n")
    assert values(reading.frame.Size) == [None, None, 2]
    assert values(reading.frame.day) == [None, pd.Timestamp("2024-01-31"), None]
    assert {k: rows.tolist() for k, rows in reading.unparsed.items()} == {
        "Size": [0, 1],
        "day": [0],
    }
    assert reading.cells.Size.tolist() == ["big", "big", "2"]


def test_values_that_differed_by_case_in_training_are_not_merged():
    formats = read("gene,y\nRrYy,A\nrryy,B\nRRYY,A\n").formats
    assert values(like("gene\nrryy\nRRYY\nrryy\n", formats).frame.gene) == ["rryy", "RRYY", "rryy"]


def test_a_single_column_whose_name_and_values_have_spaces():
    formats = read("ticket type,y\nday pass,A\nweek pass,B\n").formats
    assert values(like("ticket type\nday pass\n", formats).frame["ticket type"]) == ["day pass"]


def test_formats_are_plain_json_without_cells():
    saved = msgspec.json.encode(FORMATS)
    assert msgspec.json.decode(saved, type=tuple[ColumnFormat, ...]) == FORMATS
    assert b"EU" not in saved
