"""What the commands print: tables, JSON and progress."""

import json
import sys
from typing import Any

import numpy as np


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    print()


def print_json(data: dict[str, Any]) -> None:
    print(json.dumps(_plain(data), indent=2))


def show_progress(done: float, doing: str) -> None:
    if sys.stderr.isatty():
        line = f"{done:4.0%} {doing}" if doing else ""
        print(f"\r{line[:70]:70}\r", end="", file=sys.stderr, flush=True)


def _plain(value: Any) -> Any:
    """In JSON's own types, with null for an undefined figure."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
