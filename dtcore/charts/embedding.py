"""What a page needs to draw an ordinary figure, with buttons that download it under its title."""

import html
import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def described(figure: "Figure", title: str = "") -> dict[str, str]:
    """What `showFigure` takes. The title is plain text: this one, the `meta`, or the axes'."""
    layout = figure.layout
    axes = (axis.title.text for axis in (layout.yaxis, layout.xaxis))
    title = title or layout.meta or html.unescape(" by ".join(filter(None, axes)))
    return {"figure": figure.to_json(), "title": title}


def figure_html(figure: "Figure", element_id: str, title: str = "") -> str:
    """For a page that has plotly.js, and the viewer's `script()` and `stylesheet()`."""
    name, data = literal(element_id), literal(described(figure, title))
    return (
        f"<div id={name}></div>"
        f"<script>showFigure(document.getElementById({name}), {data});</script>"
    )


def literal(value: object) -> str:
    """JavaScript for the value, which no text in it can turn into the end of a script."""
    return json.dumps(value).replace("<", "\\u003c")
