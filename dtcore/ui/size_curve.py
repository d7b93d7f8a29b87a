"""Under the tree: how its size was chosen."""

import streamlit as st

from dtcore.charts import results
from dtcore.study.work import Work
from dtcore.ui import figures


def render(work: Work) -> None:
    if curve := work.learned.curve:
        with st.columns(2)[0]:
            st.markdown("**How the size was chosen**")
            st.caption(curve.sentence)
            figures.show(results.size_curve(curve), "size curve")
