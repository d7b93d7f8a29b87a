"""Surveying a sheet of an .xls workbook."""

import io

import xlrd

from dtcore.data.reading.formats.survey import Survey, look


def survey_xls(data: bytes, name: str) -> Survey:
    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    codes = {number: form.format_str or "" for number, form in book.format_map.items()}
    looks = [look(style.format_key, codes) for style in book.xf_list]
    sheet, survey = book.sheet_by_name(name), Survey()
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                survey.add(row, column, looks[sheet.cell_xf_index(row, column)])
    return survey
