"""A model's results in one line, beside what guessing would score. Quick to import."""

from dataclasses import dataclass, replace

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.table import CountedTable, Table, amounts_of, class_totals, mean_of, size_of
from dtcore.data.units import Units, wilson
from dtcore.formatting import share
from dtcore.learn.fitting import Fit
from dtcore.model.models import Model
from dtcore.results.focus import NO_FOCUS, Focus, is_rare
from dtcore.results.gains import Gains
from dtcore.results.measure import Measure, NumberFigures
from dtcore.results.metrics import interval

TOP = 0.1


@dataclass(frozen=True)
class Result:
    """Reads as "96.1% test accuracy, baseline 44.7%". `meaning` is a sentence of help.

    The leading score on test rows has its 95% `interval`.
    """

    value: str
    name: str
    baseline: str = ""
    meaning: str = ""
    interval: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.name}" + (f" ({self.baseline})" if self.baseline else "")


def headline(
    fit: Fit,
    test: Table | None,
    predicted: np.ndarray | None = None,
    copies: Table | None = None,
    focus: Focus = NO_FOCUS,
) -> list[Result]:
    """Scores on the test rows, or on the training rows if there are none, and then the size.

    `predicted` is for a caller that already has the model's answers on those rows. `copies` are
    the held-out rows that copy a training row.
    """
    if not fit.options.predicts_target:
        return size_results(fit)
    table, kind = (fit.table, "training") if test is None else (test, "test")
    predicted = fit.model.predict(table.values) if predicted is None else predicted
    score = _regression if table.schema.is_regression else _classification
    scores = [*_ranking(fit, table, focus, kind), *score(fit, table, predicted, kind)]
    if test is not None and not scores[0].interval:
        scores[0] = replace(scores[0], interval=interval_text(fit, test, predicted))
    return [*scores, *_copies(fit, copies), *size_results(fit)]


def class_to_rank(fit: Fit, focus: Focus) -> int | None:
    """The class whose ranking says more than accuracy does, if there is one.

    It is rare, or has a cut-off, or the tree has splits and yet all its leaves answer alike.
    """
    model = fit.model
    if model.cut_off:
        return model.cut_off.position
    if fit.options.regression:
        return None
    totals = class_totals(fit.table)
    position = focus.position(fit.table.schema.classes, totals)
    only_ranks = False
    if model.is_one_tree and model.n_leaves > 1:
        (tree,) = model.trees
        only_ranks = not np.ptp(tree.predictions[tree.tree.is_leaf])
    return position if only_ranks or is_rare(position, totals) else None


def beats_baseline(fit: Fit, test: Table, predicted: np.ndarray, focus: Focus = NO_FOCUS) -> bool:
    """By its answers; or by its ranking, where there is a `class_to_rank`."""
    measure = Measure.of(fit.table, fit.options.costs)
    if measure.sign * (measure.score(test, predicted) - measure.baseline(fit.table, test)) > 0:
        return True
    position = class_to_rank(fit, focus)
    return position is not None and beats_chance(fit.model, test, position)


def beats_chance(model: Model, test: Table, position: int) -> bool:
    """Whether being of the class goes with a high rank, by more than its 95% interval."""
    chances = model.predict_proba(test.values)[:, position].round(12)
    steps = np.unique(chances, return_inverse=True)[1]
    sizes, is_class, units = (
        np.bincount(steps, amounts_of(test)),
        test.labels == position,
        Units(test),
    )
    if len(sizes) < 2 or units.size < 2:
        return False
    ranks = (sizes.cumsum() - sizes / 2)[steps] / sizes.sum()
    products = (ranks - 0.5) * (is_class - mean_of(test, is_class))
    covariance = mean_of(test, products)
    return covariance > units.reach(products - covariance)


def interval_text(fit: Fit, test: Table, predicted: np.ndarray) -> str:
    if isinstance(test, CountedTable) and test.schema.is_regression:
        return ""  # its made-up rows keep the squared errors' sum, and not their spread
    measure = Measure.of(fit.table, fit.options.costs)
    ends = interval(measure, test, measure.losses(test, predicted))
    return "" if np.isnan(ends[0]) else " to ".join(map(measure.text, ends))


def _ranking(fit: Fit, table: Table, focus: Focus, kind: str) -> list[Result]:
    position = class_to_rank(fit, focus)
    if position is None or (gains := Gains.of(fit.model, table, position)) is None:
        return []
    label, among = table.schema.outcomes[position], "" if kind == "test" else " in training"
    top, held, part = TOP, gains.held_by(TOP), f"the top {share(TOP)}"
    if cut_off := fit.model.cut_off:
        contact = gains.contact(cut_off)
        top, held = contact.share_contacted, contact.share_caught
        part = f"the {share(top)} above the cut-off"
    found = Units(table.take(np.flatnonzero(table.labels == position))).size
    ends = wilson(np.array([held]), np.array([found]))
    return [
        Result(
            share(held),
            f"of all {formatting.quoted(label)} are in {part}{among}",
            "",
            f"With {_rows(table, kind)} ranked by their probability of {label}, {part} include "
            f"{share(held)} of the {gains.found[-1]:,.0f} that have it. A random pick would "
            f"include {share(top)}.",
            " to ".join(share(end[0]) for end in ends) if kind == "test" else "",
        )
    ]


def _classification(fit: Fit, table: Table, predicted: np.ndarray, kind: str) -> list[Result]:
    train, accuracy, rows = fit.table, Measure.of(fit.table), _rows(table, kind)
    right = formatting.count(round(amounts_of(table)[predicted == table.labels].sum()))
    results = [
        Result(
            accuracy.text(accuracy.score(table, predicted)),
            f"{kind} accuracy",
            f"majority baseline {accuracy.text(accuracy.baseline(train, table))}",
            f"Right on {right} of {rows}. The baseline always says {accuracy.guess_text(train)}, "
            "the majority class in training.",
        )
    ]
    if fit.options.costs is None:
        return results
    cost = Measure.of(train, fit.options.costs)
    expected = Result(
        cost.text(cost.score(table, predicted)),
        cost.name,
        f"baseline {cost.text(cost.baseline(train, table))}",
        f"The mean cost of a {kind} row. The baseline always says {cost.guess_text(train)}, "
        "the cheapest single answer in training.",
    )
    return [expected, *results]


def _regression(fit: Fit, table: Table, predicted: Floats, kind: str) -> list[Result]:
    measure, over = Measure.of(fit.table), f"over {_rows(table, kind)}"
    own = NumberFigures.of(table, predicted)
    guessed = NumberFigures.of(table, measure.guesses(fit.table, len(table)))
    baseline = f"The baseline always says {measure.guess_text(fit.table)}, the mean in training."
    results = [
        Result(
            measure.text(score),
            name,
            f"baseline {measure.text(other)}",
            f"{meaning} {over}. {baseline}",
        )
        for name, meaning, score, other in (
            (f"{kind} RMSE", "Root mean squared error", own.rmse, guessed.rmse),
            ("MAE", "Mean absolute error", own.mae, guessed.mae),
        )
    ]
    if not np.isnan(own.r2):
        meaning = f"The share of the variance explained, {over}. Their own mean scores 0."
        results.append(Result(f"{own.r2:z.3f}", "R²", meaning=meaning))
    return results


def _rows(table: Table, kind: str) -> str:
    return Units(table).text(kind) + ("" if table.weights is None else ", weighted")


def _copies(fit: Fit, copies: Table | None) -> list[Result]:
    if copies is None:
        return []
    measure = Measure.of(fit.table, fit.options.costs)
    rows = formatting.plural(size_of(copies), "copy of a training row", "copies of training rows")
    meaning = "The model has seen these rows, so they are scored apart and are no part of the test."
    score = measure.text(measure.score_model(fit.model, copies))
    return [Result(score, f"{measure.name} on {rows}", "not counted", meaning)]


def size_results(fit: Fit) -> list[Result]:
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


def figures_to_compare(fit: Fit, test: Table | None) -> dict[str, str]:
    """Size and scores by name, to set beside those of another version of the tree."""
    figures = {"Leaves": f"{fit.model.n_leaves:,}", "Depth": f"{fit.model.depth:,}"}
    measures = Measure.of(fit.table, fit.options.costs), Measure.of(fit.table)
    tables = {"Training": fit.table} | ({"Test": test} if test else {})
    for rows, table in tables.items():
        for measure in measures:
            name = measure.name if measure.costs is None else "cost"
            figures[f"{rows} {name}"] = measure.text(measure.score_model(fit.model, table))
    return figures
