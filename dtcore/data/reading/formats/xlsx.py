"""Surveying a sheet of an .xlsx or .xlsb workbook."""

import re
import struct
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from xml.etree import ElementTree

from dtcore.data.reading.formats.survey import Survey, look, with_part

_CELL = rb"<(?:\w+:)?c\s"
_REFERENCE = rb"""[^>]*?\br=["']([A-Z]{1,3})([0-9]{1,9})["'][^>]*(?<!/)>(?!</)"""
_FILLED = re.compile(_CELL + _REFERENCE)
_BLOCK = 1 << 22
# The record types of .xlsb, from Microsoft's [MS-XLSB].
_ROW, _VALUES, _FORMAT, _STYLE, _SHEET, _CELL_STYLES = 0, range(2, 12), 44, 47, 156, 617


def survey_xlsx(archive: zipfile.ZipFile, name: str) -> Survey:
    xml, survey = _sheet_xml(archive, name)[1], Survey()
    start = 0
    while start < len(xml):  # in blocks, to bound the memory
        end = xml.find(b"row>", start + _BLOCK) % (len(xml) + 1)
        if found := _FILLED.findall(xml, start, end):
            letters, digits = map(Counter, zip(*found, strict=True))
            survey.columns.update({_column(text): count for text, count in letters.items()})
            survey.rows.update({int(text) - 1: count for text, count in digits.items()})
        start = end
    styles = ElementTree.fromstring(_part(archive, "xl/styles.xml")[1] or b"<none/>")
    formats = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = {int(form.get("numFmtId", -1)): form.get("formatCode", "") for form in formats}
    numbers = [int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf")]
    if looks := {b"%d" % i: own for i, n in enumerate(numbers) if (own := look(n, codes))}:
        styled = rb"""(?=[^>]*\bs=["'](%b)["'])""" % b"|".join(looks)
        for cell in re.finditer(_CELL + styled + _REFERENCE, xml):
            survey.shown[_column(cell[2])][looks[cell[1]]].add(int(cell[3]) - 1)
    return survey


def cut_xlsx(archive: zipfile.ZipFile, name: str, end: tuple[int, int]) -> bytes:
    """The workbook without the sheet's cells past that row or column."""

    def unless_past(cell: re.Match[bytes]) -> bytes:
        return b"" if int(cell[2]) - 1 > end[0] or _column(cell[1]) > end[1] else cell[0]

    path, xml = _sheet_xml(archive, name)
    whole_cell = re.compile(_CELL + _REFERENCE + rb".*?</(?:\w+:)?c>", re.DOTALL)
    return with_part(archive, path, whole_cell.sub(unless_past, xml))


def survey_xlsb(archive: zipfile.ZipFile, name: str) -> Survey:
    codes: dict[int, str] = {}
    numbers: list[int] = []
    for kind, content in _records(_part(archive, "xl/styles.bin")[1]):
        if kind == _FORMAT:
            codes[struct.unpack_from("<H", content)[0]] = _wide_text(content, 2)
        elif kind == _CELL_STYLES:
            numbers.clear()  # those before are named styles
        elif kind == _STYLE:
            numbers.append(struct.unpack_from("<H", content, 2)[0])
    looks = {i: look(number, codes) for i, number in enumerate(numbers)}
    links = {}
    for kind, content in _records(_part(archive, "xl/workbook.bin")[1]):
        if kind == _SHEET:
            link = _wide_text(content, 8)
            links[_wide_text(content, 12 + 2 * len(link))] = link
    survey, row = Survey(), 0
    for kind, content in _records(_linked(archive, "workbook.bin", links[name])[1]):
        if kind == _ROW:
            row = struct.unpack_from("<I", content)[0]
        elif kind in _VALUES:
            column, style = struct.unpack_from("<II", content)
            survey.add(row, column, looks.get(style & 0xFFFFFF, ""))
    return survey


def _sheet_xml(archive: zipfile.ZipFile, name: str) -> tuple[str, bytes]:
    sheets = ElementTree.fromstring(_part(archive, "xl/workbook.xml")[1]).iterfind(".//{*}sheet")
    about = {sheet.get("name"): sheet.attrib for sheet in sheets}[name]
    link = {key.rpartition("}")[2]: value for key, value in about.items()}["id"]
    path, xml = _linked(archive, "workbook.xml", link)
    is_numbered = not re.search(rb"<(?:\w+:)?c(?:>|\s(?!r=)(?![^>]*\br=))", xml)
    return path, xml if is_numbered else _numbered(xml)


def _numbered(xml: bytes) -> bytes:
    """A row or a cell need not say where it is, if it follows the one before."""
    row = column = 0

    def with_reference(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        given = re.search(rb"""\br=["']([A-Z]*)([0-9]+)""", tag[3])
        if tag[2] == b"row":
            row, column = int(given[2]) if given else row + 1, -1
            return tag[0]
        column = _column(given[1]) if given else column + 1
        return (
            tag[0] if given else b'%b r="%b%d"%b' % (tag[1], letters(column).encode(), row, tag[3])
        )

    return re.sub(rb"(<(?:\w+:)?(row|c))((?:\s[^>]*|/)?>)", with_reference, xml)


def _linked(archive: zipfile.ZipFile, book: str, link: str) -> tuple[str, bytes]:
    links = ElementTree.fromstring(_part(archive, f"xl/_rels/{book}.rels")[1])
    target = {item.get("Id"): item.get("Target", "") for item in links}[link]
    return _part(archive, "xl/" + target.lstrip("/").removeprefix("xl/"))


def _part(archive: zipfile.ZipFile, path: str) -> tuple[str, bytes]:
    """A part's name, which some programs write with other capitals or slashes, and its content."""
    names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    name = names.get(path.lower(), "")
    return name, archive.read(name) if name else b""


@cache
def _column(text: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(text))) - 1


def letters(column: int) -> str:
    """A for column 0, and AA for 26."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each starts with its type and its size, written in as many groups of 7 bits as they need."""
    at = 0
    while at < len(data):
        numbers = [0, 0]
        for which in (0, 1):
            for shift in (0, 7, 14, 21):
                numbers[which] |= (data[at] & 127) << shift
                at += 1
                if data[at - 1] < 128:
                    break
        yield numbers[0], data[at : at + numbers[1]]
        at += numbers[1]


def _wide_text(content: bytes, at: int) -> str:
    return content[at + 4 : at + 4 + 2 * struct.unpack_from("<I", content, at)[0]].decode(
        "utf-16-le"
    )
