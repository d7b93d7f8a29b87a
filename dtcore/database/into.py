"""Scoring inside a database.

The reader first reads each distinct text of the table. The query then lists the cells that SQL
alone would be in doubt of, or would read as another number.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from dtcore.arrays import Floats
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import encode, encode_column
from dtcore.data.options import ReadOptions
from dtcore.data.schema import Column
from dtcore.database.connection import Connection, Stored
from dtcore.database.live import LiveCells
from dtcore.database.stream import PartReader
from dtcore.errors import UserError
from dtcore.export.sql.expressions import among, case
from dtcore.export.sql.query import results
from dtcore.export.sql.steps import Steps
from dtcore.model import routing
from dtcore.model.models import Model
from dtcore.model.trimming import with_schema

MOST_LISTED_CELLS = 100_000
_Listed = dict[str, dict[str, set[str]]]
"""For each column of the model, the texts of the cells that get each value."""


def score_into(
    database: Connection,
    name: str,
    model: Model,
    formats: Sequence[ColumnFormat],
    options: ReadOptions,
) -> list[str]:
    """Creates the table, and gives the names of the columns that it adds to the source's."""
    dialect, own_names = database.syntax, [column.own_name for column in database.stored]
    blank = pa.table({name: [""] for name in database.columns})
    matched = PartReader(database, formats, options).read(database.grid(blank)).frame
    encode(matched, model.schema, model.used_features)  # it names what the table lacks
    stored = dict(zip(matched.columns, database.columns.values(), strict=False))  # less formulas
    model = _with_codes(model, options)
    cells = _ListingCells(Steps(dialect, database.relation, own_names), model, database, stored)
    sources: dict[str, list[Column]] = defaultdict(list)
    for column in routing.asked_inputs(model):
        sources[column.source].append(column)
    for source in sources.keys() & stored.keys():
        chosen = replace(options, columns=(options.column(source),))
        cells.list_exceptions(sources[source], PartReader(database, formats, chosen))
    added = results(cells, probabilities=True)
    query = cells.steps.query(added, list(map(dialect.name, own_names)))
    database.create(name, query)
    return list(added)


def _with_codes(model: Model, options: ReadOptions) -> Model:
    features = []
    for column in model.schema.features:
        codes = (*column.format.missing, *options.column(column.source).missing)
        features.append(replace(column, format=replace(column.format, missing=codes)))
    return with_schema(model, replace(model.schema, features=tuple(features)))


class _ListingCells(LiveCells):
    def __init__(
        self, steps: Steps, model: Model, database: Connection, stored: dict[str, Stored]
    ) -> None:
        super().__init__(steps, model, database, stored)
        self._listed: _Listed = {}

    def list_exceptions(self, columns: list[Column], reader: PartReader) -> None:
        """`columns` are read from one of the table's."""
        source, form, work = columns[0].source, columns[0].format, partial(self._compare, columns)
        reader, listed = reader.settled(work, {source})
        # In a file, the other columns would settle what neither this one nor the model does.
        is_open = (form.decimal if form.kind == "numeric" else form.day_first) is None
        for way in reader.seen[source] if is_open else ():
            contrary = reader.assuming([source], way not in (",", True))
            if work(contrary) != listed and way not in contrary.seen[source]:
                raise reader.doubt(source)
        self._listed |= listed

    def _read(self, column: Column) -> str:
        value, text = super()._read(column), self._text(column)
        listed = sorted(self._listed.get(column.name, {}).items())
        ways = [(among(text, [*map(self.string, sorted(texts))]), then) for then, texts in listed]
        return self._named(f"{column.name} listed", case(ways, value)) if ways else value

    def _text(self, column: Column) -> str:
        cell = self.cell(column)
        return (
            f"({cell} || '')"
            if self.dialect.key == "sqlite"
            else self.dialect.text.format(cell=cell)
        )

    def _compare(self, columns: list[Column], reader: PartReader) -> _Listed:
        first, steps = columns[0], Steps(self.dialect, self.database.relation)
        cells, source = LiveCells(steps, self.model, self.database, self.stored), first.source
        value = cells.value(first)
        listed: _Listed = {column.name: defaultdict(set) for column in columns}
        if not cells.doubts:
            return {}
        asked = {"cell": self.cell(first), "text": self._text(first)}
        asked["doubt"] = f"CASE WHEN {cells.doubt} THEN 1 ELSE 0 END"
        is_number = first.is_numeric and first.format.kind == "numeric"
        asked["number"] = value if is_number else "0"
        test = (
            f"NOT {self.dialect.is_number.format(cell=asked['cell'])}" if is_number else cells.doubt
        )
        query = f"SELECT DISTINCT * FROM ({steps.query(asked, [], f'WHERE {test}')}) AS cells"
        for rows in self.database.batches(query, f"Looking at {source}"):
            texts = rows.select(["cell"]).rename_columns([self.stored[source].name])
            series = reader.read(self.database.grid(texts)).frame[source]
            for column in columns:
                right = self._rounded_up(column, encode_column(series, column))
                wrong = rows["doubt"].to_numpy() == 1
                if is_number:
                    found = self._rounded_up(column, rows["number"].cast(pa.float64()).to_numpy())
                    wrong = ~np.isclose(right, found, 0, 0, equal_nan=True)
                for text, own in zip(
                    rows["text"].filter(wrong).to_pylist(), right[wrong], strict=True
                ):
                    listed[column.name][self._literal(column, float(own))].add(text)
                if sum(map(len, listed[column.name].values())) > MOST_LISTED_CELLS:
                    raise UserError(
                        f"{source} has over {MOST_LISTED_CELLS:,} values that "
                        f"{self.database.title} "
                        "cannot read as they are written. Store them as numbers or dates, or "
                        "score the table with --output."
                    )
        return listed

    def _rounded_up(self, column: Column, values: Floats) -> Floats:
        """To the next threshold, so that the cells that go one way share a value."""
        if not column.is_numeric:
            return values
        cuts = routing.cuts_of(self.model, column)
        ends = np.array([*cuts, cuts[-1] + abs(cuts[-1]) / 100 + 1 if cuts else 0])
        return np.where(np.isnan(values), np.nan, ends[np.searchsorted(cuts, values)])

    def _literal(self, column: Column, value: float) -> str:
        if np.isnan(value):
            return "NULL"
        return self.bound(column, value) if column.is_numeric else self.level(column, int(value))
