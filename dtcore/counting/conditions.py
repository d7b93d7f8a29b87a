"""A model's conditions on a source's stored cells.

Each is true only where the reader would agree. A cell that SQL cannot be sure of, such as a
spelling that the sample lacks, meets none of them, and its row is left for the reader.
"""

import math
import sys
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from dtcore.arrays import Floats
from dtcore.data.encoding import encode_column
from dtcore.data.read import Reading
from dtcore.data.reading.values import of_codes
from dtcore.data.schema import Column
from dtcore.data.sources.engine import Engine, column_of
from dtcore.data.sources.reading import frame_like
from dtcore.export import routing
from dtcore.model.models import Node
from dtcore.model.split import Condition, Split

_USUAL_MOMENTS = ("1800-01-01 00:00:00", "2200-01-01 00:00:00")


class Conditions:
    """Ask for all the SQL first, and then for the `rows` that it is about."""

    def __init__(self, engine: Engine, reading: Reading) -> None:
        assert reading.drawn is not None
        self.engine, self._known, self._formats = engine, reading.drawn.known, reading.formats
        self._with_blanks = {column.name for column in reading.columns if column.missing}
        self._aliases: dict[str, str] = {}
        self._values: dict[str, Floats] = {}

    def rows(self) -> str:
        added = "".join(f", {sql} AS {alias}" for sql, alias in self._aliases.items())
        return f"(SELECT *{added} FROM {self.engine.rows(keyed=True)}) AS valued"

    def sql(self, condition: Condition) -> str:
        column, engine = condition.column, self.engine
        ways = [f"{engine.alias(column.source)} IS NULL"] * condition.missing
        value, listed = self.value(column), self._known_values(column)
        chosen = replace(condition, feature=0).holds(listed[None])
        if value is not None:
            chosen &= np.isnan(listed)
            if condition.levels is None:
                ways.append(self._between(value, condition))
            elif condition.levels:
                numbers = ", ".join(str(level + 1) for level in sorted(condition.levels))
                ways.append(f"{value} IN ({numbers})")
        if chosen.any():
            known = self._known[column.source]
            ways.append(engine.among(column.source, [known[i] for i in np.flatnonzero(chosen)]))
        return f"({' OR '.join(ways) or 'FALSE'})"

    def branch(self, node: Node, outcomes: Iterable[str]) -> str:
        """The outcome of the branch that takes the whole row, and otherwise NULL.

        Where the sample has no blank, the table has few, and they are not worth a longer query.
        """
        assert node.split is not None
        question, results = node.split.question, list(outcomes)
        tests: list[list[str]] = [[] for _ in results]
        passed = None  # every value up to it has an earlier branch
        for condition, k in routing.ways(question):
            if condition.levels is None and condition.low == passed:
                condition, passed = replace(condition, low=None), condition.high
            tests[k].append(self.sql(condition))
        if question.column.source in self._with_blanks and (instead := self._instead(node.split)):
            is_missing = self.sql(routing.is_missing(question))
            for k, own in enumerate(tests):
                own.append(f"({is_missing} AND {instead} = {k})")
        pairs = zip(tests, results, strict=True)
        return _case(f"WHEN {' OR '.join(own) or 'FALSE'} THEN {result}" for own, result in pairs)

    def _instead(self, split: Split) -> str:
        """The branch of a row that lacks the value: by a surrogate, or the one that takes all."""
        if split.question.missing_branch >= 0:
            return ""
        cases = []
        for surrogate in split.surrogates:
            cases += [f"WHEN {self.sql(way)} THEN {k}" for way, k in routing.ways(surrogate)]
            cases.append(f"WHEN {self.sql(routing.is_missing(surrogate))} IS NOT TRUE THEN -1")
        if (last := routing.only_share(split)) is not None:
            cases.append(f"WHEN TRUE THEN {last}")
        return _case(cases) if cases else ""

    def value(self, column: Column) -> str | None:
        """A number, a moment or a part of one, or NULL. None where only listed values will do."""
        engine, form = self.engine, column.format
        stored, cell = engine.columns[column.source], engine.alias(column.source)
        is_text = stored.type in (pa.string(), pa.null())
        if not (column.is_numeric or column.part) or (is_text and form.decimal == ","):
            return None
        if form.kind == "numeric" and (number := engine.number(stored, cell)):
            if codes := ", ".join(map(engine.syntax.number, of_codes(form).tolist())):
                number = f"CASE WHEN {number} NOT IN ({codes}) THEN {number} END"
            return None if codes and form.single else self._alias(number)
        if form.kind == "date" and not form.missing and (moment := engine.moment(stored, cell)):
            first, last = map(engine.moment_at, _USUAL_MOMENTS)
            moment = f"CASE WHEN {moment} BETWEEN {first} AND {last} THEN {moment} END"
            return self._alias(
                engine.syntax.parts[column.part].format(moment) if column.part else moment
            )
        return None

    def limit(self, column: Column, threshold: float) -> str:
        """What a `value` is at most, where the reader's is at most the threshold."""
        if not column.is_date:
            return self.engine.syntax.number(routing.cut(column.format, threshold))
        about = math.floor(threshold * 1e6)
        micros = max(m for m in range(about - 4, about + 5) if m / 1e6 <= threshold)
        return self.engine.moment_at(str(np.datetime64(micros, "us")).replace("T", " "))

    def at_most(self, column: Column) -> str:
        """Above it lies only infinity and, in these engines, NaN."""
        if column.is_date:
            return self.engine.moment_at(_USUAL_MOMENTS[1])
        return self.engine.syntax.number(sys.float_info.max / 2)

    def _between(self, value: str, condition: Condition) -> str:
        column, low, high = condition.column, condition.low, condition.high
        upper = f"{value} <= {self.at_most(column) if high is None else self.limit(column, high)}"
        return upper if low is None else f"{value} > {self.limit(column, low)} AND {upper}"

    def _known_values(self, column: Column) -> Floats:
        """What the reader makes of each of the stored values that the sample has."""
        if column.name not in self._values:
            found = np.empty(0)
            if known := self._known.get(column.source):
                kind = self.engine.columns[column.source].type
                cells = pa.array(known, kind) if kind == pa.float32() else column_of(known)
                frame = frame_like(pa.table({column.source: cells}), self._formats)
                found = encode_column(frame[column.source], column)
            self._values[column.name] = found
        return self._values[column.name]

    def _alias(self, sql: str) -> str:
        return self._aliases.setdefault(sql, f"v{len(self._aliases)}")


def _case(cases: Iterable[str]) -> str:
    return f"CASE {' '.join(cases)} END"
