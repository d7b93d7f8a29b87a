"""The options that say what is asked of a table, which `describe`, `fit` and `compare` share."""

import argparse
from dataclasses import replace
from typing import Any

from dtcore.cli.output import InputPath
from dtcore.cli.read_options import add_read_arguments, read_options
from dtcore.cli.settings_options import notify
from dtcore.cli.source_options import SOURCE_HELP, add_source_arguments, input_of
from dtcore.data.asking import Asked, target_and_roles
from dtcore.data.holdout import Holdout
from dtcore.data.notices import flag, reading_notes
from dtcore.data.options import COMPARISONS, Filter, ReadOptions, cuts_in
from dtcore.data.question import NONE, Choices
from dtcore.data.read import Input, Reading
from dtcore.data.roles import ROLES
from dtcore.study.work import Problem, pose, read_test

_ROLE_HELP = {
    "count": ("how many cases each row stands for", "count each row once"),
    "weight": ("each row's sampling weight", "weigh all rows alike"),
    "group": ("the person, firm or school whose rows stay together", "treat rows as unrelated"),
    "time": ("test on the latest rows by this column", "test on random rows"),
}


def add_question_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=InputPath, metavar="SOURCE", help=SOURCE_HELP)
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
    add("--test-file", type=InputPath, metavar="FILE", help="test on a second file")
    _add_preparing_arguments(parser)
    add_source_arguments(parser)
    group.add_argument("--test-table", metavar="NAME", help="test on a second table of a database")
    add_read_arguments(parser)


def _add_preparing_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("preparing the table")
    for name, metavar, text in (
        ("--where", ("COL", "OP", "VALUE"), f"keep only these rows; OP is {' '.join(COMPARISONS)}"),
        ("--ratio", ("NAME", "A", "B"), "add the column A / B"),
        ("--difference", ("NAME", "A", "B"), "add the column A - B; of dates, in days"),
    ):
        repeated: dict[str, Any] = {"nargs": 3, "action": "append", "default": []}
        group.add_argument(name, metavar=metavar, help=f"{text} (repeatable)", **repeated)
    add = group.add_mutually_exclusive_group().add_argument
    add("--target-cuts", metavar="8,12", help="cut a number into classes; a cut's value goes below")
    add("--target-class", metavar="A,B", help="these classes against the rest")


def _prepared(options: ReadOptions, args: argparse.Namespace) -> ReadOptions:
    for operation in ("ratio", "difference"):
        for name, *operands in getattr(args, operation):
            options = options.with_column(name, made_of=(operation, *operands))
    for name, comparison, value in args.where:
        options = options.with_filter(name, Filter(comparison.replace("==", "="), (value,)))
    return options


def _with_classes(options: ReadOptions, target: str, args: argparse.Namespace) -> ReadOptions:
    if args.target_class:
        return options.with_column(target, versus=(args.target_class,))
    return options.with_column(target, cuts=cuts_in(args.target_cuts))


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


def read(
    args: argparse.Namespace, choices: Choices
) -> tuple[Input, ReadOptions, Reading, Choices, Reading | None]:
    """The table, how it is read, its reading, the choices, and any table to test on."""
    options, test = _prepared(read_options(args), args), None
    source = input_of(args.file, args.table, args.query, args.sample is not None)
    if args.target_cuts or args.target_class:
        target = (
            choices.target or target_and_roles(source.read(options, args.sample), choices).target
        )
        options, choices = _with_classes(options, target, args), replace(choices, target=target)
    reading = source.read(options, args.sample)
    if choices.holdout.kind == "file":
        second = input_of(args.test_file or args.file, args.test_table)
        test = read_test(second, reading, options, choices)
    return source, options, reading, choices, test


def load(args: argparse.Namespace, choices: Choices) -> Problem:
    """Read and split the table, with the notices on standard error."""
    source, options, reading, choices, test = read(args, choices)
    problem = pose(source, options, reading, choices, test)
    if reading.sampled and args.test_size and not problem.question.time:
        notify(["--test-size is not used: the test rows are all those that the sample leaves."])
    tell(problem.reading, test, problem.asked)
    return problem


def tell(reading: Reading, test: Reading | None, asked: Asked) -> None:
    notify([*reading_notes(reading, asked.left_out), *(test.notes if test else ())])
    if asked.is_unsure and asked.other_targets:
        others = " or ".join(flag("target", name) for name in asked.other_targets)
        notify([f"The target is a guess. For another, try {others}."])
    for notice in asked.notices:
        remedies = "; ".join(f"{remedy.label}: {remedy.flag}" for remedy in notice.remedies)
        notify(
            [
                ("Warning: " if notice.is_warning else "")
                + notice.text
                + (f" [{remedies}]" if remedies else "")
            ]
        )
