"""Weighted rows, grouped by the node that holds them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtcore.arrays import Floats, Ints, across, offsets_of, owners_of
from dtcore.data.table import Table
from dtcore.kernels import descent as kernels
from dtcore.kernels.criteria import GINI
from dtcore.model.tree import MEAN


@dataclass(frozen=True, eq=False)
class Cases:
    """Node i holds the cases from starts[i] up to starts[i + 1], in row order.

    A row that was shared out among branches is a case in each of them.
    """

    table: Table
    starts: Ints
    rows: Ints
    weights: Floats
    depths: Ints

    @classmethod
    def at_one_node(
        cls, table: Table, rows: Ints | None = None, weights: Floats | None = None, depth: int = 0
    ) -> "Cases":
        rows = np.arange(len(table), dtype=np.int32) if rows is None else rows.astype(np.int32)
        weights = np.ones(len(rows)) if weights is None else weights
        return cls(table, np.array([0, len(rows)]), rows, weights, np.array([depth]))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def n_nodes(self) -> int:
        return len(self.depths)

    @property
    def is_every_row(self) -> bool:
        return np.array_equal(self.rows, np.arange(len(self.table)))

    @property
    def target(self) -> Floats:
        """Each case's class, or its number less its node's mean."""
        return self._tallied[0]

    @property
    def sums(self) -> Floats:
        """A tally of each node's cases, as the criteria take it."""
        return self._tallied[1]

    @property
    def stats(self) -> Floats:
        """What the tree stores of each node."""
        return self._tallied[2]

    @cached_property
    def outcomes(self) -> Floats:
        return self.table.target.take(self.rows)

    @cached_property
    def _tallied(self) -> tuple[Floats, Floats, Floats]:
        schema, outcomes = self.table.schema, self.outcomes
        if not schema.is_regression:
            width = len(schema.classes)
            sums = kernels.tally_nodes(GINI, width, self.starts, outcomes, self.weights)
            return outcomes, sums, sums
        target, sums, means = kernels.centre(self.starts, outcomes, self.weights)
        stats = sums.copy()
        stats[:, MEAN] = means
        return target, sums, stats

    @cached_property
    def node_weights(self) -> Floats:
        regression = self.table.schema.is_regression
        return self.sums[:, 0].copy() if regression else across(np.add, self.sums)

    @cached_property
    def sampling(self) -> Floats | None:
        """Each case's sampling weight."""
        return None if self.table.weights is None else self.table.weights.take(self.rows)

    @cached_property
    def sizes(self) -> Floats:
        """Each case's weight without its sampling weight. Minimum sizes are held against these."""
        return self.weights if self.sampling is None else self.weights / self.sampling

    @cached_property
    def squares(self) -> Floats:
        """Weight × sampling weight. Summed, weight² / squares is Kish's effective rows."""
        return self.weights if self.sampling is None else self.weights * self.sampling

    @cached_property
    def node_sizes(self) -> Floats:
        return self.node_weights if self.sampling is None else self._by_node(self.sizes)

    @cached_property
    def node_squares(self) -> Floats:
        return self.node_weights if self.sampling is None else self._by_node(self.squares)

    @cached_property
    def effective_rows(self) -> Floats:
        """For each node, how many unweighted rows would be as much evidence."""
        return self.node_weights * (self.node_weights / self.node_squares)

    def _by_node(self, amounts: Floats) -> Floats:
        return np.bincount(owners_of(self.starts), amounts, self.n_nodes).astype(np.float64)

    @cached_property
    def risks(self) -> Floats:
        """Each node's errors as a leaf: the weight outside its class, or its squared error."""
        if self.table.schema.is_regression:
            return self.sums[:, 2]
        return self.node_weights - across(np.maximum, self.sums)

    @cached_property
    def scales(self) -> Floats:
        """The size of a score at each node, against which rounding is judged."""
        regression = self.table.schema.is_regression
        return self.risks / self.node_weights if regression else np.ones(self.n_nodes)

    def take(self, nodes: Ints) -> tuple["Cases", Callable[[np.ndarray], np.ndarray]]:
        """The given nodes, which must be in rising order, and a way to pick their cases' values."""
        begins = self.starts[nodes]
        starts = offsets_of(self.starts[nodes + 1] - begins)
        runs = np.flatnonzero(np.diff(nodes, prepend=-2) != 1)
        run_begins, run_starts = begins[runs], np.append(starts[runs], starts[-1])

        def pick(amounts: np.ndarray) -> np.ndarray:
            picked = np.empty(starts[-1], amounts.dtype)
            kernels.pick(amounts, run_begins, run_starts, picked)
            return picked

        taken = Cases(self.table, starts, pick(self.rows), pick(self.weights), self.depths[nodes])
        if "_tallied" in vars(self):  # what is known already holds for the part too
            outcomes = pick(self.outcomes)
            target = pick(self.target) if self.table.schema.is_regression else outcomes
            sums, stats = self.sums.take(nodes, axis=0), self.stats.take(nodes, axis=0)
            vars(taken).update(outcomes=outcomes, _tallied=(target, sums, stats))
        return taken, pick

    def only(self, nodes: Ints) -> "Cases":
        """The same nodes, of which all but the given ones are empty."""
        if len(nodes) == self.n_nodes:
            return self
        taken = self.take(nodes)[0]
        sizes = np.zeros(self.n_nodes, np.int64)
        sizes[nodes] = np.diff(taken.starts)
        only = Cases(self.table, offsets_of(sizes), taken.rows, taken.weights, self.depths)
        vars(only)["outcomes"] = taken.outcomes
        return only
