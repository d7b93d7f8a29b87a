"""Weka's ARFF, dense or sparse, to a grid with its declared types and order."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dtcore.arrays import Ints
from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits, numbers
from dtcore.data.reading.cells import Cells, among
from dtcore.data.reading.formats.java_dates import EPOCH, DatePattern
from dtcore.data.reading.grid import Declared, Grid, NoRows, Row, to_columns
from dtcore.errors import UserError
from dtcore.formatting import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NO_WEIGHT = "1"


@dataclass(frozen=True)
class _Attribute:
    name: str
    declared: Declared
    dates: DatePattern | None = None


def is_arff(text: bytes) -> bool:
    for line in io.TextIOWrapper(io.BytesIO(text), "utf-8"):
        if line.strip() and not line.lstrip().startswith("%"):
            return line.lstrip().lower().startswith(("@relation", "@attribute"))
    return False


def read_arff(text: bytes, encoding: str, metadata: bool) -> Grid:
    """`text` is UTF-8."""
    statements = _statements(text)
    attributes = []
    for line, tokens in statements:
        keyword = tokens[0].lower()
        if keyword == "@data":
            break
        if keyword == "@attribute":
            attributes.append(_attribute(line, tokens, metadata))
        elif keyword != "@relation":
            raise UserError(f"Line {line} should be an @attribute, or the @data before the rows.")
    if not attributes:
        raise UserError("The ARFF file declares no @attribute.")
    limits.check_shape(sum(1 for _ in re.finditer(rb"(?m)^[ \t]*[^\s%@]", text)), len(attributes))
    zeros = [_zero(attribute.declared) for attribute in attributes]
    columns, lines = to_columns((_row(*item, zeros) for item in statements), len(zeros) + 1)
    if not len(lines):
        raise NoRows
    if (numbers.parse(columns[-1].unique(), ".") != 1).any():
        name = "row weight" if any(a.name == "weight" for a in attributes) else "weight"
        attributes.append(_Attribute(name, Declared("numeric", stored=True, role="weight")))
    columns = [_checked(*pair, lines) for pair in zip(attributes, columns, strict=False)]
    names = [attribute.name for attribute in attributes]
    declared = tuple(attribute.declared for attribute in attributes)
    return Grid("arff", names, columns, lines, ReadOptions(encoding=encoding), declared=declared)


def _zero(declared: Declared) -> str:
    """What a sparse row means by leaving a value out. It is never a missing value."""
    return EPOCH if declared.kind in ("date", "time") else (*declared.levels, "0")[0]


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


def _attribute(line: int, tokens: list[str], metadata: bool) -> _Attribute:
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
        if len(tokens) == 3:
            return _Attribute(name, Declared("date"))
        dates = DatePattern(
            _value(tokens[3]) if len(tokens) == 4 else " ".join(tokens[3:]), metadata
        )
        return _Attribute(name, Declared("time" if dates.is_time else "date"), dates)
    raise UserError(
        f"Line {line} gives {name} the type {quoted(' '.join(tokens[2:]))}. "
        "Use numeric, string, date or a list of values in { }."
    )


def _row(line: int, tokens: list[str], zeros: list[str]) -> Row:
    """`zeros` are the values that a sparse row leaves out. The row's weight comes last."""
    weight = _NO_WEIGHT
    if tokens[-1] == "}" and "{" in tokens[1:]:
        weight = tokens[-2]
        if tokens[-3] != "{" or not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", weight):
            raise UserError(f"Line {line} must end with a weight of 0 or more, such as {{2.5}}.")
        tokens = tokens[:-4] if tokens[-4:-3] == [","] else tokens[:-3]
    if tokens[:1] != ["{"]:
        cells = _values(tokens)
        if len(cells) == len(zeros) + 1 and tokens[-1] == ",":
            cells.pop()
        if len(cells) != len(zeros):
            raise UserError(
                f"Line {line} has {len(cells):,} values where {len(zeros):,} are declared."
            )
        return Row(line, [*cells, weight])
    cells = zeros.copy()
    items = [token for token in tokens[1:-1] if token != ","]
    positions = items[::2]
    is_valid = all(re.fullmatch("[0-9]{1,9}", j) and int(j) < len(cells) for j in positions)
    if len(items) % 2 or tokens[-1] != "}" or not is_valid:
        raise UserError(f"Line {line} is not a sparse row of the form {{position value, ...}}.")
    for position, token in zip(positions, items[1::2], strict=True):
        cells[int(position)] = _value(token)
    return Row(line, [*cells, weight])


def _checked(attribute: _Attribute, column: pa.ChunkedArray, lines: Ints) -> pa.ChunkedArray:
    """The column, with dates in ISO form. A value that its declaration rules out is an error."""
    cells, declared = Cells.of(column), attribute.declared
    wrong = np.zeros(len(cells.texts), bool)
    if declared.levels:
        wrong = ~among(cells.texts, declared.levels)
    elif declared.kind == "numeric":
        wrong = np.isnan(numbers.parse(cells.texts, ".", strict=True))
    elif attribute.dates:
        texts = pa.array([attribute.dates.iso(text) for text in cells.texts.to_pylist()])
        wrong, column = among(texts, [""]), pa.chunked_array([texts.take(cells.codes)])
    wrong &= ~among(cells.texts, ["", "NaN"])
    if wrong.any():
        row, text = cells.first(wrong)
        raise UserError(
            f"Line {lines[row]} has {quoted(text)} for {attribute.name}, "
            "which its @attribute line does not allow."
        )
    return column
