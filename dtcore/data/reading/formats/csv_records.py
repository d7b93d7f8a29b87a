"""Delimited text to records and their lines, through Arrow's CSV parser."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from dtcore.arrays import Ints
from dtcore.data.reading.grid import Row
from dtcore.errors import UserError

_BREAK = r"\r\n?|\n"
_BATCH = 1_000


class Uneven(NamedTuple):
    """A record of another width than was asked for, not yet cut into cells."""

    line: int
    width: int
    text: str


@dataclass(frozen=True, eq=False)
class Records:
    """`long` maps the first line of each record that runs over several to its last."""

    columns: list[pa.ChunkedArray]
    lines: Ints
    uneven: list[Uneven]
    long: dict[int, int]


@dataclass(frozen=True)
class CsvDialect:
    """The delimiter " " is any run of spaces and tabs, and "" makes each line one cell."""

    delimiter: str
    quote: str = '"'
    backslash: bool = False
    padded: bool = False

    def standard(self, text: bytes) -> bytes:
        """The same lines as the other methods take them: no backslash escapes, and no padding."""
        quote = self.quote.encode()
        if self.backslash:
            text = re.sub(rb"\\([\\\"'])", lambda m: m[1] * (1 + (m[1] == quote)), text)
        padding = f"(?<![^{self._mark}\r\n])(?: *({self._quoted})| +)"
        if self.delimiter == " ":
            text, padding = text.replace(b"\t", b" "), f" +(?![^\r\n])|{padding}"
        elif not self.padded:
            return text
        return b"".join(filter(None, re.split(padding.encode(), text)))  # keeps what is quoted

    def parse(self, text: bytes, width: int, first_line: int = 1, start: int = 0) -> Records:
        """From byte `start` on, the records of this width as columns, and the others apart."""
        invalid: list[arrow_csv.InvalidRow] = []
        try:
            table = self._table(text, width, start)
        except pa.ArrowInvalid:
            table = self._table(text, width, start, invalid)
        places = np.array([row.number - 1 for row in invalid], np.int64)
        is_even = np.ones(len(table) + len(invalid), bool)
        is_even[places] = False
        breaks = np.zeros(len(is_even), np.int64)
        if self.quote.encode() in text and len(is_even) != line_count(text, start):
            breaks[places] = [len(re.findall(_BREAK, row.text)) for row in invalid]
            for column in table.columns:
                breaks[is_even] += pc.count_substring_regex(column, _BREAK).to_numpy()
        last = np.cumsum(breaks + 1) + (first_line - 1)
        lines = last - breaks
        uneven = [
            Uneven(int(lines[row.number - 1]), row.actual_columns, row.text) for row in invalid
        ]
        long = dict(zip(lines[breaks > 0].tolist(), last[breaks > 0].tolist(), strict=True))
        return Records(table.columns, lines[is_even], uneven, long)

    def cells(self, records: Sequence[Uneven]) -> Iterator[Row]:
        for start in range(0, len(records), _BATCH):
            batch, rows = records[start : start + _BATCH], {}
            for width in {record.width for record in batch}:
                text = "\n".join(record.text for record in batch if record.width == width)
                columns = self._table(text.encode(), width, 0, []).columns
                rows[width] = zip(*(column.to_pylist() for column in columns), strict=True)
            yield from (Row(record.line, list(next(rows[record.width]))) for record in batch)

    def rows(self, records: Records) -> list[Row]:
        """Every record in order, whatever its width."""
        even = zip(records.lines.tolist(), *(c.to_pylist() for c in records.columns), strict=True)
        return sorted([*(Row(line, cells) for line, *cells in even), *self.cells(records.uneven)])

    def check_quotes(self, text: bytes, long: dict[int, int], width: int, first_line: int) -> None:
        """A stray quote must not swallow the lines after it."""
        mark, quote = self._mark, self.quote
        cell = f"(?:{self._quoted}|[^{quote}{mark}\r\n][^{mark}\r\n]*|)"
        closed = re.compile(f"{cell}(?:{mark}{cell})*[\r\n]*".encode())
        dittos = re.compile(f"(?<![^{mark}]){quote}([{mark}\r\n][^{quote}]*{mark}){quote}".encode())
        lines = text.splitlines(keepends=True) if long else []
        for line, last in long.items():
            record = b"".join(lines[line - first_line : last - first_line + 1])
            if line - first_line + 1 < len(lines) and not closed.fullmatch(record):
                raise UserError(
                    f"Line {line} opens a quote ({quote}) that is not closed properly. "
                    "Close it, or remove it."
                )
            for hidden in dittos.findall(record):
                if b"\n" in hidden and hidden.count(self.delimiter.encode()) >= width - 1 > 0:
                    raise UserError(
                        f"Line {line} has a lone quote ({quote}) that takes in the lines after it. "
                        "Write the value in its place."
                    )

    @property
    def _mark(self) -> str:
        return re.escape(self.delimiter or "\x1f")

    @property
    def _quoted(self) -> str:
        return '"[^"]*(?:""[^"]*)*"'.replace('"', self.quote)

    def _table(
        self, text: bytes, width: int, start: int, invalid: list[arrow_csv.InvalidRow] | None = None
    ) -> pa.Table:
        """Arrow numbers the rows that it puts in `invalid` only if it works on one thread."""
        names = [str(j) for j in range(width)]
        if start >= len(text):
            return pa.table(dict.fromkeys(names, pa.array([], pa.string())))

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            assert invalid is not None
            invalid.append(row)
            return "skip"

        is_even = invalid is None
        return arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)[start:]),
            arrow_csv.ReadOptions(
                column_names=names,
                use_threads=is_even,
                block_size=1 << 23 if is_even else min(len(text) + 1, 2**31 - 1),
            ),
            arrow_csv.ParseOptions(
                delimiter=self.delimiter or "\x1f",
                quote_char=self.quote,
                newlines_in_values=self.quote.encode() in text,
                ignore_empty_lines=False,
                invalid_row_handler=None if is_even else set_aside,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )


def line_count(text: bytes, start: int = 0) -> int:
    return text.count(b"\n", start) + (not text.endswith(b"\n"))
