"""Moving a threshold while the splits below it stay."""

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.engine.branching import branching_of
from dtcore.engine.cases import Cases
from dtcore.engine.method import Method
from dtcore.engine.run import Run
from dtcore.kernels.splits import NO_BRANCH, Splits
from dtcore.model.models import Node
from dtcore.model.split import SplitQuestion
from dtcore.model.tree import Fate, Tree, blank_history, join

_NEW = -1


def own_threshold(node: Node) -> float | None:
    """The node's threshold, if its split has exactly one."""
    if node.split is None:
        return None
    question = node.split.question
    return question.keys[0] if question.column.is_numeric and len(question.keys) == 2 else None


def with_question(run: Run, method: Method, top: Node, asked: SplitQuestion, cases: Cases) -> Tree:
    """The subtree of `top`, asking another question first, with the counts that the cases give.

    A branch that is left without rows goes, and so does a split that is left with one branch.
    """
    levels: list[Tree] = []
    model, nodes, shares = top.model, np.array([top.id]), np.ones(1)
    while True:
        run.report(cases.depths[0] / (model.depth + 1))
        parts, below = [], []
        history = blank_history(len(nodes))
        for place, number in enumerate(nodes.tolist()):
            rows = cases.rows[slice(*cases.starts[place : place + 2])]
            node = None if number == _NEW else model.node(number)
            while node and node.split:
                question = asked if node == top else node.split.question
                values = cases.table.values[question.feature, rows]
                split, former = _refitted(method, question, values, node)
                children = np.where(former == _NEW, _NEW, model.tree.first_child[node.id] + former)
                if len(children) > 1:
                    parts.append(split)
                    below.append(children)
                    if node == top or node.fate is Fate.USER_SPLIT:
                        history["fate"][place] = Fate.USER_SPLIT
                    break
                node = None if children[0] == _NEW else model.node(children[0])
            else:
                parts.append(Splits.leaves(1))
        splits, stats = Splits.join(parts), cases.stats
        if not below:
            return join([*levels, Tree(splits, stats, shares, history)])
        branching, frontier = branching_of(cases, splits, run), method.frontier(run, cases)
        splits, branching, next_shares = method.missing.complete(frontier, splits, branching)
        levels.append(Tree(splits, stats, shares, history))
        nodes, shares, cases = (
            np.concatenate(below),
            next_shares,
            branching.children(next_shares)[0],
        )


def _refitted(
    method: Method, question: SplitQuestion, values: Floats, node: Node
) -> tuple[Splits, Ints]:
    """The question with a branch for all of these values and no other, and each branch's former
    number. A level that is new here joins the largest group or, where none are grouped, is alone.
    """
    keys, branches = np.array(question.keys), np.array(question.branches)
    known, missing = np.unique(values[~np.isnan(values)]), question.missing_branch
    n_former, by_level = len(node.children), not question.column.is_numeric
    largest = int(np.argmax([child.weight for child in node.children]))
    if by_level:
        strays = np.setdiff1d(known, keys)
        is_grouped = method.is_binary or len(set(question.branches)) < len(keys)
        theirs = np.full(len(strays), largest) if is_grouped else n_former + np.arange(len(strays))
        keys, order = np.unique(np.append(keys, strays), return_index=True)
        branches = np.append(branches, theirs)[order]
    used = np.unique(branches[np.searchsorted(keys, known)])
    if method.groups.missing_is_level and np.isnan(values).any():
        missing = n_former + len(keys) if missing == NO_BRANCH else missing
        used = np.union1d(used, [missing])
    kept = np.isin(branches, used)
    used = used if len(used) else np.array([largest])
    keys, branches = keys[kept], np.searchsorted(used, branches[kept])
    if not by_level:
        keys[-1:] = np.inf
    own = np.searchsorted(used, missing) if missing in used else NO_BRANCH
    column, first_key = np.array([question.feature]), np.array([0, len(keys)])
    split = Splits.one_each(column, by_level, first_key, keys, branches, np.array([own]))
    return split, np.where(used < n_former, used, _NEW)
