"""A PostgreSQL server, through psycopg."""

from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import psycopg
import pyarrow as pa
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.numeric import FloatLoader

from dtcore.data.sources.engine import Engine
from dtcore.errors import UserError

_CELLS_IN_A_BATCH = 500_000
_ROWS_IN_A_MESSAGE = 5_000
_TYPES = {
    **dict.fromkeys(("int2", "int4", "int8"), pa.int64()),
    **dict.fromkeys(("float8", "numeric"), pa.float64()),
    **dict.fromkeys(("timestamp", "timestamptz"), pa.timestamp("us")),
    "float4": pa.float32(),
    "bool": pa.bool_(),
    "date": pa.date32(),
}
_UNREADABLE = ("bytea", "json", "jsonb", "xml", "geometry", "geography", "hstore", "tsvector")
_SETTINGS = {
    "TimeZone": "UTC",
    "DateStyle": "ISO",
    "extra_float_digits": "3",
    "standard_conforming_strings": "on",
    "synchronize_seqscans": "off",  # or a table's rows can begin anywhere
    "jit": "off",  # it takes longer over a tree than the query does
}


class PostgresEngine(Engine):
    title = "PostgreSQL"
    dialect = "postgres"
    errors = (psycopg.Error,)
    double = "DOUBLE PRECISION"

    def _connect(self) -> None:
        try:
            given: dict[str, Any] = conninfo_to_dict(self.source.location)
        except psycopg.Error:  # its words would quote the address
            given = {"host": "@"}
        if "@" in "".join(given.get(part, "") for part in ("host", "port", "dbname")):
            raise UserError(
                "That is no PostgreSQL address. Write postgresql://user:password@host:5432/db, "
                "with %40 for an @ in the password, %2F for a / and %25 for a %."
            )
        given = {"connect_timeout": 10, "keepalives_idle": 30, "client_encoding": "utf8", **given}
        self._connection = psycopg.connect(make_conninfo(**given), autocommit=True)
        self._connection.adapters.register_loader("numeric", FloatLoader)
        only_reads = {"default_transaction_read_only": "off" if self.writes else "on"}
        for name, value in (_SETTINGS | only_reads).items():
            self._connection.execute("SELECT set_config(%s, %s, false)", (name, value))

    def _disconnect(self) -> None:
        self._connection.close()

    def _interrupt(self) -> None:
        self._connection.cancel_safe()

    def _fetch(self, sql: str) -> Generator[pa.Table, None, None]:
        cursor, size = self._connection.cursor(), _ROWS_IN_A_MESSAGE
        stream: Any = cursor.stream(
            sql, size=size if psycopg.capabilities.has_stream_chunked() else 1
        )
        with closing(stream):
            for first in stream:
                columns = cursor.description or []
                kinds = [_TYPES.get(self._type_name(c.type_code), pa.string()) for c in columns]
                rows = [first, *islice(stream, _CELLS_IN_A_BATCH // len(first))]
                arrays = map(pa.array, zip(*rows, strict=True), kinds)
                yield pa.table(list(arrays), names=[column.name for column in columns])

    def _execute(self, sql: str) -> None:
        self._connection.execute(sql, binary=True)  # that protocol takes a single statement

    def _type_name(self, oid: int) -> str:
        known = self._connection.adapters.types.get(oid)
        return known.name if known and known.oid == oid else ""

    def _describe(self) -> list[tuple[str, str, pa.DataType | None, str]]:
        result = self._connection.execute(f"SELECT * FROM {self.relation} LIMIT 0", binary=True)
        columns = result.description or []
        listing = "SELECT oid, typname, typcategory, format_type(oid, NULL) FROM pg_type"
        oids = [column.type_code for column in columns]
        found = self._connection.execute(f"{listing} WHERE oid = ANY(%s)", [oids])
        kinds = {oid: rest for oid, *rest in found}
        return [
            (column.name, title, *_read_as(kind, category, self.syntax.name(column.name)))
            for column in columns
            for kind, category, title in [kinds[column.type_code]]
        ]

    def _tables(self) -> list[str]:
        found = self._connection.execute(
            "SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
            "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname = ANY(current_schemas(false))"
        )
        return [name for (name,) in found]

    def _places(self) -> list[str]:
        kind = "SELECT relkind FROM pg_class WHERE oid = to_regclass(%s)"
        found = self._connection.execute(kind, [self.relation]).fetchone()
        places = {"r": ["ctid"], "m": ["ctid"], "p": ["tableoid", "ctid"]}  # p has partitions
        return places.get(found[0], []) if found else []

    def hashed(self, cells: Sequence[str]) -> str:
        return f"hashtextextended(CAST(ROW({', '.join(cells)}) AS TEXT), 0)"

    def _explain(self, error: BaseException) -> str:
        words = " ".join(str(error).split())
        if not hasattr(self, "_connection"):
            if "authentication failed" in words or "no password supplied" in words:
                return "PostgreSQL refused the login. Check the user's name and the password."
            if "FATAL:" in words:
                return f"PostgreSQL refused the login: {words.split('FATAL:')[-1].strip()}."
            return "PostgreSQL does not answer at that address. Check the host and the port."
        if self._connection.closed or isinstance(error, psycopg.errors.AdminShutdown):
            return "The connection to PostgreSQL was lost. Try again when the server is back."
        return ""


def _read_as(kind: str, category: str, cell: str) -> tuple[pa.DataType | None, str]:
    if kind == "timestamptz":
        return _TYPES[kind], f"CAST({cell} AS TIMESTAMP)"
    if kind == "money":
        return pa.float64(), f"CAST({cell} AS NUMERIC)"
    if kind in _TYPES:
        return _TYPES[kind], cell
    if kind in ("_text", "_varchar"):
        return pa.string(), f"""array_to_string({cell}, '; ') COLLATE "C\""""  # ticked answers
    if kind in _UNREADABLE or category in "ACG":  # arrays, composites and shapes
        return None, cell
    return pa.string(), f'CAST({cell} AS TEXT) COLLATE "C"'
