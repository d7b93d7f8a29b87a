"""A source as a Reading: all its rows if they fit, and otherwise a sample drawn in the engine."""

import secrets
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtcore.data.asking import copy_columns, target_and_roles
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import categorical_column, encode_column, level_text
from dtcore.data.guessing.groups import group_candidates, thinned_candidates
from dtcore.data.options import ReadOptions
from dtcore.data.question import Choices, Question
from dtcore.data.read import Input, Reading, read_rows
from dtcore.data.reading import limits
from dtcore.data.reading.grid import Declared, Grid
from dtcore.data.reading.rows import chosen_rows
from dtcore.data.roles import ROLES
from dtcore.data.sampling import LEARNED_PART, USUAL_SAMPLE, Sampled, SamplingPlan
from dtcore.data.schema import MAX_CLASSES
from dtcore.database import sampling_query as sampling
from dtcore.database.connection import Connection, Watch
from dtcore.database.drivers import connect
from dtcore.database.source import Source
from dtcore.errors import UserError

Watching = Callable[[], AbstractContextManager[Watch | None]]
FEWEST_SAMPLED = 100
_MOST_SAMPLED_CELLS = 50_000_000  # unless a size is asked for
_ENOUGH_OF_A_CLASS = 0.02  # of the sample
_MOST_OF_A_CLASS = 0.5  # of its rows, so that as many are left to test on
_FEWEST_OF_A_CLASS = 20  # beside others, fewer are stray cells
_ENOUGH_GROUPS = 2_000
_ROWS_TO_JUDGE_GROUPS = 20_000
_ROWS_TO_JUDGE_SIZE = 1_000
_KEPT = 8


@dataclass(frozen=True, eq=False)
class _Fetched:
    """`token` is new for each query, since a table can change."""

    grid: Grid
    sampled: Sampled | None
    token: str = field(default_factory=secrets.token_hex)


class Origin(Input):
    """A source, and what was last fetched from it, so that another guess needs no new query.

    `watching` is entered around every connection.
    """

    def __init__(self, source: Source, watching: Watching = nullcontext) -> None:
        self.source, self.watching = source, watching
        self.name = self.key = source.name
        self._kept: dict[str, dict[Hashable, Any]] = {}
        self._unreadable: dict[str, str] = {}

    @contextmanager
    def connected(self, options: ReadOptions) -> Iterator[Connection]:
        """A new connection each time, so that one that was dropped is never used again."""
        with self.watching() as watch, connect(self.source, False, watch, options) as database:
            yield database

    def read(self, options: ReadOptions, sample: int | None = None) -> Reading:
        """With a `sample` size, even a table that fits is sampled. The guesses go by this."""
        plan = self._once(
            "size", options, sample, lambda database: self._first_plan(database, sample)
        )
        if plan is None:
            return self._reading(self._once("rows", options, None, _all_rows), options)
        if any(column.prepares for column in options.columns):
            raise UserError(
                "This table is sampled, so its rows are filtered, and its columns made, in its own "
                "engine. Do that with --query, as in SELECT *, a / b AS ratio FROM … WHERE …"
            )
        reading = self._drawn("rows", options, plan)
        assert reading.sampled is not None
        thinned = thinned_candidates(reading)
        group = next((name for name in thinned if self._is_group(name, options, plan)), None)
        return replace(reading, sampled=replace(reading.sampled, group=group))

    def read_like(
        self, formats: Sequence[ColumnFormat], options: ReadOptions, target: str
    ) -> Reading:
        with self.connected(options) as database:
            if self._first_plan(database, None) or (fetched := _all_rows(database)) is None:
                raise UserError(f"{self.source.name} is too large to test on. Give a part of it.")
        return read_rows(fetched.grid, self.source.name, fetched.token.encode(), options, formats)

    def sample_for(
        self, reading: Reading, options: ReadOptions, choices: Choices
    ) -> tuple[Reading, Question | None]:
        """One that keeps the groups whole and has enough of each class: often that given."""
        for name in (choices.target, *choices.use, *(getattr(choices, role) for role in ROLES)):
            if name in self._unreadable:
                raise UserError(
                    f"{name} is of the type {self._unreadable[name]}, which cannot be read. "
                    "Turn it into text or a number with --query."
                )
        if reading.sampled is None:
            return reading, None
        question = target_and_roles(reading, choices)
        question = replace(question, copies=copy_columns(reading, question, None, choices))
        first = reading.sampled.plan
        plan = replace(first, seed=choices.holdout.seed)
        if not question.regression and (rare := self._rare(reading, options, question.target)):
            plan = replace(plan, target=question.target, rare=rare)
        if together := (question.group,) if question.group else question.copies:
            n_groups = len(reading.frame[list(together)].drop_duplicates())
            chances = plan.chance, _ENOUGH_GROUPS / n_groups, *(chance for _, chance in plan.rare)
            plan = replace(plan, together=together, group_chance=min(max(chances), 1.0))
        return reading if plan == first else self._drawn("sample", options, plan), question

    def class_sizes(self, reading: Reading, options: ReadOptions, target: str) -> dict[str, int]:
        """The rows of each class in the whole table."""
        sizes = Counter[str]()
        for _, label, n_rows in self._classes(reading, options, target):
            sizes[label] += n_rows
        return dict(sorted(sizes.items()))

    def _classes(
        self, reading: Reading, options: ReadOptions, target: str
    ) -> list[tuple[Any, str, int]]:
        """Each stored value that is not missing, its class, and its rows."""

        def count(database: Connection) -> tuple[pa.Table, pd.Series]:
            cell, most = database.alias(target), 10 * MAX_CLASSES
            sql = f"SELECT {cell}, COUNT(*) AS n FROM {database.rows()} GROUP BY 1 LIMIT {most}"
            found = database.whole(sql, "Counting the classes")
            assert found is not None
            return found, database.frame(pa.table({target: found[0]}), reading.formats)[target]

        form = next(form for form in reading.formats if form.name == target)
        found, values = self._once("classes", options, form, count)
        seen = categorical_column(reading.frame[target])
        codes = encode_column(values, seen).tolist()
        return [
            (stored, seen.levels[int(code)] if code >= 0 else level_text(value), n_rows)
            for stored, n_rows, value, code in zip(
                found[0].to_pylist(), found[1].to_pylist(), values, codes, strict=True
            )
            if code == code
        ]

    def _rare(
        self, reading: Reading, options: ReadOptions, target: str
    ) -> tuple[tuple[Any, float], ...]:
        assert reading.sampled is not None
        plan, seen = reading.sampled.plan, reading.frame[target].value_counts()
        enough = min(_ENOUGH_OF_A_CLASS, 1 / (4 * max(len(seen), 1))) * plan.size / LEARNED_PART
        if len(seen) > MAX_CLASSES or (len(seen) > 1 and seen.min() >= enough):
            return ()
        sizes = self.class_sizes(reading, options, target)
        chances = (
            (stored, min(enough / sizes[label], _MOST_OF_A_CLASS / LEARNED_PART))
            for stored, label, _ in self._classes(reading, options, target)
            if sizes[label] >= _FEWEST_OF_A_CLASS or len(sizes) == 2
        )
        return tuple(sorted((pair for pair in chances if pair[1] > plan.chance), key=repr))

    def _first_plan(self, database: Connection, sample: int | None) -> SamplingPlan | None:
        """None for a table that is simply read."""
        self._unreadable = database.unreadable
        if not (n_rows := database.n_rows()):
            raise UserError(f"There are no rows in {self.source.name}.")
        is_file = self.source.system == "files" and Path(self.source.location).is_file()
        if sample is None and not is_file and _fits(database, n_rows):
            return None
        size = sample_size(database, sample)
        return SamplingPlan(n_rows, size, min(size / LEARNED_PART / n_rows, 1.0))

    def _is_group(self, name: str, options: ReadOptions, first: SamplingPlan) -> bool:
        """By the usual guess, on a few whole groups."""
        chance = min(_ROWS_TO_JUDGE_GROUPS / first.n_rows, 1.0)
        plan = replace(first, chance=chance, together=(name,), group_chance=chance)
        fetched = self._once("groups", options, plan, lambda database: _sampled(database, plan))
        return bool(fetched) and name in group_candidates(self._reading(fetched, options))

    def _drawn(self, place: str, options: ReadOptions, plan: SamplingPlan) -> Reading:
        if options.skip_rows or (options.keep_rows and self.source.system != "files"):
            raise UserError("A sample has no line numbers to go by. Choose rows with --query.")
        fetched = self._once(place, options, plan, lambda database: _sampled(database, plan))
        return self._reading(fetched, options)

    def _reading(self, fetched: _Fetched | None, options: ReadOptions) -> Reading:
        if fetched is None:
            raise UserError(f"No row of {self.source.name} was drawn. Try a larger sample.")
        grid = chosen_rows(fetched.grid, options.skip_rows)
        reading = read_rows(grid, self.source.name, fetched.token.encode(), options)
        return replace(reading, sampled=fetched.sampled)

    def _once(
        self, place: str, options: ReadOptions, what: Hashable, work: Callable[[Connection], Any]
    ) -> Any:
        kept = self._kept.setdefault(place, {})
        is_file = self.source.system == "files"
        known = replace(options, columns=(), skip_rows=()) if is_file else None, what
        if known not in kept:
            if place in ("rows", "sample") or len(kept) >= _KEPT:
                kept.clear()
            with self.connected(options) as database:
                kept[known] = work(database)
        return kept[known]


def sample_size(database: Connection, asked: int | None) -> int:
    width = len(database.columns)
    size = min(USUAL_SAMPLE, _MOST_SAMPLED_CELLS // width) if asked is None else asked
    most = int(LEARNED_PART * min(limits.MAX_ROWS, limits.MAX_CELLS // width))
    if not FEWEST_SAMPLED <= size <= most:
        raise UserError(f"The sample must be from {FEWEST_SAMPLED} to {most:,} rows.")
    return size


def _fits(database: Connection, n_rows: int) -> bool:
    first = database.whole(f"SELECT * FROM {database.rows()} LIMIT {_ROWS_TO_JUDGE_SIZE}")
    try:
        limits.check_shape(n_rows, len(database.columns))
        limits.check_unpacked_size(first.nbytes * n_rows // len(first) if first else 0)
    except UserError:
        return False
    return True


def _all_rows(database: Connection) -> _Fetched | None:
    if not (grids := list(database.grids(f"Reading {database.source.name}"))):
        return None
    columns = [
        pa.chunked_array([chunk for part in parts for chunk in part.chunks], pa.string())
        for parts in zip(*(grid.columns for grid in grids), strict=True)
    ]
    declared = tuple(  # each cell of SQLite has a type of its own
        own[0] if len(set(own)) == 1 else Declared()
        for own in zip(*(grid.declared for grid in grids), strict=True)
    )
    lines = np.concatenate([grid.lines for grid in grids])
    whole = replace(grids[0], columns=columns, lines=lines, declared=declared, skipped=())
    return _Fetched(_with_notes(database, whole), None)


def _sampled(database: Connection, plan: SamplingPlan) -> _Fetched | None:
    found = database.whole(sampling.SamplingQuery(database, plan).query, "Drawing a sample")
    if found is None:
        return None
    rows = found.drop_columns(["learns", "chance", "mark"]).rename_columns(list(database.columns))
    chances = sampling.chances(found["chance"]) if plan.rare else None
    checksum = int(found["mark"].to_numpy().sum()) if database.version is None else database.version
    sampled = Sampled(
        plan, found["learns"].to_numpy() == 1, chances, checksum if database.places else None
    )
    return _Fetched(_with_notes(database, database.grid(rows)), sampled)


def _with_notes(database: Connection, grid: Grid) -> Grid:
    unread = database.unreadable.items()
    left_out = (f"Left out {name}: its type, {kind}, cannot be read." for name, kind in unread)
    return replace(grid, notes=(*database.notes, *left_out))
