"""Surveying a sheet of an OpenDocument workbook, all of whose sheets calamine loads at once."""

import html
import re
import zipfile
from collections.abc import Iterator
from itertools import product

from dtcore.data.reading import limits
from dtcore.data.reading.formats.survey import PERCENT, Survey, with_part

_CONTENT = "content.xml"
_SHEET = re.compile(rb"(<table:table\s[^>]*(?<!/)>)(.*?)(</table:table>)", re.DOTALL)
_TAG = re.compile(rb"<table:(table-row|table-cell|covered-table-cell)(\s[^>]*|/|)>")
_PADDED = re.compile(rb"\s*<text:p>(0[0-9]{1,29})</text:p>")
_REPEATS = re.compile(rb"""\btable:number-(?:rows|columns)-repeated=["']([0-9]{1,12})["']""")


def survey_ods(archive: zipfile.ZipFile, name: str) -> Survey:
    survey, count = Survey(), 0
    for sheet in _SHEET.finditer(archive.read(_CONTENT)):
        for tag, rows, columns in _filled(sheet[2]) if _name(sheet) == name else ():
            count += len(rows) * len(columns)
            if count > limits.MAX_SHEET_CELLS:
                limits.check_sheet(name, rows.stop, max([columns.stop, *survey.columns]), count)
            padded = _PADDED.match(tag.string, tag.end())
            look = "0" * len(padded[1]) if padded else (PERCENT if b"percentage" in tag[2] else "")
            for row, column in product(rows, columns):
                survey.add(row, column, look)
    return survey


def cut_ods(archive: zipfile.ZipFile, name: str | None, end: tuple[int, int]) -> bytes:
    """The workbook with nothing in its other sheets, or past that row or column in this one."""

    def cut(sheet: re.Match[bytes]) -> bytes:
        if _name(sheet) != name:
            return sheet[1] + sheet[3]
        xml, parts, at = sheet[2], [sheet[1]], 0
        for tag, rows, columns in _filled(xml):
            if rows.start > end[0] or columns.start > end[1]:
                empty = b'<table:table-cell table:number-columns-repeated="%d"/>' % len(columns)
                parts += [xml[at : tag.start()], empty]
                closing = b"</table:%b>" % tag[1]
                at = (
                    tag.end()
                    if tag[2].endswith(b"/")
                    else xml.index(closing, tag.end()) + len(closing)
                )
        return b"".join([*parts, xml[at:], sheet[3]])

    return with_part(archive, _CONTENT, _SHEET.sub(cut, archive.read(_CONTENT)))


def _name(sheet: re.Match[bytes]) -> str:
    found = re.search(rb"""\btable:name=(["'])(.*?)\1""", sheet[1])
    return html.unescape(found[2].decode()) if found else ""


def _filled(xml: bytes) -> Iterator[tuple[re.Match[bytes], range, range]]:
    """The tag of each cell with a value, and the rows and columns over which it repeats."""
    rows, column = range(0), 0
    for tag in _TAG.finditer(xml):
        count = _repeats(tag[2]) if b"-repeated" in tag[2] else 1
        if tag[1] == b"table-row":
            rows, column = range(rows.stop, rows.stop + count), 0
            continue
        if b"office:" in tag[2]:
            yield tag, rows, range(column, column + count)
        column += count


def _repeats(attributes: bytes) -> int:
    found = _REPEATS.search(attributes)
    return int(found[1]) if found else 1
