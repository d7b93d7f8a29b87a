"""A DuckDB database."""

import atexit
import secrets
import tempfile
from collections.abc import Generator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.database.connection import BATCH_ROWS, Connection, Named, Stored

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


class DuckDBConnection(Connection):
    title = "DuckDB"
    dialect = "duckdb"
    keeps_order = True
    errors = (duckdb.Error, OSError)

    def _connect(self) -> None:
        self._open(self.source.location, read_only=not self.writes)

    def _open(self, path: str, read_only: bool) -> None:
        # Connections to one file share their settings, and so the folder that they spill to.
        own = secrets.token_hex(8) if path == ":memory:" else str(hash(Path(path).resolve()))
        settings: dict[str, Any] = {
            "temp_directory": str(_private_folder() / own),
            "autoinstall_known_extensions": False,  # or it downloads those that a query asks for
        }
        self._connection = duckdb.connect(path, read_only, settings)
        for setting in (
            f"memory_limit = '{_MEMORY}'",
            "enable_external_file_cache = false",
            "enable_progress_bar = true",
            "enable_progress_bar_print = false",
            "TimeZone = 'UTC'",
        ):
            self._connection.execute(f"SET {setting}")

    def _disconnect(self) -> None:
        self._connection.close()

    def _interrupt(self) -> None:
        self._connection.interrupt()

    def _progress(self) -> float | None:
        percent = self._connection.query_progress() if hasattr(self, "_connection") else -1
        return percent / 100 if percent > 0 else None

    def _fetch(self, sql: str) -> Generator[pa.Table, None, None]:
        for batch in self._connection.sql(sql).to_arrow_reader(BATCH_ROWS):
            yield pa.table(list(map(_with_infinity, batch.columns)), batch.schema.names)

    def _execute(self, sql: str) -> None:
        self._connection.execute(sql)

    def _describe(self) -> list[Stored]:
        result = self._connection.sql(f"SELECT * FROM {self.relation} LIMIT 0")
        return [
            Stored(name, str(kind), *_read_as(kind, self.syntax.name(name)))
            for name, kind in zip(result.columns, result.types, strict=True)
        ]

    def _tables(self) -> list[Named]:
        listing = "SELECT table_schema, table_name FROM information_schema.tables"
        found = self._connection.execute(listing).fetchall()
        return [(name,) if schema == "main" else (schema, name) for schema, name in found]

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


@cache
def _private_folder() -> Path:
    """DuckDB makes a folder in it when it spills, and removes that when it closes."""
    folder = tempfile.TemporaryDirectory(prefix="dtcore-")
    atexit.register(folder.cleanup)
    return Path(folder.name)


def _with_infinity(column: pa.Array) -> pa.Array:
    """Arrow has no infinite moment, and gets the largest integer. Such a column comes as text."""
    if not (pa.types.is_date32(column.type) or pa.types.is_timestamp(column.type)):
        return column
    counts = column.view(pa.int32() if pa.types.is_date32(column.type) else pa.int64())
    is_infinite = pc.equal(pc.abs(counts), 2 ** (column.type.bit_width - 1) - 1)
    if not pc.any(is_infinite).as_py():
        return column
    words = pc.if_else(pc.less(counts, 0), "-infinity", "infinity")
    return pc.if_else(is_infinite, words, pc.if_else(is_infinite, None, column).cast(pa.string()))


def _read_as(kind: duckdb.sqltypes.DuckDBPyType, cell: str) -> tuple[pa.DataType | None, str]:
    if kind.id in _AS_THEY_ARE:
        return _AS_THEY_ARE[kind.id], cell
    if kind.id == "timestamp with time zone":
        moment = f"COALESCE(make_timestamp(epoch_us({cell})), CAST({cell} AS TIMESTAMP))"
        return pa.timestamp("us"), moment  # the cast is slow, and only infinity comes to it
    if kind.id.startswith("timestamp"):
        return pa.timestamp("us"), f"CAST({cell} AS TIMESTAMP)"
    if kind.id == "interval":  # in hours, where its own text may have months
        return pa.string(), f"CAST(to_microseconds(CAST(epoch({cell}) * 1e6 AS BIGINT)) AS VARCHAR)"
    if str(kind) == "VARCHAR[]":
        return pa.string(), f"array_to_string({cell}, '; ')"  # as ticked answers are written
    if kind.id in _UNREADABLE:
        return None, cell
    return pa.string(), f'CAST({cell} AS VARCHAR) COLLATE "C"'
