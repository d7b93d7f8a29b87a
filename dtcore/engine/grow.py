"""The growth loop: search, choose and descend, one level at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from dtcore.arrays import Floats, Ints, offsets_of
from dtcore.engine.branching import Branching, branching_of
from dtcore.engine.candidates import n_log_n
from dtcore.engine.cases import Cases
from dtcore.engine.frontier import Frontier
from dtcore.engine.method import Contest, Method, Stop, assess
from dtcore.engine.run import Run
from dtcore.errors import UserError
from dtcore.kernels.splits import Splits
from dtcore.model.tree import WEIGHT, Tree, blank_history, breadth_first

_CELLS_AT_ONCE = 1 << 21
_ITEMS_AT_ONCE = 1 << 24
CONTESTS_KEPT = 48
MAX_SHARED_WORK = 2_000_000_000


@dataclass(frozen=True, eq=False)
class Growth:
    """A tree as it was grown, and all that it takes to work any of its choices again."""

    tree: Tree
    method: Method
    roots: Cases
    contests: Mapping[int, Contest] = field(default_factory=dict)

    def weight_at(self, node: int) -> float:
        stats = self.tree.stats[node]
        return float(stats[WEIGHT] if self.roots.table.schema.is_regression else stats.sum())

    def cases_at(self, node: int) -> Cases:
        path = self.tree.path(node)
        root = self.roots.take(np.array(path[:1]))[0]
        rows, weights = self.tree.reach(node, root.table.values, root.rows, root.weights)
        return Cases.at_one_node(root.table, rows, weights, int(root.depths[0]) + len(path) - 1)


def grow(
    run: Run, method: Method, roots: Cases, growths: list[Growth], opening: Splits | None = None
) -> Tree:
    """Grow a tree from each root and add the record to `growths`.

    `opening` gives the roots their splits, where the method is not to choose them.
    """
    nodes = _Nodes()
    root_ids = nodes.add(roots.stats, np.ones(roots.n_nodes))
    opened = np.arange(roots.n_nodes) if opening else _open(method, roots)
    first = roots if len(opened) == roots.n_nodes else roots.take(opened)[0]
    waiting: list[Callable[[], tuple[Frontier, Ints]]] = []
    if len(opened):
        waiting.append(lambda: (method.frontier(run, first), root_ids[opened]))
    effort = remaining = _effort(first.node_weights)
    shared_work = 0.0
    contests: dict[int, Contest] = {}
    p_values: dict[int, float] = {}
    while waiting:
        run.report(1 - remaining / effort)
        frontier, ids = waiting.pop()()
        if opening:
            splits, branching, opening = opening, branching_of(frontier.cases, opening, run), None
        else:
            splits, branching, scores = _best_splits(frontier, method, ids, contests)
            if method.criterion.is_test:
                p_values.update(
                    zip(ids.tolist(), (10.0 ** -np.maximum(scores, 0)).tolist(), strict=True)
                )
        splits, branching, shares = method.missing.complete(frontier, splits, branching)
        children, sources = branching.children(shares)
        nodes.split(ids, splits, nodes.count + branching.first_child[:-1])
        ids = nodes.add(children.stats, shares)
        still_open = _open(method, children)
        if run.progress:
            remaining += _effort(children.node_weights[still_open])
            remaining -= _effort(frontier.cases.node_weights)
        shared_work += max(len(children) - len(frontier.cases), 0) * len(roots.table.values)
        _check_shared_work(shared_work)
        batches = _batches(children, still_open, len(roots))
        waiting += (
            partial(_follow, frontier, children, sources, ids, len(batches) == 1, batch)
            for batch in batches
        )
    tree, order = nodes.tree(roots.n_nodes)
    tree.history["growth"], tree.history["origin"] = len(growths), np.arange(len(tree))
    if p_values:
        tree.history["p_value"] = [p_values.get(made, np.nan) for made in order.tolist()]
        tree.history["p_value"][tree.is_leaf] = np.nan
    top = enumerate(order[:CONTESTS_KEPT].tolist())
    contests = {node: contests[made] for node, made in top if made in contests}
    growths.append(Growth(tree, method, replace(roots), contests))
    return tree


def _open(method: Method, cases: Cases) -> Ints:
    return np.flatnonzero(method.limits.stops(cases) == np.int8(Stop.OPEN))


def _best_splits(
    frontier: Frontier, method: Method, ids: Ints, contests: dict[int, Contest]
) -> tuple[Splits, Branching, Floats]:
    """Also gives each node's winning score."""
    kept = ids[ids < CONTESTS_KEPT].tolist() if frontier.run.keeps_contests else []
    if method.shortcuts and not kept:
        method = replace(method, cuts=method.shortcuts[0], groups=method.shortcuts[1])
    assessment = assess(frontier, method)
    contests.update((node, assessment.contest(index)) for index, node in enumerate(kept))
    splits = assessment.splits(assessment.choice.winners)
    first_child = offsets_of(splits.n_branches)
    scores = assessment.candidates.score[assessment.choice.winners, np.arange(len(ids))]
    branching = Branching(frontier.cases, first_child, assessment.branches(), frontier.run)
    return splits, branching, scores


def _effort(weights: Floats) -> float:
    return float(n_log_n(weights + 1).sum())


def _check_shared_work(work: float) -> None:
    if work > MAX_SHARED_WORK:
        raise UserError(
            "So many values are missing that sharing their rows among the branches would take "
            "too long. Limit the depth, raise the minimum rows in a branch, or use CART or CHAID, "
            "which never divide a row."
        )


def _batches(cases: Cases, nodes: Ints, n_rows: int) -> list[Ints]:
    """Usually one. Wide tables and shared-out rows go in parts, which bounds the memory."""
    if not len(nodes):
        return []
    n_columns = len(cases.table.values)
    per_case = 1 / max(2 * n_rows, _ITEMS_AT_ONCE // n_columns)
    per_node = n_columns / _CELLS_AT_ONCE
    if len(cases) * per_case + len(nodes) * per_node < 2:
        return [nodes]
    load = np.maximum(np.diff(cases.starts)[nodes] * per_case, per_node)
    return np.split(nodes, np.flatnonzero(np.diff(np.floor(np.cumsum(load) / 2))) + 1)


def _follow(
    frontier: Frontier, children: Cases, sources: Ints, ids: Ints, reuse: bool, nodes: Ints
) -> tuple[Frontier, Ints]:
    if len(nodes) < children.n_nodes:
        children, pick = children.take(nodes)
        sources = pick(sources)
    return frontier.follow(children, sources, reuse), ids[nodes]


class _Nodes:
    """Nodes in the order in which they are made."""

    def __init__(self) -> None:
        self.count = 0
        self._stats: list[Floats] = []
        self._shares: list[Floats] = []
        self._splits = [Splits.leaves(0)]
        self._split_ids: list[Ints] = [np.zeros(0, np.int64)]
        self._first_children: list[Ints] = [np.zeros(0, np.int64)]

    def add(self, stats: Floats, shares: Floats) -> Ints:
        self._stats.append(stats)
        self._shares.append(shares)
        self.count += len(shares)
        return np.arange(self.count - len(shares), self.count)

    def split(self, ids: Ints, splits: Splits, first_children: Ints) -> None:
        self._splits.append(splits)
        self._split_ids.append(ids)
        self._first_children.append(first_children)

    def tree(self, n_roots: int) -> tuple[Tree, Ints]:
        """Also gives each node's number as it was made."""
        splits, ids = Splits.join(self._splits), np.concatenate(self._split_ids)
        split_of = np.full(self.count, -1)
        split_of[ids] = np.arange(len(ids))
        first_children = np.concatenate(self._first_children)
        order = breadth_first(np.arange(n_roots), first_children, splits.n_branches, split_of)
        self._stats = [np.concatenate(self._stats)]  # with many classes, copies fill the memory
        stats = self._stats[0].take(order, 0)
        shares = np.concatenate(self._shares)[order]
        return Tree(splits.take(split_of[order]), stats, shares, blank_history(self.count)), order
