"""One look for the ordinary charts. Text colour is left to the page, so it follows the theme."""

import html
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from dtcore import formatting
from dtcore.charts.palette import ACCENT, GRID, NEUTRAL

_CLEAR = "rgba(0, 0, 0, 0)"
AXIS: dict[str, Any] = {
    "gridcolor": GRID,
    "zeroline": False,
    "automargin": True,
    "fixedrange": True,
    "ticklabelstandoff": 4,
    "title": {"font": {"size": 13}, "standoff": 8},
}


def label(text: object, longest: int | None = None) -> str:
    """Users' text for a title, tick, legend or hover text. Never put it in a `hovertemplate`."""
    shown = str(text)
    if longest is not None and len(shown) > longest:
        tail = longest // 3
        shown = shown[: longest - tail - 1] + "…" + shown[len(shown) - tail :]
    return html.escape(shown, quote=False)


def labels(names: Sequence[str], longest: int) -> list[str]:
    """As `label`, for names that must be told apart."""
    short = formatting.told_apart(names, longest)
    return [label(short[name]) if name in short else label(name, longest) for name in names]


def figure(traces: Sequence[Any], height: int = 260, **layout: Any) -> go.Figure:
    """A figure in the shared style. `layout` is as for `update_layout`.

    Its `meta` is the title of a downloaded picture, as plain text.
    """
    base = {
        "template": {},
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "colorway": [ACCENT, NEUTRAL],
        "font": {"size": 13},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "xaxis": {**AXIS, "showgrid": False},
        "yaxis": AXIS,
    }
    return go.Figure(list(traces), base).update_layout(**layout)
