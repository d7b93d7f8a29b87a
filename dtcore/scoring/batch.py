"""A whole file: its own cells, and for each row the prediction, its rule, and its rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtcore import formatting
from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import UNSEEN, encode, encode_column
from dtcore.data.options import ReadOptions
from dtcore.data.read import GUESS_ALL, Reading, read_like
from dtcore.data.reading.layout import column_names, name_key
from dtcore.data.schema import MAX_CLASSES, Schema
from dtcore.data.spreadsheet import to_csv
from dtcore.data.table import scoring_table
from dtcore.errors import UserError
from dtcore.evaluate.focus import NO_FOCUS, Focus
from dtcore.evaluate.headline import Result
from dtcore.evaluate.measure import NumberFigures
from dtcore.findings.segments import Segments
from dtcore.formatting import listed, quoted
from dtcore.learn.options import Costs
from dtcore.model.models import TIE, Model, trees_of
from dtcore.model.ranges import ESTIMATED
from dtcore.model.ruleset import RuleSet
from dtcore.scoring.deciding import consulted_features, deciders
from dtcore.scoring.ranking import costs_of, ranks, segment_numbers

MAX_PROBABILITIES = 100_000_000
_ROWS_PER_PART = 100_000


@dataclass(frozen=True, eq=False)
class Scored:
    """`frame` has the file's cells and then the columns `added`, and then those of `ranking`.

    `header` names them as the file does, where two may be alike. Where the file has the target,
    `results` score it and `confusion` counts actual × predicted.
    """

    frame: pd.DataFrame
    header: tuple[str, ...]
    added: tuple[str, ...]
    ranking: tuple[str, ...]
    flagged: Bools
    notes: tuple[str, ...]
    results: tuple[Result, ...]
    confusion: pd.DataFrame | None

    def csv_parts(self) -> Iterator[bytes]:
        """The download, in pieces, to bound the memory."""
        yield to_csv(self.frame.iloc[:0].set_axis(self.header, axis=1))
        skip = len(to_csv(self.frame.iloc[:0]))
        for start in range(0, len(self.frame), _ROWS_PER_PART):
            yield to_csv(self.frame.iloc[start : start + _ROWS_PER_PART])[skip:]


def score_file(
    model: Model,
    formats: Sequence[ColumnFormat],
    data: bytes,
    name: str,
    options: ReadOptions = GUESS_ALL,
    focus: Focus = NO_FOCUS,
    costs: Costs = None,
) -> Scored:
    """`formats` are those of the file that the model learned from."""
    reading = read_like(data, name, formats, options, model.schema.target.name)
    return score(model, reading, focus, costs)


def score(model: Model, reading: Reading, focus: Focus = NO_FOCUS, costs: Costs = None) -> Scored:
    """`focus` says which class to rank by, and `costs` are those of the model's settings."""
    schema = model.schema
    if len(reading.frame) * len(schema.classes) > MAX_PROBABILITIES:
        raise UserError(
            f"With {len(schema.classes):,} classes, at most "
            f"{MAX_PROBABILITIES // len(schema.classes):,} rows can be scored at once. "
            "Split the file."
        )
    # In a file of one column, an empty row is a case whose value is missing.
    spacers = reading.blank & (len(reading.columns) > 1)
    cases = np.flatnonzero(~spacers)
    frame = reading.frame.iloc[cases] if spacers.any() else reading.frame
    values = encode(frame, schema, model.used_features)
    predicted = model.predict(values)
    rules = deciders(model, values, predicted)
    flags, notes = _value_flags(model, reading, cases, values)
    flags["no branch for one of its values"] = rules.stopped & ~_any(flags, len(predicted))
    flags["shared among leaves, of which the rule is the main one"] = rules.shared
    if isinstance(model, RuleSet):
        flags["the cut-off overrules its rule"] = model.labels[rules.ends] != predicted

    position = focus.ranked_class(model)
    columns: dict[str, object] = {"prediction": predicted}
    ranking: dict[str, object] = {
        "segment": segment_numbers(Segments(model, position), values, rules.ends)
    }
    if position is None:
        (tree,) = trees_of(model)
        ranking["rank"] = ranks(predicted)
        ranking["usual_low"], ranking["usual_high"] = tree.blend(values, tree.usual).T
        notes += [ESTIMATED] if tree.ranges is None else []
    else:
        columns["prediction"] = _texts(schema.classes, predicted)
        probabilities = model.predict_proba(values).round(12).T
        columns |= zip((f"probability_{c}" for c in schema.classes), probabilities, strict=True)
        ranking["rank"] = ranks(probabilities[position])
        if (matrix := costs_of(model, costs)) is not None:
            expected = sum(own[predicted] * p for own, p in zip(matrix, probabilities, strict=True))
            ranking["expected_cost"] = np.round(expected, 12)
        notes += _overruled(model, probabilities, predicted)
        if len(schema.classes) > 2:
            notes.append(
                f"Segment and rank go by the chance of {quoted(schema.classes[position])}."
            )
    columns["rule"] = _texts(rules.texts, rules.which)
    columns["flags"] = _joined(flags, len(predicted))
    columns |= ranking
    own, _ = column_names(list(reading.headers))
    names = free_names(list(columns), own)
    notes += [
        f"The file already has a column {wanted}. It is kept, and the new one is {name}."
        for wanted, name in zip(columns, names, strict=True)
        if wanted != name
    ]
    added = pd.DataFrame(dict(zip(names, columns.values(), strict=True)))
    flagged = np.zeros(len(spacers), bool)
    flagged[cases] = _any(flags, len(predicted))
    if spacers.any():
        added = added.set_axis(cases).reindex(reading.cells.index)
    return Scored(
        pd.concat([reading.cells.set_axis(own, axis=1), added], axis=1),
        (*reading.headers, *names),
        tuple(names[: -len(ranking)]),
        tuple(names[-len(ranking) :]),
        flagged,
        (*reading.notes, *notes),
        *_against_target(model, frame, predicted),
    )


def _overruled(model: Model, probabilities: Floats, predicted: Ints) -> list[str]:
    """Why some rows did not get the likeliest class. `probabilities` is classes × rows."""
    if cut_off := model.cut_off:
        passed = predicted == cut_off.position
        rows, label = (
            formatting.counted(passed.sum(), "row"),
            model.schema.classes[cut_off.position],
        )
        part = formatting.share(passed.sum() / max(len(passed), 1))
        return [f"{rows} ({part}) reached your cut-off, and got {quoted(label)}."]
    own = probabilities[predicted, np.arange(len(predicted))]
    n_cheaper = int((probabilities.max(axis=0) > own + 2 * TIE).sum())
    if not n_cheaper or getattr(model, "costs", None) is None:
        return []
    rows = formatting.counted(n_cheaper, "row")
    return [f"{rows} got the cheapest class, by your costs, and not the likeliest."]


def _value_flags(
    model: Model, reading: Reading, cases: Ints, values: Floats
) -> tuple[dict[str, Bools], list[str]]:
    """The rows that each flag is for, and a sentence on each kind of flag."""
    found: dict[str, dict[str, Bools]] = {"unseen": {}, "missing": {}, "unreadable": {}}
    absent = {}
    for j in consulted_features(model):
        column = model.schema.features[j]
        if column.source not in reading.frame:
            absent[column.source] = j
            continue
        unreadable = np.isin(cases, reading.unparsed.get(column.source, []))
        unseen = (values[j] == UNSEEN) & (not column.is_numeric)
        kinds = unseen, np.isnan(values[j]) & ~unreadable, unreadable
        for columns, rows in zip(found.values(), kinds, strict=True):
            if rows.any():
                columns[column.source] = rows
    notes = [
        f"{formatting.counted(_any(columns, values.shape[1]).sum(), 'row')} with {kind} values "
        f"(in {listed(list(columns), 5)}): scored, and flagged."
        for kind, columns in found.items()
        if columns
    ]
    if found["unseen"]:
        name, rows_unseen = next(iter(found["unseen"].items()))
        example = quoted(str(reading.frame[name].iloc[cases[rows_unseen.argmax()]]))
        notes[0] += f" One is {example}. Such a row may get the answer of the node where it stops."
    if absent:
        notes.append(
            f"Did without {listed(list(absent), 5)}, used only when another value is missing."
        )
    flags = {
        f"{kind} value in {name}": rows
        for kind, columns in found.items()
        for name, rows in columns.items()
    }
    return flags, notes


def _any(marks: dict[str, Bools], n: int) -> Bools:
    marked = np.zeros(n, bool)
    for rows in marks.values():
        marked |= rows
    return marked


def _joined(flags: dict[str, Bools], n: int) -> pd.Series:
    parts = [
        pc.if_else(pa.array(rows), pa.scalar(f"{text}; ", pa.large_string()), "")
        for text, rows in flags.items()
        if rows.any()
    ]
    nothing = pa.scalar("", pa.large_string())
    joined = pc.binary_join_element_wise(pa.repeat(nothing, n), *parts, nothing)
    return pc.utf8_slice_codeunits(joined, 0, -2).to_pandas(types_mapper=pd.ArrowDtype)


def _texts(texts: Sequence[str], which: np.ndarray) -> pd.Categorical:
    codes, distinct = pd.factorize(np.array(texts, object))
    return pd.Categorical.from_codes(codes[which], distinct)


def free_names(wanted: list[str], own: list[str]) -> list[str]:
    """The file's columns keep their names, so that it can be scored again."""
    taken, names = {name_key(name) for name in own}, []
    for name in wanted:
        numbered = (name if n == 1 else f"{name}_{n}" for n in count(1))
        names.append(next(n for n in numbered if name_key(n) not in taken and n not in names))
    return names


def _against_target(
    model: Model, frame: pd.DataFrame, predicted: np.ndarray
) -> tuple[tuple[Result, ...], pd.DataFrame | None]:
    schema, name = model.schema, model.schema.target.name
    if name not in frame:
        return (), None
    known = np.isfinite(encode_column(frame[name], schema.target))
    if not known.any():
        return (), None
    actual, predicted = frame[name][known], predicted[known]
    rows = f"{formatting.counted(len(actual), 'row')} with a known {name}"
    truth = scoring_table(actual.to_frame(), actual, Schema((), schema.target))
    if schema.is_regression:
        errors = NumberFigures.of(truth, predicted)
        return (
            Result(
                formatting.rounded(errors.rmse), "RMSE", f"on {rows}", "Root mean squared error"
            ),
            Result(formatting.rounded(errors.mae), "MAE", meaning="Mean absolute error"),
        ), None
    classes, labels = truth.schema.classes, truth.labels
    right = int((labels == predicted).sum())
    accuracy = Result(formatting.percent(right / len(labels)), "accuracy", f"{right:,} of {rows}")
    width = len(schema.classes)
    if len(classes) > MAX_CLASSES:
        return (accuracy,), None
    counts = np.bincount(labels * width + predicted, minlength=len(classes) * width)
    return (accuracy,), pd.DataFrame(counts.reshape(-1, width), classes, schema.classes)
