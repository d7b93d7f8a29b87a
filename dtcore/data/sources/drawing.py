"""A Draw as SQL. Each row, and each group, has a ticket: a hash that is the same in every query."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from dtcore.arrays import Floats
from dtcore.data.drawn import LEARNED_PART, Draw
from dtcore.data.sources.engine import Engine

_TICKETS = 1 << 40


@dataclass(frozen=True)
class Drawing:
    """Its expressions are about the engine's `rows`, with their keys."""

    engine: Engine
    draw: Draw

    @property
    def query(self) -> str:
        """The drawn rows in the table's order, and then their `learns`, `chance` and `mark`."""
        engine = self.engine
        cells = ", ".join(map(engine.alias, engine.columns))
        return (
            f"SELECT {cells}, CASE WHEN {self.learns} THEN 1 ELSE 0 END AS learns, "
            f"{self.chance} AS chance, {self._mark} AS mark FROM {engine.rows(keyed=True)} "
            f"WHERE {self._is_drawn} ORDER BY {', '.join(engine.keys)}"
        )

    @property
    def checksum(self) -> str:
        """The sum of the drawn rows' marks. It changes if another row takes the place of one."""
        if self.engine.version is not None:
            return str(self.engine.version)
        rows = self.engine.rows(keyed=True)
        return f"(SELECT CAST(SUM({self._mark}) AS BIGINT) FROM {rows} WHERE {self._is_drawn})"

    @property
    def _mark(self) -> str:
        """Of its place and a few cells. All of them would cost a columnar engine a whole scan."""
        cells = list(map(self.engine.alias, self.engine.columns))
        some = dict.fromkeys([cells[0], cells[len(cells) // 2], cells[-1]])
        return f"CAST({self.engine.hashed([*self.engine.keys, *some])} & {2**30 - 1} AS BIGINT)"

    @property
    def _is_drawn(self) -> str:
        tests = [self._below(self._row_ticket, 1 / self.draw.group_chance)]
        if self.draw.together:
            tests.append(f"{self._group_ticket} < {round(self.draw.group_chance * _TICKETS)}")
        return " AND ".join(tests)

    @property
    def learns(self) -> str:
        """Whether a row is on the training side. With groups, not all of those are drawn."""
        if self.draw.together:
            limit = round(LEARNED_PART * self.draw.group_chance * _TICKETS)
            return f"{self._group_ticket} < {limit}"
        return self._below(self._row_ticket, LEARNED_PART)

    @property
    def chance(self) -> str:
        """A row's chance, as a number of tickets: see `chances`."""
        return self._by_class(1.0)

    def _below(self, ticket: str, factor: float) -> str:
        return f"{ticket} < {self._by_class(factor)}"

    def _by_class(self, factor: float) -> str:
        draw, values = self.draw, defaultdict[float, list[Any]](list)
        for value, chance in draw.rare:
            values[chance].append(value)
        usual, *rare = (round(factor * chance * _TICKETS) for chance in (draw.chance, *values))
        cases = [
            f"WHEN {self.engine.among(str(draw.target), own)} THEN {limit}"
            for own, limit in zip(values.values(), rare, strict=True)
        ]
        return f"CASE {' '.join(cases)} ELSE {usual} END" if cases else str(usual)

    @property
    def _row_ticket(self) -> str:
        return self._ticket(self.engine.keys)

    @property
    def _group_ticket(self) -> str:
        """The reader takes `Ann ` and `ann` for one, and a blank for a group of its own."""
        engine, cells = self.engine, []
        for name in self.draw.together:
            cell, is_text = (
                engine.alias(name),
                engine.columns[name].type in (pa.string(), pa.null()),
            )
            cells.append(f"NULLIF(LOWER(TRIM({cell})), '')" if is_text else cell)
        ticket = self._ticket([*cells, "1"])  # unlike the row's own, if the group is its key
        if len(cells) > 1:
            return ticket
        alone = self._ticket([*engine.keys, "1"])
        return f"CASE WHEN {cells[0]} IS NULL THEN {alone} ELSE {ticket} END"

    def lot(self, n_lots: int) -> str:
        """Whole groups dealt into so many lots."""
        return f"({self._group_ticket}) % {n_lots}"

    def _ticket(self, cells: list[str]) -> str:
        hashed = self.engine.hashed([*cells, str(self.draw.seed)])
        return f"CAST({hashed} & {_TICKETS - 1} AS BIGINT)"


def chances(tickets: pa.ChunkedArray) -> Floats:
    """A fetched column of `Drawing.chance`, as probabilities."""
    return tickets.to_numpy().astype(float) / _TICKETS
