"""A whole file: its own cells, and for each row the prediction, its rule, and its rank."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import encode
from dtcore.data.options import ReadOptions
from dtcore.data.read import GUESS_ALL, Reading, read_like
from dtcore.data.reading.layout import column_names, name_key
from dtcore.data.spreadsheet import to_csv
from dtcore.errors import UserError
from dtcore.formatting import free_name, quoted
from dtcore.learn.options import Costs
from dtcore.model.models import Model
from dtcore.model.ranges import ESTIMATED
from dtcore.model.trimming import unlabelled
from dtcore.predict.deciding import costs_of, deciders, ranks, segment_numbers
from dtcore.predict.tally import Tally, any_of
from dtcore.results.focus import NO_FOCUS, Focus
from dtcore.results.headline import Result
from dtcore.results.metrics import Confusion
from dtcore.results.segments import Segments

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
    confusion: Confusion | None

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
    return score(model, read_to_score(model, formats, data, name, options), focus, costs)


def read_to_score(
    model: Model, formats: Sequence[ColumnFormat], data: bytes, name: str, options: ReadOptions
) -> Reading:
    return read_like(
        data, name, formats, options, model.schema.target.name, known=categories(model)
    )


def categories(model: Model) -> list[str]:
    """Those that it asks about or answers, none of which is the label of a total."""
    asked = (*(model.schema.features[j] for j in model.used_features), model.schema.target)
    return [level for column in asked for level in column.levels]


def score(
    model: Model,
    reading: Reading,
    focus: Focus = NO_FOCUS,
    costs: Costs = None,
    tally: Tally | None = None,
    rank: Callable[[Floats], pd.arrays.IntegerArray] = ranks,
) -> Scored:
    """`focus` says which class to rank by, and `costs` are those of the model's settings.

    For one part of a table, `tally` has the parts before it, and `rank` knows them all.
    """
    schema, tally = model.schema, tally or Tally(model)
    if len(reading.frame) * len(schema.classes) > MAX_PROBABILITIES:
        raise UserError(
            f"With {len(schema.classes):,} classes, at most "
            f"{MAX_PROBABILITIES // len(schema.classes):,} rows can be scored at once. "
            "Split the file."
        )
    cases, frame, values = cases_of(model, reading)
    predicted = model.predict(values)
    rules = deciders(unlabelled(model), values, predicted)
    flags, notes = tally.value_flags(reading, cases, values), tally.value_notes
    flags["no branch for one of its values"] = rules.stopped & ~any_of(flags, len(predicted))
    flags["shared among leaves, of which the rule is the main one"] = rules.shared
    if reading.outside is not None:
        flags["outside the filter that the model learned within"] = reading.outside[cases]
        tally.add_outside(int(reading.outside[cases].sum()))
    notes += tally.filter_notes
    if model.rule_set:
        flags["the cut-off overrules its rule"] = model.rule_set.labels[rules.ends] != predicted

    position = focus.ranked_class(model)
    columns: dict[str, object] = {"prediction": predicted}
    ranking: dict[str, object] = {
        "segment": segment_numbers(Segments(model, position), values, rules.ends)
    }
    if position is None:
        (tree,) = model.trees
        ranking["rank"] = rank(predicted)
        ranking["usual_low"], ranking["usual_high"] = tree.blend(values, tree.usual).T
        notes += [ESTIMATED] if tree.ranges is None else []
    else:
        columns["prediction"] = _texts(schema.classes, predicted)
        probabilities = model.predict_proba(values).round(12).T
        columns |= zip((f"probability_{c}" for c in schema.classes), probabilities, strict=True)
        ranking["rank"] = rank(probabilities[position])
        if (matrix := costs_of(model, costs)) is not None:
            expected = sum(own[predicted] * p for own, p in zip(matrix, probabilities, strict=True))
            ranking["expected_cost"] = np.round(expected, 12)
        tally.add_classes(probabilities, predicted)
        notes += tally.overruled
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
    flagged = np.zeros(len(reading.frame), bool)
    flagged[cases] = any_of(flags, len(predicted))
    inside = slice(None) if reading.outside is None else ~reading.outside[cases]
    tally.add_target(frame[inside], predicted[inside])
    if len(cases) < len(flagged):
        added = added.set_axis(cases).reindex(reading.cells.index)
        whys = pd.Series(reading.lines).map({row.line: row.why for row in reading.skipped}).dropna()
        flagged[whys.index] = True
        if len(whys):
            added.loc[whys.index, names[list(columns).index("flags")]] = "not scored: " + whys
    return Scored(
        pd.concat([reading.cells.set_axis(own, axis=1), added], axis=1),
        (*reading.headers, *names),
        tuple(names[: -len(ranking)]),
        tuple(names[-len(ranking) :]),
        flagged,
        (*reading.notes, *notes),
        tally.results,
        tally.confusion,
    )


def merits_of(model: Model, reading: Reading, focus: Focus) -> Floats:
    """What `score` ranks the rows by."""
    values, position = cases_of(model, reading)[2], focus.ranked_class(model)
    if position is None:
        return model.predict(values)
    return model.predict_proba(values)[:, position].round(12)


def cases_of(model: Model, reading: Reading) -> tuple[Ints, pd.DataFrame, Floats]:
    # In a file of one column, or of tick boxes alone, an empty row is a case.
    may_be_cases = len(reading.columns) == 1 or all(form.tick_box for form in reading.formats)
    spacers = reading.blank & (not may_be_cases)
    cases = np.flatnonzero(~spacers)
    frame = reading.frame.iloc[cases] if spacers.any() else reading.frame
    return cases, frame, encode(frame, model.schema, model.used_features)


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
    taken, names = {name_key(name) for name in own}, list[str]()
    for name in wanted:
        names.append(free_name(name, lambda name: name_key(name) in taken or name in names))
    return names
