"""Finding a good tree: every algorithm at a range of sizes, judged on the training rows alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from dtcore.compare import paired
from dtcore.compare.auc import GUESSING, AucMeasure, leading_measure
from dtcore.compare.contenders import name_of, size_text
from dtcore.compare.curves import standard_error
from dtcore.compare.folds import Folds
from dtcore.data.table import Table
from dtcore.data.units import LEVEL
from dtcore.engine.run import Progress, Run, step
from dtcore.learn.fitting import learner_for
from dtcore.learn.options import (
    AUTOMATIC,
    CLASSIFIERS,
    REGRESSORS,
    Costs,
    Options,
    default_algorithm,
    options_for,
)
from dtcore.model.models import TreeModel
from dtcore.results.focus import Focus
from dtcore.results.measure import Measure

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Trial:
    """`n_leaves` is of the tree that `options` give on all the training rows.

    With `has_idle_split`, the branches of some split all give the same answer.
    """

    options: Options
    n_leaves: int
    score: float
    error: float
    has_idle_split: bool

    @property
    def name(self) -> str:
        return name_of(self.options)


@dataclass(frozen=True, eq=False)
class Search:
    """`recommended` is the smallest trial that scores as well as `bar`, one error from the best.

    The first trial is a root alone, which is the baseline. One with an idle split is passed over.
    """

    trials: tuple[Trial, ...]
    best: Trial
    bar: float
    recommended: Trial
    measure: Measure
    folds: Folds
    baseline_text: str

    @property
    def sentence(self) -> str:
        chosen, best, text = self.recommended, self.best, self.measure.text
        score = f"cross-validated {self.measure.name} {text(chosen.score)}{self.measure.task}"
        if chosen.n_leaves == 1:
            return f"No tree clearly beats {self.baseline_text}, which has {score}."
        start = f"Try {chosen.name}: {size_text(chosen.options, chosen.n_leaves)} and {score}"
        if chosen is best:
            return f"{start}, the best found, and no smaller one tried is about as good."
        return (
            f"{start}, about as good as the best found "
            f"({text(best.score)} with {size_text(best.options, best.n_leaves)})."
        )


def find_good_tree(
    table: Table,
    costs: Costs = None,
    folds: Folds | None = None,
    progress: Progress | None = None,
    focus: Focus | None = None,
) -> Search:
    """Give it the training rows only, so that the test rows stay a fair check of its choice.

    It goes by the costs if there are any, and otherwise by ranking where the class is rare.
    """
    folds = (folds or Folds.for_sizing(table)).fitted_to(table)
    measure, n_steps = leading_measure(table, costs, folds, focus), len(folds) + 1
    by_auc = isinstance(measure, AucMeasure)
    report = step(progress, 0, n_steps, "Choosing sizes to try")
    trees = _distinct_trees(table, _ladder(table, costs, by_auc, report), report)
    scores = np.empty((len(folds), len(trees)))
    for fold, (kept, held) in enumerate(folds.tables(table)):
        report = step(progress, fold + 1, n_steps, f"Fold {fold + 1} of {len(folds)}")
        models = _models(kept, list(trees), report)
        scores[fold] = [measure.score_model(model, held) for model in models]
    scores = scores[~np.isnan(scores[:, 0])]
    means, errors = scores.mean(axis=0).tolist(), standard_error(scores).tolist()
    trials = tuple(
        Trial(options, model.n_leaves, mean, error, not by_auc and _has_idle_split(model))
        for (options, model), mean, error in zip(trees.items(), means, errors, strict=True)
    )

    sign, useful = measure.sign, [trial for trial in trials if not trial.has_idle_split]
    best = max(useful, key=lambda trial: (sign * trial.score, -trial.n_leaves))
    bar = best.score - sign * best.error
    close = [trial for trial in useful if sign * (trial.score - bar) >= -_ROUNDING * abs(bar)]
    chosen = min(close, key=lambda trial: (trial.n_leaves, -sign * trial.score))
    # On pure noise the best of many AUCs is over a standard error above guessing.
    reach = paired.corrected_reach(scores[:, trials.index(best)], folds.n_folds, LEVEL)
    if by_auc and best.score - reach <= GUESSING:
        chosen = trials[0]
    return Search(trials, best, bar, chosen, measure, folds, measure.baseline_text(table))


def _ladder(table: Table, costs: Costs, is_ranking: bool, report: Progress) -> list[Options]:
    """A root alone, and each algorithm's range of settings. Automatic heads CART's.

    Pruning by errors removes the splits that find a rare class, so for ranking CART is Automatic's.
    """
    regression = table.schema.is_regression
    ladder = [options_for(default_algorithm(regression), regression, costs=costs, max_depth=0)]
    preset = options_for(AUTOMATIC, regression, costs=costs)
    for algorithm in REGRESSORS if regression else CLASSIFIERS:
        usual = options_for(algorithm, regression, costs=costs)
        if algorithm == preset.algorithm:
            ladder.append(preset)
            usual = preset if is_ranking else usual
        ladder += learner_for(table, usual).ladder(Run(report))
    return ladder


def _distinct_trees(
    table: Table, ladder: Sequence[Options], report: Progress
) -> dict[Options, TreeModel]:
    """Less the settings that repeat a tree of the same algorithm, or the root alone."""
    kept: dict[Options, TreeModel] = {}
    for options, model in zip(ladder, _models(table, ladder, report), strict=True):
        own = (m for o, m in kept.items() if o.algorithm == options.algorithm or m.n_leaves == 1)
        if not any(model.tree.asks_the_same(other.tree) for other in own):
            kept[options] = model
    return kept


def _has_idle_split(model: TreeModel) -> bool:
    """Any such split has one at its foot, whose branches are all leaves."""
    tree, says = model.tree, model.predictions
    parents = tree.parent[1:]
    differs = ~tree.is_leaf[1:] | (says[1:] != says[tree.first_child[parents]])
    return not np.isin(parents, parents[differs]).all()


def _models(table: Table, ladder: Sequence[Options], report: Progress) -> Iterator[TreeModel]:
    kinds = groupby(ladder, lambda options: (type(options), getattr(options, "size_by", None)))
    runs = [list(own) for _, own in kinds]
    for number, own in enumerate(runs):
        run = Run(step(report, number, len(runs), ""))
        yield from learner_for(table, own[0]).trees_for(run, own)
