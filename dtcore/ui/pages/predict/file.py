"""A file to score: upload, results, a preview and the download."""

import html
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from dtcore import formatting
from dtcore.data.holdout import SMALL_TABLE
from dtcore.data.reading.files import sheet_names
from dtcore.formatting import listed
from dtcore.predict.batch import Scored, read_to_score, score
from dtcore.results.headline import Result
from dtcore.ui import confusion
from dtcore.ui.markdown import plain
from dtcore.ui.pages.data.overrides import ENCODINGS
from dtcore.ui.pages.predict import check
from dtcore.ui.results_line import as_html
from dtcore.ui.session import act, memo, workspace
from dtcore.ui.widgets import bound, download, drop_box
from dtcore.workspace import actions
from dtcore.workspace.opening import open_file_to_score
from dtcore.workspace.state import FileToScore
from dtcore.workspace.workspace import Shown

PREVIEW_ROWS = 200
_PREVIEW_CLASSES = 6
_CONVENTIONS: dict[str, tuple[str, Mapping[Any, str]]] = {
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "encoding": ("Encoding", ENCODINGS),
    "day_first": ("Date order", {True: "Day first", False: "Month first"}),
}


def render(current: Shown) -> None:
    schema, to_score = current.model.schema, workspace().state.to_score
    if drop_box("File to score", "score", lambda files: open_file_to_score(workspace(), *files[0])):
        st.rerun()
    if to_score:
        _score(current, to_score)
    else:
        needed = schema.needed(current.model.used_features)
        columns = f"It needs the columns {listed(needed, 12)}, in any order. " if needed else ""
        target = f"If it has {schema.target.name}, the predictions are checked against that."
        st.caption(plain(f"Any kind of file that the sidebar takes. {columns}{target}"))


def _score(current: Shown, to_score: FileToScore) -> None:
    file, options = to_score.file, to_score.read_options
    data = workspace().data(file, "here, under File to score")
    top = st.container(horizontal=True, vertical_alignment="center")
    summary = top.empty()
    with top:  # first, since another sheet may be what mends a refusal
        _choose_conventions(to_score, memo("sheets to score", file, lambda: sheet_names(data)))
    with st.spinner(f"Reading {plain(file.name)}"):
        reading = memo(
            "reading to score",
            (to_score, current.formats, current.model.schema, current.model.used_features),
            lambda: read_to_score(current.model, current.formats, data, file.name, options),
        )
    with st.spinner(f"Scoring {formatting.plural(len(reading.frame), 'row')}"):
        focus = workspace().state.setup.focus
        key = current.key, reading, focus.label
        scored = memo(
            "scored", key, lambda: score(current.model, reading, focus, current.options.costs)
        )
    n = scored.frame[scored.added[0]].count()
    results = (
        Result(f"{n:,}", "row scored" if n == 1 else "rows scored", file.name),
        *scored.results,
    )
    summary.html(f'<div class="dt-results">{as_html(results)}</div>')
    with top:
        name = f"{Path(file.name).stem}-predictions.csv"
        download("Download predictions", name, lambda: b"".join(scored.csv_parts()), type="primary")
    if scored.notes:
        notes = "<br>".join(map(html.escape, scored.notes))
        st.html(f'<div class="dt-notice">{notes}</div>')
    if n >= SMALL_TABLE:
        check.render(current, reading)
    _preview(scored)
    if scored.confusion:
        st.markdown("**Right and wrong answers** (confusion matrix)")
        confusion.show(scored.confusion)


def _choose_conventions(to_score: FileToScore, sheets: tuple[str, ...]) -> None:
    def choose(name: str, label: str, choices: Mapping[Any, str], **looks: Any) -> None:
        change = act(actions.read_file_to_score, name)
        value, key = getattr(to_score.read_options, name), f"score_{name}_{to_score.file.digest}"
        looks |= {"options": list(choices), "format_func": choices.get, "optional": True}
        bound(st.selectbox, label, value, key, change, placeholder="Automatic", **looks)

    if len(sheets) > 1:
        choose("sheet", "Sheet", {sheet: sheet for sheet in sheets}, width=170)
    with st.popover("How it is read", type="tertiary"):
        for name, (label, choices) in _CONVENTIONS.items():
            choose(name, label, choices)


def _preview(scored: Scored) -> None:
    rows = np.arange(len(scored.frame))
    n_flagged = int(scored.flagged.sum())
    if n_flagged and st.toggle(f"Only the {formatting.plural(n_flagged, 'flagged row')}"):
        rows = rows[scored.flagged]
    prediction, *chances, rule, flags = scored.added
    chances = chances if len(chances) <= _PREVIEW_CLASSES else []
    own = scored.frame.columns[: -len(scored.added) - len(scored.ranking)]
    columns = [prediction, *chances, *scored.ranking, *([flags] if n_flagged else []), *own, rule]
    shown = scored.frame.iloc[rows[:PREVIEW_ROWS]][columns].astype({rule: str})
    shown.index = rows[:PREVIEW_ROWS] + 1
    config = {name: st.column_config.NumberColumn(format="percent") for name in chances}
    config[flags] = st.column_config.TextColumn(width=220)
    st.dataframe(shown, column_config=config, placeholder="")
    if len(rows) > PREVIEW_ROWS:
        st.caption(f"The first {PREVIEW_ROWS} rows. The download has them all.")
