"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile

import pandas as pd
import pytest

from dtcore.data.read import read_file, read_table
from dtcore.data.reading import limits
from dtcore.data.reading.files import sheet_names
from dtcore.errors import UserError
from dtcore.resources import home
from tests.reading.helpers import FORMATS, INPUTS, read, values, workbook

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


def with_xml(data, part, change):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(buffer := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(part) else old.read(name))
    return buffer.getvalue()


def ods(**sheets):
    tables = "".join(f'<table:table table:name="{n}">{x}</table:table>' for n, x in sheets.items())
    return with_xml(
        (FORMATS / "stray-90col.ods").read_bytes(),
        "content.xml",
        lambda xml: re.sub(b"<table:table .*</table:table>", tables.encode(), xml),
    )


def ods_row(*cells, rows=1):
    """Each cell is a type, a value, and how often it repeats."""
    return "".join(
        [
            f'<table:table-row table:number-rows-repeated="{rows}">',
            *(
                f'<table:table-cell office:value-type="{kind}" office:value="{value}" '
                f'table:number-columns-repeated="{count}"/>'
                for kind, value, count in cells
            ),
            "</table:table-row>",
        ]
    )


SHOWN = """rate,shift,start,label,y
12.5%,36:00:00,17:00,5,A
7%,0:12:30,9:30,7,B
100%,6:00:00,12:00,9,A
-0.3%,48:00:00,18:00,11,B
"""


def shown_as_xlsx():
    def add_formats(sheet):
        for row in sheet.iter_rows(min_row=2):
            for cell, code in zip(row, ["0.0%", "[h]:mm:ss", "h:mm", '0"%"'], strict=False):
                cell.number_format = code
        sheet["A3"].number_format = "0%"

    rows = [[0.125, 1.5, 17 / 24, 5, "A"], [0.07, 12.5 / 1440, 9.5 / 24, 7, "B"]]
    rows += [[1, 0.25, 0.5, 9, "A"], [-0.003, 2, 0.75, 11, "B"]]
    return workbook(add_formats, data=[SHOWN.split()[0].split(","), *rows])


@pytest.mark.parametrize("form", ["xlsx", "xlsx without references", "xls", "xlsb"])
def test_percents_times_and_durations_are_those_of_the_csv(form):
    if form.startswith("xlsx"):
        unwanted = b' r="\\w+"' if "without" in form else b"^$"
        data = with_xml(shown_as_xlsx(), "sheet1.xml", lambda xml: re.sub(unwanted, b"", xml))
    else:
        data = (INPUTS.parent / "workbooks" / f"percent.{form}").read_bytes()
    pd.testing.assert_frame_equal(read(data).frame, read(SHOWN).frame, check_exact=True)


def test_opendocument_percents_also_where_cells_repeat():
    rows = ods_row(("percentage", 0.125, 2), ("float", 0.5, 1), rows=2)
    assert read(ods(a=rows), header_row=0).frame.to_numpy().tolist() == [[12.5, 12.5, 0.5]] * 2


def test_a_cell_that_lost_its_percent_format_keeps_the_columns_scale():
    def add_formats(sheet):
        sheet["A2"].number_format = sheet["A3"].number_format = sheet["B2"].number_format = "0%"

    frame = read(workbook(add_formats, data=[["a", "b"], [0.1, 0.1], [0.2, 0.2], [0.3, 0.3]])).frame
    assert (values(frame.a), values(frame.b)) == ([10, 20, 30], [0.1, 0.2, 0.3])


def test_a_time_past_midnight_stays_a_time():
    def add_formats(sheet):
        for cell in sheet["A"]:
            cell.number_format = "h:mm"

    frame = read(
        workbook(add_formats, data=[["end", "y"], [0.75, "A"], [1, "B"], [1.25, "A"]])
    ).frame
    assert values(frame.end) == [pd.Timedelta(hours=hours) for hours in (18, 24, 30)]


@pytest.mark.parametrize(
    ("name", "rows"), [("stray-90col.ods", 3), ("stray-ab.xlsx", 4), ("stray-other-sheet.xlsx", 4)]
)
def test_a_stray_cell_is_left_out_before_the_sheet_is_loaded(name, rows, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 100)
    assert read_file(FORMATS / name).frame.shape == (rows, 3)


def test_stray_cells_to_the_right_and_below_are_named():
    def add_strays(sheet):
        sheet["XFD2"] = sheet["A900000"] = "stray"

    reading = read(workbook(add_strays, data=TABLE))
    assert reading.frame.equals(read(workbook(data=TABLE)).frame)
    assert reading.notes == (
        "The table ends at B5. Left out stray cells beyond it, as far as XFD900000.",
    )


def scattered(sheet):
    for k in range(1, 300):
        sheet.parent["bad"].cell(k * 3_000, k * 50, 1)


@pytest.mark.parametrize("form", ["xlsx", "ods"])
def test_a_sheet_past_the_limit_is_refused_and_blocks_no_other(form):
    if form == "xlsx":
        data = workbook(scattered, bad=[], good=TABLE)
    else:
        huge = ods_row(("float", 1, 1_000), rows=1_000_000)
        data = ods(bad=huge, good=ods_row(("float", 1, 2), rows=4))
    assert len(read(data).frame) == 4
    assert sheet_names(data) == ("bad", "good")
    with pytest.raises(UserError, match="The sheet bad spans"):
        read(data, sheet="bad")


def test_other_files_have_no_sheets():
    assert sheet_names(b"a,b\n1,2\n") == sheet_names(workbook(data=TABLE)[:900]) == ()
