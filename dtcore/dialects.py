"""How each database writes a name, a text and a number, and the few functions that we need."""

import csv
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from dtcore import formatting
from dtcore.errors import UserError, without_secrets

_CONTROL = re.compile(r"([\x00-\x1f])")  # editors and shells would change these
_SPELLINGS = {
    **dict.fromkeys(("postgresql", "pg", "psql", "pgsql"), "postgres"),
    **dict.fromkeys(("sqlserver", "mssql", "mssqlserver", "microsoftsqlserver"), "tsql"),
    **dict.fromkeys(("sparksql", "pyspark", "apachespark", "databricks"), "spark"),
    **dict.fromkeys(("bq", "googlebigquery", "googlesql"), "bigquery"),
    **{"mariadb": "mysql", "sqlite3": "sqlite", "transactsql": "tsql"},
}


@dataclass(frozen=True, eq=False)
class Dialect:
    """`key` is sqlglot's name for it. The templates take SQL for a cell or a value as {0}.

    | Template | Gives |
    |---|---|
    | `text` | A cell of any type as text |
    | `exact` | A text that equals only the very same text, whatever its collation |
    | `contains` | Whether an exact text has {1} in it |
    | `known` | A number, with NULL for NaN. Bare, a NaN is never at most anything |
    | `shortest` | A 32-bit float as the double of its shortest decimal, and a double as it is |
    | `bound`, `moment_at` | What a number, and a moment, is compared with |
    | `moment` | A date or a timestamp as the clock shows it or, if it has a zone, in UTC |
    | `parts` | Of a moment: the weekday from 1 for Monday, the month from 1, and the hour |
    | `seconds` | A time of day or a duration |
    | `amount` | A result as a double, where `1e0` is not one |
    | `fence` | Ends a step, so that its columns are worked out once |
    | `without` | Follows a `*`, to leave out the columns {0} |
    | `uncompiled` | A statement that keeps it from compiling queries, which is slow for long ones |
    """

    key: str
    title: str
    marks: str
    text: str
    exact: str
    contains: str
    known: str
    moment: str
    parts: Mapping[str, str]
    seconds: str
    shortest: str = "{0}"
    bound: str = "{0}"
    moment_at: str = "TIMESTAMP {0}"
    amount: str = "{0}"
    fence: str = ""
    without: str = ""
    uncompiled: str = ""
    zero: str = "0e0"
    has_booleans: bool = True
    longest_name: int = 128
    longest_query: int = 16_000_000
    escapes: Mapping[str, str] = field(default_factory=dict)
    """What a backslash is needed for, where it escapes."""

    def name(self, text: str) -> str:
        if "\0" in text:
            raise UserError(f"SQL cannot express this model: {text!r} holds a null character.")
        start, end = self.marks[0], self.marks[1]
        if self.key == "bigquery":
            return start + self._escaped(text).replace(end, f"\\{end}") + end
        quoted = start + text.replace(end, end * 2) + end
        is_variable = self.key == "spark" and "${" in text
        return f"IDENTIFIER({self.string(quoted)})" if is_variable else quoted

    def table(self, name: str) -> str:
        """`sales.orders` is a table in a schema. A part with a dot of its own goes in quotes."""
        parts = [name] if _CONTROL.search(name) else next(csv.reader([name], delimiter="."), [])
        if "://" in name or without_secrets(name) != name:
            raise UserError(f"{name} is an address. Give a table's name, such as sales.orders.")
        if not parts or not all(parts):
            raise UserError(f"{formatting.quoted(name)} is not the name of a table.")
        return ".".join(map(self.name, parts))

    def string(self, text: str) -> str:
        if self.key == "postgres":
            self.name(text)  # which refuses a null character, as PostgreSQL does
            if "\\" not in text and not _CONTROL.search(text):
                return _quoted(text)
        if self.escapes:
            return f"{'E' * (self.key == 'postgres')}'{self._escaped(text)}'"
        prefix, character, join = {
            "sqlite": ("", "CHAR({})", " || "),
            "duckdb": ("", "CHR({})", " || "),
            "tsql": ("N", "NCHAR({})", " + "),
        }[self.key]
        pieces = [
            character.format(ord(piece)) if n % 2 else prefix + _quoted(piece)
            for n, piece in enumerate(_CONTROL.split(text))
        ]
        return pieces[0] if len(pieces) == 1 else f"({join.join(pieces)})"

    def number(self, value: float) -> str:
        """Exactly this finite double. SQLite can misread a decimal near the middle of two."""
        text = formatting.exact(value)
        is_short = "e" not in text and len(Decimal(text).as_tuple().digits) <= 15
        if self.key != "sqlite":
            return text if is_short else double(value)
        if is_short and abs(Fraction(text) - Fraction(value)) / Fraction(math.ulp(value)) < 0.48:
            return text
        fraction, power = math.frexp(value)
        whole, power = int(fraction * 2**53), power - 53
        steps = [2**62] * (abs(power) // 62) + [2 ** (abs(power) % 62)]
        scaling = "".join(f" {'*' if power > 0 else '/'} {step}" for step in steps)
        return f"(CAST({whole} AS DOUBLE){scaling} /* {text} */)"

    def _escaped(self, text: str) -> str:
        def escape(found: re.Match[str]) -> str:
            usual = found[0] if self.key == "mysql" else f"\\u{ord(found[0][0]):04X}"
            return self.escapes.get(found[0], usual)

        special = "|".join([_CONTROL.pattern, *map(re.escape, self.escapes)])
        return re.sub(special, escape, text)


def double(value: float) -> str:
    """With an exponent, without which most databases see a decimal."""
    text = repr(float(value))
    return text if "e" in text else text.removesuffix(".0") + "e0"


def dialect_named(given: str) -> Dialect:
    key = re.sub(r"[\s_-]", "", given.lower())
    if found := DIALECTS.get(_SPELLINGS.get(key, key)):
        return found
    raise UserError(f"There is no SQL dialect {formatting.quoted(given)}. Choose from {CHOICES}.")


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _parts(weekday: str, field: str = "EXTRACT({part} FROM {{0}})") -> dict[str, str]:
    others = {part: field.format(part=part.upper()) for part in ("month", "hour")}
    return {"weekday": weekday, **others}


_ESCAPES = {"\\": "\\\\", "'": "''", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_ALL = (
    Dialect(
        "sqlite",
        "SQLite",
        "``",  # in double quotes, the name of an absent column would be taken for a text
        text="{0}",
        exact="{0}",
        contains="INSTR({0}, {1}) > 0",
        known="IIF({0} = CAST({0} AS NUMERIC), {0} + 0, NULL)",
        bound="CAST({0} AS REAL)",  # which makes it compare digits in a text column as a number
        moment="JULIANDAY(CASE WHEN {0} LIKE '%-%-%' THEN {0} END)",
        moment_at="JULIANDAY({0})",
        parts={
            "weekday": "((STRFTIME('%w', {0}) + 6) % 7 + 1)",
            "month": "(STRFTIME('%m', {0}) + 0)",
            "hour": "(STRFTIME('%H', {0}) + 0)",
        },
        seconds="CASE WHEN {0} GLOB '*[0-9]:[0-5][0-9]*' THEN {0} * 3600"
        " + SUBSTR({0}, INSTR({0}, ':') + 1, 2) * 60 + SUBSTR({0}, INSTR({0}, ':') + 4) END",
        fence="LIMIT -1 OFFSET 0",
    ),
    Dialect(
        "duckdb",
        "DuckDB",
        '""',
        text="{0}::text",
        exact='{0} COLLATE "C"',
        contains="CONTAINS({0}, {1})",
        known="NULLIF({0}, 'NaN'::double)",
        shortest="{0}::text::double",
        moment="IF(TYPEOF({0}) LIKE '%ZONE', {0}::timestamptz AT TIME ZONE 'UTC', {0}::timestamp)",
        parts=_parts("ISODOW({0})"),
        seconds="EPOCH({0}::text::interval)",
        without="EXCLUDE ({0})",
    ),
    Dialect(
        "postgres",
        "PostgreSQL",
        '""',
        text="{0}::text",
        exact='{0} COLLATE "C"',
        contains="STRPOS({0}, {1}) > 0",
        known="NULLIF({0}, 'NaN'::float8)",
        shortest="{0}::text::float8",
        moment="CASE WHEN PG_TYPEOF({0})::text LIKE '%with time zone'"
        " THEN {0}::timestamptz AT TIME ZONE 'UTC' ELSE {0}::timestamp END",
        parts=_parts("EXTRACT(ISODOW FROM {0})"),
        seconds="EXTRACT(EPOCH FROM {0}::interval)",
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
        text="STRING({0})",
        exact="{0}",
        contains="INSTR({0}, {1}) > 0",
        known="NANVL({0}, NULL)",
        shortest="DOUBLE(STRING({0}))",
        moment="IF(TYPEOF({0}) = 'timestamp', CONVERT_TIMEZONE('UTC', CAST({0} AS TIMESTAMP_NTZ)),"
        " CAST({0} AS TIMESTAMP_NTZ))",
        moment_at="CAST({0} AS TIMESTAMP_NTZ)",
        parts=_parts("(WEEKDAY({0}) + 1)"),
        seconds="(DOUBLE(SPLIT_PART(STRING({0}), ':', 1)) * 3600"
        " + DOUBLE(SPLIT_PART(STRING({0}), ':', 2)) * 60"
        " + DOUBLE('0' || SPLIT_PART(STRING({0}), ':', 3)))",
        without="EXCEPT ({0})",
        uncompiled="SET spark.sql.codegen.wholeStage = false",
        escapes=_ESCAPES | {"'": "\\'", "${": "$\\u007B"},  # or it takes ${x} for a variable
    ),
    Dialect(
        "mysql",
        "MySQL",
        "``",
        text="CONVERT({0} USING utf8mb4)",
        exact="CAST({0} AS BINARY)",
        contains="INSTR({0}, {1}) > 0",
        known="{0}",
        shortest="(CONCAT({0}) + 0e0)",
        moment="CAST({0} AS DATETIME(6))",
        parts=_parts("(WEEKDAY({0}) + 1)"),
        seconds="(TIME_TO_SEC({0}) DIV 1 + MICROSECOND({0}) / 1e6)",
        fence="LIMIT 18446744073709551615",
        longest_name=64,
        escapes=_ESCAPES | {"\0": "\\0", "\x1a": "\\Z"},
    ),
    Dialect(
        "tsql",
        "SQL Server",
        "[]",
        text="CAST({0} AS nvarchar(4000))",
        exact="{0} COLLATE Latin1_General_BIN2",
        contains="CHARINDEX({1}, {0}) > 0",
        known="{0}",
        moment="CAST(SWITCHOFFSET(CAST({0} AS datetimeoffset), 0) AS datetime2)",
        moment_at="CAST({0} AS datetime2)",
        parts=_parts(
            "((DATEPART(WEEKDAY, {0}) + @@DATEFIRST - 2) % 7 + 1)", "DATEPART({part}, {{0}})"
        ),
        seconds="DATEDIFF_BIG(MICROSECOND, CAST('00:00' AS time), CAST({0} AS time)) / 1e6",
        has_booleans=False,
    ),
    Dialect(
        "bigquery",
        "BigQuery",
        "``",
        text="CAST({0} AS STRING)",
        exact="COLLATE({0}, '')",
        contains="STRPOS({0}, {1}) > 0",
        known="IF(IS_NAN({0}), NULL, {0})",
        moment="CAST({0} AS TIMESTAMP)",
        parts=_parts("(MOD(EXTRACT(DAYOFWEEK FROM {0}) + 5, 7) + 1)"),
        seconds="TIME_DIFF(CAST({0} AS TIME), TIME '00:00:00', MICROSECOND) / 1e6",
        without="EXCEPT ({0})",
        longest_query=1_024_000,
        escapes=_ESCAPES | {"'": "\\'"},
    ),
    Dialect(
        "snowflake",
        "Snowflake",
        '""',
        text="{0}::text",
        exact="COLLATE({0}, '')",
        contains="CONTAINS({0}, {1})",
        known="NULLIF({0}::double, 'NaN'::double)",
        moment="{0}::timestamp_ntz",
        moment_at="{0}::timestamp_ntz",
        parts=_parts("DAYOFWEEKISO({0})"),
        seconds="DATEDIFF(MICROSECOND, '00:00'::time, {0}::time) / 1e6",
        without="EXCLUDE ({0})",
        escapes=_ESCAPES,
    ),
)
DIALECTS = {dialect.key: dialect for dialect in _ALL}
CHOICES = ", ".join(dialect.title.lower().replace(" ", "") for dialect in _ALL)
