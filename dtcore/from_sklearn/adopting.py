"""scikit-learn's tree and any rows at hand, as a model with all that explains it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtcore.arrays import Floats
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import level_text
from dtcore.data.reading.cells import MISSING_AMONG_WORDS
from dtcore.data.schema import MAX_CLASSES, Column, Kind
from dtcore.errors import UserError
from dtcore.formatting import free_name, listed, plural
from dtcore.from_sklearn.converting import converted, level_order, options_of
from dtcore.from_sklearn.inputs import Input, inputs_of
from dtcore.from_sklearn.joining import Provenance
from dtcore.from_sklearn.pipelines import MOST_CELLS, Batch, Parts
from dtcore.learn.options.imported import ImportedOptions
from dtcore.model.models import TreeModel


@dataclass(frozen=True, eq=False)
class Adopted:
    """`labels` are the classes as the user has them. `values` are those of each batch."""

    parts: Parts
    inputs: Sequence[Input]
    model: TreeModel
    options: ImportedOptions
    provenance: Provenance
    labels: np.ndarray | None
    values: list[Floats]

    def encode(self, X: Any) -> Floats:
        return _values(self.inputs, self.parts.batch(X))

    def frame(self, batch: Batch) -> pd.DataFrame:
        """The rows in the model's columns."""
        return pd.DataFrame({own.name: own.cells(batch) for own in self.inputs})


def adopt(parts: Parts, batches: list[Batch], y: pd.Series | None) -> Adopted:
    """`y` belongs to the first batch. It only lends its name, and names to numbered classes."""
    tree, notes = parts.tree, []
    asked, options = set(tree.tree_.feature.tolist()), options_of(tree)
    if parts.learns_residuals:
        options = replace(options, boosting_stage=True)  # type: ignore[call-arg]
    inputs = inputs_of(parts.traces(batches), parts.names(batches), asked, batches)
    if sum(map(len, batches)) * len(inputs) > MOST_CELLS:
        n_before, inputs = len(inputs), [own for own in inputs if asked & own.traces.keys()]
        notes.append(
            f"Of its {n_before:,} columns, only those that the tree asks about are ranked."
        )
    labels, name = parts.labels(y), "target" if y is None else str(y.name)
    name = free_name(name, {own.name for own in inputs}.__contains__)
    values = [_values(inputs, batch) for batch in batches]
    known = np.hstack([np.empty((len(inputs), 0)), *values])
    model = converted(tree, inputs, _target(name, labels), known)
    for batch, own in zip(batches, values, strict=True):
        _check(parts, model, batch, own)
    draws = parts.draws
    provenance = Provenance(
        {own.name: own.offers() for own in inputs},
        int(tree.tree_.n_node_samples[0]),
        (*_notes(parts, inputs, asked), *notes),
        () if draws is None else tuple(np.bincount(draws).tolist()),
    )
    return Adopted(parts, inputs, model, options, provenance, labels, values)


def _values(inputs: Sequence[Input], batch: Batch) -> Floats:
    return np.array([own.values(batch) for own in inputs])


def _target(name: str, labels: np.ndarray | None) -> Column:
    if labels is None:
        return Column(name, Kind.NUMERIC, (), ColumnFormat(name, "numeric", "."))
    if len(labels) > MAX_CLASSES:
        raise UserError(f"This tree has {len(labels):,} classes, and the limit is {MAX_CLASSES:,}.")
    classes = tuple(map(level_text, labels))
    kept = tuple(sorted(MISSING_AMONG_WORDS.intersection(classes)))
    return Column(name, Kind.NOMINAL, classes, ColumnFormat(name, "categorical", kept=kept))


def _check(parts: Parts, model: TreeModel, batch: Batch, values: Floats) -> None:
    """Another release of scikit-learn may work otherwise, and a wrong tree is worse than none."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of lost names
        theirs = parts.tree.apply(batch.matrix)
    if n_strays := int((level_order(parts.tree)[model.ends(values)] != theirs).sum()):
        raise UserError(
            f"In your own columns this tree would send {plural(n_strays, 'row')} to another leaf, "
            "so it is not shown. Give the tree itself, and the rows as its Pipeline makes them."
        )


def _notes(parts: Parts, inputs: Sequence[Input], asked: set[int]) -> list[str]:
    tree, notes = parts.tree, []
    if (tree.tree_.weighted_n_node_samples != tree.tree_.n_node_samples).any():
        by = "its sample weight, or as often as a bootstrap drew it"
        by = "its class weight" if getattr(tree, "class_weight", None) else by
        notes.append(f"Counts are weights here: a row counts by {by}.")
    if parts.before:
        notes.append(f"Its columns are the outputs of {type(parts.before[-1]).__name__}.")
    if parts.learns_residuals:
        notes.append("This is one stage of boosting: its answers correct those of earlier stages.")
    elif tree.criterion == "absolute_error":
        notes.append("Each node answers with its median, which stands in place of the mean.")
    if outputs := [own.name for own in inputs if own.source is None and asked & own.traces.keys()]:
        verb = "is a step's output, in its" if len(outputs) == 1 else "are steps' outputs, in their"
        notes.append(f"{listed(outputs)} {verb} own units.")
    return notes
