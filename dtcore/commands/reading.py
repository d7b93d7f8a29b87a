"""The options for reading a file, which every command shares."""

import argparse

from dtcore.data.options import DELIMITERS, KINDS, NO_HEADER, ReadOptions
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
    for flag, metavar, text in (
        ("--use", "COL", "put back a column that was left out"),
        ("--ignore", "COL", "leave a column out"),
        ("--kind", "COL=KIND", f"a column's kind: {', '.join(KINDS)}"),
        ("--order", "COL=A,B,C", "make a column ordered, from low to high"),
    ):
        add(flag, action="append", default=[], metavar=metavar, help=f"{text} (repeatable)")


def read_options(args: argparse.Namespace) -> ReadOptions:
    options = ReadOptions(
        sheet=args.sheet,
        encoding=args.encoding,
        delimiter=_DELIMITERS.get(args.delimiter, args.delimiter),
        header_row=args.header_row,
        decimal=_DECIMALS.get(args.decimal, args.decimal),
        day_first=args.day_first,
        merge_spellings=args.merge_spellings,
    )
    for name in args.use:
        options = options.with_column(name, use=True)
    for name in args.ignore:
        options = options.with_column(name, use=False)
    for item in args.kind:
        name, _, kind = item.rpartition("=")
        if not name:
            raise UserError(f"Write --kind as COL=KIND, such as --kind {item}=categorical.")
        options = options.with_column(name, kind=kind)
    for item in args.order:
        name, _, values = item.partition("=")
        if not values:
            raise UserError(f"Write --order as COL=A,B,C, such as --order {name}=low,high.")
        order = tuple(value.strip() for value in values.split(","))
        options = options.with_column(name, kind="ordered", order=order)
    return options
