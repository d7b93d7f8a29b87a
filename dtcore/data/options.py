"""What a user can tell the reader."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from dtcore.errors import UserError

ColumnKind = Literal["numeric", "date", "time", "categorical", "ordered"]
KINDS: tuple[ColumnKind, ...] = get_args(ColumnKind)
NO_HEADER = 0
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " ", "none": ""}
Comparison = Literal["=", "!=", "<", "<=", ">", ">="]
COMPARISONS: tuple[Comparison, ...] = get_args(Comparison)
Operation = Literal["ratio", "difference"]
Part = Literal["weekday", "month", "hour", "answer"]


@dataclass(frozen=True)
class Filter:
    """What a row's value must be for the row to be kept. = and != may have several `values`.

    A missing value passes only with `or_missing`. With a `part`, it is that of a derived column.
    """

    comparison: Comparison
    values: tuple[str, ...]
    or_missing: bool = False
    part: Part | None = None
    answer: str = ""

    def __post_init__(self) -> None:
        if self.comparison not in COMPARISONS:
            raise UserError(f"A row filter compares by one of {', '.join(COMPARISONS)}.")
        if self.comparison not in ("=", "!=") and len(self.values) != 1:
            raise UserError(f"{self.comparison} compares with one value.")


@dataclass(frozen=True)
class ColumnOptions:
    """Overrides for one column. `order` lists an ordered column's values from low to high.

    `missing` lists the codes, such as 999, that stand for a missing value. `decimal` and
    `day_first` settle values that fit both ways. With `fractions`, 12.5% is 0.125.
    Without `whole_scale`, a model knows only the ordered values that its training rows have.
    `latest_year` is the last that a year of two digits can stand for. With `says_utc`, the parts
    of a date that has a time zone say in their names that they are in UTC.
    `label`, and the `value_labels` as (value, label), are shown to people in place of the file's.

    Only rows that pass the `filters` are kept. A target is made into classes by `cuts`, or by
    setting the values in `versus` against the rest. With `made_of`, it is a new column.
    """

    name: str
    kind: ColumnKind | None = None
    order: tuple[str, ...] = ()
    merge_spellings: bool | None = None
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    day_first: bool | None = None
    fractions: bool = False
    whole_scale: bool = True
    latest_year: int | None = None
    says_utc: bool = True
    label: str = ""
    value_labels: tuple[tuple[str, str], ...] = ()
    filters: tuple[Filter, ...] = ()
    cuts: tuple[float, ...] = ()
    versus: tuple[str, ...] = ()
    made_of: tuple[Operation, str, str] | None = None

    @property
    def prepares(self) -> bool:
        return bool(self.filters or self.cuts or self.versus or self.made_of)

    def __post_init__(self) -> None:
        filters = (own if isinstance(own, Filter) else Filter(**own) for own in self.filters)
        object.__setattr__(self, "filters", tuple(dict.fromkeys(filters)))
        object.__setattr__(self, "cuts", tuple(sorted(set(map(float, self.cuts)))))
        object.__setattr__(self, "versus", tuple(self.versus))
        object.__setattr__(self, "made_of", self.made_of and tuple(self.made_of))
        if not all(map(math.isfinite, self.cuts)):
            raise UserError(f"{self.name} must be cut at finite numbers.")
        object.__setattr__(self, "order", tuple(self.order))
        labels = {value: text.strip() for value, text in dict(self.value_labels).items()}
        object.__setattr__(self, "value_labels", tuple(sorted(p for p in labels.items() if p[1])))
        codes = [self.missing] if isinstance(self.missing, str | int | float) else self.missing
        object.__setattr__(self, "missing", tuple(dict.fromkeys(str(c).strip() for c in codes)))
        if self.kind not in (None, *KINDS):
            raise UserError(f"The kind of {self.name} must be one of {', '.join(KINDS)}.")
        if self.latest_year is not None and not 1_000 <= self.latest_year <= 9_999:
            raise UserError(f"The latest year of {self.name} must have four digits, such as 2030.")
        _check_decimal(self.decimal)


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. `header_row` counts lines from 1, or is NO_HEADER.

    `skip_rows` are the lines of rows to leave out, and `keep_rows` those of rows that are data
    although they look like a total, a note or a second header. Without `metadata`, what a file
    says about its columns is not used: Orange's flags, a survey's questions, a C4.5 names file,
    pandas' index, and the forms in which durations and lists are shown.
    """

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    merge_spellings: bool | None = None
    columns: tuple[ColumnOptions, ...] = ()
    skip_rows: tuple[int, ...] = ()
    keep_rows: tuple[int, ...] = ()
    metadata: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "skip_rows", _lines(self.skip_rows))
        object.__setattr__(self, "keep_rows", _lines(self.keep_rows))
        if both := set(self.skip_rows) & set(self.keep_rows):
            raise UserError(f"Row {min(both)} cannot be both left out and kept.")
        _check_decimal(self.decimal)
        mark = self.delimiter
        if mark and (len(mark) > 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise UserError(f"The delimiter must be one character, or {', '.join(DELIMITERS)}.")
        if self.header_row is not None and self.header_row < 0:
            raise UserError("The header row counts from 1, and 0 means that there is none.")

    def column(self, name: str) -> ColumnOptions:
        return next((column for column in self.columns if column.name == name), ColumnOptions(name))

    def with_column(self, name: str, **changes: Any) -> "ReadOptions":
        """A copy with one column's overrides changed. Equal choices give equal options."""
        columns = [column for column in self.columns if column.name != name]
        changed = replace(self.column(name), **changes)
        if changed != ColumnOptions(name):
            columns.append(changed)
        return replace(self, columns=tuple(sorted(columns, key=lambda column: column.name)))

    def with_filter(self, name: str, *added: Filter) -> "ReadOptions":
        return self.with_column(name, filters=(*self.column(name).filters, *added))

    def for_second_file(self, given: "ReadOptions | None" = None) -> "ReadOptions":
        """Labels and flags that training passed over would make a second file's values unseen."""
        given = given or ReadOptions()
        return replace(given, metadata=given.metadata and self.metadata)

    def with_rows(self, lines: Iterable[int], use: bool) -> "ReadOptions":
        """A copy with the rows on these lines put back or left out. That may undo a choice."""
        chosen, skip, keep = set(lines), set(self.skip_rows), set(self.keep_rows)
        if use:
            skip, keep = skip - chosen, keep | (chosen - skip)
        else:
            skip, keep = skip | (chosen - keep), keep - chosen
        return replace(self, skip_rows=tuple(skip), keep_rows=tuple(keep))


def cuts_in(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(cut) for cut in text.split(",") if cut.strip())
    except ValueError:
        raise UserError("Write the cuts as numbers with commas between them: 8,12.5") from None


def _check_decimal(mark: str | None) -> None:
    if mark not in (None, ".", ","):
        raise UserError("The decimal mark must be a point or a comma.")


def _lines(lines: Iterable[int]) -> tuple[int, ...]:
    ordered = tuple(sorted({int(line) for line in lines}))
    if ordered and ordered[0] < 1:
        raise UserError("Rows are named by their line in the file, which counts from 1.")
    return ordered
