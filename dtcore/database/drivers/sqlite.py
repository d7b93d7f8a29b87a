"""An SQLite database, in which each cell has a type of its own."""

import hashlib
import re
import sqlite3
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

import pyarrow as pa

from dtcore.database.connection import Connection, Named, Stored, column_of

_CELLS_IN_A_BATCH = 500_000
_ROWS_TO_JUDGE = 1_000
_MOST_ARGUMENTS = 100


class SQLiteConnection(Connection):
    title = "SQLite"
    dialect = "sqlite"
    errors = (sqlite3.Error, RuntimeError)
    double = "REAL"
    keeps_order = True

    def _connect(self) -> None:
        address = uri_of(Path(self.source.location).absolute())
        self._connection = sqlite3.connect(
            f"{address}?mode={'rw' if self.writes else 'ro'}", uri=True, isolation_level=None
        )
        self._connection.text_factory = lambda text: text.decode(errors="replace")
        self._connection.create_function("dtcore_hash", -1, _hash, deterministic=True)
        self._connection.execute("SELECT COUNT(*) FROM sqlite_master")

    def _disconnect(self) -> None:
        self._connection.close()

    def _interrupt(self) -> None:
        self._connection.interrupt()

    def _fetch(self, sql: str) -> Generator[pa.Table, None, None]:
        with closing(self._connection.execute(sql)) as cursor:
            names = [name for name, *_ in cursor.description]
            while rows := cursor.fetchmany(_CELLS_IN_A_BATCH // len(names)):
                yield pa.table(list(map(column_of, zip(*rows, strict=True))), names=names)

    def _execute(self, sql: str) -> None:
        self._connection.execute(sql)

    def _describe(self) -> list[Stored]:
        cursor = self._connection.execute(f"SELECT * FROM {self.relation} LIMIT {_ROWS_TO_JUDGE}")
        rows, names = cursor.fetchall(), [name for name, *_ in cursor.description]
        return [
            Stored(name, "BLOB", None, "NULL")
            if any(isinstance(row[j], bytes) for row in rows)
            else Stored(name, "any", pa.null(), f"{self.syntax.name(name)} COLLATE BINARY")
            for j, name in enumerate(names)
        ]

    def _tables(self, kinds: str = "'table', 'view'") -> list[Named]:
        listing = f"SELECT name FROM sqlite_master WHERE type IN ({kinds})"
        return [row for row in self._connection.execute(listing) if row[0][:7] != "sqlite_"]

    def _places(self) -> list[str]:
        views = (self._sql_for(view).lower() for view in self._tables("'view'"))
        return [] if self.relation.lower().endswith(tuple(views)) else ["_rowid_"]

    def hashed(self, cells: Sequence[str]) -> str:
        starts = range(0, len(cells), _MOST_ARGUMENTS)
        parts = [f"dtcore_hash({', '.join(cells[i : i + _MOST_ARGUMENTS])})" for i in starts]
        return self.hashed(parts) if parts[1:] else parts[0]

    def _explain(self, error: BaseException) -> str:
        if "not a database" in str(error):
            return f"{self.source.location} is not an SQLite database."
        if getattr(error, "sqlite_errorname", "") == "SQLITE_READONLY_ROLLBACK":
            return (
                "A program was stopped while it wrote to this SQLite database. Open it once with "
                "a program that may write to it, such as sqlite3, which undoes that write."
            )
        if "is locked" in str(error):
            return "Another program is writing to this SQLite database. Try again when it is done."
        return ""


def uri_of(path: PurePath) -> str:
    """SQLite takes no host, so that of a Windows share is part of the path."""
    return "file://" + quote(re.sub("^(?!/)", "/", path.as_posix()), "/:")


def _hash(*cells: Any) -> int:
    digest = hashlib.blake2b(repr(cells).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
