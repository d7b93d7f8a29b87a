"""From a fit to the one that users are shown: with its cut-off, and what its segments need."""

from dataclasses import replace
from typing import TypeVar

from dtcore import formatting
from dtcore.evaluate.focus import Focus
from dtcore.evaluate.gains import Gains
from dtcore.formatting import share
from dtcore.learn.costs import costs_note
from dtcore.learn.fitting import Fit
from dtcore.model.models import Model

AnyFit = TypeVar("AnyFit", bound=Fit)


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
    cut_off, label = training.cut_off(top), model.schema.classes[training.position]
    wanted, real = share(top), share(training.contact(cut_off).share_contacted)
    answer = formatting.quoted(label)
    note = f"Cut-off at the top {wanted}: the answer is {answer} "
    note += f"from a chance of {share(cut_off.chance)}." if cut_off.chance else "for every row."
    if real == wanted:
        return note
    tied = "Leaves are taken whole" if model.is_one_tree else "Tied rows go together"
    return f"{note} {tied}, so that is {real} of the training rows."
