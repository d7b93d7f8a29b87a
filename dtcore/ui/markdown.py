"""Users' text stays text.

Streamlit reads Markdown in `st.markdown`, captions, alerts, metrics, `st.table`, every widget's
label and help, and the options of radios, pills and tabs: pass users' text through `plain`.
`st.text`, `st.code`, `st.dataframe` and the options of select boxes show it as it is.
For `st.html` use `html.escape`, and for Plotly `dtcore.charts.style.label`.
"""

import re
import string

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Links, emoji and arrows are found after escapes are undone, so an empty span must break them up.
_REWRITTEN = re.compile(
    r"(?<=:)(?=[\w+/-])|(?<=www)(?=\.)|(?<=\S)(?=@)|(?<=[<>~-])(?=[=>-])", re.IGNORECASE
)
_EMPTY_SPAN = ":gray[]"


def plain(text: object) -> str:
    """Markdown that shows the text as typed, on one line."""
    pieces = _REWRITTEN.split(" ".join(str(text).split()))
    return _EMPTY_SPAN.join(_PUNCTUATION.sub(r"\\\g<0>", piece) for piece in pieces)
