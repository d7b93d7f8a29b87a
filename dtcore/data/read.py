"""The one reader, behind the upload, `read_table`, the command line and the file to score."""

import difflib
import hashlib
import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from dtcore.arrays import Bools, Ints
from dtcore.data.column_format import ColumnFormat, ColumnInfo
from dtcore.data.options import ReadOptions
from dtcore.data.preparing import prepared, prepared_like
from dtcore.data.reading import limits, rows, usage
from dtcore.data.reading.cells import is_blank
from dtcore.data.reading.columns import TypedColumn, column_notes, type_columns
from dtcore.data.reading.files import COMPANIONS, companion_names, read_grid
from dtcore.data.reading.grid import Grid, NoRows, SkippedRow
from dtcore.data.reading.layout import column_names, name_key
from dtcore.data.role_columns import column_for_role
from dtcore.data.sampling import Sampled
from dtcore.errors import UserError
from dtcore.formatting import listed

if TYPE_CHECKING:
    from dtcore.data.question import Choices, Question

GUESS_ALL = ReadOptions()
_DECLARED_REASONS = {
    "target": "",
    "weight": "the rows' weights",
    "aside": "marked in the file as no predictor",
    "index": "a row label",
}


@dataclass(frozen=True, eq=False)
class Reading:
    """A file as it was read. `frame`, `cells` and `lines` have the same rows in the same order.

    `cells` is the text as the file has it, and `lines` the line (or sheet row) of each row.
    `guesses` are the file-wide choices in force, None where one does not apply.
    `unparsed` maps a column to the rows whose cell was no number or date and became missing.
    `headers` are the columns' names as the file writes them, and `blank` marks rows with no case.
    `target` and `weight` are the columns that the file itself declares to be those.
    With `sampled`, the rows are a sample of a larger table. `guessed` keeps guesses that take long.
    In a table that is read like another, `outside` marks the rows that fail that one's filters.
    """

    name: str
    fingerprint: str
    frame: pd.DataFrame
    cells: pd.DataFrame
    lines: Ints
    columns: tuple[ColumnInfo, ...]
    formats: tuple[ColumnFormat, ...]
    notes: tuple[str, ...]
    unparsed: Mapping[str, Ints]
    guesses: ReadOptions
    file_type: str
    sheets: tuple[str, ...]
    skipped: tuple[SkippedRow, ...]
    headers: tuple[str, ...]
    blank: Bools
    target: str | None
    weight: str | None
    line_word: str
    sampled: Sampled | None = None
    outside: Bools | None = None
    guessed: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @cached_property
    def titles(self) -> dict[str, str]:
        """The columns that have a label, by name."""
        return {form.name: form.label for form in self.formats if form.label}

    def can_make(self, name: str) -> bool:
        """Whether it names a time or a group that is made of other columns."""
        return not self.sampled and column_for_role(self.frame, name) is not None

    def role(self, name: str | None) -> pd.Series:
        """The column that has a role, be it the file's own or one that is made."""
        series = column_for_role(self.frame, name)
        assert series is not None
        return series


class Input(ABC):
    """Where a table comes from. `key` stands for its content."""

    name: str
    key: str

    @abstractmethod
    def read(self, options: ReadOptions, sample: int | None = None) -> Reading:
        """A source takes a `sample` of so many rows, if that is given or it is too large."""

    @abstractmethod
    def read_like(
        self, formats: Sequence[ColumnFormat], options: ReadOptions, target: str
    ) -> Reading:
        """All of a table to test on."""

    def sample_for(
        self, reading: Reading, options: ReadOptions, choices: "Choices"
    ) -> "tuple[Reading, Question | None]":
        """The rows to ask the question of, and what had to be settled to draw them."""
        return reading, None


class TableFile(Input):
    """`companion` is the content of a file that describes the table: see `companion_bytes`."""

    def __init__(
        self, name: str, data: bytes, companion: bytes | None = None, key: str = ""
    ) -> None:
        self.name, self.data, self.companion, self.key = name, data, companion, key

    @classmethod
    def at(cls, path: str | PathLike[str]) -> "TableFile":
        return cls(Path(path).name, file_bytes(path), companion_bytes(path))

    def read(self, options: ReadOptions, sample: int | None = None) -> Reading:
        return read_bytes(self.data, self.name, options, self.companion)

    def read_like(
        self, formats: Sequence[ColumnFormat], options: ReadOptions, target: str
    ) -> Reading:
        return read_like(self.data, self.name, formats, options, target, self.companion)


def read_table(path: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """Every column of a table in any of the formats, as float64, datetime64 or Categorical.

    The keywords are the fields of ReadOptions, such as `sheet`, `delimiter` and `decimal`.
    """
    return read_file(path, ReadOptions(**options)).frame


def read_file(path: str | PathLike[str], options: ReadOptions = GUESS_ALL) -> Reading:
    return TableFile.at(path).read(options)


def file_bytes(path: str | PathLike[str]) -> bytes:
    """A file's content, or a plain message on why it cannot be had."""
    try:
        file = Path(path).expanduser()
        limits.check_file_size(file.stat().st_size)
        return file.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot open {path}: {(error.strerror or str(error)).lower()}.") from None


def companion_bytes(path: str | PathLike[str]) -> bytes | None:
    """The C4.5 names file or the SAS catalog that lies beside a table, if there is one."""
    beside = filter(os.path.isfile, companion_names(Path(path).expanduser()))
    return next(map(file_bytes, beside), None)


def sort_uploads(names: Sequence[str]) -> tuple[int, int | None]:
    """Which of several files is the table, and which its companion."""
    companions = [i for i, name in enumerate(names) if Path(name).suffix.lower() in COMPANIONS]
    tables = [i for i in range(len(names)) if i not in companions]
    if not tables:
        raise UserError(f"{listed(names)} only describes a table. Add the table itself.")
    if len(tables) > 1 or len(companions) > 1:
        raise UserError(
            f"Choose one table, not {listed(names)}. A .names or .sas7bcat file can go with it."
        )
    return tables[0], companions[0] if companions else None


def read_bytes(
    data: bytes, name: str, options: ReadOptions = GUESS_ALL, companion: bytes | None = None
) -> Reading:
    with ThreadPoolExecutor(1) as pool:
        fingerprint = pool.submit(_fingerprint, data, (options, companion))
        grid, names = _name_columns(read_grid(data, options, (), companion))
        _check_names(options, names)
        typed = type_columns(grid, names, options)
    return prepared(_reading(name, fingerprint.result(), grid, typed), options)


def read_rows(
    grid: Grid, name: str, token: bytes, options: ReadOptions, formats: Sequence[ColumnFormat] = ()
) -> Reading:
    """Rows from no file. `token` stands for their content, and `formats` are as in `read_like`."""
    grid, names = _name_columns(grid)
    _check_names(options, names)
    matched = _match_names(names, [form.name for form in formats if not form.formula])
    typed = type_columns(rows.only_cases(grid), matched, options, formats)
    reading = _reading(name, _fingerprint(token, options), grid, typed)
    return prepared_like(reading, formats) if formats else prepared(reading, options)


def read_like(
    data: bytes,
    name: str,
    formats: Sequence[ColumnFormat],
    options: ReadOptions = GUESS_ALL,
    target: str | None = None,
    companion: bytes | None = None,
    known: Collection[str] = (),
) -> Reading:
    """A test file or a file to score, with the names, kinds and conventions of `formats`.

    Given `target`, a file without a header may also lack that one column. `known` are the
    model's categories. A total or a repeated header keeps its place, as a `blank` row.
    """
    expected = [column.name for column in formats if not column.formula]
    grid = read_grid(data, options, expected, companion, known)
    if grid.header is None:
        grid = replace(grid, header=_names_by_position(grid, expected, target))
    grid, names = _name_columns(grid)
    typed = type_columns(rows.only_cases(grid), _match_names(names, expected), options, formats)
    fingerprint = _fingerprint(data, (options, tuple(formats), target, companion))
    return prepared_like(_reading(name, fingerprint, grid, typed), formats)


def _check_names(options: ReadOptions, names: Sequence[str]) -> None:
    for column in options.columns:
        if column.name not in names and not column.made_of:
            raise unknown_column(column.name, names)


def unknown_column(name: str, names: Sequence[str]) -> UserError:
    by_key = {name_key(known): known for known in names}
    close = [by_key[key] for key in difflib.get_close_matches(name_key(name), by_key)]
    hint = f"Did you mean {' or '.join(close)}?" if close else f"It has {listed(names, 20)}."
    return UserError(f"The table has no column {name}. {hint}")


def _fingerprint(data: bytes, settings: object) -> str:
    return hashlib.sha256(hashlib.sha256(data).digest() + repr(settings).encode()).hexdigest()


def _name_columns(grid: Grid) -> tuple[Grid, list[str]]:
    """Name the columns, and drop those with no name and no values, as margins leave them."""
    header = grid.header or [""] * len(grid.columns)
    keep = [j for j, name in enumerate(header) if name_key(name) or not is_blank(grid.columns[j])]
    if not keep:
        raise NoRows("The file has no rows of data.")
    if grid.header is None:
        keep = list(range(keep[0], keep[-1] + 1))
    names, notes = column_names(header)
    grid = replace(
        grid,
        header=grid.header and [header[j] for j in keep],
        columns=[grid.columns[j] for j in keep],
        declared=tuple(grid.declared[j] for j in keep) if grid.declared else (),
        notes=(*grid.notes, *notes),
    )
    return grid, [names[j] for j in keep]


def _names_by_position(grid: Grid, expected: list[str], target: str | None) -> list[str]:
    width = len(grid.columns)
    while width > len(expected) and is_blank(grid.columns[width - 1]):
        width -= 1
    for names in (expected, [name for name in expected if name != target]):
        if len(names) == width:
            return names + [""] * (len(grid.columns) - width)
    raise UserError(
        f"The file has no header with the model's column names ({listed(expected, 5)}), and its "
        f"{width:,} columns cannot be matched to those {len(expected):,} by position. Add a header."
    )


def _match_names(names: list[str], expected: Sequence[str]) -> list[str]:
    """Give a column the model's spelling of its name, where only one column can be meant."""
    absent: dict[str, list[str]] = {}
    for name in sorted(set(expected) - set(names)):
        absent.setdefault(name_key(name), []).append(name)
    known = set(expected)
    matched = []
    for name in names:
        candidates = [] if name in known else absent.pop(name_key(name), [])
        matched.append(candidates[0] if len(candidates) == 1 else name)
    return matched


def _reading(name: str, fingerprint: str, grid: Grid, typed: list[TypedColumn]) -> Reading:
    names = [column.format.name for column in typed]
    frame = pd.DataFrame({column.format.name: column.values for column in typed}, copy=False)
    headers = tuple(grid.header or names)
    formats = tuple(
        replace(column.format, header=header) if _has_stray_spaces(header) else column.format
        for column, header in zip(typed, headers, strict=True)
    )
    titles = Counter(form.title for form in formats)
    formats = tuple(
        replace(f, label=f"{f.label} ({f.name})") if f.label and titles[f.label] > 1 else f
        for f in formats
    )
    guesses = replace(
        grid.guesses,
        decimal=next((form.decimal for form in formats if form.decimal), None),
        day_first=next((form.day_first for form in formats if form.day_first is not None), None),
    )
    roles = {says.role: name for name, says in [*zip(names, grid.declared, strict=False)][::-1]}
    return Reading(
        name=name,
        fingerprint=fingerprint,
        frame=frame,
        cells=pa.table(grid.columns, names).to_pandas(types_mapper=pd.ArrowDtype),
        lines=grid.lines,
        columns=_column_infos(frame, typed, grid),
        formats=formats,
        notes=(*grid.notes, *column_notes(typed)),
        unparsed={column.format.name: column.unparsed for column in typed if len(column.unparsed)},
        guesses=guesses,
        file_type=grid.file_type,
        sheets=grid.sheets,
        skipped=grid.skipped,
        headers=headers,
        blank=rows.blank_rows(rows.only_cases(grid)),
        target=roles.get("target"),
        weight=roles.get("weight"),
        line_word=grid.line_word,
    )


def _has_stray_spaces(header: str) -> bool:
    return bool(name_key(header)) and column_names([header])[0] != [header]


def _column_infos(
    frame: pd.DataFrame, typed: list[TypedColumn], grid: Grid
) -> tuple[ColumnInfo, ...]:
    infos = []
    for j, column in enumerate(typed):
        name, distinct = column.format.name, column.distinct
        filled = len(frame) - int(pd.isna(column.values).sum())
        reason = usage.why_useless(filled, len(frame), distinct)
        is_unnamed = grid.guesses.header_row and name == "column_1" and j == 0 and len(typed) > 2
        if is_unnamed and usage.are_row_names(frame[name], distinct):
            reason = "a row number"
        if not reason and not column.format.separators:
            reason = usage.why_misleading(name, column.values, filled, distinct, j, len(typed))
        if grid.declared and (role := grid.declared[j].role):
            reason = _DECLARED_REASONS[role]
        kind = column.format.kind
        infos.append(ColumnInfo(name, kind, not reason, reason, len(frame) - filled, distinct))
    return tuple(infos)
