"""Write a saved model as text, code, a drawing or a report."""

import argparse
import sys

from dtcore.commands.evidence import add_data_arguments, evidence
from dtcore.commands.output import Input, Output, write_whole
from dtcore.commands.training import notify
from dtcore.dialects import CHOICES, dialect_named
from dtcore.errors import UserError
from dtcore.export.formats import FORMATS, Format, sql_format
from dtcore.export.report import to_report
from dtcore.export.sql.query import TABLE
from dtcore.saving.project import load_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "model",
        type=Input,
        metavar="MODEL.json",
        help="saved by `dtcore fit --output` or from the page",
    )
    add("--format", type=str.lower, choices=[*FORMATS, "html"], help="default: text")
    add_data_arguments(parser)
    add(
        "--all-values",
        action="store_true",
        help="let the report show values of columns that the tree does not ask about",
    )
    add("--output", type=Output, metavar="FILE", help="default: standard output")
    scores = f"The query scores the table that --table names (default: {TABLE})."
    add = parser.add_argument_group("SQL for your own database", scores).add_argument
    add("--dialect", metavar="NAME", help=f"one of {CHOICES}; default: sqlite")
    add("--probabilities", action="store_true", help="add a column for each class")
    add("--segments", action="store_true", help="add the number of each row's segment")


def run(args: argparse.Namespace) -> None:
    project = load_file(args.model)
    if form := _format(args):
        text = form.write(project)
        notify(filter(None, [form.caution(project)]))
    elif args.data or (project.table is not None and project.holdout.kind != "file"):
        text = to_report(project, evidence(project, args), all_values=args.all_values)
    else:
        notify([f"Add --data {project.data_name} for the worked calculations and the comparison."])
        text = to_report(project, all_values=args.all_values)
    if args.output:
        write_whole(args.output, [text.encode()])
    else:
        sys.stdout.write(text)


def _format(args: argparse.Namespace) -> Format | None:
    """None for the report."""
    is_for_sql = (
        args.dialect or args.probabilities or args.segments or (args.table and not args.data)
    )
    if args.format == "sql" or (is_for_sql and args.format is None):
        dialect, table = dialect_named(args.dialect or "sqlite"), args.table
        return sql_format(
            dialect, TABLE if table is None else table, args.probabilities, args.segments
        )
    if is_for_sql:
        raise UserError("--dialect, --table, --probabilities and --segments go with --format sql.")
    return FORMATS.get(args.format or "text")
