"""CSV and other delimited text to a grid."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from dtcore import formatting
from dtcore.data.options import DELIMITERS, ReadOptions
from dtcore.data.reading import limits, numbers
from dtcore.data.reading.formats.csv_dialect import find_dialect
from dtcore.data.reading.formats.csv_records import CsvDialect, Records, line_count
from dtcore.data.reading.grid import Grid, Row, UnevenRows, skipped_row, to_columns
from dtcore.data.reading.layout import HEAD_ROWS, Layout, filled, find_layout, name_key
from dtcore.data.reading.rows import CHOSEN, MOST_FOOTERS, NOTE, blank_rows, is_remark
from dtcore.errors import UserError
from dtcore.formatting import listed, quoted

_SAMPLE_CHARACTERS = 1_000_000
_FEWEST_HEAD_ROWS = 40
_MOST_NAMED = 30


def read_delimited(
    text: bytes, encoding: str, options: ReadOptions, expected: Sequence[str]
) -> Grid:
    """`text` is UTF-8."""
    delimiter, first_line = options.delimiter, 1
    if hint := re.match(rb'(?i)"?sep=([ -~\t])"?[,;\t]*(?:\r\n?|\n)', text):
        text, first_line = text[hint.end() :], 2
        delimiter = hint[1].decode() if delimiter is None else delimiter
    sample = _lines(text).readlines(_SAMPLE_CHARACTERS)[:HEAD_ROWS]
    limits.check_line(max(map(len, sample), default=0))
    most_rows = 0 if b'"' in text else line_count(text)
    limits.check_shape(most_rows - 1, 1)
    if delimiter is None and sample and name_key(sample[0]) in map(name_key, expected):
        delimiter = ""
    dialect = find_dialect(text, sample, delimiter)
    text = dialect.standard(text)
    n_head = max(len(sample), _FEWEST_HEAD_ROWS) + (options.header_row or 0)
    head = _head(text, dialect, first_line, n_head)
    layout = find_layout(head, options, expected, "line")
    header, notes = _fit_header(layout, dialect, is_quoted=sample[-1].startswith(dialect.quote))
    widths = Counter(len(record.cells) for record in layout.body or head)
    usual = widths.most_common(1)[0][0]
    width = usual if header is None else len(header)
    skip = layout.first_line - first_line
    limits.check_shape(most_rows - skip, width)
    start = sum(len(line.encode()) for line in islice(_lines(text), skip))
    if width == 1:  # here a blank line is a missing value, except at the end
        text = text.rstrip(b"\r\n")
    may_end_early = header is not None and not header[-1].strip()
    is_short = may_end_early and usual == width - 1
    body = dialect.parse(text, width - is_short, layout.first_line, start)
    dialect.check_quotes(text, body.long, width, first_line)
    if body.long:
        count, first = formatting.plural(len(body.long), "row"), min(body.long)
        notes.append(f"Quoted text runs over several lines in {count}, from line {first}.")
    columns = body.columns + (
        [pa.chunked_array([pa.repeat("", len(body.lines))])] if is_short else []
    )
    guesses = ReadOptions(None, encoding, dialect.delimiter, layout.header_row)
    grid = Grid(
        "text",
        header,
        columns,
        body.lines,
        guesses,
        (*layout.notes, *notes),
        skipped=layout.skipped,
    )
    if body.uneven:
        grid = _with_uneven(grid, body, dialect, may_end_early, set(options.skip_rows))
    limits.check_shape(len(grid.lines), width)
    return grid.declaring(layout.declared) if layout.declared else grid


def _lines(text: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")


def _head(text: bytes, dialect: CsvDialect, first_line: int, n_rows: int) -> list[Row]:
    """The first records, without one that the end of the sample may have cut short."""
    filled_lines = re.finditer(rb"[^\s,;|][^\r\n]*", text)
    last = next(islice(filled_lines, n_rows, None), None)
    sample = text[: last.end()] if last else text
    last_line = sample.rstrip().rpartition(b"\n")[2]
    # Records of any width are read, but those of this width faster.
    likely = last_line.count(dialect.delimiter.encode() or b"\n") + 1
    records = dialect.parse(sample, min(likely, limits.MAX_COLUMNS), first_line)
    limits.check_shape(0, max((record.width for record in records.uneven), default=1))
    rows = dialect.rows(records)
    cut = rows.pop().line if last and len(rows) > 1 else 0
    whole = {line: end for line, end in records.long.items() if line != cut}
    dialect.check_quotes(sample, whole, 0, first_line)
    return rows


def _fit_header(
    layout: Layout, dialect: CsvDialect, is_quoted: bool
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
    if dialect.delimiter == " " and extra < 0 and len(rows) > 1 and len({*map(len, rows)}) == 1:
        raise UserError(
            f"The header on line {layout.header.line} has {len(header):,} words for "
            f"{len(rows[0]):,} columns. Join a name of two words, as in Play_Tennis, or put "
            "quotes around it."
        )
    if extra == 1 and _have_row_names(rows, dialect, is_quoted):
        return ["", *header], ["The header is one name short, so the first column is row names."]
    return header, []


def _have_row_names(rows: list[list[str]], dialect: CsvDialect, is_quoted: bool) -> bool:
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


def _with_uneven(
    grid: Grid, body: Records, dialect: CsvDialect, may_end_early: bool, skip: set[int]
) -> Grid:
    """A row of another width is blank, a comment, a footer or an error: it is never padded.

    `may_end_early`: the last column has no name, so a row may end before it.
    """
    width = len(grid.columns)
    blank = blank_rows(grid)
    last_filled = int(grid.lines[~blank].max(initial=0))
    gaps = grid.lines[blank & (grid.lines > last_filled)][:1].tolist()
    rows: list[Row] = []
    footers: list[Row] = []
    comments: list[Row] = []
    chosen: list[Row] = []
    wrong: list[Row] = []
    for record in dialect.cells(body.uneven):
        line, cells = record
        after_blank = any(last_filled < gap < line for gap in gaps[:1] + gaps[-1:])
        if not filled(cells):
            gaps.append(line)
            rows.append(Row(line, [""] * width))
        elif line in skip:
            chosen.append(record)
        elif cells[0].startswith("#") and not cells[0].startswith(("#N", "#D", "#V", "#R")):
            comments.append(record)
        elif may_end_early and 0 <= width - len(cells) <= 1 and not footers:
            last_filled = max(last_filled, line)
            rows.append(Row(line, [*cells, ""][:width]))
        elif (
            line > last_filled
            and len(footers) < MOST_FOOTERS
            and _is_footer(cells, width, after_blank, dialect)
        ):
            footers.append(record)
        else:
            wrong += [*footers, record]
            footers = []
    if wrong:
        raise _uneven(wrong, width, dialect)
    if rows:
        more, lines = to_columns(rows, width)
        lines = np.concatenate([grid.lines, lines])
        order = np.argsort(lines)
        joined = (
            pa.chunked_array(a.chunks + b.chunks) for a, b in zip(grid.columns, more, strict=True)
        )
        grid = replace(grid, columns=[column.take(order) for column in joined], lines=lines[order])
    notes = [f"Skipped line {line} below the table ({quoted(c[0])})." for line, c in footers]
    if comments:
        count = formatting.plural(len(comments), "comment")
        notes.insert(0, f"Skipped {count} starting with #, from line {comments[0].line}.")
    kinds = ((comments, "a comment"), (footers, NOTE), (chosen, CHOSEN))
    skipped = [skipped_row(record, why, why == CHOSEN) for found, why in kinds for record in found]
    return replace(grid, notes=(*grid.notes, *notes), skipped=(*grid.skipped, *skipped))


def _is_footer(cells: list[str], width: int, after_blank: bool, dialect: CsvDialect) -> bool:
    if len(cells) == width or numbers.is_number(cells[0].strip()):
        return False
    if len(cells) == 1 or dialect.delimiter == " ":
        return after_blank or (len(cells) == 1 and is_remark(cells[0]))
    return ":" in cells[0] or (after_blank and (is_remark(cells[0]) or len(cells) * 2 <= width))


def _uneven(records: list[Row], width: int, dialect: CsvDialect) -> UserError:
    record, lines = records[0], [str(own.line) for own in records]
    others = f" {len(lines):,} lines do not fit: {listed(lines, _MOST_NAMED)}." if lines[1:] else ""
    skip = f", or leave such lines out with --skip-rows {','.join(lines[:_MOST_NAMED])}"
    names = {mark: name for name, mark in DELIMITERS.items()}
    mark = names.get(dialect.delimiter, dialect.delimiter)
    advice = (
        f"Put quotes around any value that has a {mark} in it"
        if len(record.cells) > width
        else f"Add the missing value, or a {mark} for an empty one"
    )
    return UnevenRows(
        [own.line for own in records],
        f"Line {record.line} has {formatting.plural(len(record.cells), 'field')} where the table "
        f"has {width:,}: {quoted(dialect.delimiter.join(record.cells), 60)}.{others} "
        f"{advice}{skip}.",
    )
