"""How each database writes a name, a text and a number, and the few functions that we need."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from dtcore import formatting
from dtcore.errors import UserError, without_secrets

# Editors and shells would change these, and a reader would not see them.
_HIDDEN = re.compile(r"([\x00-\x1f\xa0\u0300-\u036f\u2000-\u200f\u202f\u3000\ufeff]+)")
_NAME_PART = r"""\s*(?:"((?:[^"]|"")+)"|`((?:[^`]|``)+)`|\[((?:[^]]|]])+)]|([^."`[][^.]*))\s*"""
_SPELLINGS = {
    **dict.fromkeys(("postgresql", "pg", "psql", "pgsql"), "postgres"),
    **dict.fromkeys(("sqlserver", "mssql", "mssqlserver", "microsoftsqlserver"), "tsql"),
    **dict.fromkeys(("sparksql", "pyspark", "apachespark", "databricks"), "spark"),
    **dict.fromkeys(("bq", "googlebigquery", "googlesql"), "bigquery"),
    **{"mariadb": "mysql", "sqlite3": "sqlite", "transactsql": "tsql"},
}


@dataclass(frozen=True, eq=False)
class Dialect:
    """`key` is sqlglot's name for it. A template takes a cell as {cell}, and its text as {text}.

    | Template | Gives |
    |---|---|
    | `text` | A cell of any type as text, in which every letter counts whatever its collation |
    | `items` | The same, with a list's items joined by semicolons |
    | `exact` | A text that equals only the very same text, where a literal does not |
    | `trim` | The text without the characters {1} around it |
    | `contains`, `matches` | Whether it has the text {1}, or fits the regular expression {1} |
    | `is_number`, `stored` | Whether it is stored as a number; that as a double, NaN as NULL |
    | `reads` | By kind: plain text as a double, a moment in UTC or seconds; or else NULL |
    | `moment_at` | What a moment is compared with |
    | `parts` | Of a moment: the weekday from 1 for Monday, the month from 1, and the hour |
    | `day` | Of a moment: a number that rises by 1 with each calendar day |
    | `amount` | A result as a double, where `1e0` is not one |
    | `fence` | Ends a step, so that its columns are worked out once |
    | `without` | Follows a `*`, to leave out the columns {0} |
    | `uncompiled` | A statement that keeps it from compiling queries, which is slow for long ones |
    """

    key: str
    title: str
    marks: str
    text: str
    contains: str
    is_number: str
    stored: str
    reads: Mapping[str, str]
    parts: Mapping[str, str]
    matches: str = ""
    items: str = ""
    exact: str = "{0}"
    trim: str = "TRIM({0}, {1})"
    moment_at: str = "TIMESTAMP {0}"
    day: str = "(CAST({0} AS DATE) - DATE '1970-01-01')"
    amount: str = "{0}"
    fence: str = ""
    without: str = ""
    uncompiled: str = ""
    zero: str = "0e0"
    has_booleans: bool = True
    longest_name: int = 128
    longest_query: int = 16_000_000
    most_terms: float = math.inf
    """The names and constants in one expression."""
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

    def column(self, name: str, header: str) -> str:
        """A column that the file heads with stray spaces, as the database calls it once loaded."""
        if header and self.key == "duckdb":  # its own CSV reader trims a header, and others do not
            pattern = r"[\s\pZ]*".join(["(?i)^", *map(re.escape, header.split()), "$"])
            return f"COLUMNS({self.string(pattern)})"
        return self.name((header.rstrip() if self.key == "mysql" else header) or name)

    def table(self, name: str) -> str:
        """`sales.orders` is a table in a schema. A part may be quoted as any database quotes it."""
        if "://" in name or without_secrets(name) != name:
            raise UserError(f"{name} is an address. Give a table's name, such as sales.orders.")
        if not re.fullmatch(rf"{_NAME_PART}(?:\.{_NAME_PART})*", name):
            raise UserError(f"{formatting.quoted(name)} is not the name of a table.")
        parts = []
        for double_quoted, ticked, bracketed, bare in re.findall(rf"{_NAME_PART}(?:\.|$)", name):
            if self.key == "snowflake" and re.fullmatch(r"[A-Za-z_][\w$]*", bare, re.ASCII):
                bare = bare.upper()
            quoted = double_quoted.replace('""', '"') + ticked.replace("``", "`")
            parts.append(quoted + bracketed.replace("]]", "]") + bare)
        return ".".join(map(self.name, parts))

    def string(self, text: str) -> str:
        """With codes for the characters that cannot be seen."""
        if self.key == "postgres":
            self.name(text)  # which refuses a null character, as PostgreSQL does
            if "\\" not in text and not _HIDDEN.search(text):
                return _quoted(text)
        if self.escapes:
            return f"{'E' if self.key == 'postgres' else ''}'{self._escaped(text)}'"
        prefix, join, opening, between = {
            "sqlite": ("", " || ", "CHAR(", ", "),
            "duckdb": ("", " || ", "CHR(", ") || CHR("),
            "tsql": ("N", " + ", "NCHAR(", ") + NCHAR("),
        }[self.key]
        pieces = [
            f"{opening}{between.join(str(ord(c)) for c in piece)})"
            if n % 2
            else prefix + _quoted(piece)
            for n, piece in enumerate(_HIDDEN.split(text))
            if piece or not text
        ]
        return f"({join.join(pieces)})" if _HIDDEN.search(text) else pieces[0]

    def fits(self, text: str, *shapes: str) -> str:
        """Whether it has one of these shapes, written with a shell's `*` and `[0-9]`."""
        if self.matches:
            return self.matches.format(text, self.string("|".join(map(self._pattern, shapes))))
        sign, anything = ("GLOB", "*") if self.key == "sqlite" else ("LIKE", "%")
        tests = (f"{text} {sign} {self.string(s.replace('*', anything))}" for s in shapes)
        return f"({' OR '.join(tests)})"

    def read(self, kind: str, text: str, cell: str) -> str:
        value = self.reads[kind].format(text=text, cell=cell)
        if not self.matches or (self.key, kind) == ("duckdb", "numeric"):  # these check it all
            return value
        has_intervals = kind == "time" and self.key in ("duckdb", "postgres")
        is_plain = self.matches.format(text, self.string(PLAIN["span" if has_intervals else kind]))
        return f"CASE WHEN {is_plain} THEN {value} END"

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

        special = "|".join([_HIDDEN.pattern.replace("+", ""), *map(re.escape, self.escapes)])
        return re.sub(special, escape, text)

    def _pattern(self, shape: str) -> str:
        def piece(found: re.Match[str]) -> str:
            if found[0] == "*":
                return ".*"
            literal = re.sub(r"(?<!^)\[|^[.]$", r"\\\g<0>", found[0])
            if self.key in ("duckdb", "mysql"):  # whose texts have no escapes of their own
                return "".join(f"\\x{{{ord(c):X}}}" if _HIDDEN.match(c) else c for c in literal)
            return literal

        pattern = "^" + re.sub(r"(?s)\[.*?\]|.", piece, shape) + "$"
        return pattern.removeprefix("^.*").removesuffix(".*$")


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


def _seconds(field: str) -> str:
    """`field` gives the hours, minutes or seconds of {text} as a number, from their place."""
    hours, minutes, seconds = (field.format(n=n, index=n - 1) for n in (1, 2, 3))
    return f"{hours} * 3600 + {minutes} * 60 + {seconds}"


_CLOCK = "[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
_DAY = "(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31"
_LEAP_DAY = "([0-9]{2}(0[48]|[2468][048]|[13579][26])|2000)-02-29"
PLAIN = {
    "numeric": "^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,2})?$",
    "date": f"^([0-9]{{4}}-({_DAY})|{_LEAP_DAY})"
    f"([ T]([01][0-9]|2[0-3]):{_CLOCK} ?(Z|[+-][01][0-9](:?[0-5][0-9])?)?)?$",
    "time": f"^[0-9]{{1,6}}:{_CLOCK}$",
    "span": f"^([0-9]{{1,6}} (year|mon|month|day)s?( |$)|[0-9]{{1,6}}:{_CLOCK}$)+$",
}
"""Text on which no database's CAST fails, or differs from the reader."""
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
