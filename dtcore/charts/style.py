"""One look for the ordinary charts. Text colour is left to the page, so it follows the theme."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.charts import style
from dtcore.charts.palette import ACCENT, GRID, NEUTRAL
from dtcore.data.derived import DAY
from dtcore.data.schema import Column

_CLEAR = "rgba(0, 0, 0, 0)"
AXIS: dict[str, Any] = {
    "gridcolor": GRID,
    "zeroline": False,
    "automargin": True,
    "fixedrange": True,
    "ticklabelstandoff": 4,
    "title": {"font": {"size": 13}, "standoff": 8},
}
_LONGEST_TITLE = 34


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


class Axis:
    """Plotly has no axis for times. They are drawn as one day's moments or, if longer, as hours."""

    def __init__(self, column: Column, values: Floats) -> None:
        self.column, self.values = column, values
        self.is_clock = column.is_time and not ((values < 0) | (values >= DAY)).any()

    def at(self, values: Floats) -> np.ndarray:
        if self.column.is_date or self.is_clock:
            return (values * 1e3).astype("datetime64[ms]")
        return values / 3_600 if self.column.is_time else values

    def labels(self, name: str = "") -> dict[str, Any]:
        title = style.label(name or self.column.title, _LONGEST_TITLE)
        if self.is_clock:
            span = np.nanmax(self.values) - np.nanmin(self.values)
            clock = "%H:%M" if span > 600 else "%H:%M:%S"
            return {"title": {"text": title}, "tickformat": clock, "hoverformat": "%H:%M:%S"}
        return {"title": {"text": title + (" (hours)" if self.column.is_time else "")}}
