"""The viewer's scripts and styles."""

from functools import cache
from importlib.resources import files

from dtcore.charts import embedding

_CHART = ("layout", "folds", "figure", "painters", "frame", "overview", "input", "chart")
_PANEL = ("ticks", "plots", "panel")


@cache
def script() -> str:
    """JavaScript that defines TreeChart, NodePanel, showViewer and showFigure."""
    own = (asset(f"{part}.js") for part in (*_CHART, *_PANEL, "viewer"))
    return "\n".join([embedding.asset("plot.js"), *own])


@cache
def stylesheet() -> str:
    return embedding.asset("plot.css") + asset("tree.css") + asset("panel.css")


def asset(name: str) -> str:
    return (files("dtcore.viewer") / "assets" / name).read_text(encoding="utf-8")
