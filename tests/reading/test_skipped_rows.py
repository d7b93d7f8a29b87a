"""Totals and other rows that are no cases, and the user's own say on each row."""

import argparse

import pandas as pd
import pytest

from dtcore.cli.read_options import add_read_arguments, read_options
from dtcore.data.options import ReadOptions
from dtcore.data.read import read_file, read_like
from dtcore.errors import UserError
from tests.reading.helpers import FORMATS, read, values

HEADER = "region,product,units,revenue\n"
NORTH = "North,A,2,160\nNorth,B,5,410\nNorth,A,7,230\n"
SOUTH = "South,B,3,120\nSouth,A,9,515\nSouth,B,4,305\n"


def sales(north="", south="", end="", top=""):
    return f"{HEADER}{top}{NORTH}{north}{SOUTH}{south}{end}"


@pytest.mark.parametrize(("name", "lines"), [("subtotals", [34, 65, 96, 97]), ("autosum", [93])])
def test_totals_are_no_cases_in_a_workbook_or_in_its_csv(name, lines):
    path = FORMATS / f"{name}.xlsx"
    text = pd.read_excel(path, header=None, dtype=str, engine="openpyxl").to_csv(
        header=False, index=False
    )
    for reading in (read_file(path), read(text)):
        assert len(reading.frame) == 90
        assert [row.line for row in reading.skipped if row.why == "a total"] == lines


WITH_TOTALS = {
    "Excel's": sales("North Total,,14,800\n", "South Total,,16,940\n", "Grand Total,,30,1740\n"),
    "never calculated": sales("North Total,,,\n", "South Total,,,\n", "Grand Total,,,\n"),
    "averages": sales("North Average,,4.67,266.67\n", "South Average,,5.33,313.33\n"),
    "counts": sales("North Count,,,3\n", "South Count,,,3\n", "Grand Count,,,6\n"),
    "German": sales(
        "North Ergebnis,,14,800\n", "South Ergebnis,,16,940\n", "Gesamtergebnis,,,1740\n"
    ),
    "label first": sales("Total for North,,14,800\n", "Total South,,16,940\n"),
    "bare": sales("Subtotal,,14,800\n\n", "Subtotal,,16,940\n\n", "TOTAL:,,30,1740\n"),
    "in the second column": sales("North,Total,14,800\n", "South,Total,16,940\n"),
    "pandas' margins": sales(end="All,,30,1740\n"),
    "with dashes": sales(end='Total,-,30,"$1,740.00"\n'),
    "out of date": sales(end="Total,,28,1500\n"),
    "above the rows": sales(top="Total,,30,1740\n"),
    "no label": sales(end=",,30,1740\n"),
    "no label, one column": sales(",,,800\n", ",,,940\n", ",,,1740\n"),
    "no label, dragged across": sales(end="0,0,30,1740\n"),
    "statistics": sales(end="\nSum,,30,1740\nAverage,,5,290\nMin,,2,120\nMax,,9,515\n"),
    "then a note": sales(end="Total,,30,1740\n\nSource: the ledger,,,\n"),
}


@pytest.mark.parametrize("form", WITH_TOTALS)
def test_any_kind_of_total_is_skipped(form):
    reading = read(WITH_TOTALS[form])
    assert reading.cells.equals(read(sales()).cells)
    assert any("total" in note for note in reading.notes)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x,y\n1,10\n4,25\n2,31\n7,66\n", 3),
        ("x,y\n1,10\n4,25\n2,31\n\n,22.0\n2,9\n", 5),
        ("id,x\n1,10.5\n2,25\n3,31\n\n,22.17\n", 3),
        ("year,n\n2020,4\n2021,5\n2022,6\nTotal,15\n", 3),
        ("firm;n\nShell;980\nBP;1.200\nEsso;20\nSumme;2.200\n", 3),
        (sales("Total,A,6,300\n"), 7),
        (sales(end="Total,A,6,300\n"), 7),
        (sales(end="Total,A,,300\n"), 7),
        (sales("Total Energies,,6,300\n"), 7),
        (sales("Total,A,6,300\n", end="Total,,36,2040\n"), 7),
        (sales(",,6,300\n", end=",,8,200\n"), 8),
        (sales(end="Max,,8,200\n"), 7),
        ("firm,n\nBP,1\nEsso,1\nTotal,2\nBP,4\nTotal,3\nEsso,5\nTotal,9\n", 7),
        ("size,n\nS,1\nS,3\nS Total,4\nM,7\nM Total,7\n", 3),
        ("size,n\nS,1\nM,1\n,2\nL,3\n,7\nS,2\n", 6),
        ("test,y\nTotal protein,A\nBlood count,B\nAll clear,A\nTotal,B\n", 4),
    ],
)
def test_a_total_is_told_from_a_case_by_its_sums_and_gaps(text, rows):
    assert len(read(text).frame) == rows


def test_subtotals_are_found_all_through_a_long_table():
    groups = (f"g{k},A,{k}\n" * 900 + f"g{k} Total,,{900 * k}\n" for k in range(1, 8))
    assert len(read("group,kind,n\n" + "".join(groups)).frame) == 6_300


def test_each_skipped_row_is_listed_and_a_case_can_be_put_back():
    text = "Sales\n" + sales(HEADER, end="Total,,30,1740\nSource: ledger\n", top=",,(n),(EUR)\n")
    reading = read(text)
    assert [(row.line, row.text, row.why, row.can_keep) for row in reading.skipped] == [
        (1, "Sales", "above the table", False),
        (3, "(n), (EUR)", "units or dashes", True),
        (7, "region, product, units, revenue", "the header again", True),
        (11, "Total, 30, 1740", "a total", True),
        (12, "Source: ledger", "a note below the table", False),
    ]
    for line in (3, 7, 11):
        assert line in read(text, keep_rows=[line]).lines


def test_a_row_that_is_left_out_still_counts_in_its_total():
    reading = read(sales(end=",,30,1740\n"), skip_rows=[3, 40])
    assert values(reading.frame.units) == [2, 7, 3, 9, 4]
    assert [(row.line, row.why) for row in reading.skipped] == [(3, "your choice"), (8, "a total")]
    assert "There is no row to leave out on line 40." in reading.notes


def test_a_broken_row_can_be_left_out_but_not_every_row():
    assert len(read(sales("North,A\n"), skip_rows=[5]).frame) == 6
    with pytest.raises(UserError, match="Every row"):
        read(sales(), skip_rows=range(1, 9))


def test_putting_a_row_back_undoes_leaving_it_out():
    options = ReadOptions().with_rows([4, 2], use=False).with_rows([2, 9], use=True)
    assert (options.skip_rows, options.keep_rows) == ((4,), (9,))
    assert options.with_rows([4], use=True).with_rows([9], use=False) == ReadOptions()


def test_the_command_line_names_rows_and_missing_codes():
    add_read_arguments(parser := argparse.ArgumentParser())
    given = "--skip-rows 7,20-22 --keep-rows 9 --missing age=999,-99 --missing age=0"
    options = read_options(parser.parse_args(given.split()))
    assert (options.skip_rows, options.keep_rows) == ((7, 20, 21, 22), (9,))
    assert options.column("age").missing == ("999", "-99", "0")
    for wrong in (
        "--skip-rows last",
        "--skip-rows 9-3",
        "--skip-rows 3 --keep-rows 3",
        "--missing 9",
    ):
        with pytest.raises(UserError):
            read_options(parser.parse_args(wrong.split()))


def test_a_file_to_score_keeps_its_own_headers_and_its_spacer_rows():
    data = b"REGION , Units,note,note\nNorth,2,,\n,,,\nSouth,3,,x\n"
    reading = read_like(data, "new", read(sales()).formats)
    assert reading.headers == ("REGION ", " Units", "note", "note")
    assert reading.blank.tolist() == [False, True, False]
