"""Quinlan's error-based pruning with subtree raising.

The tree is never rebuilt here. `stands_for[node]` names the node whose split and children it now
has, or -1 for a leaf.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.criteria import TINY, add_row, clear_row
from dtcore.kernels.dividing import FIRST_BRANCH, POOLED, WHOLE, Work, deal, divide, is_inner
from dtcore.kernels.jit import few_turns, helper, kernel

ALLOWANCE = 0.1
KEPT, PRUNED, RAISED = range(3)


class Rules(NamedTuple):
    confidence: float
    z: float
    hopeless_factor: float  # the share of its right rows that a nearly all-wrong leaf adds
    pool_below: float  # children lighter than this are estimated as one leaf
    inner_share: float  # if positive, raise only an inner child with this share of the weight
    regrow_below: float  # a raised child with less than this share is grown again
    strays_together: bool  # whether the levels that have no branch share one


class State(NamedTuple):
    """For each node. An estimate of NaN means that the node has yet to be decided."""

    stands_for: Ints
    estimate: Floats
    weight: Floats
    n_leaves: Ints
    regrown: Bools
    action: Ints
    compared: Floats  # as a leaf, as a subtree and as its largest branch
    removed: Ints  # leaves and column


@kernel
def extra_errors(rules: Rules, weight: float, errors: float) -> float:
    """What the pessimistic estimate adds to a leaf's errors."""
    base = weight * (1 - rules.confidence ** (1 / weight)) if errors < 1 else 0.0
    if errors < TINY:
        return base
    whole, z = max(errors, 1.0), rules.z
    if whole + 0.5 >= weight:
        extra = rules.hopeless_factor * max(weight - whole, 0.0)
    else:
        f = (whole + 0.5) / weight
        spread = np.sqrt(f / weight - f * f / weight + z * z / (4 * weight * weight))
        extra = weight * (f + z * z / (2 * weight) + z * spread) / (1 + z * z / weight) - whole
    return base + errors * (extra - base) if errors < 1 else extra


@helper
def _drain(rules: Rules, counts: Floats, row: int) -> float:
    """The estimated errors of a leaf with a row of counts, which is set back to zero."""
    weight = most = 0.0
    for k in range(counts.shape[1]):
        few_turns()
        weight, most = weight + counts[row, k], max(most, counts[row, k])
        counts[row, k] = 0.0
    return weight - most + extra_errors(rules, weight, weight - most) if weight >= TINY else 0.0


@kernel
def _estimate(
    work: Work, rules: Rules, stands_for: Ints, top: int, rows: Ints, weights: Floats
) -> float:
    """The estimated errors of a subtree as it stands, if it received these rows."""
    errors, counts, branches = 0.0, work.counts, np.empty(len(rows), np.int32)
    waiting, together = [(top, rows, weights)], rules.strays_together
    while waiting:
        node, rows, weights = waiting.pop()
        source, start = stands_for[node], 0
        n_branches, total, n = divide(work, together, stands_for, source, rows, weights, branches)
        dealt_rows, dealt_weights = rows, weights
        if n:
            dealt_rows, dealt_weights = np.empty(n + 1, np.int32), np.empty(n + 1)
            deal(work, n_branches, total, rows, weights, branches, dealt_rows, dealt_weights)
        for branch in range(n_branches):
            row, size = FIRST_BRANCH + branch, work.sizes[branch]
            goes_on = size > 0 and is_inner(work, stands_for, source, branch)
            end = work.cursor[row] if goes_on else start
            if size < rules.pool_below:
                add_row(counts, POOLED, counts, row, 1.0)
            elif goes_on:
                child = work.first_child[source] + branch
                waiting.append((child, dealt_rows[start:end], dealt_weights[start:end]))
            else:
                errors += _drain(rules, counts, row)
            clear_row(counts, row)
            start = end
        errors += _drain(rules, counts, POOLED)
    return errors


@helper
def _heaviest(work: Work, n_branches: int) -> int:
    """Weka's largest branch: on a tie, that of the last level."""
    best = 0
    for branch in range(1, n_branches):
        more = work.sizes[branch] - work.sizes[best]
        if more > TINY or (more > -TINY and work.order[branch] > work.order[best]):
            best = branch
    return best


@helper
def _largest(
    work: Work, rules: Rules, state: State, source: int, heaviest: int, total: float
) -> int:
    """The child to consider raising, or -1."""
    first, best = work.first_child[source], -1
    if rules.inner_share == 0:
        return first + heaviest if is_inner(work, state.stands_for, source, heaviest) else -1
    splits, own = work.splits, work.splits.first_question[source]
    least = rules.inner_share * total - TINY
    for child in range(first, work.first_child[source + 1]):
        if state.stands_for[child] >= 0 and state.weight[child] >= least:
            theirs = splits.first_question[state.stands_for[child]]
            repeats = splits.column[theirs] == splits.column[own] and not splits.by_level[own]
            if not repeats and (best < 0 or state.weight[child] > state.weight[best] + TINY):
                best = child
    return best


@kernel
def prune(
    work: Work, rules: Rules, state: State, top: int, rows: Ints, weights: Floats, put_off: int
) -> list[tuple[int, Ints, Floats]]:
    """Decide every node from `top` down that can be decided, children first.

    Gives, with their cases, the raised nodes that must be grown again. The nodes above them stay
    undecided. With `put_off` it decides no split, and gives the subtrees for threads to take: those
    of fewer cases than that, and those that were regrown.
    """
    stands_for, estimate, counts = state.stands_for, state.estimate, work.counts
    branches, together = np.empty(len(rows), np.int32), rules.strays_together
    left = [(top, rows, weights)]
    left.pop()
    # A node is stacked first with no branches, and once its children are, with its own figures.
    unseen = 0, 0, 0.0, 0.0, 0.0
    stack = [(top, rows, weights, False, unseen)]
    while stack:
        node, rows, weights, again, figures = stack.pop()
        n_leaves, heaviest, total, as_leaf, as_subtree = figures
        source = stands_for[node]
        again |= state.regrown[node]
        if not n_leaves:
            is_settled = state.action[node] == RAISED or not np.isnan(estimate[node])
            if source < 0 or (is_settled and not again):
                continue
            if put_off and (again or len(rows) < put_off):
                left.append((node, rows, weights))
                continue
            n_leaves, total, n = divide(work, together, stands_for, source, rows, weights, branches)
            dealt_rows, dealt_weights = np.empty(n + 1, np.int32), np.empty(n + 1)
            deal(work, n_leaves, total, rows, weights, branches, dealt_rows, dealt_weights)
            place, start = len(stack), 0
            stack.append((node, rows, weights, again, unseen))
            for branch in range(n_leaves):
                row, child = FIRST_BRANCH + branch, work.first_child[source] + branch
                is_pooled = work.sizes[branch] < rules.pool_below
                add_row(counts, WHOLE, counts, row, 1.0)
                add_row(counts, POOLED, counts, row, 1.0 if is_pooled else 0.0)
                errors = _drain(rules, counts, row)
                if child >= work.first_child[source + 1]:
                    as_subtree += 0.0 if is_pooled else errors
                    continue
                state.weight[child] = work.sizes[branch]
                if stands_for[child] < 0:
                    if again or np.isnan(estimate[child]):
                        estimate[child], state.n_leaves[child] = errors, 1
                else:
                    end = work.cursor[row] if work.sizes[branch] > 0 else start
                    own_rows, own_weights = dealt_rows[start:end], dealt_weights[start:end]
                    stack.append((child, own_rows, own_weights, again, unseen))
                    start = end
            as_leaf, as_pooled = _drain(rules, counts, WHOLE), _drain(rules, counts, POOLED)
            figures = n_leaves, _heaviest(work, n_leaves), total, as_leaf, as_subtree + as_pooled
            stack[place] = node, rows, weights, again, figures
            continue

        for child in range(work.first_child[source], work.first_child[source + 1]):
            n_leaves += state.n_leaves[child] - 1
            is_pooled = state.weight[child] < rules.pool_below and not np.isnan(estimate[child])
            as_subtree += 0.0 if is_pooled else estimate[child]
        if put_off or np.isnan(as_subtree):
            continue
        state.regrown[node], as_branch = False, as_leaf
        largest = _largest(work, rules, state, source, heaviest, total)
        if largest >= 0:
            as_branch = _estimate(work, rules, stands_for, largest, rows, weights)
        action = KEPT
        if as_leaf - min(as_subtree, as_branch) < ALLOWANCE + TINY:
            action = PRUNED
        elif largest >= 0 and as_branch - as_subtree < ALLOWANCE + TINY:
            action = RAISED
        if action != KEPT or state.action[node] != RAISED:
            state.action[node] = action
            state.compared[node, 0], state.compared[node, 1] = as_leaf, as_subtree
            state.compared[node, 2] = as_branch if largest >= 0 else np.nan
            state.removed[node, 0] = n_leaves
            state.removed[node, 1] = work.splits.column[work.splits.first_question[source]]
        if action == KEPT:
            estimate[node], state.n_leaves[node] = as_subtree, n_leaves
        elif action == PRUNED:
            stands_for[node], estimate[node], state.n_leaves[node] = -1, as_leaf, 1
        else:
            stands_for[node], estimate[node] = stands_for[largest], np.nan
            if not again and state.weight[largest] < rules.regrow_below * total - TINY:
                left.append((node, rows, weights))
            else:
                stack.append((node, rows, weights, True, unseen))
    return left
