"""Overfitting made visible: training and validation scores against size, and against rows."""

from dataclasses import dataclass, replace

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.compare.auc import leading_measure
from dtcore.compare.folds import Folds
from dtcore.data.splitting import Splitter
from dtcore.data.table import Table, size_of
from dtcore.edits.sizes import Sizes
from dtcore.engine.run import Progress, step
from dtcore.learn.cost_complexity import growing_sizes
from dtcore.learn.fitting import fit
from dtcore.learn.options import Options
from dtcore.model.models import Model
from dtcore.results.focus import Focus
from dtcore.results.measure import Measure

_SHARES_OF_ROWS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)


@dataclass(frozen=True, eq=False)
class Curve:
    """Means over the folds. `error` is the standard error of `validation`."""

    x: Floats
    training: Floats
    validation: Floats
    error: Floats

    @classmethod
    def of(cls, points: Floats) -> "Curve":
        """From folds × points × (x, training, validation). A repeated x is dropped.

        Rows that lack a rare class have no AUC, and are left out.
        """
        points = points[~np.isnan(points[:, 0, 2])]
        x, first = np.unique(points[:, :, 0].mean(axis=0), return_index=True)
        training, validation = np.ma.masked_invalid(points[:, first, 1]), points[:, first, 2]
        trained = training.mean(axis=0).filled(np.nan)
        return cls(x, trained, validation.mean(axis=0), standard_error(validation))


def standard_error(by_fold: Floats) -> Floats:
    return by_fold.std(axis=0, ddof=1) / np.sqrt(len(by_fold))


def size_curve(
    table: Table,
    options: Options,
    folds: Folds,
    progress: Progress | None = None,
    focus: Focus | None = None,
) -> Curve:
    """In each fold the tree is grown unpruned, then cut back weakest link first to each size."""
    folds = folds.fitted_to(table)
    measure = leading_measure(table, options.costs, folds, focus)
    n_steps, doing = len(folds) + 1, f"{options.title} at each size"
    most = fit(table, options.as_grown(), step(progress, 0, n_steps, doing)).model.n_leaves
    points = []
    for fold, (kept, held) in enumerate(folds.tables(table)):
        report = step(progress, fold + 1, n_steps, doing)
        sizes = Sizes(fit(kept, options.as_grown(), report))
        for size in (*growing_sizes(most)[:-1], sizes.leaves[-1]):
            report(1.0, doing)
            model = sizes.model(size)
            points.append((model.n_leaves, *_both_scores(measure, model, kept, held)))
    return Curve.of(np.reshape(points, (len(folds), -1, 3)))


def size_sentence(curve: Curve, measure: Measure) -> str:
    best = int(np.argmax(measure.sign * curve.validation))
    leaves, text = formatting.plural(round(curve.x[best]), "leaf", "leaves"), measure.text
    training, validation = text(curve.training[-1]), text(curve.validation[-1])
    return (
        f"Validation is best at about {leaves} ({text(curve.validation[best])}). "
        f"Fully grown, it scores {training} in training and {validation} in validation."
    )


def learning_curve(
    table: Table,
    options: Options,
    folds: Folds,
    progress: Progress | None = None,
    focus: Focus | None = None,
) -> Curve:
    """In each fold the algorithm learns from more and more rows, in the classes' proportions."""
    folds = folds.fitted_to(table)
    measure = leading_measure(table, options.costs, folds, focus)
    n_steps, doing = len(folds) * len(_SHARES_OF_ROWS), f"{options.title} on fewer rows"
    points: list[tuple[float, ...]] = []
    for kept, held in folds.tables(table):
        splitter = replace(Splitter.of(kept), times=None)
        for share in _SHARES_OF_ROWS:
            part = splitter.split(1 - share, folds.seed).kept.of(kept) if share < 1 else kept
            model = fit(part, options, step(progress, len(points), n_steps, doing)).model
            points.append((size_of(part), *_both_scores(measure, model, part, held)))
    return Curve.of(np.reshape(points, (len(folds), -1, 3)))


def _both_scores(measure: Measure, model: Model, kept: Table, held: Table) -> tuple[float, float]:
    return measure.score_model(model, kept), measure.score_model(model, held)
