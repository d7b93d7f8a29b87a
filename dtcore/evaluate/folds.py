"""Stratified folds of a table, the same for every contender."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Ints
from dtcore.data.table import Table
from dtcore.errors import UserError

MOST_FOLDS = 20
MOST_REPEATS = 20
FEWEST_ROWS = 4


@dataclass(frozen=True)
class Folds:
    n_folds: int = 10
    repeats: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if not 2 <= self.n_folds <= MOST_FOLDS or not 1 <= self.repeats <= MOST_REPEATS:
            raise UserError(
                f"Cross-validation takes 2 to {MOST_FOLDS} folds and 1 to {MOST_REPEATS} repeats."
            )

    @classmethod
    def suited_to(cls, n_rows: int, seed: int = 0) -> "Folds":
        """Small tables need repeats to steady the result, and large ones cannot afford them."""
        repeats = 3 if n_rows <= 20_000 else 2 if n_rows <= 100_000 else 1
        return cls(max(min(5, n_rows // 2), 2), repeats, seed)

    @classmethod
    def once(cls, n_rows: int, seed: int = 0) -> "Folds":
        """For choosing a size, where each fold's tree should be close to that of all the rows."""
        return cls(10 if 50 <= n_rows <= 20_000 else cls.suited_to(n_rows).n_folds, 1, seed)

    def __len__(self) -> int:
        return self.n_folds * self.repeats

    def __str__(self) -> str:
        repeats = f"{self.repeats} × " if self.repeats > 1 else ""
        return f"{repeats}{self.n_folds}-fold cross-validation"

    def rows(self, table: Table) -> Iterator[tuple[Ints, Ints]]:
        """For each fold of each repeat, the rows to learn from and the rows to score."""
        if len(table) < (needed := max(self.n_folds, FEWEST_ROWS)):
            raise UserError(
                f"{self.n_folds} folds need at least {needed} training rows, not {len(table)}."
            )
        rng = np.random.default_rng(self.seed)
        for _ in range(self.repeats):
            # Dealing suits a numeric target and tiny classes too, which scikit-learn's refuses.
            order, n = by_target(table, rng), len(table)
            if table.schema.is_regression:  # or distinct numbers would always be dealt alike
                order = order[np.lexsort((rng.random(n), np.arange(n) // self.n_folds))]
            fold_of = np.empty(n, np.int64)
            fold_of[order] = np.arange(n) % self.n_folds
            for fold in range(self.n_folds):
                yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)

    def tables(self, table: Table) -> Iterator[tuple[Table, Table]]:
        return ((table.take(kept), table.take(held)) for kept, held in self.rows(table))


def by_target(table: Table, rng: np.random.Generator) -> Ints:
    """The rows in order of their target, with equal ones shuffled."""
    shuffled = rng.permutation(len(table))
    return shuffled[np.argsort(table.target[shuffled], kind="stable")]
