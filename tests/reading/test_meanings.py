"""Cells as people mean them: marks, suffixes, times, padding, codes, scales and ticked answers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtcore.data.encoding import describe_features, encode, encode_column
from dtcore.data.guessing.missing_codes import suggested_codes
from dtcore.data.options import ColumnOptions
from dtcore.data.read import read_like
from dtcore.data.schema import Schema
from dtcore.errors import UserError
from dtcore.predict.case import encode_case
from tests.reading.helpers import one_column, read, values


def seconds(reading):
    return reading.frame.v.dt.total_seconds().tolist()


def schema_of(reading):
    *features, target = describe_features(reading.frame, reading.formats, derive=True)
    return Schema(tuple(features), target)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["125K", "1.1k", "900", "2M"], [125_000, 1_100, 900, 2e6]),
        (["$1.5M", "$2B", "($3bn)", "$4.1m"], [1.5e6, 2e9, -3e9, 4.1e6]),
        (["1,5 k€", "12 k€"], [1_500, 12_000]),
        (["1", "0", "TRUE", "false", "1"], [1, 0, 1, 0, 1]),
        (["12B", "3B"], ["12B", "3B"]),
        (["3M", "6M", "12M"], ["3M", "6M", "12M"]),
        (["300 K", "5m"], ["300 K", "5m"]),
    ],
)
def test_suffixes_and_truths(cells, expected):
    assert values(one_column(cells).frame.v) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [(["2,5", "3,25", "4"], 1.75), (["1", "2", "1,2"], 1750), ([*"123456789" * 2, "0,5"], 1750)],
)
def test_only_real_evidence_in_another_column_settles_the_mark(other, expected):
    text = "v,w\n" + "".join(f'"1,750","{cell}"\n' for cell in other)
    assert read(text).frame.v[0] == expected


def test_the_training_files_mark_comes_before_that_of_other_columns():
    formats = read('v,y\n"1,750.5",A\n900,B\n').formats
    assert read_like(b"v;w\n8,500;2,5\n", "new", formats).frame.v[0] == 8500


@pytest.mark.parametrize(("training", "expected"), [("0.25", 0.011), ("25", 1.1), ("25%", 1.1)])
def test_a_percent_is_on_the_scale_of_training(training, expected):
    formats = one_column([training, "0"]).formats
    assert read_like(b"v\n1.1%\n", "new", formats).frame.v[0] == expected


@pytest.mark.parametrize(
    ("name", "cells", "is_number"),
    [
        ("hour", ["08", "09", "17"], True),
        ("v", [f"{n:02}" for n in range(24)], True),
        ("v", [f"{n * 37:05}" for n in range(40)], True),
        ("zip", [f"{n * 37:05}" for n in range(40)], False),
        ("v", [f"{1001 + n * 37:05}" for n in range(40)], False),
        ("v", [f"{1001 + n * 2_003:05}" for n in range(40)], False),
        ("v", [f"{n:02}" for n in range(1, 96)], False),
        ("amount", ["01", "001", "010"], False),
    ],
)
def test_padded_amounts_are_numbers_and_codes_are_not(name, cells, is_number):
    found = read("\n".join([f"{name},y", *(f"{cell},A" for cell in cells)])).frame[name]
    assert values(found) == (list(map(int, cells)) if is_number else cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Jan-24", "Dec-99"], ["2024-01-01", "1999-12-01"]),
        (["5-3-24", "25-3-24"], ["2024-03-05", "2024-03-25"]),
        (["03/2024"], ["2024-03-01"]),
        ([f"{d}.3.24" for d in range(1, 30, 4)], [f"2024-03-{d:02}" for d in range(1, 30, 4)]),
    ],
)
def test_short_dates(cells, expected):
    assert values(one_column(cells).frame.v) == list(map(pd.Timestamp, expected))


def test_days_without_a_year_are_not_taken_for_years():
    cells = [f"Jan-{day:02}" for day in range(1, 32)]
    assert values(one_column(cells).frame.v) == cells


@pytest.mark.parametrize(
    ("cells", "expected", "shown"),
    [
        (["17:00", "9:05"], [61_200, 32_700], "17:00"),
        (["5:00 PM", "12:30 am", "7pm"], [61_200, 1_800, 68_400], "17:00"),
        (["0:12:30", "36:00:00", "-0:00:01.5"], [750, 129_600, -1.5], "0:12:30"),
        (["45:30", "1:02:10"], [2_730, 3_730], "0:45:30"),
        (["1:02.5", "0:59"], [62.5, 59], "0:01:02.5"),
        (["12 days, 0:00:00", "0 days 00:12:30"], [1_036_800, 750], "12 days"),
    ],
)
def test_times_and_durations(cells, expected, shown):
    reading = one_column(cells)
    assert seconds(reading) == expected
    assert schema_of(reading).features[0].text(np.float64(expected[0])) == shown


@given(st.integers(-(10**12), 10**13), st.sampled_from([["9:30"], ["0:09:30"], ["9:30.5"]]))
def test_a_time_in_a_rule_reads_back_as_itself(micros, cells):
    column = schema_of(one_column(cells)).features[0]
    assert encode_column(pd.Series([column.text(micros / 1e6)]), column)[0] == micros / 1e6


@pytest.mark.parametrize(
    ("cells", "distinct"),
    [
        (["PayPal", "Paypal", "paypal", "PAyPal", "Card", "CARD"], 2),
        (["iPhone", "iphone", "IPHONE"], 1),
        (["sunny.", "Sunny", "sunny", "etc..."], 2),
        (["İzmir", "izmir", "STRASSE", "Straße"], 2),
        (["AaBb", "aabb", "AABB", "Red", "red"], 4),
        (["aB3x", "Ab3xQ", "aB3Xq", "aB3xQ"], 4),
    ],
)
def test_spellings_of_one_value(cells, distinct):
    assert one_column(cells).frame.v.nunique() == distinct


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        (["5", "999", "999.0", "refused", "Refused", "7"], ["999", "refused"]),
        (["a", "99", "99.0", "Unknown", "unknown.", "b"], ["99", "unknown"]),
        (["2024-01-31", *["9999-12-31", "31/12/9999"] * 2, "2024-02-01"], ["9999-12-31"]),
    ],
)
def test_missing_codes_hold_in_training_and_in_a_file_to_score(cells, codes):
    training = one_column(cells, columns=(ColumnOptions("v", missing=codes),))
    again = read_like(training.cells.to_csv(index=False).encode(), "new", training.formats)
    for reading in (training, again):
        assert reading.frame.v.notna().tolist() == [True, False, False, False, False, True]
        assert (reading.columns[0].distinct, reading.unparsed) == (2, {})


@pytest.mark.parametrize(
    ("others", "extra", "codes"),
    [
        (range(18, 80), [999] * 3, ("999",)),
        (range(1, 6), [98, 99, 99, -9, -9, -9], ("-9", "98", "99")),
        (range(-20, 35), [-999.0], ("-999",)),
        (range(18, 95), [99] * 3, None),
        (range(-5, 30), [], None),
        (range(2), [-1] * 9, None),
        (range(10, 900, 7), [999] * 3, None),
    ],
)
def test_likely_codes_are_suggested(others, extra, codes):
    found = suggested_codes(pd.DataFrame({"v": [*others, *extra, np.nan]}, dtype=float))
    assert [(own.codes, own.rows) for own in found] == ([(codes, len(extra))] if codes else [])


def test_a_date_that_stands_for_never_is_suggested():
    reading = one_column(["2024-01-31", "2023-05-01", "9999-12-31"])
    assert suggested_codes(reading.frame)[0].codes == ("9999-12-31",)


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "very dissatisfied|somewhat dissatisfied|neutral|somewhat satisfied|very satisfied",
        "Never|Rarely|Sometimes|Often|Always",
        "Low|Medium|High|Very high",
        "low|med|high|vhigh",
        "Poor|Fair|Good|Very Good|Excellent",
        "Not at all important|Slightly important|Very important|Extremely important",
        "XS|S|M|L|XL|XXL",
        "Less than 1 year|1-5 years|6-10 years|More than 10 years",
        "0-6 months|6-12 months|1-2 years|2+ years",
        "Under $10,000|$10,000 to $24,999|$25,000 - $99,999|$100,000 or more",
        "(0,5]|(5,10]|(10,100]",
        "0|1|2|3+",
    ],
)
def test_common_scales_are_ordered_by_themselves(scale):
    steps = scale.split("|")
    reading = one_column(sorted(steps) * 10)
    assert (list(reading.frame.v.cat.categories), reading.columns[0].kind) == (steps, "ordered")
    assert "ordered" in reading.notes[0]
    chosen = one_column(steps, columns=(ColumnOptions("v", "categorical"),))
    assert not chosen.frame.v.cat.ordered


@pytest.mark.parametrize(
    "cells",
    ["Low|High", "Low|High|Blue", "S|M|D", "1-0|2-1|0-3", "1-5 kg|6-9 cm|10+ kg", "Mon|Tue|Wed"],
)
def test_what_only_resembles_a_scale_is_not_ordered(cells):
    assert not one_column(cells.split("|")).frame.v.cat.ordered


@pytest.mark.parametrize(
    "order", ["Low|High", "Disagree|Agree|Don't know", "Mon|Thu|Sun", "cool|mild|hot", "T2|T10"]
)
def test_ordered_proposes_a_sensible_order(order):
    found = one_column(sorted(order.split("|")), columns=(ColumnOptions("v", "ordered"),)).frame.v
    assert "|".join(found.cat.categories) == order


def test_a_date_offers_the_parts_that_vary_and_the_table_gains_no_column():
    def names(cells):
        reading = one_column(cells)
        assert list(reading.frame) == ["v", "y"]
        return [column.name for column in schema_of(reading).features]

    assert names(["2024-01-01", "2024-01-02"]) == ["v", "v (weekday)"]
    assert names(["2024-01", "2024-02"]) == ["v", "v (month)"]
    assert names(["2024-01-03 09:00", "2024-02-01 17:00"])[1:] == [
        *("v (weekday)", "v (month)", "v (hour)")
    ]


def test_each_ticked_answer_is_a_column_learned_from_the_rows_given():
    cells = ["Bus; Car", "Car", "bus;Tram", "Tram; Bus", "Car; Tram", "Bus", "Ship", "Ship;Bus"]
    reading = one_column(cells)
    features = describe_features(reading.frame[["v"]][:6], reading.formats, derive=True)
    assert [column.name for column in features] == [
        f"v includes {a}" for a in ("Bus", "Car", "Tram")
    ]
    new = pd.DataFrame({"v": ["CAR, Ship", "Carpool", None]})
    found = encode(new, Schema(features, features[0]))
    np.testing.assert_array_equal(found.T, [[0, 1, 0], [0, 0, 0], [np.nan] * 3])


def test_an_answer_may_hold_a_comma_where_semicolons_part_them():
    cells = ["Tea;Milk, hot", "Milk, hot", "Tea", "Juice;Tea", "Juice;Milk, hot", "Juice"]
    answers = [column.answer for column in schema_of(one_column(cells)).features]
    assert answers == ["Juice", "Milk, hot", "Tea"]


@pytest.mark.parametrize(
    "cells",
    [
        ["Bath, UK", "York, UK", "Paris, France", "Lyon, France", "York, US"],
        ["Yes, often", "Yes, once", "No", "No, never"],
        [f"{a}, {b}" for a in ("Lee", "Ng", "Roy") for b in ("Al", "Bo", "Cy")],
    ],
)
def test_other_texts_with_commas_are_not_ticked_answers(cells):
    assert one_column(cells * 3).formats[0].separators == ""


def test_one_case_takes_values_as_the_file_writes_them():
    schema = schema_of(read("day;price;at;y\n13/01/2024;1.200,5;9:30;A\n01/03/2024;3;10:00;B\n"))
    case = encode_case(schema, {"day": "03/02/2024", "price": "1.500 €", "at": "5 pm"})[:, 0]
    texts = [column.text(value) for column, value in zip(schema.features, case, strict=True)]
    assert texts == ["2024-02-03", "Saturday", "February", "1500", "17:00"]
    with pytest.raises(UserError, match=r"day needs a date.*soon"):
        encode_case(schema, {"day": "soon"})
