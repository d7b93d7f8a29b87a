"""An imported tree with a table, and the weight that each row had when the tree was grown."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import ClassVar

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats, Ints
from dtcore.data.table import Table, amounts_of
from dtcore.engine.candidates import Criterion
from dtcore.engine.cases import Cases
from dtcore.engine.cut_search import CutSearch
from dtcore.engine.group_search import GroupSearch
from dtcore.engine.groupings import TwoSubsets
from dtcore.engine.method import Choice, Limits, Method
from dtcore.engine.missing import OwnBranch
from dtcore.explain.impurities import CRITERIA
from dtcore.from_sklearn.offers import Offer, OfferScan
from dtcore.learn.fitting import Fit
from dtcore.learn.learner import Learner
from dtcore.learn.options.imported import ImportedOptions
from dtcore.model.models import TreeModel
from dtcore.model.tree import MEAN, SQUARED_ERROR

_CLOSE = 1e-6


@dataclass(frozen=True)
class Provenance:
    """What is known of an imported tree besides its model and its settings.

    `offers` are by the column's name. `n_rows` had a weight above zero. Where they are known,
    `draws` tell how often a bootstrap drew each training row, up to the last that it drew, and
    `train_rows` and `test_rows` where the rows are in the user's table.
    """

    offers: Mapping[str, tuple[Offer, ...]]
    n_rows: int
    notes: tuple[str, ...] = ()
    draws: tuple[int, ...] = ()
    train_rows: tuple[int, ...] = ()
    test_rows: tuple[int, ...] = ()

    def without_values(self, model: TreeModel, table: Table | None) -> "Provenance":
        """Saved work lacks the levels of a column that the tree does not ask about. So its codes
        are put in the order of the training rows' sorted values.
        """
        offers = dict(self.offers)
        for j, column in enumerate(model.schema.features):
            if j not in model.used_features and column.levels:
                levels = range(len(column.levels) - column.catch_all)
                present = set(levels if table is None else np.unique(table.values[j]).tolist())
                order = sorted(present.intersection(levels), key=lambda k: column.levels[k].strip())
                offers[column.name] = tuple(offer.of_levels(order) for offer in offers[column.name])
        return replace(self, offers=offers)

    def of_levels(self, kept: Mapping[str, Ints]) -> "Provenance":
        """For a model in which these columns have only those levels, the last for all others."""
        offers = {
            name: tuple(offer.with_others(kept[name].tolist()) for offer in self.offers[name])
            for name in kept
        }
        notes = [f"{name} is ranked only by the values that the tree asks about." for name in kept]
        return replace(self, offers={**self.offers, **offers}, notes=(*self.notes, *notes))


class Likeness(Enum):
    """Of a table to the rows that the tree learned from."""

    SAME = "same"
    OTHER_TARGET = "other target"
    OTHER_ROWS = "other rows"


@dataclass(frozen=True, eq=False)
class Importer(Learner[ImportedOptions]):
    """It grows nothing. `weights` are the rows' as the tree had them, with class and bootstrap."""

    provenance: Provenance
    weights: Floats
    likeness: Likeness
    tie_break: ClassVar[str] = "which scikit-learn happened to try first"

    @cached_property
    def method(self) -> Method:
        """It searches no column: `scans` do that."""
        table, none, criterion = self.table, self.columns(), self.criterion
        cuts = CutSearch(table, none, criterion, 0.0)
        groups = GroupSearch(table, none, criterion, TwoSubsets(0.0))
        limits = Limits(self.options.max_depth, 0.0)
        return Method(criterion, cuts, groups, lambda *_: Choice(none), OwnBranch(), limits)

    @property
    def criterion(self) -> Criterion:
        return CRITERIA[self.options.criterion]

    @cached_property
    def root(self) -> Cases:
        rows = np.flatnonzero(self.weights)
        return Cases.at_one_node(self.table, rows, self.weights[rows])

    def rows(self, minimum: float) -> int:
        """A share is of all the rows, even those that weigh nothing."""
        return minimum if isinstance(minimum, int) else math.ceil(min(minimum, 1) * len(self.table))

    def scans(self, cases: Cases, feature: int) -> Iterator[OfferScan]:
        values, options = self.table.values[feature].take(cases.rows), self.options
        least = (
            self.rows(options.min_samples_leaf),
            options.min_weight_fraction_leaf * self.weights.sum(),
        )
        for offer in self.provenance.offers[self.table.schema.features[feature].name]:
            yield OfferScan(offer, values, cases, self.criterion.impurity, *least)

    def missing_note(self, cells: str) -> str:
        return f"{cells} in the training rows: each goes where scikit-learn sends it."

    @property
    def minimum_text(self) -> str:
        options, reasons = self.options, []
        if self.rows(options.min_samples_leaf) > 1:
            reasons.append(f"min_samples_leaf is {options.min_samples_leaf:,}")
        if options.min_weight_fraction_leaf:
            reasons.append(f"min_weight_fraction_leaf is {options.min_weight_fraction_leaf:g}")
        if options.criterion == "poisson":
            reasons.append("Poisson needs a value above zero on each side")
        return " and ".join(reasons)


def joined(model: TreeModel, options: ImportedOptions, provenance: Provenance, table: Table) -> Fit:
    """The table must have the model's schema. It need not be the one that the tree learned from."""
    ends = model.ends(table.values)
    tried = (_scaled(model, table, own) for own in _weighings(provenance, table))
    counted = (own for own in tried if np.count_nonzero(own) == provenance.n_rows)
    weights = next((own for own in counted if _fill(model, options, table, ends, own)), None)
    likeness, notes = Likeness.SAME, list(provenance.notes)
    if weights is None:
        weights, likeness = amounts_of(table), Likeness.OTHER_ROWS
    elif options.regression:
        likeness = _likeness_of_target(model, options, table.target, ends, weights)
        model = _with_errors(model, table.target, ends, weights)
    learner = Importer(table, options, provenance, weights, likeness)
    return Fit(learner, model, (model,), (), (*notes, *learner.notes()), 0.0, None, ())


def caution(fit: Fit) -> str:
    """What to know if the rows are not those that an imported tree learned from."""
    if not isinstance(fit.learner, Importer) or fit.learner.likeness is Likeness.SAME:
        return ""
    if fit.learner.likeness is Likeness.OTHER_TARGET:
        return (
            f"The tree learned from these rows, but not from this {fit.table.schema.target.name}. "
            "A tree of gradient boosting learns residuals."
        )
    return (
        f"These {formatting.plural(len(fit.table), 'row')} do not give the tree's own counts, so "
        "it learned from other rows or with other weights. Its cards keep its own counts, and the "
        "rankings and training scores are of these rows. For a tree of a forest, give the whole "
        "forest and tree=0, 1 and so on."
    )


def _weighings(provenance: Provenance, table: Table) -> Iterator[Floats]:
    """The weights that the tree may have been given. A forest draws by them, or applies them."""
    n = len(table)
    given = np.ones(n) if table.weights is None else table.weights
    yield given
    if 0 < len(provenance.draws) <= n:
        draws = np.pad(provenance.draws, (0, n - len(provenance.draws)))
        yield from (draws * 1.0, draws * given)


def _scaled(model: TreeModel, table: Table, weights: Floats) -> Floats:
    """So that each class weighs what it does at the root, which recovers any class weights."""
    if model.schema.is_regression:
        return weights * (model.weights[0] / (weights.sum() or 1))
    totals = np.bincount(table.labels, weights, len(model.totals))
    factors = model.totals / np.where(totals > 0, totals, np.inf)
    whole = factors.round()
    return weights * np.where(np.isclose(factors, whole, 1e-8, 0), whole, factors)[table.labels]


def _fill(
    model: TreeModel, options: ImportedOptions, table: Table, ends: Ints, weights: Floats
) -> bool:
    """Whether the rows give each node its counts. A monotonic constraint bends those by class."""
    found, own = _by_node(model, ends, weights), model.weights
    if not (options.regression or options.monotonic):
        own = model.tree.stats
        cells = np.bincount(ends * own.shape[1] + table.labels, weights, own.size)
        found = model.tree.sum_up(cells.reshape(own.shape))
    return np.allclose(found, own, _CLOSE, 1e-9 * model.weights[0])


def _likeness_of_target(
    model: TreeModel, options: ImportedOptions, target: Floats, ends: Ints, weights: Floats
) -> Likeness:
    """By the leaves' answers, or by the spreads where boosting or a constraint moved those."""
    stats, leaves = model.tree.stats, model.tree.is_leaf
    slack, off = _CLOSE * np.abs(target).max(), target - stats[ends, MEAN]
    if options.criterion == "absolute_error":
        sides = (_by_node(model, ends, weights * beyond) for beyond in (off < -slack, off > slack))
        fits = np.maximum(*sides) <= model.weights * (0.5 + _CLOSE)
    else:
        fits = np.abs(_by_node(model, ends, weights * off)) <= slack * model.weights
    centred = target - np.average(target, weights=weights)
    total, squares = (_by_node(model, ends, weights * centred**power) for power in (1, 2))
    spreads = squares - total**2 / model.weights
    is_alike = np.allclose(spreads, stats[:, SQUARED_ERROR], _CLOSE, _CLOSE * spreads[0])
    cannot_tell = options.monotonic and options.criterion != "squared_error"
    return Likeness.SAME if fits[leaves].all() or is_alike or cannot_tell else Likeness.OTHER_TARGET


def _with_errors(model: TreeModel, target: Floats, ends: Ints, weights: Floats) -> TreeModel:
    """Only a tree that went by squared error has recorded it."""
    stats = model.tree.stats.copy()
    if not np.isnan(stats[0, SQUARED_ERROR]):
        return model
    shift, centred = stats[:, MEAN] - stats[0, MEAN], target - stats[0, MEAN]
    total, squares = (_by_node(model, ends, weights * centred**power) for power in (1, 2))
    stats[:, SQUARED_ERROR] = np.maximum(squares - shift * (2 * total - model.weights * shift), 0)
    return replace(model, tree=replace(model.tree, stats=stats))


def _by_node(model: TreeModel, ends: Ints, amounts: Floats) -> Floats:
    return model.tree.sum_up(np.bincount(ends, amounts, len(model.tree)))
