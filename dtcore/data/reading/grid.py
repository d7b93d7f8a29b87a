"""A file's table as text, which is what every file format is first turned into."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from dtcore.arrays import Ints
from dtcore.data.options import ColumnKind, ReadOptions
from dtcore.data.reading import limits

_CELLS_PER_BATCH = 500_000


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
    """

    kind: ColumnKind | None = None
    levels: tuple[str, ...] = ()
    stored: bool = False
    single: bool = False
    role: Literal["target", "weight", "aside"] | None = None


@dataclass(frozen=True, eq=False)
class Grid:
    """`header` is None where the file has none. `declared` is empty or has one item a column."""

    file_type: str
    header: list[str] | None
    columns: list[pa.ChunkedArray]
    lines: Ints
    guesses: ReadOptions = field(default_factory=ReadOptions)
    notes: tuple[str, ...] = ()
    declared: tuple[Declared, ...] = ()
    sheets: tuple[str, ...] = ()
    skipped: tuple[SkippedRow, ...] = ()

    @property
    def line_word(self) -> str:
        return "line" if self.file_type in ("text", "arff") else "row"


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
