"""A sample as SQL. Each row, and each group, has a hash that is the same in every query."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from dtcore.arrays import Floats
from dtcore.data.sampling import LEARNED_PART, SamplingPlan
from dtcore.database.connection import Connection

_HASHES = 1 << 40


@dataclass(frozen=True)
class SamplingQuery:
    """Its expressions are about the engine's `rows`, with their keys."""

    database: Connection
    plan: SamplingPlan

    @property
    def query(self) -> str:
        """The drawn rows in the table's order, and then their `learns`, `chance` and `mark`."""
        database = self.database
        cells = ", ".join(map(database.alias, database.columns))
        return (
            f"SELECT {cells}, CASE WHEN {self.learns} THEN 1 ELSE 0 END AS learns, "
            f"{self.chance} AS chance, {self._mark} AS mark FROM {database.rows(keyed=True)} "
            f"WHERE {self._is_sampled} ORDER BY {', '.join(database.keys)}"
        )

    @property
    def checksum(self) -> str:
        """The sum of the drawn rows' marks. It changes if another row takes the place of one."""
        if self.database.version is not None:
            return str(self.database.version)
        rows = self.database.rows(keyed=True)
        return f"(SELECT CAST(SUM({self._mark}) AS BIGINT) FROM {rows} WHERE {self._is_sampled})"

    @property
    def _mark(self) -> str:
        """Of its place and a few cells. All of them would cost a columnar engine a whole scan."""
        cells = list(map(self.database.alias, self.database.columns))
        some = dict.fromkeys([cells[0], cells[len(cells) // 2], cells[-1]])
        return f"CAST({self.database.hashed([*self.database.keys, *some])} & {2**30 - 1} AS BIGINT)"

    @property
    def _is_sampled(self) -> str:
        tests = [self._below(self._row_hash, 1 / self.plan.group_chance)]
        if self.plan.together:
            tests.append(f"{self._group_hash} < {round(self.plan.group_chance * _HASHES)}")
        return " AND ".join(tests)

    @property
    def learns(self) -> str:
        """Whether a row is on the training side. With groups, not all of those are drawn."""
        if self.plan.together:
            limit = round(LEARNED_PART * self.plan.group_chance * _HASHES)
            return f"{self._group_hash} < {limit}"
        return self._below(self._row_hash, LEARNED_PART)

    @property
    def chance(self) -> str:
        """A row's chance, as a number of hash values: see `chances`."""
        return self._by_class(1.0)

    def _below(self, row_hash: str, factor: float) -> str:
        return f"{row_hash} < {self._by_class(factor)}"

    def _by_class(self, factor: float) -> str:
        plan, values = self.plan, defaultdict[float, list[Any]](list)
        for value, chance in plan.rare:
            values[chance].append(value)
        usual, *rare = (round(factor * chance * _HASHES) for chance in (plan.chance, *values))
        cases = [
            f"WHEN {self.database.among(str(plan.target), own)} THEN {limit}"
            for own, limit in zip(values.values(), rare, strict=True)
        ]
        return f"CASE {' '.join(cases)} ELSE {usual} END" if cases else str(usual)

    @property
    def _row_hash(self) -> str:
        return self._hash(self.database.keys)

    @property
    def _group_hash(self) -> str:
        """The reader takes `Ann ` and `ann` for one, and a blank for a group of its own."""
        database, cells = self.database, []
        for name in self.plan.together:
            cell, is_text = (
                database.alias(name),
                database.columns[name].type in (pa.string(), pa.null()),
            )
            cells.append(f"NULLIF(LOWER(TRIM({cell})), '')" if is_text else cell)
        row_hash = self._hash([*cells, "1"])  # unlike the row's own, if the group is its key
        if len(cells) > 1:
            return row_hash
        alone = self._hash([*database.keys, "1"])
        return f"CASE WHEN {cells[0]} IS NULL THEN {alone} ELSE {row_hash} END"

    def lot(self, n_lots: int) -> str:
        """Whole groups divided into so many lots."""
        return f"({self._group_hash}) % {n_lots}"

    def _hash(self, cells: list[str]) -> str:
        hashed = self.database.hashed([*cells, str(self.plan.seed)])
        return f"CAST({hashed} & {_HASHES - 1} AS BIGINT)"


def chances(hashes: pa.ChunkedArray) -> Floats:
    """A fetched column of `SamplingQuery.chance`, as probabilities."""
    return hashes.to_numpy().astype(float) / _HASHES
