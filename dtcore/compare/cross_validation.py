"""Contenders over repeated, shared folds. Everything that a fit learns, it learns in its fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.compare import paired
from dtcore.compare.auc import AucMeasure
from dtcore.compare.contenders import Contender
from dtcore.compare.folds import Folds
from dtcore.compare.held_out import shared_measure
from dtcore.compare.verdict import Entry, Judge, Verdict, too_few
from dtcore.data.table import Table
from dtcore.data.units import LEVEL, Units
from dtcore.engine.run import Progress, step
from dtcore.learn.fitting import Fit, fit
from dtcore.results.focus import Focus
from dtcore.results.measure import Measure


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`scores` and `sizes` are contenders × folds. `baseline` has a score for each fold.

    `scored` numbers those folds. `ranked` is the same by AUC, for a rare class. It leaves out any
    fold that lacks the class.
    """

    contenders: tuple[Contender, ...]
    folds: Folds
    judge: Judge
    scored: Ints
    scores: Floats
    sizes: Floats
    folds_counted: int
    ranked: "CrossValidation | None"

    @property
    def measure(self) -> Measure:
        return self.judge.measure

    @property
    def baseline(self) -> Floats:
        return self.judge.baseline_paired

    @property
    def by_measure(self) -> list["CrossValidation"]:
        """As on held-out rows, the ranking of a rare class leads unless errors have costs."""
        parts = [self, self.ranked] if self.ranked else [self]
        return parts[::-1] if self.measure.is_accuracy else parts

    def interval(self, by_fold: Floats) -> tuple[float, float]:
        mean = by_fold.mean()
        reach = paired.corrected_reach(by_fold, self.folds.n_folds, LEVEL, self.folds_counted)
        return max(mean - reach, 0.0), min(mean + reach, 1 if self.measure.sign > 0 else np.inf)

    @cached_property
    def verdict(self) -> Verdict:
        lines = zip(self.contenders, self.scores, self.sizes, strict=True)
        return self.judge.verdict(
            [Entry(c, own.mean(), sizes.mean(), own, self.interval(own)) for c, own, sizes in lines]
        )


def cross_validate(
    table: Table,
    contenders: Sequence[Contender],
    folds: Folds | None = None,
    progress: Progress | None = None,
    leaks: Sequence[str] = (),
    focus: Focus | None = None,
    on_fit: Callable[[Fit], object] | None = None,
) -> CrossValidation:
    """Edited trees are left out. `progress` may raise, which stops the work."""
    field = tuple(contender for contender in contenders if not contender.edited)
    # One that is watched is assessed by itself, and needs no rival.
    measures = [
        Measure.of(table, field[0].options.costs) if on_fit else shared_measure(table, field)
    ]
    fitted_folds = (folds or Folds.usual(table)).fitted_to(table)
    if by_auc := AucMeasure.for_folds(table, fitted_folds, focus):
        measures.append(by_auc)
    sizes = np.empty((len(field), len(fitted_folds)))
    scores = np.empty((len(measures), *sizes.shape))
    baselines = np.empty((len(measures), len(fitted_folds)))
    for fold, (kept, held) in enumerate(fitted_folds.tables(table)):
        baselines[:, fold] = [measure.baseline(kept, held) for measure in measures]
        for k, contender in enumerate(field):
            doing = f"Fold {fold + 1} of {len(fitted_folds)}: {contender.name}"
            report = step(progress, fold * len(field) + k, sizes.size, doing)
            fitted = fit(kept, contender.options, report)
            model = fitted.model
            if on_fit:
                on_fit(fitted)
            scores[:, k, fold] = [measure.score_model(model, held) for measure in measures]
            sizes[k, fold] = model.n_leaves
    units = Units(table)

    def result(m: int, few: str, ranked: CrossValidation | None = None) -> CrossValidation:
        scored = np.flatnonzero(~np.isnan(scores[m, 0]))
        is_plain = table.groups is None and measures[m] is not by_auc
        counted = paired.FOLDS_COUNTED if is_plain else paired.FEWER_FOLDS_COUNTED
        judge = Judge(
            measures[m],
            partial(paired.corrected_resampled_t, n_folds=fitted_folds.n_folds, most=counted),
            f"Corrected resampled t-test on {fitted_folds} of the {units.text('training')}",
            measures[m].baseline_text(table),
            baselines[m, scored].mean(),
            baselines[m, scored],
            few,
            units.notes,
            leaks,
            of_folds=True,
        )
        own = scores[m][:, scored], sizes[:, scored]
        return CrossValidation(field, fitted_folds, judge, scored, *own, counted, ranked)

    ranked = result(1, by_auc.too_few(table, "training")) if by_auc else None
    return result(0, too_few(units, "training"), ranked)
