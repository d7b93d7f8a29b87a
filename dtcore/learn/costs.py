"""Misclassification costs as a matrix, and as the row weights that steer growth."""

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.table import Table, class_totals, mean_of, size_of
from dtcore.errors import UserError
from dtcore.formatting import quoted
from dtcore.learn.options import Costs

MAX_COST = 1e100
_LIGHTEST = 1e-3


def cost_matrix(costs: Costs, table: Table) -> Floats | None:
    """[true, predicted]. Balanced costs make every class count alike in the training rows."""
    if costs is None:
        return None
    classes = table.schema.classes
    matrix = 1 - np.eye(len(classes))
    if costs == "balanced":
        counts = class_totals(table)
        return matrix * (counts.sum() / len(classes) / np.where(counts > 0, counts, 1))[:, None]
    for true, predicted, cost in costs:
        for name in (true, predicted):
            if name not in classes:
                raise UserError(
                    f"The costs name {name}, which is not a class in the training rows."
                )
        if true == predicted or not 0 <= cost < np.inf:
            raise UserError("A cost is for mistaking one class for another, and is 0 or more.")
        if cost > MAX_COST:
            raise UserError(f"A cost of {cost:g} is too large to add up. The most is {MAX_COST:g}.")
        matrix[classes.index(true), classes.index(predicted)] = cost
    if len(classes) > 1 and not matrix.any():
        raise UserError("At least one kind of error must have a cost.")
    return matrix


def class_weights(costs: Floats | None, table: Table) -> Floats:
    """In proportion to the mean cost of mistaking each class, and 1 on average over the rows."""
    if costs is None or not costs.any():
        return np.ones(max(len(table.schema.classes), 1))
    weights = costs.sum(axis=1)
    weights = np.maximum(weights, weights.max() * _LIGHTEST / size_of(table))
    return np.maximum(weights / mean_of(table, weights[table.labels]), _LIGHTEST)


def costs_note(costs: Costs) -> str:
    """Why an answer may not be the likeliest class. Empty where all errors cost the same."""
    if not costs:
        return ""
    if costs == "balanced":
        terms = "Every class counts alike"
    elif len(costs) == 1:
        true, predicted, cost = costs[0]
        mistake = f"Answering {quoted(predicted)} when the truth is {quoted(true)}"
        terms = f"{mistake} costs {cost:g}, and any other error 1"
    else:
        terms = "Errors have their own costs"
    return f"{terms}, so each answer is the cheapest class and not always the likeliest."
