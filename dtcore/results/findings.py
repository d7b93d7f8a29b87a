"""The figures of one model, each worked out when it is first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.table import CountedTable, Table, class_totals
from dtcore.learn.fitting import Fit
from dtcore.model.models import Model, TreeModel
from dtcore.model.rounding import WITHOUT_ROWS, Rounding
from dtcore.model.ruleset import RuleSet
from dtcore.results.focus import NO_FOCUS, Focus, focused
from dtcore.results.gains import Contact, Gains
from dtcore.results.headline import Result
from dtcore.results.metrics import Confusion
from dtcore.results.segments import Segments

WEIGHTED = "Training figures have the weights that the tree was grown with; test figures do not."
MEANING = "Importance: each column's share of the fall in impurity over all of the model's splits."


@dataclass(frozen=True, eq=False)
class Findings:
    """A model without its data has no `fit`, and only the results that were `saved` with it."""

    model: Model
    focus: Focus
    fit: Fit | None = None
    test: Table | None = None
    saved: tuple[Result, ...] = ()
    examples: Table | None = None
    """Real rows of the `table`, to plot one by one."""

    @classmethod
    def of(
        cls,
        fit: Fit,
        test: Table | None = None,
        focus: Focus = NO_FOCUS,
        counted: CountedTable | None = None,
    ) -> "Findings":
        fit = focused(fit, focus)
        return cls(fit.model, focus, fit, counted or test, examples=test or fit.table)

    @cached_property
    def position(self) -> int | None:
        """The class that segments and gains are about. None for a number."""
        return self.focus.ranked_class(self.model)

    @property
    def label(self) -> str:
        return "" if self.position is None else self.model.schema.class_titles[self.position]

    @property
    def table(self) -> Table | None:
        """The rows that the model is judged on: the test rows, or else the training rows."""
        return self.test or (self.fit.table if self.fit else None)

    @property
    def kind(self) -> str:
        return "training" if self.test is None else "test"

    @cached_property
    def predicted(self) -> np.ndarray:
        """The answers for the `table`."""
        assert self.table is not None
        return self.model.predict(self.table.values)

    @cached_property
    def segments(self) -> Segments:
        return Segments(
            self.model,
            self.position,
            self.test,
            self.rounding,
            self.fit.table if self.fit else None,
        )

    @property
    def segment_notes(self) -> list[str]:
        notes = self.segments.notes
        if self.fit is None or self.position is None or not self.model.is_one_tree:
            return notes
        grown_on, rows = self.model.totals, class_totals(self.fit.table)
        are_weighted = not np.allclose(grown_on / grown_on.sum(), rows / rows.sum())
        return [*notes, *([WEIGHTED] if are_weighted else [])]

    @cached_property
    def rounding(self) -> Rounding:
        """Rows that were only counted could lie anywhere, so they keep thresholds exact."""
        if isinstance(self.test, CountedTable):
            return WITHOUT_ROWS
        return Rounding(self.fit.table if self.fit else None, self.test)

    @cached_property
    def importance(self) -> tuple[list[str], Floats]:
        """The columns that matter, most first, and their shares."""
        shares = importances(self.model)
        order = np.argsort(-shares.round(12), kind="stable")[: np.count_nonzero(shares > 1e-12)]
        return [self.model.schema.features[j].title for j in order], shares[order]

    @cached_property
    def confusion(self) -> Confusion | None:
        if self.table is None or self.position is None:
            return None
        return Confusion.of(self.table, self.predicted)

    @cached_property
    def gains(self) -> Gains | None:
        """In the `table`. None for a number, without data, or if no row has the class."""
        return self._training_gains if self.test is None else self._gains(self.test)

    @cached_property
    def diagnostics(self) -> list[Result]:
        """For two classes, with that of interest as the positive. Undefined ones are left out."""
        matrix, own = self.confusion, self.position
        if matrix is None or own is None or len(matrix.classes) != 2:
            return []
        label, recall = formatting.quoted(self.label), matrix.recall
        shares = (
            (recall[own], "sensitivity", f"Of the rows with {label}, the share that it finds."),
            (recall[1 - own], "specificity", "Of the other rows, the share that it gets right."),
            (matrix.precision[own], "precision", f"Where it predicts {label}, the share right."),
        )
        auc = self.gains.auc if self.gains and self.gains.rate < 1 else np.nan
        ranking = f"How often a row with {label} is ranked above another: 0.5 by chance."
        figures = [Result(formatting.percent(v), n, "", m) for v, n, m in shares if not np.isnan(v)]
        return figures if np.isnan(auc) else [*figures, Result(f"{auc:.3f}", "AUC", "", ranking)]

    def cut_at(self, top: float) -> "Findings":
        """As they would be with this cut-off in use."""
        assert self.fit is not None
        focus = replace(self.focus, top=top)
        fit = focused(self.fit, focus)
        return replace(self, model=fit.model, focus=focus, fit=fit)

    def contact(self, top: float) -> Contact | None:
        """What a cut-off at this share of the training rows does in the `table`."""
        if self.gains is None or self._training_gains is None:
            return None
        return self.gains.contact(self._training_gains.cut_off(top))

    def real_top(self, top: float) -> float | None:
        """The share of the training rows that such a cut-off takes, with tied rows together."""
        gains = self._training_gains
        return gains.contact(gains.cut_off(top)).share_contacted if gains else None

    @property
    def best_top(self) -> float | None:
        """The share that pays most in training, by the focus's gain and cost. 0 if none pays."""
        if self._training_gains is None or not (self.focus.gain and self.focus.cost):
            return None
        profits = self._training_gains.profits(self.focus.gain, self.focus.cost)
        return float(self._training_gains.share_of_rows[profits.argmax()])

    @cached_property
    def _training_gains(self) -> Gains | None:
        return self._gains(self.fit.table) if self.fit else None

    def _gains(self, table: Table) -> Gains | None:
        return None if self.position is None else Gains.of(self.model, table, self.position)


def importances(model: Model) -> Floats:
    """For each feature, its share of the fall in Gini impurity or in squared error."""
    parts = [_of_rules(model.rule_set)] if model.rule_set else map(_of_tree, model.trees)
    gains = np.sum(list(parts), axis=0)
    return gains / (gains.sum() or 1.0)


def _of_tree(model: TreeModel) -> Floats:
    """A split gains by how far its branches' answers lie from the node's own."""
    parents = model.tree.parent[1:]
    gains = model.weights[1:] * ((model.answers[1:] - model.answers[parents]) ** 2).sum(axis=1)
    columns = model.tree.splits.main_column[parents]
    return np.bincount(columns, gains, len(model.schema.features)).astype(np.float64)


def _of_rules(model: RuleSet) -> Floats:
    """A rule gains as a branch from the root would, and its columns share that equally."""
    gains, overall = np.zeros(len(model.schema.features)), model.totals / model.totals.sum()
    for rule, answers in zip(model.rules, model.answers, strict=False):
        if asked := list({condition.feature for condition in rule.conditions}):
            gains[asked] += sum(rule.counts) * ((answers - overall) ** 2).sum() / len(asked)
    return gains
