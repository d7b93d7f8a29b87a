"""Score a table with a saved model.

Writes the rows as CSV, with the prediction, probabilities, rule, flags, segment and rank added.
With --into, the database itself makes a new table that has the prediction and probabilities.
"""

import argparse
import codecs
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dtcore.cli.output import InputPath, Output, write_whole
from dtcore.cli.read_options import add_read_arguments, read_options
from dtcore.cli.settings_options import notify
from dtcore.cli.source_options import SOURCE_HELP, add_source_arguments, watching
from dtcore.data.options import ReadOptions
from dtcore.data.read import file_bytes
from dtcore.database.source import Source, source_of
from dtcore.errors import UserError
from dtcore.formatting import listed
from dtcore.predict.batch import categories, score_file
from dtcore.saving.project import Project, load_file

if TYPE_CHECKING:
    from dtcore.database.stream import PartReader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group().add_argument
    either("--output", type=Output, metavar="OUT.csv", help="default: standard output")
    either("--into", metavar="NAME", help="a new table in the source's own database")
    add_scoring_arguments(parser)


def add_scoring_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=InputPath, metavar="MODEL.json", help="as saved by `fit --output` or the app"
    )
    parser.add_argument(
        "file", type=InputPath, metavar="SOURCE", help=f"{SOURCE_HELP}; columns are matched by name"
    )
    add_source_arguments(parser, samples=False)
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    project, source = load_file(args.model), source_of(args.file, args.table, args.query)
    options = project.read_options.for_second_file(read_options(args))
    if args.into is not None and (source is None or source.system == "files"):
        raise UserError("--into makes a table in a database. To score a file, use --output.")
    if source is None:
        data, costs = file_bytes(args.file), project.options.costs
        scored = score_file(
            project.model, project.formats, data, args.file, options, project.focus, costs
        )
        _write(scored.csv_parts(), args.output)
        notify([*scored.notes, *map(str, scored.results)])
    elif options.skip_rows or options.keep_rows:
        raise UserError("--skip-rows and --keep-rows are for a file that is read whole.")
    elif args.into is None:
        _stream(project, source, options, args.output)
    else:
        _into(project, source, options, args.into)


@contextmanager
def part_reader(project: Project, source: Source, options: ReadOptions) -> Iterator["PartReader"]:
    from dtcore.database.drivers import connect
    from dtcore.database.stream import PartReader

    names, known = [form.name for form in project.formats], categories(project.model)
    with watching() as watch, connect(source, False, watch, options, names, known) as database:
        yield PartReader(database, project.formats, options)


def _stream(project: Project, source: Source, options: ReadOptions, output: str | None) -> None:
    from dtcore.database.stream import StreamScorer

    with part_reader(project, source, options) as reader:
        scorer = StreamScorer(project.model, reader, project.focus, project.options.costs)
        _write(scorer.csv_parts(), output)
    notify([*scorer.notes, *map(str, scorer.tally.results)])


def _into(project: Project, source: Source, options: ReadOptions, name: str) -> None:
    from dtcore.database.drivers import connect
    from dtcore.database.into import score_into

    with watching() as watch, connect(source, writes=True, watch=watch) as database:
        added = score_into(database, name, project.model, project.formats, options)
    notify([f"Made the table {name}: the rows of {source.name}, with {listed(added, 5)}."])


def _write(parts: Iterator[bytes], output: str | None) -> None:
    if output:
        write_whole(output, parts)
    else:
        sys.stdout.buffer.write(next(parts).removeprefix(codecs.BOM_UTF8))
        sys.stdout.buffer.writelines(parts)
