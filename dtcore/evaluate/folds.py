"""Stratified folds of a table, the same for every contender."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtcore.data.dealing import Deal, Deck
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

    def deals(self, table: Table) -> Iterator[Deal]:
        """For each fold of each repeat, the rows to learn from and the rows to score."""
        if len(table) < (needed := max(self.n_folds, FEWEST_ROWS)):
            raise UserError(
                f"{self.n_folds} folds need at least {needed} training rows, not {len(table)}."
            )
        deck, rng = Deck.of(table), np.random.default_rng(self.seed)
        for _ in range(self.repeats):
            yield from deck.folds(self.n_folds, rng)

    def tables(self, table: Table) -> Iterator[tuple[Table, Table]]:
        return ((kept.of(table), held.of(table)) for kept, held in self.deals(table))
