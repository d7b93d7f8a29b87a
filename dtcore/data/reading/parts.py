"""Files past the limits: which they are, and a text file through the one reader in parts."""

import codecs
import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from dtcore.data.options import ReadOptions
from dtcore.data.reading import files, limits, rows, totals
from dtcore.data.reading.formats.csv_dialect import to_utf8
from dtcore.data.reading.formats.delimited import read_delimited
from dtcore.data.reading.grid import Grid, NoRows
from dtcore.data.reading.layout import HEAD_ROWS
from dtcore.errors import UserError

_TEXT = re.compile(r"(?i).*\.(csv|tsv|tab|txt|data?)(\.(gz|bz2|xz))?")
_PART_BYTES = 1 << 25
_SURELY_SMALL = 1 << 20  # bytes, even if packed
_MOST_LINES_IN_A_CELL = 1_000


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def is_past_limits(path: Path) -> bool:
    """Whether this is a Parquet or CSV file that is too large to be read whole."""
    try:
        with suppress(OSError, EOFError, pa.ArrowException):  # the reader says what is wrong
            if is_parquet(path):
                _check_parquet(path)
            elif _TEXT.fullmatch(path.name) and path.stat().st_size > _SURELY_SMALL:
                _check_text(path)
    except UserError:
        return True
    return False


def large_text_parts(
    path: Path, options: ReadOptions, expected: Sequence[str], known: Collection[str] | None
) -> Iterator[Grid]:
    """Each part is read below the file's first lines, so that it is laid out as they are."""
    top, n_top, n_above, sums = b"", 0, 0, tuple[float, ...]()
    with files.unpacking():
        for text, encoding in _texts(path, options.encoding):
            try:
                grid = read_delimited(top + text, encoding, options, expected)
            except UserError as error:
                raise UserError(_renumbered(str(error), n_top, n_above)) from None
            if top:
                grid = _without_top(grid, n_top, n_above)
            elif len(grid.lines):
                n_top = int(grid.lines[:HEAD_ROWS][-1]) - 1
                top = b"".join(islice(io.BytesIO(text), n_top))
            n_above += text.count(b"\n")
            with suppress(NoRows):
                grid = rows.data_rows(replace(grid, sums_above=sums), options.keep_rows, known)
                sums = totals.sums(rows.only_cases(grid))
                yield grid


def _texts(path: Path, encoding: str | None) -> Iterator[tuple[bytes, str]]:
    """Whole records in UTF-8, and the encoding. The first letters beyond ASCII settle that."""
    with path.open("rb") as file:
        stream: Any = files.unpacked(file)
        if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            stream, encoding = codecs.EncodedFile(stream, "utf-8", "utf-16"), "utf-8"
        for block in files.blocks(stream, _PART_BYTES):
            pieces, n_quotes = [block], block.count(b'"')
            while n_quotes % 2 and len(pieces) < _MOST_LINES_IN_A_CELL:
                pieces.append(stream.readline(limits.MAX_LINE_CHARACTERS))
                n_quotes += pieces[-1].count(b'"')
            text, used = to_utf8(b"".join(pieces), encoding)
            encoding = encoding if text.isascii() else used
            yield text, used


def _without_top(grid: Grid, n_top: int, n_above: int) -> Grid:
    start, shift = int((grid.lines <= n_top).sum()), n_above - n_top
    return replace(
        grid,
        columns=[column[start:] for column in grid.columns],
        lines=grid.lines[start:] + shift,
        notes=tuple(_renumbered(note, n_top, n_above) for note in grid.notes),
        skipped=tuple(replace(r, line=r.line + shift) for r in grid.skipped if r.line > n_top),
    )


def _renumbered(message: str, n_top: int, n_above: int) -> str:
    def in_file(line: re.Match[str]) -> str:
        return str(int(line[0]) - n_top + n_above) if int(line[0]) > n_top else line[0]

    return re.sub(r"(?i)(?<=\bline )\d+", in_file, message)


def _check_parquet(path: Path) -> None:
    import pyarrow.parquet as pq

    about = pq.read_metadata(path)
    limits.check_file_size(path.stat().st_size)
    limits.check_shape(about.num_rows, min(about.num_columns, limits.MAX_COLUMNS))
    groups = range(about.num_row_groups)
    limits.check_unpacked_size(sum(about.row_group(i).total_byte_size for i in groups))


def _check_text(path: Path) -> None:
    limits.check_file_size(path.stat().st_size)
    size = n_lines = width = 0
    with path.open("rb") as file:
        for block in files.blocks(files.unpacked(file)):
            if not size:
                line = block[len(block) // 2 :].partition(b"\n")[2].partition(b"\n")[0]
                width = 1 + max(line.count(mark) for mark in b",;\t|")
            size, n_lines = size + len(block), n_lines + block.count(b"\n")
            limits.check_unpacked_size(size)
            limits.check_shape(n_lines - 1, min(width, limits.MAX_COLUMNS))
