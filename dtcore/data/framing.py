"""From a user's choices to a question: whatever they left open is guessed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from dtcore.data.guessing import leaks
from dtcore.data.guessing.copies import are_beyond_chance, has_copies
from dtcore.data.guessing.counts import guess_count
from dtcore.data.guessing.groups import group_candidates, is_class_of_its_own
from dtcore.data.guessing.memorising import why_memorising
from dtcore.data.guessing.target import is_named_as_target, rank_targets
from dtcore.data.guessing.times import guess_time
from dtcore.data.holdout import Division, divide
from dtcore.data.question import Choices, Question
from dtcore.data.read import Reading, unknown_column
from dtcore.data.roles import ROLES, Roles
from dtcore.data.target import check_target, is_continuous
from dtcore.errors import UserError
from dtcore.formatting import listed

CHOSEN = "your choice"
BLANK_LEAK = "its being blank all but gives the answer"
ROLE_REASONS = {"count": "the count", "weight": "the weight", "group": "the group"}


@dataclass(frozen=True)
class Aim(Roles):
    """The part of a question that needs no split. `other_targets` are the next best guesses."""

    target: str
    regression: bool
    other_targets: tuple[str, ...]
    is_unsure: bool


@dataclass(frozen=True, eq=False)
class Framing:
    """`left_out` gives the reason for each column that is neither target nor predictor.

    `giveaways` are the predictors whose values all but give the answer.
    """

    aim: Aim
    question: Question
    division: Division
    left_out: Mapping[str, str]
    giveaways: tuple[str, ...]


def aim_of(reading: Reading, choices: Choices) -> Aim:
    """A chosen column has no guessed role besides, nor has the only predictor.

    Naming the guessed target changes nothing.
    """
    _check(reading, choices)
    taken = {getattr(choices, role) for role in ROLES}
    count, weight, group, time = (getattr(choices, role) for role in ROLES)
    usable = {c.name for c in reading.columns if c.used or c.name in choices.use}
    if count is None:
        count = _free(guess_count(reading), {*taken, choices.target, *choices.use})
        count = count if len(usable - {count}) > 1 else None
    if weight is None:
        weight = _free(reading.weight, {*taken, count, choices.target, *choices.use})
    groups = [] if count else group_candidates(reading)

    unnamed = [name for name in groups if not is_named_as_target(name)]
    passed_over, by = {*taken, count, weight, *unnamed}, group or next(iter(unnamed), None)
    ranking = rank_targets(reading, passed_over, by)
    if ranking.names and ranking.names[0] in choices.ignore:
        ranking = rank_targets(reading, {*passed_over, *choices.ignore}, by)
    ranked = [name for name in ranking.names if name not in {*taken, count, *choices.ignore}]
    if choices.target is None and not ranked:
        unused = {column.name: column.reason for column in reading.columns if not column.used}
        raise unusable("No column is usable as the target.", reading, unused)
    target = ranked[0] if choices.target is None else choices.target
    check_target(reading, target)
    frame = reading.frame
    outcome, regression = frame[target], choices.regression
    if regression is None:
        counts = frame[count] if count else None
        regression = is_continuous(outcome, counts if _are_numbers(reading, count) else None)
    elif regression and outcome.dtype.kind not in "fm":
        raise UserError(f"Regression needs a target of numbers, and {target} is not one.")

    if group is None:
        group = next((name for name in groups if name not in {*taken, target}), None)
        is_last = usable <= {group, target, count, weight} and group not in choices.use
        if is_last or (group and not regression and is_class_of_its_own(frame, group, target)):
            group = None
    if time is None and not count:
        time = _free(guess_time(reading, bool(group)), {*taken, group, target})
    if time is None and choices.holdout.kind == "latest":
        dates = (c.name for c in reading.columns if c.kind == "date" and c.name != target)
        time = next(dates, None)
    return Aim(
        target,
        regression,
        tuple(name for name in ranked if name != target)[:2],
        choices.target is None and ranking.is_unsure,
        count=count or None,
        weight=weight or None,
        group=group or None,
        time=time or None,
    )


def frame_question(
    reading: Reading, choices: Choices, test: Reading | None = None, aim: Aim | None = None
) -> Framing:
    """The rows are split first, so that only training rows have a say in the predictors.

    A sample comes with the `aim` that it was drawn for.
    """
    aim = aim or aim_of(reading, choices)
    tested = test.frame if test and choices.holdout.kind == "file" else None
    roles = aim
    if not reading.drawn:
        copies = copy_columns(reading, aim, test if tested is not None else None, choices)
        roles = replace(aim, copies=copies)
    division = divide(
        reading.frame, aim.target, choices.holdout, aim.regression, tested, roles, reading.drawn
    )
    left_out = _left_out(reading, choices, aim, division)
    predictors = tuple(n for n in reading.frame if n != aim.target and n not in left_out)
    question = Question(
        aim.target,
        aim.regression,
        predictors,
        division.holdout,
        choices.derived,
        **{name: getattr(roles, name) for name in (*ROLES, "copies")},
    )
    giveaways = leaks.giveaways(division.train.sample(), predictors, aim.target, aim.regression)
    return Framing(aim, question, division, left_out, tuple(giveaways))


def unusable(message: str, reading: Reading, left_out: Mapping[str, str]) -> UserError:
    """The refusal of a table that has too few usable columns, with its cause."""
    if len(reading.frame) == 1:
        message += " The table has a single row, and a tree needs at least two that differ."
    elif left_out:
        message += f" Left out: {listed([f'{name} ({why})' for name, why in left_out.items()], 5)}."
    return UserError(message)


def _check(reading: Reading, choices: Choices) -> None:
    chosen = {role: name for role in ("target", *ROLES) if (name := getattr(choices, role))}
    for name in (*chosen.values(), *choices.use, *choices.ignore, *(choices.copies or ())):
        if name not in reading.frame:
            raise unknown_column(name, list(reading.frame))
    first: dict[str, str] = {}
    for role, name in chosen.items():
        if first.setdefault(name, role) != role:
            raise UserError(f"{name} is the {first[name]}, so it cannot be the {role} too.")


def _free(name: str | None, taken: set[str | None]) -> str | None:
    return None if name in taken else name


def _are_numbers(reading: Reading, name: str | None) -> bool:
    return bool(name) and reading.frame[name].dtype.kind == "f"


def copy_columns(
    reading: Reading, aim: Aim, test: Reading | None, choices: Choices
) -> tuple[str, ...]:
    """Rows are compared in every usable column, so that leaving one out never moves a row."""
    if choices.copies is not None or aim.count:
        return choices.copies or ()
    names = [c.name for c in reading.columns if c.used or c.name in (aim.target, aim.group)]
    shared = [name for name in names if test and name in test.frame]
    if test and shared and are_beyond_chance(reading.frame[shared], test.frame[shared]):
        return tuple(names)
    # A copy has its original's group and time, so dealing by those keeps it on the same side.
    is_dealt = (aim.group or aim.time) and choices.holdout.kind != "last"
    return tuple(names) if not is_dealt and has_copies(reading.frame[names]) else ()


def _left_out(reading: Reading, choices: Choices, aim: Aim, division: Division) -> dict[str, str]:
    train, target = division.train, aim.target
    by_role = {getattr(aim, role): reason for role, reason in ROLE_REASONS.items()}
    reasons, doubted = {}, {}
    ticked = {form.name for form in reading.formats if form.separators and choices.derived}
    for column in reading.columns:
        name = column.name
        if name == target or (name in choices.use and name not in (aim.count, aim.weight)):
            continue
        if reason := by_role.get(name) or column.reason or CHOSEN * (name in choices.ignore):
            reasons[name] = reason
        elif name != aim.time:
            doubted[name] = column
    with_blanks = [name for name, column in doubted.items() if column.missing]
    leaking = leaks.blank_leaks(train.sample(), with_blanks, target, aim.regression)
    guessed = dict.fromkeys(leaking, BLANK_LEAK)
    for name in doubted.keys() - leaking - ticked:
        if reason := why_memorising(train, doubted[name], target, aim.regression):
            guessed[name] = reason
    if len(reasons) + len(guessed) < len(reading.columns) - 1:  # a guess never takes the last one
        reasons |= guessed
    return {name: reasons[name] for name in reading.frame if name in reasons}
