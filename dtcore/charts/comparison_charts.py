"""The charts of a comparison. A contender's colour and dash go by its position."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dtcore.arrays import Floats
from dtcore.charts import palette, style
from dtcore.charts.model_charts import leaves_axis, validation_traces
from dtcore.compare.cross_validation import CrossValidation
from dtcore.compare.curves import Curve
from dtcore.compare.search import Search, Trial
from dtcore.learn.options import CLASSIFIERS
from dtcore.results.gains import Gains
from dtcore.results.measure import Measure

# Unlike the classes' first colours, which share the page.
_COLOURS = ("#7d5cc6", "#2f9fbf", "#d5532b", "#8fbf5a", "#d470a6", "#96694a", "#d6c531", "#1fa588")
_DASHES = ("solid", "dash", "dashdot", "longdash")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")
_GUIDE = {"color": palette.NEUTRAL, "dash": "dot", "width": 1.5}
_BELOW = {"y": -0.22, "yanchor": "top"}
_MOST_POINTS = 500
_LONGEST_NAME = 40
MOST_COLUMNS = 15


def contender_colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


def roc(rankings: Mapping[str, Gains], label: str) -> go.Figure:
    hover = "Finds %{y:.0%} of the class, with %{x:.0%} of the others<extra></extra>"
    lines = [
        _line(k, name, r.share_of_others, r.share_of_class, hover, f": AUC {r.auc:.3f}")
        for k, (name, r) in enumerate(rankings.items())
    ]
    shares = {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return style.figure(
        [*lines, _guide([0, 1], [0, 1], "Guessing")],
        380,
        meta=f"ROC curves for {label}, on the test rows",
        xaxis={"title": "Other rows taken for the class (false positive rate)", **shares},
        yaxis={"title": "Found (true positive rate)", **shares},
        legend=_BELOW,
    )


def lift(rankings: Mapping[str, Gains], label: str) -> go.Figure:
    hover = "The likeliest %{x:.0%} of rows hold %{y:.2f} times their share<extra></extra>"
    lines = []
    for k, (name, ranking) in enumerate(rankings.items()):
        shares = np.union1d(np.linspace(0.01, 1, 100), ranking.share_of_rows[1:])
        lines.append(_line(k, name, shares, ranking.lift_at(shares), hover))
    return style.figure(
        [*lines, _guide([0, 1], [1, 1], "Guessing")],
        380,
        meta=f"Lift for {label}, on the test rows",
        xaxis={"title": "Share of the rows, likeliest first", "tickformat": ".0%"},
        yaxis={"title": "Lift", "rangemode": "tozero"},
        legend=_BELOW,
    )


def fold_scores(result: CrossValidation) -> go.Figure:
    """A dot for each fold, and a bar for the mean with its interval."""
    measure, n_folds = result.measure, result.folds.n_folds
    names = [*(contender.name for contender in result.contenders), "Baseline"]
    colours = [*map(contender_colour, range(len(names) - 1)), palette.NEUTRAL]
    spread = np.linspace(-0.28, 0.28, len(result.scored))
    folds = [f"Repeat {i // n_folds + 1}, fold {i % n_folds + 1}" for i in result.scored]
    traces = []
    if _is_far(result.baseline.mean(), result.scores):
        names.pop()
    for k, scores in enumerate([*result.scores, result.baseline][: len(names)]):
        mean, (low, high) = scores.mean(), result.interval(scores)
        dots = go.Scatter(
            x=scores,
            y=k + spread,
            mode="markers",
            marker={"color": palette.faded(colours[k], 0.45), "size": 7},
            text=folds,
            hovertemplate=f"%{{text}}: %{{x:{_format(measure)}}}<extra></extra>",
        )
        middle = go.Scatter(
            x=[mean],
            y=[k],
            mode="markers",
            marker={"color": colours[k], "size": 14, "symbol": "diamond"},
            error_x={"array": [high - mean], "arrayminus": [mean - low], "color": colours[k]},
            hovertemplate=f"Average: %{{x:{_format(measure)}}}<extra></extra>",
        )
        traces += [dots, middle]
    return style.figure(
        traces,
        70 + 62 * len(names),
        meta=f"The {measure.name} of each contender in {result.folds}",
        showlegend=False,
        xaxis=_score_axis(measure, "{} of each fold") | {"showgrid": True},
        yaxis=_name_axis(names),
    )


def score_curve(
    curve: Curve, measure: Measure, x_title: str, own_size: int | None = None
) -> go.Figure:
    """With `own_size`, x is a tree's size and a line marks the one that the algorithm chose."""
    traces = validation_traces(
        curve.x, curve.training, curve.validation, curve.error, _format(measure)
    )
    low, high = curve.validation - curve.error, curve.validation + curve.error
    xaxis: dict[str, Any] = {"title": x_title}
    if own_size:
        ends = [min(low.min(), curve.training.min()), max(high.max(), curve.training.max())]
        traces.append(_guide([own_size] * 2, ends, "Its own size"))
        xaxis = leaves_axis(max(curve.x.max(), own_size))
    return style.figure(traces, 320, xaxis=xaxis, yaxis=_score_axis(measure))


def importance(
    worse: Floats, names: Sequence[str], columns: Sequence[str], measure: Measure
) -> go.Figure:
    """`worse` is contenders × columns. Shows the columns that matter most to any of them."""
    order = np.argsort(-worse.max(axis=0), kind="stable")
    shown = order[np.abs(worse).max(axis=0)[order] > 0][:MOST_COLUMNS]
    scale, title = 1, f"Rise in {measure.name}"
    if measure.is_accuracy:
        scale, title = 100, "Points of accuracy lost"
    elif measure.sign > 0:
        title = f"{measure.name} lost"
    bars = [
        go.Bar(
            x=scale * amounts[shown],
            y=np.arange(len(shown)),
            orientation="h",
            name=style.label(name, _LONGEST_NAME),
            marker_color=contender_colour(k),
            hovertext=[f"{style.label(name)}, {style.label(columns[j])}" for j in shown],
            hovertemplate="%{hovertext}: %{x:.3g}<extra></extra>",
        )
        for k, (name, amounts) in enumerate(zip(names, worse, strict=True))
    ]
    return style.figure(
        bars,
        110 + len(shown) * (10 + 11 * len(names)),
        meta="The columns that each contender relies on",
        xaxis={"title": f"{title} when the column is shuffled", "showgrid": True, "zeroline": True},
        yaxis=_name_axis([columns[j] for j in shown]),
    )


def search_results(search: Search) -> go.Figure:
    """Score against leaves. A point's `customdata` is its position in `search.trials`."""
    measure, (root, *trials) = search.measure, search.trials
    if root is search.recommended or not _is_far(root.score, np.array([t.score for t in trials])):
        trials.append(root)
    least, most = min(t.n_leaves for t in trials), max(t.n_leaves for t in trials)
    traces = [_guide([least, most], [search.bar] * 2, "One standard error from the best")]
    for k, (algorithm, kind) in enumerate(CLASSIFIERS.items()):
        if own := [trial for trial in trials if trial.options.algorithm == algorithm]:
            symbols = [_SYMBOLS[k] + ("-open" if trial.has_idle_split else "") for trial in own]
            marker = {"color": contender_colour(k), "size": 11, "symbol": symbols}
            traces.append(_trials(search, own, kind.title, marker))
    ring = {"color": palette.SCALE[-1], "size": 24, "symbol": "circle-open", "line": {"width": 3}}
    traces.append(_trials(search, [search.recommended], "Recommended", ring))
    yaxis = _score_axis(measure, "Cross-validated {}")
    layout = {"meta": f"The trees that were tried, by {search.folds}", "hovermode": "closest"}
    return style.figure(traces, 400, xaxis=leaves_axis(most), yaxis=yaxis, **layout)


def _is_far(baseline: float, scores: Floats) -> bool:
    """Whether showing the baseline would squeeze the scores into a corner of the chart."""
    return bool(0 < 1.3 * np.ptp(scores) < abs(baseline - scores.mean()))


def _trials(search: Search, trials: Sequence[Trial], name: str, marker: Any) -> go.Scatter:
    return go.Scatter(
        x=[trial.n_leaves for trial in trials],
        y=[trial.score for trial in trials],
        customdata=[[search.trials.index(trial)] for trial in trials],
        hovertext=[style.label(trial.name) for trial in trials],
        hovertemplate=f"%{{hovertext}}<br>%{{x}} leaves, %{{y:{_format(search.measure)}}}"
        "<br>Click to open<extra></extra>",
        name=name,
        mode="markers",
        marker=marker,
        unselected={"marker": {"opacity": 1}},
    )


def _line(k: int, name: str, x: Floats, y: Floats, hover: str, note: str = "") -> go.Scatter:
    shown = np.unique(np.linspace(0, len(x) - 1, _MOST_POINTS).astype(int))
    return go.Scatter(
        x=x[shown],
        y=y[shown],
        mode="lines",
        name=style.label(name, _LONGEST_NAME) + note,
        line={"color": contender_colour(k), "dash": _DASHES[k % len(_DASHES)], "width": 2.5},
        hovertemplate=hover,
    )


def _guide(x: Sequence[float], y: Sequence[float], name: str) -> go.Scatter:
    return go.Scatter(x=x, y=y, mode="lines", name=name, line=_GUIDE, hoverinfo="skip")


def _format(measure: Measure) -> str:
    return ".1%" if measure.is_accuracy else ".4g"


def _score_axis(measure: Measure, pattern: str = "{}") -> dict[str, Any]:
    title = pattern.format(measure.name) + (" (lower is better)" if measure.sign < 0 else "")
    return {
        "title": title[0].upper() + title[1:],
        "tickformat": ".1~%" if measure.is_accuracy else "",
    }


def _name_axis(names: Sequence[str]) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(names))),
        "ticktext": style.labels(names, _LONGEST_NAME),
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
    }
