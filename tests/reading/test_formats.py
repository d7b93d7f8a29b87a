"""ARFF and Parquet."""

import datetime
import decimal
import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dtcore.data.reading import limits
from dtcore.errors import UserError
from tests.reading.helpers import read, values


def parquet(table, **details):
    pq.write_table(table, buffer := io.BytesIO(), **details)
    return buffer.getvalue()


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


def test_arff_row_weights_become_a_column():
    reading = read(ARFF + "1,small,?,{2.5}\n2,large,?\n{0 3,2 ?}, {0}\n")
    assert (reading.weight, values(reading.frame.weight)) == ("weight", [2.5, 1, 0])
    assert not reading.columns[-1].used
    assert read(ARFF + "1,small,?,{1.0}\n").weight is None


def test_a_date_that_a_sparse_row_leaves_out_is_javas_zero():
    assert values(read(ARFF + "{0 1}\n").frame.day) == [pd.Timestamp("1970-01-01")]


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("dd/MM/yy", "01/02/55", "1955-02-01"),
        ("dd/MM/yy", "01/02/49", "2049-02-01"),
        ("yyyy-M-d H:m:s", "2024-1-5 9:5:7", "2024-01-05 09:05:07"),
        ("yyyy-MM-dd HH:mm:ss.S", "2024-01-05 09:05:07.250", "2024-01-05 09:05:07.25"),
        ("yyyy-MM-dd HH:mm:ss.S", "2024-01-05 09:05:07.5", "2024-01-05 09:05:07.005"),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Fri Jan 05 09:05:07 EST 2024", "2024-01-05 14:05:07"),
        ("d MMMM y, h 'o''clock' a", "5 January 2024, 12 o'clock AM", "2024-01-05"),
        ("yyyy-MM-dd'T'HH:mmXXX", "2024-01-05T09:05+05:30", "2024-01-05 03:35"),
        ("yyyy-MM-dd HH:mm z", "2024-01-05 09:05 GMT-01:00", "2024-01-05 10:05"),
        ("yyyy-MM-dd H zzzz", "2024-01-05 9 Central European Time", "2024-01-05 08:00"),
        ("yyyyMMddHHmm", "202401050905", "2024-01-05 09:05"),
        ("yyyy.DDD", "2024.060", "2024-02-29"),
        ("H:m:s", "17:5:0", "17:05:00"),
    ],
)
def test_arff_dates_follow_javas_patterns(pattern, text, moment):
    frame = read(f'@attribute d date "{pattern}"\n@data\n"{text}"\n').frame
    assert frame.d[0] == (pd.Timestamp if "-" in moment else pd.Timedelta)(moment)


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


def test_sparks_far_dates_keep_their_year():
    table = pa.table({"until": [datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 2)]})
    frame = read(parquet(table, use_deprecated_int96_timestamps=True, store_schema=False)).frame
    assert [day.year for day in frame.until] == [9999, 1500]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_parquet_durations_do_not_depend_on_their_unit(unit):
    spans = [datetime.timedelta(seconds=750), None, datetime.timedelta(hours=-36)]
    times = [datetime.time(17), datetime.time(9, 30, 0, 500_000), None]
    frame = read(parquet(pa.table({"d": pa.array(spans, pa.duration(unit)), "t": times}))).frame
    assert values(frame.d) == spans
    assert values(frame.t) == [pd.Timedelta("17h"), pd.Timedelta("9:30:00.5"), None]


def test_pandas_index_comes_first_and_is_no_predictor_unless_it_has_a_name():
    frame = pd.DataFrame({"x": [5, 1, 2] * 3, "y": list("ABA") * 3}, index=[0, 1, 2] * 3)
    columns = read(frame.to_parquet()).columns
    assert [(c.name, c.used) for c in columns] == [("column_1", False), ("x", True), ("y", True)]
    columns = read(frame.rename_axis("zone").to_parquet()).columns
    assert [(c.name, c.used) for c in columns] == [("zone", True), ("x", True), ("y", True)]


def test_pandas_categories_of_numbers_and_periods():
    codes = [10, 2, None, 2]
    table = {
        "code": pd.Categorical(codes),
        "rank": pd.Categorical(codes, ordered=True),
        "month": pd.period_range("2024-01", periods=4, freq="M"),
    }
    reading = read(pd.DataFrame(table).to_parquet())
    assert [column.kind for column in reading.columns][:2] == ["categorical", "ordered"]
    assert values(reading.frame.code) == ["10", "2", None, "2"]
    assert list(reading.frame["rank"].cat.categories) == ["2", "10"]
    assert reading.cells.month[1] == "2024-02"


def test_parquet_lists_are_written_as_ticked_answers_and_bytes_in_hexadecimal():
    table = pa.table(
        {"by": [["Bus", "Car"], [], None], "n": [[1, None], [2, 3], []], "raw": [b"\xff\0"] * 3}
    )
    cells = read(parquet(table)).cells
    assert cells.to_dict("list") == {
        "by": ["Bus; Car", "", ""],
        "n": ["1", "2; 3", ""],
        "raw": ["ff00"] * 3,
    }


@pytest.mark.parametrize(
    "error", [pa.ArrowMemoryError("malloc of size 64 failed"), OSError("std::bad_alloc")]
)
def test_running_out_of_memory_is_not_called_damage(monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(pq.ParquetFile, "read", fail)
    with pytest.raises(MemoryError):
        read(parquet(pa.table({"x": [1]})))
