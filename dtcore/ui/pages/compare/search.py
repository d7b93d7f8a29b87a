"""Find me a good tree: the recommendation, and every tree that was tried."""

import streamlit as st

from dtcore import formatting
from dtcore.charts import comparison_charts
from dtcore.compare.folds import Folds
from dtcore.compare.search import Trial, find_good_tree
from dtcore.compare.tables import Rows
from dtcore.results.headline import figures_to_compare
from dtcore.study.work import solve
from dtcore.ui import figures, pages
from dtcore.ui.pages.compare import lineup, scoreboards
from dtcore.ui.pages.compare.contest import Match, on_request
from dtcore.ui.session import act, current_work, memo, workspace
from dtcore.workspace import actions


def render(contest: Match) -> None:
    train, costs = contest.comparison.train, contest.settings[0].costs
    folds = Folds.for_sizing(train, contest.problem.question.holdout.seed)
    st.caption(
        f"Tries each algorithm at a range of sizes, by {folds} of the training rows alone, and "
        "recommends the smallest tree within one standard error of the best."
    )
    found = on_request(
        contest,
        ("search", costs, contest.focus),
        "Find me a good tree",
        lambda report: find_good_tree(train, costs, folds, report, contest.focus),
    )
    if found is None:
        return
    aside = (
        f"Tried {formatting.plural(len(found.trials), 'tree')}; {found.baseline_text} scores "
        f"{found.measure.text(found.trials[0].score)}. Click any point to open its tree."
    )
    if any(trial.has_idle_split for trial in found.trials):
        aside += " Hollow points are passed over: they have a split that changes no answer."
    if workspace().problem().dataset.test is None:
        aside += " The Tree page grows it on all the rows, so its size may differ there."
    chosen = found.recommended
    if chosen.options == workspace().options():
        aside = f"That is your tree already. {aside}"
    with st.container(key="led_search", horizontal=True, vertical_alignment="center"):
        st.html(scoreboards.statement(found.sentence, aside))
        icon = ":material/account_tree:"
        st.button("Open it", type="primary", icon=icon, on_click=_open, args=(chosen,))
        st.button(
            "Add to the comparison",
            on_click=act(actions.add_contenders, chosen.options),
            disabled=not lineup.can_add(chosen.options),
        )
    if chosen.options != workspace().options():
        st.html(scoreboards.table(_beside_yours(contest, chosen)))
    if point := figures.show(comparison_charts.search_results(found), "search", clickable=True):
        _open(found.trials[point[0]])


def _beside_yours(contest: Match, chosen: Trial) -> Rows:
    """Both as they would be on the Tree page, so that nobody trades down unawares."""
    own = current_work()
    found = memo(
        "found tree", (own.data_key, chosen), lambda: solve(workspace().problem(), chosen.options)
    )
    lines = {
        name: figures_to_compare(work.edited, work.dataset.scored)
        for name, work in (("Your tree", own), (f"Recommended: {chosen.name}", found))
    }
    return [["", *lines["Your tree"]], *([name, *line.values()] for name, line in lines.items())]


def _open(trial: Trial) -> None:
    actions.open_tree(workspace(), trial.options)
    pages.go_to("Tree")
