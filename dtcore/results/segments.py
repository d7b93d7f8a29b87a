"""A model's segments, ranked by their training share of a class or by their mean.

They are a tree's leaves, the first of the boosted trees' leaves, or the rows that each rule of a
rule set decides. So no row is in two, unless it was shared out for a missing value.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from dtcore.arrays import Floats, Ints
from dtcore.data.table import Table
from dtcore.data.units import Units, ratio
from dtcore.model import ranges
from dtcore.model.ensemble import Ensemble
from dtcore.model.models import Model, TreeModel
from dtcore.model.rounding import WITHOUT_ROWS, Rounding
from dtcore.model.ruleset import RuleSet
from dtcore.model.trimming import unlabelled
from dtcore.model.wording import PLAIN, PROSE, Wording
from dtcore.results.focus import Focus
from dtcore.rules import (
    FEWEST_TO_JUDGE,
    HELD,
    Figures,
    RuleBook,
    mean_interval,
    sides_of,
    tidy_counts,
    verdicts,
)


@dataclass(frozen=True, eq=False)
class Segments:
    """`position` is the class, or None for a number. Arrays go by position in the `book`."""

    model: Model
    position: int | None
    test: Table | None = None
    rounding: Rounding = WITHOUT_ROWS
    train: Table | None = None

    def __len__(self) -> int:
        return len(self.book)

    @cached_property
    def book(self) -> RuleBook:
        return RuleBook(self.model.segmented)

    @cached_property
    def order(self) -> Ints:
        """The positions, best first. Of equal segments, that with more rows is first."""
        values = self.in_training.value
        level = values if self.position is None else values.round(12)
        return np.lexsort((-self.in_training.covered, -level))

    @cached_property
    def numbers(self) -> Ints:
        """What each is called: 1 is the best."""
        return np.argsort(self.order) + 1

    @cached_property
    def by_end(self) -> Ints:
        """The number of each rule, or of each node of the tree. A node above the leaves has 0."""
        if isinstance(model := self.book.model, RuleSet):
            return self.numbers
        numbers = np.zeros(len(model.tree), np.int64)
        numbers[self.book.nodes] = self.numbers
        return numbers

    @cached_property
    def in_training(self) -> Figures:
        """Their `confidence`, `lift` and `interval` are those of the class of interest."""
        figures, model = self._aimed(self.book.figures()), self.model
        if isinstance(model, RuleSet) and model.segment_counts is not None:
            return replace(figures, stats=model.segment_counts)
        if isinstance(model, Ensemble) and model.segment_counts is not None:
            stats = model.segment_counts[self.book.nodes]
            return replace(figures, stats=stats, totals=model.totals)
        return figures

    @cached_property
    def in_test(self) -> Figures | None:
        if self.test is None:
            return None
        if self.position is None or not self.book.needs_rows(self.test):
            return self._aimed(self.book.figures(self.test))
        return Figures.of(self.test, self._members(self.test), self.in_training.outcomes)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        """The 95% interval of each test share or mean. NaN where the test rows give none."""
        if self.test is None or self.in_test is None:
            return np.full(len(self), np.nan), np.full(len(self), np.nan)
        if self.position is not None:
            return self.in_test.interval
        return mean_interval(self.test, self._members(self.test), self.in_test.mean)

    @cached_property
    def usual(self) -> Floats:
        """For a number: segments × (low, high)."""
        return self.model.trees[0].usual[self.book.nodes]

    @cached_property
    def verdicts(self) -> np.ndarray:
        if self.in_test is None:
            return np.full(len(self), "")
        return verdicts(self.in_training, self.in_test, self.interval)

    @property
    def are_too_small(self) -> bool:
        """Whether the test rows are too few for any verdict to be expected."""
        covered = self.in_test.covered if self.in_test else np.zeros(1)
        return bool(covered.max() < FEWEST_TO_JUDGE or covered.sum() < 3 * FEWEST_TO_JUDGE)

    def extreme(self, side: int) -> int | None:
        """The best (1) or worst (-1) segment: of those that held, if there are test rows."""
        stands = (sides_of(self.in_training) == side) & (
            (self.verdicts == HELD) | (self.test is None)
        )
        return next((int(p) for p in self.order[::side] if stands[p]), None)

    def running(self, figures: Figures) -> tuple[Floats, Floats]:
        """The shares of all rows, and of the class, that are in each segment or a better one."""
        assert self.position is not None
        rows, found = (a[self.order].cumsum() for a in (figures.covered, figures.right))
        wholes = np.full(len(self), figures.totals[self.position])
        return (rows / figures.n_rows)[self.numbers - 1], ratio(found, wholes)[self.numbers - 1]

    def premise(self, position: int, wording: Wording = PLAIN) -> str:
        """Who is in it, rounded for reading: 'age > 30 AND job = none'."""
        terms = self.book.terms(position)
        return wording.premise(
            t if isinstance(t, str) else self.rounding.condition(t) for t in terms
        )

    @property
    def notes(self) -> list[str]:
        """What to know of these segments, if they are not simply the leaves' rows."""
        model, notes = self.model, []
        if isinstance(model, RuleSet) and model.segment_counts is None:
            notes.append("Training figures are of all the rows that a rule fits, so they overlap.")
        elif isinstance(model, RuleSet):
            notes.append("A segment is the rows that its rule decides, and not all that it fits.")
        elif isinstance(model, Ensemble):
            notes.append("These are the first tree's leaves. All the trees together rank the rows.")
        elif isinstance(model, TreeModel) and self.position is None:
            notes.append(ranges.ESTIMATED if model.ranges is None else ranges.MEASURED)
        if self.test is not None and self.in_test is not None:
            if self.in_test.covered.sum() < self.in_test.n_rows * (1 - 1e-9):
                notes.append("Test rows with a value that has no branch are in no segment.")
            notes += Units(self.test).notes
        return notes

    def frame(self) -> pd.DataFrame:
        """A row for each segment, best first. Rates are fractions, and thresholds exact."""
        exact = RuleBook(unlabelled(self.book.model))
        premises = [PLAIN.premise(exact.terms(position)) for position in range(len(self))]
        training, blank = self.in_training, np.full(len(self), np.nan)
        test = self.in_test or replace(training, stats=np.zeros_like(training.stats))
        what = "mean" if self.position is None else "rate"
        columns = {
            "segment": self.numbers,
            "rule": premises,
            "training_rows": training.covered,
            f"training_{what}": training.value,
            "test_rows": test.covered,
            f"test_{what}": test.value if self.in_test else blank,
        }
        if self.position is not None:
            columns["test_lift"] = test.lift
        columns[f"test_{what}_low"], columns[f"test_{what}_high"] = self.interval
        if self.position is None:
            columns["usual_low"], columns["usual_high"] = self.usual.T
        else:
            columns["training_lift"] = training.lift
            for part, figures in (("training", training), ("test", self.in_test)):
                running = self.running(figures) if figures else (blank, blank)
                columns[f"{part}_cumulative_share"], columns[f"{part}_cumulative_gain"] = running
        columns["verdict"] = self.verdicts
        columns["description"] = [self.premise(position, PROSE) for position in range(len(self))]
        for part, table in (("training", self.train), ("test", self.test)):
            if any(outside := [self.book.outside(k, table) for k in range(len(self))]):
                columns[f"{part}_rows_outside_rule"] = outside
        return tidy_counts(pd.DataFrame(columns)).iloc[self.order].reset_index(drop=True)

    def _aimed(self, figures: Figures) -> Figures:
        if self.position is None:
            return figures
        return replace(figures, outcomes=np.full(len(self), self.position))

    def _members(self, table: Table) -> sparse.csr_array:
        """Segments × rows: the part of each row that is in each."""
        if not isinstance(self.model, RuleSet):
            return self.book.covers(table)
        places = self.model.deciding_rules(table.values), np.arange(len(table))
        return sparse.csr_array((np.ones(len(table)), places), (len(self), len(table)))


def leaf_numbers(model: Model, focus: Focus) -> tuple[int, ...]:
    """Each node's segment, with 0 above the leaves. Empty unless one tree makes the predictions."""
    if not model.is_one_tree:
        return ()
    return tuple(Segments(model, focus.ranked_class(model)).by_end.tolist())
