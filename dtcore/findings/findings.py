"""The figures of one model, each worked out when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.table import CountedTable, Table
from dtcore.data.weighing import class_totals
from dtcore.evaluate.focus import NO_FOCUS, Focus
from dtcore.evaluate.focusing import focused
from dtcore.evaluate.gains import Contact, Gains
from dtcore.evaluate.headline import Result
from dtcore.evaluate.metrics import Confusion
from dtcore.findings.importance import importances
from dtcore.findings.segments import Segments
from dtcore.learn.fitting import Fit
from dtcore.model.models import Model
from dtcore.model.rounding import EXACT, Rounding
from dtcore.saving.project import Project

WEIGHTED = "Training figures have the weights that the tree was grown with; test figures do not."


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

    @classmethod
    def of_saved(cls, project: Project, focus: Focus | None = None) -> "Findings":
        """Another `focus` can rank by another class. The cut-off stays the model's own."""
        return cls(project.model, focus or project.focus, saved=project.results)

    @cached_property
    def position(self) -> int | None:
        """The class that segments and gains are about. None for a number."""
        return self.focus.ranked_class(self.model)

    @property
    def label(self) -> str:
        return "" if self.position is None else self.model.schema.classes[self.position]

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
        return Segments(self.model, self.position, self.test, self.rounding)

    @property
    def segment_notes(self) -> list[str]:
        notes = self.segments.notes
        if self.fit is None or self.position is None or not self.model.is_one_tree:
            return notes
        grown_on, rows = self.model.totals, class_totals(self.fit.table)
        are_weighted = not np.allclose(grown_on / grown_on.sum(), rows / rows.sum())
        return [*notes, *[WEIGHTED] * are_weighted]

    @cached_property
    def rounding(self) -> Rounding:
        """Rows that were only counted could lie anywhere, so they keep thresholds exact."""
        if isinstance(self.test, CountedTable):
            return EXACT
        return Rounding(self.fit.table if self.fit else None, self.test)

    @cached_property
    def importance(self) -> tuple[list[str], Floats]:
        """The columns that matter, most first, and their shares."""
        shares = importances(self.model)
        order = np.argsort(-shares.round(12), kind="stable")[: np.count_nonzero(shares > 1e-12)]
        return [self.model.schema.features[j].name for j in order], shares[order]

    @cached_property
    def confusion(self) -> Confusion | None:
        if self.table is None or self.position is None:
            return None
        return Confusion.of(self.table, self.predicted)

    @cached_property
    def gains(self) -> Gains | None:
        """In the `table`. None for a number, without data, or if no row has the class."""
        return self._training_gains if self.test is None else self._gains(self.test)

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
