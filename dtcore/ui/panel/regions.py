"""The Regions tab: the rows on two numeric columns, over what the tree says there."""

from functools import partial

import streamlit as st

from dtcore import formatting
from dtcore.charts.regions import MOST_POINTS, decision_regions, plottable
from dtcore.explain.node_rows import reaching
from dtcore.model.models import Node
from dtcore.model.regions import Plane, numeric_features, telling_pair
from dtcore.study.work import Work
from dtcore.ui import figures
from dtcore.ui.panel import markup
from dtcore.ui.session import workspace
from dtcore.ui.widgets import bound


def render(work: Work, node: Node) -> None:
    plane, table = Plane(node, *_axes(work, node)), work.dataset.train
    reached = reaching(plane.top, table)[0]
    rows = plottable(plane, table, reached)
    if not len(rows):
        st.caption("No training row at this node has a value in both columns.")
        return
    figures.show(decision_regions(plane, table, rows, work.focus_class), "regions")
    st.html(markup.aside(_caption(plane, len(reached), len(reached) - len(rows))))


def _axes(work: Work, node: Node) -> list[int]:
    """They follow the node until the user chooses, and then stay."""
    features = node.model.schema.features
    names = {k: features[k].title for k in numeric_features(node.model)}
    chosen: list[int] = workspace().draft("regions", tuple(names.items()), list)
    axes = list(chosen or telling_pair(node, work.learned.trees[0]))
    short = formatting.told_apart(names.values(), 18)

    def choose(side: int, feature: int) -> None:
        chosen[:] = axes[::-1] if feature == axes[1 - side] else axes
        chosen[side] = feature

    with st.container(horizontal=True, vertical_alignment="center", key="axes"):
        for side, label in enumerate(("Across", "Up")):
            bound(
                st.selectbox,
                label,
                axes[side],
                f"axis_{side}_{work.train_key}",
                partial(choose, side),
                options=list(names),
                format_func=lambda k: short.get(names[k], names[k]),
                label_visibility="collapsed",
            )
        if chosen:
            text = "Let the two columns follow the selected node again."
            st.button("Auto", help=text, on_click=chosen.clear)
    return axes


def _caption(plane: Plane, n_rows: int, n_blank: int) -> str:
    rows = formatting.plural(n_rows, "training row")
    drawn = min(n_rows - n_blank, MOST_POINTS)
    rows = f"{drawn:,} of the {rows}" if drawn < n_rows else f"The {rows}"
    if plane.is_whole:
        parts = [f"{rows}. The tree asks about no other column, so its regions are exact."]
    else:
        parts = [f"{rows} at the selected node."]
    if splits := [node.split for node in plane.regions() if node.split]:
        names = list(dict.fromkeys(split.question.column.title for split in splits))
        parts.append(
            f"Where it is hatched, the tree goes on to ask about {formatting.listed(names)}."
        )
    if n_blank:
        parts.append(f"Not drawn: {formatting.plural(n_blank, 'row')} without both values.")
    return " ".join(parts)
