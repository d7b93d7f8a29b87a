"""Quinlan's error-based pruning with subtree raising.

The tree is never rebuilt here: decisions change the walk's `stands_for`.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.criteria import TINY
from dtcore.kernels.jit import few_turns, helper, kernel
from dtcore.kernels.pruning_walk import (
    FIRST_BRANCH,
    POOLED,
    WHOLE,
    Walk,
    add_tally,
    clear_tally,
    hand_on,
    is_inner,
    tally_branches,
)

ALLOWANCE = 0.1
KEPT, PRUNED, RAISED = range(3)
Decision = tuple[int, int, float, float, float, int, int]
"""A node that was cut or raised, what it then `stands_for`, and its `compared` and `removed`."""


class PruningSettings(NamedTuple):
    confidence: float
    z: float  # the normal deviate for that confidence
    hopeless_factor: float  # the share of its right rows that a nearly all-wrong leaf adds
    pool_below: float  # children lighter than this are estimated as one leaf
    inner_share: float  # if positive, raise only an inner child with this share of the weight
    regrow_below: float  # a raised child with less than this share is grown again
    strays_together: bool  # whether the levels that have no branch share one


class PruningState(NamedTuple):
    """What pruning has found out about each node."""

    estimate: Floats  # its subtree's estimated errors, or NaN if it has yet to be decided
    weight: Floats
    n_leaves: Ints
    regrown: Bools  # whether its subtree is new, and so must be decided again
    action: Ints  # KEPT, PRUNED or RAISED
    compared: Floats  # its estimates as a leaf, as a subtree and as its largest branch
    removed: Ints  # the number of leaves below it, and its split's column, before the decision


class _Seen(NamedTuple):
    """What a node's cases showed on the way down, kept until its children are decided."""

    n_branches: int
    heaviest: int  # a branch
    weight: float
    as_leaf: float
    elsewhere: float  # the estimated errors of its stray branches and pooled children


@kernel
def extra_errors(settings: PruningSettings, weight: float, errors: float) -> float:
    """What the pessimistic estimate adds to a leaf's errors."""
    base = weight * (1 - settings.confidence ** (1 / weight)) if errors < 1 else 0.0
    if errors < TINY:
        return base
    whole, z = max(errors, 1.0), settings.z
    if whole + 0.5 >= weight:
        extra = settings.hopeless_factor * max(weight - whole, 0.0)
    else:
        f = (whole + 0.5) / weight
        spread = np.sqrt(f / weight - f * f / weight + z * z / (4 * weight * weight))
        extra = weight * (f + z * z / (2 * weight) + z * spread) / (1 + z * z / weight) - whole
    return base + errors * (extra - base) if errors < 1 else extra


@kernel
def prune(
    walk: Walk,
    settings: PruningSettings,
    state: PruningState,
    top: int,
    rows: Ints,
    weights: Floats,
    put_off: int,
) -> tuple[list[tuple[int, Ints, Floats]], list[Decision]]:
    """Decide every node from `top` down that can be decided, children first.

    Gives, with their cases, the raised nodes that must be grown again. The nodes above them stay
    undecided. With `put_off` it decides no split, and gives the subtrees for threads to take: those
    of fewer cases than that, and those that were regrown. Also gives its decisions, in order.
    """
    branches, unseen = np.empty(len(rows), np.int32), _Seen(0, 0, 0.0, 0.0, 0.0)
    left = [(top, rows, weights)][:0]  # empty, but numba can tell its type
    decisions = [(top, top, 0.0, 0.0, 0.0, top, top)][:0]
    # A node is taken twice: unseen on the way down, and seen once its children are decided.
    # `again` says that its cases have changed, so that earlier decisions no longer hold.
    stack = [(top, rows, weights, False, unseen)]
    while stack:
        node, rows, weights, again, seen = stack.pop()
        source, again = walk.stands_for[node], again or state.regrown[node]
        if seen.n_branches:
            raised = -1 if put_off else _decide(walk, settings, state, node, rows, weights, seen)
            if walk.stands_for[node] != source:
                as_leaf, as_subtree, as_branch = state.compared[node]
                leaves, column = state.removed[node]
                now = walk.stands_for[node]
                decisions.append((node, now, as_leaf, as_subtree, as_branch, leaves, column))
            if raised < 0:
                continue
            if again or state.weight[raised] >= settings.regrow_below * seen.weight - TINY:
                stack.append((node, rows, weights, True, unseen))
            else:
                left.append((node, rows, weights))
            continue
        is_settled = state.action[node] == RAISED or not np.isnan(state.estimate[node])
        if source < 0 or (is_settled and not again):
            continue
        if put_off and (again or len(rows) < put_off):
            left.append((node, rows, weights))
            continue
        n_branches, total, n = tally_branches(walk, source, rows, weights, branches)
        new_rows, new_weights = np.empty(n + 1, np.int32), np.empty(n + 1)
        hand_on(walk, n_branches, total, rows, weights, branches, new_rows, new_weights)
        seen = _see(walk, settings, state, source, n_branches, total, again)
        stack.append((node, rows, weights, again, seen))
        for branch in range(n_branches):
            if is_inner(walk, source, branch):
                child = walk.first_child[source] + branch
                own = slice(walk.begin[branch], walk.end[branch])
                stack.append((child, new_rows[own], new_weights[own], again, unseen))
    return left, decisions


@helper
def _see(
    walk: Walk,
    settings: PruningSettings,
    state: PruningState,
    source: int,
    n_branches: int,
    total: float,
    again: bool,
) -> _Seen:
    """Use up the branches' tallies, and give the children that are leaves their estimates."""
    strays, heaviest = 0.0, 0
    for branch in range(n_branches):
        tally, child = FIRST_BRANCH + branch, walk.first_child[source] + branch
        is_pooled = walk.weights[branch] < settings.pool_below
        add_tally(walk, WHOLE, tally, 1.0)
        add_tally(walk, POOLED, tally, 1.0 if is_pooled else 0.0)
        errors = _drain(walk, settings, tally)
        if child >= walk.first_child[source + 1]:
            strays += 0.0 if is_pooled else errors
        else:
            state.weight[child] = walk.weights[branch]
            if walk.stands_for[child] < 0 and (again or np.isnan(state.estimate[child])):
                state.estimate[child], state.n_leaves[child] = errors, 1
        more = walk.weights[branch] - walk.weights[heaviest]
        if more > TINY or (more > -TINY and walk.order[branch] > walk.order[heaviest]):
            heaviest = branch  # on a tie Weka takes that of the last level
    as_leaf, pooled = _drain(walk, settings, WHOLE), _drain(walk, settings, POOLED)
    return _Seen(n_branches, heaviest, total, as_leaf, strays + pooled)


@kernel
def _decide(
    walk: Walk,
    settings: PruningSettings,
    state: PruningState,
    node: int,
    rows: Ints,
    weights: Floats,
    seen: _Seen,
) -> int:
    """Keep the node, make it a leaf, or put a child in its place. Gives that child, or -1."""
    source, estimate = walk.stands_for[node], state.estimate
    n_leaves, as_leaf, as_subtree = seen.n_branches, seen.as_leaf, seen.elsewhere
    for child in range(walk.first_child[source], walk.first_child[source + 1]):
        n_leaves += state.n_leaves[child] - 1
        is_pooled = state.weight[child] < settings.pool_below and not np.isnan(estimate[child])
        as_subtree += 0.0 if is_pooled else estimate[child]
    if np.isnan(as_subtree):  # a node below is waiting to be regrown
        return -1
    largest = _largest(walk, settings, state, source, seen)
    as_branch = _estimate(walk, settings, largest, rows, weights) if largest >= 0 else as_leaf
    action, state.regrown[node] = KEPT, False
    if as_leaf - min(as_subtree, as_branch) < ALLOWANCE + TINY:
        action = PRUNED
    elif largest >= 0 and as_branch - as_subtree < ALLOWANCE + TINY:
        action = RAISED
    if action != KEPT or state.action[node] != RAISED:
        state.action[node] = action
        state.compared[node, 0], state.compared[node, 1] = as_leaf, as_subtree
        state.compared[node, 2] = as_branch if largest >= 0 else np.nan
        state.removed[node, 0] = n_leaves
        state.removed[node, 1] = walk.splits.column[walk.splits.first_question[source]]
    if action == KEPT:
        estimate[node], state.n_leaves[node] = as_subtree, n_leaves
    elif action == PRUNED:
        walk.stands_for[node], estimate[node], state.n_leaves[node] = -1, as_leaf, 1
    else:
        walk.stands_for[node], estimate[node] = walk.stands_for[largest], np.nan
    return largest if action == RAISED else -1


@helper
def _largest(
    walk: Walk, settings: PruningSettings, state: PruningState, source: int, seen: _Seen
) -> int:
    """The child to consider raising, or -1."""
    first, best = walk.first_child[source], -1
    if settings.inner_share == 0:
        return first + seen.heaviest if is_inner(walk, source, seen.heaviest) else -1
    splits, own = walk.splits, walk.splits.first_question[source]
    least = settings.inner_share * seen.weight - TINY
    for child in range(first, walk.first_child[source + 1]):
        if walk.stands_for[child] >= 0 and state.weight[child] >= least:
            theirs = splits.first_question[walk.stands_for[child]]
            repeats = splits.column[theirs] == splits.column[own] and not splits.by_level[own]
            if not repeats and (best < 0 or state.weight[child] > state.weight[best] + TINY):
                best = child
    return best


@kernel
def _estimate(
    walk: Walk, settings: PruningSettings, top: int, rows: Ints, weights: Floats
) -> float:
    """The estimated errors of a subtree as it stands, if it received these cases."""
    errors, branches, waiting = 0.0, np.empty(len(rows), np.int32), [(top, rows, weights)]
    while waiting:
        node, rows, weights = waiting.pop()
        source, new_rows, new_weights = walk.stands_for[node], rows, weights
        n_branches, total, n = tally_branches(walk, source, rows, weights, branches)
        if n:
            new_rows, new_weights = np.empty(n + 1, np.int32), np.empty(n + 1)
            hand_on(walk, n_branches, total, rows, weights, branches, new_rows, new_weights)
        for branch in range(n_branches):
            tally, own = FIRST_BRANCH + branch, slice(walk.begin[branch], walk.end[branch])
            if walk.weights[branch] < settings.pool_below:
                add_tally(walk, POOLED, tally, 1.0)
            elif own.start < own.stop:
                waiting.append((walk.first_child[source] + branch, new_rows[own], new_weights[own]))
            else:
                errors += _drain(walk, settings, tally)
            clear_tally(walk, tally)
        errors += _drain(walk, settings, POOLED)
    return errors


@helper
def _drain(walk: Walk, settings: PruningSettings, tally: int) -> float:
    """The estimated errors of a leaf with this tally, which is set back to zero.

    With sampling weights the leaf is as uncertain as one of its effective number of rows.
    """
    weight = most = 0.0
    for k in range(walk.counts.shape[1]):
        few_turns()
        weight, most = weight + walk.counts[tally, k], max(most, walk.counts[tally, k])
        walk.counts[tally, k] = 0.0
    squares, walk.squares[tally] = walk.squares[tally], 0.0
    if weight < TINY:
        return 0.0
    errors, per_row = weight - most, squares / weight if squares else 1.0
    return errors + per_row * extra_errors(settings, weight / per_row, errors / per_row)
