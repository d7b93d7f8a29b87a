"""A level's cases on their way to its children."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtcore.arrays import Floats, Ints, offsets_of, owners_of
from dtcore.engine.cases import Cases
from dtcore.engine.run import ALONE, Result, Run
from dtcore.errors import UserError
from dtcore.kernels import descent as kernels
from dtcore.kernels.predict import branches_at
from dtcore.kernels.splits import Splits

MAX_CASES = 60_000_000


@dataclass(frozen=True, eq=False)
class Branching:
    """The cases of some nodes, each with its branch."""

    cases: Cases
    first_child: Ints
    branches: Ints
    run: Run = ALONE

    @cached_property
    def _weighed(self) -> tuple[np.ndarray, ...]:
        parts = self._by_nodes(kernels.weigh_branches, self.cases.weights)
        return parts[0] if len(parts) == 1 else tuple(map(np.concatenate, zip(*parts, strict=True)))

    def _by_nodes(self, kernel: Callable[..., Result], *more: object) -> list[Result]:
        """Call a kernel with the starts and first children of blocks of nodes, and the branches."""
        starts, n = self.cases.starts, self.cases.n_nodes

        def do(block: slice) -> Result:
            ends = slice(block.start, block.stop + 1)
            return kernel(starts[ends], self.first_child[ends], self.branches, *more)

        return self.run.in_blocks(n, len(self.cases) // n, do)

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
        hand, n = kernels.Hand(cases.rows, cases.outcomes, cases.weights), starts[-1]
        sources = np.empty(n, np.int32)
        dealt = kernels.Hand._make(np.empty(n, amounts.dtype) for amounts in hand)
        self._by_nodes(kernels.deal, shares, starts, hand, sources, dealt)
        depths = cases.depths[self.parents] + 1
        children = Cases(cases.table, starts, dealt.rows, dealt.weights, depths)
        vars(children)["outcomes"] = dealt.outcomes  # nearer in memory than by row
        return children, sources


def branching_of(cases: Cases, splits: Splits, run: Run = ALONE) -> Branching:
    def route(block: slice) -> Ints:
        starts = cases.starts.clip(block.start, block.stop) - block.start
        return branches_at(splits, starts, cases.table.values, cases.rows[block])

    blocks = run.in_blocks(len(cases), 1, route)
    branches = blocks[0] if len(blocks) == 1 else np.concatenate([np.zeros(0, np.int32), *blocks])
    return Branching(cases, offsets_of(splits.n_branches), branches, run)
