"""A file to score: upload, results, a preview and the download."""

import html
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import streamlit as st

from dtcore import formatting
from dtcore.data.options import ReadOptions
from dtcore.data.read import GUESS_ALL, Reading, read_like
from dtcore.evaluate.headline import Result
from dtcore.formatting import listed
from dtcore.scoring.batch import Scored, score
from dtcore.ui import state
from dtcore.ui.feedback import guard
from dtcore.ui.session import Source, bound
from dtcore.ui.state import Shown
from dtcore.ui.text import plain

PREVIEW_ROWS = 200
_PREVIEW_CLASSES = 6
_MATRIX_CLASSES = 50
_CONVENTIONS: dict[str, tuple[str, dict[object, str]]] = {
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "day_first": ("Date order", {True: "Day first", False: "Month first"}),
}


@dataclass
class _Upload:
    """Streamlit empties an uploader that was out of sight, so the file is kept until replaced."""

    file: Source | None = None
    options: ReadOptions = GUESS_ALL

    def clear(self) -> None:
        self.file, self.options = None, GUESS_ALL


@st.fragment
def render(current: Shown) -> None:
    with guard():
        schema = current.model.schema
        needed = [schema.features[j].name for j in sorted(current.model.used_features)]
        upload = state.memo("file to score", None, _Upload)
        key = f"score_{state.source().token}"
        file = st.file_uploader("File to score", key=key, on_change=upload.clear)
        if file and not upload.file:
            upload.file = Source(file.file_id, file.name, file.getvalue())
        if upload.file:
            _score(current, upload, upload.file)
        else:
            columns = f"It needs the columns {listed(needed, 12)}, in any order. " if needed else ""
            target = f"If it has {schema.target.name}, the predictions are checked against that."
            st.caption(plain(f"CSV, Excel, ARFF or Parquet. {columns}{target}"))


def _score(current: Shown, upload: _Upload, file: Source) -> None:
    options, target = upload.options, current.model.schema.target.name
    with st.spinner(f"Reading {plain(file.name)}"):
        reading = state.memo(
            "reading to score",
            (file, options, current.formats, target),
            lambda: read_like(file.data, file.name, current.formats, options, target),
        )
    top = st.container(horizontal=True, vertical_alignment="center")
    summary = top.empty()
    with top:
        _choose_conventions(upload, reading, file.token)
    with st.spinner(f"Scoring {formatting.counted(len(reading.frame), 'row')}"):
        key = current.key, reading.fingerprint
        scored = state.memo("scored", key, lambda: score(current.model, reading))
    n = len(scored.frame)
    results = (
        Result(f"{n:,}", "row scored" if n == 1 else "rows scored", file.name),
        *scored.results,
    )
    summary.html(f'<div class="dt-results">{"".join(map(_as_html, results))}</div>')
    top.download_button(
        "Download predictions",
        lambda: b"".join(scored.csv_parts()),
        f"{Path(file.name).stem}-predictions.csv",
        "text/csv",
        icon=":material/download:",
        type="primary",
        on_click="ignore",
    )
    if scored.notes:
        notes = "<br>".join(map(html.escape, scored.notes))
        st.html(f'<div class="dt-notice">{notes}</div>')
    _preview(scored)
    if scored.confusion is not None and len(scored.confusion) <= _MATRIX_CLASSES:
        st.markdown("**Actual classes** (rows) against **predicted** (columns)")
        st.dataframe(scored.confusion, width="content")


def _choose_conventions(upload: _Upload, reading: Reading, token: str) -> None:
    options = upload.options
    if len(reading.sheets) > 1:
        sheet = options.sheet or reading.guesses.sheet
        arguments = {"options": reading.sheets, "label_visibility": "collapsed", "width": 170}
        chosen = bound(st.selectbox, "Sheet", sheet, f"score_sheet_{token}", **arguments)
        options = options if chosen == sheet else replace(options, sheet=chosen)
    with st.popover("Numbers and dates", type="tertiary"):
        for name, (label, choices) in _CONVENTIONS.items():
            value = bound(
                st.selectbox,
                label,
                getattr(options, name),
                f"score_{name}_{token}",
                options=list(choices),
                format_func=choices.get,
                index=None,
                placeholder="Automatic",
            )
            options = replace(options, **{name: value})
    if options != upload.options:
        upload.options = options
        st.rerun()


def _preview(scored: Scored) -> None:
    rows = np.arange(len(scored.frame))
    n_flagged = int(scored.flagged.sum())
    if n_flagged and st.toggle(f"Only the {formatting.counted(n_flagged, 'flagged row')}"):
        rows = rows[scored.flagged]
    prediction, *chances, rule, flags = scored.added
    chances = chances if len(chances) <= _PREVIEW_CLASSES else []
    own = scored.frame.columns[: -len(scored.added)]
    columns = [prediction, *chances, *([flags] if n_flagged else []), *own, rule]
    shown = scored.frame.iloc[rows[:PREVIEW_ROWS]][columns].astype({rule: str})
    shown.index = rows[:PREVIEW_ROWS] + 1
    config = {name: st.column_config.NumberColumn(format="percent") for name in chances}
    config[flags] = st.column_config.TextColumn(width=220)
    st.dataframe(shown, column_config=config)
    if len(rows) > PREVIEW_ROWS:
        st.caption(f"The first {PREVIEW_ROWS} rows. The download has them all.")


def _as_html(result: Result) -> str:
    value, name, detail = map(html.escape, (result.value, result.name, result.baseline))
    return f"<span><b>{value}</b> {name} <small>{detail}</small></span>"
