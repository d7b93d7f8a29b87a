"""A file's table as text, which is what every file format is first turned into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.arrays import Ints
from dtcore.data.options import ColumnKind, ReadOptions
from dtcore.data.reading import limits
from dtcore.errors import UserError

_CELLS_PER_BATCH = 500_000
CELLS_SHOWN = 20


class Row(NamedTuple):
    """A row, and the line of the file (or row of the sheet) on which it starts."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class SkippedRow:
    """A row that is not in the table. `can_keep`: it has the table's shape, and can be put back."""

    line: int
    text: str
    why: str
    can_keep: bool = True


@dataclass(frozen=True)
class Declared:
    """What the file itself says of a column.

    `stored`: its numbers are values, not typed text. `single`: they are 32-bit floats.
    `missing` are its codes for no value, and `label` is a longer name, for people to read.
    """

    kind: ColumnKind | None = None
    levels: tuple[str, ...] = ()
    stored: bool = False
    single: bool = False
    role: Literal["target", "weight", "aside", "index"] | None = None
    missing: tuple[str, ...] = ()
    zoned: bool = False
    label: str = ""


@dataclass(frozen=True, eq=False)
class Grid:
    """`header` is None where the file has none. `declared` is empty or has one item a column.

    A later part of a large file has each column's sum over the parts above it, to tell a total by.
    """

    file_type: str
    header: list[str] | None
    columns: list[pa.ChunkedArray]
    lines: Ints
    guesses: ReadOptions = field(default_factory=ReadOptions)
    notes: tuple[str, ...] = ()
    declared: tuple[Declared, ...] = ()
    sheets: tuple[str, ...] = ()
    skipped: tuple[SkippedRow, ...] = ()
    sums_above: tuple[float, ...] = ()

    @property
    def line_word(self) -> str:
        return "line" if self.file_type in ("text", "arff") else "row"

    def declaring(self, declared: Sequence[Declared]) -> "Grid":
        """With these for its first columns. Where the values are listed, ? is none of them."""
        declared = (*declared, *[Declared()] * (len(self.columns) - len(declared)))
        columns = [
            pc.replace_substring_regex(column, r"^\s*(?:[?~]|N/A)\s*$", "")
            if says.levels
            else column
            for column, says in zip(self.columns, declared, strict=True)
        ]
        return replace(self, columns=columns, declared=declared)


def skipped_row(row: Row, why: str, can_keep: bool = False) -> SkippedRow:
    text = ", ".join(filter(None, map(str.strip, row.cells[:CELLS_SHOWN])))
    return SkippedRow(row.line, text[:200], why, can_keep)


def damaged(sentence: str, error: BaseException) -> UserError:
    """With the library's own words, unless they quote the file's bytes."""
    words = " ".join(str(error).split())
    is_plain = len(words) < 120 and words.isascii() and words.isprintable() and "\\x" not in words
    return UserError(f"{sentence} ({words})." if words and is_plain else f"{sentence}.")


def to_columns(records: Iterable[Row], width: int) -> tuple[list[pa.ChunkedArray], Ints]:
    """Columns and line numbers of equally long records, in batches to bound the memory."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    remaining = iter(records)
    while batch := list(islice(remaining, _CELLS_PER_BATCH // max(width, 1))):
        lines.extend(record.line for record in batch)
        limits.check_shape(len(lines), width)
        columns = zip(*(record.cells for record in batch), strict=True)
        for chunk, cells in zip(chunks, columns, strict=True):
            chunk.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks], np.array(lines, np.int64)


class NoRows(UserError):
    def __init__(self, message: str = "The file has column names but no rows of data.") -> None:
        super().__init__(message)


class UnevenRows(UserError):
    """The table can be read once these `lines` are left out."""

    def __init__(self, lines: list[int], message: str) -> None:
        super().__init__(message)
        self.lines = lines
