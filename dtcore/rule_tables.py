"""Rules with their training and test figures side by side: to filter, sort, group and download."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.table import Table
from dtcore.model.rounding import WITHOUT_ROWS, Rounding
from dtcore.model.ruleset import RuleSet
from dtcore.model.trimming import unlabelled
from dtcore.model.wording import PLAIN
from dtcore.rules import DID_NOT_HOLD, Figures, RuleBook, mean_interval, tidy_counts, verdicts

_CLASS_FIGURES = ("covered", "right", "support", "confidence", "lift")
_NUMBER_FIGURES = ("covered", "support", "mean", "error")


@dataclass(frozen=True, eq=False)
class RuleReport:
    """`train` is needed only to join a rule set's rules by class, since they can overlap."""

    book: RuleBook
    test: Table | None = None
    train: Table | None = None
    rounding: Rounding = WITHOUT_ROWS

    @cached_property
    def in_training(self) -> Figures:
        return self.book.figures()

    @cached_property
    def in_test(self) -> Figures | None:
        return None if self.test is None else self.book.figures(self.test)

    @cached_property
    def verdicts(self) -> np.ndarray:
        """By the same test as the segments."""
        training, test = self.in_training, self.in_test
        if test is None or self.test is None:
            return np.full(len(self.book), "")
        if not test.is_regression:
            return verdicts(training, test, test.interval)
        return verdicts(
            training, test, mean_interval(self.test, self.book.covers(self.test), test.mean)
        )

    @property
    def failed(self) -> Bools:
        return np.asarray(self.verdicts == DID_NOT_HOLD)

    @cached_property
    def orders(self) -> dict[str, Floats]:
        """The ways to sort, each as an amount that goes from low to high."""
        training, test = self.in_training, self.in_test
        orders = {"Rule number": np.arange(float(len(self.book))), "Support": -training.support}
        if training.is_regression:
            orders |= {"Highest mean": -training.mean, "Lowest mean": training.mean}
            orders["Lowest error"] = training.error
            return orders | ({"Lowest test error": test.error} if test else {})
        orders |= {"Confidence": -training.confidence, "Lift": -training.lift}
        if test:
            orders |= {"Test support": -test.support, "Test confidence": -test.confidence}
            orders |= {"Test lift": -test.lift}
            orders["Largest fall in test"] = test.confidence - training.confidence
        return orders

    @property
    def default_order(self) -> str:
        """Ordered rules make sense only in the order in which they apply."""
        model = self.book.model
        return "Rule number" if isinstance(model, RuleSet) and not model.voting else "Support"

    def select(
        self,
        order: str = "Rule number",
        label: int | None = None,
        containing: str = "",
        least_rows: float = 0,
        only_failed: bool = False,
    ) -> Ints:
        """The positions of the rules that pass. Of equal ones, that with more rows is first.

        A rule set's default comes last in any order, as it applies last.
        """
        covered = self.in_training.covered
        kept = (covered >= least_rows - 1e-9) & (self.failed | (not only_failed))
        if label is not None:
            kept &= self.book.outcomes == label
        if wanted := _as_typed(containing):
            kept &= np.array([wanted in text for text in self._searched])
        last = np.zeros(len(self.book), bool)
        last[-1] = self.book.is_default(len(last) - 1)
        positions = np.lexsort((-covered, self.orders[order].round(12), last))
        return positions[kept[positions]]

    @cached_property
    def texts(self) -> list[str]:
        """Exact, and in the file's own names."""
        book = RuleBook(unlabelled(self.book.model))
        return [book.text(position) for position in range(len(book))]

    @cached_property
    def _searched(self) -> list[str]:
        """Each rule as it is shown, and as it is downloaded."""
        book, shown = self.book, map(self.rounding.conditions, self.book.conditions)
        words = (PLAIN.rule(terms, book.outcome(k), book.bare(k)) for k, terms in enumerate(shown))
        return [f"{_as_typed(a)} {_as_typed(b)}" for a, b in zip(words, self.texts, strict=True)]

    def frame(self) -> pd.DataFrame:
        """A row for each rule. Support and confidence are shares, from 0 to 1."""
        book, schema = self.book, self.book.model.schema
        answers = book.outcomes if schema.is_regression else np.take(schema.classes, book.outcomes)
        names = {"number": np.arange(len(book)) + 1, "rule": self.texts, "prediction": answers}
        if book.votes is not None:
            names["vote"] = book.votes
        frame = pd.DataFrame(names | _columns(self.in_training, self.in_test))
        for part, table in (("training", self.train), ("test", self.test)):
            if any(outside := [book.outside(k, table) for k in range(len(book))]):
                frame[f"{part}_rows_outside_rule"] = outside
        return tidy_counts(frame)

    @cached_property
    def classes(self) -> Ints:
        """The classes that some rule predicts."""
        return np.unique(self.book.outcomes)

    @cached_property
    def by_class(self) -> tuple[Figures | None, Figures | None]:
        """The training and test figures of each of `classes`, with its rules joined by OR."""
        train = self.train if isinstance(self.book.model, RuleSet) else None
        training = self._joined(self.in_training, train)
        return training, self._joined(self.in_test, self.test) if self.in_test else None

    def class_frame(self) -> pd.DataFrame:
        book = RuleBook(unlabelled(self.book.model))
        schema, texts = book.model.schema, []
        for label in self.classes:
            positions = np.flatnonzero(book.outcomes == label).tolist()
            outcome = f"{schema.target.title} = {schema.class_titles[label]}"
            texts.append(PLAIN.any_of([book.terms(position) for position in positions], outcome))
        names = {"prediction": np.take(schema.class_titles, self.classes), "rule": texts}
        return tidy_counts(pd.DataFrame(names | _columns(*self.by_class)))

    def _joined(self, figures: Figures, table: Table | None) -> Figures | None:
        book, rules = self.book, np.arange(len(self.book))
        joins = sparse.csr_array(
            (np.ones(len(book)), (np.searchsorted(self.classes, book.outcomes), rules))
        )
        if not book.needs_rows(table):
            return Figures(joins @ figures.stats, figures.totals, self.classes, False)
        if table is None:
            return None
        return Figures.of(table, (joins @ book.covers(table)).minimum(1), self.classes)


def rule_frame(book: RuleBook, test: Table | None = None) -> pd.DataFrame:
    return RuleReport(book, test).frame()


def _as_typed(text: str) -> str:
    return "".join(text.casefold().split()).replace("≤", "<=").replace("≥", ">=").replace("≠", "!=")


def _columns(training: Figures | None, test: Figures | None) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {}
    for part, figures in (("training", training), ("test", test)):
        if figures:
            names = _NUMBER_FIGURES if figures.is_regression else _CLASS_FIGURES
            columns |= {f"{part}_{name}": getattr(figures, name) for name in names}
    if test and not test.is_regression:
        columns["test_confidence_low"], columns["test_confidence_high"] = test.interval
        if training:
            columns["verdict"] = verdicts(training, test, test.interval)
    return columns
