"""Segments and rules as rows of figures, which the page and the report both set out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from dtcore import formatting
from dtcore.results.segments import Segments
from dtcore.rule_tables import RuleReport
from dtcore.rules import Figures


class Cell(NamedTuple):
    """`detail` goes under the text. `share` may be drawn as a bar."""

    text: str
    detail: str = ""
    share: float | None = None


@dataclass(frozen=True)
class Part:
    """The figures on the rows of one `kind`, training or test."""

    kind: str
    heads: tuple[str, ...]
    figures: Figures
    write: Callable[[int], list[Cell]]
    outside: Callable[[int], float] = lambda _: 0.0

    def cells(self, position: int) -> list[Cell]:
        """None if no row is covered."""
        return self.write(position) if self.figures.covered[position] else []


def class_parts(training: Figures | None, test: Figures | None) -> list[Part]:
    kinds = ("training", training), ("test", test)
    return [_rule_part(kind, figures) for kind, figures in kinds if figures]


def rule_parts(report: RuleReport) -> list[Part]:
    return _with_rows(class_parts(report.in_training, report.in_test), report)


def segment_parts(segments: Segments, label: str) -> list[Part]:
    kinds = ("training", segments.in_training), ("test", segments.in_test)
    parts = [_segment_part(segments, label, kind, figures) for kind, figures in kinds if figures]
    return _with_rows(parts, segments)


def outside_note(parts: Sequence[Part], position: int) -> str:
    """For a leaf that counts rows which its rule does not select."""
    amounts = ((part.kind, part.outside(position)) for part in parts)
    rows = " and ".join(f"{formatting.whole(n)} {kind}" for kind, n in amounts if n)
    return rows and f"Also counts rows outside the rule, for a missing value: {rows}."


def _with_rows(parts: list[Part], listed: RuleReport | Segments) -> list[Part]:
    tables = zip(parts, (listed.train, listed.test), strict=False)
    return [
        replace(part, outside=partial(listed.book.outside, table=rows)) for part, rows in tables
    ]


def _rule_part(kind: str, figures: Figures) -> Part:
    def write(i: int) -> list[Cell]:
        covered, support = formatting.whole(figures.covered[i]), Cell(_share(figures.support[i]))
        if figures.is_regression:
            numbers = map(formatting.rounded, (figures.mean[i], figures.error[i]))
            return [Cell(covered), support, *map(Cell, numbers)]
        right = f"{formatting.whole(figures.right[i])} right"
        return [Cell(covered, right), support, *_rate(figures, i, kind)]

    own = ("Mean", "Error") if figures.is_regression else ("Confidence", "Lift")
    return Part(kind, ("Covers", "Support", *own), figures, write)


def _segment_part(segments: Segments, label: str, kind: str, figures: Figures) -> Part:
    running = cache(partial(segments.running, figures))

    def write(i: int) -> list[Cell]:
        covered = figures.covered[i]
        size = Cell(formatting.whole(covered), _share(covered / figures.n_rows))
        if not figures.is_regression:
            found = running()[1][i]
            return [
                size,
                *_rate(figures, i, kind),
                Cell("–" if np.isnan(found) else f"{found:.0%}"),
            ]
        ends = [end[i] for end in segments.interval] if kind == "test" else segments.usual[i]
        span = "–" if np.isnan(ends[0]) else " to ".join(map(formatting.rounded, ends))
        return [size, Cell(formatting.rounded(figures.mean[i])), Cell(span)]

    if figures.is_regression:
        spread = "95% interval" if kind == "test" else "Usual range"
        return Part(kind, ("Rows", "Mean", spread), figures, write)
    return Part(kind, ("Rows", f"% {label}", "Lift", "Found so far"), figures, write)


def _rate(figures: Figures, i: int, kind: str) -> list[Cell]:
    """The share of the class, which on test rows has its interval, and the lift."""
    rate, lift, (low, high) = figures.confidence[i], figures.lift[i], figures.interval
    interval = f"{low[i] * 100:.0f} to {high[i]:.0%}" if kind == "test" else ""
    return [
        Cell(formatting.percent(rate), interval, rate),
        Cell("–" if np.isnan(lift) else f"{lift:,.2f}"),
    ]


def _share(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else formatting.percent(share)
