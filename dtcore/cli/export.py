"""Write a saved model as text, code, a drawing or a report."""

import argparse
import sys

from dtcore.cli.output import InputPath, Output, write_whole
from dtcore.cli.settings_options import notify
from dtcore.cli.source_options import add_source_arguments, input_of
from dtcore.errors import UserError
from dtcore.export.formats import FORMATS, Format, sql_format
from dtcore.export.sql.dialects import CHOICES, dialect_named
from dtcore.export.sql.query import TABLE
from dtcore.report.documents import DOCUMENTS
from dtcore.report.summary import Summary
from dtcore.saving.project import Project, load_file
from dtcore.study.rejoining import differences, regrown, rejoin
from dtcore.study.work import Work


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "model",
        type=InputPath,
        metavar="MODEL.json",
        help="saved by `dtcore fit --output` or from the page",
    )
    add("--format", type=str.lower, choices=[*FORMATS, "html", *DOCUMENTS], help="default: text")
    add(
        "--data",
        type=InputPath,
        metavar="SOURCE",
        help="the model's own table, on which it is grown again, checked and assessed",
    )
    add(
        "--test-file",
        type=InputPath,
        metavar="FILE",
        help="with --data, if the model was tested on a second file",
    )
    add("--test-table", metavar="NAME", help="or on a second table of a database")
    add_source_arguments(parser, samples=False)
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
    form, is_typed = _format(args), project.table is not None and project.holdout.kind != "file"
    if args.format == "xlsx" and not args.output and sys.stdout.isatty():
        raise UserError("A workbook is no text. Name its file with --output.")
    work = _with_data(project, args) if args.data or (is_typed and not form) else None
    content: str | bytes
    if form:
        content = form.write(project)
        notify(filter(None, [form.caution(project)]))
    elif args.format == "html":
        from dtcore.report.full import to_report  # late, as Plotly is slow to import

        content = to_report(project, work, all_values=args.all_values)
    else:
        content = DOCUMENTS[args.format].write(Summary.of(project, work))
    if not (form or work):
        more = "worked calculations and the comparison" if args.format == "html" else "assessment"
        notify([f"Add --data {project.data_name} for the {more}."])
    if args.output:
        write_whole(args.output, [content.encode() if isinstance(content, str) else content])
    elif isinstance(content, str):
        sys.stdout.write(content)
    else:
        sys.stdout.buffer.write(content)


def _with_data(project: Project, args: argparse.Namespace) -> Work:
    is_sampled, second = project.holdout.sample is not None, args.test_file or args.test_table
    source = input_of(args.data, args.table, args.query, is_sampled) if args.data else None
    test = input_of(args.test_file or args.data, args.test_table) if second else None
    problem = rejoin(project, source, test)
    try:
        work = regrown(project, problem)
    except UserError as error:
        advice = "Leave out --data for a report without calculations, or fit again."
        raise UserError(f"{error} So the rows cannot explain the saved model. {advice}") from None
    notify([*differences(project, work), *work.dataset.notes[len(problem.dataset.notes) :]])
    return work


def _format(args: argparse.Namespace) -> Format | None:
    """None for a document."""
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
