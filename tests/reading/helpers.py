import argparse
import io
from pathlib import Path

import openpyxl

from dtcore.cli import describe
from dtcore.data.read import ReadOptions, read_bytes

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
FORMATS = INPUTS.parent / "formats"


def read(text, **options):
    data = text if isinstance(text, bytes) else text.encode()
    return read_bytes(data, "table", ReadOptions(**options))


def values(series):
    """A column as a list, with None for missing."""
    return series.astype(object).where(series.notna(), None).tolist()


def one_column(cells, delimiter=",", **options):
    """The reading of a table whose column v holds these cells."""
    rows = [f'"{cell}"{delimiter}{"AB"[i % 2]}' for i, cell in enumerate(cells)]
    return read("\n".join([f"v{delimiter}y", *rows]), header_row=1, **options)


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(sheet)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def run_describe(*arguments):
    parser = argparse.ArgumentParser()
    describe.add_arguments(parser)
    describe.run(parser.parse_args([str(argument) for argument in arguments]))
