"""The class that a user wants to find, such as the buyers among all customers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.schema import Schema
from dtcore.data.table import Table, class_totals
from dtcore.errors import UserError
from dtcore.formatting import listed, quoted, share
from dtcore.learn.costs import costs_note
from dtcore.learn.fitting import Fit
from dtcore.model.models import Model
from dtcore.results.gains import Gains

RARE = 0.2
_MOST = 1e100
AnyFit = TypeVar("AnyFit", bound=Fit)


@dataclass(frozen=True)
class Focus:
    """`label` None leaves the class to the guess. `top` is a cut-off, as the share to contact.

    `gain` is what finding one of the class brings, and `cost` what each contact costs.
    """

    label: str | None = None
    top: float | None = None
    gain: float | None = None
    cost: float | None = None

    def __post_init__(self) -> None:
        if self.top is not None and not 0 < self.top <= 1:
            raise UserError("The share to contact must be above 0 and at most 1, such as 0.15.")
        if not all(0 <= (amount or 0) <= _MOST for amount in (self.gain, self.cost)):
            raise UserError(f"A gain or a cost must be from 0 to {_MOST:g}.")

    @classmethod
    def checked(cls, schema: Schema, label: str | None, top: float | None = None) -> "Focus":
        """From what a user typed, in any letter case."""
        target = schema.target.name
        if schema.is_regression and (label is not None or top is not None):
            raise UserError(f"{target} is a number, so it has no class to focus on or to cut off.")
        if label is None or label in schema.classes:
            return cls(label, top)
        alike = [name for name in schema.classes if name.casefold() == label.strip().casefold()]
        if len(alike) != 1:
            known = listed([quoted(name) for name in schema.classes], 10)
            raise UserError(f"No training row has {target} {quoted(label)}. There are {known}.")
        return cls(alike[0], top)

    def position(self, classes: Sequence[str], totals: Floats) -> int | None:
        """The chosen class, or of two the rarer in these training totals."""
        if self.label is not None and self.label in classes:
            return classes.index(self.label)
        return 1 - int(np.argmax(totals)) if len(classes) == 2 else None

    def by_rows(self, model: Model, train: Table) -> "Focus":
        """An imported tree's counts can have class weights, which would hide the rarer class."""
        classes = model.schema.classes
        rarer = None if model.schema.is_regression else self.position(classes, class_totals(train))
        if rarer is None or rarer == self.ranked_class(model):
            return self
        return replace(self, label=classes[rarer])

    def ranked_class(self, model: Model) -> int | None:
        """The class that rows and segments are ranked by: the `position`, or else the rarest."""
        if model.schema.is_regression:
            return None
        totals = model.totals.round(6)
        position = self.position(model.schema.classes, totals)
        return int(np.where(totals > 0, totals, np.inf).argmin()) if position is None else position


NO_FOCUS = Focus()


def is_rare(position: int | None, totals: Floats) -> bool:
    """Whether a tree is better judged by how it ranks the rows than by how often it is right."""
    return position is not None and bool(totals[position] <= RARE * totals.sum())


def focused(fit: AnyFit, focus: Focus) -> AnyFit:
    """Only the training rows are used. Apply it after any edits; a second time changes nothing."""
    model, notes = fit.model.measured(fit.table), fit.notes
    position = focus.ranked_class(model)
    if position is not None and focus.top is not None and model.cut_off is None:
        gains = Gains.of(model, fit.table, position)
        if gains is not None:
            model = model.cut_at(gains.cut_off(focus.top))
            overruled = costs_note(fit.options.costs)
            notes = (*(n for n in notes if n != overruled), cut_off_note(model, gains, focus.top))
    if model is fit.model:
        return fit
    trees = model.trees if model.is_one_tree else fit.trees
    return replace(fit, model=model, trees=trees, notes=notes)


def cut_off_note(model: Model, training: Gains, top: float) -> str:
    """What a cut-off at the `top` share comes to."""
    cut_off, label = training.cut_off(top), model.schema.class_titles[training.position]
    wanted, real = share(top), share(training.contact(cut_off).share_contacted)
    answer = formatting.quoted(label)
    note = f"Cut-off at the top {wanted}: the answer is {answer} "
    note += (
        f"from a probability of {share(cut_off.chance)}." if cut_off.chance else "for every row."
    )
    if real == wanted:
        return note
    tied = "Leaves are taken whole" if model.is_one_tree else "Tied rows go together"
    return f"{note} {tied}, so that is {real} of the training rows."
