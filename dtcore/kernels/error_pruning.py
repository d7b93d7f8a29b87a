"""Quinlan's error-based pruning with subtree raising.

The tree is never rebuilt here. `stands_for[node]` names the node whose split and children it now
has, or -1 for a leaf. Rows that a raised split has no branch for form leaves on the spot.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.criteria import TINY
from dtcore.kernels.jit import helper, kernel
from dtcore.kernels.splits import NO_BRANCH, SHARED, Splits, route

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


class Work(NamedTuple):
    splits: Splits
    first_child: Ints
    values: Floats
    labels: Ints
    counts: Floats  # scratch: one for each class
    stray_branch: Ints  # scratch: -1 for each level
    lookup: Ints  # scratch for `route`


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
def _count(work: Work, counts: Floats, rows: Ints, weights: Floats) -> None:
    for case in range(len(rows)):
        counts[np.uint16(work.labels[np.uint32(rows[case])])] += weights[case]


@helper
def _drain(rules: Rules, counts: Floats) -> float:
    """The estimated errors of a leaf with these counts, which are set back to zero."""
    weight = most = 0.0
    for k in range(len(counts)):
        weight, most = weight + counts[k], max(most, counts[k])
        counts[k] = 0.0
    return weight - most + extra_errors(rules, weight, weight - most) if weight >= TINY else 0.0


@kernel
def _divide(
    work: Work, together: bool, source: int, rows: Ints, weights: Floats
) -> tuple[Ints, Ints, Floats, Floats, Ints]:
    """Each branch's cases (offsets, rows, weights), total weight and last level; strays last."""
    splits, values, stray_branch = work.splits, work.values, work.stray_branch
    n_branches = work.first_child[source + 1] - work.first_child[source]
    question = splits.first_question[source]
    cells, by_level = values[splits.column[question]], splits.by_level[question]
    branches = np.empty(len(rows), np.int32)
    route(splits, source, values, rows, branches, work.lookup)
    for case in range(len(rows)):
        if branches[case] == NO_BRANCH:
            level = 0 if together else int(cells[rows[case]])
            if stray_branch[level] < 0:
                stray_branch[level], n_branches = n_branches, n_branches + 1
            branches[case] = stray_branch[level]
    sizes, order = np.zeros(n_branches), np.zeros(n_branches, np.int64)
    starts, n_shared, known, total = np.zeros(n_branches + 2, np.int64), 0, 0.0, 0.0
    for case in range(len(rows)):
        branch = branches[case]
        total += weights[case]
        if branch == SHARED:
            n_shared += 1
            continue
        sizes[branch] += weights[case]
        starts[branch + 2] += 1
        known += weights[case]
        order[branch] = case
    for branch in range(n_branches):
        if sizes[branch] > 0:
            order[branch] = int(cells[rows[order[branch]]]) if by_level else branch
        stray_branch[order[branch] if by_level and not together else 0] = -1
        starts[branch + 2] += starts[branch + 1] + (n_shared if sizes[branch] > 0 else 0)
    dealt_rows, dealt_weights = np.empty(starts[-1], np.int32), np.empty(starts[-1])
    for case in range(len(rows)):
        if branches[case] != SHARED:
            place = np.uint64(starts[np.uint32(branches[case] + 1)])
            starts[np.uint32(branches[case] + 1)] += 1
            dealt_rows[place], dealt_weights[place] = rows[case], weights[case]
            continue
        for branch in range(n_branches):
            if sizes[branch] > 0:
                place = np.uint64(starts[branch + 1])
                starts[branch + 1] += 1
                dealt_rows[place] = rows[case]
                dealt_weights[place] = weights[case] * (sizes[branch] / known)
    for branch in range(n_branches):
        sizes[branch] *= total / known
    return starts, dealt_rows, dealt_weights, sizes, order


@kernel
def _estimate(
    work: Work, rules: Rules, stands_for: Ints, top: int, rows: Ints, weights: Floats
) -> float:
    """The estimated errors of a subtree as it stands, if it received these rows."""
    total, pooled = 0.0, np.zeros(len(work.counts))
    waiting = [(top, rows, weights)]
    while waiting:
        node, rows, weights = waiting.pop()
        source = stands_for[node]
        starts, rows, weights, sizes, _ = _divide(
            work, rules.strays_together, source, rows, weights
        )
        for branch in range(len(sizes)):
            child, start, end = (
                work.first_child[source] + branch,
                starts[branch],
                starts[branch + 1],
            )
            if sizes[branch] < rules.pool_below:
                _count(work, pooled, rows[start:end], weights[start:end])
            elif child >= work.first_child[source + 1] or stands_for[child] < 0:
                _count(work, work.counts, rows[start:end], weights[start:end])
                total += _drain(rules, work.counts)
            elif end > start:
                waiting.append((child, rows[start:end], weights[start:end]))
        total += _drain(rules, pooled)
    return total


@helper
def _largest(
    work: Work, rules: Rules, state: State, source: int, sizes: Floats, order: Ints
) -> int:
    """The child to consider raising, or -1."""
    first, best = work.first_child[source], -1
    n_children = work.first_child[source + 1] - first
    if rules.inner_share == 0:
        best = 0
        for branch in range(1, len(sizes)):
            more = sizes[branch] - sizes[best]
            if more > TINY or (more > -TINY and order[branch] > order[best]):
                best = branch
        return first + best if best < n_children and state.stands_for[first + best] >= 0 else -1
    splits, least = work.splits, rules.inner_share * sizes.sum()
    own = splits.first_question[source]
    for branch in range(n_children):
        if state.stands_for[first + branch] >= 0 and sizes[branch] >= least:
            theirs = splits.first_question[state.stands_for[first + branch]]
            repeats = splits.column[theirs] == splits.column[own] and not splits.by_level[own]
            if not repeats and (best < 0 or sizes[branch] > sizes[best] + TINY):
                best = branch
    return first + best if best >= 0 else -1


@kernel
def prune(
    work: Work, rules: Rules, state: State, rows: Ints, weights: Floats
) -> list[tuple[int, Ints, Floats]]:
    """Decide every node that can be decided, children first.

    Gives the raised nodes that must be grown again, with their cases. The nodes above them stay
    undecided until the next call.
    """
    stands_for, estimate, pooled = state.stands_for, state.estimate, np.zeros(len(work.counts))
    to_regrow = [(0, rows, weights)]
    to_regrow.pop()
    no_sizes, no_order = np.zeros(0), np.zeros(0, np.int64)
    # A node is stacked first without its branches' sizes, and with them once its children are.
    stack = [(0, rows, weights, False, no_sizes, no_order, 0.0)]
    while stack:
        node, rows, weights, again, sizes, order, loose = stack.pop()
        source = stands_for[node]
        again |= state.regrown[node]
        if not len(sizes) and not again and not np.isnan(estimate[node]):
            continue
        if not len(sizes) and source >= 0:
            starts, dealt_rows, dealt_weights, sizes, order = _divide(
                work, rules.strays_together, source, rows, weights
            )
            place = len(stack)
            stack.append((node, rows, weights, again, sizes, order, 0.0))
            for branch in range(len(sizes)):
                child = work.first_child[source] + branch
                own_rows = dealt_rows[starts[branch] : starts[branch + 1]]
                own_weights = dealt_weights[starts[branch] : starts[branch + 1]]
                if sizes[branch] < rules.pool_below:
                    _count(work, pooled, own_rows, own_weights)
                if child < work.first_child[source + 1]:
                    state.weight[child] = sizes[branch]
                    stack.append((child, own_rows, own_weights, again, no_sizes, no_order, 0.0))
                elif sizes[branch] >= rules.pool_below:
                    _count(work, work.counts, own_rows, own_weights)
                    loose += _drain(rules, work.counts)
            stack[place] = (node, rows, weights, again, sizes, order, loose + _drain(rules, pooled))
            continue

        as_subtree, n_leaves = loose, len(sizes)
        if source >= 0:
            for child in range(work.first_child[source], work.first_child[source + 1]):
                n_leaves += state.n_leaves[child] - 1
                is_pooled = state.weight[child] < rules.pool_below and not np.isnan(estimate[child])
                as_subtree += 0.0 if is_pooled else estimate[child]
        if np.isnan(as_subtree):
            continue
        _count(work, work.counts, rows, weights)
        as_leaf = as_branch = _drain(rules, work.counts)
        state.regrown[node] = False
        if source < 0:
            estimate[node], state.n_leaves[node] = as_leaf, 1
            continue
        largest = _largest(work, rules, state, source, sizes, order)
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
            if not again and state.weight[largest] < rules.regrow_below * sizes.sum():
                state.regrown[node] = True
                to_regrow.append((node, rows, weights))
            else:
                stack.append((node, rows, weights, True, no_sizes, no_order, 0.0))
    return to_regrow
