"""Write a saved model as text, code, a drawing or a report."""

import argparse
import sys
from pathlib import Path

from dtcore.commands.output import output_path, write_whole
from dtcore.commands.training import notify
from dtcore.data.read import companion_bytes, file_bytes, read_like
from dtcore.dialects import CHOICES, dialect_named
from dtcore.errors import UserError
from dtcore.export.evidence import Evidence
from dtcore.export.formats import FORMATS, Format, in_dialect
from dtcore.export.report import to_report
from dtcore.export.sql_dialect import TABLE
from dtcore.learn.fitting import fit
from dtcore.learn.imported.joining import caution
from dtcore.saving import imported, reopening
from dtcore.saving.project import Project, load_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL.json", help="saved by `dtcore fit --output` or from the page")
    add("--format", type=str.lower, choices=[*FORMATS, "html"], help="default: text")
    add("--data", metavar="FILE", help="the model's own table, for the report's calculations")
    add("--test-file", metavar="FILE", help="with --data, if the model was tested on a second file")
    add(
        "--all-values",
        action="store_true",
        help="let the report show values of columns that the tree does not ask about",
    )
    add("--output", metavar="FILE", help="default: standard output")
    add = parser.add_argument_group("SQL for your own database").add_argument
    add("--dialect", metavar="NAME", help=f"one of {CHOICES}")
    add("--table", metavar="NAME", help=f"the table that the query scores (default: {TABLE})")
    add("--probabilities", action="store_true", help="add a column for each class")


def run(args: argparse.Namespace) -> None:
    output = output_path(args.output, args.model, args.data, args.test_file)
    project = load_file(args.model)
    if form := _format(args):
        text = form.write(project)
        notify(filter(None, [form.caution(project)]))
    elif args.data:
        text = to_report(project, _evidence(project, args), all_values=args.all_values)
    else:
        notify([f"Add --data {project.data_name} for the worked calculations and the comparison."])
        text = to_report(project, all_values=args.all_values)
    if output:
        write_whole(output, [text.encode()])
    else:
        sys.stdout.write(text)


def _format(args: argparse.Namespace) -> Format | None:
    """None for the report."""
    if args.dialect is None:
        if args.table is not None or args.probabilities:
            raise UserError(f"--table and --probabilities need a --dialect: {CHOICES}.")
        return FORMATS.get(args.format or "text")
    if args.format not in (None, "sql"):
        raise UserError("--dialect goes with --format sql.")
    table = TABLE if args.table is None else args.table
    return in_dialect(dialect_named(args.dialect), table, args.probabilities)


def _evidence(project: Project, args: argparse.Namespace) -> Evidence:
    reading, _ = reopening.read_again(
        project, file_bytes(args.data), Path(args.data).name, companion_bytes(args.data)
    )
    if project.provenance:
        reading = imported.reading_for(project, reading)
        own = imported.rejoined(project, reading.frame)
        if caution(own.fit):
            raise UserError(
                f"The tree did not learn from the rows of {reading.name}, so they cannot explain "
                "it. Leave out --data for a report without calculations."
            )
        return Evidence(reading, own.dataset, own.fit)
    test = None
    if project.holdout.kind == "file":
        if not args.test_file:
            raise UserError("This model was tested on a second file. Give it with --test-file.")
        data = file_bytes(args.test_file)
        options = project.read_options.for_second_file()
        test = read_like(data, args.test_file, reading.formats, options, project.target)
    dataset = reopening.split_again(project, reading, test)
    fitted, _ = reopening.edit_again(fit(dataset.train, project.options), project.edits)
    found = reopening.differences(project, reading, dataset, fitted)
    if not reopening.is_same_model(project, fitted):
        raise UserError(
            f"{found[0]} Its calculations would not explain the saved model. "
            "Leave out --data for a report without them, or fit again."
        )
    notify(found)
    return Evidence(reading, dataset, fitted)
