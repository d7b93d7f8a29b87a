"""Where a table starts: titles, the header and the columns' names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

from dtcore.data.options import NO_HEADER, ReadOptions
from dtcore.data.reading import dates, numbers, times
from dtcore.data.reading.cells import MISSING_AMONG_NUMBERS, SPACES
from dtcore.data.reading.grid import Declared, NoRows, Row, SkippedRow, skipped_row
from dtcore.data.reading.header_rows import find_header_rows
from dtcore.errors import UserError
from dtcore.formatting import free_name, quoted

HEAD_ROWS = 300
_MOST_TITLES = 100
_FEW_TITLES = 6
_COLUMNS_TO_JUDGE = 60


@dataclass(frozen=True)
class Layout:
    """`body` are those of the first records that are data, which starts on `first_line`."""

    header: Row | None
    body: list[Row]
    first_line: int
    notes: tuple[str, ...]
    skipped: tuple[SkippedRow, ...]
    declared: tuple[Declared, ...] = ()

    @property
    def header_row(self) -> int:
        return self.header.line if self.header else NO_HEADER


def filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells, repeat(SPACES))))


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).strip(SPACES).split()).casefold()


def find_layout(
    head: Sequence[Row], options: ReadOptions, expected: Sequence[str], word: str
) -> Layout:
    """`expected` are the names that a model knows, and `word` is "line" or "row"."""
    records = [record for record in head if "".join(record.cells).strip(SPACES)]
    if not records:
        raise NoRows("The file is empty: it has no rows.")
    header_row = options.header_row
    for top in range(_FEW_TITLES if header_row != NO_HEADER else 0):
        if layout := _of_header_rows(records, top, options, expected, word):
            return layout
    if header_row:
        start = next((i for i, record in enumerate(records) if record.line == header_row), None)
        if start is None:
            raise UserError(f"The header cannot be {word} {header_row}, which has no names on it.")
        has_header = True
    elif header_row is None and (named := _row_with_names(records, expected)) is not None:
        start, has_header = named, True
    else:
        start = _after_titles(records)
        rows = [record.cells for record in records[start:]]
        no_name_fits = {*map(name_key, expected)}.isdisjoint(map(name_key, rows[0]))
        has_header = header_row is None and _is_header(rows, bool(expected) and no_name_fits)
        if header_row is None and not has_header and start and _is_sparse_header(records, start):
            start, has_header = start - 1, True
    notes, skipped = _titles(records[:start], word)
    if not has_header and header_row is None:
        notes.append(f"Found no header: {word} {records[start].line} is the first row of data.")
    body = records[start + has_header :]
    first = _line_after(records[start], word) if has_header else records[start].line
    is_units = has_header and _is_units_row([record.cells for record in body])
    if is_units and body[0].line not in options.keep_rows:
        notes.append(f"Skipped {word} {body[0].line}, which holds units or dashes and no data.")
        skipped.append(
            skipped_row(body[0], "units or dashes", len(body[0].cells) == len(body[1].cells))
        )
        body, first = body[1:], body[1].line
    return Layout(records[start] if has_header else None, body, first, tuple(notes), tuple(skipped))


def _titles(titles: Sequence[Row], word: str) -> tuple[list[str], list[SkippedRow]]:
    if not titles:
        return [], []
    first, last = titles[0].line, titles[-1].line
    span = f"{word}s {first} to {last}" if last > first else f"{word} {first}"
    title = next(cell for cell in titles[0].cells if cell.strip(SPACES))
    note = f"Skipped {span} above the table ({quoted(title)})."
    return [note], [skipped_row(record, "above the table") for record in titles]


def _of_header_rows(
    records: list[Row], top: int, options: ReadOptions, expected: Sequence[str], word: str
) -> Layout | None:
    """The layout of a file in which a header of several rows follows that many titles."""
    counts = [filled(record.cells) for record in records[: top + 1]]
    if max(counts[:top], default=0) >= counts[-1]:
        return None
    found = find_header_rows(records[top:], options.metadata)
    if found is None or any(row.line in options.keep_rows for row in found.rows):
        return None
    keys = set(map(name_key, expected))
    choices = [row for row in found.choices if options.header_row in (None, row.line)]
    if not choices:
        return None
    header = max(choices, key=lambda row: len(keys.intersection(map(name_key, row.cells))))
    others = [row for row in found.rows if row.line != header.line]
    notes, skipped = _titles(records[:top], word)
    skipped += [skipped_row(row, found.what, row.line > header.line) for row in others]
    if lines := " and ".join(f"{word} {row.line}" for row in others):
        notes.append(f"Took the names from {word} {header.line}. Skipped {lines} as {found.what}.")
    body = records[top + len(found.rows) :]
    first = body[0].line if body else _line_after(found.rows[-1], word)
    return Layout(header, body, first, tuple(notes), tuple(skipped), found.declared)


def _line_after(record: Row, word: str) -> int:
    breaks = sum(len(re.findall(r"\r\n?|\n", cell)) for cell in record.cells)
    return record.line + 1 + (breaks if word == "line" else 0)


def _row_with_names(records: Sequence[Row], expected: Sequence[str]) -> int | None:
    keys = {name_key(name) for name in expected}
    for i, record in enumerate(records[:_MOST_TITLES] if keys else ()):
        found = len(keys & {name_key(cell) for cell in record.cells})
        widest = max(filled(below.cells) for below in records[i : i + 3])
        if found * 2 > min(len(keys), widest):
            return i
    return None


def _after_titles(records: Sequence[Row]) -> int:
    """The first record that is not a title, a comment or a line such as "Exported:, today"."""
    counts = [filled(record.cells) for record in records]
    usual = sorted(counts)[len(counts) * 3 // 4]
    start = 0
    while start < min(len(records) - 1, _MOST_TITLES):
        count, cells = counts[start], records[start].cells
        is_comment = re.match(r"(#|//|%)[ #]\S?", cells[0]) is not None
        is_lone = count == 1 and usual > 1 and not _is_data(cells, records[start + 1 :])
        if not (is_lone or (is_comment and len(cells) != len(records[-1].cells))):
            break
        start += 1
    # Rows of several cells are titles only if a row of names follows them.
    for i in range(start + 1, min(len(records) - 1, start + 20)):
        above = records[i - 1]
        set_apart = records[i].line > above.line + 1 or above.cells[0].startswith("# ")
        is_fuller = counts[i] > max(counts[start:i])
        if counts[i] < max(2, usual - 1) or not (is_fuller or set_apart):
            continue
        rows = [record.cells for record in records[i:]]
        votes = _votes(rows)
        for_data = votes["value"] + votes["seen"]
        if any(_votes([record.cells, *rows[1:]])["value"] > 1 for record in records[start:i]):
            break  # data has begun
        if votes["name"] > for_data or (is_fuller and _are_numbered_names(rows)):
            return i
        is_metadata = any(_sort_of(cell) or cell.endswith(":") for cell in above.cells)
        if is_fuller and not for_data and (set_apart or is_metadata or votes["new"] > 1):
            return i
        if counts[i] >= usual and for_data:
            break
    return start


def _is_data(cells: Sequence[str], below: Sequence[Row]) -> bool:
    """Whether a row's only cell is a value of its column, in a file that has no header."""
    if len(cells) != len(below[0].cells):
        return False
    votes = _votes([cells, *(record.cells for record in below)])
    return bool(votes["value"] or votes["seen"]) and not _is_header([r.cells for r in below])


def _is_sparse_header(records: Sequence[Row], start: int) -> bool:
    """Whether the last title is in truth a header in which only a later column has a name."""
    above, first = records[start - 1], records[start]
    if above.line + 1 != first.line:
        return False
    if above.cells[0].startswith("#"):
        return False
    j = next(j for j, cell in enumerate(first.cells) if cell.strip(SPACES))
    return len(above.cells) == len(first.cells) and not above.cells[j].strip(SPACES)


def _sort_of(text: str) -> str:
    """Nothing for a word. Jan-24, 08:00 and 10K are names above values of another sort."""
    if text.isalpha() and not text.lower().startswith("inf"):
        return ""
    if numbers.is_number(text):
        return "short" if text.endswith(tuple(numbers.POWERS)) else "number"
    return "date" if dates.is_date(text) else "time" if times.is_time(text) else ""


def _votes(rows: Sequence[Sequence[str]]) -> Counter[str]:
    """What each cell of the first row is to the column below it.

    name: a word above numbers. value: a number. seen: a word that recurs. new: one that does not.
    """
    first, *body = rows
    widths = Counter(len(row) for row in body)
    is_short = widths and widths.most_common(1)[0][0] == len(first) + 1
    shift = int(bool(is_short) and any(row[-1].strip() for row in body))  # R's row names
    votes: Counter[str] = Counter()
    half = _COLUMNS_TO_JUDGE // 2
    for j in {*range(len(first))[:half], *range(len(first))[-half:]}:
        cell = first[j].strip(SPACES)
        if cell in MISSING_AMONG_NUMBERS:
            continue
        below = [
            row[j + shift].strip(SPACES) for row in body if len(row) > j + shift and row != first
        ]
        below = [text for text in below if text not in MISSING_AMONG_NUMBERS]
        sample = below[:30]
        sorts = [_sort_of(text) for text in sample]
        of_values = sum(map(bool, sorts)) * 2 > len(sample)
        if (sort := _sort_of(cell)) and (sort in sorts or not of_values):
            votes["value" if of_values or cell in below or not below else "new"] += 1
        elif cell in below or _starts_series(cell, sample):
            votes["seen"] += 1
        elif of_values:
            votes["name"] += 1
        elif below and len(set(below)) * 2 <= len(below):
            votes["new"] += 1
    return votes


def _starts_series(cell: str, below: Sequence[str]) -> bool:
    """D1 above D2."""
    parts = re.fullmatch(r"(\D+)([0-9]{1,9})", cell)
    return bool(parts and below and below[0] == f"{parts[1]}{int(parts[2]) + 1:0{len(parts[2])}}")


def _is_header(rows: Sequence[Sequence[str]], lean_to_data: bool = False) -> bool:
    votes = _votes(rows)
    if _are_numbered_names(rows) and not votes["seen"]:
        return True
    for_data = votes["value"] + votes["seen"]
    if votes["name"]:
        return 2 * votes["name"] + votes["new"] > for_data or votes["name"] > 1
    if votes["value"]:
        is_all_new = votes["new"] > 1 and not votes["seen"] and len(rows) > 20
        return votes["new"] > for_data or is_all_new
    if lean_to_data and not votes["new"]:
        return False
    words = [cell.strip(SPACES) for cell in rows[0] if cell.strip(SPACES)]
    repeats = len(set(words)) < len(words) or "?" in words
    return votes["new"] >= for_data + (repeats and for_data > 0)


def _are_numbered_names(rows: Sequence[Sequence[str]]) -> bool:
    """Names such as 2019, 2020, 2021, or the 0, 1, 2 that pandas gives to unnamed columns."""
    first = [cell.strip(SPACES) for cell in rows[0]]
    places = [j for j, cell in enumerate(first) if _sort_of(cell)]
    if len(places) < 2 or not all(re.fullmatch("[0-9]{1,4}", first[j]) for j in places):
        return False
    names = [int(first[j]) for j in places]
    below = [row[j].strip() for row in rows[1:30] for j in places[:30] if j < len(row)]
    if names == sorted(set(names)) and names[0] >= 1_900 and names[-1] <= 2_100:
        return bool(below) and not any(re.fullmatch(r"(19|20)\d\d", text) for text in below[:2])
    if names[0] > 1 or names != list(range(names[0], names[0] + len(names))):
        return False
    others = sum(not text.isdigit() for text in below if text)
    return len(names) >= 6 or (len(names) >= 3 and others * 2 > len(below))


def _is_units_row(rows: Sequence[Sequence[str]]) -> bool:
    """A row such as "cm, kg" or "-----, ---" between the header and the data."""
    if len(rows) < 2:
        return False
    cells = [cell.strip(SPACES) for cell in rows[0] if cell.strip(SPACES)]
    is_ruled = all(re.fullmatch(r"-+|[-=+:]{3,}", cell) for cell in cells)
    if len(rows[1]) > 1 and is_ruled and any(len(cell) > 2 for cell in cells):  # else missing
        return True
    named = [cell for cell in cells if cell not in MISSING_AMONG_NUMBERS]
    if len(rows) < 4 or not named or any(re.match(r"[<>≤≥\d]", cell) for cell in named):
        return False
    votes = _votes(rows)
    if votes["value"] or votes["seen"] or not votes["name"]:
        return False
    is_bracketed = all(re.fullmatch(r"[(\[].*[)\]]", cell) for cell in named)
    return is_bracketed or votes["name"] > 1 or len(named) == 1 < len(rows[0])


def column_names(header: Sequence[str]) -> tuple[list[str], list[str]]:
    """Tidy, distinct names, and a note on each repeated one."""
    given = [" ".join(unicodedata.normalize("NFC", name).strip(SPACES).split()) for name in header]
    reserved = set(given)
    names: dict[str, None] = {}
    notes = []
    for position, name in enumerate(given, 1):
        candidate = name
        if name in names or not name:
            candidate = free_name(
                name or f"column_{position}", lambda n: n in names or n in reserved
            )
        names[candidate] = None
        if name and candidate != name:
            notes.append(f"Column {position} repeats the name {name}, and is called {candidate}.")
    return list(names), notes
