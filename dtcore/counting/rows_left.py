"""The rows of a source that a model was not grown on: which they are, and how they are read."""

from collections.abc import Collection, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from dtcore.arrays import Floats
from dtcore.counting.stand_ins import NotCounted
from dtcore.data.drawn import LEARNED_PART
from dtcore.data.encoding import describe_column, encode_column
from dtcore.data.holdout import Dataset
from dtcore.data.question import Question
from dtcore.data.read import Reading
from dtcore.data.roles import Roles, Rows, labelled_rows, moment
from dtcore.data.schema import Column
from dtcore.data.sources.drawing import Drawing
from dtcore.data.sources.engine import Engine
from dtcore.export.sql.expressions import either
from dtcore.export.sql.live import LiveCells
from dtcore.export.sql.steps import Steps
from dtcore.model.models import Model
from dtcore.model.split import Condition


@dataclass(frozen=True, eq=False)
class RowsLeft:
    engine: Engine
    reading: Reading
    question: Question
    dataset: Dataset

    def cells(self, model: Model) -> LiveCells:
        """For a new query, in which the engine's columns go by their aliases."""
        engine = self.engine
        stored = {n: replace(column, cell=engine.alias(n)) for n, column in engine.columns.items()}
        return LiveCells(Steps(engine.syntax, engine.rows(keyed=True)), model, engine, stored)

    def batches(self, sql: str, doing: str) -> Generator[pa.Table, None, None]:
        """The same statement checks that the sample's rows are still the ones that it skips."""
        assert self.reading.drawn is not None
        checked = f"SELECT *, {self.drawing.checksum} AS checksum FROM ({sql}) AS found"
        with closing(self.engine.batches(checked, doing)) as batches:
            for batch in batches:
                if batch["checksum"][0].as_py() != self.reading.drawn.checksum:
                    raise NotCounted("The table has changed since its sample was drawn.")
                yield batch

    @cached_property
    def drawing(self) -> Drawing:
        assert self.reading.drawn is not None
        return Drawing(self.engine, self.reading.drawn.draw)

    @cached_property
    def is_late(self) -> Condition | None:
        """What a row must be, where the latest are tested."""
        question, test = self.question, self.dataset.test
        if question.holdout.kind != "latest" or question.time is None:
            return None
        assert test is not None
        assert test.times is not None
        column, since = self.column(question.time), question.holdout.since
        series = self.reading.frame[question.time]
        start = float(test.times.min()) if since is None else moment(series, since)
        if column.is_numeric:
            return Condition(0, column, low=float(np.nextafter(start, -np.inf)))
        return Condition(0, column, levels=frozenset(range(int(start), len(column.levels))))

    @property
    def is_weighed_back(self) -> bool:
        """Only a split by single rows takes more of a rare class away from the test rows."""
        draw = self.drawing.draw
        return bool(draw.rare) and not draw.together and self.is_late is None

    def where(self, cells: LiveCells) -> str:
        """It passes every test row and, of the others, only those whose time is in doubt."""
        tests, late = [], self.is_late
        if late is None or self.drawing.draw.together:
            tests.append(f"NOT ({self.drawing.learns})")
        if late is not None:
            is_late = cells.test(late)
            tests.append(either([is_late, cells.doubts.get(late.column.source, "FALSE")]))
        return " AND ".join(tests)

    def column(self, name: str) -> Column:
        form = next(form for form in self.reading.formats if form.name == name)
        return describe_column(self.reading.frame[name], form)

    def needed(self, features: Collection[int]) -> list[str]:
        """The source's columns that these features, the target and the roles are read from."""
        question, schema = self.question, self.dataset.train.schema
        roles = question.target, question.count, question.weight, self.is_late and question.time
        names = [*(schema.features[j].source for j in features), *filter(None, roles)]
        return list(dict.fromkeys(map(str, names)))

    def among(self, frame: pd.DataFrame) -> Rows:
        """Those of the fetched rows that are test rows."""
        question = self.question
        roles = Roles(count=question.count, weight=question.weight)
        rows = labelled_rows(frame, question.target, roles)[0]
        if (late := self.is_late) is None:
            return rows
        times = encode_column(rows[late.column.name], late.column)
        return rows.take(np.flatnonzero(late.holds(times[None])))

    def weights(self, own: Floats | None, chances: Floats) -> Floats | None:
        if not self.is_weighed_back:
            return own
        return (1 if own is None else own) / (1 - LEARNED_PART * chances)
