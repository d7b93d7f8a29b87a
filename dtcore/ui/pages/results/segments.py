"""The segments, best first, and the table's rows ranked by them."""

from pathlib import Path

import streamlit as st

from dtcore.data.spreadsheet import to_csv
from dtcore.formatting import rounded, share
from dtcore.predict.ranked import ranked_list
from dtcore.results import Findings
from dtcore.results.listing import segment_parts
from dtcore.rules import VERDICT_MEANING
from dtcore.ui import session
from dtcore.ui.markdown import plain
from dtcore.ui.pages.results import paged_list
from dtcore.ui.rule_markup import premise_html
from dtcore.ui.widgets import download
from dtcore.workspace.workspace import Shown

_OF_A_CLASS = (
    "**Lift** is a segment's share against the overall one. **Found so far** is how much of the "
    "class is in this segment and those above it. "
)


def render(current: Shown, found: Findings) -> None:
    segments, target = found.segments, found.model.schema.target.title
    overall = segments.in_training.overall[0]
    if found.position is None:
        lead = f"By mean {target} in training, which is {rounded(overall)} overall."
    else:
        outcome = f"{target} = {found.label}"
        lead = f"By their training share of {outcome}, which is {share(overall)} overall."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            plain(lead), help=("" if found.position is None else _OF_A_CLASS) + VERDICT_MEANING
        )
        download("Download segments", "segments.csv", lambda: to_csv(segments.frame()))
        offer_ranked_list(current, found)
    if found.segment_notes:
        st.caption(plain(" ".join(found.segment_notes)))
    parts, rounding = segment_parts(segments, found.label), session.rounding()

    def row(i: int) -> str:
        text = premise_html(segments.book, i, rounding)
        return paged_list.entry(segments.numbers[i], text, parts, i, segments.verdicts[i])

    key, head = (current.key, found.position), paged_list.header("Segment", parts)
    paged_list.render(segments.order, "segment", key, head, row, segments.book)


def offer_ranked_list(current: Shown, found: Findings) -> None:
    if current.work is None:
        return
    work, tip = current.work, "best first, with each row's segment"
    is_sample = bool(work.reading.sampled)
    download(
        "Download the sample, ranked" if is_sample else "Download the ranked list",
        f"{Path(work.reading.name).name.partition('.')[0]}-ranked.csv",
        lambda: b"".join(ranked_list(found, work.reading, work.asked).csv_parts()),
        help=f"The sampled rows, {tip}. `dtcore predict` ranks the whole table."
        if is_sample
        else f"Your table, {tip} and whether it was trained on.",
    )
