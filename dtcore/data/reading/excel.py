"""Excel and OpenDocument workbooks to a grid."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any

import python_calamine as calamine

from dtcore import formatting
from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits
from dtcore.data.reading.grid import Declared, Grid, Row, to_columns
from dtcore.data.reading.layout import HEAD_ROWS, find_layout
from dtcore.errors import UserError
from dtcore.formatting import listed

_CELL_WITH_VALUE = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def check_extent(archive: zipfile.ZipFile) -> None:
    """Measure each sheet before it is loaded, as running out of memory there ends the process."""
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        rows = columns = 0
        with archive.open(name) as sheet:
            tail = b""
            while block := sheet.read(1 << 22):
                if found := _CELL_WITH_VALUE.findall(tail + block):
                    rows = max(rows, int(found[-1][1]))
                    columns = max(columns, *map(_column_number, {letters for letters, _ in found}))
                    limits.check_sheet(rows, columns)
                tail = block[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def read_workbook(data: bytes, options: ReadOptions, expected: Sequence[str]) -> Grid:
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _choose_sheet(book, options.sheet)
        limits.check_sheet(sheet.height, sheet.width)
        values: list[list[Any]] = sheet.to_python(preserve_errors=True)
    except calamine.PasswordError:
        raise UserError("The workbook has a password. Save a copy without one.") from None
    except calamine.CalamineError as error:
        raise UserError(f"The file is damaged, or is not a workbook ({error}).") from None
    if not values:
        raise UserError(f"The sheet {sheet.name} is empty: it has no rows.")
    limits.check_shape(sheet.height, sheet.width)
    top, left = sheet.start or (0, 0)
    notes = _fill_merged(values, _merged_ranges(sheet), top, left)

    def record(i: int) -> Row:
        return Row(top + i + 1, [_text(value) for value in values[i]])

    head = [record(i) for i in range(min(len(values), HEAD_ROWS + (options.header_row or 0)))]
    layout = find_layout(head, options.header_row, expected, "row")
    start = layout.first_line - top - 1
    columns, lines = to_columns(map(record, range(start, len(values))), sheet.width)
    body = values[start:]
    declared = tuple(
        Declared(stored=any(type(row[j]) is float and row[j] % 1 for row in body))
        for j in range(sheet.width)
    )
    sheets = tuple(book.sheet_names)
    if options.sheet is None and len(sheets) > 1:
        others = listed([name for name in sheets if name != sheet.name])
        notes.insert(0, f"Read the sheet {sheet.name}. The workbook also has {others}.")
    header = layout.header.cells if layout.header else None
    guesses = ReadOptions(sheet=sheet.name, header_row=layout.header_row)
    return Grid("excel", header, columns, lines, guesses, (*notes, *layout.notes), declared, sheets)


def _choose_sheet(book: calamine.CalamineWorkbook, name: str | None) -> calamine.CalamineSheet:
    """The named sheet, or the first visible one that holds a table rather than a cover note."""
    if name is not None:
        for match in (str, str.casefold):
            for sheet_name in book.sheet_names:
                if match(sheet_name) == match(name):
                    return _load(book, sheet_name)
        raise UserError(f"There is no sheet {name}. The sheets are {listed(book.sheet_names, 20)}.")
    fullest = None
    for about in book.sheets_metadata:
        if about.typ != calamine.SheetTypeEnum.WorkSheet:
            continue
        if about.visible != calamine.SheetVisibleEnum.Visible:
            continue
        sheet = _load(book, about.name)
        is_cover = re.search("(?i)read ?me|about|notes|cover|info|instructions", about.name)
        if sheet.width > 1 and sheet.height > 3 and not is_cover:
            return sheet
        if fullest is None or sheet.width * sheet.height > fullest.width * fullest.height:
            fullest = sheet
    if fullest is None:
        raise UserError("The workbook has no visible sheet with rows.")
    return fullest


def _load(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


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
    return [f"Filled {formatting.counted(count, 'cell')} from merged cells above."] if count else []


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return formatting.exact(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, calamine.CellError):
        return value.value
    return str(value)
