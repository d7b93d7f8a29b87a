"""Finding a good tree: every algorithm at a range of sizes, judged on the training rows alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from dtcore.data.table import Table
from dtcore.engine.run import Progress, Run
from dtcore.evaluate.contenders import step
from dtcore.evaluate.curves import standard_error
from dtcore.evaluate.folds import Folds
from dtcore.evaluate.measure import Measure
from dtcore.evaluate.names import name_of, size_text
from dtcore.learn.fitting import learner_for
from dtcore.learn.options import (
    CLASSIFIERS,
    REGRESSORS,
    Costs,
    Options,
    default_algorithm,
    options_for,
)
from dtcore.model.models import TreeModel

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Trial:
    """`n_leaves` is of the tree that `options` give on all the training rows."""

    options: Options
    n_leaves: int
    score: float
    error: float

    @property
    def name(self) -> str:
        return name_of(self.options)


@dataclass(frozen=True, eq=False)
class Search:
    """`recommended` is the smallest trial that scores as well as `bar`, one error from the best.

    The first trial is a root alone, which is the baseline.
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
        score = f"cross-validated {self.measure.name} {text(chosen.score)}"
        if chosen.n_leaves == 1:
            return f"No tree clearly beats {self.baseline_text}, which has {score}."
        start = f"Try {chosen.name}: {size_text(chosen.options, chosen.n_leaves)} and {score}"
        if chosen is best:
            return f"{start}, the best found, and no smaller one tried comes close."
        return (
            f"{start}, about as good as the best found "
            f"({text(best.score)} with {size_text(best.options, best.n_leaves)})."
        )


def find_good_tree(
    table: Table, costs: Costs = None, folds: Folds | None = None, progress: Progress | None = None
) -> Search:
    """Give it the training rows only, so that the test rows stay a fair check of its choice."""
    measure = Measure.of(table, costs)
    folds = (folds or Folds.for_sizing(table)).fitted_to(table)
    n_steps = len(folds) + 1
    sizes = _distinct_trees(table, costs, step(progress, 0, n_steps, "Choosing sizes to try"))
    scores = np.empty((len(folds), len(sizes)))
    for fold, (kept, held) in enumerate(folds.tables(table)):
        report = step(progress, fold + 1, n_steps, f"Fold {fold + 1} of {len(folds)}")
        models = _models(kept, list(sizes), report)
        scores[fold] = [measure.score_model(model, held) for model in models]
    means, errors = scores.mean(axis=0).tolist(), standard_error(scores).tolist()
    trials = tuple(map(Trial, sizes, sizes.values(), means, errors))

    sign = measure.sign
    best = max(trials, key=lambda trial: (sign * trial.score, -trial.n_leaves))
    bar = best.score - sign * best.error
    close = [trial for trial in trials if sign * (trial.score - bar) >= -_ROUNDING * abs(bar)]
    chosen = min(close, key=lambda trial: (trial.n_leaves, -sign * trial.score))
    return Search(trials, best, bar, chosen, measure, folds, measure.baseline_text(table))


def _distinct_trees(table: Table, costs: Costs, report: Progress) -> dict[Options, int]:
    """Each algorithm's ladder of settings with their leaves, less those that repeat a tree."""
    regression = table.schema.is_regression
    ladder = [options_for(default_algorithm(regression), regression, costs=costs, max_depth=0)]
    for algorithm in REGRESSORS if regression else CLASSIFIERS:
        usual = options_for(algorithm, regression, costs=costs)
        ladder += learner_for(table, usual).ladder(Run(report))
    kept: dict[Options, TreeModel] = {}
    for options, model in zip(ladder, _models(table, ladder, report), strict=True):
        own = (m for o, m in kept.items() if o.algorithm == options.algorithm or m.n_leaves == 1)
        if not any(model.tree.asks_the_same(other.tree) for other in own):
            kept[options] = model
    return {options: model.n_leaves for options, model in kept.items()}


def _models(table: Table, ladder: Sequence[Options], report: Progress) -> Iterator[TreeModel]:
    runs = [list(own) for _, own in groupby(ladder, type)]
    for number, own in enumerate(runs):
        run = Run(step(report, number, len(runs), ""))
        yield from learner_for(table, own[0]).trees_for(run, own)
