"""What is said of scored rows, added up over any number of parts."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dtcore import formatting
from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.encoding import UNSEEN, encode_column
from dtcore.data.read import Reading
from dtcore.data.schema import MAX_CLASSES, Schema
from dtcore.data.table import labelled_table
from dtcore.formatting import listed, quoted
from dtcore.model.models import TIE, Model
from dtcore.results.headline import Result
from dtcore.results.measure import NumberFigures
from dtcore.results.metrics import Confusion

_KINDS = ("unseen", "missing", "unreadable")


class Tally:
    def __init__(self, model: Model) -> None:
        self.model, self._consulted = model, model.asked_features
        self._rows: Counter[str] = Counter()
        self._flagged: dict[str, set[int]] = {kind: set() for kind in _KINDS}
        self._absent: set[int] = set()
        self._unseen: dict[int, str] = {}
        self._squares = self._errors = 0.0
        self.confusion: Confusion | None = None  # of the latest part

    def value_flags(self, reading: Reading, cases: Ints, values: Floats) -> dict[str, Bools]:
        """The rows that each flag is for."""
        found: dict[str, dict[str, Bools]] = {kind: {} for kind in _KINDS}
        for j in self._consulted:
            column = self.model.schema.features[j]
            if column.source not in reading.frame:
                self._absent.add(j)
                continue
            unparsed: list[ArrayLike] = [
                reading.unparsed.get(own.source, []) for own in column.inputs
            ]
            unreadable = np.isin(cases, np.concatenate(unparsed))
            unseen = (values[j] == UNSEEN) & (not column.is_numeric)
            kinds = unseen, np.isnan(values[j]) & ~unreadable, unreadable
            for kind, rows in zip(_KINDS, kinds, strict=True):
                if rows.any():
                    found[kind][column.source] = rows
                    self._flagged[kind].add(j)
            if unseen.any():
                cell = reading.frame[column.source].iloc[cases[unseen.argmax()]]
                self._unseen.setdefault(j, str(cell))
        for kind, columns in found.items():
            self._rows[kind] += int(any_of(columns, values.shape[1]).sum())
        return {
            f"{kind} value in {name}": rows
            for kind, columns in found.items()
            for name, rows in columns.items()
        }

    def add_outside(self, n_rows: int) -> None:
        self._rows["outside"] += n_rows

    @property
    def filter_notes(self) -> list[str]:
        rows = formatting.plural(self._rows["outside"], "row")
        note = f"{rows} outside the model's filter: scored and flagged, but not in the results."
        return [note] if self._rows["outside"] else []

    def add_classes(self, probabilities: Floats, predicted: Ints) -> None:
        """`probabilities` is classes × rows."""
        self._rows["all"] += len(predicted)
        if cut_off := self.model.cut_off:
            self._rows["passed"] += int((predicted == cut_off.position).sum())
        elif self.model.costs is not None:
            own = probabilities[predicted, np.arange(len(predicted))]
            self._rows["cheaper"] += int((probabilities.max(axis=0) > own + 2 * TIE).sum())

    def add_target(self, frame: pd.DataFrame, predicted: np.ndarray) -> None:
        schema, name = self.model.schema, self.model.schema.target.name
        if name not in frame:
            return
        known = np.isfinite(encode_column(frame[name], schema.target))
        if not known.any():
            return
        actual, predicted = frame[name][known], predicted[known]
        truth = labelled_table(actual.to_frame(), actual, Schema((), schema.target))
        self._rows["known"] += len(actual)
        if schema.is_regression:
            errors = NumberFigures.of(truth, predicted)
            self._squares += errors.rmse * errors.rmse * len(actual)
            self._errors += errors.mae * len(actual)
            return
        self._rows["right"] += int((truth.labels == predicted).sum())
        if len(truth.schema.classes) <= MAX_CLASSES:
            self.confusion = Confusion.of(truth, predicted)

    @property
    def value_notes(self) -> list[str]:
        notes = [
            f"{formatting.plural(self._rows[kind], 'row')} with {kind} values "
            f"(in {self._sources(features)}): scored, and flagged."
            for kind, features in self._flagged.items()
            if features
        ]
        if self._unseen:
            example = quoted(self._unseen[min(self._unseen)])
            notes[0] += (
                f" One is {example}. Such a row may get the answer of the node where it stops."
            )
        if self._absent:
            absent = self._sources(self._absent)
            notes.append(f"Did without {absent}, used only when another value is missing.")
        return notes

    @property
    def overruled(self) -> list[str]:
        """Why some rows did not get the likeliest class."""
        if cut_off := self.model.cut_off:
            passed, label = self._rows["passed"], self.model.schema.classes[cut_off.position]
            part = formatting.share(passed / max(self._rows["all"], 1))
            rows = formatting.plural(passed, "row")
            return [f"{rows} ({part}) reached your cut-off, and got {quoted(label)}."]
        if not self._rows["cheaper"]:
            return []
        rows = formatting.plural(self._rows["cheaper"], "row")
        return [f"{rows} got the cheapest class, by your costs, and not the likeliest."]

    @property
    def results(self) -> tuple[Result, ...]:
        schema, n, right = self.model.schema, self._rows["known"], self._rows["right"]
        if not n:
            return ()
        rows = f"{formatting.plural(n, 'row')} with a known {schema.target.name}"
        if not schema.is_regression:
            return (Result(formatting.percent(right / n), "accuracy", f"{right:,} of {rows}"),)
        rmse, mae = map(formatting.rounded, (np.sqrt(self._squares / n), self._errors / n))
        return (
            Result(rmse, "RMSE", f"on {rows}", "Root mean squared error"),
            Result(mae, "MAE", meaning="Mean absolute error"),
        )

    def _sources(self, features: set[int]) -> str:
        sources = (self.model.schema.features[j].source for j in sorted(features))
        return listed(list(dict.fromkeys(sources)), 5)


def any_of(marks: dict[str, Bools], n: int) -> Bools:
    marked = np.zeros(n, bool)
    for rows in marks.values():
        marked |= rows
    return marked
