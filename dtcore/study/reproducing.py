"""The command that gives a tree again."""

import re
import shlex
from collections.abc import Iterator

from dtcore.data.holdout import DEFAULT_SHARE
from dtcore.data.notices import flag
from dtcore.data.options import DELIMITERS, NO_HEADER, ColumnOptions, ReadOptions
from dtcore.data.question import Choices
from dtcore.data.read import TableFile
from dtcore.data.roles import ROLES
from dtcore.formatting import exact
from dtcore.learn.options import AUTOMATIC, Options, automatic, options_for
from dtcore.study.work import Work


class _NoFlag(Exception):
    """A choice that only saved work can carry."""


def command(
    work: Work, choices: Choices, saved_as: str, is_typed: bool = False
) -> tuple[str, bool]:
    """A `dtcore fit` that grows it, or else one that needs the saved work; and whether it does."""
    name, test = work.reading.name, work.test_reading
    tested = [flag("test-file", test.name)] if test else []
    is_file = isinstance(work.source, TableFile) and not is_typed
    try:
        if work.edits or work.imported or not is_file:
            raise _NoFlag
        flags = [*_question(work, choices), *_reading(work.read_options), *_settings(work.options)]
    except _NoFlag:
        data = [flag("data", name), *tested] if is_file else []
        return " ".join(["dtcore export", _word(saved_as), *data]), True
    focus = work.focus
    flags += [flag("focus", focus.label)] if focus.label else []
    flags += [flag("top", exact(focus.top))] if focus.top else []
    return " ".join(["dtcore fit", _word(name), *flags, *tested]), False


def _word(name: str) -> str:
    return shlex.quote(f"./{name}" if name.startswith("-") else name)


def _several(option: str, *values: str) -> str:
    if any(value.startswith("-") and not re.fullmatch(r"-\d*\.?\d+", value) for value in values):
        raise _NoFlag
    return f"--{option} {shlex.join(values)}"


def _list(name: str, values: tuple[str, ...]) -> str:
    if "=" in name or any("," in value for value in values):
        raise _NoFlag
    return f"{name}={','.join(values)}"


def _question(work: Work, choices: Choices) -> Iterator[str]:
    """What was left to a guess is guessed again in the same way."""
    holdout, frame = work.question.holdout, work.reading.frame
    if choices.holdout.rows or choices.copies:
        raise _NoFlag
    yield flag("target", work.target)
    if choices.regression is not None:
        yield flag("task", "regression" if choices.regression else "classification")
    for role in ROLES:
        chosen = getattr(choices, role)
        if role == "time" and holdout.kind == "latest":
            chosen = work.question.time
        if chosen is not None:
            yield flag(role, chosen) if chosen else f"--no-{role}"
    for option, names in (("use", choices.use), ("ignore", choices.ignore)):
        yield from (flag(option, name) for name in names if name in frame)
    yield from ["--allow-copies"] if choices.copies == () else []
    yield from [] if choices.derived else ["--no-derived"]
    yield from [f"--seed {holdout.seed}"] if holdout.seed else []
    if holdout.kind == "last":
        yield f"--test-last {holdout.last}"
    elif holdout.since is not None:
        yield flag("test-from", holdout.since)
    elif holdout.kind != "file" and (holdout.share != DEFAULT_SHARE or choices.holdout.share):
        yield f"--test-size {exact(holdout.share or 0)}"


def _reading(options: ReadOptions) -> Iterator[str]:
    marks = {mark: name for name, mark in DELIMITERS.items()}
    for name in ("sheet", "encoding", "delimiter", "decimal"):
        if (value := getattr(options, name)) is not None:
            yield flag(name, marks.get(value, value) if name == "delimiter" else value)
    if options.header_row is not None:
        yield (
            "--no-header"
            if options.header_row == NO_HEADER
            else f"--header-row {options.header_row}"
        )
    if options.day_first is not None:
        yield "--day-first" if options.day_first else "--month-first"
    if options.merge_spellings is not None:
        yield f"--{'' if options.merge_spellings else 'no-'}merge-spellings"
    yield from [] if options.metadata else ["--no-metadata"]
    for name, lines in (("skip-rows", options.skip_rows), ("keep-rows", options.keep_rows)):
        yield from [flag(name, ",".join(map(str, lines)))] if lines else []
    for column in options.columns:
        yield from _column(column)


def _column(column: ColumnOptions) -> Iterator[str]:
    name, usual = column.name, ColumnOptions(column.name)
    others = "merge_spellings", "decimal", "day_first", "fractions", "whole_scale", "says_utc"
    if "=" in name or any(getattr(column, own) != getattr(usual, own) for own in others):
        raise _NoFlag
    for option in ("order", "missing"):
        yield from [flag(option, _list(name, own))] if (own := getattr(column, option)) else []
    single = {"kind": not column.order and column.kind, "label": column.label}
    for option, value in (single | {"latest-year": column.latest_year}).items():
        yield from [flag(option, f"{name}={value}")] if value else []
    yield from (_several("value-label", name, *pair) for pair in column.value_labels)
    if column.made_of:
        yield _several(column.made_of[0], name, *column.made_of[1:])
    for own in column.filters:
        if own.or_missing or own.part or not own.values:
            raise _NoFlag
        yield _several("where", name, own.comparison, _joined(own.values))
    yield from [flag("target-cuts", ",".join(map(exact, column.cuts)))] if column.cuts else []
    yield from [flag("target-class", _joined(column.versus))] if column.versus else []


def _joined(values: tuple[str, ...]) -> str:
    return values[0] if len(values) == 1 else _list("", values).removeprefix("=")


def _settings(options: Options) -> Iterator[str]:
    """From Automatic's or the algorithm's own, whichever needs fewer."""
    starts = {options.algorithm: options_for(options.algorithm, options.regression)}
    if (preset := automatic(options.regression)).algorithm == options.algorithm:
        starts[AUTOMATIC] = preset
    changes = {
        name: {
            s: getattr(options, s)
            for s in options.settings()
            if getattr(options, s) != getattr(start, s)
        }
        for name, start in starts.items()
    }
    possible = [name for name in changes if None not in changes[name].values()]
    if not possible:
        raise _NoFlag
    algorithm = min(possible, key=lambda name: len(changes[name]))
    yield f"--algorithm {algorithm}"
    for name, value in changes[algorithm].items():
        option = name.replace("_", "-")
        yield (
            f"--{'' if value else 'no-'}{option}"
            if isinstance(value, bool)
            else flag(option, str(value))
        )
    if options.costs == "balanced":
        yield "--balanced"
    elif options.costs:
        yield from (_several("cost", a, b, exact(cost)) for a, b, cost in options.costs)
