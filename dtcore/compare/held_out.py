"""Contenders side by side on the same held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.compare import paired
from dtcore.compare.auc import GUESSING, AucMeasure
from dtcore.compare.contenders import Contender, timed_fit
from dtcore.compare.verdict import Entry, Judge, Verdict, too_few
from dtcore.data.holdout import DEFAULT_SHARE, SMALL_TABLE, Holdout
from dtcore.data.table import Table
from dtcore.data.units import Units
from dtcore.engine.run import Progress, step
from dtcore.errors import UserError
from dtcore.learn.fitting import Fit
from dtcore.results import metrics
from dtcore.results.focus import Focus
from dtcore.results.gains import Gains
from dtcore.results.measure import Measure, NumberFigures
from dtcore.results.metrics import Confusion


@dataclass(frozen=True, eq=False)
class Scores:
    """`training`, `test` and `copies` are in the comparison's measure.

    `copies` is on the held-out copies of training rows, if any. The rest is of the test rows.
    """

    training: float
    test: float
    interval: tuple[float, float]
    predicted: np.ndarray
    losses: Floats
    figures: Confusion | NumberFigures
    copies: float | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    contender: Contender
    fit: Fit
    scores: Scores

    @property
    def name(self) -> str:
        return self.contender.name


@dataclass(frozen=True, eq=False)
class Ranked:
    """How well each contender ranks the test rows of a rare class."""

    measure: AucMeasure
    entries: tuple[Entry, ...]
    verdict: Verdict


@dataclass(frozen=True, eq=False)
class Comparison:
    """`cautions` are sentences to show beside the verdict. `ranked` is for a rare class only."""

    train: Table
    test: Table
    measure: Measure
    outcomes: tuple[Outcome, ...]
    baseline: Scores
    verdict: Verdict
    cautions: tuple[str, ...]
    ranked: Ranked | None

    @property
    def leading(self) -> Measure:
        """What matters most: the user's own costs, and without them the ranking of a rare class."""
        return self.ranked.measure if self.ranked and self.measure.is_accuracy else self.measure

    @property
    def verdicts(self) -> list[tuple[Measure, Verdict]]:
        """That by the leading measure first."""
        own = [(self.measure, self.verdict)]
        ranked = [(self.ranked.measure, self.ranked.verdict)] if self.ranked else []
        return [*own, *ranked] if self.leading is self.measure else [*ranked, *own]

    def rankings(self, position: int) -> dict[str, Gains]:
        """Each contender's ROC and lift for one of the training classes, if the rows allow."""
        found = {o.name: Gains.of(o.fit.model, self.test, position) for o in self.outcomes}
        return {name: gains for name, gains in found.items() if gains and gains.rate < 1}


def always_holding_out(holdout: Holdout) -> Holdout:
    """The same split, but never an empty one, however small the table."""
    if holdout.kind == "none" or (holdout.kind == "random" and not holdout.share):
        return replace(holdout, kind="random", share=DEFAULT_SHARE)
    return holdout


def shared_measure(train: Table, contenders: Sequence[Contender]) -> Measure:
    if len(contenders) < 2:
        raise UserError("A comparison needs at least two contenders.")
    if len({contender.options.costs for contender in contenders}) > 1:
        raise UserError("Contenders must share their misclassification costs to be compared.")
    return Measure.of(train, contenders[0].options.costs)


def compare(
    train: Table,
    test: Table | None,
    contenders: Sequence[Contender],
    progress: Progress | None = None,
    copies: Table | None = None,
    leaks: Sequence[str] = (),
    focus: Focus | None = None,
) -> Comparison:
    """`copies` are scored apart from the test rows. The verdict names the `leaks`."""
    measure = shared_measure(train, contenders)
    if test is None and copies is not None:
        raise UserError("Every test row copies a training row, so nothing can be compared.")
    if test is None:
        raise UserError("There are too few rows to hold any out, so nothing can be compared.")
    scores = partial(_scores, measure, train, test, copies)
    outcomes = []
    for number, contender in enumerate(contenders):
        report = step(progress, number, len(contenders), f"Testing {contender.name}")
        fitted = contender.fitted or timed_fit(train, contender.options, report)
        outcomes.append(Outcome(contender, fitted, scores(fitted.model.predict)))
    baseline = scores(lambda values: measure.guesses(train, values.shape[1]))

    units = Units(test)
    name, paired_test = "Paired permutation test", paired.sign_flip
    if measure.is_accuracy and units.are_alike:
        name, paired_test = "Exact McNemar test", paired.mcnemar
    judge = Judge(
        measure,
        lambda by_row: paired_test(units.totals(by_row), units.repeats),
        f"{name} on {units.text('test')}",
        measure.baseline_text(train),
        baseline.test,
        baseline.losses,
        too_few(units, "test"),
        units.notes,
        leaks,
    )
    entries = [
        Entry(o.contender, o.scores.test, o.fit.model.n_leaves, o.scores.losses, o.scores.interval)
        for o in outcomes
    ]
    verdict, cautions, ranked = judge.verdict(entries), _cautions(measure, units, contenders), None
    if by_auc := AucMeasure.if_rare(train, focus):
        if by_auc.can_score(test):
            ranked = _ranked(by_auc, train, test, outcomes, leaks)
        else:
            needed = f"some test rows that are “{by_auc.label}”, and some that are not"
            cautions += (f"A verdict on ranking needs {needed}.",)
    return Comparison(train, test, measure, tuple(outcomes), baseline, verdict, cautions, ranked)


def _ranked(
    measure: AucMeasure,
    train: Table,
    test: Table,
    outcomes: Sequence[Outcome],
    leaks: Sequence[str],
) -> Ranked:
    auc, units, entries = measure.on(test), Units(test), []
    for outcome in outcomes:
        model = outcome.fit.model
        placed = measure.placements(model, test)
        entries.append(
            Entry(outcome.contender, auc.of(placed), model.n_leaves, placed, auc.interval(placed))
        )
    judge = Judge(
        measure,
        auc.p_value,
        f"DeLong's test of AUC on {units.text('test')}",
        measure.baseline_text(train),
        GUESSING,
        np.full((2, len(test)), GUESSING),
        measure.too_few(test, "test"),
        ["AUC is 0.5 for a random order, and 1 for a perfect one.", *units.notes],
        leaks,
    )
    return Ranked(measure, tuple(entries), judge.verdict(entries))


def _scores(
    measure: Measure,
    train: Table,
    test: Table,
    copies: Table | None,
    predict: Callable[[Floats], np.ndarray],
) -> Scores:
    predicted = predict(test.values)
    losses = measure.losses(test, predicted)
    return Scores(
        measure.score(train, predict(train.values)),
        measure.score(test, predicted),
        metrics.interval(measure, test, losses),
        predicted,
        losses,
        (NumberFigures if test.schema.is_regression else Confusion).of(test, predicted),
        None if copies is None else measure.score(copies, predict(copies.values)),
    )


def _cautions(measure: Measure, units: Units, contenders: Sequence[Contender]) -> tuple[str, ...]:
    cautions = []
    if units.size < SMALL_TABLE:
        effect = "can swing the scores"
        if not measure.schema.is_regression and units.are_alike:
            effect = f"moves accuracy by {100 / units.size:.0f} points"
        few = formatting.plural(units.size, f"test {units.noun}")
        cautions.append(f"With only {few}, a single {units.noun} {effect}.")
    if any(one.edited and one.options.can_grow for one in contenders):
        cautions.append(
            "The tree was edited with the test results in sight, so its score may flatter it."
        )
    return tuple(cautions)
