"""The app's own files, in a checkout or an installed package: samples, styles and scripts."""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_IMPORT = re.compile(r'^import {[^}]*} from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)


def home() -> Path:
    """The folder that holds app.py and sample_data."""
    bundled = _PACKAGE / "_bundled"
    return bundled if bundled.is_dir() else _PACKAGE.parent


def asset(package: str, name: str) -> str:
    return (_PACKAGE / package / "assets" / name).read_text(encoding="utf-8")


@cache
def module(package: str, name: str) -> str:
    """A JavaScript module with all that it imports, as one. Streamlit and reports need it so."""
    seen: set[Path] = set()

    def joined(path: Path) -> str:
        if path in seen:
            return ""
        seen.add(path)
        text = path.read_text(encoding="utf-8")
        imported = [joined((path.parent / own).resolve()) for own in _IMPORT.findall(text)]
        return "".join([*imported, _EXPORT.sub("", _IMPORT.sub("", text))])

    return joined(_PACKAGE / package / "assets" / name)
