"""The manual, from the same files as in the repository, so that it needs no network."""

import re
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from dtcore.resources import home

_FIRST = "tour"
_PICTURE = re.compile(r"^!\[.*\]\((.+)\)$", re.MULTILINE)
_LINK = re.compile(r"\]\((?:\.\./)?([\w-]+)\.md(#[\w-]+)?\)")


def render() -> None:
    folder = home() / "docs"
    files = {path.stem: path for path in (*sorted(folder.glob("*.md")), home() / "CHANGELOG.md")}
    name = st.selectbox(
        "Topic",
        sorted(files, key=lambda name: name != _FIRST),
        format_func=lambda name: _title(files[name]),
        key="topic",
        bind="query-params",
        width=400,
    )
    text = _LINK.sub(
        lambda link: f"](manual?{urlencode({'topic': _title(files[link[1]])})}{link[2] or ''})",
        files[name].read_text(encoding="utf-8"),
    )
    with st.container(width=900):
        for number, part in enumerate(_PICTURE.split(text)):
            if number % 2:
                st.image(folder / part)
            else:
                st.markdown(part)


def _title(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
