"""A PostgreSQL server, through psycopg."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, cast

import psycopg
import pyarrow as pa
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.string import TextLoader

from dtcore.data.reading.grid import Declared
from dtcore.database.connection import Connection, Named, Stored
from dtcore.errors import UserError

_CELLS_IN_A_BATCH = 500_000
_ROWS_IN_A_MESSAGE = 5_000
_TYPES = {
    **dict.fromkeys(("int2", "int4", "int8"), pa.int64()),
    **dict.fromkeys(("timestamp", "timestamptz"), pa.timestamp("us")),
    "float8": pa.float64(),
    "float4": pa.float32(),
    "bool": pa.bool_(),
    "date": pa.date32(),
}
_DECLARED = dict.fromkeys(("numeric", "money"), Declared(stored=True))
_UNREADABLE = ("bytea", "json", "jsonb", "xml", "geometry", "geography", "hstore", "tsvector")
_SETTINGS = (
    "TimeZone = 'UTC'",
    "DateStyle = 'ISO'",
    "IntervalStyle = 'postgres'",
    "extra_float_digits = 3",
    "standard_conforming_strings = on",
    "synchronize_seqscans = off",  # or a table's rows can begin anywhere
    "jit = off",  # it takes longer over a tree than the query does
)


class PostgresConnection(Connection):
    title = "PostgreSQL"
    dialect = "postgres"
    temporary = r"pg_temp(_\d+)?"
    errors = (psycopg.Error,)
    double = "DOUBLE PRECISION"

    def _connect(self) -> None:
        try:
            given: dict[str, Any] = conninfo_to_dict(self.source.location)
        except psycopg.Error as error:  # its words may quote the address
            if unknown := re.search(r'query parameter: "(\w+)"', str(error)):
                hint = (
                    ", or write sslmode=disable or sslmode=require" if unknown[1] == "ssl" else ""
                )
                if unknown[1].lower().endswith("schema"):
                    hint = ", and name the schema in --table, as in public.orders"
                raise UserError(
                    f"PostgreSQL has no parameter {unknown[1]}. Take it out of the address{hint}."
                ) from None
            given = {"host": "@"}
        if "@" in "".join(given.get(part, "") for part in ("host", "port", "dbname")):
            raise UserError(
                "That is no PostgreSQL address. Write postgresql://user:***@host:5432/db, "
                "with %40 for an @ in the password, %2F for a / and %25 for a %."
            )
        given = {"connect_timeout": 10, "keepalives_idle": 30, "client_encoding": "utf8", **given}
        self._connection = psycopg.connect(make_conninfo(**given), prepare_threshold=None)
        self._connection.read_only = not self.writes
        for kind in ("numeric", "date", "timestamp"):  # which keeps every digit, and infinity
            self._connection.adapters.register_loader(kind, TextLoader)

    @contextmanager
    def _cursor(self) -> Iterator[psycopg.Cursor]:
        """Settings end with the transaction, as a pooler hands the session on to other programs."""
        with self._connection.transaction(), self._connection.cursor() as cursor:
            cursor.execute("; ".join(f"SET LOCAL {setting}" for setting in _SETTINGS))
            yield cursor

    def _disconnect(self) -> None:
        self._connection.close()

    def _interrupt(self) -> None:
        self._connection.cancel_safe()

    def _fetch(self, sql: str) -> Generator[pa.Table, None, None]:
        size = _ROWS_IN_A_MESSAGE if psycopg.capabilities.has_stream_chunked() else 1
        with self._cursor() as cursor, closing(cast(Any, cursor.stream(sql, size=size))) as stream:
            for first in stream:
                columns = cursor.description or []
                kinds = [_TYPES.get(self._type_name(c.type_code), pa.string()) for c in columns]
                rows = [first, *islice(stream, _CELLS_IN_A_BATCH // len(first))]
                arrays = map(_array, zip(*rows, strict=True), kinds)
                yield pa.table(list(arrays), names=[column.name for column in columns])

    def _execute(self, sql: str) -> None:
        with self._cursor() as cursor:
            cursor.execute(sql, binary=True)  # that protocol takes a single statement

    def _ask(self, sql: str, *values: Any) -> list[Any]:
        with self._cursor() as cursor:
            return cursor.execute(sql, values).fetchall()

    def _type_name(self, oid: int) -> str:
        known = self._connection.adapters.types.get(oid)
        return known.name if known and known.oid == oid else ""

    def _describe(self) -> list[Stored]:
        with self._cursor() as cursor:
            cursor.execute(f"SELECT * FROM {self.relation} LIMIT 0", binary=True)
            columns = cursor.description or []
        listing = "SELECT oid, typname, typcategory, format_type(oid, NULL) FROM pg_type"
        oids = [column.type_code for column in columns]
        kinds = {oid: rest for oid, *rest in self._ask(f"{listing} WHERE oid = ANY(%s)", oids)}
        return [
            Stored(
                column.name,
                title,
                *_read_as(kind, category, self.syntax.name(column.name)),
                _DECLARED.get(kind, Declared()),
            )
            for column in columns
            for kind, category, title in [kinds[column.type_code]]
        ]

    def _tables(self) -> list[Named]:
        found = self._ask(
            "SELECT nspname, relname, pg_table_is_visible(pg_class.oid) "
            "FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
            "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition "
            "AND nspname !~ '^(pg_|information_schema$)'"
        )
        return [(name,) if is_visible else (schema, name) for schema, name, is_visible in found]

    def _places(self) -> list[str]:
        found = self._ask(
            "SELECT relhassubclass FROM pg_class "
            "WHERE oid = to_regclass(%s) AND relkind IN ('r', 'm', 'p')",
            self.relation,
        )
        return (
            [*(["tableoid"] if found[0][0] else []), "ctid"] if found else []
        )  # with partitions or heirs

    def hashed(self, cells: Sequence[str]) -> str:
        return f"hashtextextended(CAST(ROW({', '.join(cells)}) AS TEXT), 0)"

    def _explain(self, error: BaseException) -> str:
        words = " ".join(str(error).split())
        if not hasattr(self, "_connection"):
            if "authentication failed" in words or "no password supplied" in words:
                return "PostgreSQL refused the login. Check the user's name and the password."
            if "FATAL:" in words:
                return f"PostgreSQL refused the login: {words.split('FATAL:')[-1].strip()}."
            if "SSL" in words or "certificate" in words:
                return "No SSL connection to PostgreSQL could be made. Check the address's sslmode."
            return "PostgreSQL does not answer at that address. Check the host and the port."
        if self._connection.closed or isinstance(error, psycopg.errors.AdminShutdown):
            return "The connection to PostgreSQL was lost. Try again when the server is back."
        return ""


def _array(cells: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """Moments come as text, and stay so if one of them is infinite or before Christ."""
    if not pa.types.is_temporal(kind):
        return pa.array(cells, kind)
    texts = pa.array(cells, pa.string())
    try:
        return texts.cast(kind)
    except pa.ArrowInvalid:
        return texts


def _read_as(kind: str, category: str, cell: str) -> tuple[pa.DataType | None, str]:
    if kind == "timestamptz":
        return _TYPES[kind], f"CAST({cell} AS TIMESTAMP)"
    if kind in _DECLARED:
        return pa.decimal128(38), f"CAST({cell} AS NUMERIC)"
    if kind == "interval":  # in hours, where its own text may have months
        cell = f"make_interval(secs => EXTRACT(EPOCH FROM {cell}))"
    if kind in _TYPES:
        return _TYPES[kind], cell
    if kind in ("_text", "_varchar"):
        return pa.string(), f"""array_to_string({cell}, '; ') COLLATE "C\""""  # ticked answers
    if kind in _UNREADABLE or category in "ACG":  # arrays, composites and shapes
        return None, cell
    return pa.string(), f'CAST({cell} AS TEXT) COLLATE "C"'
