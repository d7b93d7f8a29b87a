"""A Spark cluster, through Spark Connect."""

import logging
import warnings
from collections.abc import Generator, Sequence
from typing import Any

import grpc
import pyarrow as pa

from dtcore.database.connection import BATCH_ROWS, Connection, Named, Stored, joined
from dtcore.errors import UserError
from dtcore.export.sql.query import LONG_QUERY

warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas|.RETRIES_EXCEEDED")

from pyspark.errors import PySparkException  # noqa: E402
from pyspark.sql.connect.client.retries import DefaultPolicy  # noqa: E402
from pyspark.sql.connect.session import SparkSession  # noqa: E402

_TYPES = {
    **dict.fromkeys(("byte", "short", "integer", "long"), pa.int64()),
    **dict.fromkeys(("timestamp", "timestamp_ntz"), pa.timestamp("us")),
    "float": pa.float32(),
    "double": pa.float64(),
    "decimal": pa.decimal128(38),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "daytimeinterval": pa.duration("us"),
}
_UNREADABLE = ("binary", "array", "map", "struct", "variant", "udt", "geometry", "geography")
_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.variable.substitute": "false",  # or it replaces ${x} within a value
    "spark.sql.groupByOrdinal": "true",
}
_RETRIES = 3  # its own rule goes on for ten minutes


class SparkConnection(Connection):
    title = "Spark"
    dialect = "spark"
    row_number = "monotonically_increasing_id()"
    temporary = "global_temp"
    errors = (PySparkException, grpc.RpcError)

    def _connect(self) -> None:
        logging.getLogger("SQLQueryContextLogger").disabled = True  # it prints every refusal
        try:
            self._session = SparkSession(self.source.location)
        except (PySparkException, ValueError):  # its words would quote the address
            raise UserError("That is no Spark Connect address. Write sc://host:15002.") from None
        self._session.clearProgressHandlers()
        self._session.client.set_retry_policies([DefaultPolicy(max_retries=_RETRIES)])
        for name, value in _SETTINGS.items():
            self._session.conf.set(name, value)
        self._is_connected = True

    def _disconnect(self) -> None:
        with warnings.catch_warnings(action="ignore"):  # about a server that is gone
            self._session.stop()

    def _interrupt(self) -> None:
        self._session.interruptAll()

    def _fetch(self, sql: str) -> Generator[pa.Table, None, None]:
        """Its public ways give all rows at once, or each as Python's objects."""
        client, held = self._session.client, []
        frame = self._frame(sql)
        for part in client.to_table_as_iterator(frame._plan.to_proto(client), {}):
            if isinstance(part, pa.Table):
                held.append(part)
            if sum(map(len, held)) >= BATCH_ROWS:
                yield joined(held)
                held = []
        if held:
            yield joined(held)

    def _execute(self, sql: str) -> None:
        self._frame(sql)

    def _frame(self, sql: str) -> Any:
        if len(sql) > LONG_QUERY:  # compiling it would take minutes, or all the server's memory
            self._session.sql(self.syntax.uncompiled)
        return self._session.sql(sql)

    def _describe(self) -> list[Stored]:
        schema = self._session.sql(f"SELECT * FROM {self.relation}").schema
        return [
            Stored(
                f.name, f.dataType.simpleString(), *_read_as(f.dataType, self.syntax.name(f.name))
            )
            for f in schema
        ]

    def _tables(self) -> list[Named]:
        return [(row.tableName,) for row in self._session.sql("SHOW TABLES").collect()]

    def _places(self) -> list[str]:
        return ["_metadata.file_path", "_metadata.row_index"]

    def hashed(self, cells: Sequence[str]) -> str:
        """Its hash passes over a NULL, so alone it would take (1, NULL) for (NULL, 1)."""
        return f"xxhash64({', '.join(f'{cell}, isnull({cell})' for cell in cells)})"

    def _explain(self, error: BaseException) -> str:
        words = f"{error} {error.__cause__} {error.__context__}"
        if "UNAUTHENTICATED" in words or "PERMISSION_DENIED" in words:
            return "Spark refused the login. Check the token."
        if not hasattr(self, "_is_connected"):
            return "Spark Connect does not answer at that address. Check the host and the port."
        if any(sign in words for sign in ("UNAVAILABLE", "RETRIES_EXCEEDED", "INVALID_HANDLE")):
            return "The connection to Spark was lost. Try again when the server is back."
        return ""


def _read_as(kind: Any, cell: str) -> tuple[pa.DataType | None, str]:
    name = kind.typeName()
    if name in _TYPES:
        return _TYPES[name], cell
    if kind.simpleString() == "array<string>":
        return pa.string(), f"array_join({cell}, '; ')"  # as ticked answers are written
    if name in _UNREADABLE or hasattr(kind, "sqlType"):
        return None, cell
    is_collated = "collate" in kind.simpleString()
    return pa.string(), f"CAST({cell} AS STRING)" + (" COLLATE UTF8_BINARY" if is_collated else "")
