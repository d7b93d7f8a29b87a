"""What a user should know of a question, each with its remedies. The page and commands share it."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from dtcore.data.encoding import describe_column, level_text
from dtcore.data.guessing import cautions
from dtcore.data.guessing.missing_codes import suggested_codes
from dtcore.data.guessing.weights import offered_weight
from dtcore.data.holdout import Holdout, SplitRows
from dtcore.data.options import ColumnOptions
from dtcore.data.question import NONE, Choices
from dtcore.data.read import Reading
from dtcore.data.reading.raw_column import ColumnNote
from dtcore.data.role_columns import column_for_role
from dtcore.data.roles import Role
from dtcore.data.sentence import group_noun
from dtcore.formatting import exact, listed, plural, quoted

if TYPE_CHECKING:
    from dtcore.data.asking import Asked

CHOSEN = "your choice"
BLANK_LEAK = "its being blank all but gives the answer"
TWIN = "the target under other names"
FOLLOW_UP = "the follow-up time"
ROLE_REASONS = {"count": "the count", "weight": "the weight", "group": "the group"}
_MOST_REMEDIES = 3
_MOST_CLASSES_OF_NUMBERS = 20


@dataclass(frozen=True)
class Remedy:
    """A button's label, the choices after it, and the same as a command's options.

    The fields that are set in `column` are changes to how that column is read.
    """

    label: str
    choices: Choices
    flag: str
    column: ColumnOptions | None = None


@dataclass(frozen=True)
class Notice:
    """A warning says that the result may mislead. Any other notice says what was done."""

    text: str
    is_warning: bool = False
    remedies: tuple[Remedy, ...] = ()


def notices_of(reading: Reading, choices: Choices, asked: "Asked") -> tuple[Notice, ...]:
    """Warnings first."""
    found = _Notices(reading, choices, asked)
    about = (
        found.leaks,
        found.sample,
        found.roles,
        found.copies,
        found.columns,
        found.cells,
        found.test_rows,
        found.classes,
    )
    notices = [notice for each in about for notice in each()]
    notices += map(Notice, asked.rows.notes)
    return tuple(sorted(notices, key=lambda notice: not notice.is_warning))


def reading_notes(reading: Reading, left_out: Mapping[str, str]) -> list[str]:
    """How the file was read, without what was done to the cells of columns that play no part."""
    idle = {name for name, why in left_out.items() if why not in ROLE_REASONS.values()}
    return [n for n in reading.notes if not (isinstance(n, ColumnNote) and n.column in idle)]


def flag(option: str, *values: str) -> str:
    """As it is typed in a shell."""
    return " ".join(f"--{option}{'=' if v[:1] == '-' else ' '}{shlex.quote(v)}" for v in values)


class _Notices:
    def __init__(self, reading: Reading, choices: Choices, asked: "Asked") -> None:
        self.reading = reading
        self.choices = choices
        self.asked = asked
        self.question = asked.question
        assert isinstance(asked.rows, SplitRows)
        self.split_rows = asked.rows

    def leaks(self) -> Iterator[Notice]:
        target = self.question.target
        if names := self._left_out_for(BLANK_LEAK):
            it = "it" if len(names) == 1 else "each"
            yield Notice(
                f"Left out {listed(names, 5)}: whether {it} is blank all but gives away {target}, "
                "so it is probably filled in after the outcome.",
                True,
                self._using(names, True),
            )
        if names := self._left_out_for(FOLLOW_UP):
            yield Notice(
                f"Left out {listed(names, 5)}: it looks like the follow-up time of {target}, which "
                f"is known only afterwards. A tree of {target} ignores how long each was followed, "
                "so it is no survival analysis.",
                True,
                self._using(names, True),
            )
        if names := list(self.asked.leaks):
            verb, it = ("all but gives", "it") if len(names) == 1 else ("each all but give", "one")
            yield Notice(
                f"{listed(names, 5)} {verb} away {target}. If {it} is known only after the "
                "outcome, leave it out, or the tree will look better than it is.",
                True,
                self._using(names, False) if len(self.question.predictors) > 1 else (),
            )

    def sample(self) -> Iterator[Notice]:
        if (sampled := self.reading.sampled) is None:
            return
        yield Notice(
            f"The table has {sampled.plan.n_rows:,} rows. Training figures, the reasons for "
            "splits, comparisons and these notes come from a sample of it."
        )
        if rare := [quoted(level_text(value)) for value, _ in sampled.plan.rare]:
            yield Notice(
                f"The sample takes more than its share of {listed(rare, 5)}. Figures are weighted "
                "back to the shares in the whole table."
            )
        if self.question.group and sampled.plan.chance < sampled.plan.group_chance:
            yield Notice(
                f"Only some rows of each training {group_noun(self.question)[0]} are in the "
                "sample. Their other rows are not tested on."
            )

    def roles(self) -> Iterator[Notice]:
        question, choices = self.question, self.choices
        if question.count and choices.count is None:
            where = "the sample" if self.reading.sampled else "all"
            yield Notice(
                f"{question.count} says how many cases each row stands for: "
                f"{self.split_rows.n_labelled:,} in {where}.",
                remedies=(self._without("count", "Count each row once"),),
            )
        if question.weight and choices.weight is None:
            yield Notice(
                f"The file declares {question.weight} as its rows' weights.",
                remedies=(self._without("weight", "Weigh all rows alike"),),
            )
        elif choices.weight is None and (name := offered_weight(self.reading, question.predictors)):
            weigh = choices.using([name], None).with_role("weight", name)
            yield Notice(
                f"{name} may be a sampling weight. It is used as an ordinary column.",
                remedies=(Remedy(f"Weigh rows by {name}", weigh, flag("weight", name)),),
            )
        if question.group and choices.group is None:
            groups = plural(self.reading.role(question.group).nunique(), *group_noun(question))
            groups += " in the sample" if self.reading.sampled else ""
            yield Notice(
                f"{question.group} names {groups}. The rows of each stay on one side of every "
                "test, or a tree could score by recognising them.",
                remedies=(self._without("group", "Treat rows as unrelated"),),
            )
        if question.time and choices.time is None and question.holdout.kind != "latest":
            yield Notice(
                f"The rows are in order of {question.time}, so folds only look forward.",
                remedies=(self._without("time", "Ignore the order"),),
            )
        elif question.time and choices.time is None and choices.holdout.kind != "latest":
            yield Notice(
                f"The rows are in order of {question.time}, so the tree learns from the earlier "
                f"ones and is tested on those{self._since()}.",
                remedies=(self._without("time", "Test on random rows"),),
            )

    def copies(self) -> Iterator[Notice]:
        split_rows, question = self.split_rows, self.question
        allow = (Remedy("Allow copies", replace(self.choices, copies=()), "--allow-copies"),)
        if n_copies := split_rows.copies.size:
            rest = "" if split_rows.test else " That leaves no row to test on."
            verb, they = ("copies", "it is") if n_copies == 1 else ("copy", "they are")
            yield Notice(
                f"{n_copies:,} of {plural(n_copies + split_rows.test.size, 'test row')} {verb} a "
                f"training row, so {they} scored apart and not counted.{rest}",
                True,
                allow,
            )
        elif question.copies and not question.group and split_rows.train.groups is not None:
            n_copies = sum(
                len(rows) - len(pd.unique(rows.groups))
                for rows in (split_rows.train, split_rows.test)
                if rows.groups is not None
            )
            yield Notice(
                f"{plural(n_copies, 'row')} {'copies' if n_copies == 1 else 'copy'} another. "
                "Identical rows stay on one side of every test.",
                remedies=allow,
            )

    def columns(self) -> Iterator[Notice]:
        told = (BLANK_LEAK, FOLLOW_UP, CHOSEN, *ROLE_REASONS.values())
        for reason in dict.fromkeys(self.asked.left_out.values()):
            names = [n for n in self._left_out_for(reason) if n not in self.choices.ignore]
            if names and reason not in told:
                varied = {c.name for c in self.reading.columns if c.distinct > 1}
                remedies = self._using([name for name in names if name in varied], True)
                yield Notice(f"Left out {listed(names, 5)}: {reason}.", remedies=remedies)

    def cells(self) -> Iterator[Notice]:
        question = self.question
        declared = {form.name: form.missing for form in self.reading.formats}
        in_use = filter(None, (question.target, *question.predictors, question.weight))
        for found in suggested_codes(self.reading.frame[list(in_use)]):
            name = found.column
            missing = ColumnOptions(name, missing=(*declared[name], *found.codes))
            option = flag("missing", f"{name}={','.join(found.codes)}")
            remedy = Remedy("Treat as missing", self.choices, option, missing)
            yield Notice(found.sentence, True, (remedy,))
        for name, series in self.reading.frame.items():
            is_meant = name != self.question.group and name not in self.choices.ignore
            if is_meant and (word := cautions.word_among_numbers(series)):
                numeric = ColumnOptions(name, kind="numeric")
                option = flag("kind", f"{name}=numeric")
                yield Notice(
                    f"{name} is read as {len(series.cat.categories):,} categories, because "
                    f"{quoted(word)} is among its numbers. As numbers, such cells are missing.",
                    name in self.question.predictors,
                    (Remedy(f"Read {name} as numbers", self.choices, option, numeric),),
                )

    def test_rows(self) -> Iterator[Notice]:
        question, split_rows = self.question, self.split_rows
        train, test, kind = split_rows.train, split_rows.test, question.holdout.kind
        if not test:
            return
        if question.group:
            yield from self._groups_tested()
        if kind == "random":  # such rows differ only by chance
            return
        # Later rows differ in much, and that is what they are there to test.
        names = [question.target, *(question.predictors if kind != "latest" else ())]
        names = [name for name in names if name in test.frame and name != question.time]
        shifts = cautions.shifts(train, test, names)
        if shift := shifts.pop(question.target, None):
            advice = "Test scores will mislead unless you expect that mix."
            if kind == "latest":
                advice = "It changes over time, which makes it hard to predict."
            yield Notice(
                f"The test rows have another mix of {question.target} than the training rows: "
                f"{shift}. {advice}",
                kind != "latest",
                self._usual_split() if kind == "last" else (),
            )
        if others := [f"{name} ({shift})" for name, shift in shifts.items()]:
            yield Notice(f"The test rows differ from the training rows in {listed(others, 2)}.")

    def classes(self) -> Iterator[Notice]:
        if self.question.regression:
            return
        values, name = self.split_rows.train[self.question.target], self.question.target
        if values.dtype.kind == "f" and values.nunique() > _MOST_CLASSES_OF_NUMBERS:
            median = float(values.quantile(interpolation="lower"))
            cut = ColumnOptions(name, cuts=(median,))
            flags = f"{flag('target', name)} {flag('target-cuts', exact(median))}"
            yield Notice(
                f"{name} has {values.nunique():,} different amounts, and each is taken as a class.",
                True,
                (Remedy(f"Cut it at the median, {exact(median)}", self.choices, flags, cut),),
            )
        elif rare := cautions.rare_classes(self.split_rows.train, self.question.target):
            names = [f"{name} ({plural(n, 'row')})" for name, n in rare.items()]
            subject = "class has" if len(names) == 1 else "classes have"
            yield Notice(
                f"{len(names):,} {subject} very few rows to learn from: {listed(names, 5)}. "
                "Their scores mean little."
            )

    def _groups_tested(self) -> Iterator[Notice]:
        question, train, test = self.question, self.split_rows.train, self.split_rows.test
        assert question.group is not None
        noun = group_noun(question)[0]
        if question.holdout.kind in ("last", "file") and (
            column_for_role(test.frame, question.group) is not None
        ):
            known = pd.unique(train[question.group].dropna())
            if seen := test[question.group].isin(known).sum():
                yield Notice(
                    f"In {seen:,} of {plural(len(test), 'test row')}, the {noun} is one that the "
                    f"tree learned from. It may do worse on a new {noun}.",
                    True,
                    self._usual_split() if question.holdout.kind == "last" else (),
                )
        elif question.time and (unused := self.split_rows.n_labelled - train.size - test.size):
            yield Notice(
                f"Left out {'some rows' if self.reading.sampled else plural(unused, 'row')}, "
                "so that every test row is both "
                f"later than the training rows and of another {noun}.",
                remedies=(
                    self._without("time", f"Hold out by {question.group} only"),
                    self._without("group", f"Hold out by {question.time} only"),
                ),
            )

    def _since(self) -> str:
        test = self.split_rows.test
        if not test or test.times is None:
            return " that follow"
        column = describe_column(self.reading.role(self.question.time))
        return f" from {column.text(float(test.times.min()))} on"

    def _left_out_for(self, reason: str) -> list[str]:
        return [name for name, own in self.asked.left_out.items() if own == reason]

    def _using(self, names: list[str], use: bool) -> tuple[Remedy, ...]:
        label, option = ("Put back", "use") if use else ("Leave out", "ignore")
        return tuple(
            Remedy(f"{label} {name}", self.choices.using([name], use), flag(option, name))
            for name in names[:_MOST_REMEDIES]
        )

    def _without(self, role: Role, label: str) -> Remedy:
        return Remedy(label, self.choices.with_role(role, NONE), f"--no-{role}")

    def _usual_split(self) -> tuple[Remedy, ...]:
        usual = replace(self.choices, holdout=Holdout(seed=self.choices.holdout.seed))
        return (Remedy("Hold out 30% instead", usual, "--test-size 0.3"),)
