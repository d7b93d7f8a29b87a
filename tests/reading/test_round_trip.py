"""Tables written in any dialect read back equal, and no bytes give a traceback."""

import contextlib
import csv
import datetime
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtcore.data.asking import ask
from dtcore.data.question import Choices
from dtcore.data.read import read_file, read_like, read_table
from dtcore.errors import UserError
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.resources import home
from tests.reading.helpers import INPUTS, read, values

WORDS = [
    *("red", "Bath, UK", "St John's", 'a"b', "back\\slash", "x;y", "a|b", "two\nlines", "<=50K"),
    *("Größe", "東京", "None", "**x**", "=1+1", "#5 road", "5' 11\"", "end\\"),
]
ROW = st.tuples(
    st.none() | st.floats(allow_nan=False, allow_infinity=False),
    st.none() | st.sampled_from(WORDS),
    st.none() | st.integers(-(10**9), 10**9),
    st.none() | st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)),
    st.sampled_from(["yes", "no"]),
)
NAMES = ["amount", "kind of thing", "count", "day", "y"]


@settings(max_examples=100)
@given(
    rows=st.lists(ROW, max_size=12),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    marks=st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")]),
    date_form=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]),
    missing=st.sampled_from(["", "?", "NA", "NULL", "#N/A"]),
    title=st.sampled_from(["", "Survey\n", "Survey, spring\n\n"]),
    has_header=st.booleans(),
)
def test_random_dialect(
    rows, delimiter, quoting, line_end, encoding, marks, date_form, missing, title, has_header
):
    # These rows settle the conventions, so that the file is not ambiguous.
    rows = [(0.25, "red", 7, datetime.date(2024, 1, 31), "yes")] * 2 + rows
    spell = [
        lambda amount: repr(amount).replace(".", marks[0]),
        str,
        lambda count: f"{count:,}".replace(",", marks[1]),
        lambda day: day.strftime(date_form),
        str,
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=line_end)
    if has_header:
        text.write(title)
        writer.writerow(NAMES)
    for row in rows:
        writer.writerow(missing if v is None else f(v) for f, v in zip(spell, row, strict=True))
    frame = read(text.getvalue().encode(encoding)).frame
    assert list(frame) == (NAMES if has_header else [f"column_{j}" for j in range(1, 6)])
    expected = [list(column) for column in zip(*rows, strict=True)]
    expected[3] = [day and pd.Timestamp(day) for day in expected[3]]
    if len(rows) > 5 and len({*expected[1]} - {None}) == 1 and None in expected[1]:  # a tick box
        frame.isetitem(1, frame.iloc[:, 1].astype(object).replace("not ticked", None))
    assert [values(series) for _, series in frame.items()] == expected


PIECES = [
    *",;\t|\"'\\\n\n\r #-.%$(){}?0019aZé\0",
    "sep=",
    "NA",
    "Total",
    "1/2/2024",
    "@data",
    "\ufeff",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_a_table_or_a_message(text):
    formats = read("a,Z\n1,2024-01-01\n").formats
    for attempt in (read, lambda text: read_like(text.encode(), "new", formats)):
        with contextlib.suppress(UserError):
            reading = attempt(text)
            assert len(reading.frame) == len(reading.cells) == len(reading.lines) > 0


@settings(max_examples=150)
@given(st.sampled_from(sorted(INPUTS.glob("*-*"))), st.data())
def test_a_damaged_file_gives_a_table_or_a_message(path, data):
    content = path.read_bytes()
    at = data.draw(st.integers(0, len(content)))
    content = content[:at] + data.draw(st.binary(max_size=2)) + content[at + 3 :]
    with contextlib.suppress(UserError):
        assert len(read(content).frame)


def resave(frame, form, path):
    if form == "german":
        frame.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig")
    elif form == "unicode text":
        frame.to_csv(path, sep="\t", na_rep="NA", index=False, encoding="utf-16")
    elif form == "r":
        frame.to_csv(path, sep=" ", na_rep="NA", index_label=False, quoting=csv.QUOTE_NONNUMERIC)
    elif form == "excel":
        with path.open("wb") as file:
            frame.to_excel(file, index=False, startrow=2, startcol=1, engine="openpyxl")
    else:
        frame.to_parquet(path)


@pytest.mark.parametrize("form", ["german", "unicode text", "r", "excel", "parquet"])
@pytest.mark.parametrize("sample", sorted(path.name for path in home().glob("sample_data/*.csv")))
def test_resaved_sample_is_the_same_table(sample, form, tmp_path):
    clean = read_table(home() / "sample_data" / sample)
    resave(clean, form, tmp_path / "table")
    again = read_table(tmp_path / "table")
    pd.testing.assert_frame_equal(again.drop(columns="column_1") if form == "r" else again, clean)


@pytest.mark.parametrize("form", ["german", "r", "excel", "parquet"])
@pytest.mark.parametrize(("sample", "target"), [("penguins", "species"), ("credit-g", "class")])
def test_resaved_sample_gives_the_same_tree(sample, target, form, tmp_path):
    clean = home() / "sample_data" / f"{sample}.csv"
    resave(read_table(clean), form, tmp_path / "table")
    trees = []
    for reading in (read_file(clean), read_file(tmp_path / "table")):
        train = ask(reading, Choices(target)).dataset.train
        model = fit(train, options_for("c4.5")).model
        trees.append([(model.node(i).rule, weight) for i, weight in enumerate(model.weights)])
    assert len(trees[0]) > 3
    assert trees[0] == trees[1]
