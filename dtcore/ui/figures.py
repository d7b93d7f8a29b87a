"""Plotly figures on the page. Streamlit's own element would load a second copy of plotly.js."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import streamlit.components.v1 as components_v1
from streamlit.components.v2 import component

from dtcore.charts import embedding
from dtcore.resources import module

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def show(figure: "Figure", key: str, clickable: bool = False, title: str = "") -> Any:
    """Gives the `customdata` of a point, in the run that follows a click on it.

    `title` heads a downloaded picture, in place of the figure's `meta`.
    """
    data = {**embedding.described(figure, title), "plotly": plotly_address()}
    drawn = element("figure_view")(
        key=f"figure_{key}", data={**data, "isClickable": clickable}, on_point_change=ignore
    )
    return drawn.point


def plotly_address() -> str:
    """Serves the plotly.js inside the plotly package, so the page needs no outside request."""
    library = components_v1.declare_component("plotly", path=str(files("plotly") / "package_data"))
    return f"component/{library.name}/plotly.min.js"


@cache
def element(name: str) -> Any:
    """The one that assets/NAME.js draws. Plotly's own styles do not reach into a shadow root."""
    return component(name, js=module("ui", f"{name}.js"), isolate_styles=False)


def ignore() -> None:
    """Streamlit keeps only the state that has a callback."""
