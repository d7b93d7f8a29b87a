"""The charts of one model's results: its size, predictions, gains and columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.charts import palette, style
from dtcore.learn.size_curve import SizeCurve

_MOST_POINTS = 3_000
_MOST_COLUMNS = 10


def validation_traces(
    x: np.ndarray, training: Floats, validation: Floats, error: Floats, number: str
) -> list[go.Scatter]:
    """Two lines, and a band of one standard error. `number` is a format for the scores."""
    band = go.Scatter(
        x=np.append(x, x[::-1]),
        y=np.append(validation + error, (validation - error)[::-1]),
        mode="none",
        fill="toself",
        fillcolor=palette.faded(palette.ACCENT, 0.16),
        name="± 1 standard error",
        hoverinfo="skip",
    )
    line = {"x": x, "hovertemplate": f"%{{x:,.0f}}: %{{y:{number}}}<extra></extra>"}
    return [
        band,
        go.Scatter(y=training, name="Training", line_color=palette.NEUTRAL, **line),
        go.Scatter(y=validation, name="Cross-validated", line_color=palette.ACCENT, **line),
    ]


def leaves_axis(most: float) -> dict[str, Any]:
    if most <= 12:
        return {"title": "Leaves", "dtick": 1}
    ticks = [digit * 10**power for power in range(7) for digit in (1, 2, 3, 5)]
    return {"title": "Leaves", "type": "log", "tickvals": ticks}


def size_curve(curve: SizeCurve) -> go.Figure:
    x, error, number = curve.n_leaves, curve.validation_error, ".1%" if curve.is_rate else ".4g"
    chosen = go.Scatter(
        x=x[[curve.chosen]],
        y=error[[curve.chosen]],
        name="Chosen",
        mode="markers",
        marker={"size": 13, "symbol": "diamond", "color": palette.SCALE[-1]},
        hoverinfo="skip",
    )
    return style.figure(
        [*validation_traces(x, curve.training_error, error, curve.standard_error, number), chosen],
        height=320,
        meta="How the size of the tree was chosen",
        xaxis=leaves_axis(x.max()),
        yaxis={
            "title": {"text": curve.measure},
            "tickformat": ".0%" if curve.is_rate else "",
            "rangemode": "tozero",
        },
    )


def predicted_against_actual(
    name: str, actual: Floats, predicted: Floats, amounts: Floats | None = None
) -> go.Figure:
    """With `amounts`, a dot's area follows what its row counts for."""
    sizes = np.full(len(actual), 7.0)
    if amounts is not None:
        sizes = np.clip(sizes * np.sqrt(amounts / amounts.mean()), 3, 30)
    shown = slice(None, None, len(actual) // _MOST_POINTS + 1)
    ends = [min(actual.min(), predicted.min()), max(actual.max(), predicted.max())]
    traces = [
        go.Scatter(
            x=ends,
            y=ends,
            mode="lines",
            name="Perfect prediction",
            line={"color": palette.NEUTRAL, "dash": "dot"},
            hoverinfo="skip",
        ),
        go.Scatter(
            x=actual[shown],
            y=predicted[shown],
            mode="markers",
            name="Rows",
            marker={
                "color": palette.faded(palette.ACCENT, 0.6),
                "size": sizes[shown],
                "line": {"width": 0},
            },
            hovertemplate="Actual %{x:.4g}, predicted %{y:.4g}<extra></extra>",
        ),
    ]
    return style.figure(
        traces,
        320,
        meta=f"Predicted against actual {name}",
        xaxis={"title": {"text": f"Actual {style.label(name, 40)}"}},
        yaxis={"title": {"text": "Predicted"}},
    )


def gains(
    rows: Floats, found: Floats, label: str, cut: float | None = None, overall: float | None = None
) -> go.Figure:
    """The share of the class `label` that is `found` in each share of the `rows`, best first.

    Both rise from 0 to 1. `cut` marks a share of the rows. With the class's `overall` share, the
    curve of a perfect ranking is drawn too.
    """
    shown = np.unique(np.linspace(0, len(rows) - 1, _MOST_POINTS).astype(int))
    guide = {"mode": "lines", "hoverinfo": "skip"}
    line = {"color": palette.NEUTRAL, "width": 1.5}
    hover = "The top %{x:.0%} of rows hold %{y:.0%} of them<extra></extra>"
    traces = [
        go.Scatter(
            x=rows[shown],
            y=found[shown],
            mode="lines",
            name="This model",
            line={"color": palette.ACCENT, "width": 3},
            hovertemplate=hover,
        ),
        go.Scatter(x=[0, 1], y=[0, 1], name="At random", line=line | {"dash": "dot"}, **guide),
    ]
    if overall:
        best = {"x": [0, overall, 1], "y": [0, 1, 1], "line": line | {"dash": "dash"}}
        traces.append(go.Scatter(name="Perfect", **best, **guide))
    if cut is not None:
        caught, colour = float(np.interp(cut, rows, found)), palette.SCALE[-1]
        traces.append(
            go.Scatter(
                x=[cut, cut, 0],
                y=[0, caught, caught],
                mode="lines+markers",
                name=f"Top {formatting.share(cut)}: {formatting.share(caught)} found",
                line={"color": colour, "width": 1.5},
                marker={"color": colour, "size": [0, 12, 0], "opacity": 1},
                hoverinfo="skip",
            )
        )
    shares = {"tickformat": ".0%", "range": [-0.01, 1.03]}
    return style.figure(
        traces,
        340,
        meta=f"Gains: how many of “{label}” the top rows hold",
        xaxis={"title": {"text": "Share of the rows, likeliest first"}, **shares},
        yaxis={"title": {"text": f"Share of “{style.label(label, 24)}” found"}, **shares},
    )


def column_importance(names: Sequence[str], shares: Floats, target: str = "") -> go.Figure:
    """The columns with the largest `shares` of the importance, which are fractions of one."""
    order = [k for k in np.argsort(-shares, kind="stable") if shares[k] > 0]
    shown, rest = order[:_MOST_COLUMNS], order[_MOST_COLUMNS:]
    if len(rest) == 1:
        shown, rest = order, []
    full, amounts = [names[k] for k in shown], shares[shown].tolist()
    if rest:
        full.append(f"{len(rest):,} other columns")
        amounts.append(float(shares[rest].sum()))
    places = list(range(len(full)))
    bars = go.Bar(
        x=amounts,
        y=places,
        orientation="h",
        marker_color=[palette.ACCENT] * len(shown) + ([palette.NEUTRAL] if rest else []),
        text=[style.label(formatting.share(amount)) for amount in amounts],
        textposition="outside",
        cliponaxis=False,
        hovertext=[style.label(name) for name in full],
        hoverinfo="text",
    )
    return style.figure(
        [bars],
        56 + 27 * len(full),
        meta=f"The columns that matter most for {target}" if target else "Column importance",
        xaxis={
            "title": {"text": "Share of the importance"},
            "showticklabels": False,
            "range": [0, 1.18 * max(amounts, default=1)],
        },
        yaxis={
            "tickvals": places,
            "ticktext": style.labels(full, 30),
            "range": [len(full) - 0.5, -0.5],
            "showgrid": False,
        },
    )


def before_and_now(
    names: Sequence[str], panels: Mapping[str, tuple[Floats, Floats, str]]
) -> go.Figure:
    """A line for each segment, across panels that each have (before, now, the format of both)."""
    traces, axes, places = [], {}, list(range(len(names)))
    for k, (title, (before, now, number)) in enumerate(panels.items()):
        own = {"xaxis": f"x{k + 1}" if k else "x", "hoverinfo": "x", "showlegend": not k}
        gap, line = np.full(len(names), np.nan), {"color": palette.NEUTRAL, "width": 1.5}
        ends = np.column_stack([before, now, gap]).ravel()
        joins = own | {"showlegend": False, "hoverinfo": "skip"}
        traces.append(go.Scatter(x=ends, y=np.repeat(places, 3), mode="lines", line=line, **joins))
        for name, x, symbol, colour in (
            ("Before", before, "circle-open", palette.NEUTRAL),
            ("Now", now, "circle", palette.ACCENT),
        ):
            marker = {
                "size": 11,
                "symbol": symbol,
                "color": colour,
                "line": {"width": 2 * (x is before)},
            }
            traces.append(
                go.Scatter(x=x, y=places, mode="markers", name=name, marker=marker, **own)
            )
        axes[f"xaxis{k + 1 if k else ''}"] = style.AXIS | {
            "domain": [k / len(panels) + 0.03 * k, (k + 1) / len(panels) - 0.03],
            "title": {"text": style.label(title, 50), "font": {"size": 13}},
            "tickformat": number,
            "showgrid": True,
        }
    ticks = {"tickvals": places, "ticktext": [style.label(name, 52) for name in names]}
    return style.figure(
        traces,
        90 + 26 * len(names),
        meta="Each segment before and now",
        yaxis=ticks | {"range": [len(names) - 0.5, -0.5]},
        **axes,
    )
