"""The viewer's scripts and styles, for a document that stands alone."""

from dtcore.resources import asset, module


def script(name: str = "viewer.js", given: str = "showViewer, showFigure") -> str:
    """JavaScript that leaves only the `given` functions on the window."""
    return (
        f'(() => {{"use strict";\n{module("viewer", name)}Object.assign(window, {{{given}}});}})();'
    )


def stylesheet() -> str:
    return asset("charts", "plot.css") + asset("viewer", "tree.css") + asset("viewer", "panel.css")
