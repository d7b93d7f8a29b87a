"""A workbook's sheet to a grid."""

import datetime
import io
import re
import struct
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import ParseError

import python_calamine as calamine
import xlrd

from dtcore import formatting
from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits
from dtcore.data.reading.formats import ods, xls, xlsx
from dtcore.data.reading.formats.survey import PERCENT, Survey
from dtcore.data.reading.grid import Declared, Grid, NoRows, Row, damaged, to_columns
from dtcore.data.reading.layout import HEAD_ROWS, find_layout
from dtcore.data.reading.stored import duration_text
from dtcore.errors import UserError
from dtcore.formatting import listed

_DAMAGE = (
    *(calamine.CalamineError, xlrd.XLRDError, xlrd.compdoc.CompDocError, ParseError),
    *(struct.error, LookupError, ValueError, AssertionError, OSError),
)
_DAY_ZERO = datetime.datetime(1899, 12, 31)


@dataclass(frozen=True, eq=False)
class _Sheet:
    cells: calamine.CalamineSheet
    survey: Survey
    notes: tuple[str, ...] = ()


def sheet_names(data: bytes) -> tuple[str, ...]:
    with _plain_errors():
        return tuple(_outline(data).sheet_names)


def read_workbook(data: bytes, options: ReadOptions, expected: Sequence[str]) -> Grid:
    with _plain_errors():
        book = _outline(data)
        chosen = _choose_sheet(data, book, options.sheet)
        sheet = chosen.cells
        values: list[list[Any]] = sheet.to_python(preserve_errors=True)
    if not values:
        raise NoRows(f"The sheet {sheet.name} is empty: it has no rows.")
    limits.check_shape(sheet.height, sheet.width)
    top, left = sheet.start or (0, 0)
    notes = [*chosen.notes, *_fill_merged(values, _merged_ranges(sheet), top, left)]

    def record(i: int) -> Row:
        return Row(top + i + 1, [_text(value) for value in values[i]])

    head = [record(i) for i in range(min(len(values), HEAD_ROWS + (options.header_row or 0)))]
    layout = find_layout(head, options, expected, "row")
    start = layout.first_line - top - 1
    body = values[start:]
    declared = [
        replace(
            layout.declared[j] if layout.declared else Declared(),
            stored=any(type(row[j]) is float and row[j] % 1 for row in body),
        )
        for j in range(sheet.width)
    ]
    for j in range(sheet.width):
        for look, rows in chosen.survey.shown[left + j].items():
            places = {i - top - start for i in rows}
            if look == PERCENT:
                _show_percents(body, j, places)
            elif options.metadata:
                _show_zeros(body, j, places, len(look))
        _show_late_times(body, j)
    columns, lines = to_columns(map(record, range(start, len(values))), sheet.width)
    sheets = tuple(book.sheet_names)
    if options.sheet is None and len(sheets) > 1:
        others = listed([name for name in sheets if name != sheet.name])
        notes.insert(0, f"Read the sheet {sheet.name}. The workbook also has {others}.")
    header = layout.header.cells if layout.header else None
    guesses = ReadOptions(sheet=sheet.name, header_row=layout.header_row)
    notes += layout.notes
    grid = Grid("excel", header, columns, lines, guesses, tuple(notes), (), sheets, layout.skipped)
    return grid.declaring(declared)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except calamine.PasswordError:
        raise UserError("The workbook has a password. Save a copy without one.") from None
    except _DAMAGE as error:
        raise damaged("The file is damaged, or is not a workbook", error) from None


def _archive(data: bytes) -> tuple[zipfile.ZipFile | None, str]:
    """A workbook's parts, where it is a zip file, and its format."""
    if not data.startswith(b"PK"):
        return None, "xls"
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    forms = {"content.xml": "ods", "xl/workbook.bin": "xlsb"}
    return archive, next((forms[name] for name in archive.namelist() if name in forms), "xlsx")


def _open(data: bytes) -> calamine.CalamineWorkbook:
    return calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))


def _outline(data: bytes) -> calamine.CalamineWorkbook:
    archive, form = _archive(data)
    return _open(ods.cut_ods(archive, None, (0, 0)) if archive and form == "ods" else data)


def _choose_sheet(data: bytes, book: calamine.CalamineWorkbook, name: str | None) -> _Sheet:
    """The named sheet, or the first visible one that holds a table rather than a cover note."""
    if name is not None:
        for match in (str, str.casefold):
            for sheet_name in book.sheet_names:
                if match(sheet_name) == match(name):
                    return _load(data, book, sheet_name)
        raise UserError(f"There is no sheet {name}. The sheets are {listed(book.sheet_names, 20)}.")
    others: list[_Sheet] = []
    refusals: list[str] = []
    for about in book.sheets_metadata:
        if about.typ != calamine.SheetTypeEnum.WorkSheet:
            continue
        if about.visible != calamine.SheetVisibleEnum.Visible:
            continue
        try:
            with _plain_errors():
                sheet = _load(data, book, about.name)
        except UserError as error:
            refusals.append(str(error))
            continue
        is_cover = re.search("(?i)read ?me|about|notes|cover|info|instructions", about.name)
        if sheet.cells.width > 1 and sheet.cells.height > 3 and not is_cover:
            return replace(sheet, notes=(*refusals, *sheet.notes))
        others = [max([*others, sheet], key=lambda s: s.cells.width * s.cells.height)]
    if refusals or not others:
        raise UserError(refusals[0] if refusals else "The workbook has no visible sheet with rows.")
    return others[0]


def _load(data: bytes, book: calamine.CalamineWorkbook, name: str) -> _Sheet:
    archive, form = _archive(data)
    if archive is None:
        survey = xls.survey_xls(data, name)
    else:
        surveys = {"xlsx": xlsx.survey_xlsx, "xlsb": xlsx.survey_xlsb, "ods": ods.survey_ods}
        survey = surveys[form](archive, name)
    end = survey.end_without_strays() if form in ("xlsx", "ods") else survey.end
    limits.check_sheet(name, *survey.shape(end), survey.rows.total())
    if archive and (form == "ods" or end != survey.end):
        book = _open((ods.cut_ods if form == "ods" else xlsx.cut_xlsx)(archive, name, end))
    sheet = _Sheet(book.get_sheet_by_name(name, load_merged_cells=form != "ods"), survey)
    if end == survey.end:
        return sheet
    table, last = (f"{xlsx.letters(column)}{row + 1}" for row, column in (end, survey.end))
    note = f"The table ends at {table}. Left out stray cells beyond it, as far as {last}."
    return replace(sheet, notes=(note,))


def _merged_ranges(sheet: calamine.CalamineSheet) -> Sequence[Any]:
    try:
        return sheet.merged_cell_ranges or []
    except calamine.MergedCellsNotSupported:
        return []


def _fill_merged(values: list[list[Any]], ranges: Sequence[Any], top: int, left: int) -> list[str]:
    """A cell merged down over several rows is the value of each of them."""
    count = 0
    for (first, column), (last, last_column) in ranges:
        first, j = first - top, column - left
        if column == last_column and 0 <= first < len(values) and 0 <= j < len(values[0]):
            for row in values[first + 1 : last - top + 1]:
                if any(value != "" for value in row):
                    row[j] = values[first][j]
                    count += 1
    return [f"Filled {formatting.plural(count, 'cell')} from merged cells above."] if count else []


def _show_percents(body: list[list[Any]], j: int, percents: set[int]) -> None:
    """Write 0.125 as 12.5%, as a CSV has it. A column has one scale: that of most of its cells."""
    numbers = [i for i, row in enumerate(body) if type(row[j]) in (int, float)]
    if len(percents.intersection(numbers)) * 2 >= len(numbers):
        for i in numbers:
            body[i][j] = f"{Decimal(repr(body[i][j])).scaleb(2).normalize():f}%"


def _show_zeros(body: list[list[Any]], j: int, padded: set[int], width: int) -> None:
    """Write the postcode 123 as 00123, as a CSV has it."""
    for row in (body[i] for i in padded if 0 <= i < len(body)):
        if type(row[j]) in (int, float) and row[j] % 1 == 0:
            row[j] = _text(row[j]).zfill(width)


def _show_late_times(body: list[list[Any]], j: int) -> None:
    """Among times of day, a sum that passes midnight is stored as a date in early 1900."""
    if any(type(row[j]) is datetime.time for row in body[:HEAD_ROWS]):
        for row in body:
            if isinstance(row[j], datetime.date) and row[j].year <= 1900:
                row[j] = datetime.datetime.fromisoformat(row[j].isoformat()) - _DAY_ZERO


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return formatting.exact(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        return duration_text(value)
    if isinstance(value, calamine.CellError):
        return value.value
    return str(value)
