"""Two contenders' confusion matrices and trees, each with the reason for the clicked node."""

from collections.abc import Sequence

import streamlit as st

from dtcore import formatting
from dtcore.edits import EditedFit
from dtcore.evaluate.held_out import Outcome
from dtcore.evaluate.names import size_text
from dtcore.explain import explain
from dtcore.model.models import Node
from dtcore.ui import pages
from dtcore.ui.feedback import guard
from dtcore.ui.pages.compare import by_class, markup
from dtcore.ui.pages.compare.contest import Match, choose_pair
from dtcore.ui.panel import markup as panel
from dtcore.ui.session import memo, workspace
from dtcore.ui.tree_view import tree_view
from dtcore.workspace import actions

SIDES = ("first", "second")
_HEIGHT, _SMALL_HEIGHT = 470, 340


def render(contest: Match) -> None:
    pair = choose_pair(contest)
    if not contest.comparison.measure.schema.is_regression:
        for outcome, place in zip(pair, st.columns(2), strict=True):
            with place:
                by_class.confusion(contest, outcome)
    beside = fit_side_by_side(pair)
    places = st.columns(2) if beside else [st.container(), st.container()]
    for side, outcome, place in zip(SIDES, pair, places, strict=True):
        with place:
            _tree(contest, outcome, side, beside)


def fit_side_by_side(pair: Sequence[Outcome]) -> bool:
    """Whether both trees can be read whole at half the page's width."""
    trees = (outcome.fit.trees[0] for outcome in pair)
    return all(tree.depth <= 2 and tree.n_leaves <= 6 for tree in trees)


def what_is_drawn(outcome: Outcome) -> str:
    fit = outcome.fit
    size = size_text(fit.options, fit.model.n_leaves)
    if len(fit.trees) > 1:
        return f"the first of its {len(fit.trees)} trees, which vote"
    if fit.model is not fit.trees[0]:
        return f"the tree from which its {size} came"
    return f"{size}, {formatting.counted(fit.model.depth, 'level')} deep"


@st.fragment
def _tree(contest: Match, outcome: Outcome, side: str, is_narrow: bool) -> None:
    """A click reruns only this."""
    with guard(), st.container(key=f"contest_{side}", gap="xsmall"):
        position, model = contest.comparison.outcomes.index(outcome), outcome.fit.trees[0]
        aside = " ".join([f"{what_is_drawn(outcome)}.", *outcome.fit.notes[:1]])
        st.html(markup.heading(position, outcome.name, aside))
        chart, beside = (st.container(), st.container()) if is_narrow else st.columns([3, 2])
        with chart:
            chosen = tree_view(model, f"compare_{side}", _SMALL_HEIGHT if is_narrow else _HEIGHT)
        with beside.container(
            key=f"node_{side}", height="content" if is_narrow else _HEIGHT, border=False
        ):
            _node(contest, outcome, model.node(chosen), side)


def _node(contest: Match, outcome: Outcome, node: Node, side: str) -> None:
    model, test = node.model, contest.comparison.test
    tested = memo(f"compare stats {side}", model, lambda: model.stats_of(test))[node.id]
    why = memo(f"compare why {side}", node, lambda: explain(outcome.fit, node.id))
    title = f"<h6 class=dt-title>{'Why it stopped' if node.is_leaf else 'Why this split'}</h6>"
    lead = title + panel.lead(why.summary, why.remarks)
    st.html(panel.header(node, tested, test.schema.classes) + lead + panel.ranking(why))
    if st.button(
        "Open on the Tree page",
        key=f"open_{side}",
        type="tertiary",
        icon=":material/account_tree:",
        help="Puts these settings in the sidebar, and shows the full calculation.",
    ):
        actions.open_tree(workspace(), outcome.fit.options, isinstance(outcome.fit, EditedFit))
        actions.select(workspace(), node)
        pages.go_to("Tree")
