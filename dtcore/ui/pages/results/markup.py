"""The rows of segments and rules: each one's words, then its training and test figures."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from dtcore import formatting
from dtcore.findings import Segments
from dtcore.findings.segments import DID_NOT_HOLD, HELD
from dtcore.rules import NOTABLE_FALL, Figures
from dtcore.ui.rule_markup import meter

_FAILED = (
    f"Test confidence is more than {NOTABLE_FALL * 100:.0f} points below training, and its whole "
    "interval is below it."
)
_BADGES = {
    HELD: f' <span class="dt-held">{HELD}</span>',
    DID_NOT_HOLD: f' <span class="dt-failed">{DID_NOT_HOLD}</span>',
}


def header(first: str, parts: list[str], is_regression: bool) -> str:
    names = ("Covers", "Support", *(("Mean", "Error") if is_regression else ("Confidence", "Lift")))
    return _header(first, dict.fromkeys(parts, names))


def row(
    number: str,
    text: str,
    position: int,
    training: Figures | None,
    test: Figures | None,
    failed: bool,
) -> str:
    """`text` is HTML."""
    badge = f' <span class="dt-failed" title="{_FAILED}">did not hold</span>' * failed
    groups = [_cells(f, position, f is test) for f in (training, test) if f]
    return _row(number, text + badge, groups, failed)


class SegmentTable:
    def __init__(self, segments: Segments, label: str) -> None:
        self.segments, self.label = segments, label
        self.parts = {"Training rows": segments.in_training}
        if segments.in_test:
            self.parts["Test rows"] = segments.in_test

    def header(self) -> str:
        if self.segments.position is None:
            names: list[Sequence[str]] = [
                ("Rows", "Mean", "Usual range"),
                ("Rows", "Mean", "95% interval"),
            ]
        else:
            names = [("Rows", "Gain", f"% {escape(self.label)}", "Lift")] * 2
        return _header("Segment", dict(zip(self.parts, names, strict=False)))

    def row(self, position: int, text: str) -> str:
        """`text` is HTML."""
        segments, verdict = self.segments, self.segments.verdicts[position]
        groups = [self._cells(figures, position) for figures in self.parts.values()]
        number, text = str(segments.numbers[position]), text + _BADGES.get(verdict, "")
        return _row(number, text, groups, verdict == DID_NOT_HOLD)

    def _cells(self, figures: Figures, i: int) -> str:
        segments, covered = self.segments, figures.covered[i]
        is_test = figures is segments.in_test
        if not covered:
            return f"<em>no {'test' if is_test else 'training'} rows</em>"
        size = f"{formatting.whole(covered)}<small>{_share(covered / figures.n_rows)}</small>"
        low, high = [end[i] for end in segments.interval] if is_test else (np.nan, np.nan)
        if segments.position is None:
            low, high = (low, high) if is_test else segments.usual[i]
            ends = "–" if np.isnan(low) else " to ".join(map(formatting.rounded, (low, high)))
            mean = f"<strong>{formatting.rounded(figures.mean[i])}</strong>"
            return _spans([size, mean, ends])
        gain = segments.running(figures)[1][i]
        reached = "–" if np.isnan(gain) else f"{gain:.0%}"
        return _spans([size, reached, *_rate(figures, i, low, high)])


def _header(first: str, parts: Mapping[str, Sequence[str]]) -> str:
    groups = "".join(
        f'<div class="dt-figures"><b>{part}</b>{_spans(names)}</div>'
        for part, names in parts.items()
    )
    return f'<div class="dt-entry dt-entry-head"><b class="dt-entry-text">{first}</b>{groups}</div>'


def _row(number: str, text: str, groups: list[str], failed: bool) -> str:
    return (
        f'<div class="dt-entry{" dt-entry-failed" * bool(failed)}"><div class="dt-entry-text">'
        f'<span class="dt-entry-number">{number}</span><div>{text}</div></div>'
        + "".join(f'<div class="dt-figures">{cells}</div>' for cells in groups)
        + "</div>"
    )


def _cells(figures: Figures, i: int, is_test: bool) -> str:
    covered = figures.covered[i]
    if not covered:
        return f"<em>no {'test' if is_test else 'training'} rows</em>"
    cells = [formatting.whole(covered), _share(figures.support[i])]
    if figures.is_regression:
        return _spans([*cells, *map(formatting.rounded, (figures.mean[i], figures.error[i]))])
    cells[0] += f"<small>{formatting.whole(figures.right[i])} right</small>"
    low, high = [end[i] for end in figures.interval] if is_test else (np.nan, np.nan)
    return _spans([*cells, *_rate(figures, i, low, high)])


def _rate(figures: Figures, i: int, low: float, high: float) -> list[str]:
    """The share of the class, over its interval if there is one, and the lift."""
    rate, lift = figures.confidence[i], figures.lift[i]
    interval = "" if np.isnan(low) else f"<small>{low * 100:.0f} to {high:.0%}</small>"
    shown = f"<strong>{formatting.percent(rate)}</strong>{meter(rate)}{interval}"
    return [shown, "–" if np.isnan(lift) else f"{lift:,.2f}"]


def _spans(cells: Sequence[str]) -> str:
    return "".join(f"<span>{cell}</span>" for cell in cells)


def _share(share: float) -> str:
    return "&lt;0.1%" if 0 < share < 0.0005 else formatting.percent(share)
