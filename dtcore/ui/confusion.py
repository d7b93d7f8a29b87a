"""A confusion matrix on the page."""

from html import escape

import pandas as pd
import streamlit as st

from dtcore.charts import palette
from dtcore.results.metrics import Confusion

_MOST_SHADED = 10
_RIGHT, _WRONG = "#1fa588", "#d5532b"
_CORNER = "True ↓ Predicted →"


def show(matrix: Confusion) -> None:
    """Each cell is shaded by its share of the true class. Many classes get a grid to scroll."""
    classes, counts = matrix.classes, matrix.counts
    if len(classes) > _MOST_SHADED:
        st.dataframe(
            pd.DataFrame(counts, pd.Index(classes, name=_CORNER), list(classes)), height=250
        )
        return
    names = [f'<th title="{escape(name)}"><span>{escape(name)}</span></th>' for name in classes]
    lines = []
    for true, row in enumerate(counts.tolist()):
        cells = (
            f"<td style='background:{_shade(n / max(sum(row), 1), said == true)}'>{n:,}</td>"
            for said, n in enumerate(row)
        )
        lines.append(f"<tr>{names[true]}{''.join(cells)}</tr>")
    head = f"<tr><th><small>{_CORNER}</small></th>{''.join(names)}</tr>"
    st.html(f"<div class=dt-scroll><table class=dt-confusion>{head}{''.join(lines)}</table></div>")


def _shade(share: float, is_right: bool) -> str:
    if not share:
        return palette.faded(palette.NEUTRAL, 0.08)
    return palette.faded(_RIGHT if is_right else _WRONG, round(0.12 + 0.38 * share, 2))
