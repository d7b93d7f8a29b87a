"""C4.5's and C5.0's .names file, which names and types the columns of the .data beside it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from dtcore.data.options import NO_HEADER, ReadOptions
from dtcore.data.reading.formats.csv_dialect import to_utf8
from dtcore.data.reading.formats.delimited import read_delimited
from dtcore.data.reading.grid import Declared, Grid
from dtcore.errors import UserError

_KINDS = {
    "continuous": Declared("numeric"),
    "ignore": Declared(role="aside"),
    "label": Declared("categorical", role="aside"),
    "date": Declared("date"),
    "timestamp": Declared("date"),
    "time": Declared("time"),
    "discrete": Declared("categorical"),
}
_ESCAPED = {mark: chr(0xE000 + i) for i, mark in enumerate(",:.|\\")}
_RESTORED = str.maketrans({code: mark for mark, code in _ESCAPED.items()})


@dataclass(frozen=True)
class _Names:
    header: list[str]
    declared: tuple[Declared, ...]


def read_with_names(
    text: bytes, encoding: str, options: ReadOptions, expected: Sequence[str], companion: bytes
) -> Grid:
    """The data as it would be read alone, if the names file does not fit it."""
    names = None
    with suppress(UserError):
        names = _parse(to_utf8(companion, options.encoding)[0].decode())
    note = "The names file is not in C4.5's form, and was not used."
    if names:
        rows = re.sub(
            rb"(?m)(?<!\\)\|.*|\.(?=[ \t]*(?:\||\r?$))", b"", text
        )  # comments, and full stops
        grid = read_delimited(
            rows, encoding, replace(options, header_row=options.header_row or NO_HEADER), ()
        )
        if (
            grid.header is None
            and [c[0].as_py().strip() for c in grid.columns[:-1]] == names.header[:-1]
        ):
            grid = read_delimited(
                rows, encoding, replace(options, header_row=int(grid.lines[0])), ()
            )
        if len(grid.columns) == len(names.header):
            notes = (*grid.notes, "The names file gave the columns their names and kinds.")
            return replace(grid, header=names.header, notes=notes).declaring(names.declared)
        note = (
            f"The names file has {len(names.header):,} columns and the data has "
            f"{len(grid.columns):,}, so it was not used."
        )
    grid = read_delimited(text, encoding, options, expected)
    return replace(grid, notes=(note, *grid.notes))


def _parse(text: str) -> _Names | None:
    """None for any other text: many a .names file only describes the data in prose."""
    text = re.sub(r"\\([,:.|\\])", lambda match: _ESCAPED[match[1]], text)
    text = re.sub(r"\|.*", "", text)
    entries = [e.strip() for e in re.split(r"\.(?=\s|$)|\n(?=[^\n,]*:)", text) if e.strip()]
    if len(entries) < 2 or not all(":" in entry for entry in entries[1:]):
        return None
    columns: dict[str, Declared] = {}
    for entry in entries[1:]:
        name, _, kind = entry.partition(":")
        name, values = _plain(name), _values(kind.strip().removeprefix("[ordered]"))
        word = re.sub(r" \d+$", "", " ".join(values)).lower()
        if name in ("attributes excluded", "attributes included"):
            aside = set(values) if "excluded" in name else set(columns) - set(values)
            columns |= {n: replace(columns[n], role="aside") for n in aside & set(columns)}
        elif kind.startswith("="):  # a formula, which has no column
            continue
        elif word in _KINDS:
            columns[name] = (
                replace(_KINDS[word], role="weight") if name == "case weight" else _KINDS[word]
            )
        elif len(values) > 1 or " " not in word:
            columns[name] = Declared("ordered" if "[ordered]" in kind else "categorical", values)
        else:
            return None
    classes = _values(entries[0].partition(":")[0])
    if len(classes) == 1 and classes[0] in columns:
        columns[classes[0]] = replace(columns[classes[0]], role="target")
    else:
        name = "outcome" if "class" in columns else "class"
        columns[name] = Declared("categorical", classes, role="target")
    return _Names(list(columns), tuple(columns.values()))


def _values(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_plain, text.split(",")))))


def _plain(text: str) -> str:
    return " ".join(text.split()).translate(_RESTORED)
