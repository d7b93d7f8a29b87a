"""The largest input that the reader takes. The limit on classes is in schema.py."""

from dtcore.errors import UserError

MAX_FILE_BYTES = 1_000 * 2**20
MAX_UNPACKED_BYTES = 2_000 * 2**20
MAX_LINE_CHARACTERS = 10_000_000
SMALL_TABLE = 30  # rows. A table with fewer is taken for a textbook's.
MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 250_000_000
MAX_SHEET_CELLS = 30_000_000
MAX_EMPTY_SHEET_CELLS = 3_000_000
_IN_PLACE = "A Parquet or CSV file of any length can be given on the command line: dtcore app FILE."


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UserError(
            f"The file is larger than the limit of {MAX_FILE_BYTES >> 20:,} MB. "
            f"Save fewer rows or columns. {_IN_PLACE}"
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise UserError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20:,} MB. "
            f"Save fewer rows or columns. {_IN_PLACE}"
        )


def check_line(length: int) -> None:
    if length > MAX_LINE_CHARACTERS:
        raise UserError(f"A line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")


def check_shape(rows: int, columns: int) -> None:
    for count, limit, noun in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            remedy = f" {_IN_PLACE}" if noun != "columns" else ""
            raise UserError(f"The table has {count:,} {noun}, and the limit is {limit:,}.{remedy}")


def check_sheet(name: str, rows: int, columns: int, filled: int) -> None:
    """A sheet is loaded as one rectangle, so its empty cells cost as much as full ones."""
    limit = min(MAX_SHEET_CELLS, max(MAX_EMPTY_SHEET_CELLS, 200 * filled))
    if rows * columns > limit:
        what = "a workbook" if limit == MAX_SHEET_CELLS else "a sheet so empty"
        raise UserError(
            f"The sheet {name} spans {rows:,} rows and {columns:,} columns, and the limit for "
            f"{what} is {limit:,} cells. Clear any stray cells, or save the table as CSV."
        )
