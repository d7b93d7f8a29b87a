"""Which target, and which rows to test on."""

from contextlib import suppress
from datetime import date

import pandas as pd
import streamlit as st

from dtcore import formatting
from dtcore.data.holdout import DEFAULT_SHARE
from dtcore.data.sampling import LEARNED_PART, SamplingPlan
from dtcore.errors import UserError
from dtcore.ui.markdown import plain
from dtcore.ui.session import act, workspace
from dtcore.ui.widgets import bound, drop_box, file_key
from dtcore.workspace import choosing, opening

_SPLITS = {
    "random": "Random rows",
    "latest": "The latest rows",
    "last": "The last rows",
    "file": "A second file",
    "none": "None: train on all rows",
}
_SAMPLES = (10_000, 100_000, 300_000, 1_000_000, 3_000_000)


def choose_target() -> None:
    reading, target = workspace().reading(), None
    titles = reading.titles  # Streamlit keeps `format_func`, which must not keep the table
    with suppress(UserError):
        target = workspace().roles().target
    bound(
        st.selectbox,
        "Target",
        target,
        file_key("target"),
        act(choosing.choose_target),
        options=list(reading.frame.columns),
        format_func=lambda name: titles.get(name, name),
        help="The column to predict. The Data page sets which others are used.",
    )
    question, place = workspace().roles(), st.empty()
    if reading.frame[question.target].dtype.kind == "f":
        bound(
            place.radio,
            "Task",
            question.regression,
            file_key("task"),
            act(choosing.choose_task),
            options=[False, True],
            format_func={False: "Classes", True: "A number"}.get,
            horizontal=True,
            help="Take each value as a class (classification), or as an amount (regression).",
        )


def choose_holdout() -> None:
    reading, question, kind = (
        workspace().reading(),
        workspace().roles(),
        choosing.split_kind(workspace()),
    )
    names = dict(_SPLITS)
    if not question.time and not choosing.date_columns(workspace()):
        del names["latest"]
    if reading.sampled:
        del names["last"]
        names["random"] = "All other rows"
    if question.group:
        names["random"] = (
            f"{'All other' if reading.sampled else 'Random, whole'} {question.group} groups"
        )
    bound(
        st.selectbox,
        "Test split",
        kind,
        file_key("split", question.group),
        act(choosing.choose_split),
        options=list(names),
        format_func=names.get,
        help="The tree never sees the test rows, so they show whether it holds on new data. "
        "Random rows keep each class's share. The latest go by date, the last by the file's order.",
    )
    holdout = workspace().state.setup.choices.holdout
    with st.container():
        if reading.sampled:
            _choose_sample(reading.sampled.plan)
        has_share = kind == "latest" or (kind == "random" and not reading.sampled)
        if has_share and holdout.since is None:
            _choose_share()
        if kind == "latest" and reading.role(question.time).dtype.kind == "M":
            _choose_date(reading.role(question.time), holdout.since)
        elif kind == "last":
            rows = int(reading.frame[question.target].count())
            bound(
                st.number_input,
                f"Last rows, of {formatting.count(rows)}",
                holdout.last,
                file_key("last"),
                lambda last: choosing.change_holdout(workspace(), last=last),
                min_value=1,
                max_value=max(rows - 1, holdout.last),
            )
        elif kind == "file":
            _choose_test_file()


def choose_seed() -> None:
    if choosing.split_kind(workspace()) == "random":
        bound(
            st.number_input,
            "Seed of the test split",
            workspace().state.setup.choices.holdout.seed,
            file_key("seed"),
            lambda seed: choosing.change_holdout(workspace(), seed=seed),
            min_value=0,
            help="Another seed holds out other rows. The same seed always gives the same rows.",
        )


def _choose_sample(plan: SamplingPlan) -> None:
    sizes = {plan.size, *(size for size in _SAMPLES if size < LEARNED_PART * plan.n_rows)}
    bound(
        st.selectbox,
        "Rows to learn from",
        plan.size,
        file_key("sample"),
        lambda size: choosing.change_holdout(workspace(), sample=size),
        options=sorted(sizes),
        format_func="About {:,}".format,
        help="They are drawn from the whole table. The same seed always draws the same rows.",
    )


def _choose_share() -> None:
    share = workspace().state.setup.choices.holdout.share
    if share is None:
        share = DEFAULT_SHARE
        with suppress(UserError):
            share = workspace().problem().question.holdout.share or 0
    percent = round(100 * share)
    bound(
        st.slider,
        "Share to test on",
        percent,
        file_key("share"),
        lambda chosen: choosing.change_holdout(workspace(), share=chosen / 100),
        min_value=0,
        max_value=max(90, percent),
        step=5,
        format="%d%%",
    )


def _choose_date(times: pd.Series, since: str | None) -> None:
    def choose(day: date | None) -> None:
        choosing.change_holdout(workspace(), kind="latest", since=day and day.isoformat())

    shown = pd.Timestamp(since).date() if since else None
    days = [times.min().date(), times.max().date(), *filter(None, [shown])]
    bound(
        st.date_input,
        "Test from this date on" if since else "Or from this date on",
        shown,
        file_key("since"),
        choose,
        min_value=min(days),
        max_value=max(days),
    )
    if since:
        st.button("Go by a share instead", on_click=choose, args=(None,), type="tertiary")


def _choose_test_file() -> None:
    def take(files: list[tuple[str, bytes]]) -> None:
        opening.open_test_file(workspace(), *files[0])

    help = "The same columns as the training file, the target among them."
    if drop_box("Test file", "test_file", take, help=help):
        st.rerun()
    if file := workspace().state.setup.test_file:
        st.caption(f"Testing on {plain(file.name)}.")
