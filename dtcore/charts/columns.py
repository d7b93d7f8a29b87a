"""How one column's values are spread, as a few counts and as a chart."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dtcore import formatting
from dtcore.arrays import Floats, Ints, bin_edges
from dtcore.charts import style
from dtcore.charts.palette import ACCENT, class_colour
from dtcore.data.encoding import level_text
from dtcore.data.reading import times
from dtcore.data.reading.values import as_floats

MOST_BARS = 12
_MOST_CLASSES = 10


@dataclass(frozen=True, eq=False)
class Bars:
    """`of_row` is each row's bar, or -1 for a missing or infinite value.

    `edges` are the bounds of a histogram's bars, and None where each bar has its label.
    """

    labels: list[str]
    of_row: Ints
    edges: np.ndarray | None = None

    def counts(
        self, rows: np.ndarray | slice = slice(None), amounts: Floats | None = None
    ) -> list[int]:
        """With `amounts`, each row counts for so many."""
        weights = None if amounts is None else amounts[rows]
        totals = np.bincount(self.of_row[rows] + 1, weights, len(self.labels) + 1)[1:]
        return list(map(round, totals.tolist()))


def bars(series: pd.Series) -> Bars:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _level_bars(series)
    is_date, is_time = series.dtype.kind == "M", series.dtype.kind == "m"
    values = as_floats(series.to_numpy())
    finite = np.isfinite(values)
    known = values[finite]
    of_row = np.full(len(values), -1)

    def text(value: float) -> str:
        if is_time:
            return times.text(round(value))
        return str(np.datetime64(int(value), "s"))[:10] if is_date else formatting.rounded(value)

    if len(np.unique(known[:1_000])) <= MOST_BARS and len(few := np.unique(known)) <= MOST_BARS:
        of_row[finite] = np.searchsorted(few, known)
        return Bars(
            [text(value) if is_date or is_time else level_text(value) for value in few], of_row
        )
    unit = 60 if is_time and np.ptp(known) > 3_600 else 1
    edges = bin_edges(known // unit if is_time else known, MOST_BARS) * unit
    of_row[finite] = np.searchsorted(
        edges[1:-1], known // unit * unit if is_time else known, "right"
    )
    half = unit / 2 if edges[0] < known.min() else 0  # bins of whole numbers end between two
    labels = [f"{text(low + half)} to {text(high - half)}" for low, high in pairwise(edges)]
    if is_time:  # an axis would count in seconds
        return Bars(labels, of_row)
    return Bars(labels, of_row, (edges * 1e3).astype("datetime64[ms]") if is_date else edges)


def _level_bars(series: pd.Series) -> Bars:
    """Commonest first, unless the levels have an order. The last bar takes any overflow."""
    codes, levels = series.cat.codes.to_numpy(np.int64), series.cat.categories
    counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
    order = np.arange(len(levels)) if series.cat.ordered else np.argsort(-counts, kind="stable")
    labels = list(levels[order[:MOST_BARS]])
    if len(levels) > MOST_BARS:
        labels[-1] = f"{len(levels) - MOST_BARS + 1:,} others"
    bar_of = np.append(np.minimum(np.argsort(order), MOST_BARS - 1), -1)
    return Bars(labels, bar_of[codes])


def column_figure(
    series: pd.Series, classes: pd.Series | None, height: int = 250, amounts: Floats | None = None
) -> go.Figure:
    """Rows by value, stacked by class if there are classes and few enough to tell apart."""
    spread = bars(series)
    groups = [("Rows", spread.counts(amounts=amounts), ACCENT)]
    if classes is not None:
        codes, names = pd.factorize(classes, sort=True)
        if len(names) <= _MOST_CLASSES:
            groups = [
                (level_text(name), spread.counts(codes == k, amounts), class_colour(k))
                for k, name in enumerate(names)
            ]
    edges, places = spread.edges, list(range(len(spread.labels)))
    is_sideways = isinstance(series.dtype, pd.CategoricalDtype)
    middles = places if edges is None else edges[:-1] + np.diff(edges) / 2
    traces = [
        go.Bar(
            x=counts if is_sideways else middles,
            y=places if is_sideways else counts,
            orientation="h" if is_sideways else "v",
            name=style.label(name, 20),
            marker_color=colour,
            hoverinfo="text",
            hovertext=[
                f"{style.label(label, 80)}<br>{style.label(name, 80)}: {count:,}"
                for label, count in zip(spread.labels, counts, strict=True)
            ],
        )
        for name, counts, colour in groups
    ]
    figure = style.figure(traces, height, barmode="stack", bargap=0.12, showlegend=len(groups) > 1)
    figure.update_layout(legend_traceorder="normal")
    ticks = {"tickvals": places, "ticktext": [style.label(label, 20) for label in spread.labels]}
    if is_sideways:
        figure.update_yaxes(**ticks, autorange="reversed", showgrid=False)
        return figure.update_xaxes(title_text="Rows", showgrid=True)
    return figure.update_xaxes(**(ticks if edges is None else {})).update_yaxes(title_text="Rows")
