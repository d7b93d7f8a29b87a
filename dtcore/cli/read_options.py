"""The options for reading a file, which every command shares."""

import argparse
import re

from dtcore.data.options import DELIMITERS, KINDS, NO_HEADER, ReadOptions
from dtcore.data.reading.limits import MAX_ROWS
from dtcore.errors import UserError

_DELIMITERS = {**DELIMITERS, "\\t": "\t"}
_DECIMALS = {"point": ".", "comma": ","}


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file (each is guessed unless given)")
    add = group.add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--delimiter", metavar="MARK", help=f"one character, or {', '.join(DELIMITERS)}")
    add("--header-row", type=int, metavar="N", help="the line with the column names")
    add("--no-header", dest="header_row", action="store_const", const=NO_HEADER, help="no names")
    add("--decimal", metavar="MARK", help="point or comma")
    add("--day-first", action="store_const", const=True, help="01/02/2024 is 1 February")
    add("--month-first", dest="day_first", action="store_const", const=False, help="or 2 January")
    add(
        "--merge-spellings",
        action=argparse.BooleanOptionalAction,
        help="whether Yes, yes and YES are one value",
    )
    add(
        "--no-metadata",
        dest="metadata",
        action="store_false",
        help="ignore what the file, or a .names file, says about its columns",
    )
    for flag, metavar, text in (
        ("--use", "COL", "put back a column that was left out"),
        ("--ignore", "COL", "leave a column out"),
        ("--kind", "COL=KIND", f"a column's kind: {', '.join(KINDS)}"),
        ("--order", "COL=A,B,C", "make a column ordered, from low to high"),
        ("--missing", "COL=A,B", "values that mean missing, such as age=999,-99"),
        ("--label", "COL=TEXT", "a name to show in place of a column's own"),
        ("--latest-year", "COL=YEAR", "the last year that two digits stand for, such as born=2010"),
        ("--skip-rows", "LINES", "leave out the rows on these lines, such as 7,20-25"),
        ("--keep-rows", "LINES", "put back rows that were skipped as totals or notes"),
    ):
        add(flag, action="append", default=[], metavar=metavar, help=f"{text} (repeatable)")
    add(
        "--value-label",
        nargs=3,
        action="append",
        default=[],
        metavar=("COL", "VALUE", "TEXT"),
        help="a name to show in place of a value or a class (repeatable)",
    )


def read_options(args: argparse.Namespace) -> ReadOptions:
    options = ReadOptions(
        sheet=args.sheet,
        encoding=args.encoding,
        delimiter=_DELIMITERS.get(args.delimiter, args.delimiter),
        header_row=args.header_row,
        decimal=_DECIMALS.get(args.decimal, args.decimal),
        day_first=args.day_first,
        merge_spellings=args.merge_spellings,
        skip_rows=_lines(args.skip_rows, "--skip-rows"),
        keep_rows=_lines(args.keep_rows, "--keep-rows"),
        metadata=args.metadata,
    )
    for item in args.kind:
        name, _, kind = item.rpartition("=")
        if not name:
            raise UserError(f"Write --kind as COL=KIND, such as --kind {item}=categorical.")
        options = options.with_column(name, kind=kind)
    for item in args.order:
        name, order = _values(item, "--order", "low,high")
        options = options.with_column(name, kind="ordered", order=order)
    for item in args.missing:
        name, codes = _values(item, "--missing", "999,-99")
        options = options.with_column(name, missing=(*options.column(name).missing, *codes))
    for item in args.label:
        name, _, label = item.partition("=")
        if not label:
            raise UserError("Write --label as COL=TEXT, such as --label 'glu=Blood glucose'.")
        options = options.with_column(name, label=label)
    for name, value, label in args.value_label:
        labels = (*options.column(name).value_labels, (value, label))
        options = options.with_column(name, value_labels=labels)
    for item in args.latest_year:
        name, _, year = item.rpartition("=")
        if not (name and year.isdecimal()):
            raise UserError("Write --latest-year as COL=YEAR, such as --latest-year born=2010.")
        options = options.with_column(name, latest_year=int(year))
    return options


def _values(item: str, flag: str, example: str) -> tuple[str, tuple[str, ...]]:
    name, _, values = item.partition("=")
    if not values:
        raise UserError(f"Write {flag} as COL=A,B,C, such as {flag} {name}={example}.")
    return name, tuple(value.strip() for value in values.split(","))


def _lines(items: list[str], flag: str) -> tuple[int, ...]:
    lines: list[int] = []
    for part in (part for item in items for part in item.split(",")):
        span = re.fullmatch(r" *([0-9]{1,9}) *(?:- *([0-9]{1,9}) *)?", part)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (1, 0)
        if not first <= last <= MAX_ROWS:
            raise UserError(f"Write {flag} as the file's line numbers, such as {flag} 7,20-25.")
        lines.extend(range(first, last + 1))
    return tuple(lines)
