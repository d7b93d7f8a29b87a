"""The arguments that say how to learn, which `fit` and `compare` share."""

import argparse
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from dtcore.errors import UserError
from dtcore.learn.options import CLASSIFIERS, REGRESSORS, Costs
from dtcore.learn.options.setting import Setting


def notify(notes: Iterable[str]) -> None:
    """The work goes on when nobody reads them any more, as after `2>&1 | head`."""
    with suppress(BrokenPipeError):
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
            limits: dict[str, Any] = (
                {"choices": _choices(name)} if setting.choices else {"metavar": "N"}
            )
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


def _choices(name: str) -> list[str]:
    kinds = *CLASSIFIERS.values(), *REGRESSORS.values()
    settings = [kind.settings()[name] for kind in kinds if name in kind.settings()]
    return list(dict.fromkeys(choice for setting in settings for choice in setting.choices or ()))


def _settings() -> dict[str, tuple[Setting, list[str]]]:
    settings: dict[str, tuple[Setting, list[str]]] = {}
    for algorithm, kind in CLASSIFIERS.items():
        for name, setting in kind.settings().items():
            settings.setdefault(name, (setting, []))[1].append(algorithm)
    return settings
