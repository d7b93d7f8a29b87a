"""What calamine does not tell of a sheet: where its cells lie, and which are shown as percents.

It loads a sheet as one rectangle, and ends the process if memory runs out. So a sheet is measured
first, and a stray cell in a far corner is taken out.
"""

import io
import re
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

_BUILT_IN_PERCENTS = (9, 10)
_HARMLESS_EMPTY_CELLS = 500_000
_MOST_STRAYS = 100
_FAR = 10


@dataclass(eq=False)
class Survey:
    """The filled cells in each row and column, and each column's rows in percent, all from 0."""

    rows: Counter[int] = field(default_factory=Counter)
    columns: Counter[int] = field(default_factory=Counter)
    percent: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))

    def add(self, row: int, column: int, is_percent: bool) -> None:
        self.rows[row] += 1
        self.columns[column] += 1
        if is_percent:
            self.percent[column].add(row)

    @property
    def end(self) -> tuple[int, int]:
        return max(self.rows, default=0), max(self.columns, default=0)

    def shape(self, end: tuple[int, int]) -> tuple[int, int]:
        return end[0] + 1 - min(self.rows, default=0), end[1] + 1 - min(self.columns, default=0)

    def end_without_strays(self) -> tuple[int, int]:
        height, width = self.shape(self.end)
        if height * width - self.rows.total() <= _HARMLESS_EMPTY_CELLS:
            return self.end
        return _last_before_strays(self.rows), _last_before_strays(self.columns)


def _last_before_strays(counts: Counter[int]) -> int:
    last, beyond, most = max(counts), 0, min(_MOST_STRAYS, counts.total() // 2)
    for far, near in pairwise(sorted(counts, reverse=True)):
        beyond += counts[far]
        if beyond > most:
            break
        if far - near > _FAR:
            last = near
    return last


def is_percent(number: int, codes: dict[int, str]) -> bool:
    """Whether a number format multiplies by 100. A quoted or escaped % is only text."""
    if number not in codes:
        return number in _BUILT_IN_PERCENTS
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", codes[number])


def with_part(archive: zipfile.ZipFile, name: str, content: bytes) -> bytes:
    """A copy of the archive, in memory, with one part replaced."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        for part in dict.fromkeys(archive.namelist()):
            copy.writestr(part, content if part == name else archive.read(part))
    return buffer.getvalue()
