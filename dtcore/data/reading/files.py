"""Any file's bytes to a grid. The content decides the format, as names are often wrong."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePath, PurePosixPath
from typing import Any

import pyarrow.compute as pc

from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits, rows
from dtcore.data.reading.cells import is_blank
from dtcore.data.reading.formats import arff, statistical
from dtcore.data.reading.formats.csv_dialect import NOT_A_TABLE, to_utf8
from dtcore.data.reading.formats.delimited import read_delimited
from dtcore.data.reading.formats.names_file import read_with_names
from dtcore.data.reading.grid import Grid, NoRows, damaged
from dtcore.data.reading.layout import filled
from dtcore.errors import UserError
from dtcore.formatting import listed

_TABLES = ("csv", "tsv", "tab", "txt", "data", "dat", "arff", "parquet", "pq")
_STATISTICAL = ("sav", "zsav", "por", "dta", "sas7bdat", "xpt")
_WORKBOOKS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
# The ending of a companion's name, and those of the tables that it describes.
COMPANIONS = {".names": (".data", ".test", ".cases"), ".sas7bcat": (".sas7bdat",)}
_PACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]": "R's own data",
    rb"ARROW1|FEA1": "in Arrow's Feather format",
    rb"\x80[\x02-\x05][\x95c}\]]": "a Python pickle",
    rb"\x89HDF|MATLAB \d\.\d MAT": "HDF5 or MATLAB data",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "packed, but not as zip, gzip, bzip2 or xz",
    rb"SQLite format": "a database",
    rb"(?i)\s*<(!doctype|html|\?xml|table)": "HTML or XML",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[': "JSON",
}


def read_grid(
    data: bytes,
    options: ReadOptions,
    expected: Sequence[str] = (),
    companion: bytes | None = None,
    known: Collection[str] | None = None,
) -> Grid:
    """`expected` are the names of a model's columns, which help to find the header.

    `known` are its categories, as `rows.data_rows` takes them.
    """
    limits.check_file_size(len(data))
    with unpacking():
        data, inside, notes = _unpack(data)
        grid = _read(data, options, expected, (companion or inside) if options.metadata else None)
    if grid.file_type in ("text", "excel"):  # the others hold nothing but data
        grid = rows.data_rows(grid, options.keep_rows, known)
    if options.delimiter is None and (text := _text_in_one_column(grid)):
        inner = read_delimited(text, "utf-8", replace(options, header_row=None), expected)
        inner = rows.data_rows(inner, options.keep_rows, known)
        notes.append("Each row was in a single cell, and was split into columns.")
        grid = replace(
            inner,
            file_type=grid.file_type,
            guesses=grid.guesses,
            sheets=grid.sheets,
            notes=(*grid.notes, *inner.notes),
            skipped=(*grid.skipped, *inner.skipped),
        )
    encoding = grid.guesses.encoding
    if encoding and options.encoding is None and not encoding.lower().startswith("utf"):
        notes.append(f"The encoding {encoding} is a guess. If letters look wrong, set another.")
    return rows.chosen_rows(replace(grid, notes=(*notes, *grid.notes)), options.skip_rows)


def sheet_names(data: bytes) -> tuple[str, ...]:
    """A workbook's sheets, to offer beside a refusal. Nothing for any other file."""
    with suppress(UserError), unpacking():
        data = _unpack(data)[0]
        if data.startswith(_WORKBOOK_STARTS):
            from dtcore.data.reading.formats import excel

            return excel.sheet_names(data)
    return ()


def first_lines(data: bytes, encoding: str | None, count: int = 30) -> str:
    """The start of a text file, to show beside a refusal. Nothing for any other file."""
    try:
        text = to_utf8(data[:20_000], encoding)[0].decode()
    except UserError:
        return ""
    return "" if _is_binary(text) else "\n".join(line[:300] for line in text.splitlines()[:count])


def _read(
    data: bytes, options: ReadOptions, expected: Sequence[str], companion: bytes | None
) -> Grid:
    if data.startswith(_WORKBOOK_STARTS):
        from dtcore.data.reading.formats import excel

        return excel.read_workbook(data, options, expected)
    if data.startswith(b"PAR1") and b"\0" in data:
        from dtcore.data.reading.formats.parquet import read_parquet

        return read_parquet(data, options.metadata)
    if found := statistical.statistical_format(data):
        return statistical.read_statistical(data, *found, options, companion)
    if statistical.is_catalog(data):
        raise UserError("This file holds SAS value labels. Open it with its .sas7bdat table.")
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, data[:1_000].removeprefix(b"\xef\xbb\xbf")):
            raise UserError(f"This file is {what}. Save the table as CSV, Excel, ARFF or Parquet.")
    if not data:
        raise NoRows("The file is empty: it has no rows.")
    text, encoding = to_utf8(data, options.encoding)
    if _is_binary(text[:10_000].decode(errors="ignore")):
        raise UserError(NOT_A_TABLE)
    if arff.is_arff(text):
        return arff.read_arff(text, encoding, options.metadata)
    if companion:
        return read_with_names(text, encoding, options, expected, companion)
    return read_delimited(text, encoding, options, expected)


def _is_binary(text: str) -> bool:
    """Text may have a stray control character, or be padded with NUL."""
    controls = len(re.findall("[\1-\x08\x0e-\x1a]", text))
    return controls > max(8, len(text) // 50) or text.count("\0") * 5 > len(text)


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


@contextmanager
def unpacking() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        OSError,
        EOFError,
        RuntimeError,
    ) as error:
        raise damaged("The file is damaged or locked, and cannot be unpacked", error) from None


def unpacked(file: io.BufferedReader) -> io.BufferedIOBase:
    """The content of a gzip, bzip2 or xz file, or else the file itself."""
    packer = next((p for start, p in _PACKERS.items() if re.match(start, file.peek(8))), None)
    stream: io.BufferedIOBase = packer.open(file) if packer else file
    return stream


def blocks(stream: io.BufferedIOBase, size: int = 1 << 24) -> Iterator[bytes]:
    """Each ends with a line."""
    while block := stream.read(size):
        rest = stream.readline(limits.MAX_LINE_CHARACTERS + 1)
        limits.check_line(0 if b"\r" in rest or b"\0" in rest else len(rest))
        yield block + rest


def _unpack(data: bytes) -> tuple[bytes, bytes | None, list[str]]:
    """The table inside a packed file or an archive, or else the data itself; and its companion."""
    if any(re.match(start, data) for start in _PACKERS):
        measured, stream = (unpacked(io.BufferedReader(io.BytesIO(data))) for _ in range(2))
        for size in accumulate(map(len, blocks(measured))):  # first, so a bomb takes no memory
            limits.check_unpacked_size(size)
        return stream.read(), None, []
    if not data.startswith(b"PK\3\4"):
        return data, None, []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "[Content_Types].xml" in names or "mimetype" in names:
            return data, None, []
        tables = [name for name in names if is_table(PurePosixPath(name))]
        if len(tables) != 1:
            found = f"several tables ({listed(tables)})" if tables else "no table"
            raise UserError(f"The archive holds {found}. Unpack it and open one file.")
        beside = [name for name in companion_names(PurePosixPath(tables[0])) if name in names]
        companion = _member(archive, beside[0]) if beside else None
        return _member(archive, tables[0]), companion, [f"Read {tables[0]} from the archive."]


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    limits.check_unpacked_size(size := archive.getinfo(name).file_size)
    with archive.open(name) as member:
        return member.read(size)


def companion_names(table: PurePath) -> list[str]:
    """The files that may describe this one: C4.5's names, or SAS's value labels."""
    endings = [ending for ending, tables in COMPANIONS.items() if table.suffix.lower() in tables]
    found = [table.with_suffix(e.upper() if table.suffix.isupper() else e) for e in endings]
    return list(
        map(str, found + ([table.with_name("formats.sas7bcat")] if ".sas7bcat" in endings else []))
    )


def is_table(path: PurePath) -> bool:
    """By its name, among the files of an archive or a folder."""
    first, *endings = path.name.lower().split(".")
    if endings and endings[-1] in ("gz", "bz2", "xz", "zst", "zip"):
        endings = endings[:-1] or ["csv"]
    is_aside = first in ("", "readme", "license", "licence")
    return bool(endings) and endings[-1] in (*_TABLES, *_WORKBOOKS, *_STATISTICAL) and not is_aside
