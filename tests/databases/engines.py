"""An empty database on each engine, reached by its own driver and by nothing of the product's."""

import secrets
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import pandas as pd
import pyarrow as pa

_KINDS = {
    "bool": "BOOLEAN",
    "int8": "SMALLINT",
    "int16": "SMALLINT",
    "int32": "INTEGER",
    "int64": "BIGINT",
    "float": "FLOAT4",
    "double": "DOUBLE PRECISION",
    "string": "TEXT",
    "large_string": "TEXT",
    "null": "TEXT",
    "date32": "DATE",
    "time32": "TIME",
    "time64": "TIME(6)",
    "timestamp": "TIMESTAMP(6)",
}


class Database:
    """`url` is what a user would type, and `dialect` is sqlglot's name for the engine."""

    mark, blank, kinds = '"', "%s", _KINDS

    def load(self, table, name=None, types=None):
        """Stores an Arrow table or a DataFrame, and gives its name.

        `types` gives some columns an SQL type of the engine's own.
        """
        if isinstance(table, pd.DataFrame):
            table = pa.Table.from_pandas(table, preserve_index=False)
        plain = [c.cast(c.type.value_type) if pa.types.is_dictionary(c.type) else c for c in table]
        name = self.new_name(name)
        self._store(pa.table(plain, names=table.column_names), self.quoted(name), types or {})
        return name

    def new_name(self, name=None):
        return name or f"t_{secrets.token_hex(4)}"

    def quoted(self, name):
        return self.mark + name.replace(self.mark, self.mark * 2) + self.mark

    def query(self, sql, before=None):
        """Runs one statement and commits it. Gives its rows as a DataFrame of Python's objects."""
        with closing(self._connect()) as connection:
            cursor = connection.cursor()
            for statement in filter(None, (before, sql)):
                cursor.execute(statement)
            names = [column[0] for column in cursor.description or ()]
            rows = list(cursor.fetchall()) if names else []
            connection.commit()
        return pd.DataFrame(rows, columns=names, dtype=object)

    def tables(self):
        return set(self.query(self.listing).iloc[:, 0])

    def close(self):
        pass

    def _store(self, table, name, types):
        kinds = (
            f"{self.quoted(f.name)} {types.get(f.name) or self._kind(f)}" for f in table.schema
        )
        self.query(f"CREATE TABLE {name} ({', '.join(kinds)})")
        name = name.replace("%", "%%") if self.blank == "%s" else name
        insert = f"INSERT INTO {name} VALUES ({', '.join([self.blank] * table.num_columns)})"
        with closing(self._connect()) as connection:
            rows = list(zip(*map(self._cells, table), strict=True))
            connection.cursor().executemany(insert, rows)
            connection.commit()

    def _kind(self, field):
        if pa.types.is_decimal(field.type):
            return f"DECIMAL({field.type.precision}, {field.type.scale})"
        if pa.types.is_timestamp(field.type) and field.type.tz:
            return "TIMESTAMP WITH TIME ZONE"
        return self.kinds[str(field.type).partition("[")[0]]

    def _cells(self, column):
        return column.to_pylist()


class SQLite(Database):
    dialect, blank = "sqlite", "?"
    listing = "SELECT name FROM sqlite_master"

    def __init__(self, folder):
        self.path = folder / "tables.sqlite"
        self.url = f"sqlite:///{self.path}"

    def _connect(self):
        return sqlite3.connect(self.path)

    def _cells(self, column):
        is_native = not (pa.types.is_temporal(column.type) or pa.types.is_decimal(column.type))
        return [c if is_native or c is None else str(c) for c in column.to_pylist()]


class DuckDB(Database):
    dialect = "duckdb"
    listing = "SHOW TABLES"

    def __init__(self, folder):
        self.path = folder / "tables.duckdb"
        self.url = f"duckdb:///{self.path}"

    def _connect(self):
        import duckdb

        return duckdb.connect(self.path)

    def _store(self, table, name, types):
        with closing(self._connect()) as connection:
            connection.register("given", table)
            connection.execute(f"CREATE TABLE {name} AS SELECT * FROM given")
            for column, kind in types.items():
                connection.execute(f"ALTER TABLE {name} ALTER {self.quoted(column)} TYPE {kind}")


class PostgreSQL(Database):
    dialect = "postgres"
    listing = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"

    def __init__(self, server):
        self.url = self.server = server
        self.name = f"d_{secrets.token_hex(4)}"
        self.query(f"CREATE DATABASE {self.name}")
        self.url = urlsplit(server)._replace(path=self.name).geturl()
        self.password = urlsplit(server).password

    def close(self):
        self.url = self.server
        self.query(f"DROP DATABASE {self.name} WITH (FORCE)")

    def _connect(self):
        import psycopg

        return psycopg.connect(self.url, autocommit=self.url == self.server)


class MariaDB(Database):
    dialect, mark = "mysql", "`"
    kinds = _KINDS | {"timestamp": "DATETIME(6)"}
    listing = "SHOW TABLES"

    def __init__(self, server):
        self.url, name = server, f"d_{secrets.token_hex(4)}"
        self.query(f"CREATE DATABASE {name}")
        self.url = f"{server}/{name}"

    def close(self):
        self.query(f"DROP DATABASE {urlsplit(self.url).path[1:]}")

    def _connect(self):
        import pymysql

        url = urlsplit(self.url)
        login = {"user": url.username, "password": url.password, "database": url.path[1:] or None}
        return pymysql.connect(host=url.hostname, port=url.port, **login)

    def _cells(self, column):
        return [None if c != c else c for c in column.to_pylist()]  # it has no NaN


class Spark(Database):
    """Its one catalogue is shared, so a test takes its tables' names from `load` or `new_name`."""

    dialect, mark = "spark", "`"

    def __init__(self, server):
        from pyspark.sql.connect.session import SparkSession

        self.url, self.names = server, set()
        self.session = SparkSession(server)
        self.session.conf.set("spark.sql.session.timeZone", "UTC")

    def new_name(self, name=None):
        name = super().new_name(name)
        self.names.add(name)
        return name

    def query(self, sql, before=None):
        if before:
            self.session.sql(before)
        table = self.session.sql(sql).toArrow()
        rows = list(zip(*(column.to_pylist() for column in table), strict=True))
        return pd.DataFrame(rows, columns=table.column_names, dtype=object)

    def tables(self):
        return set(self.query("SHOW TABLES")["tableName"]) & self.names

    def close(self):
        for name in self.tables():
            self.query(f"DROP TABLE {self.quoted(name)}")
        self.session.stop()

    def _store(self, table, name, types):
        from pyspark.sql.pandas.types import from_arrow_schema

        schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
        frame = self.session.createDataFrame(table, schema)
        for column, kind in types.items():
            frame = frame.withColumn(column, frame[self.quoted(column)].cast(kind))
        frame.write.saveAsTable(name)
