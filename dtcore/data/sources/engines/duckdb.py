"""A DuckDB database."""

import tempfile
from collections.abc import Generator, Sequence

import duckdb
import pyarrow as pa

from dtcore.data.sources.engine import BATCH_ROWS, Engine

_MEMORY = "1GB"  # beyond it, DuckDB spills to a temporary folder
_WHOLE = ("tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger")
_AS_THEY_ARE = {
    **dict.fromkeys(_WHOLE, pa.int64()),
    "ubigint": pa.uint64(),
    "hugeint": pa.decimal128(38),
    "decimal": pa.decimal128(38),
    "float": pa.float32(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}
_UNREADABLE = ("blob", "list", "array", "struct", "map", "union", "geometry", "variant")


class DuckDBEngine(Engine):
    title = "DuckDB"
    dialect = "duckdb"
    errors = (duckdb.Error, OSError)

    def _connect(self) -> None:
        self._open(self.source.location, read_only=not self.writes)

    def _open(self, path: str, read_only: bool) -> None:
        self._spill = tempfile.TemporaryDirectory(prefix="dtcore-")
        # Left to itself, it downloads the extensions that a query asks for.
        self._connection = duckdb.connect(path, read_only, {"autoinstall_known_extensions": False})
        for setting in (
            f"memory_limit = '{_MEMORY}'",
            "enable_external_file_cache = false",
            "enable_progress_bar = true",
            "enable_progress_bar_print = false",
            "TimeZone = 'UTC'",
        ):
            self._connection.execute(f"SET {setting}")
        self._connection.execute("SET temp_directory = ?", [self._spill.name])

    def _disconnect(self) -> None:
        with self._spill:
            self._connection.close()

    def _interrupt(self) -> None:
        self._connection.interrupt()

    def _progress(self) -> float | None:
        percent = self._connection.query_progress() if hasattr(self, "_connection") else -1
        return percent / 100 if percent > 0 else None

    def _fetch(self, sql: str) -> Generator[pa.Table, None, None]:
        for batch in self._connection.sql(sql).to_arrow_reader(BATCH_ROWS):
            yield pa.Table.from_batches([batch])

    def _execute(self, sql: str) -> None:
        self._connection.execute(sql)

    def _describe(self) -> list[tuple[str, str, pa.DataType | None, str]]:
        result = self._connection.sql(f"SELECT * FROM {self.relation} LIMIT 0")
        return [
            (name, str(kind), *_read_as(kind, self.syntax.name(name)))
            for name, kind in zip(result.columns, result.types, strict=True)
        ]

    def _tables(self) -> list[str]:
        return [name for (name,) in self._connection.execute("SHOW TABLES").fetchall()]

    def _places(self) -> list[str]:
        names = self._connection.sql(f"SELECT * FROM {self.relation} LIMIT 0").columns
        return [] if "rowid" in map(str.lower, names) else ["rowid"]

    def hashed(self, cells: Sequence[str]) -> str:
        return f"hash(hash({', '.join(cells)}))"  # the inner one only combines its arguments'

    def _explain(self, error: BaseException) -> str:
        if "lock on file" in str(error):
            return "Another program has this DuckDB database open for writing. Close it there."
        if "not a valid DuckDB" in str(error):
            return f"{self.source.location} is not a DuckDB database."
        return ""


def _read_as(kind: duckdb.sqltypes.DuckDBPyType, cell: str) -> tuple[pa.DataType | None, str]:
    if kind.id in _AS_THEY_ARE:
        return _AS_THEY_ARE[kind.id], cell
    if kind.id == "timestamp with time zone":
        return pa.timestamp("us"), f"make_timestamp(epoch_us({cell}))"
    if kind.id.startswith("timestamp"):
        return pa.timestamp("us"), f"CAST({cell} AS TIMESTAMP)"
    if str(kind) == "VARCHAR[]":
        return pa.string(), f"array_to_string({cell}, '; ')"  # as ticked answers are written
    if kind.id in _UNREADABLE:
        return None, cell
    return pa.string(), f'CAST({cell} AS VARCHAR) COLLATE "C"'
