"""A folder's files, or one large file, as one table. Each means what it would alone."""

import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dtcore.data.column_format import ColumnFormat
from dtcore.data.options import ReadOptions
from dtcore.data.read import companion_bytes, file_bytes
from dtcore.data.reading import conventions, parts
from dtcore.data.reading.cells import is_blank
from dtcore.data.reading.files import COMPANIONS, is_table, read_grid
from dtcore.data.reading.formats.parquet import parquet_parts
from dtcore.data.reading.grid import Declared, Grid, NoRows
from dtcore.data.reading.layout import column_names, name_key
from dtcore.errors import UserError
from dtcore.formatting import free_name, listed

_TABLE_FORMATS = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie"}
_MOST_BYTES_KEPT = 1 << 28
_MOST_NOTES = 10
_HEAD_ROWS = 20_000


@dataclass
class File:
    """`places` has the position of each of its columns, by its name's key.

    `partitions` are its folders such as year=2025. It is rewritten by its own `formats`, where
    other files write those columns in another way.
    """

    path: Path
    name: str
    head: Grid
    n_rows: int
    places: dict[str, int]
    partitions: dict[str, str]
    kept: list[Grid] | None
    formats: dict[str, ColumnFormat] = field(default_factory=dict)

    def partition(self, key: str) -> str | None:
        """A column of the file's own goes before a folder's name."""
        values = {name_key(name): value for name, value in self.partitions.items()}
        return None if key in self.places else values.get(key)


def files_in(path: Path) -> tuple[list[Path], list[Path]]:
    """The tables at any depth, by name, and the other files."""
    if not path.is_dir():
        return [path], []
    for title, mark in _TABLE_FORMATS.items():
        if any(path.rglob(mark)):
            raise UserError(
                f"{path} holds a table in the {title} format, whose files keep changed and deleted "
                "rows too. Read it through Spark, or export it as Parquet."
            )
    tables, others = list[Path](), list[Path]()
    for file in filter(Path.is_file, sorted(path.rglob("*"))):
        is_hidden = any(part.startswith((".", "_")) for part in file.relative_to(path).parts)
        is_bare_parquet = not file.suffix and parts.is_parquet(file)  # as Hive and Athena write
        if (is_table(file) or is_bare_parquet) and not is_hidden:
            tables.append(file)
        elif file.stat().st_size and file.suffix.lower() not in (*COMPANIONS, ".crc"):
            others.append(file)
    return tables, others


class Folder:
    """`expected` and `known` are a model's columns and categories, as `read_grid` takes them."""

    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        expected: Sequence[str],
        known: Collection[str] | None,
    ) -> None:
        self.path, self._options, self._expected, self._known = path, options, expected, known
        tables, others = files_in(path)
        self.notes, self._room = list[str](), _MOST_BYTES_KEPT
        self._by_header = dict[bytes, ReadOptions]()
        self.files = list(filter(None, map(self._survey, tables)))
        if not self.files:
            what = f"There are no rows in {path.name}" if tables else f"{path} holds no table"
            raise UserError(f"{what}.")
        if len(self.notes) > _MOST_NOTES:
            self.notes[_MOST_NOTES:] = [
                f"There are {len(self.notes) - _MOST_NOTES} more such notes."
            ]
        if others:
            names = [str(file.relative_to(path)) for file in sorted(others, key=is_table)[::-1]]
            self.notes.append(f"Skipped {listed(names, 10)}: hidden, or no table by its name.")
        self.headers = self._headers()
        self._reconcile()
        self.declared = tuple(map(self._declared, self.headers))

    def grids(self) -> Iterator[Grid]:
        """With the same columns, and the rows numbered through."""
        done = 0
        for file in self.files:
            for grid in file.kept or self._read(file.path):
                lines = done + 1 + np.arange(len(grid.lines))
                kept = (
                    dict(zip(grid.lines.tolist(), lines.tolist(), strict=True))
                    if grid.skipped
                    else {}
                )
                yield Grid(
                    "files",
                    list(self.headers.values()),
                    [self._column(file, grid, key) for key in self.headers],
                    lines,
                    self.files[0].head.guesses,
                    declared=self.declared,
                    skipped=tuple(
                        replace(r, line=kept[r.line]) for r in grid.skipped if r.line in kept
                    ),
                )
                done += len(lines)

    def _read(self, path: Path) -> Iterator[Grid]:
        if parts.is_parquet(path):
            yield from parquet_parts(path, self._options.metadata)
        elif parts.is_past_limits(path):
            yield from parts.large_text_parts(path, self._options, self._expected, self._known)
        else:
            yield self._read_whole(path)

    def _read_whole(self, path: Path) -> Grid:
        """A first line that was another file's header is this one's too, which spares guessing."""
        data = file_bytes(path)
        first = data[: data.find(b"\n")]
        options = self._by_header.get(first, self._options)
        grid = read_grid(data, options, self._expected, companion_bytes(path), self._known)
        mark, names = grid.guesses.delimiter, first.removeprefix(BOM_UTF8).translate(None, b'"\r')
        if mark and grid.header and not grid.notes and names == mark.join(grid.header).encode():
            self._by_header[first] = replace(self._options, delimiter=mark, header_row=1)
        return grid

    def _survey(self, path: Path) -> File | None:
        """It reads a text file to its end, so that any fault shows now."""
        within = path.relative_to(self.path) if self.path.is_dir() else Path(path.name)
        notes: dict[str, None] = {}
        head, kept, n_rows = None, list[Grid](), 0
        try:
            with suppress(NoRows):  # as an empty month or partition leaves
                for grid in self._read(path):
                    head, n_rows = head or _head(grid), n_rows + len(grid.lines)
                    notes |= dict.fromkeys(grid.notes)
                    self._room -= sum(column.get_total_buffer_size() for column in grid.columns)
                    kept = [*kept, grid] if self._room > 0 else []
                    if grid.file_type == "parquet":
                        n_rows, kept = pq.read_metadata(path).num_rows, []
                        break
        except UserError as error:
            raise UserError(f"{within}: {error}") from None
        self.notes += [f"{within}: {note}" for note in (notes if head else ["It has no rows."])]
        if head is None:
            return None
        pairs = (unquote(part).partition("=") for part in within.parent.parts if "=" in part)
        partitions = {k: re.sub("^__HIVE_DEFAULT_PARTITION__$", "", v) for k, _, v in pairs}
        return File(path, str(within), head, n_rows, _places(head), partitions, kept)

    def _headers(self) -> dict[str, str]:
        """By their keys. A file may lack some of the widest one's columns, but have no others."""

        def own(file: File) -> dict[str, str]:
            header = file.head.header or [""] * len(file.head.columns)
            names = column_names(header)[0]
            named = {
                k: header[j] if name_key(header[j]) == k else names[j]
                for k, j in file.places.items()
            }
            return {name_key(name): name for name in file.partitions} | named

        owns = [(file, own(file)) for file in self.files]
        widest, most = max(owns, key=lambda pair: len(pair[1]))
        headers = {key: most[key] for key in (*widest.places, *most)}
        for file, named in owns:
            if extra := [name for key, name in named.items() if key not in headers]:
                raise UserError(
                    f"{file.name} has other columns than {widest.name}: {listed(extra)}. "
                    "Keep one table in a folder."
                )
        for key, name in headers.items():
            if lacking := [file.name for file, named in owns if key not in named]:
                self.notes.append(f"{name} is missing in all rows of {listed(lacking)}.")
        return headers

    def _reconcile(self) -> None:
        """Where files differ in their decimal mark or date order, each keeps its own."""
        heads = [file.head for file in self.files]
        if len(heads) == 1 or not any(map(conventions.may_depend_on_them, heads)):
            return
        found = [conventions.of_columns(head, self._options) for head in heads]
        for key, name in self.headers.items():
            pairs = zip(self.files, found, strict=True)
            own = {file.name: ways[file.places[key]] for file, ways in pairs if key in file.places}
            if len({one.way for one in own.values()} - {None}) < 2:
                continue
            if unsure := [file for file, one in own.items() if one.is_guessed]:
                raise conventions.two_ways(f"{name} in {listed(unsure)}", own[unsure[0]].format)
            self.notes.append(f"The files write {name} in different ways. Each is read by its own.")
            for file in self.files:
                file.formats |= {key: own[file.name].format} if file.name in own else {}

    def _declared(self, key: str) -> Declared:
        if rewritten := [file.formats[key] for file in self.files if key in file.formats]:
            return Declared("date") if rewritten[0].kind == "date" else Declared(stored=True)
        first, *others = [
            file.head.declared[file.places[key]] if file.head.declared else Declared()
            for file in self.files
            if key in file.places
        ] or [Declared()]
        if any(replace(other, levels=first.levels) != first for other in others):
            return Declared()
        return replace(first, levels=tuple({v: 0 for own in (first, *others) for v in own.levels}))

    def _column(self, file: File, grid: Grid, key: str) -> pa.ChunkedArray:
        if key not in file.places:
            return pa.chunked_array([pa.repeat(file.partition(key) or "", len(grid.lines))])
        column = grid.columns[file.places[key]]
        return conventions.plainly(column, file.formats[key]) if key in file.formats else column


def _head(grid: Grid) -> Grid:
    """A copy of its first rows, which does not hold on to the others."""
    rows = np.arange(min(len(grid.lines), _HEAD_ROWS))
    return replace(grid, columns=[c.take(rows) for c in grid.columns], lines=grid.lines[rows])


def _places(head: Grid) -> dict[str, int]:
    """Without a margin, or pandas' unnamed index."""
    header, places = head.header or [""] * len(head.columns), dict[str, int]()
    for j, name in enumerate(column_names(header)[0]):
        is_index = bool(head.declared) and head.declared[j].role == "index"
        if name_key(header[j]) or not (is_index or is_blank(head.columns[j])):
            places[free_name(name_key(name), places.__contains__)] = j
    return places
