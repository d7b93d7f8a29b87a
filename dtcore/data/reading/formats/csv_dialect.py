"""Bytes to UTF-8, and how a text file separates and quotes its cells."""

import codecs
import re
from collections import Counter

import chardet

from dtcore.data.reading import numbers
from dtcore.data.reading.formats.csv_records import CsvDialect
from dtcore.errors import UserError

ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1256"),
    *("cp932", "gb18030", "cp949", "big5"),
)
NOT_A_TABLE = (
    "This is not a table, or its encoding is another one. "
    "Use CSV or other text, Excel, ARFF, Parquet, SPSS, Stata or SAS."
)
_CANDIDATES = "\t;|,"
_DOS_END = b"\x1a"


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, and the encoding that it had."""
    content = data.removesuffix(_DOS_END)
    used = (
        encoding
        or chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(data))["encoding"]
        or "utf-8"  # a few control characters make a short text look binary
    )
    try:
        decoded = data.decode(used)
        text = data if used in ("ascii", "utf-8") else decoded.encode()
    except LookupError:
        raise UserError(f"There is no encoding called {used}. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        wrong = f"Line {line} is not {used} text. Choose another encoding."
        raise UserError(wrong if encoding else NOT_A_TABLE) from None
    text = text.removeprefix(codecs.BOM_UTF8).removesuffix(_DOS_END)
    return text, "utf-8" if used == "ascii" else used


def find_dialect(text: bytes, head: list[str], delimiter: str | None) -> CsvDialect:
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
    return CsvDialect(delimiter, quote, bool(escaped), bool(padded))


def _find_delimiter(lines: list[str]) -> str:
    """The mark that gives the most rows one width. Among equals, the one with cleaner cells."""
    if re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', lines[0]):  # R's write.table
        return " "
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
    return max(tied, key=lambda mark: _clean_share(lines[-1], mark))


def _clean_share(line: str, mark: str) -> float:
    cells = re.sub('"[^"]*"', "", line).split(mark)
    return sum(not re.search(f"^ |[{_CANDIDATES}]", cell) for cell in cells) / len(cells)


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


def _widths(lines: list[str], mark: str) -> list[int]:
    """The number of cells in each record."""
    dialect = CsvDialect(mark, padded=True)
    records = dialect.parse(dialect.standard("".join(lines).encode()), 1)
    widths = dict.fromkeys(records.lines.tolist(), 1) | {r.line: r.width for r in records.uneven}
    return [widths[line] for line in sorted(widths)] or [1]


def _evenness(lines: list[str], mark: str) -> float:
    """The share of rows that have the commonest width above one."""
    widths = _widths(lines, mark) if any(mark in line for line in lines) else [1]
    return max(Counter(width for width in widths if width > 1).values(), default=0) / len(widths)


def _is_spaced(lines: list[str], rival: float) -> bool:
    """Whether runs of spaces part the cells, as in R's and UCI's files, and not mere words."""
    widths = _widths([line.replace('\\"', "") for line in lines], " ")
    width, count = Counter(widths).most_common(1)[0]
    count += widths[0] == width - 1
    if width < 2 or count < 0.8 * len(widths):
        return False
    if rival >= 0.5:
        cells = lines[-1].split("\t")
        runs = any(
            len(parts := c.split()) > 2 and all(map(numbers.is_number, parts)) for c in cells
        )
        return runs or (count == len(widths) and rival < 1 and widths[0] == width)
    return widths[0] > 1 or (width > 2 and any(map(numbers.is_number, lines[-1].split())))
