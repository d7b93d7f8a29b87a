"""A saved model's own table, joined to it again for the report's calculations."""

import argparse
from functools import partial
from pathlib import Path

from dtcore.commands import asking
from dtcore.commands.output import Input
from dtcore.commands.sources import add_source_arguments, origin_of
from dtcore.commands.training import notify
from dtcore.data.read import companion_bytes, file_bytes
from dtcore.errors import UserError
from dtcore.export.evidence import Evidence
from dtcore.learn.fitting import fit
from dtcore.learn.imported.joining import caution
from dtcore.saving import imported, reopening
from dtcore.saving.project import Project


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--data",
        type=Input,
        metavar="SOURCE",
        help="the model's own table, for the report's calculations",
    )
    add(
        "--test-file",
        type=Input,
        metavar="FILE",
        help="with --data, if the model was tested on a second file",
    )
    add("--test-table", metavar="NAME", help="or on a second table of a database")
    add_source_arguments(parser, samples=False)


def evidence(project: Project, args: argparse.Namespace) -> Evidence:
    files = _read(project, args)
    if project.provenance:
        return _of_imported(project, files)
    reading, test = files.reading, None
    if project.holdout.kind == "file":
        if not (args.test_file or args.test_table):
            raise UserError("This model was tested on a second file. Give it with --test-file.")
        second = args.test_file or args.data, args.test_table
        test = asking.read_test(*second, reading, project.read_options, project.target)
    dataset = reopening.split_again(project, reading, test)
    fitted, _ = reopening.edit_again(fit(dataset.train, project.options), project.edits)
    found = reopening.differences(project, reading, dataset, fitted)
    if not reopening.is_same_model(project, fitted):
        raise UserError(
            f"{found[0]} Its calculations would not explain the saved model. "
            "Leave out --data for a report without them, or fit again."
        )
    notify(found)
    return Evidence(reading, asking.tested(files, project.question, dataset, fitted), fitted)


def _read(project: Project, args: argparse.Namespace) -> asking.Files:
    holdout, start = project.holdout, project.read_options
    if args.data is None and project.table is not None:
        found = reopening.read_again(project, project.table.encode(), project.data_name)
        return asking.Files(*found, None, None)
    origin = origin_of(args.data, args.table, args.query, holdout.sample is not None)
    if origin is None:
        data, name, companion = (
            file_bytes(args.data),
            Path(args.data).name,
            companion_bytes(args.data),
        )
        return asking.Files(*reopening.read_again(project, data, name, companion), None, None)
    read = partial(origin.read, sample=holdout.sample)
    reading, options = reopening.as_used(project, read(start), start, read)
    reading = origin.sample_for(reading, options, project.question, holdout)
    return asking.Files(reading, options, None, origin)


def _of_imported(project: Project, files: asking.Files) -> Evidence:
    reading = imported.reading_for(project, files.reading)
    own = imported.rejoined(project, reading.frame)
    if caution(own.fit):
        raise UserError(
            f"The tree did not learn from the rows of {reading.name}, so they cannot explain "
            "it. Leave out --data for a report without calculations."
        )
    return Evidence(reading, own.dataset, own.fit)
