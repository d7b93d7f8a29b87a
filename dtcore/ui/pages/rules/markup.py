"""The rows of the Rules page: a rule, then its training and test figures."""

import numpy as np

from dtcore import formatting
from dtcore.rules import NOTABLE_FALL, Figures
from dtcore.ui.rule_markup import meter

_FAILED = (
    f"Test confidence is more than {NOTABLE_FALL * 100:.0f} points below training, and its whole "
    "interval is below it."
)


def header(first: str, parts: list[str], is_regression: bool) -> str:
    names = ("Mean", "Error") if is_regression else ("Confidence", "Lift")
    cells = "".join(f"<span>{name}</span>" for name in ("Covers", "Support", *names))
    groups = "".join(f'<div class="dt-figures"><b>{part}</b>{cells}</div>' for part in parts)
    return f'<div class="dt-entry dt-entry-head"><b class="dt-entry-text">{first}</b>{groups}</div>'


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
    return (
        f'<div class="dt-entry{" dt-entry-failed" * failed}"><div class="dt-entry-text">'
        f'<span class="dt-entry-number">{number}</span><div>{text}{badge}</div></div>'
        + "".join(f'<div class="dt-figures">{cells}</div>' for cells in groups)
        + "</div>"
    )


def _cells(figures: Figures, i: int, is_test: bool) -> str:
    covered = figures.covered[i]
    if not covered:
        return f"<em>no {'test' if is_test else 'training'} rows</em>"
    cells = [formatting.count(covered), _share(figures.support[i])]
    if figures.is_regression:
        cells += [formatting.rounded(figures.mean[i]), formatting.rounded(figures.error[i])]
    else:
        confidence, lift = figures.confidence[i], figures.lift[i]
        detail = f"<small>{formatting.count(figures.right[i])} right</small>"
        cells[0] += detail
        interval = ""
        if is_test:
            low, high = (end[i] for end in figures.interval)
            interval = f"<small>{low * 100:.0f} to {high:.0%}</small>"
        cells.append(
            f"<strong>{formatting.percent(confidence)}</strong>{meter(confidence)}{interval}"
        )
        cells.append("–" if np.isnan(lift) else f"{lift:,.2f}")
    return "".join(f"<span>{cell}</span>" for cell in cells)


def _share(share: float) -> str:
    return "&lt;0.1%" if 0 < share < 0.0005 else formatting.percent(share)
