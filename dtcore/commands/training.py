"""The arguments that say what to learn and how, which `fit` and `compare` share."""

import argparse
import sys
from collections.abc import Iterable
from typing import Any

from dtcore.commands.reading import add_read_arguments, read_options
from dtcore.data.holdout import Dataset, Holdout, prepare
from dtcore.data.read import Reading, file_bytes, read_file, read_like
from dtcore.data.target import default_target, feature_names, is_continuous
from dtcore.errors import UserError
from dtcore.learn.options import CLASSIFIERS, Costs, Setting


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE")
    add("--target", metavar="COL", help="the column to predict (default: the last usable one)")
    add("--task", choices=("classification", "regression"), help="default: by the target's values")
    add("--seed", type=int, default=0, metavar="N", help="of the random test split (default: 0)")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--test-size", type=float, metavar="SHARE", help="default: 0.3; 0 trains on all rows")
    add("--test-last", type=int, metavar="N", help="test on the last N rows")
    add("--test-file", metavar="FILE", help="test on a second file")
    add_read_arguments(parser)


def holdout_of(args: argparse.Namespace) -> Holdout:
    if args.test_file:
        return Holdout("file")
    if args.test_last is not None:
        return Holdout("last", last=args.test_last)
    return Holdout("random", args.test_size, seed=args.seed)


def load(args: argparse.Namespace, holdout: Holdout) -> tuple[Reading, Dataset]:
    """Read and split the file, with what was done on standard error."""
    reading = read_file(args.file, read_options(args))
    target = args.target or default_target(reading)
    features = feature_names(reading, target)
    regression = args.task == "regression" if args.task else is_continuous(reading.frame[target])
    test = None
    if args.test_file:
        test = read_like(file_bytes(args.test_file), args.test_file, reading.formats, target=target)
    frames = {"test_frame": test.frame} if test else {}
    dataset = prepare(reading.frame, target, features, holdout, regression, **frames)
    unused = (c for c in reading.columns if not c.used and c.name != target)
    left_out = [f"Left out {column.name}: {column.reason}." for column in unused]
    if not args.target and target != reading.columns[-1].name:
        left_out.append(f"The target is {target}, the last usable column. --target names another.")
    notify([*reading.notes, *left_out, *(test.notes if test else ()), *dataset.notes])
    return reading, dataset


def notify(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def add_setting_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings (each algorithm has its own defaults)")
    for name, (setting, algorithms) in _settings().items():
        flag, text = "--" + name.replace("_", "-"), f"{setting.help} [{', '.join(algorithms)}]"
        if name == "criterion":
            text = "entropy (information gain), gain_ratio or gini; for chaid, pearson or "
            group.add_argument(flag, metavar="C", help=text + "likelihood_ratio")
        elif setting.type is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            metavar = None if setting.choices else "N"
            limits: dict[str, Any] = {"choices": setting.choices, "metavar": metavar}
            group.add_argument(flag, type=setting.type, help=text, **limits)
    add_cost_arguments(parser)


def add_cost_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--balanced", action="store_true", help="make every class count alike")
    add(
        "--cost",
        nargs=3,
        action="append",
        metavar=("TRUE", "PREDICTED", "COST"),
        help="the cost of one kind of error, where it is not 1 (repeatable)",
    )


def settings_of(args: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(args, name) for name in _settings()} | {"costs": costs_of(args)}
    return {name: value for name, value in given.items() if value is not None}


def costs_of(args: argparse.Namespace) -> Costs:
    if not args.cost:
        return "balanced" if args.balanced else None
    try:
        return tuple((true, predicted, float(cost)) for true, predicted, cost in args.cost)
    except ValueError:
        raise UserError("Write --cost as TRUE PREDICTED COST, such as --cost bad good 5.") from None


def _settings() -> dict[str, tuple[Setting, list[str]]]:
    settings: dict[str, tuple[Setting, list[str]]] = {}
    for algorithm, kind in CLASSIFIERS.items():
        for name, setting in kind.settings().items():
            settings.setdefault(name, (setting, []))[1].append(algorithm)
    return settings
