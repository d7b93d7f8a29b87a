"""The rows in the plane of two numeric columns, over the regions that a tree makes of it."""

from collections import defaultdict
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtcore import formatting
from dtcore.arrays import Floats, Ints
from dtcore.charts import palette, style
from dtcore.charts.shading import Shading, largest
from dtcore.charts.style import Axis
from dtcore.data.table import Table
from dtcore.model.models import Node
from dtcore.model.regions import Plane

MOST_POINTS = 1_500
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x")
_EDGE = {"color": palette.NEUTRAL, "width": 1}
_LABELLED = 0.24, 0.12  # the least width and height of a region with words in it
_LONGEST_LABEL = 16

Trace = dict[str, Any]


def plottable(plane: Plane, table: Table, rows: Ints) -> Ints:
    """Those of the rows that have a place in the plane."""
    return rows[np.isfinite(table.values[[[plane.x], [plane.y]], rows]).all(axis=0)]


def decision_regions(plane: Plane, table: Table, rows: Ints, focus: int | None = None) -> go.Figure:
    """`rows` are plottable, and at least one. Of very many, an even sample is drawn."""
    features = table.schema.features
    x, y = (Axis(features[k], table.values[k, rows]) for k in (plane.x, plane.y))
    frame = np.array([_padded(x.values), _padded(y.values)])
    canvas, shading = _Canvas(plane, x, y, frame), Shading(plane.top.model, focus)
    sample = np.unique(np.linspace(0, len(rows) - 1, MOST_POINTS).round().astype(int))
    points = x.at(x.values[sample]), y.at(y.values[sample]), table.target[rows[sample]]
    dots = _amounts if table.schema.is_regression else _classes
    names = [x.column.title, y.column.title]
    short = formatting.told_apart(names, 26)
    xaxis, yaxis = (
        axis.labels(short.get(axis.column.title, "")) | {"range": axis.at(ends), "showgrid": False}
        for axis, ends in zip((x, y), frame, strict=True)
    )
    return style.figure(
        [*canvas.fills(shading), *dots(shading, *points), *canvas.outline(), canvas.words(shading)],
        290,
        meta=f"Decision regions for {table.schema.target.title}: {' and '.join(names)}",
        showlegend=True,
        legend={"itemclick": False, "itemdoubleclick": False, "itemsizing": "constant"},
        hovermode="closest",
        xaxis=xaxis,
        yaxis=yaxis,
    )


class _Canvas:
    """Draws nodes as rectangles within the `frame`, which is (x, y) × (low, high)."""

    def __init__(self, plane: Plane, x: Axis, y: Axis, frame: Floats) -> None:
        self.plane, self.x, self.y, self.frame = plane, x, y, frame
        boxes = ((node, self._box(node)) for node in plane.regions())
        self.boxes = {node: box for node, box in boxes if (box[:, 0] < box[:, 1]).all()}

    def fills(self, shading: Shading) -> list[Trace]:
        """One trace for each colour, and a hatched one for the nodes that ask on."""
        shades: dict[str | None, list[Floats]] = defaultdict(list)
        for node, box in self.boxes.items():
            tint = shading.tint(node)
            opacity = 0.2 if tint is None else round(0.48 * tint, 3)
            colour = palette.faded(shading.colour(node), opacity)
            shades[colour if node.is_leaf else None].append(box)
        hatch = {"shape": "/", "fgcolor": palette.faded(palette.NEUTRAL, 0.5), "solidity": 0.12}
        undecided = {"fillpattern": hatch, "fillcolor": palette.faded(palette.NEUTRAL, 0)}
        return [
            self._rectangles(boxes)
            | {"name": "region", "fill": "toself", "line": _EDGE}
            | ({"fillcolor": shade} if shade else undecided)
            for shade, boxes in shades.items()
        ]

    def outline(self) -> list[Trace]:
        selected = self.plane.selected
        if selected == self.plane.top or not self.plane.spans(selected):
            return []
        line = {"color": palette.ACCENT, "width": 3}
        return [self._rectangles([self._box(selected)]) | {"name": "selected", "line": line}]

    def words(self, shading: Shading) -> Trace:
        """What each large region says, in its top left corner."""
        least = np.ptp(self.frame, axis=1) * _LABELLED
        large = {
            node: box
            for node, box in self.boxes.items()
            if node.is_leaf and (np.ptp(box, axis=1) >= least).all()
        }
        corners = np.array([[box[0, 0], box[1, 1]] for box in large.values()]).reshape(-1, 2)
        return {
            "type": "scatter",
            "mode": "text",
            "x": self.x.at(corners[:, 0]),
            "y": self.y.at(corners[:, 1]),
            "text": [f" {style.label(_says(node, shading), _LONGEST_LABEL)}" for node in large],
            "textposition": "bottom right",
            "textfont": {"size": 12, "weight": 600},
            "hoverinfo": "skip",
            "showlegend": False,
        }

    def _box(self, node: Node) -> Floats:
        return np.clip(np.array(self.plane.spans(node)), self.frame[:, :1], self.frame[:, 1:])

    def _rectangles(self, boxes: list[Floats]) -> Trace:
        xs = [at for box in boxes for at in (*self.x.at(box[0, [0, 1, 1, 0, 0]]).tolist(), None)]
        ys = [at for box in boxes for at in (*self.y.at(box[1, [0, 0, 1, 1, 0]]).tolist(), None)]
        quiet = {"hoverinfo": "skip", "showlegend": False}
        return {"type": "scatter", "mode": "lines", "x": xs, "y": ys, **quiet}


def _says(leaf: Node, shading: Shading) -> str:
    if shading.rare is None:
        return leaf.label
    label = leaf.model.schema.class_titles[shading.rare]
    return formatting.share_of(leaf.model.answers[leaf.id, shading.rare], label)


def _classes(shading: Shading, x: np.ndarray, y: np.ndarray, target: Floats) -> list[Trace]:
    """The commonest classes first, so that they do not hide the others."""
    classes, labels = shading.model.schema.class_titles, target.astype(int)
    common = largest(np.bincount(labels), len(_SYMBOLS))
    names = style.labels([classes[k] for k in common], 18)
    traces = []
    for k, name in zip(common, names, strict=True):
        marker = {"color": palette.class_colour(k), "symbol": _SYMBOLS[k % len(_SYMBOLS)]}
        traces.append(_dots(x, y, labels == k, name, marker) | {"legendrank": k})
    if (others := ~np.isin(labels, common)).any():
        traces.insert(0, _dots(x, y, others, "other classes", {"color": palette.NEUTRAL}))
    return traces


def _amounts(shading: Shading, x: np.ndarray, y: np.ndarray, target: Floats) -> list[Trace]:
    """On the scale of the regions, so that a row that is predicted well blends in."""
    marker = {"color": target, "colorscale": palette.SCALE, "colorbar": {"thickness": 10}}
    if shading.low < shading.high:
        marker |= {"cmin": shading.low, "cmax": shading.high}
    hover = {"hovertemplate": "%{x}, %{y}: %{marker.color:,.4~r}<extra></extra>"}
    return [_dots(x, y, np.ones(len(x), bool), "rows", marker) | hover | {"showlegend": False}]


def _dots(x: np.ndarray, y: np.ndarray, own: np.ndarray, name: str, marker: Trace) -> Trace:
    size = 9 if len(x) < 50 else 6 if len(x) < 500 else 4
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": x[own],
        "y": y[own],
        "marker": {"size": size, "opacity": 0.85, **marker},
        "hoverinfo": "x+y+name",
    }


def _padded(values: Floats) -> list[float]:
    low, high = values.min(), values.max()
    margin = 0.12 * (high / 2 - low / 2) or max(abs(low) * 1e-3, 0.5)
    return [low - margin, high + margin]
