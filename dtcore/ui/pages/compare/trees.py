"""Two contenders' trees side by side, one panel for the clicked node, and the matrices."""

import streamlit as st

from dtcore import formatting
from dtcore.edits import EditedFit
from dtcore.evaluate.held_out import Outcome
from dtcore.evaluate.names import size_text
from dtcore.explain import explain
from dtcore.explain.blanks import beyond_the_rule
from dtcore.model.models import Node
from dtcore.ui import pages
from dtcore.ui.feedback import guard
from dtcore.ui.pages.compare import by_class, markup
from dtcore.ui.pages.compare.contest import Match, choose_pair
from dtcore.ui.panel import markup as panel
from dtcore.ui.reading_aids import rounding
from dtcore.ui.session import memo, workspace
from dtcore.ui.tree_view import tree_view
from dtcore.workspace import actions

SIDES = ("first", "second")
_CHARTS = [f"compare_{side}" for side in SIDES]


@st.fragment
def render(contest: Match) -> None:
    """A click reruns only this."""
    with guard():
        with st.container(key="pair"):
            *places, beside = st.columns([10, 10, 8.4], gap="xsmall")
            pair, nodes = choose_pair(contest, places), []
            for outcome, chart, place in zip(pair, _CHARTS, places, strict=True):
                with place:
                    model = outcome.fit.trees[0]
                    nodes.append(model.node(tree_view(model, chart, None)))
            side = _last_clicked()
            with beside.container(key="node"):
                _node(contest, pair[side], nodes[side], SIDES[side])
        if not contest.comparison.measure.schema.is_regression:
            for outcome, place in zip(pair, st.columns(2), strict=True):
                with place:
                    by_class.confusion(contest, outcome)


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
    return f"{size}, {formatting.counted(fit.model.depth, 'level')} deep"


def _node(contest: Match, outcome: Outcome, node: Node, side: str) -> None:
    model, test = node.model, contest.comparison.test
    tested = memo(f"compare stats {side}", model, lambda: model.stats_of(test))[node.id]
    why = memo(f"compare why {side}", node, lambda: explain(outcome.fit, node.id))
    title = f"<h6 class=dt-title>{'Why it stopped' if node.is_leaf else 'Why this split'}</h6>"
    lead = title + panel.lead(why.summary, why.remarks)
    position = contest.comparison.outcomes.index(outcome)
    whose = markup.heading(position, outcome.name, what_is_drawn(outcome))
    notes = panel.lead("", outcome.fit.notes[:1])
    counts = panel.header(node, tested, test.schema.classes, contest.problem.focus, rounding())
    counts += panel.aside(beyond_the_rule(node, contest.comparison.train))
    st.html(whose + counts + lead + panel.ranking(why) + notes)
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
