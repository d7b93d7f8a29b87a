"""Finding a good tree: every algorithm at a range of sizes, judged on the training rows alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtcore.data.table import Table
from dtcore.engine.run import Progress, Run
from dtcore.evaluate.contenders import step
from dtcore.evaluate.curves import growing_sizes, standard_error
from dtcore.evaluate.folds import Folds
from dtcore.evaluate.measure import Measure
from dtcore.evaluate.names import name_of, size_text
from dtcore.learn.cart import Cart
from dtcore.learn.cost_complexity import Subtrees
from dtcore.learn.fitting import fit
from dtcore.learn.options import CLASSIFIERS, REGRESSORS, CartOptions, Costs, Options, options_for
from dtcore.model.models import TreeModel

_N_CART_SIZES = 16
_DEPTHS = (1, 2, 3, 4, None)
_BRANCH_SHARES = (0.05, 0.02, 0.008)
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
    folds = folds or Folds.once(len(table))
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
    ladder = [options_for("cart", regression, costs=costs, max_depth=0)]
    for algorithm in REGRESSORS if regression else CLASSIFIERS:
        usual = options_for(algorithm, regression, costs=costs)
        ladder += [replace(usual, **change) for change in _changes(table, usual, report)]
    kept: dict[Options, TreeModel] = {}
    for options, model in zip(ladder, _models(table, ladder, report), strict=True):
        own = (m for o, m in kept.items() if o.algorithm == options.algorithm or m.n_leaves == 1)
        if not any(model.tree.asks_the_same(other.tree) for other in own):
            kept[options] = model
    return {options: model.n_leaves for options, model in kept.items()}


def _changes(table: Table, usual: Options, report: Progress) -> list[dict[str, Any]]:
    """The defaults come first, so that a tree which they give goes by the plainest name."""
    if isinstance(usual, CartOptions):
        return [{"cp": cp} for cp in _complexities(table, usual, report)]
    if usual.algorithm not in ("c4.5", "c5.0"):
        return [{"max_depth": depth} for depth in _DEPTHS[::-1]]
    minimums = {max(round(share * len(table)), 3) for share in _BRANCH_SHARES}
    depths: list[dict[str, Any]] = [{"max_depth": depth} for depth in (None, 1, 2, 3)]
    return depths + [{"min_samples_leaf": minimum} for minimum in sorted(minimums)]


def _complexities(table: Table, usual: CartOptions, report: Progress) -> list[float]:
    """For a spread of sizes, a cp from the middle of the range that gives that size."""
    learner, subtrees = _grown(table, usual, report)
    prices = subtrees.steps()
    if len(prices) < 2:
        return []
    leaves, cp = subtrees.n_leaves(prices)[:-1], prices / learner.root_risk
    wanted = growing_sizes(int(leaves[0]), _N_CART_SIZES)
    steps = np.unique(np.abs(leaves[:, None] - wanted).argmin(axis=0))
    return [float(f"{np.sqrt(cp[k] * cp[k + 1]):.2g}") for k in steps]


def _models(table: Table, ladder: Sequence[Options], report: Progress) -> Iterator[TreeModel]:
    """What `fit` gives for each, but CART's sizes are all cut from one grown tree."""
    grown = None
    for number, options in enumerate(ladder):
        inner = step(report, number, len(ladder), "")
        if isinstance(options, CartOptions) and options.cp is not None:
            learner, subtrees = grown = grown or _grown(table, options, inner)
            yield learner.model(subtrees.pruned(options.cp * learner.root_risk))
        else:
            yield fit(table, options, inner).trees[0]


def _grown(table: Table, options: CartOptions, report: Progress) -> tuple[Cart, Subtrees]:
    learner = Cart(table, replace(options, prune=False))
    return learner, Subtrees.of(learner.build(Run(report), learner.root, []), options.regression)
