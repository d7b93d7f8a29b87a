"""The comparison that the page shows, and the long work that is done on request and then kept."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtcore import formatting, warm_up
from dtcore.data.holdout import Dataset
from dtcore.data.question import Question
from dtcore.data.weighing import size_of
from dtcore.errors import UserError
from dtcore.evaluate.contenders import Contender, contenders, step, timed_fit
from dtcore.evaluate.focus import Focus
from dtcore.evaluate.held_out import Comparison, Outcome, always_holding_out, compare
from dtcore.learn.options import Options
from dtcore.ui.feedback import Report, progress
from dtcore.ui.pages.compare import lineup, markup
from dtcore.ui.session import current_work, memo, workspace
from dtcore.ui.widgets import bound
from dtcore.workspace.results import Problem
from dtcore.workspace.workspace import COMPILING

T = TypeVar("T")
_RESULTS_KEPT = 60


@dataclass(frozen=True, eq=False)
class ComparedRows:
    """`question` and `dataset` are the problem's own, unless that holds nothing out."""

    problem: Problem
    question: Question
    dataset: Dataset

    @property
    def is_own_split(self) -> bool:
        return self.dataset is not self.problem.dataset

    @property
    def focus(self) -> Focus:
        """Without the cut-off, which changes no comparison."""
        return Focus(self.problem.setup.focus.label)


@dataclass(frozen=True, eq=False)
class Match(ComparedRows):
    """`settings` are those of the contenders but an edited tree. `key` changes with any part."""

    settings: tuple[Options, ...]
    comparison: Comparison
    notes: tuple[str, ...]
    key: Hashable


def rows() -> ComparedRows:
    problem = workspace().problem()
    if problem.dataset.test is not None:
        return ComparedRows(problem, problem.question, problem.dataset)
    asked = problem.question
    holdout = always_holding_out(asked.holdout).settled(
        len(problem.dataset.train), bool(asked.time)
    )
    question = replace(asked, holdout=holdout)
    key = problem.data_key, question
    return ComparedRows(
        problem, question, memo("compare rows", key, lambda: question.dataset(problem.reading))
    )


def current(data: ComparedRows) -> Match:
    settings, train, data_key = tuple(lineup.settings()), data.dataset.train, data.problem.data_key
    has_edits = workspace().state.timeline(data.problem.tree_key(workspace().settings())).edits
    edited = current_work(with_edits=True) if has_edits else None
    joining, imported = edited if not data.is_own_split else None, data.problem.imported

    def run(report: Report) -> Comparison:
        field = contenders(settings)
        for k, contender in enumerate(field):
            doing = step(report, k, len(field), f"Growing {contender.name}")
            grow = partial(timed_fit, train, contender.options, doing)
            fitted = memo("compare fit", (data_key, contender.options), grow, len(field) + 1)
            field[k] = replace(contender, fitted=fitted)
        field += [Contender.of_edited(joining.edited)] if joining else []
        field += [Contender.of_imported(imported.fit)] if imported and not data.is_own_split else []
        return compare(
            train,
            data.dataset.test,
            field,
            report,
            copies=data.dataset.copies,
            giveaways=data.problem.asked.giveaways,
            focus=data.focus,
        )

    key = data_key, settings, joining and joining.key, data.focus
    with progress() as report, st.spinner("Comparing" if warm_up.is_done() else COMPILING):
        comparison = memo("comparison", key, partial(run, report))
    notes = []
    if data.dataset.n_whole and data.question.holdout.kind != "file":
        tested = formatting.counted(size_of(comparison.test), "test row")
        notes.append(f"Contenders are compared on a sample of {tested}.")
    if data.is_own_split:
        notes.append(
            f"A comparison needs unseen rows, so it holds out {size_of(comparison.test):,.0f} "
            f"and trains on {formatting.counted(size_of(train), 'row')}; the Tree page trains on "
            "them all."
        )
    if data.problem.setup.focus.top is not None:
        notes.append("Contenders answer without your cut-off.")
    if imported and data.is_own_split:
        notes.append("The imported tree has no test rows of its own, so it cannot take part.")
    if edited and not joining:
        notes.append("Your edited tree has seen every row, so it cannot take part.")
    return Match(data.problem, data.question, data.dataset, settings, comparison, tuple(notes), key)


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
            places[side].html(markup.heading(side, shown))
            continue
        with places[side].container(
            key=f"side_{side}", horizontal=True, vertical_alignment="center"
        ):
            st.html(markup.dot(names.index(shown)), width="content")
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
