"""Pruning as it went, so that the tree can be shown after any of its decisions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Ints
from dtcore.model.tree import LEAF, Tree

FIGURES = "as_leaf", "as_subtree", "as_branch", "removed_leaves", "removed_column"
"""The parts of a node's history that give the grounds of a decision."""


@dataclass(frozen=True, eq=False)
class Decisions:
    """In turn each of `nodes` becomes a LEAF, or takes over the split of its node in `sources`.

    `notes` is their history. `recount` sends the rows afresh through a raised branch.
    """

    tree: Tree
    nodes: Ints
    sources: Ints
    notes: np.ndarray
    recount: Callable[[Tree], Tree] = lambda tree: tree

    def __len__(self) -> int:
        return len(self.nodes)

    def after(self, n: int) -> tuple[Tree, Ints]:
        """The tree after n decisions, before any recount, and each node's former number."""
        latest = np.full(len(self.tree), -1)
        latest[self.nodes[:n]] = np.arange(n)
        stands_for = np.arange(len(self.tree))
        stands_for[self.nodes[:n]] = self.sources[:n]
        pruned, places = self.tree.reshape(stands_for)
        history, at = pruned.history, np.flatnonzero(latest[places] >= 0)
        raised = at[stands_for[places[at]] != LEAF]
        history[raised] = self.tree.history[stands_for[places[raised]]]
        for name in ("fate", *FIGURES):
            history[name][at] = self.notes[name][latest[places[at]]]
        return pruned, places

    def around(self, decision: int) -> tuple[tuple[Tree, int], tuple[Tree, int]]:
        """The tree just before a decision and just after it, each with the node decided."""
        return self._showing(decision, decision), self._showing(decision + 1, decision)

    def _showing(self, n: int, decision: int) -> tuple[Tree, int]:
        tree, places = self.after(n)
        record = tree.history[np.flatnonzero(places == self.nodes[decision])[0]]
        tree = self.recount(tree)
        return tree, _place_of(tree, record)


@dataclass(frozen=True, eq=False)
class Reshaping:
    """One step that is neither a cut nor a raise, with the first node that it changed."""

    tree: Tree
    node: int
    recount: Callable[[Tree], Tree] = lambda tree: tree

    def __len__(self) -> int:
        return 1

    def showing(self) -> tuple[Tree, int]:
        tree = self.recount(self.tree)
        same = tree is self.tree
        return tree, self.node if same else _place_of(tree, self.tree.history[self.node])


Passes = list[Decisions | Reshaping] | None
"""Where pruning records its passes, if anywhere."""


def _place_of(tree: Tree, record: np.void) -> int:
    """Of the node that grew as this one did. A recount may add branches, which shifts the rest."""
    history = tree.history
    is_it = (history["growth"] == record["growth"]) & (history["origin"] == record["origin"])
    return int(is_it.argmax())
