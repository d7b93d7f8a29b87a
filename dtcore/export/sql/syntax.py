"""Writing a name, a text and a number in SQL, by what a `Dialect` says of its database."""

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


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
