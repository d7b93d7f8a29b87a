"""Sending rows afresh through splits that were chosen on other rows."""

import numpy as np

from dtcore.arrays import Bools, Ints, offsets_of, owners_of
from dtcore.engine.branching import Branching, branching_of
from dtcore.engine.cases import Cases
from dtcore.engine.missing import OwnBranch
from dtcore.engine.run import Run
from dtcore.kernels.splits import NO_BRANCH, Splits
from dtcore.model.tree import Fate, Tree, blank_history, join


def with_stray_levels(
    run: Run, splits: Splits, cases: Cases, together: bool
) -> tuple[Splits, Ints, Branching]:
    """Give branches to the levels that have none: one each, or one together.

    Also gives each branch's former number at its node, or -1, and the cases' branches. The splits
    have no surrogates.
    """
    branching = branching_of(cases, splits, run)
    former = np.arange(branching.first_child[-1]) - branching.first_child[branching.parents]
    strays = np.flatnonzero(branching.branches == NO_BRANCH)
    nodes = np.searchsorted(cases.starts, strays, side="right") - 1
    columns = splits.main_column[nodes]
    strays, nodes, columns = (array[columns >= 0] for array in (strays, nodes, columns))
    if not len(strays):
        return splits, former, branching
    levels = cases.table.values[columns, cases.rows[strays]]
    n_levels = int(levels.max()) + 1
    nodes, levels = np.divmod(np.unique(nodes * n_levels + levels.astype(np.int64)), n_levels)
    questions = np.concatenate([owners_of(splits.first_key), splits.first_question[nodes]])
    keys = np.concatenate([splits.keys, levels])
    added = splits.n_branches[nodes] + (0 if together else np.arange(len(nodes)))
    branches = np.concatenate([splits.branches, added])
    order = np.lexsort((keys, questions))
    keys, branches, is_new = keys[order], branches[order], order >= len(splits.keys)
    first_key = offsets_of(np.bincount(questions))
    splits, firsts = renumbered(splits._replace(first_key=first_key, keys=keys, branches=branches))
    return splits, np.where(is_new[firsts], -1, branches[firsts]), branching_of(cases, splits, run)


def renumbered(splits: Splits) -> tuple[Splits, Ints]:
    """Number each question's branches in order of their first keys. Also gives those keys."""
    questions = owners_of(splits.first_key)
    pairs = questions * (splits.branches.max() + 1) + splits.branches
    _, firsts, branch_of_key = np.unique(pairs, return_index=True, return_inverse=True)
    numbers = np.argsort(np.argsort(firsts))[branch_of_key]
    branches = numbers - numbers[splits.first_key[:-1]][questions]
    return splits._replace(branches=branches), np.sort(firsts)


def recount(
    run: Run, tree: Tree, cases: Cases, tops: Bools, missing: OwnBranch, strays_together: bool
) -> Tree:
    """The tree with the counts and shares that these cases give the marked nodes' subtrees."""
    stale = tree.pass_down(tops, np.logical_or)
    visited = tree.sum_up(stale.astype(np.int64)) > 0
    levels, nodes, shares, stats = [], np.zeros(1, np.int64), tree.share[:1], tree.stats[:1]
    while len(nodes):
        splits, is_stale = tree.splits.take(nodes), stale[nodes] & (nodes >= 0)
        # A node that is not on the way to a stale one is left without cases.
        entered = np.flatnonzero(visited[nodes] & ~tree.is_leaf[nodes] & (nodes >= 0))
        cases = cases.only(entered)
        splits, former, branching = with_stray_levels(run, splits, cases, strays_together)
        history, added = tree.history.take(nodes), np.flatnonzero(nodes < 0)
        history[added] = blank_history(1)
        history["fate"][added] = Fate.ADDED
        levels.append(Tree(splits, stats, shares, history))
        nodes = np.where(former >= 0, tree.first_child[nodes[branching.parents]] + former, -1)
        is_new = is_stale[branching.parents]
        with np.errstate(invalid="ignore"):
            shares = np.where(is_new, missing.shares(branching), tree.share[nodes])
        cases = branching.children(shares)[0]
        stats = np.where(is_new[:, None], cases.stats, tree.stats.take(nodes, 0))
    return join(levels)
