"""The options that say what is asked of a table, which `describe`, `fit` and `compare` share."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dtcore.commands.output import Input
from dtcore.commands.reading import add_read_arguments, read_options
from dtcore.commands.sources import SOURCE_HELP, add_source_arguments, origin_of
from dtcore.commands.training import notify
from dtcore.data.asking import Asked, ask
from dtcore.data.framing import Aim, aim_of
from dtcore.data.holdout import Dataset, Holdout
from dtcore.data.notices import Notice, flag, reading_notes
from dtcore.data.options import ReadOptions
from dtcore.data.question import NONE, Choices, Question
from dtcore.data.read import Reading, file_bytes, read_file, read_like
from dtcore.data.roles import ROLES
from dtcore.learn.fitting import Fit

if TYPE_CHECKING:
    from dtcore.data.sources.origin import Origin

_ROLE_HELP = {
    "count": ("how many cases each row stands for", "count each row once"),
    "weight": ("each row's sampling weight", "weigh all rows alike"),
    "group": ("the person, firm or school whose rows stay together", "treat rows as unrelated"),
    "time": ("test on the latest rows by this column", "test on random rows"),
}


class Files(NamedTuple):
    reading: Reading
    options: ReadOptions
    test: Reading | None
    origin: "Origin | None"


def add_question_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Input, metavar="SOURCE", help=SOURCE_HELP)
    group = parser.add_argument_group("the question (each part is guessed unless given)")
    add = group.add_argument
    add("--target", metavar="COL", help="the column to predict")
    add("--task", choices=("classification", "regression"), help="default: by the target's values")
    for role, (given, absent) in _ROLE_HELP.items():
        either = group.add_mutually_exclusive_group().add_argument
        either(f"--{role}", metavar="COL", help=given)
        either(f"--no-{role}", dest=role, action="store_const", const=NONE, help=absent)
    add("--allow-copies", action="store_true", help="test on rows that copy a training row too")
    add(
        "--no-derived",
        dest="derived",
        action="store_false",
        help="use dates and ticked answers as they are, without their parts",
    )
    add("--seed", type=int, default=0, metavar="N", help="of the test split (default: 0)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--test-size", type=float, metavar="SHARE", help="default: 0.3; 0 trains on all rows")
    add("--test-from", metavar="DATE", help="test on the rows from this time on, as 2024-07-01")
    add("--test-last", type=int, metavar="N", help="test on the last N rows")
    add("--test-file", type=Input, metavar="FILE", help="test on a second file")
    add_source_arguments(parser)
    group.add_argument("--test-table", metavar="NAME", help="test on a second table of a database")
    add_read_arguments(parser)


def choices_of(args: argparse.Namespace) -> Choices:
    return Choices(
        target=args.target,
        regression=args.task == "regression" if args.task else None,
        copies=() if args.allow_copies else None,
        use=args.use,
        ignore=args.ignore,
        holdout=_holdout(args),
        derived=args.derived,
        **{role: getattr(args, role) for role in ROLES},
    )


def _holdout(args: argparse.Namespace) -> Holdout:
    if args.test_file or args.test_table:
        return Holdout("file")
    if args.test_last is not None:
        return Holdout("last", last=args.test_last)
    if args.test_from is not None:
        return Holdout("latest", seed=args.seed, since=args.test_from)
    return Holdout("random", args.test_size, seed=args.seed)


def read(args: argparse.Namespace, choices: Choices) -> Files:
    """Which columns are used is left to the question, as it is on the page."""
    options = read_options(args)
    for name in (*args.use, *args.ignore):
        options = options.with_column(name, use=None)
    origin = origin_of(args.file, args.table, args.query, args.sample is not None)
    reading = origin.read(options, args.sample) if origin else read_file(args.file, options)
    test = None
    if choices.holdout.kind == "file":
        target = aim_of(reading, choices).target
        test = read_test(args.test_file or args.file, args.test_table, reading, options, target)
    return Files(reading, options, test, origin)


def read_test(
    location: str, table: str | None, training: Reading, options: ReadOptions, target: str
) -> Reading:
    options = options.for_second_file()
    if origin := origin_of(location, table):
        return origin.read_like(training.formats, options)
    return read_like(file_bytes(location), location, training.formats, options, target)


def aimed(files: Files, choices: Choices) -> tuple[Files, Aim | None]:
    """A source's sample is drawn for what is asked of it."""
    if files.origin is None:
        return files, None
    reading, aim = files.origin.aimed(files.reading, files.options, choices)
    return files._replace(reading=reading), aim


def load(args: argparse.Namespace, choices: Choices) -> tuple[Files, Asked]:
    """Read and split the file, with the notices on standard error."""
    files, aim = aimed(read(args, choices), choices)
    asked = ask(files.reading, choices, files.test, aim)
    if files.reading.drawn and args.test_size and not asked.question.time:
        notify(["--test-size is not used: the test rows are all those that the sample leaves."])
    tell(files, asked.left_out, asked.other_targets if asked.is_unsure else (), asked.notices)
    return files, asked


def tested(files: Files, question: Question, dataset: Dataset, fitted: Fit) -> Dataset:
    """With all the test rows of a source that was sampled, for this fit."""
    if files.origin is None or not dataset.is_countable:
        return dataset
    from dtcore.counting.counted import counted

    found = counted(files.origin, files.options, files.reading, question, dataset, fitted)
    notify(found.notes[len(dataset.notes) :])
    return found


def tell(
    files: Files,
    left_out: Mapping[str, str],
    other_targets: Sequence[str],
    notices: Iterable[Notice],
) -> None:
    notify([*reading_notes(files.reading, left_out), *(files.test.notes if files.test else ())])
    if other_targets:
        others = " or ".join(flag("target", name) for name in other_targets)
        notify([f"The target is a guess. For another, try {others}."])
    for notice in notices:
        remedies = "; ".join(f"{remedy.label}: {remedy.flag}" for remedy in notice.remedies)
        notify(["Warning: " * notice.is_warning + notice.text + f" [{remedies}]" * bool(remedies)])
