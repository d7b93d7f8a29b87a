"""CSV and other delimited text to a grid."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from dtcore import formatting
from dtcore.arrays import Ints
from dtcore.data.options import DELIMITERS, ReadOptions
from dtcore.data.reading import limits, numbers
from dtcore.data.reading.dialect import Dialect, find_dialect
from dtcore.data.reading.grid import Grid, Row, to_columns
from dtcore.data.reading.layout import HEAD_ROWS, Layout, filled, find_layout, name_key
from dtcore.data.reading.rows import is_remark
from dtcore.errors import UserError
from dtcore.formatting import quoted

_HEAD_CHARACTERS = 2_000_000
_MOST_FOOTERS = 20


def read_delimited(
    text: bytes, encoding: str, options: ReadOptions, expected: Sequence[str]
) -> Grid:
    """`text` is UTF-8."""
    delimiter, first_line = options.delimiter, 1
    if hint := re.match(rb'(?i)"?sep=([ -~\t])"?[,;\t]*(?:\r\n?|\n)', text):
        text, first_line = text[hint.end() :], 2
        delimiter = hint[1].decode() if delimiter is None else delimiter
    if text.endswith(b"\x1a"):  # the end-of-file mark of DOS programs
        text = text[:-1]
    sample = _lines(text).readlines(_HEAD_CHARACTERS)[:HEAD_ROWS]
    if any(len(line) > limits.MAX_LINE_CHARACTERS for line in sample):
        raise UserError(
            f"A line is longer than the limit of {limits.MAX_LINE_CHARACTERS:,} characters."
        )
    if len(re.findall(b"[\0-\x08]", text[:10_000])) * 5 > len(text[:10_000]):
        raise UserError("This is not a text table, or its encoding is another one.")
    breaks = _count_breaks(text)
    if b'"' not in text:
        limits.check_shape(breaks - 1, 1)
    if delimiter is None and sample and name_key(sample[0]) in map(name_key, expected):
        delimiter = ""
    dialect = find_dialect(text, sample, delimiter)
    head = _head(dialect.records(_lines(text), first_line), options.header_row or 0)
    layout = find_layout(head, options.header_row, expected, "line")
    header, notes = _fit_header(layout, dialect, is_quoted=sample[-1].startswith(dialect.quote))
    if header is None:
        width = Counter(len(record.cells) for record in layout.body).most_common(1)[0][0]
    else:
        width = len(header)
    limits.check_shape(0, width)
    if width == 1:  # here a blank line is a missing value, except at the end
        text = text.rstrip(b"\r\n")
    skip = layout.first_line - first_line
    body = _read_regular(text, dialect, skip, breaks, width)
    if body is None:
        rest = dialect.records(islice(_lines(text), skip, None), layout.first_line)
        spare = header is not None and not header[-1].strip()
        columns, lines = to_columns(_checked(rest, width, spare, dialect, notes), width)
    else:
        columns, lines = body[0], body[1] + layout.first_line
    guesses = ReadOptions(None, encoding, dialect.delimiter, layout.header_row)
    return Grid("text", header, columns, lines, guesses, (*layout.notes, *notes))


def _lines(text: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")


def _count_breaks(text: bytes) -> int:
    """As `text.count`, at several times its speed."""
    data, step = np.frombuffer(text, np.uint8), 1 << 18
    return sum(int(np.count_nonzero(data[i : i + step] == 10)) for i in range(0, len(data), step))


def _head(records: Iterator[Row], header_row: int) -> list[Row]:
    head: list[Row] = []
    for record in records:
        limits.check_shape(0, len(record.cells))
        if filled(record.cells):
            head.append(record)
        if len(head) >= HEAD_ROWS and record.line > header_row + 1:
            break
    return head


def _fit_header(
    layout: Layout, dialect: Dialect, is_quoted: bool
) -> tuple[list[str] | None, list[str]]:
    """The header, widened where every row has row names before it or a delimiter at its end."""
    if layout.header is None:
        return None, []
    header = list(layout.header.cells)
    header[0] = header[0].removeprefix("# ") if re.fullmatch(r"# \w+", header[0]) else header[0]
    rows = [record.cells for record in layout.body if len(record.cells) > 1]
    extra = min(map(len, rows), default=0) - len(header)
    n_longer = sum(filled(row[len(header) :]) > 0 for row in rows)
    # A few remarks beside the table are an unnamed last column, not a sign of row names.
    if extra > 0 and (not n_longer or (n_longer * 2 < len(rows) and not is_quoted)):
        return header + [""] * extra, []
    if extra == 1 and _have_row_names(rows, dialect, is_quoted):
        return ["", *header], ["The header is one name short, so the first column is row names."]
    return header, []


def _have_row_names(rows: list[list[str]], dialect: Dialect, is_quoted: bool) -> bool:
    """Not where an unquoted comma, as in 7,5 or "Smith, Ann", has cut a value of every row."""
    labels = [row[0] for row in rows]
    if len(set(labels)) < len(labels):
        return False
    if is_quoted or labels == [str(i) for i in range(1, len(labels) + 1)]:
        return True
    if len(labels) < 2 or not (
        all(map(str.isdecimal, labels)) or not any(map(numbers.is_number, labels))
    ):
        return False
    if dialect.delimiter != ",":
        return True
    is_cut = any(
        all(row[j].startswith(" ") for row in rows)
        or all(row[j - 1][-1:].isdigit() and row[j].isdigit() for row in rows)
        for j in range(1, min(map(len, rows)))
    )
    return not is_cut


def _read_regular(
    text: bytes, dialect: Dialect, skip: int, breaks: int, width: int
) -> tuple[list[pa.ChunkedArray], Ints] | None:
    """The quick way, for a file with one row of the right width on each line; else None."""
    if width == 1 or dialect.delimiter == " " or dialect.backslash or dialect.padded:
        return None
    offset = sum(len(line.encode()) for line in islice(_lines(text), skip))
    count = breaks - text.count(b"\n", 0, offset) + (not text.endswith(b"\n"))
    if b'"' not in text:
        limits.check_shape(count, width)
    names = [str(j) for j in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)[offset:]),
            arrow_csv.ReadOptions(column_names=names, block_size=1 << 23),
            arrow_csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote,
                newlines_in_values=dialect.quote.encode() in text,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    limits.check_shape(len(table), width)
    return (table.columns, np.arange(count)) if len(table) == count else None


def _checked(
    records: Iterator[Row], width: int, spare: bool, dialect: Dialect, notes: list[str]
) -> Iterator[Row]:
    """Rows of the table's width. Any other is a comment, a footer or an error: never padded.

    `spare`: the last column has no name, so a row may end before it.
    """
    footers: list[Row] = []
    comments: list[int] = []
    after_blank, previous, long_rows = False, None, []
    for record in records:
        line, cells = record
        if previous and line > previous.line + 1:
            _check_ditto(previous, dialect)
            long_rows.append(previous.line)
        previous = record
        if len(cells) == width and not footers:
            after_blank = not cells[0] and not filled(cells)
            yield record
        elif not filled(cells):
            after_blank = True
            yield Row(line, [""] * width)
        elif cells[0].startswith("#") and not cells[0].startswith(("#N", "#D", "#V", "#R")):
            comments.append(line)
        elif spare and len(cells) == width - 1 and not footers:
            yield Row(line, [*cells, ""])
        elif len(footers) < _MOST_FOOTERS and _is_footer(cells, width, after_blank, dialect):
            footers.append(record)
        else:
            raise _uneven(footers[0] if footers else record, width, dialect)
    if long_rows:
        count = formatting.counted(len(long_rows), "row")
        notes.append(f"Quoted text runs over several lines in {count}, from line {long_rows[0]}.")
    if comments:
        count = formatting.counted(len(comments), "comment")
        notes.append(f"Skipped {count} starting with #, from line {comments[0]}.")
    notes.extend(f"Skipped line {line} below the table ({quoted(c[0])})." for line, c in footers)


def _check_ditto(record: Row, dialect: Dialect) -> None:
    """Two cells that hold just a quote mark would pass for one cell, and hide the rows between."""
    edges = (dialect.delimiter or "\n", "\n", "\r")
    for cell in record.cells:
        is_row = cell.count(edges[0]) >= len(record.cells) - 1 > 0 and "\n" in cell
        if is_row and cell.startswith(edges) and cell.endswith(edges[0]):
            raise UserError(
                f"Line {record.line} has a lone quote ({dialect.quote}) that takes in the lines "
                "after it. Write the value in its place."
            )


def _is_footer(cells: list[str], width: int, after_blank: bool, dialect: Dialect) -> bool:
    if len(cells) == width or numbers.is_number(cells[0].strip()):
        return False
    if len(cells) == 1 or dialect.delimiter == " ":
        return after_blank or (len(cells) == 1 and is_remark(cells[0]))
    return ":" in cells[0] or (after_blank and (is_remark(cells[0]) or len(cells) * 2 <= width))


def _uneven(record: Row, width: int, dialect: Dialect) -> UserError:
    names = {mark: name for name, mark in DELIMITERS.items()}
    mark = names.get(dialect.delimiter, dialect.delimiter)
    advice = (
        f"Put quotes around any value that has a {mark} in it"
        if len(record.cells) > width
        else f"Add the missing value, or a {mark} for an empty one"
    )
    return UserError(
        f"Line {record.line} has {formatting.counted(len(record.cells), 'field')} where the table "
        f"has {width:,}: {quoted(dialect.delimiter.join(record.cells), 60)}. {advice}."
    )
