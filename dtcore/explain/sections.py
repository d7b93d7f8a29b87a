"""Worksheet content as plain text in parts, for the page, the report and the terminal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

MOST_LINES = 12
"""Longer lists of branches or terms end in a count of the rest."""


@dataclass(frozen=True)
class Section:
    """Shown in this order: the title, a sentence, a table (first row the header), formulas."""

    title: str
    text: str = ""
    table: tuple[tuple[str, ...], ...] = ()
    formulas: tuple[str, ...] = ()


def score(value: float) -> str:
    """Four decimals, none for millions, or four digits for a number too small or large for that."""
    if value and not 5e-5 <= abs(value) < 1e12:
        return "0.0000" if abs(value) < 1e-13 else f"{value:.3e}".replace("-", "−")
    return f"{value + 0.0:,.{4 if abs(value) < 1e6 else 0}f}".replace("-", "−")


def brief_score(value: float) -> str:
    """For a ranking or a sentence, where the decimals of thousands are only clutter."""
    return f"{value:,.0f}".replace("-", "−") if 1e3 <= abs(value) < 1e6 else score(value)


def p_value(log_p: float) -> str:
    """From the natural logarithm, which holds p-values far below the smallest float."""
    if log_p > np.log(1e-4):
        return f"{min(np.exp(min(log_p, 0.0)), 1.0):.4f}"
    exponent, rest = divmod(log_p / np.log(10), 1)
    digits, carry = f"{10**rest:.2e}".split("e")
    return f"{digits}e−{-int(exponent) - int(carry)}"


def joined(terms: Sequence[str], sign: str = " + ") -> str:
    rest = len(terms) - MOST_LINES
    return sign.join([*terms[:MOST_LINES], *([f"… ({rest:,} more)"] if rest > 0 else [])])


def as_text(sections: Iterable[Section]) -> str:
    blocks = []
    for section in sections:
        lines = ([section.text] if section.text else []) + _aligned(section.table)
        lines += section.formulas
        blocks.append("\n".join([section.title, *(f"  {line}" for line in lines)]))
    return "\n\n".join(blocks)


def _aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
