"""The options that name a table in a database, and showing how far its queries are."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dtcore.cli.output import Query
from dtcore.database.source import source_of

if TYPE_CHECKING:
    from dtcore.data.read import Input
    from dtcore.database.origin import Origin

SOURCE_HELP = "a file, a folder of Parquet or CSV files, or a database's URL"
_QUIET_SECONDS = 1


def add_source_arguments(parser: argparse.ArgumentParser, samples: bool = True) -> None:
    group = parser.add_argument_group("databases, and tables too large for memory")
    either = group.add_mutually_exclusive_group().add_argument
    either("--table", metavar="NAME", help="a table or view of the database, such as sales.orders")
    either("--query", type=Query, metavar="SQL", help="a SELECT that gives the table")
    if samples:
        group.add_argument(
            "--sample",
            type=int,
            metavar="ROWS",
            help="learn from so many rows and test on all others "
            "(default: 1,000,000, if the table is too large to read)",
        )


def origin_of(
    location: str, table: str | None = None, query: str | None = None, sampled: bool = False
) -> "Origin | None":
    """None for an ordinary file, which needs none of the engines' libraries."""
    if (source := source_of(location, table, query, sampled)) is None:
        return None
    from dtcore.database.origin import Origin

    return Origin(source, watching)


def input_of(
    location: str, table: str | None = None, query: str | None = None, sampled: bool = False
) -> "Input":
    from dtcore.data.read import TableFile

    return origin_of(location, table, query, sampled) or TableFile.at(location)


@contextmanager
def watching() -> Iterator[Callable[[float | None, str], None]]:
    """A line on a terminal, once a query has lasted a moment."""
    due, width = time.monotonic() + _QUIET_SECONDS, 0

    def watch(fraction: float | None, text: str) -> None:
        nonlocal width
        if sys.stderr.isatty() and time.monotonic() >= due:
            line = f"{text}{f', {fraction:.0%}' if fraction else ''}. Ctrl+C stops it."
            width = max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield watch
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
