"""Scoring inside a database, where its columns' types and their values can be looked at.

SQL reads stored numbers and dates. Of any other column, the product's own reader reads each
distinct cell, and the query lists those cells that SQL alone would send down another branch.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
from pyarrow import types

from dtcore.arrays import Floats
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import UNSEEN, encode, encode_column
from dtcore.data.options import ReadOptions
from dtcore.data.reading.values import of_codes
from dtcore.data.schema import Column
from dtcore.data.sources.engine import Engine, Stored
from dtcore.errors import UserError
from dtcore.export import routing
from dtcore.export.sql_columns import CellValues, TypedValues, cuts_of
from dtcore.export.sql_dialect import LONG_QUERY, results
from dtcore.export.sql_steps import Steps, answers
from dtcore.export.sql_terms import Outcome, among, case, either, laid_out
from dtcore.model.models import Model
from dtcore.scoring.stream import PartReader

MOST_LISTED_CELLS = 100_000
_MATCHES = {"duckdb": "REGEXP_MATCHES({0}, {1})", "postgres": "{0} ~ {1}", "spark": "{0} RLIKE {1}"}
_CLOCK = r":[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?"
_DAY = r"((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_CASTABLE = {
    "numeric": r"^-?[0-9]{1,30}([.][0-9]{1,30})?([eE][-+]?[0-9]{1,2})?$",
    "date": rf"^[12][0-9]{{3}}-{_DAY}([ T]([01][0-9]|2[0-3]){_CLOCK}(Z|[+]00(:00)?)?)?$",
    "time": rf"^[0-9]{{1,4}}{_CLOCK}$",
}
"""Text on which no database's CAST fails."""
_Listed = dict[int, dict[str, set[str]]]
"""For each feature, the keys of the cells that get each code, where SQL alone gives another."""


def score_into(
    engine: Engine, name: str, model: Model, formats: Sequence[ColumnFormat], options: ReadOptions
) -> list[str]:
    """Creates the table, and gives the names of the columns that it adds to the source's."""
    dialect, own_names = engine.syntax, [column.own_name for column in engine.stored]
    blank = pa.table({column.own_name: [""] for column in engine.columns.values()})
    matched = PartReader(engine, formats, options).read(blank).frame
    encode(matched, model.schema, model.used_features)  # it names what the table lacks
    stored = dict(zip(matched.columns, engine.columns.values(), strict=True))
    sources: dict[str, dict[int, Column]] = defaultdict(dict)
    for j, column in routing.asked_columns(model).items():
        codes = (*column.format.missing, *options.column(column.source).missing)
        sources[column.source][j] = replace(column, format=replace(column.format, missing=codes))
    values = _StoredValues(engine, model)
    for source, columns in sources.items():
        chosen = replace(options, columns=(options.column(source),))
        reader = PartReader(engine, formats, chosen)
        values.add(stored.get(source), columns, reader)
    steps = Steps(dialect, engine.relation, own_names)
    values.name(steps)
    added = results(model, steps, *answers(model, values, steps, with_chances=True))
    query = steps.query(added, list(map(dialect.name, own_names)))
    if dialect.key == "spark" and len(query) > LONG_QUERY:
        engine.whole(dialect.uncompiled)
    engine.create(name, query)
    return list(added)


class _StoredValues(TypedValues):
    """A value is a stored one or else a code: a level's position, or how many cuts lie below."""

    def __init__(self, engine: Engine, model: Model) -> None:
        super().__init__(engine.syntax, {})
        self.engine, self.model = engine, model
        self._guesses: dict[int, Outcome] = {}
        self._cuts: dict[int, list[float]] = {}
        self._keys: dict[int, str] = {}
        self._listed: _Listed = {}
        self._singles: set[int] = set()

    def add(self, stored: Stored | None, columns: dict[int, Column], reader: PartReader) -> None:
        """The features that are read from one column, which may be absent."""
        first = next(iter(columns.values()))
        if stored is None:
            self._guesses |= {j: self._nothing(j, column) for j, column in columns.items()}
            return
        is_number = first.format.kind == "numeric" and first.is_numeric
        number = self.engine.number(stored, stored.cell) if is_number else None
        is_mixed = types.is_null(stored.type)
        if number and not (is_mixed and self._has_text(stored)):
            self._guesses |= {j: self._number(j, first, stored, number) for j in columns}
            return
        is_moment = types.is_date(stored.type) or types.is_timestamp(stored.type)
        self._guesses |= self._read_by_sql(stored, columns, is_moment)
        self._cuts |= {j: cuts_of(self.model, j) for j, c in columns.items() if c.is_numeric}
        self._keys |= dict.fromkeys(columns, self._key(stored))
        if not (is_moment and first.format.kind == "date"):
            self._listed |= self._exceptions(stored, columns, reader)

    def name(self, steps: Steps) -> None:
        features = self.model.schema.features
        guesses = steps.add((features[j].name, sql) for j, sql in self._guesses.items())
        named = dict(zip(self._guesses, guesses, strict=True))
        codes = steps.add((f"{features[j].name} code", self._code(j, named[j])) for j in self._keys)
        self.names = named | dict(zip(self._keys, codes, strict=True))

    def level(self, column: Column, level: int) -> str:
        return str(level)

    def bound(self, feature: int, column: Column, cut: float) -> str:
        if feature in self._cuts:
            return str(bisect_left(self._cuts[feature], cut))
        form = replace(column.format, single=column.format.single or feature in self._singles)
        return self.dialect.number(routing.cut(form, cut))

    def _nothing(self, feature: int, column: Column) -> str:
        self._cuts |= {feature: cuts_of(self.model, feature)} if column.is_numeric else {}
        return "CAST(NULL AS INTEGER)"

    def _has_text(self, stored: Stored) -> bool:
        test = f"TYPEOF({stored.cell}) IN ('text', 'blob')"
        return bool(self.engine.whole(f"SELECT 1 FROM {self.engine.relation} WHERE {test} LIMIT 1"))

    def _number(self, feature: int, column: Column, stored: Stored, number: str) -> Outcome:
        if types.is_float32(stored.type):
            self._singles.add(feature)
        elif types.is_decimal(stored.type):  # a long one's own cast can miss the nearest double
            number = self.dialect.shortest.format(stored.cell)
        number = number if types.is_null(stored.type) else self.dialect.known.format(number)
        bound = partial(self.bound, feature, column)
        coded = [
            f"{number} > {bound(math.nextafter(code, -math.inf))} AND {number} <= {bound(code)}"
            for code in filter(math.isfinite, of_codes(column.format).tolist())
        ]
        return case([(either(coded), "NULL")] if coded else [], number)

    def _read_by_sql(
        self, stored: Stored, columns: dict[int, Column], is_moment: bool
    ) -> dict[int, Outcome]:
        """As far as it can without failing."""
        dialect, first, cell = self.dialect, next(iter(columns.values())), stored.cell
        if not (first.is_numeric or first.part):
            unseen = len(first.levels) - 1 if first.catch_all else int(UNSEEN)
            return dict.fromkeys(columns, case([(f"{cell} IS NULL", "NULL")], str(unseen)))
        kind = first.format.kind
        if is_moment and dialect.key in ("postgres", "duckdb"):
            cell = f"CASE WHEN isfinite({cell}) THEN {cell} END"
        if (
            first.part != "answer"
            and dialect.key in _MATCHES
            and not (is_moment and kind == "date")
        ):
            text = f"({dialect.text.format(f'({cell})')})"
            fits = _MATCHES[dialect.key].format(text, dialect.string(_CASTABLE[kind]))
            cell = f"CASE WHEN {fits} THEN {text} END"
            cell = f"CAST({cell} AS {self.engine.double})" if kind == "numeric" else cell
        cells = CellValues(dialect, self.model, columns, lambda _: f"({cell})")
        return {j: cells.value(j) for j in columns}

    def _key(self, stored: Stored) -> str:
        """Text that tells a cell from all others."""
        if types.is_null(stored.type):
            cell = stored.cell
            return f"IIF(TYPEOF({cell}) = 'text', HEX({cell}), QUOTE({cell}) || '.')"
        return self.dialect.exact.format(self.dialect.text.format(f"({stored.cell})"))

    def _code(self, feature: int, guess: str) -> Outcome:
        column, key = self.model.schema.features[feature], self._keys[feature]
        listed = sorted(self._listed.get(feature, {}).items())
        ways = [(among(key, [*map(self.string, sorted(keys))]), code) for code, keys in listed]
        if not column.is_numeric:
            return case(ways, f"{guess} - 1" if column.part in ("weekday", "month") else guess)
        bounds = (super(_StoredValues, self).bound(feature, column, c) for c in self._cuts[feature])
        ways += [(f"{guess} <= {bound}", str(slot)) for slot, bound in enumerate(bounds)]
        return case([*ways, (f"{guess} IS NOT NULL", str(len(self._cuts[feature])))], "NULL")

    def _exceptions(
        self, stored: Stored, columns: dict[int, Column], reader: PartReader
    ) -> _Listed:
        first, work = next(iter(columns.values())), partial(self._compare, stored, columns)
        source, form = first.source, first.format
        reader, listed = reader.settled(work, {source})
        # In a file, the other columns would settle what neither this one nor the model does.
        is_open = (form.decimal if form.kind == "numeric" else form.day_first) is None
        for way in reader.seen[source] if is_open else ():
            contrary = reader.assuming([source], way not in (",", True))
            if work(contrary) != listed and way not in contrary.seen[source]:
                raise reader.doubt(source)
        return listed

    def _compare(self, stored: Stored, columns: dict[int, Column], reader: PartReader) -> _Listed:
        source, key = next(iter(columns.values())).source, self._key(stored)
        guesses = "".join(f", {self._guesses[j]} AS g{j}" for j in columns)
        codes = ", ".join(f"{self._code(j, f'g{j}')} AS c{j}" for j in columns)
        distinct = f"SELECT DISTINCT {stored.cell} AS cell, {key} AS k{guesses}"
        distinct += f" FROM {self.engine.relation} WHERE {stored.cell} IS NOT NULL"
        listed: _Listed = {j: defaultdict(set) for j in columns}
        query = laid_out(f"SELECT cell, k, {codes} FROM ({distinct}) AS cells")
        for rows in self.engine.batches(query, f"Looking at {source}"):
            cells = reader.read(rows.select(["cell"]).rename_columns([source])).frame[source]
            for j, column in columns.items():
                right = self._codes_of(j, encode_column(cells, column))
                found = rows[f"c{j}"].cast(pa.float64()).to_numpy()
                wrong = (right != found) & ~(np.isnan(right) & np.isnan(found))
                for text, code in zip(
                    rows["k"].filter(wrong).to_pylist(), right[wrong], strict=True
                ):
                    listed[j]["NULL" if np.isnan(code) else str(int(code))].add(text)
                if sum(map(len, listed[j].values())) > MOST_LISTED_CELLS:
                    raise UserError(
                        f"{source} has over {MOST_LISTED_CELLS:,} values that {self.engine.title} "
                        "cannot read as they are written. Store them as numbers or dates, or "
                        "score the table with --output."
                    )
        return listed

    def _codes_of(self, feature: int, values: Floats) -> Floats:
        if feature not in self._cuts:
            return values
        return np.where(np.isnan(values), np.nan, np.searchsorted(self._cuts[feature], values))
