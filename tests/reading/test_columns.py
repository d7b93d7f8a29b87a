"""Cells to numbers, dates and levels, and which columns are left out."""

import numpy as np
import pandas as pd
import pytest

from dtcore.data.options import ColumnOptions, ReadOptions
from dtcore.errors import UserError
from tests.reading.helpers import one_column, read, values

TEN = [str(n) for n in range(20, 50, 3)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["16777216", "16777217", "0.1"], [16777216, 16777217, 0.1]),
        (["1e-300", "1E+300", "-inf", "Inf"], [1e-300, 1e300, -np.inf, np.inf]),
        (["+5", ".5", "5.", "−3"], [5, 0.5, 5, -3]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "1,5E-3"], [1234.5, 1234, 0.0015]),
        (["1 234,5", "1\u202f234", "1'234"], [1234.5, 1234, 1234]),
        (["$1,200", "-$5", "$-5", "($7.50)", "$ (2)", "$ -"], [1200, -5, -5, -7.5, -2, 0]),
        (["12,50 €", "-3 €", "1.200,00-"], [12.5, -3, -1200]),
        (["12.5%", "3 %"], [12.5, 3]),
        (["1.5", "2.25", "3,5"], [1.5, 2.25, 3.5]),
        (["１４", "15"], [14, 15]),
        (["1", "NA", "null", "None", "-", ".", "#DIV/0!", "\\N"], [1, *[None] * 7]),
    ],
)
def test_numbers(cells, expected):
    assert values(one_column(cells).frame.v) == expected


@pytest.mark.parametrize(
    ("text", "options", "expected", "is_noted"),
    [
        ('v,y\n"1,234",A\n', {}, 1234, True),
        ("v;y\n1,234;A\n", {}, 1.234, True),
        ("v;y\n1.234;A\n", {}, 1.234, True),
        ("v;y\n1.234;A\n980;B\n", {}, 1234, True),
        ("v;w\n1.234;2,5\n", {}, 1234, False),
        ("v;w\n1,234;2.5\n", {}, 1234, False),
        ('v,y\n"1,234",A\n', {"decimal": ","}, 1.234, False),
    ],
)
def test_a_thousand_or_one(text, options, expected, is_noted):
    reading = read(text, **options)
    assert reading.frame.v[0] == expected
    assert any("line 2" in note and "decimal" in note for note in reading.notes) == is_noted


@pytest.mark.parametrize(
    "extra", [["3+"], ["<5"], ["10-20"], ["many", "many"], ["007"], ["$5", "5 €"], ["a", "b"]]
)
def test_real_values_keep_a_column_categorical_and_it_says_why(extra):
    reading = one_column(TEN + extra)
    assert values(reading.frame.v) == TEN + extra
    assert reading.notes[0].startswith("v is categorical because")


def test_long_codes_are_not_rounded_into_one_another():
    cells = ["9007199254740992", "9007199254740993"]
    assert values(one_column(cells).frame.v) == cells


@pytest.mark.parametrize("rows", [10, 3_000])
def test_a_typo_is_missing_and_can_be_found(rows):
    reading = one_column([*(f"{n}.25" for n in range(rows)), "17O", "", " 5 "])
    assert values(reading.frame.v)[-4:] == [rows - 0.75, None, None, 5]
    assert reading.unparsed["v"].tolist() == [rows]
    assert f"“17O” on line {rows + 2}" in reading.notes[0]
    assert reading.cells.v.tolist()[-3:] == ["17O", "", " 5 "]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-01-31", "2024-01-31"),
        ("2024/1/31 9:05", "2024-01-31 09:05"),
        ("2024-01-31T23:30:15.25+02:00", "2024-01-31 21:30:15.25"),
        ("2024-01-31T23:30:15Z", "2024-01-31 23:30:15"),
        ("31.01.2024", "2024-01-31"),
        ("31/1/99", "1999-01-31"),
        ("1/31/24 12:10 AM", "2024-01-31 00:10"),
        ("1/31/2024 1:10:00 PM", "2024-01-31 13:10"),
        ("31-Jan-24", "2024-01-31"),
        ("31JAN2024", "2024-01-31"),
        ("Wednesday, January 31, 2024", "2024-01-31"),
        ("3. März 2024", "2024-03-03"),
        ("2024-02", "2024-02-01"),
        ("9999-12-31", "9999-12-31"),
    ],
)
def test_dates(cell, expected):
    assert values(one_column([cell, "NA"]).frame.v) == [pd.Timestamp(expected), None]


@pytest.mark.parametrize(
    "cells", [["1.2.10", "1.3.11"], ["31/02/2024"], ["May", "June"], ["2:1", "0:3"]]
)
def test_what_only_resembles_a_date_stays_text(cells):
    assert values(one_column(cells).frame.v) == cells


def test_day_or_month_first():
    unsure = one_column(["01/02/2024"])
    assert unsure.frame.v[0].month == 1
    assert "“01/02/2024” on line 2 was read with the month first" in unsure.notes[0]
    assert one_column(["01/02/2024"], day_first=True).frame.v[0].month == 2
    assert one_column(["01.02.2024"]).frame.v[0].month == 2
    shown = read("v,w\n01/02/2024,13/02/2024\n")
    assert (shown.frame.v[0].month, shown.notes, shown.guesses.day_first) == (2, (), True)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["NA", "EU", "APAC"], ["NA", "EU", "APAC"]),
        (["NA", "YES", "NO"], [None, "YES", "NO"]),
        (["NA", "M", "F"], [None, "M", "F"]),
        (["None", "null", "NULL", "Na", "-"], ["None", "null", None, "Na", "-"]),
        (["m", "M", "M", "f"], ["M", "M", "M", "f"]),
        (["RrYy", "rryy", "RRYY"], ["RrYy", "rryy", "RRYY"]),
        (["McCoy", "smith", "Smith", "Smith"], ["McCoy", "Smith", "Smith", "Smith"]),
        (["new  york", "New York", "New\u00a0York "], ["New York"] * 3),
        (["cafe\u0301", "tea"], ["café", "tea"]),
        (['="007"', '="010"'], ["007", "010"]),
    ],
)
def test_levels(cells, expected):
    assert values(one_column([cell.replace('"', '""') for cell in cells]).frame.v) == expected


def test_row_order_never_chooses_a_spelling():
    cells = ["YES", "yes", "Yes", "no"]
    for order in (cells, cells[::-1]):
        assert list(one_column(order).frame.v.cat.categories) == ["Yes", "no"]


def test_merging_can_be_overridden():
    assert one_column(["Yes", "yes"], merge_spellings=False).frame.v.nunique() == 2
    forced = (ColumnOptions("v", merge_spellings=True),)
    assert one_column(["a", "A", "b"], columns=forced).frame.v.nunique() == 2


def test_kinds_can_be_overridden():
    def as_kind(cells, kind, order=()):
        return one_column(cells, columns=(ColumnOptions("v", kind, order),)).frame.v

    assert values(as_kind(["1", "2"], "categorical")) == ["1", "2"]
    assert values(as_kind(["007", "x", "x"], "numeric")) == [7, None, None]
    assert values(as_kind(["20240131", "45322"], "date")) == [pd.Timestamp("2024-01-31")] * 2
    ordered = as_kind(["high", "low", "mid"], "ordered", ("low", "mid", "high"))
    assert (ordered.cat.ordered, ordered.cat.codes.tolist()) == (True, [2, 0, 1])
    assert as_kind(["10+", "<5", "5-9"], "ordered").cat.codes.tolist() == [2, 0, 1]
    with pytest.raises(UserError, match="None of the values"):
        as_kind(["a", "b"], "ordered", ("x", "z"))


def test_a_choice_can_be_undone():
    options = ReadOptions(decimal=",").with_column("v", kind="ordered", order=["a", "b"])
    assert options.column("v").order == ("a", "b")
    assert options.with_column("v", kind=None, order=()) == ReadOptions(decimal=",")


def first_column(name, cells, **options):
    rows = [f"{cell},{i % 3},{'AB'[i % 2]}" for i, cell in enumerate(cells)]
    return read("\n".join([f"{name},z,y", *rows]), **options).columns[0]


SCATTERED = np.random.default_rng(0).permutation(90_000)[:40] + 10_000


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("Day", range(1, 15), "a row number"),
        ("respondent", range(1001, 1041), "a row number"),
        ("PassengerId", SCATTERED, "an identifier"),
        ("account number", SCATTERED, "an identifier"),
        ("animal", [f"beast{'x' * i}" for i in range(12)], "an identifier"),
        ("note", [f"rang about bill number {i}" for i in range(12)], "free text"),
        ("site", ["north"] * 5, "only one value"),
        ("spare", [""] * 5, "empty"),
        ("salary", SCATTERED, ""),
        ("paid", sorted(SCATTERED), ""),
        ("number of visits", SCATTERED, ""),
        ("season", range(1990, 2020), ""),
        ("x", range(1, 31), ""),
        ("day", [f"2024-01-{day:02}" for day in range(1, 31)], ""),
        ("ticked", ["x", ""] * 4, ""),
        ("colour", ["red", "green", "blue"], ""),
    ],
)
def test_which_columns_are_left_out(name, cells, reason):
    column = first_column(name, cells)
    assert (column.reason, column.used) == (reason, not reason)


def test_an_option_for_an_absent_column_names_the_nearest():
    with pytest.raises(UserError, match="Did you mean Day"):
        first_column("Day", [1, 2], columns=(ColumnOptions("day", "numeric"),))


def test_two_thousand_columns():
    numbers = np.random.default_rng(0).integers(0, 99, (20, 2_000)) / 4
    frame = pd.DataFrame(numbers).add_prefix("g")
    pd.testing.assert_frame_equal(read(frame.to_csv(index=False)).frame, frame)


def test_a_hundred_thousand_levels():
    column = one_column([f"k{i % 100_000}" for i in range(200_000)]).columns[0]
    assert (column.used, column.distinct) == (True, 100_000)
