"""Contenders over repeated, shared folds. Everything that a fit learns, it learns in its fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.table import Table
from dtcore.engine.run import Progress
from dtcore.evaluate import paired
from dtcore.evaluate.contenders import Contender, step
from dtcore.evaluate.folds import Folds
from dtcore.evaluate.held_out import shared_measure
from dtcore.evaluate.measure import Measure
from dtcore.evaluate.units import LEVEL, Units
from dtcore.evaluate.verdict import Entry, Judge, Verdict, too_few
from dtcore.learn.fitting import fit


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`scores` and `sizes` are contenders × folds. `baseline` has a score for each fold."""

    contenders: tuple[Contender, ...]
    folds: Folds
    measure: Measure
    scores: Floats
    sizes: Floats
    baseline: Floats
    baseline_text: str
    verdict: Verdict
    folds_counted: int

    def interval(self, by_fold: Floats) -> tuple[float, float]:
        mean = by_fold.mean()
        reach = paired.corrected_reach(by_fold, self.folds.n_folds, LEVEL, self.folds_counted)
        return max(mean - reach, 0.0), min(mean + reach, 1 if self.measure.is_accuracy else np.inf)


def cross_validate(
    table: Table,
    contenders: Sequence[Contender],
    folds: Folds | None = None,
    progress: Progress | None = None,
    giveaways: Sequence[str] = (),
) -> CrossValidation:
    """Edited trees are left out. `progress` may raise, which stops the work."""
    contenders = tuple(contender for contender in contenders if not contender.edited)
    measure, units = shared_measure(table, contenders), Units(table)
    folds = (folds or Folds.usual(table)).fitted_to(table)
    scores, sizes = np.empty((2, len(contenders), len(folds)))
    baseline = np.empty(len(folds))
    for fold, (kept, held) in enumerate(folds.tables(table)):
        baseline[fold] = measure.baseline(kept, held)
        for k, contender in enumerate(contenders):
            doing = f"Fold {fold + 1} of {len(folds)}: {contender.name}"
            report = step(progress, fold * len(contenders) + k, scores.size, doing)
            model = fit(kept, contender.options, report).model
            scores[k, fold], sizes[k, fold] = measure.score_model(model, held), model.n_leaves
    counted = paired.FOLDS_COUNTED if table.groups is None else paired.GROUPED_FOLDS_COUNTED
    judge = Judge(
        measure,
        partial(paired.corrected_resampled_t, n_folds=folds.n_folds, most=counted),
        f"Corrected resampled t-test on {folds} of the {units.text('training')}",
        measure.baseline_text(table),
        baseline.mean(),
        baseline,
        too_few(units, "training"),
        units.notes,
        giveaways,
    )
    entries = map(Entry, contenders, scores.mean(axis=1), sizes.mean(axis=1), scores)
    verdict = judge.verdict(list(entries))
    return CrossValidation(
        contenders, folds, measure, scores, sizes, baseline, judge.baseline_text, verdict, counted
    )
