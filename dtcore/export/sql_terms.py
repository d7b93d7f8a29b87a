"""Names, values and conditions in SQL that SQLite and DuckDB read alike."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from dtcore import formatting
from dtcore.data.schema import Column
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
    """True or else not true for a row of `x`, which has the model's values."""
    column = condition.column
    value = f"x.{name(column.name)}"
    if condition.levels is not None:
        names = [string(column.levels[level]) for level in sorted(condition.levels)]
        if not names:
            return f"{value} IS NULL" if condition.missing else "1 = 0"
        known = f"{value} = {names[0]}" if len(names) == 1 else f"{value} IN ({', '.join(names)})"
    else:
        bounds = ((">", condition.low), ("<=", condition.high))
        parts = [f"{value} {sign} {_cut(column, cut)}" for sign, cut in bounds if cut is not None]
        known = " AND ".join(parts) or f"{value} IS NOT NULL"
    return f"({known} OR {value} IS NULL)" if condition.missing else known


def _cut(column: Column, cut: float) -> str:
    remark = f" /* {column.text(cut)} */" if column.is_date or column.is_time else ""
    return threshold(routing.cut(column.format, cut)) + remark


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise UserError(f"SQL cannot express this model: {text!r} holds a null character.")
    return mark + text.replace(mark, mark * 2) + mark
