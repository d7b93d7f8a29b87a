"""A model's results in one line, beside what guessing would score. Quick to import."""

from dataclasses import dataclass

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.table import Table
from dtcore.learn.costs import cost_matrix
from dtcore.learn.fitting import Fit
from dtcore.model.models import decide


@dataclass(frozen=True)
class Result:
    """Reads as "96.1% test accuracy, baseline 44.7%". `meaning` is a sentence of help."""

    value: str
    name: str
    baseline: str = ""
    meaning: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.name}" + (f" ({self.baseline})" if self.baseline else "")


def headline(fit: Fit, test: Table | None, predicted: np.ndarray | None = None) -> list[Result]:
    """Scores on the test rows, or on the training rows if there are none, and then the size.

    `predicted` is for a caller that already has the model's answers on those rows.
    """
    table, rows = (fit.table, "training") if test is None else (test, "test")
    predicted = fit.model.predict(table.values) if predicted is None else predicted
    score = _regression if table.schema.is_regression else _classification
    return [*score(fit, table, predicted, rows), *_size(fit)]


def beats_baseline(fit: Fit, test: Table, predicted: np.ndarray) -> bool:
    """By the measure that the headline leads with."""
    train = fit.table
    if test.schema.is_regression:
        errors = [np.mean((says - test.target) ** 2) for says in (predicted, train.target.mean())]
    else:
        costs = _test_costs(fit, test)
        guess = decide(
            np.bincount(train.labels, minlength=costs.shape[1]) / len(train),
            costs[: costs.shape[1]],
        )
        errors = [costs[test.labels, says].mean() for says in (predicted, guess)]
    return bool(errors[0] < errors[1])


def _test_costs(fit: Fit, table: Table) -> Floats:
    """Missing a class that only the test rows have costs 1, like any error not listed."""
    costs = 1 - np.eye(len(table.schema.classes), len(fit.table.schema.classes))
    if (given := cost_matrix(fit.options.costs, fit.table)) is not None:
        costs[: len(given)] = given
    return costs


def _classification(fit: Fit, table: Table, predicted: np.ndarray, rows: str) -> list[Result]:
    classes = fit.table.schema.classes
    shares = np.bincount(fit.table.labels, minlength=len(classes)) / len(fit.table)
    majority, right = int(decide(shares)), int((predicted == table.labels).sum())
    results = [
        Result(
            formatting.percent(right / len(table)),
            f"{rows} accuracy",
            f"majority baseline {formatting.percent(np.mean(table.labels == majority))}",
            f"Right on {right:,} of {formatting.counted(len(table), f'{rows} row')}. The baseline "
            f"always says {classes[majority]}, the majority class in training.",
        )
    ]
    if fit.options.costs is not None:
        costs = _test_costs(fit, table)
        cheapest = int(decide(shares, costs[: len(classes)]))
        results.insert(
            0,
            Result(
                f"{costs[table.labels, predicted].mean():,.3f}",
                "expected cost",
                f"baseline {costs[table.labels, cheapest].mean():,.3f}",
                f"The mean cost of a {rows} row. The baseline always says {classes[cheapest]}, "
                "the cheapest single answer in training.",
            ),
        )
    return results


def _regression(fit: Fit, table: Table, predicted: Floats, rows: str) -> list[Result]:
    mean = fit.table.target.mean()
    errors, guesses = predicted - table.target, mean - table.target
    baseline = f"The baseline always says {formatting.rounded(mean)}, the mean in training."
    over = f"over {formatting.counted(len(table), f'{rows} row')}"
    results = [
        Result(
            formatting.rounded(float(measure(errors))),
            name,
            f"baseline {formatting.rounded(float(measure(guesses)))}",
            f"{meaning} {over}. {baseline}",
        )
        for name, meaning, measure in (
            (f"{rows} RMSE", "Root mean squared error", lambda e: np.sqrt(np.mean(e**2))),
            ("MAE", "Mean absolute error", lambda e: np.mean(np.abs(e))),
        )
    ]
    if variance := table.target.var():
        explained = 1 - np.mean(errors**2) / variance
        meaning = f"The share of the variance explained, {over}. Their own mean scores 0."
        results.append(Result(f"{explained:.3f}", "R²", meaning=meaning))
    return results


def _size(fit: Fit) -> list[Result]:
    size, depth = fit.model.n_leaves, fit.model.depth
    one, many = ("rule", "rules") if fit.options.makes_rules else ("leaf", "leaves")
    trees = f"in {len(fit.trees)} trees" if len(fit.trees) > 1 else ""
    return [
        Result(f"{size:,}", one if size == 1 else many, trees),
        Result(
            f"{depth:,}",
            "level deep" if depth == 1 else "levels deep",
            meaning="The most questions on any path.",
        ),
    ]
