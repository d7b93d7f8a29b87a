"""Weka's ARFF, dense or sparse, to a grid with its declared types and order."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa

from dtcore.arrays import Ints
from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits, numbers
from dtcore.data.reading.cells import Cells, among
from dtcore.data.reading.grid import Declared, Grid, Row, to_columns
from dtcore.errors import UserError
from dtcore.formatting import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d"},
    **{"d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S"},
    **{"SSS": "%f", "a": "%p", "Z": "%z", "XXX": "%z", "X": "%z", "EEE": "%a"},
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    declared: Declared
    date_format: str = ""


def is_arff(text: bytes) -> bool:
    for line in io.TextIOWrapper(io.BytesIO(text), "utf-8"):
        if line.strip() and not line.lstrip().startswith("%"):
            return line.lstrip().lower().startswith(("@relation", "@attribute"))
    return False


def read_arff(text: bytes, encoding: str) -> Grid:
    """`text` is UTF-8."""
    statements = _statements(text)
    attributes = []
    for line, tokens in statements:
        keyword = tokens[0].lower()
        if keyword == "@data":
            break
        if keyword == "@attribute":
            attributes.append(_attribute(line, tokens))
        elif keyword != "@relation":
            raise UserError(f"Line {line} should be an @attribute, or the @data before the rows.")
    if not attributes:
        raise UserError("The ARFF file declares no @attribute.")
    limits.check_shape(0, len(attributes))
    zeros = [(*attribute.declared.levels, "0")[0] for attribute in attributes]
    columns, lines = to_columns((_row(*item, zeros) for item in statements), len(attributes))
    if not len(lines):
        raise UserError("The file has column names but no rows of data.")
    columns = [_checked(*pair, lines) for pair in zip(attributes, columns, strict=True)]
    names = [attribute.name for attribute in attributes]
    declared = tuple(attribute.declared for attribute in attributes)
    return Grid("arff", names, columns, lines, ReadOptions(encoding=encoding), declared=declared)


def _statements(text: bytes) -> Iterator[tuple[int, list[str]]]:
    for line, content in enumerate(io.TextIOWrapper(io.BytesIO(text), "utf-8"), 1):
        tokens = _TOKEN.findall(content)
        if tokens and tokens[-1].startswith("%"):
            tokens.pop()
        if tokens:
            yield line, tokens


def _value(token: str) -> str:
    if token[0] in "'\"" and len(token) > 1 and token[-1] == token[0]:
        return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
    return "" if token == "?" else token


def _values(tokens: list[str]) -> list[str]:
    """Commas part the values. Without any, spaces do."""
    if "," not in tokens:
        return [_value(token) for token in tokens]
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            groups.append([])
        else:
            groups[-1].append(_value(token))
    return [" ".join(group) for group in groups]


def _attribute(line: int, tokens: list[str]) -> _Attribute:
    if len(tokens) < 3:
        raise UserError(f"The @attribute on line {line} needs a name and a type.")
    name, kind = _value(tokens[1]), tokens[2].lower()
    if kind == "{" and tokens[-1] == "}":
        levels = dict.fromkeys(level.strip() for level in _values(tokens[3:-1]) if level.strip())
        return _Attribute(name, Declared("categorical", tuple(levels)))
    if kind.startswith(("numeric", "real", "integer")):
        return _Attribute(name, Declared("numeric", stored=True))
    if kind == "string":
        return _Attribute(name, Declared("categorical"))
    if kind == "date":
        pattern = re.sub(
            r"'([^']*)'|([A-Za-z])\2*",
            lambda match: _JAVA_FIELDS.get(match[0], match[1] or match[0]),
            _value(tokens[3]) if len(tokens) > 3 else "",
        )
        return _Attribute(name, Declared("date"), pattern)
    raise UserError(
        f"Line {line} gives {name} the type {quoted(' '.join(tokens[2:]))}. "
        "Use numeric, string, date or a list of values in { }."
    )


def _row(line: int, tokens: list[str], zeros: list[str]) -> Row:
    """`zeros` are the values that a sparse row leaves out."""
    if tokens[-1] == "}" and "{" in tokens[1:]:
        if tokens[-2] not in ("1", "1.0"):
            raise UserError(f"Line {line} gives its row a weight, and weights are not supported.")
        tokens = tokens[:-4] if tokens[-4:-3] == [","] else tokens[:-3]
    if tokens[:1] != ["{"]:
        cells = _values(tokens)
        if len(cells) == len(zeros) + 1 and tokens[-1] == ",":
            cells.pop()
        if len(cells) != len(zeros):
            raise UserError(
                f"Line {line} has {len(cells):,} values where {len(zeros):,} are declared."
            )
        return Row(line, cells)
    cells = zeros.copy()
    items = [token for token in tokens[1:-1] if token != ","]
    positions = items[::2]
    is_valid = all(re.fullmatch("[0-9]{1,9}", j) and int(j) < len(cells) for j in positions)
    if len(items) % 2 or tokens[-1] != "}" or not is_valid:
        raise UserError(f"Line {line} is not a sparse row of the form {{position value, ...}}.")
    for position, token in zip(positions, items[1::2], strict=True):
        cells[int(position)] = _value(token)
    return Row(line, cells)


def _checked(attribute: _Attribute, column: pa.ChunkedArray, lines: Ints) -> pa.ChunkedArray:
    """The column, with dates in ISO form. A value that its declaration rules out is an error."""
    cells, declared = Cells.of(column), attribute.declared
    wrong = np.zeros(len(cells.texts), bool)
    if declared.levels:
        wrong = ~among(cells.texts, declared.levels)
    elif declared.kind == "numeric":
        wrong = np.isnan(numbers.parse(cells.texts, ".", strict=True))
    elif attribute.date_format:
        texts = pa.array([_iso(text, attribute.date_format) for text in cells.texts.to_pylist()])
        wrong, column = among(texts, [""]), pa.chunked_array([texts.take(cells.codes)])
    wrong &= ~among(cells.texts, ["", "NaN"])
    if wrong.any():
        row, text = cells.first(wrong)
        raise UserError(
            f"Line {lines[row]} has {quoted(text)} for {attribute.name}, "
            "which its @attribute line does not allow."
        )
    return column


def _iso(text: str, pattern: str) -> str:
    try:
        return datetime.strptime(text, pattern).isoformat(" ").removesuffix(" 00:00:00")
    except (ValueError, re.error):
        return ""
