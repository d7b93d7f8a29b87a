"""What calamine does not tell of a sheet: where its cells lie, and how their numbers are shown.

It loads a sheet as one rectangle, and ends the process if memory runs out. So a sheet is measured
first, and a stray cell in a far corner is taken out.
"""

import io
import re
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

PERCENT = "%"
_BUILT_IN_FORMATS = {9: "0%", 10: "0.00%"}
_HARMLESS_EMPTY_CELLS = 500_000
_MOST_STRAYS = 100
_FAR = 10


@dataclass(eq=False)
class Survey:
    """The filled cells in each row and column, all from 0.

    `shown` has, by column and then by `look`, the rows that are not shown as they are stored.
    """

    rows: Counter[int] = field(default_factory=Counter)
    columns: Counter[int] = field(default_factory=Counter)
    shown: defaultdict[int, defaultdict[str, set[int]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(set))
    )

    def add(self, row: int, column: int, shown_as: str) -> None:
        self.rows[row] += 1
        self.columns[column] += 1
        if shown_as:
            self.shown[column][shown_as].add(row)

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


def look(number: int, codes: dict[int, str]) -> str:
    """PERCENT if a number format multiplies by 100, its zeros if it pads, and otherwise nothing.

    A quoted or escaped % is only text.
    """
    code = codes.get(number, _BUILT_IN_FORMATS.get(number, ""))
    if re.fullmatch("0{2,30}", code):
        return code
    return PERCENT if "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", code) else ""


def with_part(archive: zipfile.ZipFile, name: str, content: bytes) -> bytes:
    """A copy of the archive, in memory, with one part replaced."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        for part in dict.fromkeys(archive.namelist()):
            copy.writestr(part, content if part == name else archive.read(part))
    return buffer.getvalue()
