"""The node panel's charts: a column's values, the score at each cut, and a numeric target."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtcore.arrays import Floats
from dtcore.charts import palette, style
from dtcore.charts.axes import Axis
from dtcore.explain.column import ColumnWork

_BINS = 30
_MOST_POINTS = 400
_MOST_CLASSES = 8


def cut_chart(work: ColumnWork, score_name: str) -> go.Figure | None:
    """The rows along a numeric column, by class, above the score at each cut."""
    column, finite = work.column, np.isfinite(work.values)
    if not column.is_numeric or not finite.any():
        return None
    axis = Axis(column, work.values)
    values, weights = work.values[finite], work.cases.weights[finite]
    target = work.cases.table.target[work.cases.rows[finite]]
    if work.cases.table.schema.is_regression:
        step = len(values) // _MOST_POINTS + 1
        marker = {"color": palette.faded(palette.ACCENT, 0.55), "size": 6}
        x = axis.at(values[::step])
        traces = [_points(x, target[::step], marker, None) | {"hoverinfo": "x+y"}]
        above = style.label(work.cases.table.schema.target.name, 18)
    else:
        traces, above = _class_histogram(work, axis, values, target, weights), "Rows"
    curve = _score_curve(work, axis)
    cuts = [c.high for c in work.conditions if c.high is not None]
    line = {"color": palette.ACCENT, "width": 2, "dash": "dot"}
    lines = [
        {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}
        for x in axis.at(np.array(cuts))
    ]
    layout: dict[str, Any] = {"yaxis": {"title": {"text": above}}}
    if curve:
        layout["yaxis"]["domain"] = [0.47, 1]
        layout["yaxis2"] = style.AXIS | {
            "domain": [0, 0.4],
            "title": style.AXIS["title"] | {"text": score_name},
            "rangemode": "tozero",
        }
    return style.figure(
        [*traces, *curve],
        height=320 if curve else 210,
        meta=f"Where to cut {column.name}",
        barmode="stack",
        bargap=0.08,
        shapes=lines,
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
        xaxis={"anchor": "y2" if curve else "y", **axis.labels()},
        **layout,
    )


def distribution(name: str, samples: dict[str, tuple[Floats, Floats]], mean: float) -> go.Figure:
    """A numeric target's values and weights at a node, as shares, for each named set of rows."""
    edges = _edges(np.concatenate([values for values, _ in samples.values()]))
    colours = palette.ACCENT, palette.SCALE[-1]
    traces = [
        _bars(edges, np.histogram(values, edges, weights=weights / weights.sum())[0])
        | {"name": label, "marker": {"color": colour}}
        for (label, (values, weights)), colour in zip(samples.items(), colours, strict=False)
        if len(values)
    ]
    line = {"color": palette.NEUTRAL, "width": 2, "dash": "dot"}
    return style.figure(
        traces,
        height=170,
        meta=f"The values of {name} at this node",
        barmode="group",
        shapes=[{"x0": mean, "x1": mean, "y0": 0, "y1": 1, "yref": "paper", "line": line}],
        xaxis={"title": {"text": style.label(name, 34)}},
        yaxis={"tickformat": ".0%"},
    )


def _class_histogram(
    work: ColumnWork, axis: Axis, values: Floats, labels: Floats, weights: Floats
) -> list[dict[str, Any]]:
    edges, classes, sums = _edges(values), work.cases.table.schema.classes, work.cases.sums[0]
    common = sorted(k for k in np.argsort(-sums, kind="stable")[:_MOST_CLASSES] if sums[k])
    parts = [(style.label(classes[k], 18), palette.class_colour(k), labels == k) for k in common]
    if len(common) < np.count_nonzero(sums):
        parts.append(("other classes", palette.NEUTRAL, ~np.isin(labels, common)))
    bars = []
    for name, colour, own in parts:
        heights = np.histogram(values[own], edges, weights=weights[own])[0]
        bar = _bars(edges, heights.round(2))
        bars.append(bar | {"x": axis.at(bar["x"]), "name": name, "marker": {"color": colour}})
    return bars


def _score_curve(work: ColumnWork, axis: Axis) -> list[dict[str, Any]]:
    profile = work.profile
    if profile is None:
        return []
    shown = np.unique(np.linspace(0, len(profile.gain) - 1, _MOST_POINTS).round().astype(int))
    best = [] if profile.chosen is None else [profile.chosen]
    shown = np.union1d(shown, np.array(best, int))
    shown = shown[np.isfinite(profile.middle[shown])]
    x, y, marked = (
        axis.at(profile.middle[shown]),
        profile.gain[shown],
        profile.boundary[shown],
    )
    hover = {"yaxis": "y2", "hovertemplate": "%{x}: %{y:.4f}<extra></extra>"}
    line = {"color": palette.NEUTRAL, "width": 1.5}
    dot = {"color": palette.NEUTRAL, "size": 7 if len(shown) < 60 else 4}
    star = {"color": palette.ACCENT, "size": 11, "symbol": "diamond"}
    is_best = np.isin(shown, best)
    return [
        {"type": "scatter", "x": x, "y": y, "mode": "lines", "line": line, "showlegend": False}
        | hover,
        _points(x[marked], y[marked], dot, "class boundary") | hover,
        _points(x[is_best], y[is_best], star, "best cut") | hover,
    ]


def _points(x: np.ndarray, y: Floats, marker: dict[str, Any], name: str | None) -> dict[str, Any]:
    legend = {"name": name, "showlegend": name is not None}
    return {"type": "scatter", "x": x, "y": y, "mode": "markers", "marker": marker, **legend}


def _bars(edges: Floats, heights: Floats) -> dict[str, Any]:
    return {"type": "bar", "x": edges[:-1] / 2 + edges[1:] / 2, "y": heights}


def _edges(values: Floats) -> Floats:
    """Whole numbers get bins of a whole width, so that no bin is empty by accident."""
    low, high = values.min(), values.max()
    if low == high:
        return np.array([low - 0.5 - abs(low) * 1e-9, high + 0.5 + abs(high) * 1e-9])
    if max(abs(low), abs(high)) < 1e12 and (values == np.round(values)).all():
        width = np.ceil((high - low + 1) / _BINS)
        return np.arange(low - 0.5, high + width, width)
    return np.linspace(low / 2, high / 2, _BINS + 1) * 2
