"""A folder or a large file in DuckDB: Parquet in place, and anything else through the reader."""

import glob
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits
from dtcore.data.reading.grid import Grid
from dtcore.data.reading.layout import name_key
from dtcore.database.connection import Stored, Watch
from dtcore.database.drivers.duckdb import DuckDBConnection
from dtcore.database.folders import Folder, files_in
from dtcore.database.source import Source

_PLACES = ["file_index", "file_row_number"]


class FileConnection(DuckDBConnection):
    def __init__(
        self,
        source: Source,
        options: ReadOptions,
        watch: Watch | None = None,
        expected: Sequence[str] = (),
        known: Collection[str] | None = None,
    ) -> None:
        super().__init__(source, False, watch)
        path = Path(source.location)
        stats = [(file, file.stat()) for files in files_in(path) for file in files]
        self.version = hash(tuple((file, s.st_size, s.st_mtime_ns) for file, s in stats))
        how = replace(options, columns=(), skip_rows=()), tuple(expected)
        self.folder = _folder(path, *how, known if known is None else tuple(known), self.version)
        self.notes, self.guesses = tuple(self.folder.notes), self.folder.files[0].head.guesses
        self._is_in_place = self._can_read_in_place()

    def n_rows(self) -> int:
        return sum(file.n_rows for file in self.folder.files)

    def grids(self, doing: str) -> Iterator[Grid]:
        return super().grids(doing) if self.unreadable else self.folder.grids()

    def _can_read_in_place(self) -> bool:
        """Where DuckDB takes each type as the reader does. A large table loses nested ones."""
        files = self.folder.files
        if any(file.head.file_type != "parquet" for file in files) or {*_PLACES} & {
            *self.folder.headers
        }:
            return False
        kinds = [kind for file in files for kind in pq.read_schema(file.path).types]
        if any(map(types.is_nested, kinds)) and self.n_rows() <= limits.MAX_ROWS:
            return False
        return not any(types.is_duration(k) or isinstance(k, pa.BaseExtensionType) for k in kinds)

    def _connect(self) -> None:
        self._open(":memory:", read_only=False)

    def _fetch(self, sql: str) -> Generator[pa.Table, None, None]:
        if not self._is_in_place:  # a stream serves one query
            fields = [(f"c{j}", pa.string()) for j in range(len(self.folder.headers))]
            schema = pa.schema([*fields, ("line", pa.int64())])
            tables = (pa.table([*g.columns, g.lines], schema=schema) for g in self.folder.grids())
            batches = (batch for table in tables for batch in table.to_batches())
            stream = pa.RecordBatchReader.from_batches(schema, batches).__arrow_c_stream__()
            self._connection.register("read_rows", stream)
        yield from super()._fetch(sql)

    def _relation(self) -> str:
        if not self._is_in_place:
            return "read_rows"
        paths = (self.syntax.string(glob.escape(str(f.path.absolute()))) for f in self.folder.files)
        return (
            f"read_parquet([{', '.join(paths)}], union_by_name = true, hive_partitioning = false)"
        )

    def _describe(self) -> list[Stored]:
        headers, found = self.folder.headers, []
        own = {name_key(c.own_name): c for c in super()._describe()} if self._is_in_place else {}
        for j, (key, says) in enumerate(zip(headers, self.folder.declared, strict=True)):
            column = own.get(key, Stored(headers[key], "text", pa.string(), f"c{j}"))
            values = [file.partition(key) for file in self.folder.files]
            if self._is_in_place and any(value is not None for value in values):
                texts = ("NULL" if value is None else self.syntax.string(value) for value in values)
                cell = f"[{', '.join(texts)}][file_index::BIGINT + 1]"
                cell = f"COALESCE({cell}, {column.cell}::VARCHAR)" if key in own else cell
                column = Stored(headers[key], "text", pa.string(), cell)
            found.append(replace(column, own_name=headers[key], declared=says))
        return found

    def _places(self) -> list[str]:
        return _PLACES if self._is_in_place else ["line"]


@lru_cache(1)
def _folder(
    path: Path,
    options: ReadOptions,
    expected: tuple[str, ...],
    known: tuple[str, ...] | None,
    _: int,
) -> Folder:
    """Each piece of work has a connection of its own, and the files are surveyed only once."""
    return Folder(path, options, expected, known)
