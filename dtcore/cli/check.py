"""Say whether a saved model still holds on new rows, and whether their mix has changed."""

import argparse

from dtcore.cli.predict import add_scoring_arguments, part_reader
from dtcore.cli.printing import print_json, print_table
from dtcore.cli.read_options import read_options
from dtcore.cli.settings_options import notify
from dtcore.data.read import file_bytes
from dtcore.database.source import source_of
from dtcore.predict.batch import read_to_score
from dtcore.predict.check import Check
from dtcore.predict.checking import check, segment_frame, segment_table, verdict
from dtcore.saving.project import load_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    add_scoring_arguments(parser)


def run(args: argparse.Namespace) -> None:
    found = _checked(args)
    if not args.json:
        print(*verdict(found), sep="\n", end="\n\n")
        print_table(segment_table(found))
        return
    names = "expected", "observed", "mix_changed", "holds", "moved_columns"
    print_json(
        {"rows": round(found.n_rows), "verdict": " ".join(verdict(found))}
        | {name: getattr(found, name) for name in names}
        | {"segments": segment_frame(found).to_dict("records")}
    )


def _checked(args: argparse.Namespace) -> Check:
    project, source = load_file(args.model), source_of(args.file, args.table, args.query)
    model, options = project.model, project.read_options.for_second_file(read_options(args))
    if source is None:
        reading = read_to_score(model, project.formats, file_bytes(args.file), args.file, options)
        notify(reading.notes)
        return check(project, [reading])
    with part_reader(project, source, options) as reader:
        asked = {*model.schema.needed(), project.target}
        return reader.settled(lambda own: check(project, own.readings("Checking")), asked)[1]
