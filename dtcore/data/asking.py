"""From a table and a user's choices to a question and its rows. What they left open is guessed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dtcore.data.column_format import ColumnFormat
from dtcore.data.guessing import leaks
from dtcore.data.guessing.copies import are_beyond_chance, has_copies
from dtcore.data.guessing.counts import guess_count
from dtcore.data.guessing.groups import group_candidates, is_class_of_its_own
from dtcore.data.guessing.memorising import why_memorising
from dtcore.data.guessing.target import TargetRanking, is_named_as_target, rank_targets
from dtcore.data.guessing.task import check_target, is_continuous
from dtcore.data.guessing.time_order import guess_time
from dtcore.data.holdout import Dataset, SplitRows, divide
from dtcore.data.notices import (
    BLANK_LEAK,
    CHOSEN,
    FOLLOW_UP,
    ROLE_REASONS,
    TWIN,
    Notice,
    notices_of,
)
from dtcore.data.question import Choices, Question
from dtcore.data.read import Reading, unknown_column
from dtcore.data.roles import ROLES
from dtcore.data.sentence import sentence
from dtcore.errors import UserError
from dtcore.formatting import listed

GUESS_ALL = Choices()


@dataclass(frozen=True, eq=False)
class Asked:
    """`left_out` gives the reason for each column that is neither target nor predictor.

    `leaks` are the predictors whose values all but give the answer. `candidates` are all the
    other columns that could be the target, best first. They are worth offering if `is_unsure`.
    """

    question: Question
    rows: SplitRows | Dataset
    left_out: Mapping[str, str] = field(default_factory=dict)
    leaks: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    is_unsure: bool = False
    notices: tuple[Notice, ...] = ()
    formats: tuple[ColumnFormat, ...] = ()

    @property
    def other_targets(self) -> tuple[str, ...]:
        return self.candidates[:2]

    @property
    def dataset(self) -> Dataset:
        assert isinstance(self.rows, Dataset)
        return self.rows

    @property
    def sentence(self) -> str:
        return sentence(self.question, self.rows, self.formats)

    def on(self, dataset: Dataset) -> "Asked":
        """With its rows encoded or counted, and a warning for each note that this added."""
        added = (Notice(note, True) for note in dataset.notes[len(self.rows.notes) :])
        return replace(self, rows=dataset, notices=(*added, *self.notices))


def ask(
    reading: Reading,
    choices: Choices = GUESS_ALL,
    test: Reading | None = None,
    settled: Question | None = None,
) -> Asked:
    """`test` is the second file, if the choices test on one. `settled` is as in `outline`."""
    asked = outline(reading, choices, test, settled)
    question = asked.question
    if not question.predictors:
        message = f"There is no usable column to predict {question.target} from."
        raise _unusable(message, reading, asked.left_out)
    assert isinstance(asked.rows, SplitRows)
    return asked.on(asked.rows.dataset(question.predictors, reading.formats, question.derived))


def target_and_roles(reading: Reading, choices: Choices) -> Question:
    """The part of a question that needs no split, so it has no predictors yet.

    A chosen column has no guessed role besides, nor has the only predictor. Naming the guessed
    target changes nothing.
    """
    _check(reading, choices)
    taken, group, time = {getattr(choices, role) for role in ROLES}, choices.group, choices.time
    usable = {c.name for c in reading.columns if c.used or c.name in choices.use}
    count, weight, groups, (ranked, _) = _first_guesses(reading, choices)
    if choices.target is None and not ranked:
        unused = {column.name: column.reason for column in reading.columns if not column.used}
        raise _unusable("No column is usable as the target.", reading, unused)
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
        if is_last or (
            group and not regression and is_class_of_its_own(reading.role(group), outcome)
        ):
            group = None
    if time is None and not count:
        time = _free(guess_time(reading, bool(group)), {*taken, group, target})
    if time is None and choices.holdout.kind == "latest":
        dates = (c.name for c in reading.columns if c.kind == "date" and c.name != target)
        time = next(dates, None)
    roles = zip(ROLES, (count, weight, group, time), strict=True)
    named: dict[str, Any] = {role: name or None for role, name in roles}
    return Question(target, regression, (), choices.holdout, choices.derived, **named)


def _first_guesses(
    reading: Reading, choices: Choices
) -> tuple[str | None, str | None, list[str], TargetRanking]:
    """The count, the weight, the columns that may be groups, and those that may be the target."""
    if (key := replace(choices, holdout=GUESS_ALL.holdout)) in reading.guessed:
        return reading.guessed[key]
    taken, count, weight = {getattr(choices, role) for role in ROLES}, choices.count, choices.weight
    usable = {c.name for c in reading.columns if c.used or c.name in choices.use}
    if count is None:
        count = _free(
            _declared_count(reading) or guess_count(reading), {*taken, choices.target, *choices.use}
        )
        count = count if len(usable - {count}) > 1 else None
    if weight is None:
        weight = _free(reading.weight, {*taken, count, choices.target, *choices.use})
    groups = [] if count else group_candidates(reading)
    unnamed = [name for name in groups if not is_named_as_target(name)]
    passed_over, by = {*taken, count, weight, *unnamed}, choices.group or next(iter(unnamed), None)
    ranking = rank_targets(reading, passed_over, by)
    if ranking.names and ranking.names[0] in choices.ignore:
        ranking = rank_targets(reading, {*passed_over, *choices.ignore}, by)
    ranked = tuple(name for name in ranking.names if name not in {*taken, count, *choices.ignore})
    reading.guessed[key] = found = count, weight, groups, TargetRanking(ranked, ranking.is_unsure)
    return found


def outline(
    reading: Reading, choices: Choices, test: Reading | None = None, settled: Question | None = None
) -> Asked:
    """All but the encoded rows. They are split first, so only training rows choose the predictors.

    A sample comes with the target and the roles that were `settled` to draw it.
    """
    question = settled or target_and_roles(reading, choices)
    test = test if choices.holdout.kind == "file" else None
    if not reading.sampled:
        question = replace(question, copies=copy_columns(reading, question, test, choices))
    target, regression, tested = question.target, question.regression, test and test.frame
    rows = divide(
        reading.frame, target, choices.holdout, regression, tested, question, reading.sampled
    )
    left_out = _left_out(reading, choices, question, rows)
    predictors = tuple(n for n in reading.frame if n != target and n not in left_out)
    ranked, is_unsure = _first_guesses(reading, choices)[-1]
    asked = Asked(
        replace(question, predictors=predictors, holdout=rows.holdout),
        rows,
        left_out,
        tuple(leaks.value_leaks(rows.train.sample(), predictors, target, regression)),
        tuple(name for name in ranked if name != target),
        choices.target is None and is_unsure,
        formats=reading.formats,
    )
    return replace(asked, notices=notices_of(reading, choices, asked))


def _unusable(message: str, reading: Reading, left_out: Mapping[str, str]) -> UserError:
    """The refusal of a table that has too few usable columns, with its cause."""
    if len(reading.frame) == 1:
        message += " The table has a single row, and a tree needs at least two that differ."
    elif left_out:
        message += f" Left out: {listed([f'{name} ({why})' for name, why in left_out.items()], 5)}."
    return UserError(message)


def _check(reading: Reading, choices: Choices) -> None:
    chosen = {role: name for role in ("target", *ROLES) if (name := getattr(choices, role))}
    made = {n for n in (choices.group, choices.time) if n and reading.can_make(n)}
    for name in (*chosen.values(), *choices.use, *choices.ignore, *(choices.copies or ())):
        if name not in reading.frame and (name not in made or name == choices.target):
            raise unknown_column(name, list(reading.frame))
    first: dict[str, str] = {}
    for role, name in chosen.items():
        if first.setdefault(name, role) != role:
            raise UserError(f"{name} is the {first[name]}, so it cannot be the {role} too.")


def _declared_count(reading: Reading) -> str | None:
    """SPSS's weights are frequencies, wherever they are whole numbers."""
    is_spss = reading.weight and reading.file_type == "spss"
    return reading.weight if is_spss and not (reading.role(reading.weight) % 1 > 0).any() else None


def _free(name: str | None, taken: set[str | None]) -> str | None:
    return None if name in taken else name


def _are_numbers(reading: Reading, name: str | None) -> bool:
    return bool(name) and reading.frame[name].dtype.kind == "f"


def copy_columns(
    reading: Reading, question: Question, test: Reading | None, choices: Choices
) -> tuple[str, ...]:
    """Rows are compared in every usable column, so that leaving one out never moves a row."""
    if choices.copies is not None or question.count:
        return choices.copies or ()
    names = [
        c.name for c in reading.columns if c.used or c.name in (question.target, question.group)
    ]
    shared = [name for name in names if test and name in test.frame]
    if test and shared and are_beyond_chance(reading.frame[shared], test.frame[shared]):
        return tuple(names)
    # A copy has its original's group and time, so splitting by those keeps it on the same side.
    is_kept_together = (question.group or question.time) and choices.holdout.kind != "last"
    return tuple(names) if not is_kept_together and has_copies(reading.frame[names]) else ()


def _left_out(
    reading: Reading, choices: Choices, question: Question, split_rows: SplitRows
) -> dict[str, str]:
    train, target = split_rows.train, question.target
    by_role = {getattr(question, role): reason for role, reason in ROLE_REASONS.items()}
    for form in reading.formats:
        operands = (form.formula.left.name, form.formula.right.name) if form.formula else ()
        by_role |= dict.fromkeys(operands if form.name == target else (), "part of the target")
        by_role |= {form.name: "made of the target"} if target in operands else {}
    reasons, doubted = {}, {}
    ticked = {form.name for form in reading.formats if form.separators and choices.derived}
    for column in reading.columns:
        name = column.name
        if name == target or (
            name in choices.use and name not in (question.count, question.weight)
        ):
            continue
        if (
            reason := by_role.get(name)
            or column.reason
            or (CHOSEN if name in choices.ignore else "")
        ):
            reasons[name] = reason
        elif name != question.time:
            doubted[name] = column
    with_blanks = [name for name, column in doubted.items() if column.missing]
    sample, regression = train.sample(), question.regression
    n_classes = next(column.distinct for column in reading.columns if column.name == target)
    few = [
        name for name, column in doubted.items() if regression or column.distinct <= 2 * n_classes
    ]
    guessed = dict.fromkeys(leaks.follow_up_times(sample, list(doubted), target), FOLLOW_UP)
    guessed |= dict.fromkeys(leaks.twins(sample, few, target, regression), TWIN)
    guessed |= dict.fromkeys(leaks.blank_leaks(sample, with_blanks, target, regression), BLANK_LEAK)
    for name in doubted.keys() - guessed.keys() - ticked:
        if reason := why_memorising(train, doubted[name], target, question.regression):
            guessed[name] = reason
    if len(reasons) + len(guessed) < len(reading.columns) - 1:  # a guess never takes the last one
        reasons |= guessed
    return {name: reasons[name] for name in reading.frame if name in reasons}
