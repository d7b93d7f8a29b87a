"""The charts under the tree: error against size, and predicted against actual."""

import numpy as np
import plotly.graph_objects as go

from dtcore.arrays import Floats
from dtcore.charts import palette, style
from dtcore.learn.cost_complexity import SizeCurve

_MOST_POINTS = 3_000


def size_curve(curve: SizeCurve, regression: bool) -> go.Figure:
    x, error, spread = curve.n_leaves, curve.validation_error, curve.standard_error
    number = ".4g" if regression else ".1%"
    hover = f"%{{x}} leaves: %{{y:{number}}}<extra></extra>"
    traces = [
        go.Scatter(
            x=np.append(x, x[::-1]),
            y=np.append(error + spread, (error - spread)[::-1]),
            mode="none",
            fill="toself",
            fillcolor=palette.faded(palette.ACCENT, 0.16),
            name="± 1 standard error",
            hoverinfo="skip",
        ),
        go.Scatter(x=x, y=curve.training_error, name="Training", line_color=palette.NEUTRAL),
        go.Scatter(x=x, y=error, name="Cross-validated", line_color=palette.ACCENT),
        go.Scatter(
            x=x[[curve.chosen]],
            y=error[[curve.chosen]],
            name="Chosen",
            mode="markers",
            marker={"size": 13, "symbol": "diamond", "color": palette.SCALE[-1]},
        ),
    ]
    for trace in traces[1:]:
        trace.hovertemplate = hover
    logarithmic = {"type": "log", "dtick": "D2", "minorloglabels": "complete"}
    return style.figure(
        traces,
        height=320,
        xaxis={"title": "Leaves", **(logarithmic if x.max() > 30 else {})},
        yaxis={
            "title": "Mean squared error" if regression else "Error rate",
            "tickformat": "" if regression else ".0%",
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
    actual_title = f"Actual {style.label(name, 40)}"
    return style.figure(traces, 320, xaxis={"title": actual_title}, yaxis={"title": "Predicted"})
