"""Stratified folds of a table, the same for every contender."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dtcore.data.splitting import Partition, Splitter
from dtcore.data.table import Table, size_of
from dtcore.errors import UserError

MOST_FOLDS = 20
MOST_REPEATS = 20
FEWEST_ROWS = 4
_MOST_CELLS_FOR_TEN = 100_000  # beyond which five folds are used, to halve the wait


@dataclass(frozen=True)
class Folds:
    """`manner` says how the rows are split, once the folds are fitted to a table."""

    n_folds: int = 10
    repeats: int = 1
    seed: int = 0
    manner: str = ""

    def __post_init__(self) -> None:
        if not 2 <= self.n_folds <= MOST_FOLDS or not 1 <= self.repeats <= MOST_REPEATS:
            raise UserError(
                f"Cross-validation takes 2 to {MOST_FOLDS} folds and 1 to {MOST_REPEATS} repeats."
            )

    @classmethod
    def usual(cls, table: Table, seed: int = 0) -> "Folds":
        """Small tables need repeats to steady the result, and large ones cannot afford them."""
        n_rows = round(size_of(table))
        repeats = 3 if n_rows <= 20_000 else 2 if n_rows <= 100_000 else 1
        return cls(max(min(5, n_rows // 2), 2), repeats, seed)._adapted(table)

    @classmethod
    def for_sizing(cls, table: Table, seed: int = 0) -> "Folds":
        """One round, in which each fold's tree is close to that of all the rows."""
        is_small = size_of(table) >= 50 and table.values.size <= _MOST_CELLS_FOR_TEN
        n_folds = 10 if is_small else cls.usual(table).n_folds
        return cls(n_folds, 1, seed)._adapted(table)

    def fitted_to(self, table: Table) -> "Folds":
        """The folds that the table can fill: fewer for few groups, and one round if in time."""
        splitter, folds = Splitter.of(table), self._adapted(table)
        if splitter.size < (needed := max(folds.n_folds, FEWEST_ROWS)):
            raise UserError(
                f"{folds.n_folds} folds need at least {needed} training rows, not {splitter.size}."
            )
        if folds.manner and len(splitter.folds(folds.n_folds, self._rng())) < folds.n_folds:
            few = "groups" if table.times is None else "different times"
            raise UserError(f"The training rows have too few {few} to cross-validate.")
        return folds

    def _adapted(self, table: Table) -> "Folds":
        manners = {"grouped": table.groups, "forward": table.times}
        manner = " ".join(text for text, marks in manners.items() if marks is not None)
        splitter, n = Splitter.of(table), self.n_folds
        while manner and n > 2 and len(splitter.folds(n, self._rng())) < n:
            n -= 1
        repeats = self.repeats if table.times is None else 1
        return replace(self, n_folds=n, repeats=repeats, manner=manner)

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def __len__(self) -> int:
        return self.n_folds * self.repeats

    def __str__(self) -> str:
        repeats = f"{self.repeats} × " if self.repeats > 1 else ""
        manner = f"{self.manner} " if self.manner else ""
        return f"{repeats}{self.n_folds}-fold {manner}cross-validation"

    def partitions(self, table: Table) -> Iterator[Partition]:
        """For each fold of each repeat, the rows to learn from and the rows to score."""
        folds, splitter, rng = self.fitted_to(table), Splitter.of(table), self._rng()
        for _ in range(folds.repeats):
            yield from splitter.folds(folds.n_folds, rng)

    def tables(self, table: Table) -> Iterator[tuple[Table, Table]]:
        return ((kept.of(table), held.of(table)) for kept, held in self.partitions(table))
