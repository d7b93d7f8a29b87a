"""Any file's bytes to a grid. The content decides the format, as names are often wrong."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import pyarrow.compute as pc

from dtcore.data.options import ReadOptions
from dtcore.data.reading import arff, limits, rows
from dtcore.data.reading.cells import is_blank
from dtcore.data.reading.delimited import read_delimited
from dtcore.data.reading.dialect import to_utf8
from dtcore.data.reading.grid import Grid
from dtcore.data.reading.layout import filled
from dtcore.errors import UserError
from dtcore.formatting import listed

_TABLES = ("csv", "tsv", "tab", "txt", "data", "dat", "arff", "parquet", "pq")
_WORKBOOKS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
EXTENSIONS = (*_TABLES, *_WORKBOOKS, "test", "zip", "gz")
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"SQLite format": "a database",
    rb"(?i)\s*<(!doctype|html|\?xml|table)": "HTML or XML",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[': "JSON",
}


def read_grid(data: bytes, options: ReadOptions, expected: Sequence[str] = ()) -> Grid:
    """`expected` are the names of a model's columns, which help to find the header.

    In a file for a model, a row of empty cells is a case too, so that answers line up with rows.
    """
    limits.check_file_size(len(data))
    try:
        data, notes = _unpack(data)
        if data.startswith(b"PK\3\4"):
            _check_workbook(data)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise UserError(
            f"The file is damaged or locked, and cannot be unpacked ({error})."
        ) from None
    grid = _read(data, options, expected)
    if options.delimiter is None and (text := _text_in_one_column(grid)):
        inner = rows.data_rows(read_delimited(text, "utf-8", ReadOptions(), expected))
        notes.append("Each row was in a single cell, and was split into columns.")
        grid = replace(
            grid,
            header=inner.header,
            columns=inner.columns,
            lines=inner.lines,
            declared=(),
            notes=(*grid.notes, *inner.notes),
        )
    encoding = grid.guesses.encoding
    if encoding and options.encoding is None and not encoding.lower().startswith("utf"):
        notes.append(f"The encoding {encoding} is a guess. If letters look wrong, set another.")
    return replace(grid, notes=(*notes, *grid.notes))


def first_lines(data: bytes, encoding: str | None, count: int = 30) -> str:
    """The start of a text file, to show beside a refusal. Nothing for any other file."""
    try:
        text = to_utf8(data[:20_000], encoding)[0].decode()
    except UserError:
        return ""
    return "" if "\0" in text else "\n".join(line[:300] for line in text.splitlines()[:count])


def _read(data: bytes, options: ReadOptions, expected: Sequence[str]) -> Grid:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from dtcore.data.reading.excel import read_workbook

        return rows.data_rows(read_workbook(data, options, expected), keeps_gaps=bool(expected))
    if data.startswith(b"PAR1") and b"\0" in data:
        from dtcore.data.reading.parquet import read_parquet

        return read_parquet(data)
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, data[:1_000].removeprefix(b"\xef\xbb\xbf")):
            raise UserError(f"This file is {what}. Save the table as CSV, Excel, ARFF or Parquet.")
    if not data:
        raise UserError("The file is empty: it has no rows.")
    text, encoding = to_utf8(data, options.encoding)
    if arff.is_arff(text):
        return arff.read_arff(text, encoding)
    return rows.data_rows(
        read_delimited(text, encoding, options, expected), keeps_gaps=bool(expected)
    )


def _text_in_one_column(grid: Grid) -> bytes:
    """The CSV that a spreadsheet of another locale has put whole into its first column, if so."""
    if not grid.header or filled(grid.header[1:]) or not grid.guesses.header_row:
        return b""
    name, column = grid.header[0], grid.columns[0]
    mark = max(",;\t", key=name.count)
    if not re.search(f"{mark}\\S", name) or not all(map(is_blank, grid.columns[1:])):
        return b""
    if pc.min(pc.count_substring(column, mark)).as_py() < name.count(mark):
        return b""
    lines = [""] * int(grid.lines[-1])  # each row stays on its line, for the messages
    lines[grid.guesses.header_row - 1] = name
    for line, cell in zip(grid.lines, column.to_pylist(), strict=True):
        lines[line - 1] = cell
    return "\n".join(lines).encode()


def _unpack(data: bytes) -> tuple[bytes, list[str]]:
    """The table inside a gzip file or a zip archive, or else the data itself."""
    if data.startswith(b"\x1f\x8b"):
        size = 0
        with gzip.open(io.BytesIO(data)) as stream:  # measured first, so a bomb takes no memory
            while block := stream.read(1 << 24):
                size += len(block)
                limits.check_unpacked_size(size)
        return gzip.decompress(data), []
    if not data.startswith(b"PK\3\4"):
        return data, []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "[Content_Types].xml" in names or "mimetype" in names:
            return data, []
        tables = [name for name in names if _is_table(PurePosixPath(name))]
        if len(tables) != 1:
            found = f"several tables ({listed(tables)})" if tables else "no table"
            raise UserError(f"The archive holds {found}. Unpack it and open one file.")
        limits.check_unpacked_size(size := archive.getinfo(tables[0]).file_size)
        with archive.open(tables[0]) as member:
            return member.read(size), [f"Read {tables[0]} from the archive."]


def _is_table(path: PurePosixPath) -> bool:
    is_aside = path.name.lower().startswith((".", "readme", "license"))
    return path.suffix[1:].lower() in (*_TABLES, *_WORKBOOKS) and not is_aside


def _check_workbook(data: bytes) -> None:
    from dtcore.data.reading.excel import check_extent

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        check_extent(archive)
