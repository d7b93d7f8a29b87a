"""The HTML of the Edit tab, in the viewer's styles. Every piece of text goes through `escape`."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from dtcore import formatting
from dtcore.charts import palette
from dtcore.edits.forcing import Preview


def lead(sentence: str, remarks: Iterable[str] = ()) -> str:
    return f"<p class=dt-lead>{escape(sentence)}</p>{''.join(map(aside, remarks))}"


def aside(text: str) -> str:
    return f"<p class=dt-aside>{escape(text)}</p>" if text else ""


def table(rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in rows[0])
    body = "".join(f"<tr><th>{escape(row[0])}</th>{_cells(row[1:])}</tr>" for row in rows[1:])
    return f"<div class=dt-scroll><table class=dt-table><tr>{head}</tr>{body}</table></div>"


def folded(title: str, content: str) -> str:
    return f"<details class=dt-fold><summary>{escape(title)}</summary>{content}</details>"


def branches(labels: Sequence[str], seen: Preview, score_name: str) -> str:
    """A split on trial: its score, and each branch's rows and classes or mean."""
    lines = []
    for label, weight, outcome in zip(labels[:12], seen.weights, seen.outcomes, strict=False):
        if np.ndim(outcome):
            parts = "".join(
                f"<span style='width:{outcome[k] / weight:.1%};"
                f"background:{palette.class_colour(k)}'></span>"
                for k in np.flatnonzero(outcome).tolist()
            )
            mix = f"<span class=dt-mix>{parts}</span>"
        else:
            mix = f"<span>mean {formatting.rounded(outcome)}</span>"
        name, rows = escape(label), formatting.plural(weight, "row")
        lines.append(
            f"<div class=dt-side><span title='{name}'>{name}</span> {mix} <span>{rows}</span></div>"
        )
    lines += [f"<p class=dt-aside>and {len(labels) - 12:,} more</p>"] if len(labels) > 12 else []
    return f"<div class=dt-preview>{''.join(lines)}<p>{score_name}: <b>{seen.score}</b></p></div>"


def _cells(texts: Iterable[str]) -> str:
    return "".join(f"<td>{escape(text)}</td>" for text in texts)
