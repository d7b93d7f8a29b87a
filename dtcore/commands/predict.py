"""Score a file with a saved model.

Writes the rows as CSV, with the prediction, probabilities, rule, flags, segment and rank added.
"""

import argparse
import codecs
import sys

from dtcore.commands.output import output_path, write_whole
from dtcore.commands.reading import add_read_arguments, read_options
from dtcore.commands.training import notify
from dtcore.data.read import file_bytes
from dtcore.saving.project import load_file
from dtcore.scoring.batch import score_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.json", help="as saved by `fit --output` or the app")
    parser.add_argument("file", metavar="FILE", help="its columns are matched by name")
    parser.add_argument("--output", metavar="OUT.csv", help="default: standard output")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    output = output_path(args.output, args.model, args.file)
    project, data = load_file(args.model), file_bytes(args.file)
    scored = score_file(
        project.model,
        project.formats,
        data,
        args.file,
        project.read_options.for_second_file(read_options(args)),
        project.focus,
        project.options.costs,
    )
    parts = scored.csv_parts()
    if output:
        write_whole(output, parts)
    else:
        sys.stdout.buffer.write(next(parts).removeprefix(codecs.BOM_UTF8))
        sys.stdout.buffer.writelines(parts)
    notify([*scored.notes, *map(str, scored.results)])
