"""Splitting rows for a test split or for folds, so that every part gets its share of each class.

scikit-learn's splitters refuse tiny classes and numeric targets, and know nothing of counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.table import Table

MOST_SHUFFLED = 1_000_000
"""Up to this many counted people are split one by one, exactly as the rows that they stand for.
Beyond it, each line's count is divided at random."""
_BANDS = 10  # of groups with about the same mean target


class Part(NamedTuple):
    """Some rows and, where rows have counts, how many of each one's people."""

    rows: Ints
    counts: Floats | None = None

    @property
    def size(self) -> float:
        return len(self.rows) if self.counts is None else float(self.counts.sum())

    def of(self, table: Table) -> Table:
        return replace(table.take(self.rows), counts=self.counts)


class Partition(NamedTuple):
    """What to learn from, and what to test on."""

    kept: Part
    held: Part


@dataclass(frozen=True, eq=False)
class Splitter:
    """Rows to split. `target` is a number or a class's position, and the rest is as in a Table.

    With `ranks`, the split follows those and not the rows' positions.
    """

    target: Floats
    regression: bool = False
    counts: Floats | None = None
    groups: Ints | None = None
    times: Floats | None = None
    ranks: Ints | None = None

    @classmethod
    def of(cls, table: Table) -> "Splitter":
        regression = table.schema.is_regression
        return cls(table.target, regression, table.counts, table.groups, table.times)

    @classmethod
    def by_content(cls, table: Table) -> "Splitter":
        """Neither shuffling the rows nor rescaling a column changes how these are split."""
        ranks = np.unique(table.target, return_inverse=True)[1]
        for column in (*table.values, table.weights):
            if column is not None and ranks.max() + 1 < len(table):
                within = np.unique(column, return_inverse=True)[1]
                ranks = np.unique(ranks * len(table) + within, return_inverse=True)[1]
        return replace(cls.of(table), ranks=ranks)

    @property
    def size(self) -> int:
        """The rows, or the people that they count."""
        return int(self._people.sum())

    @property
    def n_units(self) -> int:
        """How many can be kept apart: the groups, or else `size`."""
        return self.size if self.groups is None else len(self._by_group.target)

    def split(self, share: float, seed: int = 0, since: float | None = None) -> Partition:
        """Hold out about this share: with `times` the latest rows, or those from `since` on."""
        picked = self._picked(share, np.random.default_rng(seed))
        if self.times is None:
            return self._partition(picked if self.regression else self._learnable(picked))
        starts = self._time_starts(np.array([1 - share])) if since is None else [since]
        return self._forward(min(starts, default=np.inf), np.inf, picked)

    def folds(self, n_folds: int, rng: Generator) -> list[Partition]:
        """One round. Too few groups or different times give fewer folds, or none.

        With `times` the rows are cut into one more period than folds. Each period but the first
        is held out in turn, and only earlier ones are kept.
        """
        n_folds = min(n_folds, self.n_units)
        turns = self._in_turn(n_folds, rng)
        if self.times is None:
            partitions = map(self._partition, turns)
        else:
            starts = self._time_starts(np.arange(1, n_folds + 1) / (n_folds + 1))
            partitions = map(self._forward, starts, [*starts[1:], np.inf], turns)
        return [
            partition
            for partition in partitions
            if len(partition.kept.rows) and len(partition.held.rows)
        ]

    @cached_property
    def _people(self) -> Ints:
        """A count that is not whole is split in equal pieces of at most 1."""
        counts = np.ones(len(self.target)) if self.counts is None else self.counts
        return np.ceil(counts).astype(np.int64)

    @property
    def _is_too_many(self) -> bool:
        return self.size > max(MOST_SHUFFLED, len(self.target))

    def _lined_up(self, rng: Generator) -> Ints:
        """Each person's row, in order of the target, with equal ones shuffled."""
        rows = np.arange(len(self.target))
        if self.ranks is not None:
            rows = np.argsort(self.ranks, kind="stable")
        rows = rows.repeat(self._people[rows])[rng.permutation(self.size)]
        return rows[np.argsort(self.target[rows], kind="stable")]

    def _picked(self, share: float, rng: Generator) -> Ints:
        """How many of each row's people are among evenly spaced picks."""
        if self.groups is not None:
            return self._by_group._picked(share, rng)[self._group_of] * self._people
        if self._is_too_many:
            return rng.binomial(self._people, share)
        n = self.size
        n_picks = min(max(round(share * n), 1), n - 1)
        places = ((np.arange(n_picks) + 0.5) * n / max(n_picks, 1)).astype(np.int64)
        return np.bincount(self._lined_up(rng)[places], minlength=len(self.target))

    def _in_turn(self, n_folds: int, rng: Generator) -> Iterator[Ints]:
        """For each fold, how many of each row's people go to it."""
        if self.groups is not None:
            turns = self._by_group._in_turn(n_folds, rng)
            return (held[self._group_of] * self._people for held in turns)
        if self._is_too_many:
            return iter(rng.multinomial(self._people, np.full(n_folds, 1 / n_folds)).T)
        rows, n = self._lined_up(rng), self.size
        if self.regression and self.ranks is None:  # or each repeat would split numbers alike
            rows = rows[np.lexsort((rng.random(n), np.arange(n) // n_folds))]
        return (np.bincount(rows[k::n_folds], minlength=len(self.target)) for k in range(n_folds))

    def _learnable(self, held: Ints) -> Ints:
        """Of a class that is held out altogether, the first person or group goes back."""
        labels, people = self.target.astype(np.int64), self._people
        lost = np.flatnonzero((np.bincount(labels, people - held) == 0)[labels] & (people > 0))
        firsts = lost[np.unique(labels[lost], return_index=True)[1]]
        if self.groups is not None:
            return held * ~np.isin(self.groups, self.groups[firsts])
        return held - np.bincount(firsts, minlength=len(held))

    @cached_property
    def _group_of(self) -> Ints:
        assert self.groups is not None
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def _by_group(self) -> "Splitter":
        """A row for each group, whose class is the band that its mean target lies in."""
        group_of, people = self._group_of, self._people
        sizes = np.maximum(np.bincount(group_of, people), 1)
        means = np.bincount(group_of, self.target * people) / sizes
        if self.regression:
            bands = np.searchsorted(np.sort(means), means) * _BANDS // len(means)
        else:
            bands = np.rint(means * _BANDS)
        ranks = None
        if self.ranks is not None:
            ranks = np.full(len(means), len(group_of))
            np.minimum.at(ranks, group_of, self.ranks)
        return Splitter(bands.astype(np.float64), ranks=ranks)

    @cached_property
    def _moments(self) -> Floats:
        """A row without a time counts as the earliest, so it is never tested."""
        assert self.times is not None
        return np.where(np.isnan(self.times), -np.inf, self.times)

    def _time_starts(self, shares: Floats) -> Floats:
        """The times before which about these shares of the rows lie. Equal times stay together."""
        times, moment_of = np.unique(self._moments, return_inverse=True)
        before = np.cumsum(np.bincount(moment_of, self._people))[:-1] / self.size
        if not len(before):
            return times[1:]
        return times[1:][np.unique(np.searchsorted((before[:-1] + before[1:]) / 2, shares))]

    def _forward(self, start: float, end: float, picked: Ints) -> Partition:
        """A group with rows in both periods keeps its later ones if picked, else its earlier."""
        early = self._moments < start
        late = ~early & (self._moments < end)
        if self.groups is not None:
            in_both = self._has_any(early) & self._has_any(late)
            early, late = early & ~(in_both & (picked > 0)), late & ~(in_both & (picked == 0))
        return Partition(self._part(early * self._people), self._part(late * self._people))

    def _has_any(self, marked: Bools) -> Bools:
        """For each row, whether some row of its group is marked."""
        return (np.bincount(self._group_of, marked) > 0)[self._group_of]

    def _partition(self, held: Ints) -> Partition:
        return Partition(self._part(self._people - held), self._part(held))

    def _part(self, people: Ints) -> Part:
        rows = np.flatnonzero(people)
        if self.counts is None:
            return Part(rows)
        return Part(rows, people[rows] * (self.counts[rows] / self._people[rows]))
