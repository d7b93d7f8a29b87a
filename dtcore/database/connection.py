"""One connection to a source's engine: what all engines do alike, and what each must supply."""

import re
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlglot
from pyarrow import types
from sqlglot.tokens import TokenType

from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import level_text
from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits
from dtcore.data.reading.columns import type_columns
from dtcore.data.reading.grid import Declared, Grid
from dtcore.data.reading.layout import column_names, name_key
from dtcore.data.reading.stored import as_text, declared_by
from dtcore.database.source import Source
from dtcore.errors import SourceError, UserError, without_secrets
from dtcore.export.sql.dialects import DIALECTS
from dtcore.formatting import listed

T = TypeVar("T")
Watch = Callable[[float | None, str], None]
"""Told how far a query is, if that is known, and what it does. It may raise to stop the query."""
Named = tuple[str, ...]
"""The parts of a table's name."""
BATCH_ROWS = 250_000
_SECONDS_BETWEEN_LOOKS = 0.1
_LONGEST_MESSAGE = 300
_NOTHING, _GUESS_ALL = Declared(), ReadOptions()
_QUERY_STARTS = ("SELECT", "WITH", "FROM", "VALUES", "TABLE", "(")


@dataclass(frozen=True)
class Stored:
    """A column of the source. `own_name` is the engine's, and `name` the reader's.

    `cell` is the SQL that gives it as `type`, which is None where it cannot be read, and Arrow's
    null type where each cell has a type of its own. `type_name` is the engine's word. `declared`
    is what is known of it that its fetched cells do not show.
    """

    own_name: str
    type_name: str
    type: pa.DataType | None
    cell: str
    declared: Declared = _NOTHING
    name: str = ""

    @property
    def is_number(self) -> bool:
        return any(
            test(self.type) for test in (types.is_integer, types.is_floating, types.is_decimal)
        )

    @property
    def is_moment(self) -> bool:
        return types.is_date(self.type) or types.is_timestamp(self.type)


class Connection(ABC):
    """Only `create` writes. The methods that give SQL take cells that are SQL already."""

    title: ClassVar[str]
    dialect: ClassVar[str]
    double: ClassVar[str] = "DOUBLE"
    row_number: ClassVar[str] = "ROW_NUMBER() OVER ()"
    keeps_order: ClassVar[bool] = False  # of a stored table's rows, through a WHERE
    temporary: ClassVar[str] = "temp"  # a pattern of the schemas that end with the connection
    errors: tuple[type[BaseException], ...] = ()
    guesses = _GUESS_ALL
    notes: tuple[str, ...] = ()
    version: int | None = None  # which changes with the rows, where the engine can tell

    def __init__(self, source: Source, writes: bool = False, watch: Watch | None = None) -> None:
        self.source, self.writes, self.watch = source, writes, watch
        self.syntax = DIALECTS[self.dialect]
        self._worker = ThreadPoolExecutor(1)

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _disconnect(self) -> None: ...

    @abstractmethod
    def _interrupt(self) -> None:
        """Called from another thread than the query's."""

    @abstractmethod
    def _fetch(self, sql: str) -> Generator[pa.Table, None, None]: ...

    @abstractmethod
    def _execute(self, sql: str) -> None: ...

    @abstractmethod
    def _describe(self) -> list[Stored]: ...

    @abstractmethod
    def _tables(self) -> list[Named]:
        """Those that are not found by their name alone come with their schema."""

    @abstractmethod
    def _places(self) -> list[str]:
        """SQL for where each row of a stored table lies. It may fail on a view."""

    @abstractmethod
    def hashed(self, cells: Sequence[str]) -> str:
        """A 64-bit integer that depends on these values alone."""

    def _explain(self, error: BaseException) -> str:
        """A plain sentence, where the engine's own words would not do."""
        return ""

    def _progress(self) -> float | None:
        return None

    def among(self, name: str, values: Sequence[Any]) -> str:
        """Whether a column of `rows` has one of these values. One that SQL may misread never is."""
        texts = [self.syntax.string(v) for v in values if isinstance(v, str) and "\0" not in v]
        truths = [str(v).upper() for v in values if isinstance(v, bool)]
        amounts = [float(v) for v in values if type(v) in (int, float, Decimal)]
        these = [*texts, *truths, *(self.syntax.number(v) for v in amounts if abs(v) < 2**53)]
        return f"{self.alias(name)} IN ({', '.join(these)})" if these else "FALSE"

    def n_rows(self) -> int:
        counted = self.whole(f"SELECT COUNT(*) AS n FROM {self.relation}", "Counting the rows")
        return int(counted[0][0].as_py()) if counted else 0

    def grids(self, doing: str) -> Iterator[Grid]:
        """All the rows, some at a time."""
        done = 0
        for batch in self.batches(f"SELECT * FROM {self.rows()}", doing):
            yield self.grid(batch.rename_columns(list(self.columns)), done + 1)
            done += len(batch)

    def grid(self, rows: pa.Table, first_row: int = 1) -> Grid:
        """Fetched columns, by the reader's names, as the text that a file would have."""
        stored, declared = [self.columns[name] for name in rows.column_names], []
        for column, cells in zip(stored, rows.columns, strict=True):
            known = Declared("date") if column.is_moment else column.declared  # even if infinite
            declared.append(declared_by(cells) if known == _NOTHING else known)
        return Grid(
            self.source.system,
            [c.own_name if name_key(c.own_name) == name_key(c.name) else c.name for c in stored],
            list(map(as_text, rows.columns)),
            np.arange(first_row, first_row + len(rows)),
            self.guesses,
            declared=tuple(declared),
        )

    def frame(self, rows: pa.Table, formats: Sequence[ColumnFormat]) -> pd.DataFrame:
        """The values of fetched columns, as the reader has them with these formats."""
        plain = {f.name for f in formats if f.kind == "numeric" and not (f.missing or f.single)}
        values = {
            name: column.cast(pa.float64(), safe=False).to_numpy()
            for name, column in zip(rows.column_names, rows.columns, strict=True)
            if name in plain and (types.is_integer(column.type) or types.is_float64(column.type))
        }
        if rest := [name for name in rows.column_names if name not in values]:
            typed = type_columns(self.grid(rows.select(rest)), rest, _GUESS_ALL, formats)
            values |= {column.format.name: column.values for column in typed}
        return pd.DataFrame({name: values[name] for name in rows.column_names}, copy=False)

    def open(self) -> None:
        """Sets `relation`, which is SQL to follow FROM, and the columns, by the reader's names."""
        self.run(self._connect, "Connecting")
        self.relation = self._relation()
        self.stored = stored = self._stored()
        self.columns = {column.name: column for column in stored if column.type is not None}
        self.unreadable = {c.name: c.type_name for c in stored if c.type is None}
        if not self.columns:
            raise UserError(f"No column of {self.source.name} has a type that can be read.")

    def close(self) -> None:
        with suppress(AttributeError, *self.errors):  # it may never have opened
            self._worker.submit(self._disconnect).result()
        self._worker.shutdown()

    def run(self, work: Callable[[], T], doing: str = "", since: float | None = None) -> T:
        """On another thread, so that this one can show progress, and can be stopped."""
        since, future = since or time.monotonic(), self._worker.submit(work)
        try:
            while True:
                is_done = wait([future], _SECONDS_BETWEEN_LOOKS).done
                if self.watch:
                    text = f"{doing or 'Asking ' + self.title}: {time.monotonic() - since:.0f} s"
                    self.watch(self._progress() if not is_done else None, text)
                if is_done:
                    break
        finally:
            while not future.done():  # a query that has not begun would miss a single interrupt
                with suppress(AttributeError, *self.errors):
                    self._interrupt()
                wait([future], _SECONDS_BETWEEN_LOOKS)
        with self._plainly():
            return future.result()

    def batches(self, sql: str, doing: str = "") -> Generator[pa.Table, None, None]:
        """The result's rows, some at a time, and nothing if it has none."""
        since, rows = time.monotonic(), self._fetch(sql)
        try:
            while (batch := self.run(partial(next, rows, None), doing, since)) is not None:
                if len(batch):
                    yield batch
        finally:
            with suppress(RuntimeError, *self.errors):
                self._worker.submit(rows.close).result()

    def whole(self, sql: str, doing: str = "") -> pa.Table | None:
        return joined(list(self.batches(sql, doing)))

    def create(self, name: str, select: str) -> None:
        """A new table, whole or not at all. Every engine refuses a name that is taken."""
        if re.match(rf"\W?(?:{self.temporary})\W?[.]", name, re.IGNORECASE):
            raise UserError(
                f"{name} would be a temporary table, and gone when this command ends. "
                "Choose a lasting schema, or leave the schema out."
            )
        statement = f"CREATE TABLE {self.syntax.table(name)} AS {select}"
        try:
            self.run(partial(self._execute, statement), f"Writing {name}")
        except SourceError as error:
            if "already exists" in str(error):
                raise UserError(
                    f"There is already a table {name}, and none is ever replaced. "
                    "Choose another name."
                ) from None
            raise

    def _relation(self) -> str:
        if query := self.source.query:
            return f"(\n{_only_reading(query, self.dialect)}\n) AS given"
        if (name := self.source.table) is None:
            tables = self.run(self._tables)
            if len(tables) != 1:
                raise UserError(f"Choose a table with --table, or give a --query. {_has(tables)}")
            return self._sql_for(tables[0])
        return self._found(name)

    def _stored(self) -> list[Stored]:
        found = self.run(self._describe)
        own_names = [column.own_name for column in found]
        if twice := [name for name, n in Counter(own_names).items() if n > 1]:
            raise UserError(f"Two columns are called {twice[0]}. Name them apart in the query.")
        limits.check_shape(0, len(found))
        names = column_names(own_names)[0]
        return [replace(column, name=name) for name, column in zip(names, found, strict=True)]

    def alias(self, name: str) -> str:
        """A column's name in `rows`, where none of the user's can clash with one of ours."""
        return f"c{list(self.columns).index(name)}"

    def rows(self, keyed: bool = False) -> str:
        """SQL to follow FROM, which has each column by its `alias`, and if `keyed` the `keys`."""
        cells = [f"{c.cell} AS c{j}" for j, c in enumerate(self.columns.values())]
        keys = (self.places or [self.row_number]) if keyed else []
        cells += [f"{key} AS k{j}" for j, key in enumerate(keys)]
        return f"(SELECT {', '.join(cells)} FROM {self.relation}) AS source_rows"

    @property
    def keys(self) -> list[str]:
        """They tell each row from all others. With `places`, they are the same in every query."""
        return [f"k{j}" for j in range(max(len(self.places), 1))]

    @cached_property
    def places(self) -> list[str]:
        """Empty for a query or a view, whose rows may differ each time that it is asked."""
        if not self.source.query and (places := self.run(self._places)):
            with suppress(SourceError):
                self.whole(f"SELECT {', '.join(places)} FROM {self.relation} LIMIT 0")
                return places
        return []

    def _found(self, name: str) -> str:
        relation = self.syntax.table(name)
        try:
            self.whole(f"SELECT 1 AS one FROM {relation} LIMIT 0")
        except SourceError as error:
            tables = self.run(self._tables)
            alike = [table for table in tables if ".".join(table).casefold() == name.casefold()]
            if len(alike) == 1 and self._sql_for(alike[0]) != relation:
                return self._sql_for(alike[0])
            if alike or "permission" in str(error):
                raise
            raise UserError(f"There is no table {name}. {_has(tables)}") from None
        return relation

    def _sql_for(self, table: Named) -> str:
        return ".".join(map(self.syntax.name, table))

    @contextmanager
    def _plainly(self) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except (*self.errors, pa.ArrowException) as error:
            words = next(iter(str(error).strip().splitlines()), "")[:_LONGEST_MESSAGE]
            said = self._explain(error) or f"{self.title} says: {words.rstrip('.:')}."
            raise SourceError(without_secrets(said, self.source.location)) from None


def joined(batches: Sequence[pa.Table]) -> pa.Table | None:
    """Batches can differ in type: a column is then of numbers, or else of text."""
    if not batches:
        return None
    columns = []
    for parts in zip(*(batch.columns for batch in batches), strict=True):
        kinds = {part.type for part in parts} - {pa.null()} or {pa.null()}
        if len(kinds) > 1:
            kinds = {pa.string() if pa.string() in kinds else pa.float64()}
        (kind,) = kinds
        chunks = [chunk.cast(kind, safe=False) for part in parts for chunk in part.chunks]
        columns.append(pa.chunked_array(chunks, kind))
    return pa.table(columns, names=batches[0].column_names)


def column_of(cells: Sequence[Any]) -> pa.Array:
    """Of one type if all are, and otherwise text."""
    with suppress(pa.ArrowException):
        if (column := pa.array(cells)).type != pa.binary():
            return column
    return pa.array([cell if cell is None else level_text(cell) for cell in cells], pa.string())


def _has(tables: list[Named]) -> str:
    names = [".".join(table) for table in sorted(tables, key=lambda table: (len(table), table))]
    return f"It has {listed(names, 20)}." if names else "The database has no tables."


def _only_reading(query: str, dialect: str) -> str:
    """The query without its last semicolon, if it stays within the brackets put around it."""
    refusal = UserError("--query takes one SELECT, with its quotes and brackets closed.")
    try:
        tokens = sqlglot.tokenize(query, dialect)
    except sqlglot.errors.TokenError:
        raise refusal from None
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        query = query[: tokens.pop().start]
    depth = 0
    for token in tokens:
        depth += {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}.get(token.token_type, 0)
        if depth < 0 or token.token_type is TokenType.SEMICOLON:
            raise refusal
    if depth or not tokens or tokens[0].text.upper() not in _QUERY_STARTS:
        raise refusal
    return query
