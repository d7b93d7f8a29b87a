"""Contenders side by side on the same held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.holdout import DEFAULT_SHARE, SMALL_TABLE, Holdout
from dtcore.data.table import Table
from dtcore.data.weighing import amounts_of
from dtcore.engine.run import Progress
from dtcore.errors import UserError
from dtcore.evaluate import metrics, paired
from dtcore.evaluate.contenders import Contender, step, timed_fit
from dtcore.evaluate.measure import Measure, NumberFigures
from dtcore.evaluate.metrics import ClassFigures, Ranking
from dtcore.evaluate.units import Units
from dtcore.evaluate.verdict import Entry, Judge, Verdict, too_few
from dtcore.learn.fitting import Fit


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
    figures: ClassFigures | NumberFigures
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
class Comparison:
    """`cautions` are sentences to show beside the verdict."""

    train: Table
    test: Table
    measure: Measure
    outcomes: tuple[Outcome, ...]
    baseline: Scores
    verdict: Verdict
    cautions: tuple[str, ...]

    def rankings(self, position: int) -> dict[str, Ranking]:
        """Each contender's ROC and lift for one of the training classes, if the rows allow."""
        is_class, amounts = self.test.labels == position, amounts_of(self.test)
        found = {
            o.name: metrics.ranking(
                is_class, o.fit.model.predict_proba(self.test.values)[:, position], amounts
            )
            for o in self.outcomes
        }
        return {name: ranking for name, ranking in found.items() if ranking}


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
    giveaways: Sequence[str] = (),
) -> Comparison:
    """`copies` are scored apart from the test rows. The verdict names the `giveaways`."""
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
        giveaways,
    )
    verdict = judge.verdict(
        [Entry(o.contender, o.scores.test, o.fit.model.n_leaves, o.scores.losses) for o in outcomes]
    )
    cautions = _cautions(measure, units, contenders)
    return Comparison(train, test, measure, tuple(outcomes), baseline, verdict, cautions)


def _scores(
    measure: Measure,
    train: Table,
    test: Table,
    copies: Table | None,
    predict: Callable[[Floats], np.ndarray],
) -> Scores:
    predicted, n_classes = predict(test.values), len(test.schema.classes)
    losses = measure.losses(test, predicted)
    return Scores(
        measure.score(train, predict(train.values)),
        measure.score(test, predicted),
        metrics.interval(measure, test, losses),
        predicted,
        losses,
        NumberFigures.of(test, predicted)
        if test.schema.is_regression
        else metrics.class_figures(test.labels, predicted, n_classes, amounts_of(test)),
        None if copies is None else measure.score(copies, predict(copies.values)),
    )


def _cautions(measure: Measure, units: Units, contenders: Sequence[Contender]) -> tuple[str, ...]:
    cautions = []
    if units.size < SMALL_TABLE:
        effect = "can swing the scores"
        if not measure.schema.is_regression and units.are_alike:
            effect = f"moves accuracy by {100 / units.size:.0f} points"
        few = formatting.counted(units.size, f"test {units.noun}")
        cautions.append(f"With only {few}, a single {units.noun} {effect}.")
    if any(contender.edited for contender in contenders):
        cautions.append(
            "The tree was edited with the test results in sight, so its score may flatter it."
        )
    return tuple(cautions)
