"""Names, values and conditions in SQL that SQLite and DuckDB read alike."""

import math
import sys
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction

from dtcore import formatting
from dtcore.data.schema import Column
from dtcore.data.spellings import other_spellings
from dtcore.errors import UserError
from dtcore.export import routing
from dtcore.model.split import Condition

_LONGEST_CHAIN = 30  # SQLite refuses an expression over 1,000 deep, and a + b + c is 3 deep


def name(text: str) -> str:
    return _quoted(text, '"')


def string(text: str) -> str:
    return _quoted(text, "'")


def amount(value: float) -> str:
    """A double, where the last bit does not matter. Without an exponent DuckDB sees a decimal."""
    text = repr(float(value))
    return text if "e" in text else text.removesuffix(".0") + "e0"


def threshold(value: float) -> str:
    """Exactly this double. SQLite can misread a decimal that lies near the middle of two."""
    text = formatting.exact(value)
    error = abs(Fraction(text) - Fraction(value)) / Fraction(math.ulp(value))
    if "e" not in text and len(Decimal(text).as_tuple().digits) <= 15 and error < 0.48:
        return text
    fraction, power = math.frexp(value)
    whole, power = int(fraction * 2**53), power - 53
    steps = [2**62] * (abs(power) // 62) + [2 ** (abs(power) % 62)]
    scaling = "".join(f" {'*' if power > 0 else '/'} {step}" for step in steps)
    return f"(CAST({whole} AS DOUBLE){scaling} /* {text} */)"


def chain(parts: Sequence[str], operator: str) -> str:
    while len(parts) > _LONGEST_CHAIN:
        starts = range(0, len(parts), _LONGEST_CHAIN)
        parts = [f"({operator.join(parts[i : i + _LONGEST_CHAIN])})" for i in starts]
    return operator.join(parts)


def test(condition: Condition) -> str:
    """True or else not true for a row of `x`, whose columns went through `reading`."""
    column = condition.column
    value = f"x.{name(column.name)}"
    if condition.levels is not None:
        names = [string(column.levels[level]) for level in sorted(condition.levels)]
        if not names:
            return f"{value} IS NULL" if condition.missing else "1 = 0"
        known = f"{value} = {names[0]}" if len(names) == 1 else f"{value} IN ({', '.join(names)})"
    else:
        write = _moment if column.is_date else threshold
        bounds = ((">", condition.low), ("<=", condition.high))
        parts = [f"{value} {sign} {write(cut)}" for sign, cut in bounds if cut is not None]
        known = " AND ".join(parts) or f"{value} IS NOT NULL"
    return f"({known} OR {value} IS NULL)" if condition.missing else known


def reading(column: Column) -> str:
    """A column as a double, a full ISO time or a level's own spelling; or NULL."""
    text = _text(column)
    if column.is_date:
        rest = f"SUBSTR('{routing.MIDNIGHT}', LENGTH({text}) + 1)"
        padded = f"REPLACE({text}, 'T', ' ') || {rest}"
        return f"CASE WHEN {_has_no_digit(text)} THEN NULL\n      ELSE {padded} END"
    if column.is_numeric:
        cell = f"numbered.{name(column.name)}"
        largest = amount(sys.float_info.max)  # SQLite would cast the text Inf to 0
        return (
            f"CASE WHEN LOWER({text}) = 'inf' THEN {largest}\n"
            f"      WHEN LOWER({text}) = '-inf' THEN -{largest}\n"
            f"      WHEN {_has_no_digit(text)} THEN NULL ELSE CAST({cell} AS DOUBLE) END"
        )
    blank = f"WHEN {text} IN (SELECT word FROM missing) THEN NULL"
    spellings = "".join(
        f"\n        WHEN {lowered} THEN {string(level)}"
        for other, level in other_spellings(column.levels).items()
        for lowered in _as_lowered(other, level)
    )
    otherwise = f"CASE LOWER({text}){spellings}\n        ELSE {text} END" if spellings else text
    exact = f"WHEN {text} IN ({', '.join(map(string, column.levels))}) THEN {text}"
    return f"CASE {exact}\n      {blank}\n      ELSE {otherwise} END"


def as_text(column: Column) -> str:
    """The column for `texts`. A time in UTC loses its zone."""
    text = f"TRIM(CAST(numbered.{name(column.name)} AS VARCHAR))"
    for zone in ("Z", "+00:00", "+00") if column.is_date else ():
        text = f"REPLACE({text}, '{zone}', '')"
    return text


def is_readable(column: Column, decimal_comma: bool) -> str:
    """Whether a number or date is missing or plain. SQLite would take "1,5" for 1."""
    text = _text(column)
    plain = f"TRIM({text}, '0123456789+-.eE') = ''"
    if decimal_comma:  # there, the text 1.500 is fifteen hundred
        stored = f"TYPEOF(numbered.{name(column.name)}) NOT IN ('text', 'VARCHAR')"
        plain += f" AND ({stored} OR {text} NOT LIKE '%.___')"
    if column.is_date:
        plain = f"{text} LIKE '____-__-__%' AND TRIM(SUBSTR({text}, 11), '0123456789T :.') = ''"
    return f"COALESCE({plain}\n      OR {_has_no_digit(text)}, TRUE)"


def _as_lowered(spelling: str, level: str) -> list[str]:
    """SQLite's LOWER leaves accented capitals, so their usual placings are spelled out."""
    if spelling.isascii():
        return [string(spelling)]
    usual = level, spelling, spelling.upper(), spelling.title(), spelling.capitalize()
    return [f"LOWER({string(text)})" for text in dict.fromkeys(usual)]


def _text(column: Column) -> str:
    return f"texts.{name(column.name)}"


def _has_no_digit(text: str) -> str:
    """Accountants write zero as "$ -", so a currency sign counts as a digit."""
    return f"NOT ({text} GLOB '*[0-9$€£]*')"


def _moment(seconds: float) -> str:
    """The last microsecond that is not after the cut."""
    try:
        micros = round(Fraction(seconds) * 10**6)
        moment = datetime(1970, 1, 1) + timedelta(microseconds=micros - (micros / 1e6 > seconds))
    except OverflowError:
        raise UserError(
            "SQL cannot express this model: a date lies outside years 1 to 9999."
        ) from None
    return string(moment.isoformat(" ", "microseconds"))


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise UserError(f"SQL cannot express this model: {text!r} holds a null character.")
    return mark + text.replace(mark, mark * 2) + mark
