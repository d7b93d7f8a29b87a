"""The databases that we write SQL for, each with the few functions that we need of it."""

import re

from dtcore import formatting
from dtcore.errors import UserError
from dtcore.export.sql.syntax import Dialect

_SPELLINGS = {
    **dict.fromkeys(("postgresql", "pg", "psql", "pgsql"), "postgres"),
    **dict.fromkeys(("sqlserver", "mssql", "mssqlserver", "microsoftsqlserver"), "tsql"),
    **dict.fromkeys(("sparksql", "pyspark", "apachespark", "databricks"), "spark"),
    **dict.fromkeys(("bq", "googlebigquery", "googlesql"), "bigquery"),
    **{"mariadb": "mysql", "sqlite3": "sqlite", "transactsql": "tsql"},
}


def dialect_named(given: str) -> Dialect:
    key = re.sub(r"[\s_-]", "", given.lower())
    if found := DIALECTS.get(_SPELLINGS.get(key, key)):
        return found
    raise UserError(f"There is no SQL dialect {formatting.quoted(given)}. Choose from {CHOICES}.")


def _parts(weekday: str, field: str = "EXTRACT({part} FROM {{0}})") -> dict[str, str]:
    others = {part: field.format(part=part.upper()) for part in ("month", "hour")}
    return {"weekday": weekday, **others}


def _seconds(field: str) -> str:
    """`field` gives the hours, minutes or seconds of {text} as a number, from their place."""
    hours, minutes, seconds = (field.format(n=n, index=n - 1) for n in (1, 2, 3))
    return f"{hours} * 3600 + {minutes} * 60 + {seconds}"


_ESCAPES = {"\\": "\\\\", "'": "''", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_ALL = (
    Dialect(
        "sqlite",
        "SQLite",
        "``",  # in double quotes, the name of an absent column would be taken for a text
        text="{cell}",
        contains="INSTR({0}, {1}) > 0",
        is_number="TYPEOF({cell}) IN ('integer', 'real')",
        stored="{cell} + 0.0",
        reads={
            "numeric": "IIF({text} = CAST({text} AS NUMERIC), {text} + 0.0, NULL)",
            "date": "IIF(DATE(SUBSTR({text}, 1, 10), '+0 days') = SUBSTR({text}, 1, 10), JULIANDAY("
            "{text} || IIF({text} GLOB '*:*[+-][0-9][0-9]', ':00', '')), NULL)",
            "time": "IIF({text} GLOB '[0-9]*:[0-5][0-9]*' AND {text} NOT GLOB '*[^0-9:.]*' AND "
            "TIME('00' || SUBSTR({text}, INSTR({text}, ':'))) NOT NULL, {text} * 3600 + SUBSTR("
            "{text}, INSTR({text}, ':') + 1, 2) * 60 + SUBSTR({text}, INSTR({text}, ':') + 4), "
            "NULL)",
        },
        moment_at="JULIANDAY({0})",
        day="CAST({0} + 0.5 AS INTEGER)",
        parts={
            "weekday": "((STRFTIME('%w', {0}) + 6) % 7 + 1)",
            "month": "(STRFTIME('%m', {0}) + 0)",
            "hour": "(STRFTIME('%H', {0}) + 0)",
        },
        fence="LIMIT -1 OFFSET 0",
    ),
    Dialect(
        "duckdb",
        "DuckDB",
        '""',
        text='{cell}::text COLLATE "C"',
        items="IF(TYPEOF({cell}) LIKE '%]', "
        "ARRAY_TO_STRING(TRY_CAST({cell} AS text[]), '; '), {text})",
        contains="CONTAINS({0}, {1})",
        matches="REGEXP_MATCHES({0}, {1})",
        is_number="TYPEOF({cell}) NOT SIMILAR TO 'VARCHAR|BOOLEAN|ENUM.*'",
        stored="NULLIF(TRY_CAST({cell}::text AS double), 'NaN')",
        reads={
            "numeric": "NULLIF(TRY_CAST(REPLACE({text}, '_', '?') AS double), 'NaN')",
            "date": "IF(REGEXP_MATCHES({text}, ':.*[Z+-]'), REGEXP_REPLACE({text}, "
            "'^(.{{16}}) ?([Z+-])', '\\1:00\\2')::timestamptz AT TIME ZONE 'UTC', "
            "{text}::timestamp)",
            "time": "EPOCH({text}::interval)",
        },
        parts=_parts("ISODOW({0})"),
        without="EXCLUDE ({0})",
    ),
    Dialect(
        "postgres",
        "PostgreSQL",
        '""',
        text='{cell}::text COLLATE "C"',
        items="CASE WHEN PG_TYPEOF({cell})::text LIKE '%]'"
        " THEN ARRAY_TO_STRING(({text})::text[], '; ') ELSE {text} END",
        trim="BTRIM({0}, {1})",
        contains="STRPOS({0}, {1}) > 0",
        matches="{0} ~ {1}",
        is_number="PG_TYPEOF({cell})::text ~ 'int|real|double|numeric'",
        stored="NULLIF({cell}::text::float8, 'NaN')",
        reads={
            "numeric": "{text}::float8",
            "date": "CASE WHEN {text} ~ ':.*[Z+-]' THEN {text}::timestamptz AT TIME ZONE 'UTC'"
            " ELSE {text}::timestamp END",
            "time": "EXTRACT(EPOCH FROM {text}::interval)",
        },
        parts=_parts("EXTRACT(ISODOW FROM {0})"),
        amount="CAST({0} AS float8)",
        fence="OFFSET 0",
        uncompiled="SET jit = off",
        zero="0::float8",
        longest_name=63,
        escapes=_ESCAPES,
    ),
    Dialect(
        "spark",
        "Spark",
        "``",
        text="STRING({cell})",
        items="IF(TYPEOF({cell}) LIKE 'array%', REPLACE(BTRIM({text}, '[]'), ', ', '; '), {text})",
        trim="BTRIM({0}, {1})",
        contains="INSTR({0}, {1}) > 0",
        matches="{0} RLIKE {1}",
        is_number="TYPEOF({cell}) RLIKE 'int$|float|double|decimal'",
        stored="NANVL(DOUBLE(STRING({cell})), NULL)",
        reads={
            "numeric": "DOUBLE({text})",
            "date": "IF(TYPEOF({cell}) = 'timestamp' OR {text} RLIKE ':.*[Z+-]', CONVERT_TIMEZONE("
            "'UTC', CAST(TIMESTAMP(REGEXP_REPLACE({text}, '^(.{{16}}) ?([Z+-])', '$1:00$2')) AS "
            "TIMESTAMP_NTZ)), CAST({text} AS TIMESTAMP_NTZ))",
            "time": _seconds("DOUBLE('0' || SPLIT_PART({{text}}, ':', {n}))"),
        },
        moment_at="CAST({0} AS TIMESTAMP_NTZ)",
        day="UNIX_DATE(CAST({0} AS DATE))",
        parts=_parts("(WEEKDAY({0}) + 1)"),
        without="EXCEPT ({0})",
        uncompiled="SET spark.sql.codegen.wholeStage = false",
        escapes=_ESCAPES | {"'": "\\'", "${": "$\\u007B"},  # or it takes ${x} for a variable
    ),
    Dialect(
        "mysql",
        "MySQL",
        "``",
        text="CONVERT(IF(HEX(CONCAT({cell})) IN ('00', '01'), ASCII({cell}), CONCAT({cell}))"
        " USING utf8mb4) COLLATE utf8mb4_bin",  # a BIT(1) is the byte 0 or 1
        exact="CAST({0} AS BINARY)",
        trim="REGEXP_REPLACE({0}, CONCAT('^[', {1}, ']+|[', {1}, ']+$'), '')",
        contains="INSTR({0}, {1}) > 0",
        matches="{0} REGEXP {1}",
        is_number="CHARSET({cell}) = 'binary'",
        stored="IF(CAST(CONCAT({cell}) AS FLOAT) = {cell}, CONCAT({cell}), {cell} + 0e0) + 0e0",
        reads={
            "numeric": "{text} + 0e0",
            "date": "CONVERT_TZ(CAST(REGEXP_SUBSTR({text}, '^.{{10}}(.[0-9:.]+)?') AS DATETIME(6)),"
            " REGEXP_REPLACE(CONCAT(SUBSTR({text}, 17), '00+0000'), '^[^+-]*(...):?(..).*', "
            "IF(VERSION() LIKE '%Maria%', '\\\\1:\\\\2', '$1:$2')), '+00:00')",
            "time": _seconds(
                "SUBSTRING_INDEX(SUBSTRING_INDEX(CONCAT({{text}}, ':0'), ':', {n}), ':', -1)"
            ),
        },
        day="TO_DAYS({0})",
        parts=_parts("(WEEKDAY({0}) + 1)"),
        fence="LIMIT 18446744073709551615",
        longest_name=64,
        escapes=_ESCAPES | {"\0": "\\0", "\x1a": "\\Z"},
    ),
    Dialect(
        "tsql",
        "SQL Server",
        "[]",
        text="CONVERT(nvarchar(4000), {cell}, 126) COLLATE Latin1_General_BIN2",
        exact="{0} COLLATE Latin1_General_BIN2",
        trim="TRIM({1} FROM {0})",
        contains="CHARINDEX({1}, {0}) > 0",
        is_number="CAST({cell} AS varbinary(max)) NOT IN (CAST(CAST({cell} AS varchar(max)) AS "
        "varbinary(max)), CAST(CAST({cell} AS nvarchar(max)) AS varbinary(max)))",
        stored="CAST({cell} AS float)",
        reads={
            "numeric": "CASE WHEN {text} LIKE '%[0-9]%' THEN TRY_CAST({text} AS float) END",
            "date": "CASE WHEN {text} LIKE '____-__-__%' THEN CAST(SWITCHOFFSET("
            "TRY_CAST({text} AS datetimeoffset), 0) AS datetime2) END",
            "time": "CASE WHEN {text} LIKE '%[0-9]:[0-5][0-9]%' THEN DATEDIFF_BIG(MICROSECOND, "
            "CAST('00:00' AS time), TRY_CAST({text} AS time)) / 1e6 END",
        },
        moment_at="CAST({0} AS datetime2)",
        day="DATEDIFF(day, '1970-01-01', {0})",
        parts=_parts(
            "((DATEPART(WEEKDAY, {0}) + @@DATEFIRST - 2) % 7 + 1)", "DATEPART({part}, {{0}})"
        ),
        has_booleans=False,
        most_terms=65_535,
    ),
    Dialect(
        "bigquery",
        "BigQuery",
        "``",
        text="COLLATE(CAST({cell} AS STRING), '')",
        contains="STRPOS({0}, {1}) > 0",
        matches="REGEXP_CONTAINS({0}, {1})",
        is_number="TYPEOF({cell}) NOT IN ('STRING', 'BOOL')",
        stored="CAST(NULLIF(LOWER(CAST({cell} AS STRING)), 'nan') AS FLOAT64)",
        reads={
            "numeric": "CAST({text} AS FLOAT64)",
            "date": "SAFE_CAST(REGEXP_REPLACE({text}, r'^(.{{16}})($|[ Z+-])', r'\\1:00\\2')"
            " AS TIMESTAMP)",
            "time": _seconds("CAST(SPLIT({{text}} || ':0', ':')[OFFSET({index})] AS FLOAT64)"),
        },
        day="UNIX_DATE(DATE({0}))",
        parts=_parts("(MOD(EXTRACT(DAYOFWEEK FROM {0}) + 5, 7) + 1)"),
        without="EXCEPT ({0})",
        longest_query=1_024_000,
        escapes=_ESCAPES | {"'": "\\'"},
    ),
    Dialect(
        "snowflake",
        "Snowflake",
        '""',
        text="COLLATE({cell}::text, '')",
        contains="CONTAINS({0}, {1})",
        matches="REGEXP_INSTR({0}, {1}) > 0",
        is_number="IS_DOUBLE(TO_VARIANT({cell}))",
        stored="NULLIF(TO_VARIANT({cell})::double, 'NaN'::double)",
        reads={
            "numeric": "TRY_TO_DOUBLE({text})",
            "date": "IFF(REGEXP_INSTR({text}, ':.*[Z+-]') > 0, CONVERT_TIMEZONE('UTC', "
            "TRY_TO_TIMESTAMP_TZ({text}))::timestamp_ntz, TRY_TO_TIMESTAMP_NTZ({text}))",
            "time": _seconds("TRY_TO_DOUBLE('0' || SPLIT_PART({{text}}, ':', {n}))"),
        },
        moment_at="{0}::timestamp_ntz",
        parts=_parts("DAYOFWEEKISO({0})"),
        without="EXCLUDE ({0})",
        escapes=_ESCAPES,
    ),
)
DIALECTS = {dialect.key: dialect for dialect in _ALL}
CHOICES = ", ".join(dialect.title.lower().replace(" ", "") for dialect in _ALL)
