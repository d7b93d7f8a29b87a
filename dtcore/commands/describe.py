"""Show how a file is read: its columns, its classes and what was done to it."""

import argparse
import json
import sys
from typing import Any

from dtcore import formatting
from dtcore.commands.reading import add_read_arguments, read_options
from dtcore.data.read import Reading, read_file
from dtcore.data.summary import Summary, data_notices, how_read, mean, summarise, values_text
from dtcore.data.target import default_target
from dtcore.formatting import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a CSV, Excel, ARFF or Parquet file")
    parser.add_argument("--target", metavar="COL", help="default: the last usable column")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    reading = read_file(args.file, read_options(args))
    summary = summarise(reading, default_target(reading) if args.target is None else args.target)
    print(json.dumps(_as_json(summary), indent=2) if args.json else _as_text(reading, summary))
    for notice in (*summary.notes, *data_notices(summary)):
        print(notice, file=sys.stderr)


def _as_json(summary: Summary) -> dict[str, Any]:
    columns = [
        {
            "name": column.name,
            "kind": "categorical" if column.kind == "ordered" else column.kind,
            "used": column.used,
            "missing": column.missing,
            "mean": mean(summary.frame[column.name]),
        }
        for column in summary.columns
    ]
    return {"rows": len(summary.frame), "classes": summary.classes, "columns": columns}


def _as_text(reading: Reading, summary: Summary) -> str:
    if summary.classes is None:
        outcome = f"continuous, {values_text(summary.frame[summary.target])}"
    else:
        outcome = listed([f"{label} ({count:,})" for label, count in summary.classes.items()], 20)
    table = [("Column", "Kind", "Missing", "Distinct", "Used", "Values")] + [
        (
            column.name,
            column.kind,
            f"{column.missing:,}",
            f"{column.distinct:,}",
            "yes" if column.used else f"no: {column.reason}",
            values_text(summary.frame[column.name]),
        )
        for column in summary.columns
    ]
    widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
    lines = [
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>><<", widths, strict=True)
        ).rstrip()
        for row in table
    ]
    rows = formatting.counted(len(summary.frame), "row")
    size = f"{rows}, {formatting.counted(len(reading.columns), 'column')}"
    top = [f"{reading.name}: {size}", how_read(reading), f"Target {summary.target}: {outcome}", ""]
    return "\n".join(top + lines)
