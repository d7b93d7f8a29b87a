"""From a table and an algorithm's options to a fitted model."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from dtcore.data.table import Table, size_of, weights_of
from dtcore.engine.grow import Growth
from dtcore.engine.run import Progress, Run
from dtcore.errors import UserError
from dtcore.learn.c45 import C45
from dtcore.learn.c50 import C50
from dtcore.learn.cart import Cart
from dtcore.learn.chaid import Chaid
from dtcore.learn.id3 import ID3
from dtcore.learn.learner import Learner
from dtcore.learn.options import CartOptions, Options
from dtcore.learn.rules import learn_rules
from dtcore.learn.segmenting import SegmentingCart
from dtcore.learn.size_curve import SizeCurve
from dtcore.model.ensemble import Ensemble
from dtcore.model.models import Model, TreeModel

LEARNERS: dict[str, type[Learner]] = {
    "id3": ID3,
    "c4.5": C45,
    "c5.0": C50,
    "cart": Cart,
    "chaid": Chaid,
}
_WIDEST_SPREAD = 1e140
MOST_COUNTED = 10**12
_LIGHTEST = 1e-6  # of the mean sampling weight. Less would be lost in the rounding of sums.


@dataclass(frozen=True, eq=False)
class Fit:
    """`model` predicts. `trees` are to be drawn: its own, each trial's, or a rule set's source."""

    learner: Learner
    model: Model
    trees: tuple[TreeModel, ...]
    growths: tuple[Growth, ...]
    notes: tuple[str, ...]
    seconds: float
    curve: SizeCurve | None
    winnowed: tuple[int, ...]

    @property
    def table(self) -> Table:
        return self.learner.table

    @property
    def options(self) -> Options:
        return self.learner.options


def fit(
    table: Table,
    options: Options,
    progress: Progress | None = None,
    n_jobs: int | None = 1,
    keep_contests: bool = False,
) -> Fit:
    """`n_jobs` counts threads as scikit-learn does. The model is the same for any number.

    `keep_contests` costs a little time, and spares `explain` a search of the largest nodes.
    """
    started = time.perf_counter()
    learner, n_threads = learner_for(table, options), _threads(n_jobs)
    growths: list[Growth] = []
    with ThreadPoolExecutor(n_threads) if n_threads > 1 else nullcontext() as pool:
        run = Run(progress, pool, n_threads, keep_contests)
        rules = None
        if isinstance(learner, C45) and learner.options.rules:
            learned, rules = learn_rules(run, learner, growths)
        else:
            learned = learner.learn(run, growths)
    trees = learned.trees
    model: Model = rules or (trees[0] if len(trees) == 1 else Ensemble(table.schema, trees))
    return Fit(
        learned.learner,
        model,
        trees,
        tuple(growths),
        (*learner.notes(), *learned.notes),
        time.perf_counter() - started,
        learned.curve,
        learned.winnowed,
    )


def learner_for(table: Table, options: Options) -> Learner:
    table = _weighed(table)
    _check(table, options)
    if isinstance(options, CartOptions) and options.size_by != "errors":
        return SegmentingCart(table, options)
    return LEARNERS[options.algorithm](table, options)


def _weighed(table: Table) -> Table:
    """Without the rows that count for nothing, and with sampling weights whose mean is 1."""
    for name, amounts in ("count", table.counts), ("weight", table.weights):
        if amounts is not None and not (np.isfinite(amounts) & (amounts >= 0)).all():
            raise UserError(f"Each row's {name} must be a finite number of 0 or more.")
    given = [amounts > 0 for amounts in (table.counts, table.weights) if amounts is not None]
    if not given:
        return table
    if not (kept := np.logical_and.reduce(given)).any():
        raise UserError("Every row has a count or weight of zero, so there is nothing to learn.")
    table = table if kept.all() else table.take(np.flatnonzero(kept))
    if size_of(table) > MOST_COUNTED:
        raise UserError(f"The counts add up to more than the limit of {MOST_COUNTED:,} rows.")
    if table.weights is None or not np.ptp(table.weights):
        return replace(table, weights=None)
    table = replace(table, weights=table.weights / table.weights.max())  # so that no sum overflows
    return replace(table, weights=np.maximum(weights_of(table), _LIGHTEST))


def _threads(n_jobs: int | None) -> int:
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise UserError(
            f"n_jobs must be a whole number of threads, or -1 for one on each core, not {n_jobs!r}."
        )
    return int(n_jobs if n_jobs > 0 else max((os.cpu_count() or 1) + 1 + n_jobs, 1))


def _check(table: Table, options: Options) -> None:
    if not options.can_grow:
        raise UserError(f"A tree from {options.title} cannot be grown again on other rows.")
    if not len(table) or not len(table.values):
        raise UserError("A tree needs at least one row, and one column besides the target.")
    if options.regression != table.schema.is_regression:
        raise UserError(f"These {options.title} settings do not suit the kind of target.")
    if options.regression:
        spread = np.ptp(table.target / 2)
        if spread and not 1 / _WIDEST_SPREAD < spread < _WIDEST_SPREAD:
            raise UserError(
                f"The values of {table.schema.target.name} are too large or too close together to "
                "square. Rescale them, for example by changing their unit."
            )
