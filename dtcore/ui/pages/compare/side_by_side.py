"""Two contenders' trees side by side, one panel for the clicked node, and the matrices."""

from functools import partial

import streamlit as st

from dtcore import formatting
from dtcore.compare.contenders import size_text
from dtcore.compare.held_out import Outcome
from dtcore.edits import EditedFit
from dtcore.model.models import Node
from dtcore.ui import pages
from dtcore.ui.pages.compare import by_class, scoreboards
from dtcore.ui.pages.compare.contest import Match, choose_pair
from dtcore.ui.panel.markup import aside
from dtcore.ui.panel.sheet import NodePanel
from dtcore.ui.session import fragment, rounding, workspace
from dtcore.ui.tree_view import tree_view
from dtcore.viewer.sheets import Sheets
from dtcore.workspace import actions

SIDES = ("first", "second")
_CHARTS = [f"compare_{side}" for side in SIDES]


@fragment
def render(contest: Match) -> None:
    """A click reruns only this."""
    with st.container(key="pair"):
        *places, beside = st.columns([10, 10, 8.4], gap="xsmall")
        pair, nodes = choose_pair(contest, places), []
        for outcome, chart, place in zip(pair, _CHARTS, places, strict=True):
            with place:
                model = outcome.fit.trees[0]
                nodes.append(model.node(tree_view(model, chart, None)))
        side = _last_clicked()
        panel = _panel(contest, pair[side], _CHARTS[side])
        with beside.container(key="node"):
            _node(contest, pair[side], nodes[side], panel)
    if not contest.comparison.measure.schema.is_regression:
        for outcome, place in zip(pair, st.columns(2), strict=True):
            with place:
                by_class.confusion(contest, outcome)
    panel.send_ahead()


def _last_clicked() -> int:
    used = [chart for chart in workspace().state.view.selections if chart in _CHARTS]
    return _CHARTS.index(used[-1]) if used else 0


def what_is_drawn(outcome: Outcome) -> str:
    fit = outcome.fit
    size = size_text(fit.options, fit.model.n_leaves)
    if len(fit.trees) > 1:
        return f"the first of its {len(fit.trees)} trees, which vote"
    if fit.model is not fit.trees[0]:
        return f"the tree from which its {size} came"
    return f"{size}, {formatting.plural(fit.model.depth, 'level')} deep"


def _panel(contest: Match, outcome: Outcome, chart: str) -> NodePanel:
    fit, test, problem = outcome.fit, contest.comparison.test, contest.problem
    sheets = partial(Sheets, fit.trees[0], fit, test, problem.focus_class, rounding())
    key = fit.trees[0], problem.data_key, problem.focus_class
    return NodePanel.kept(chart, key, sheets, has_working=False)


def _node(contest: Match, outcome: Outcome, node: Node, panel: NodePanel) -> None:
    position, notes = contest.comparison.outcomes.index(outcome), outcome.fit.notes
    st.html(scoreboards.heading(position, outcome.name, what_is_drawn(outcome)))
    panel.show(node.id)
    if notes:
        st.html(aside(notes[0]))
    if st.button(
        "Open on the Tree page",
        key="open_compared",
        type="tertiary",
        icon=":material/account_tree:",
        help="Puts these settings in the sidebar, and shows the full calculation.",
    ):
        actions.open_tree(workspace(), outcome.fit.options, isinstance(outcome.fit, EditedFit))
        actions.select(workspace(), node)
        pages.go_to("Tree")
