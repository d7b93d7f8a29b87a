"""Contenders side by side on the same held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.holdout import DEFAULT_SHARE, SMALL_TABLE, Holdout
from dtcore.data.table import Table
from dtcore.engine.run import Progress
from dtcore.errors import UserError
from dtcore.evaluate import metrics, paired
from dtcore.evaluate.contenders import Contender, step, timed_fit
from dtcore.evaluate.measure import Measure
from dtcore.evaluate.metrics import ClassFigures, NumberFigures, Ranking
from dtcore.evaluate.verdict import Entry, Judge, Verdict
from dtcore.learn.fitting import Fit


@dataclass(frozen=True, eq=False)
class Scores:
    """`training` and `test` are in the comparison's measure. The rest is of the test rows."""

    training: float
    test: float
    interval: tuple[float, float]
    predicted: np.ndarray
    losses: Floats
    figures: ClassFigures | NumberFigures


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
        is_class = self.test.labels == position
        found = {
            o.name: metrics.ranking(
                is_class, o.fit.model.predict_proba(self.test.values)[:, position]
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
) -> Comparison:
    measure = shared_measure(train, contenders)
    if test is None:
        raise UserError("There are too few rows to hold any out, so nothing can be compared.")
    outcomes = []
    for number, contender in enumerate(contenders):
        report = step(progress, number, len(contenders), f"Testing {contender.name}")
        fitted = contender.fitted or timed_fit(train, contender.options, report)
        training = measure.score_model(fitted.model, train)
        scores = _scores(measure, test, fitted.model.predict(test.values), training)
        outcomes.append(Outcome(contender, fitted, scores))
    training = measure.score(train, measure.guesses(train, len(train)))
    baseline = _scores(measure, test, measure.guesses(train, len(test)), training)

    rows = formatting.counted(len(test), "test row")
    name = "Exact McNemar test" if measure.is_accuracy else "Paired permutation test"
    judge = Judge(
        measure,
        paired.mcnemar if measure.is_accuracy else paired.sign_flip,
        f"{name} on {rows}",
        measure.baseline_text(train),
        baseline.test,
        baseline.losses,
        too_few=(f"{rows} {'is' if len(test) == 1 else 'are'}" if len(test) < SMALL_TABLE else ""),
    )
    verdict = judge.verdict(
        [Entry(o.contender, o.scores.test, o.fit.model.n_leaves, o.scores.losses) for o in outcomes]
    )
    cautions = _cautions(measure, test, contenders)
    return Comparison(train, test, measure, tuple(outcomes), baseline, verdict, cautions)


def _scores(measure: Measure, test: Table, predicted: np.ndarray, training: float) -> Scores:
    losses = measure.losses(test, predicted)
    figures = (
        metrics.number_figures(test.target, predicted)
        if test.schema.is_regression
        else metrics.class_figures(test.labels, predicted, len(test.schema.classes))
    )
    score, interval = measure.from_loss(losses.mean()), metrics.interval(measure, losses)
    return Scores(training, score, interval, predicted, losses, figures)


def _cautions(measure: Measure, test: Table, contenders: Sequence[Contender]) -> tuple[str, ...]:
    cautions = []
    if len(test) < SMALL_TABLE:
        effect = "can swing the scores"
        if not measure.schema.is_regression:
            effect = f"moves accuracy by {100 / len(test):.0f} points"
        rows = formatting.counted(len(test), "test row")
        cautions.append(f"With only {rows}, a single row {effect}.")
    if any(contender.edited for contender in contenders):
        cautions.append(
            "The tree was edited with the test results in sight, so its score may flatter it."
        )
    return tuple(cautions)
