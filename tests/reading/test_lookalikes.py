"""Cells and rows that look like one thing and are another."""

import random
import warnings

import pytest

from tests.reading.helpers import one_column, read, values, workbook

SALES = "region,product,amount\n" + "".join(
    f"{'NS'[i % 2]},{'abc'[i % 3]},{100 + 37 * i % 90}\n" for i in range(12)
)


@pytest.mark.parametrize("label", ["Kokku", "Tổng cộng", "Whole company"])
def test_a_last_row_that_adds_up_is_a_total_under_any_label(label):
    total = read(SALES).frame.amount.sum()
    assert len(read(f"{SALES}{label},,{total}\n").frame) == 12
    assert len(read(f"{SALES}{label},,{total + 40}\n").frame) == 13


@pytest.mark.parametrize("with_amounts", [False, True])
def test_a_value_that_names_another_as_a_subtotal_would_is_a_case(with_amounts):
    rng = random.Random(0)
    rows = [
        f"{rng.choice(['Loss', 'Total loss', 'Repair'])},{rng.choice(['car', 'van', 'bus'])},"
        f"{rng.randint(100, 900) if with_amounts else rng.choice('AB')},{rng.choice('yyyn ')}"
        for _ in range(200)
    ]
    assert len(read("\n".join(["damage,vehicle,claim,paid", *rows])).frame) == 200


def test_a_workbook_keeps_the_zeros_that_it_shows():
    def pad(sheet):
        for cell in sheet["A"]:
            cell.number_format = "00000"

    data = workbook(pad, towns=[["zip", "y"], [123, "a"], [2134, "b"], [90210, "a"]])
    assert values(read(data).frame.zip) == ["00123", "02134", "90210"]
    assert values(read(data, metadata=False).frame.zip) == [123, 2134, 90210]


@pytest.mark.parametrize("written", ["{}h{}", "{}:{} Uhr", "{}:{} hrs", "{}:{}h"])
def test_times_as_other_countries_write_them(written):
    times = one_column([written.format(*time) for time in [(9, "05"), (17, 30), (0, 45)]]).frame.v
    assert values(times.dt.total_seconds() / 60) == [545, 1050, 45]


def test_half_years_are_no_times():
    assert one_column(["1H20", "2H20", "1H21"]).columns[0].kind == "categorical"


def test_a_comma_makes_a_range_only_in_brackets():
    assert one_column(["1", "2", "3", "1,2"] * 3).columns[0].kind == "categorical"
    cut = one_column(["(10,20]", "(5,10]", "(0,5]"] * 3).frame.v
    assert list(cut.cat.categories) == ["(0,5]", "(5,10]", "(10,20]"]


def test_a_merge_that_nobody_could_see_is_told_in_words():
    notes = one_column(["New York", "New York", "New  York", "Bath"]).notes
    assert notes == ("v: merged spellings that differ only in spaces.",)


def test_the_largest_numbers_are_read_without_a_warning():
    with warnings.catch_warnings(action="error"):
        reading = read("a,g,y\n1e308,a,p\n-1.5e308,b,q\n1.7e308,a,p\n1.6e308,b,q\n5,Total,\n")
    assert values(reading.frame.a)[:2] == [1e308, -1.5e308]


def test_the_second_row_of_a_survey_header_is_no_case():
    head = "Respondent ID,Age?,You use?,,Happy?\n,Open-Ended Response,Bus,Car,Response\n"
    frame = read(f"{head}11,30,Bus,,yes\n12,41,,Car,no\n13,25,Bus,Car,no\n").frame
    assert list(frame) == ["Respondent ID", "Age?", "You use? Bus", "You use? Car", "Happy?"]
    assert values(frame["Happy?"]) == ["yes", "no", "no"]
    trial = "age,result\n,Response\n41,Failure\n25,Response\n"
    assert len(read(trial).frame) == 3
