"""Excel, ARFF and Parquet."""

import datetime
import decimal
import io

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dtcore.data.read import read_table
from dtcore.data.reading import limits
from dtcore.errors import UserError
from dtcore.resources import home
from tests.reading.helpers import INPUTS, read, values


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(sheet)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet(table):
    pq.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


TABLE = [["x", "y"], [1, "A"], [2, "B"], [3, "A"], [4, "B"]]


def test_excel_cells_of_every_type():
    rows = [
        ["when", "ok", "ratio", "typed", "code", 2024],
        [datetime.date(2024, 1, 31), True, 1.234, "1,5", "007", 1],
        [datetime.datetime(2024, 2, 1, 9, 30), False, "#DIV/0!", "2,25", 12, 2],
        ["13.02.2024", True, 2.345, 3, "010", 3],
    ]
    frame = read(workbook(data=rows)).frame
    moments = ["2024-01-31", "2024-02-01 09:30", "2024-02-13"]
    assert values(frame.when) == [pd.Timestamp(moment) for moment in moments]
    assert values(frame.ok) == ["TRUE", "FALSE", "TRUE"]
    assert values(frame.ratio) == [1.234, None, 2.345]
    assert values(frame.typed) == [1.5, 2.25, 3]
    assert values(frame.code) == ["007", "12", "010"]
    assert values(frame["2024"]) == [1, 2, 3]


def test_excel_sheet_is_chosen_or_named():
    data = workbook(Empty=[], Notes=[["About this file"]], Data=TABLE, Old=TABLE[:3])
    reading = read(data)
    assert (reading.guesses.sheet, len(reading.frame)) == ("Data", 4)
    assert reading.sheets == ("Empty", "Notes", "Data", "Old")
    assert len(read(data, sheet="old").frame) == 2
    with pytest.raises(UserError, match="The sheets are Empty, Notes, Data, Old"):
        read(data, sheet="New")
    with pytest.raises(UserError, match="empty"):
        read(data, sheet="Empty")


def test_excel_table_away_from_the_corner_keeps_its_row_numbers():
    rows = [[], [None, "Title"], [], *([None, *row] for row in TABLE), [None, "Total", 10]]
    reading = read(workbook(data=rows))
    assert (list(reading.frame), reading.lines.tolist()) == (["x", "y"], [5, 6, 7, 8])


def test_excel_cell_merged_down_fills_its_rows():
    data = workbook(lambda sheet: sheet.merge_cells("B2:B3"), data=TABLE)
    assert values(read(data).frame.y) == ["A", "A", "A", "B"]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbook_formats(suffix):
    saved = read_table(INPUTS.parent / "workbooks" / f"weather_numeric.{suffix}")
    pd.testing.assert_frame_equal(saved, read_table(home() / "sample_data" / "weather_numeric.csv"))


def test_excel_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(UserError, match="unpacks to more"):
        read(workbook(data=TABLE))


ARFF = """% a comment
@relation r
@attribute n numeric
@attribute size {small, Large, large, NA, 'it\\'s 5%'}
@attribute day date "dd/MM/yyyy"
@data
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_arff_dense_and_sparse_rows_keep_declared_levels(line_end):
    rows = "1.234,NA,01/02/2024 % why\n{1 large, 2 ?}\n{0 7,2 ?}\n? 'it\\'s 5%' ?\n"
    frame = read((ARFF + rows).replace("\n", line_end)).frame
    assert values(frame.n) == [1.234, 0, 7, None]
    assert values(frame["size"]) == ["NA", "large", "small", "it's 5%"]
    assert list(frame["size"].cat.categories) == ["small", "Large", "large", "NA", "it's 5%"]
    assert values(frame.day) == [pd.Timestamp("2024-02-01"), None, None, None]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no rows"),
        ("1,small\n", "Line 7 has 2 values"),
        ("1,small,?\n2,huge,?\n", "Line 8 has “huge” for size"),
        ("one,small,?\n", "Line 7 has “one” for n"),
        ("1,small,2024\n", "Line 7 has “2024” for day"),
        ("{9 1}\n", "Line 7 is not a sparse row"),
        ("1,small,?,{-3}\n", "Line 7 must end with a weight"),
    ],
)
def test_broken_arff_names_the_line(rows, message):
    with pytest.raises(UserError, match=message):
        read(ARFF + rows)


def test_parquet_keeps_its_types_and_order():
    size = pd.Categorical(["high", None, "low"], ["low", "mid", "high"], ordered=True)
    moments = pd.to_datetime(["2024-01-31 10:00+01:00", None, "2024-02-01 10:00+01:00"])
    table = pa.table(
        {
            "size": pa.array(size),
            "ratio": [1.234, None, 2.345],
            "single": pa.array([0.1, float("nan"), 1e30], pa.float32()),
            "price": [decimal.Decimal("1.500"), None, decimal.Decimal("2.250")],
            "ok": [True, None, False],
            "when": pa.array(moments),
            "town": ["Bath", None, "York"],
            "tags": [[1], None, [2, 3]],
            "nothing": [None] * 3,
        }
    )
    frame = read(parquet(table), decimal=",").frame
    pd.testing.assert_extension_array_equal(frame["size"].array, size)
    assert values(frame.ratio) == [1.234, None, 2.345]
    assert values(frame.single) == [0.1, None, 1e30]
    assert values(frame.price) == [1.5, None, 2.25]
    assert values(frame.ok) == ["True", None, "False"]
    assert values(frame.when)[:2] == [pd.Timestamp("2024-01-31 09:00"), None]
    assert values(frame.town) == ["Bath", None, "York"]
    assert not frame.town.cat.ordered


def test_parquet_that_repeats_a_long_text_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(UserError, match="unpacks to more"):
        read(parquet(pa.table({"text": ["x" * 1_000] * 1_000})))
