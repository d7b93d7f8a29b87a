"""The panel's plots, as data: a column's values, the score at each cut, and a numeric target.

A plot has `parts`, one above the other, along one axis. `assets/plots.js` draws it.
"""

from typing import Any

import numpy as np

from dtcore.arrays import Floats, bin_edges
from dtcore.charts import palette
from dtcore.explain.column import ColumnWork

Plot = dict[str, Any]
_BINS = 30
_MOST_POINTS = 400
_MOST_CLASSES = 8
_DIGITS = 5


def cut_plot(work: ColumnWork, score_name: str) -> Plot | None:
    """The rows along a numeric column, by class, above the score at each cut."""
    column, table, finite = work.column, work.cases.table, np.isfinite(work.values)
    if not column.is_numeric or not finite.any():
        return None
    values, weights = work.values[finite], work.cases.weights[finite]
    target = table.target[work.cases.rows[finite]]
    if table.schema.is_regression:
        step = len(values) // _MOST_POINTS + 1
        dots = _series("dots", palette.faded(palette.ACCENT, 0.55), values[::step], target[::step])
        rows = {"name": table.schema.target.title, "series": [dots]}
    else:
        rows = _class_histogram(work, values, target, weights)
    cuts = [c.high for c in work.conditions if c.high is not None and np.isfinite(c.high)]
    return {
        "title": f"Where to cut {column.title}",
        "name": column.title,
        "kind": "date" if column.is_date else "time" if column.is_time else "number",
        "rules": [[cut, palette.ACCENT] for cut in cuts],
        "parts": [rows | {"height": 120}, *_score_curve(work, score_name)],
    }


def distribution(name: str, samples: dict[str, tuple[Floats, Floats]], mean: float) -> Plot:
    """A numeric target's values and weights at a node, as shares, for each named set of rows."""
    edges = bin_edges(np.concatenate([values for values, _ in samples.values()]), _BINS)
    colours = palette.ACCENT, palette.SCALE[-1]
    bars = [
        _bars(label, colour, np.histogram(values, edges, weights=100 * weights / weights.sum())[0])
        for (label, (values, weights)), colour in zip(samples.items(), colours, strict=False)
        if weights.sum()
    ]
    return {
        "title": f"The values of {name} at this node",
        "name": name,
        "kind": "number",
        "rules": [[float(mean), palette.NEUTRAL]],
        "parts": [{"name": "% of rows", "height": 90, "edges": _brief(edges), "series": bars}],
    }


def _class_histogram(work: ColumnWork, values: Floats, labels: Floats, weights: Floats) -> Plot:
    edges, classes, sums = (
        bin_edges(values, _BINS),
        work.cases.table.schema.class_titles,
        work.cases.sums[0],
    )
    common = sorted(k for k in np.argsort(-sums, kind="stable")[:_MOST_CLASSES] if sums[k])
    parts = [(classes[k], palette.class_colour(k), labels == k) for k in common]
    if len(common) < np.count_nonzero(sums):
        parts.append(("other classes", palette.NEUTRAL, ~np.isin(labels, common)))
    bars = [
        _bars(name, colour, np.histogram(values[own], edges, weights=weights[own])[0])
        for name, colour, own in parts
    ]
    return {"name": "Rows", "edges": _brief(edges), "isStacked": True, "series": bars}


def _score_curve(work: ColumnWork, score_name: str) -> list[Plot]:
    profile = work.profile
    if profile is None:
        return []
    shown = np.unique(np.linspace(0, len(profile.gain) - 1, _MOST_POINTS).round().astype(int))
    best = [] if profile.chosen is None else [profile.chosen]
    shown = np.union1d(shown, np.array(best, int))
    x, y = profile.low[shown] / 2 + profile.high[shown] / 2, profile.gain[shown]
    finite = np.isfinite(x) & np.isfinite(y)
    if not finite.any():
        return []
    marked, is_best = finite & profile.boundary[shown], finite & np.isin(shown, best)
    series = [_series("line", palette.NEUTRAL, x[finite], y[finite])]
    if not work.cases.table.schema.is_regression:
        series.append(_series("dots", palette.NEUTRAL, x[marked], y[marked], "class boundary"))
    series.append(_series("diamonds", palette.ACCENT, x[is_best], y[is_best], "best cut"))
    drawn = [one for one in series if one["x"]]
    return [{"name": score_name, "height": 90, "isFromZero": True, "series": drawn}]


def _series(kind: str, colour: str, x: Floats, y: Floats, name: str | None = None) -> Plot:
    return {"kind": kind, "name": name, "colour": colour, "x": _brief(x), "y": _brief(y)}


def _bars(name: str, colour: str, heights: Floats) -> Plot:
    return {"kind": "bars", "name": name, "colour": colour, "y": heights.round(2).tolist()}


def _brief(values: Floats) -> list[float]:
    """With a few more digits than it takes to tell the two ends apart."""
    spread = np.ptp(values / 2) if len(values) else 0
    if not spread:
        return list(map(float, values))
    digits = _DIGITS + max(int(np.log10(np.abs(values).max() / spread)), 0)
    return [float(f"{value:.{digits}g}") for value in values.tolist()]
