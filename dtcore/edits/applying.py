"""From a fit and an edit to the edited fit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from dtcore.arrays import Ints, offsets_of
from dtcore.edits.forcing import forced_split
from dtcore.edits.kinds import Edit, ForceSplit, GrowLevel, MoveThreshold, Prune, Resize
from dtcore.edits.moving import own_threshold, with_question
from dtcore.edits.sizes import Sizes
from dtcore.engine.cases import Cases
from dtcore.engine.grow import Growth, grow
from dtcore.engine.method import Limits, Method
from dtcore.engine.run import Progress, Run
from dtcore.errors import UserError
from dtcore.kernels.splits import Splits
from dtcore.learn.error_pruning import cut_with_reason
from dtcore.learn.fitting import Fit
from dtcore.learn.learner import Learner
from dtcore.model.address import Address, deepest
from dtcore.model.models import Node, TreeModel
from dtcore.model.tree import Fate, Tree, side_by_side


@dataclass(frozen=True, eq=False)
class EditedFit(Fit):
    """`original` is the algorithm's own fit."""

    original: Fit
    edits: tuple[Edit, ...]


def can_edit(fit: Fit) -> bool:
    return isinstance(fit.model, TreeModel) and fit.options.can_grow


def replay(fit: Fit, edits: Iterable[Edit], progress: Progress | None = None) -> Fit:
    """Stops at the first edit that no longer fits, and names it. It never guesses."""
    for number, edit in enumerate(edits, 1):
        try:
            fit = apply(fit, edit, progress)
        except UserError as error:
            raise UserError(f"Edit {number} ({edit}) does not fit this tree. {error}") from None
    return fit


def apply(fit: Fit, edit: Edit, progress: Progress | None = None) -> EditedFit:
    if not fit.options.can_grow:
        raise UserError("An imported tree stays as it came. Only a tree grown here can be edited.")
    if not can_edit(fit):
        raise UserError("Only a single tree can be edited, not a rule set or boosted trees.")
    original, earlier = (fit.original, fit.edits) if isinstance(fit, EditedFit) else (fit, ())
    model, growths = fit.trees[0], list(fit.growths)
    if isinstance(edit, Resize):
        model = Sizes(original).model(edit.leaves)
    else:
        node, learner, run = _find(model, edit.at), fit.learner, Run(progress)
        if isinstance(edit, Prune):
            tree = _prune(node)
        elif isinstance(edit, ForceSplit):
            tree = _force(run, learner, node, edit, growths)
        elif isinstance(edit, MoveThreshold):
            tree = _move(run, learner, node, edit)
        elif isinstance(edit, GrowLevel):
            tree = _grow_level(run, learner, node, growths)
        else:
            tree = _regrow(run, learner, node, growths)
        model = TreeModel(model.schema, tree, model.costs)
    changed = replace(original, model=model, trees=(model,), growths=tuple(growths))
    return EditedFit(**vars(changed), original=original, edits=(*earlier, edit))


def _find(model: TreeModel, at: Address) -> Node:
    node = deepest(model, at)
    if node.depth < len(at):
        column = at[node.depth].column
        raise UserError(f"The tree no longer has the branch on {column} that led there.")
    return node


def _prune(node: Node) -> Tree:
    tree = node.model.tree
    if node.is_leaf:
        raise UserError("This is a leaf already.")
    unknown = np.full(len(tree), np.nan)
    figures = unknown, unknown, tree.n_leaves
    return cut_with_reason(tree, np.array([node.id]), Fate.USER_PRUNED, figures)


def _force(run: Run, learner: Learner, node: Node, edit: ForceSplit, growths: list[Growth]) -> Tree:
    cases = learner.cases_at(node.model.tree, node.id)
    opening = forced_split(learner.method, cases, edit)
    grown = _one_level(run, learner.method, cases, growths, opening)
    # The user's threshold stays as typed, where the algorithm's would move to a training value.
    stump = replace(learner.model(grown).tree, splits=grown.splits, history=grown.history.copy())
    stump.history["fate"][0] = Fate.USER_SPLIT
    return node.model.tree.graft(np.array([node.id]), stump)[0]


def _move(run: Run, learner: Learner, node: Node, edit: MoveThreshold) -> Tree:
    question = node.split.question if node.split else None
    if not question or question.column.name != edit.column or own_threshold(node) is None:
        raise UserError(f"There is no threshold on {edit.column} here to move.")
    cases = learner.cases_at(node.model.tree, node.id)
    values = cases.table.values[question.feature, cases.rows]
    if not ((values <= edit.cut).any() and (values > edit.cut).any()):
        raise UserError("That would send every row down the same branch.")
    asked = replace(question, keys=(edit.cut, np.inf))
    moved = with_question(run, learner.method, node, asked, cases)
    # The thresholds stay as they were shown, where the algorithm's would move to training values.
    below = replace(learner.model(moved).tree, splits=moved.splits)
    return node.model.tree.graft(np.array([node.id]), below)[0]


def _grow_level(run: Run, learner: Learner, node: Node, growths: list[Growth]) -> Tree:
    tree = node.model.tree
    below = tree.pass_down(np.arange(len(tree)) == node.id, np.logical_or)
    leaves = np.flatnonzero(below & tree.is_leaf)
    grown = learner.model(_one_level(run, learner.method, _at(learner, tree, leaves), growths)).tree
    split = np.flatnonzero(~grown.is_leaf)
    if not len(split):
        raise UserError("No column qualifies for a split here. You can still force one.")
    history = grown.history.copy()
    history[: len(leaves)] = tree.history[leaves]
    history[split] = grown.history[split]
    history["fate"][split] = Fate.USER_GROWN
    return tree.graft(leaves, replace(grown, history=history))[0]


def _regrow(run: Run, learner: Learner, node: Node, growths: list[Growth]) -> Tree:
    tree = node.model.tree
    tops = np.array([child.id for child in node.children] or [node.id])
    parts, done = [], 0.0
    everything = _at(learner, tree, tops)
    for index, share in enumerate(everything.node_weights / everything.node_weights.sum()):
        cases = everything.take(np.array([index]))[0]
        parts.append(learner.build(run.part(done, done + share), cases, growths))
        done += share
    most = learner.options.max_leaves
    room = most and max(most - node.model.n_leaves + node.n_leaves, len(tops))
    forest = learner.model(learner.cut_to(side_by_side(parts), room)).tree
    forest.history["fate"][np.flatnonzero(~forest.is_leaf[: len(tops)])] = Fate.USER_GROWN
    return tree.graft(tops, forest)[0]


def _one_level(
    run: Run, method: Method, roots: Cases, growths: list[Growth], opening: Splits | None = None
) -> Tree:
    """The new leaves are explained by the method's own limits, not by the one that ends this."""
    at_zero = replace(roots, depths=np.zeros_like(roots.depths))
    grown = grow(run, replace(method, limits=Limits(1, 0.0)), at_zero, growths, opening)
    growths[-1] = Growth(grown, method, roots)
    return grown


def _at(learner: Learner, tree: Tree, nodes: Ints) -> Cases:
    """The training cases of some nodes, in rising order, of which none is below another."""
    number = np.full(len(tree), -1)
    number[nodes] = np.arange(len(nodes))
    stopped, places = tree.reshape(np.where((number >= 0) | tree.is_leaf, -1, np.arange(len(tree))))
    parts = []
    for rows, ends, weights in stopped.landings(learner.table.values):
        owners = number[places[ends]]
        parts.append([column[owners >= 0] for column in (rows, owners, weights)])
    rows, owners, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
    order, starts = np.argsort(owners, kind="stable"), offsets_of(np.bincount(owners))
    weights = (weights * learner.root.weights[rows])[order]
    return Cases(learner.table, starts, rows[order].astype(np.int32), weights, tree.depth[nodes])
