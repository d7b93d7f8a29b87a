"""The comparison that the page shows, and the long work that is done on request and then kept."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtcore import warm_up
from dtcore.compare.held_out import Comparison, Outcome
from dtcore.errors import UserError
from dtcore.learn.options import Options
from dtcore.results.focus import Focus
from dtcore.study.comparing import compared, with_test_rows
from dtcore.study.work import Problem
from dtcore.ui.feedback import Report, progress
from dtcore.ui.pages.compare import lineup, scoreboards
from dtcore.ui.session import current_work, memo, workspace
from dtcore.ui.widgets import bound
from dtcore.workspace.workspace import COMPILING

T = TypeVar("T")
_RESULTS_KEPT = 60


@dataclass(frozen=True, eq=False)
class Match:
    """`problem` has the compared rows. `settings` are those of the contenders that are grown."""

    problem: Problem
    settings: tuple[Options, ...]
    comparison: Comparison
    notes: list[str]
    key: Hashable

    @property
    def focus(self) -> Focus:
        """Without the cut-off, which changes no comparison."""
        return Focus(self.problem.focus.label)


def rows() -> Problem:
    return with_test_rows(workspace().problem(), workspace().cached)


def current() -> Match:
    problem, settings = workspace().problem(), tuple(lineup.settings())
    has_edits = workspace().state.timeline(problem.tree_key(workspace().options())).edits
    edited = current_work(with_edits=True) if has_edits else None
    key = problem.data_key, settings, edited and edited.key, problem.focus
    with progress() as report, st.spinner("Comparing" if warm_up.is_done() else COMPILING):
        run = partial(compared, problem, settings, edited, report, workspace().cached)
        return Match(rows(), settings, *memo("comparison", key, run), key)


def choose_pair(contest: Match, places: Sequence[DeltaGenerator]) -> tuple[Outcome, Outcome]:
    """Two of the contenders to look at closely, each named or chosen in its place."""
    outcomes = contest.comparison.outcomes
    names = [outcome.name for outcome in outcomes]
    chosen: list[str] = workspace().draft("compared pair", None, lambda: names[:2])
    if len(names) == 2:
        chosen[:] = names
    for side, label in enumerate(("Look at", "Beside")):
        offered = [name for name in names if name not in chosen[:side]]
        shown = chosen[side] = chosen[side] if chosen[side] in offered else offered[0]
        if len(names) == 2:
            places[side].html(scoreboards.heading(side, shown))
            continue
        with places[side].container(
            key=f"side_{side}", horizontal=True, vertical_alignment="center"
        ):
            st.html(scoreboards.dot(names.index(shown)), width="content")
            key = f"compare_side_{side}_{hash(tuple(offered))}"
            looks: dict[str, Any] = {"options": offered, "label_visibility": "collapsed"}
            bound(st.selectbox, label, shown, key, partial(chosen.__setitem__, side), **looks)
    return outcomes[names.index(chosen[0])], outcomes[names.index(chosen[1])]


def kept(contest: Match, key: Hashable) -> Any:
    """The result of `on_request` for this key and these rows, or None."""
    return _results().get((contest.problem.data_key, key))


def on_request(
    contest: Match, key: Hashable, label: str, compute: Callable[[Report], T]
) -> T | None:
    """The kept result, or else a button that works it out. Never call it in a fragment.

    Stop needs no code: like any click, it ends the run at the next report of progress.
    """
    place, results = st.empty(), _results()
    if kept(contest, key) is None and place.button(label, type="primary"):
        try:
            with place.container(horizontal=True, vertical_alignment="center"):
                st.button("Stop", icon=":material/stop:")
                with progress() as report:
                    results[contest.problem.data_key, key] = compute(report)
        except UserError:
            # Only once the bar is cleared: the page freezes on a change inside an emptied place.
            place.empty()
            raise
        if len(results) > _RESULTS_KEPT:
            del results[next(iter(results))]
        st.rerun()  # the summary above may show it too
    return kept(contest, key)


def _results() -> dict[Hashable, Any]:
    return workspace().draft("results on request", None, dict)
