"""Pruning for C4.5 and C5.0: tree in, tree out, with the reasons in each node's history."""

from dataclasses import replace
from itertools import chain

import numpy as np

from dtcore.arrays import Floats, Ints, across, offsets_of, owners_of
from dtcore.engine.cases import Cases
from dtcore.engine.grow import Growth, grow
from dtcore.engine.method import Method
from dtcore.engine.passes import FIGURES, Decisions, Passes, Reshaping
from dtcore.engine.recount import recount, renumbered, with_stray_levels
from dtcore.engine.run import ALONE, Run
from dtcore.kernels import error_estimates as kernels
from dtcore.kernels.error_estimates import Decision, PruningSettings, PruningState
from dtcore.kernels.pruning_walk import Walk, scratch
from dtcore.kernels.weakest_links import spend_budget
from dtcore.model.models import TreeModel
from dtcore.model.tree import LEAF, Fate, Tree, blank_history

_FATES = np.array([Fate.GROWN, Fate.PRUNED, Fate.RAISED])
_UNTOUCHED = -1
_WORTH_THREADS = 20_000  # cases
Subtree = tuple[int, Ints, Floats]
"""A node, and its cases' rows and weights."""


def leaf_errors(tree: Tree) -> Floats:
    return across(np.add, tree.stats) - across(np.maximum, tree.stats)


def cut_with_reason(
    tree: Tree,
    nodes: Ints,
    fate: Fate,
    figures: tuple[Floats, Floats, Ints],
    passes: Passes = None,
) -> Tree:
    """Make leaves of the nodes, of which none may follow one above it.

    `figures` are each node's errors as a leaf, and its errors and leaves as a subtree.
    """
    notes = blank_history(len(nodes))
    notes["fate"], notes["removed_column"] = fate, tree.splits.main_column[nodes]
    for name, by_node in zip(("as_leaf", "as_subtree", "removed_leaves"), figures, strict=True):
        notes[name] = by_node[nodes]
    cuts = Decisions(tree, nodes, np.full(len(nodes), LEAF), notes)
    if passes is not None:
        passes.append(cuts)
    return cuts.after(len(cuts))[0]


def collapse(
    tree: Tree, factor: float, slack: float, passes: Passes = None, spare_roots: bool = False
) -> Tree:
    """Undo the splits whose leaves make at least factor × the node's own errors − slack."""
    own = leaf_errors(tree)
    below = tree.sum_up(own * tree.is_leaf)
    useless = ~tree.is_leaf & (below >= factor * own - slack)
    useless[: tree.n_roots] &= not spare_roots
    tops = np.flatnonzero(useless & (tree.pass_down(useless.astype(np.int64), np.add) == 1))
    return cut_with_reason(tree, tops[::-1], Fate.COLLAPSED, (own, below, tree.n_leaves), passes)


def prune_by_errors(
    run: Run,
    tree: Tree,
    cases: Cases,
    method: Method,
    settings: PruningSettings,
    growths: list[Growth],
) -> Tree:
    """Each round decides all it can, and then regrows, as one forest, the nodes that need it."""
    table, state, rounds = cases.table, _fresh_state(tree), 0
    labels = table.target.astype(np.int16)

    def recounted(tree: Tree, run: Run = ALONE) -> Tree:
        if not (raised := tree.history["fate"] == Fate.RAISED).any():
            return tree
        return recount(run, tree, cases, raised, method.missing, settings.strays_together)

    while True:
        run.report(rounds / (rounds + 4))
        stands_for = np.where(tree.is_leaf, LEAF, np.arange(len(tree)))
        to_regrow, decisions = _decide(run, tree, stands_for, cases, labels, settings, state)
        if run.passes is not None and decisions:
            run.passes.append(Decisions(tree, *_as_arrays(decisions), recounted))
        tree, places = _as_decided(tree, stands_for, state)
        if not to_regrow:
            return recounted(tree, run)
        new_number = np.empty(len(state.estimate), np.int64)
        new_number[places] = np.arange(len(places))
        nodes, rows, weights = zip(*to_regrow, strict=True)
        at = new_number[list(nodes)]
        starts = offsets_of(np.array([len(own) for own in rows]))
        depths = tree.depth[at] + cases.depths[0]
        roots = Cases(table, starts, np.concatenate(rows), np.concatenate(weights), depths)
        opening = with_stray_levels(run, tree.splits.take(at), roots, settings.strays_together)[0]
        quiet = replace(run, progress=None)
        forest = collapse(grow(quiet, method, roots, growths, opening), 0.999, 0, spare_roots=True)
        forest.history[: len(at)] = tree.history[at]
        tree, sources = tree.graft(at, forest)
        state = _carried(tree, state, places, sources, len(at))
        if run.passes is not None:
            run.passes.append(Reshaping(tree, int(np.argmax(state.regrown)), recounted))
        rounds += 1


def _as_arrays(decisions: list[Decision]) -> tuple[Ints, Ints, np.ndarray]:
    nodes, sources, *figures = map(np.array, zip(*decisions, strict=True))
    notes = blank_history(len(nodes))
    notes["fate"] = np.where(sources == LEAF, Fate.PRUNED, Fate.RAISED)
    for name, by_decision in zip(FIGURES, figures, strict=True):
        notes[name] = by_decision
    return nodes, sources, notes


def _decide(
    run: Run,
    tree: Tree,
    stands_for: Ints,
    cases: Cases,
    labels: Ints,
    settings: PruningSettings,
    state: PruningState,
) -> tuple[list[Subtree], list[Decision]]:
    """The nodes to regrow, and the decisions made. Threads take the smaller subtrees first."""
    table, schema = cases.table, cases.table.schema
    nodes = tree.splits, tree.first_child, stands_for, settings.strays_together
    rows = table.values, labels, np.zeros(0) if table.weights is None else table.weights
    most = max(len(column.levels) for column in schema.features), len(schema.classes)
    decisions: list[Decision] = []

    def decide(subtrees: list[Subtree], put_off: int = 0) -> list[Subtree]:
        walk = Walk._make((*nodes, *rows, *scratch(*most)))
        done = [kernels.prune(walk, settings, state, *top, put_off) for top in subtrees]
        decisions.extend(chain(*(made for _, made in done)))
        return [*chain(*(left for left, _ in done))]

    def share_out(parts: list[Subtree]) -> list[list[Subtree]]:
        return run.in_blocks(len(parts), len(cases), lambda b: decide(parts[b]), each=8)

    whole, found = [(0, cases.rows, cases.weights)], []
    if run.pool and len(cases) >= _WORTH_THREADS:
        for size in len(cases) // (2 * run.n_threads), len(cases):
            found += share_out(decide(whole, size))
    return sorted(chain(*found, decide(whole)), key=lambda subtree: subtree[0]), decisions


def _fresh_state(tree: Tree) -> PruningState:
    n = len(tree)
    return PruningState(
        estimate=np.full(n, np.nan),
        weight=np.zeros(n),
        n_leaves=np.ones(n, np.int64),
        regrown=np.zeros(n, bool),
        action=np.full(n, _UNTOUCHED),
        compared=np.empty((n, 3)),
        removed=np.empty((n, 2), np.int64),
    )


def _carried(
    tree: Tree, state: PruningState, places: Ints, sources: Ints, n_regrown: int
) -> PruningState:
    """What stays decided after a graft."""
    fresh, kept = _fresh_state(tree), sources < len(places)
    fresh.estimate[kept] = state.estimate[places[sources[kept]]]
    fresh.n_leaves[kept] = state.n_leaves[places[sources[kept]]]
    fresh.regrown[:] = ~kept & (sources < len(places) + n_regrown)
    return fresh


def _as_decided(tree: Tree, stands_for: Ints, state: PruningState) -> tuple[Tree, Ints]:
    """The pruned tree, with the reasons in its history, and each node's former number."""
    pruned, places = tree.reshape(stands_for)
    history, sources, action = pruned.history, stands_for[places], state.action[places]
    inner = np.flatnonzero(sources != LEAF)
    for name in ("growth", "origin"):
        history[name][inner] = tree.history[name][sources[inner]]
    stays_raised = (action == kernels.KEPT) & (history["fate"] == Fate.RAISED)
    noted = np.flatnonzero((action != _UNTOUCHED) & ~stays_raised)
    history["fate"][noted] = _FATES[action[noted]]
    for name, figures in zip(FIGURES, [*state.compared.T, *state.removed.T], strict=True):
        history[name][noted] = figures[places[noted]]
    return pruned, places


def prune_globally(tree: Tree, cases: Cases, passes: Passes = None) -> Tree:
    """Give up as many as one standard error of the training errors, for the most leaves."""
    errors = leaf_errors(tree)
    table = cases.table if cases.is_every_row else cases.table.take(cases.rows)
    wrong = cases.weights[TreeModel(table.schema, tree).predict(table.values) != table.labels].sum()
    design_effect = cases.node_weights[0] / cases.effective_rows[0]
    budget = np.sqrt(design_effect * wrong * max(1 - wrong / tree.stats[0].sum(), 0))
    below, n_leaves = spend_budget(tree.first_child, errors, budget)
    nodes = np.flatnonzero(n_leaves)[::-1]
    return cut_with_reason(tree, nodes, Fate.PRUNED_GLOBALLY, (errors, below, n_leaves), passes)


def merge_like_leaves(tree: Tree, predictions: Ints, columns: Ints, passes: Passes = None) -> Tree:
    """Where a split groups the levels of one of `columns`, join the leaves that say the same."""
    parent, nodes = tree.parent, np.arange(len(tree))
    leaves = nodes[tree.is_leaf & (parent >= 0) & np.isin(tree.splits.main_column[parent], columns)]
    kinds = parent[leaves] * tree.stats.shape[1] + predictions[leaves]
    _, firsts, kind_of_leaf = np.unique(kinds, return_index=True, return_inverse=True)
    into = nodes.copy()
    into[leaves] = leaves[firsts][kind_of_leaf]
    alone = np.bincount(parent[1:], (into == nodes)[1:], len(tree)) == 1
    into = np.where(alone[parent] & (parent >= 0), nodes, into)
    kept = into == nodes
    if kept.all():
        return tree
    stats, history = np.zeros_like(tree.stats), tree.history.copy()
    np.add.at(stats, into, tree.stats)
    history[into[~kept]] = blank_history(1)
    history["fate"][into[~kept]] = Fate.MERGED
    history["removed_leaves"][into[~kept]] = np.bincount(into)[into[~kept]]
    splits = tree.splits
    first_child = tree.first_child[owners_of(splits.first_question)[owners_of(splits.first_key)]]
    splits = splits._replace(branches=into[first_child + splits.branches] - first_child)
    splits = renumbered(splits)[0].take(nodes[kept])
    tree = Tree(splits, stats[kept], np.bincount(into, tree.share, len(tree))[kept], history[kept])
    if passes is not None:
        passes.append(Reshaping(tree, int(np.argmax(tree.history["fate"] == Fate.MERGED))))
    return tree
