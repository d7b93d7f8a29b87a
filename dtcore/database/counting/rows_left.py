"""The rows of a source that a model was not grown on: which they are, and how they are read."""

from collections.abc import Collection, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from dtcore.arrays import Floats
from dtcore.data.encoding import describe_column, encode_column
from dtcore.data.holdout import Dataset
from dtcore.data.question import Question
from dtcore.data.read import Reading
from dtcore.data.roles import Roles, Rows, labelled_rows, moment
from dtcore.data.sampling import LEARNED_PART
from dtcore.data.schema import Column
from dtcore.database.connection import Connection
from dtcore.database.counting.stand_ins import NotCounted
from dtcore.database.live import LiveCells
from dtcore.database.sampling_query import SamplingQuery
from dtcore.export.sql.expressions import either
from dtcore.export.sql.steps import Steps
from dtcore.model.models import Model
from dtcore.model.split import Condition


@dataclass(frozen=True, eq=False)
class RowsLeft:
    database: Connection
    reading: Reading
    question: Question
    dataset: Dataset

    def cells(self, model: Model) -> LiveCells:
        """For a new query, in which the engine's columns go by their aliases."""
        database = self.database
        stored = {
            n: replace(column, cell=database.alias(n)) for n, column in database.columns.items()
        }
        return LiveCells(Steps(database.syntax, database.rows(keyed=True)), model, database, stored)

    def batches(self, sql: str, doing: str) -> Generator[pa.Table, None, None]:
        """The same statement checks that the sample's rows are still the ones that it skips."""
        assert self.reading.sampled is not None
        checked = f"SELECT *, {self.sampling.checksum} AS checksum FROM ({sql}) AS found"
        with closing(self.database.batches(checked, doing)) as batches:
            for batch in batches:
                if batch["checksum"][0].as_py() != self.reading.sampled.checksum:
                    raise NotCounted("The table has changed since its sample was drawn.")
                yield batch

    @cached_property
    def sampling(self) -> SamplingQuery:
        assert self.reading.sampled is not None
        return SamplingQuery(self.database, self.reading.sampled.plan)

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
        plan = self.sampling.plan
        return bool(plan.rare) and not plan.together and self.is_late is None

    def where(self, cells: LiveCells) -> str:
        """It passes every test row and, of the others, only those whose time is in doubt."""
        tests, late = [], self.is_late
        if late is None or self.sampling.plan.together:
            tests.append(f"NOT ({self.sampling.learns})")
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
