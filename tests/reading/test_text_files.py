"""The shape of a text file: dialects, titles, headers, footers and broken rows."""

import gzip
import io
import zipfile

import pytest

from dtcore.data.read import read_table
from dtcore.data.reading import limits
from dtcore.errors import UserError
from tests.reading.helpers import read, values

ROWS = "1.5,red,A\n2.5,blue,B\n3.5,red,A\n4.5,blue,B\n"
CLEAN = "size,colour,y\n" + ROWS
EXPECTED = {"size": [1.5, 2.5, 3.5, 4.5], "colour": ["red", "blue"] * 2, "y": ["A", "B"] * 2}


def table(reading):
    return {name: values(series) for name, series in reading.frame.items()}


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.csv", content)
    return buffer.getvalue()


SAME_TABLE = {
    "no final newline": CLEAN.strip(),
    "old Mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "pipes": CLEAN.replace(",", " | "),
    "aligned with spaces": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "some tabs doubled": CLEAN.replace(",", "\t").replace("2.5\t", "2.5\t\t"),
    "space before quotes": CLEAN.replace(",red", ', "red"'),
    "single quotes": CLEAN.replace("red", "'red'"),
    "delimiter after each row": "size,colour,y\n" + ROWS.replace("\n", ",\n"),
    "delimiter after the header": "size,colour,y,\n" + ROWS,
    "margin": "".join(f",{line}\n" for line in ["Survey,,", ",,", *CLEAN.split()]),
    "title": "Survey\n" + CLEAN,
    "year as title": "2024\n\n" + CLEAN,
    "title with a comma": "Survey, spring\n" + CLEAN,
    "title as wide as the table": "Survey, spring, north\n\n" + CLEAN,
    "titles with commas above semicolons": "Survey, spring\nBath, UK\n"
    + CLEAN.replace(",", ";").replace(".", ","),
    "metadata": "Exported:,2024-01-31,\nBy:,lab,\n,,\n" + CLEAN,
    "groups above the names": "Measured,,Outcome\n" + CLEAN,
    "comments": "# one, two, three\n# four\n" + CLEAN.replace("3.5", "# later\n3.5"),
    "commented header": "# " + CLEAN,
    "units": "size,colour,y\n(cm),,\n" + ROWS,
    "rule": "size,colour,y\n----,------,-\n".replace(",-\n", ",---\n") + ROWS,
    "header again": CLEAN.replace("3.5", "size,colour,y\n3.5"),
    "row count": CLEAN + "(4 rows)\n",
    "source": CLEAN + "\nSource: survey, 2024\n",
    "padded note": CLEAN + ",,\nCollected in the spring,,\n",
    "total": CLEAN + "Total,12,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "spaces on a line": CLEAN.replace("3.5", "  \n3.5"),
    "padding with NUL": CLEAN.replace("red", "red\0", 1),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "each row in one cell": "".join(f'"{line}"\n' for line in CLEAN.split()),
    "in the first column": CLEAN.replace("\n", ";;\n"),
    "psql": "size | colour | y\n---+---+---\n" + ROWS.replace(",", " | ") + "(4 rows)\n",
    "end of a DOS file": CLEAN + "\x1a",
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(table=CLEAN),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_form_gives_the_clean_table(form):
    assert table(read(SAME_TABLE[form])) == EXPECTED


@pytest.mark.parametrize("form", ["title", "total", "source", "units", "header again", "comments"])
def test_no_row_is_skipped_silently(form):
    assert any(note.startswith("Skipped") for note in read(SAME_TABLE[form]).notes)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("a,b\nx,y\n", ["a", "b"], 1),
        ("x,y\n1,A\n9,B\n", ["x", "y"], 2),
        ("colour,y\n" + "red,A\n" * 4 + "blue,B\n" * 2, ["colour", "y"], 6),
        ("smoker,y\n" + "smoker,A\nother,B\n" * 3, ["smoker", "y"], 6),
        ("sun,hot,no\nrain,hot,yes\nsun,cool,no\n", ["column_1", "column_2", "column_3"], 3),
        ("1,2\n3,4\n", ["column_1", "column_2"], 2),
        ("1,5;2,5\n3,5;4,5\n", ["column_1", "column_2"], 2),
        ("?,2,A\n1,3,B\n4,5,A\n", ["column_1", "column_2", "column_3"], 3),
        ("7,,\n1,3,B\n4,5,B\n", ["column_1", "column_2", "column_3"], 3),
        ("land,2019,2020\nPeru,4,5\nChad,6,7\n", ["land", "2019", "2020"], 2),
        ("0,1,2,3\n.5,.1,.2,A\n.3,.4,.9,B\n", ["0", "1", "2", "3"], 2),
        (",y\n0,A\n1,B\n2,A\n", ["column_1", "y"], 3),
        (",x,y\n0,1O,A\n1,11,B\n2,12,A\n3,14,B\n", ["column_1", "x", "y"], 4),
        ("#,x,y\n1,5,A\n2,3,B\n", ["#", "x", "y"], 2),
        ("a,a,a_2,\n1,2,3,4\n", ["a", "a_3", "a_2", "column_4"], 1),
        ('"size\n(cm)",y\n1,A\n2,B\n', ["size (cm)", "y"], 2),
        ('"x" "y"\n"1" 5 "a b"\n"2" 6 "c"\n', ["column_1", "x", "y"], 2),
        ("x,y\nFiat,5,A\nAudi,6,B\n", ["column_1", "x", "y"], 2),
        (
            '18 8 307.0\t"ford torino"\n15 8 350.0\t"amc"\n',
            [f"column_{j}" for j in (1, 2, 3, 4)],
            2,
        ),
        ("town\nNew York\nBath\nSan Jose\n", ["town"], 3),
        ('"x","y"\n"7",5,"A"\n"3",4,"B"\n', ["column_1", "x", "y"], 2),
        ("D1,Sun,No\nD2,Rain,Yes\nD3,Sun,Yes\n", ["column_1", "column_2", "column_3"], 3),
        ("Golf,,\nby me,2024,\na,b,y\nsun,weak,no\nrain,calm,yes\n", ["a", "b", "y"], 2),
        ("firm,n\nShell,1\nBP,2\nEsso,3\nTotal,2\n", ["firm", "n"], 4),
        ("firm,n\nShell,1\nBP,2\nEsso,3\nTotal,6\n", ["firm", "n"], 3),
        ('"day" "close"\n3 358.76\n4 355.67\n', ["day", "close"], 2),
        ("Name, first;age\nLee, Ann;3\nWu, Bo;5\n", ["Name, first", "age"], 2),
        ("1,a|b,3\n2,a|c,4\n", ["column_1", "column_2", "column_3"], 2),
        ("shop,Jan-24,Feb-24\nAda,1,2\nBo,4,5\n", ["shop", "Jan-24", "Feb-24"], 2),
        ("5K,10K,y\n21,44,A\n25,52,B\n", ["5K", "10K", "y"], 2),
        ("08:00,09:00\n1,2\n4,5\n", ["08:00", "09:00"], 2),
        ("17:05,yes\n09:10,no\n", ["column_1", "column_2"], 2),
        ("price\n1,5\n2,25\n", ["price"], 2),
        ("grade,n\nGood,1\nPoor,2\nGood,5\nAverage,3\n", ["grade", "n"], 4),
        ("x,y\n1,A\n2,B\n3,A\n4,\n", ["x", "y"], 4),
    ],
)
def test_header_is_told_from_data(text, names, rows):
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, rows)


def test_blank_lines_of_a_single_column_are_missing_values():
    assert values(read('x\n\n1\n\n2\n""\n\n').frame.x) == [None, 1, None, 2, None]
    assert values(read('x\n""\n').frame.x) == [None]


def test_punctuation_survives_and_lines_are_counted():
    text = 'ticket type,y\n"Bath, UK",A\nSt John\'s,B\n"a""b",A\n"two\nlines",B\nback\\slash,A\n'
    reading = read(text)
    expected = ["Bath, UK", "St John's", 'a"b', "two\nlines", "back\\slash"]
    assert values(reading.frame["ticket type"]) == expected
    assert reading.lines.tolist() == [2, 3, 4, 5, 7]


def test_lines_are_counted_past_the_first_rows_and_among_comments():
    text = "v,y\n" + "a,A\n" * 400 + '"two\r\nlines",B\n# aside\n  \nb,B\n'
    assert read(text).lines[-3:].tolist() == [401, 402, 406]
    with pytest.raises(UserError, match="Line 407 opens a quote"):
        read(text + 'c,"A\nd,B\n')


def test_quotes_escaped_by_a_backslash():
    assert values(read('v,y\n"say \\"hi\\", then",A\nb,B\n').frame.v) == ['say "hi", then', "b"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (",,\n,,\n", "empty"),
        ("a,b\n,\n", "no rows"),
        (CLEAN + "5.5,red\n", "Line 6 has 2 fields"),
        (CLEAN + "red\n", "Line 6 has 1 field"),
        (CLEAN + "a short note\n" + ROWS, "Line 6 has 1 field"),
        ("size,colour,y\n1,red,A,x\n" + ROWS, "Line 2 has 4 fields"),
        ("size,colour,y,z\n" + ROWS, "Line 2 has 3 fields"),
        ("size,y\n" + "7,5,A\n3,5,B\n" * 3, "Line 2 has 3 fields"),
        ('v,y\n"two\nlines",A\nb,B,C\nc,A\nd,B\n', "Line 4 has 3 fields"),
        ('x,y\n1,A\n2,"B\n3,A\n4,B\n', "Line 3 opens a quote"),
        ('x,y\n1,"A\n2,B\n3,"A\n4,B\n', "Line 2 opens a quote"),
        ('x,v,y\n1,a,A\n2,",B\n3,",A\n4,b,B\n', "Line 3 has a lone quote"),
        ("price,y\n" + "".join(f"{n},5,A\n" for n in range(100, 140)), "Line 2 has 3 fields"),
        ("name,y\nLee, Ann,A\nWu, Bo,B\n", "Line 2 has 3 fields"),
        ("Sky Wind Play Tennis\n" + "sun weak no\nrain strong yes\n" * 3, "4 words for 3 columns"),
        ('[{"a": 1}]', "JSON"),
        ("<!DOCTYPE html><html>", "HTML"),
        (bytes(range(256)) * 9, "not a"),
        (zipped(train=CLEAN, test=CLEAN), "several tables"),
        (zipped(table=CLEAN)[:40], "damaged"),
        (gzip.compress(CLEAN.encode())[:30], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b"PAR1\0\0", "damaged"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,  # archives hold the time
)
def test_broken_file_gets_its_cause(data, message):
    with pytest.raises(UserError, match=message):
        read(data)


def test_each_guess_can_be_overridden():
    assert list(read("a:b\n1:2\n", delimiter=":").frame) == ["a", "b"]
    assert list(read("1,2\n3,4\n", header_row=1).frame) == ["1", "2"]
    assert list(read("a,b\nc,d\n1,2\n", header_row=2).frame) == ["c", "d"]
    assert len(read("a,b\nc,d\n", header_row=0).frame) == 2
    assert list(read("ключ,y\n1,A\n".encode("koi8-r"), encoding="koi8-r").frame) == ["ключ", "y"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "no encoding"),
        ({"encoding": "utf-8"}, "Line 2 is not utf-8"),
        ({"header_row": 9}, "line 9"),
        ({"delimiter": "ab"}, "one character"),
        ({"decimal": ";"}, "point or a comma"),
    ],
)
def test_wrong_override_gets_a_message(options, message):
    with pytest.raises(UserError, match=message):
        read(b"a,b\n\xe9,2\n", **options)


@pytest.mark.parametrize(
    ("limit", "value", "data", "message"),
    [
        ("MAX_FILE_BYTES", 10, CLEAN, "larger than the limit"),
        ("MAX_UNPACKED_BYTES", 10, SAME_TABLE["gzip"], "unpacks to more"),
        ("MAX_UNPACKED_BYTES", 10, SAME_TABLE["zip"], "unpacks to more"),
        ("MAX_ROWS", 3, CLEAN, "4 rows, and the limit is 3"),
        ("MAX_COLUMNS", 2, CLEAN, "3 columns"),
        ("MAX_CELLS", 11, SAME_TABLE["space before quotes"], "12 cells"),
        ("MAX_LINE_CHARACTERS", 5, CLEAN, "longer than the limit"),
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused(monkeypatch, limit, value, data, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match=message):
        read(data)


def test_absent_file_gets_a_message(tmp_path):
    with pytest.raises(UserError, match="Cannot open"):
        read_table(tmp_path / "absent.csv")


def test_fingerprint_follows_every_cell_and_option():
    readings = [read(CLEAN), read(CLEAN.replace("4.5", "4.6")), read(CLEAN, decimal=".")]
    assert len({reading.fingerprint for reading in readings}) == 3
    assert read(CLEAN).fingerprint == readings[0].fingerprint
