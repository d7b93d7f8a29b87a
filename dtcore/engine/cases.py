"""Weighted rows, grouped by the node that holds them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtcore.arrays import Bools, Floats, Ints, offsets_of, owners_of
from dtcore.data.table import Table
from dtcore.errors import UserError
from dtcore.kernels import cases as kernels
from dtcore.kernels.criteria import GINI, VARIANCE
from dtcore.model.tree import MEAN

MAX_CASES = 60_000_000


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
        return self._target_and_means[0]

    @cached_property
    def _outcomes(self) -> Floats:
        return self.table.target.take(self.rows)

    @cached_property
    def _target_and_means(self) -> tuple[Floats, Floats | None]:
        if not self.table.schema.is_regression:
            return self._outcomes, None
        target = self._outcomes.copy()
        return target, kernels.centre(self.starts, target, self.weights)

    @cached_property
    def sums(self) -> Floats:
        """A tally of each node's cases, as the criteria take it."""
        schema = self.table.schema
        kind, width = (VARIANCE, 3) if schema.is_regression else (GINI, len(schema.classes))
        return kernels.tally_nodes(kind, width, self.starts, self.target, self.weights)

    @cached_property
    def stats(self) -> Floats:
        """What the tree stores of each node."""
        stats, means = self.sums.copy(), self._target_and_means[1]
        if means is not None:
            stats[:, MEAN] = means
        return stats

    @cached_property
    def node_weights(self) -> Floats:
        return self.sums[:, 0].copy() if self.table.schema.is_regression else self.sums.sum(axis=1)

    @cached_property
    def risks(self) -> Floats:
        """Each node's errors as a leaf: the weight outside its class, or its squared error."""
        if self.table.schema.is_regression:
            return self.sums[:, 2]
        return self.node_weights - self.sums.max(axis=1)

    @cached_property
    def scales(self) -> Floats:
        """The size of a score at each node, against which rounding is judged."""
        regression = self.table.schema.is_regression
        return self.risks / self.node_weights if regression else np.ones(self.n_nodes)

    def take(self, nodes: Ints) -> tuple["Cases", Bools]:
        """The given nodes, which must be in rising order, and which cases are theirs."""
        sizes, chosen = np.diff(self.starts), np.zeros(self.n_nodes, bool)
        chosen[nodes] = True
        kept = chosen.repeat(sizes)
        starts = offsets_of(sizes[nodes])
        taken = Cases(self.table, starts, self.rows[kept], self.weights[kept], self.depths[nodes])
        if "sums" in vars(self):  # what is known already holds for the part too
            vars(taken).update(sums=self.sums[nodes], _outcomes=self._outcomes[kept])
        return taken, kept


@dataclass(frozen=True, eq=False)
class Division:
    """The cases of some nodes, each with its branch, on their way to the children."""

    cases: Cases
    first_child: Ints
    branches: Ints

    @cached_property
    def _weighed(self) -> tuple[Floats, Ints, Ints]:
        cases = self.cases
        return kernels.weigh_branches(cases.starts, self.first_child, self.branches, cases.weights)

    @property
    def placed(self) -> Floats:
        """The weight of the cases that have a branch, for each child."""
        return self._weighed[0]

    @property
    def counts(self) -> Ints:
        return self._weighed[1]

    @cached_property
    def parents(self) -> Ints:
        return owners_of(self.first_child)

    def children(self, shares: Floats) -> tuple[Cases, Ints]:
        """The children's cases, and for each the case that it comes from."""
        _, placed, shared = self._weighed
        starts = offsets_of(placed + shared[self.parents] * (shares > 0))
        if starts[-1] > MAX_CASES:
            raise UserError(
                f"Sharing the rows with missing values among the branches would take more than "
                f"{MAX_CASES:,} part-rows. Leave out columns with very many values or gaps, "
                "limit the depth, or use CART or CHAID, which never divide a row."
            )
        cases = self.cases
        sources, weights = kernels.deal(
            cases.starts, self.first_child, self.branches, cases.weights, shares, starts
        )
        depths = cases.depths[self.parents] + 1
        children = Cases(cases.table, starts, cases.rows.take(sources), weights, depths)
        vars(children)["_outcomes"] = cases._outcomes.take(sources)  # nearer in memory than by row
        return children, sources
