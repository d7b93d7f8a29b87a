"""Parquet and CSV files that are read in place: which they are, and how their text is laid out."""

import codecs
import gzip
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits
from dtcore.data.reading.files import read_grid
from dtcore.data.reading.layout import column_names
from dtcore.errors import UserError

_TEXT = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")
_PARQUET = (".parquet", ".pq", ".parq")
_ENCODINGS = {
    **dict.fromkeys(("utf-8", "utf-8-sig", "ascii"), "utf-8"),
    **dict.fromkeys(("iso8859-1", "cp1252"), "latin-1"),
    **dict.fromkeys(("utf-16", "utf-16-le"), "utf-16"),
}
_TABLE_FORMATS = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie"}
_HEAD_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 24
_SURELY_SMALL = 1 << 20  # bytes, even if packed


@dataclass(frozen=True)
class TextLayout:
    """`files` have rows, and `skip` lines above the first. `encoding` is by DuckDB's name."""

    files: tuple[Path, ...]
    names: tuple[str, ...]
    encoding: str
    skip: int
    guesses: ReadOptions


def is_past_limits(path: Path) -> bool:
    """Whether this is a Parquet or CSV file that the ordinary reader would refuse for its size."""
    if not path.is_file():
        return False
    try:
        with suppress(OSError, EOFError, pa.ArrowException):  # the reader says what is wrong
            if is_parquet(path):
                _check_parquet(path)
            elif _is_text(path) and path.stat().st_size > _SURELY_SMALL:
                _check_text(path)
    except UserError:
        return True
    return False


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def is_table(path: Path) -> bool:
    """Whether a folder's file of this name is taken for a part of its table."""
    return _is_text(path) or (path.suffix.lower() in _PARQUET)


def files_in(path: Path) -> list[Path]:
    """A folder's files at any depth, by name, without hidden ones and markers such as _SUCCESS."""
    if not path.is_dir():
        if not (is_parquet(path) or _is_text(path)):
            raise UserError(f"Only Parquet and CSV files can be sampled, and {path.name} is not.")
        return [path]
    for title, mark in _TABLE_FORMATS.items():
        if any(path.rglob(mark)):
            raise UserError(
                f"{path} holds a table in the {title} format, whose files keep changed and deleted "
                "rows too. Read it through Spark, or export it as Parquet."
            )
    shown = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and file.stat().st_size
        and not any(p.startswith((".", "_")) for p in file.relative_to(path).parts)
    ]
    parquet = [file for file in shown if _is_named_parquet(file)]
    texts = [file for file in shown if _is_text(file)]
    texts = [file for file in texts if not file.name.lower().startswith(("readme", "license"))]
    if parquet and texts:
        raise UserError(f"{path} holds both Parquet and CSV files. Keep one table in a folder.")
    if not (parquet or texts):
        raise UserError(f"{path} is a folder, and holds no Parquet or CSV file.")
    return parquet or texts


def layout_of(files: list[Path], options: ReadOptions) -> TextLayout:
    """As the ordinary reader finds it at the top of the first file. The others must agree."""
    first, with_rows = None, []
    for file in files:
        known = replace(first.guesses, encoding=options.encoding) if first else options
        try:
            other = _layout(file, known)
        except UserError as error:
            if "no rows" in str(error):  # as an empty month or partition leaves
                continue
            raise UserError(f"{file.name}: {error}") from None
        with_rows.append(file)
        first = first or other
        if other.names != first.names:
            raise UserError(
                f"{file.name} has other columns than {with_rows[0].name}, or has them in another "
                "order. Keep one table in a folder."
            )
        if other.skip != first.skip:
            raise UserError(
                f"The rows of {file.name} begin on line {other.skip + 1}, and those of "
                f"{with_rows[0].name} on line {first.skip + 1}. Give all the files the same top."
            )
        first = first if other.encoding == "utf-8" else replace(first, encoding=other.encoding)
    if first is None:
        raise UserError(f"There are no rows in {files[0].name}.")
    return replace(first, files=tuple(with_rows))


def _layout(path: Path, options: ReadOptions) -> TextLayout:
    with _open(path) as file:
        head = file.read(_HEAD_BYTES) + file.readline(_HEAD_BYTES)
        is_cut = len(head) >= _HEAD_BYTES
        while is_cut and head.count(b'"') % 2 and len(head) < 2 * _HEAD_BYTES:  # within a cell
            head += file.readline(_HEAD_BYTES) or b'"'
    if head.startswith(codecs.BOM_UTF16_LE) and len(head) % 2:
        head += b"\0"
    grid = read_grid(head, replace(options, skip_rows=(), keep_rows=()))
    guesses, encoding = grid.guesses, codecs.lookup(grid.guesses.encoding or "utf-8").name
    if grid.file_type != "text" or encoding not in _ENCODINGS or guesses.delimiter in ("", " "):
        raise UserError(
            "To be read in place, it must be UTF-8 text with a mark between its cells. "
            "Save it so, or as Parquet."
        )
    if not is_cut and (row := next((r for r in grid.skipped if r.line > grid.lines[0]), None)):
        raise UserError(f"Line {row.line} is {row.why}, and would count as a row. Delete it.")
    names = column_names(grid.header or [""] * len(grid.columns))[0]
    return TextLayout((path,), tuple(names), _ENCODINGS[encoding], int(grid.lines[0]) - 1, guesses)


def _check_parquet(path: Path) -> None:
    about = pq.read_metadata(path)
    limits.check_file_size(path.stat().st_size)
    limits.check_shape(about.num_rows, min(about.num_columns, limits.MAX_COLUMNS))
    groups = range(about.num_row_groups)
    limits.check_unpacked_size(sum(about.row_group(i).total_byte_size for i in groups))


def _check_text(path: Path) -> None:
    limits.check_file_size(path.stat().st_size)
    size = n_lines = width = 0
    with _open(path) as file:
        while block := file.read(_BLOCK_BYTES):
            if not size:
                line = block[len(block) // 2 :].partition(b"\n")[2].partition(b"\n")[0]
                width = 1 + max(line.count(mark) for mark in b",;\t|")
            size, n_lines = size + len(block), n_lines + block.count(b"\n")
            limits.check_unpacked_size(size)
            limits.check_shape(n_lines - 1, min(width, limits.MAX_COLUMNS))


def _is_named_parquet(path: Path) -> bool:
    """Hive and Athena give their files no ending."""
    return path.suffix.lower() in _PARQUET if path.suffix else is_parquet(path)


def _is_text(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(_TEXT)


def _open(path: Path) -> BufferedIOBase:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
