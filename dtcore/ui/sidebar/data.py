"""Which file, which target, and which rows to test on."""

import html
from dataclasses import replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dtcore import formatting
from dtcore.data.holdout import DEFAULT_SHARE, SMALL_TABLE
from dtcore.errors import UserError
from dtcore.samples import SAMPLES
from dtcore.saving.project import is_saved_work
from dtcore.ui import opening, state
from dtcore.ui.session import Source, bound, session
from dtcore.ui.text import plain

_FILE_HELP = (
    "CSV, Excel, ARFF or Parquet, with a row for each case; or a saved model. "
    "It stays on this computer."
)
_SPLITS = {
    "random": "Random rows",
    "last": "The last rows",
    "file": "A second file",
    "none": "None: train on all rows",
}


def choose_file() -> None:
    current = session()
    file = st.file_uploader("Your table", key="upload", help=_FILE_HELP)
    upload = _as_source(file, current.upload)
    if upload != current.upload:
        # A saved model stays open when it is taken out, to make room for its data.
        was_shown = state.source() == current.upload and not is_saved_work(state.source().data)
        if upload:
            opening.take(upload)
            current.taken_out = None
        elif was_shown:
            current.taken_out = current.upload
            state.set_source(Source.of_sample(SAMPLES[0]))
        current.upload = upload  # last, so that a run that is stopped on the way is made up for

    source = state.source()
    samples = {sample.title: sample for sample in SAMPLES}
    own = {f"{file.name} (yours)": file for file in (upload, source) if file and not file.sample}
    shown = source.sample.title if source.sample else f"{source.name} (yours)"
    key = f"{upload.token if upload else 'no upload'} data"
    chosen = bound(st.selectbox, "Data", shown, key, options=[*own, *samples])
    if chosen != shown:
        state.set_source(own.get(chosen) or Source.of_sample(samples[chosen]))
    sample = state.source().sample
    about = st.empty()
    if sample:
        lesson, credit = html.escape(sample.lesson), html.escape(sample.credit)
        about.html(f'<div class="dt-sample">{lesson} <small>{credit}</small></div>')


def choose_target() -> None:
    reading = state.reading()
    try:
        target = state.target()
    except UserError:
        target = None
    chosen = bound(
        st.selectbox,
        "Target",
        target,
        file_key("target"),
        options=list(reading.frame.columns),
        help="The column to predict. The Data page sets which others are used.",
    )
    if chosen is not None and chosen != target:
        state.set_target(chosen)
    place = st.empty()
    if reading.frame[state.target()].dtype.kind == "f":
        regression = state.is_regression()
        chosen_task = bound(
            place.radio,
            "Task",
            regression,
            file_key("task", state.target()),
            options=[False, True],
            format_func={False: "Classes", True: "A number"}.get,
            horizontal=True,
            help="Take each value as a class (classification), or as an amount (regression).",
        )
        if chosen_task != regression:
            session().data.regression = chosen_task


def choose_holdout() -> None:
    data = session().data
    holdout = data.holdout
    rows = int(state.reading().frame[state.target()].count())
    kind = bound(
        st.selectbox,
        "Test split",
        holdout.kind,
        file_key("split"),
        options=list(_SPLITS),
        format_func=_SPLITS.get,
        help="The tree never sees the test rows, so they show whether it holds on new data. "
        "Random rows keep each class's share. Use the last rows for data in order of time.",
    )
    data.holdout = holdout = replace(holdout, kind=kind)
    place = st.empty()
    if kind == "random":
        usual = 0 if rows < SMALL_TABLE else DEFAULT_SHARE
        percent = round(100 * (usual if holdout.share is None else holdout.share))
        limits = {"min_value": 0, "max_value": max(90, percent), "step": 5, "format": "%d%%"}
        chosen = bound(place.slider, "Share to test on", percent, file_key("share"), **limits)
        if chosen != percent:
            data.holdout = replace(holdout, share=chosen / 100)
    elif kind == "last":
        most = max(rows - 1, 1)
        last = min(holdout.last or max(round(DEFAULT_SHARE * rows), 1), most)
        label = f"Last rows, of {formatting.count(rows)}"
        last = bound(place.number_input, label, last, file_key("last"), min_value=1, max_value=most)
        data.holdout = replace(holdout, last=last)
    elif kind == "file":
        with place.container():
            _choose_test_file()


def choose_seed() -> None:
    data = session().data
    if data.holdout.kind == "random":
        seed = bound(
            st.number_input,
            "Seed of the test split",
            data.holdout.seed,
            file_key("seed"),
            min_value=0,
            help="Another seed holds out other rows. The same seed always gives the same rows.",
        )
        data.holdout = replace(data.holdout, seed=seed)


def file_key(*parts: object) -> str:
    """A widget's key that is new for each file, so that no choice leaks from one to the next."""
    return "_".join(map(str, (*parts, state.source().token)))


def _choose_test_file() -> None:
    """Streamlit empties an uploader that was out of sight, so the file is kept until replaced."""
    data = session().data
    help = "The same columns as the training file, the target among them."
    file = st.file_uploader(
        "Test file", key=file_key("test_file"), help=help, on_change=_drop_test_file
    )
    if file:
        data.test_source = _as_source(file, data.test_source)
    elif data.test_source:
        st.caption(f"Testing on {plain(data.test_source.name)}.")


def _drop_test_file() -> None:
    session().data.test_source = None


def _as_source(file: UploadedFile | None, known: Source | None) -> Source | None:
    if file is None:
        return None
    is_known = known is not None and known.token == file.file_id
    return known if is_known else Source(file.file_id, file.name, file.getvalue())
