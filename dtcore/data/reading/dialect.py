"""Bytes to UTF-8, and how a text file separates and quotes its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dtcore.data.reading import numbers
from dtcore.data.reading.grid import Row
from dtcore.errors import UserError

ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1256"),
    *("cp932", "gb18030", "cp949", "big5"),
)
_CANDIDATES = "\t;|,"
_SAMPLE_CHARACTERS = 20_000

csv.field_size_limit(2**31 - 1)


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, and the encoding that it had."""
    if encoding is None and data.isascii() and b"\0" not in data:
        return data, "utf-8"  # already so; on a large file this saves a third of the time
    import chardet

    encoding = (
        encoding
        or chardet.detect(
            data, include_encodings=ENCODINGS, prefer_superset=True, max_bytes=len(data)
        )["encoding"]
    )
    if encoding is None:
        raise UserError("This is not a table. Use CSV or other text, Excel, ARFF or Parquet.")
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode(), encoding
    except LookupError:
        raise UserError(f"There is no encoding called {encoding}. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UserError(f"Line {line} is not {encoding} text. Choose another encoding.") from None


@dataclass(frozen=True)
class Dialect:
    """The delimiter " " is any run of spaces and tabs, and "" makes each line one cell."""

    delimiter: str
    quote: str = '"'
    backslash: bool = False
    padded: bool = False

    def records(self, lines: Iterable[str], first_line: int = 1) -> Iterator[Row]:
        """Each row with its line. A stray quote must not swallow the lines after it."""
        taken: list[str] = []

        def feed() -> Iterator[str]:
            for line in lines:
                if self.delimiter == " ":
                    line = line.replace("\t", " ").strip() + "\n"
                if self.backslash:
                    line = re.sub(r"\\([\\\"'])", self._unescape, line)
                taken.append(line)
                yield line

        line = first_line
        for cells in self._reader(feed(), strict=False):
            if len(taken) > 1:
                try:
                    list(self._reader(taken, strict=True))
                except csv.Error:
                    raise UserError(
                        f"Line {line} opens a quote ({self.quote}) that is not closed properly. "
                        "Close it, or remove it."
                    ) from None
            yield Row(line, cells)
            line += len(taken)
            taken.clear()

    def _unescape(self, match: re.Match[str]) -> str:
        return match[1] * 2 if match[1] == self.quote else match[1]

    def _reader(self, lines: Iterable[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.delimiter or "\x1f",
            quotechar=self.quote,
            skipinitialspace=self.padded or self.delimiter == " ",
            strict=strict,
        )

    def rows(self, lines: Iterable[str]) -> list[list[str]]:
        return list(self._reader(lines, strict=False))


def find_dialect(text: bytes, head: list[str], delimiter: str | None) -> Dialect:
    """`head` holds the first lines of the text."""
    lines = [line for line in head if line.strip() and not line.startswith("# ")] or head
    if delimiter is None:
        delimiter = _find_delimiter(lines)
    sample = "".join(lines)
    edge = re.escape(delimiter or "\n")
    single = re.findall(f"(?m)(?:^|{edge}) *'", sample)
    closed = re.findall(
        f"(?m)(?:^|{edge}) *'(?:[^'\\\\\\n]|\\\\.|'')*'(?= *(?:{edge}|\r?$))", sample
    )
    double = re.search(f'(?m)(?:^|{edge}) *"', sample)
    quote = "'" if single and len(closed) == len(single) and not double else '"'
    escaped = re.search(
        f"(?m)(?:^|{edge}) *{quote}[^{quote}\n]*\\\\{quote}(?!{edge}|\r?$|{quote}[^{edge}\r\n])",
        sample,
    )
    if delimiter == " ":  # R's write.table, where a space after \" is part of the value
        escaped = escaped or re.search(r'"[^"\n]*\\" ', sample)
    padded = quote.encode() in text and re.search(f"{edge} +{quote}(?!{quote})".encode(), text)
    return Dialect(delimiter, quote, bool(escaped), bool(padded))


def _find_delimiter(lines: list[str]) -> str:
    """The mark that gives the most rows one width. CleverCSV chooses among equals."""
    if len(lines) > 1 and _is_one_column_of_numbers(lines):
        return ""
    evenness = {mark: _evenness(lines, mark) for mark in _CANDIDATES}
    if _commas_are_in_values(lines, evenness):
        evenness[","] = 0
    best = max(evenness.values())
    tied = [mark for mark in _CANDIDATES if evenness[mark] == best]
    if (best < 0.5 or tied == ["\t"]) and _is_spaced(lines, best):
        return " "
    if not best or (best < 0.5 and not any(tied[0] in line for line in (lines[0], lines[-1]))):
        return ""
    if len(tied) == 1:
        return tied[0]
    import clevercsv

    sample = "".join(lines)[:_SAMPLE_CHARACTERS].replace("\0", "")
    found = clevercsv.Detector().detect(sample, delimiters=tied)
    return found.delimiter if found and found.delimiter in tied else tied[0]


def _commas_are_in_values(lines: list[str], evenness: dict[str, float]) -> bool:
    """Decimal commas line up as evenly as the real delimiter does."""
    for mark in "\t;| ":
        rows = [line for line in lines if mark in line.strip()]
        if rows and not any(re.search(r"(?<!\d),|,(?!\d)", row) for row in rows[-20:]):
            if mark != " " and evenness[mark] >= 0.5:
                return True
            if mark == " " and len(rows) == len(lines) and "," not in lines[0]:
                return _is_spaced(lines, 0)
    return False


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """A name above numbers with decimal commas."""
    named = not re.search("[,;|\t]", lines[0])
    return named and all(numbers.is_number(line.strip()) for line in lines[1:])


def _evenness(lines: list[str], mark: str) -> float:
    """The share of rows that have the commonest width above one."""
    rows = Dialect(mark, padded=True).rows(lines)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0) / max(len(rows), 1)


def _is_spaced(lines: list[str], rival: float) -> bool:
    """Whether runs of spaces part the cells, as in R's and UCI's files, and not mere words."""
    rows = Dialect(" ").rows(" ".join(line.replace('\\"', "").split()) for line in lines) or [[]]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    count += len(rows[0]) == width - 1
    if width < 2 or count < 0.8 * len(rows):
        return False
    if rival >= 0.5:
        cells = lines[-1].split("\t")
        runs = any(
            len(parts := c.split()) > 2 and all(map(numbers.is_number, parts)) for c in cells
        )
        return runs or (count == len(rows) and rival < 1 and len(rows[0]) == width)
    return len(rows[0]) > 1 or (width > 2 and any(map(numbers.is_number, rows[-1])))
