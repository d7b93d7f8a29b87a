"""C5.0's boosting, which adds weight to wrong rows where AdaBoost multiplies it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dtcore.data.table import amounts_of
from dtcore.engine.cases import Cases
from dtcore.engine.grow import Growth
from dtcore.engine.run import Run
from dtcore.learn.learner import Learner
from dtcore.model.ensemble import Ensemble
from dtcore.model.models import TreeModel

_LIGHTEST = 0.001
_NEARLY_PERFECT = 0.1
_HOPELESS = 0.49


def boost(
    run: Run,
    learner: Learner,
    trials: int,
    held_to: Callable[[float], Learner],
    growths: list[Growth],
) -> tuple[tuple[TreeModel, ...], str]:
    """The trees, which keep their weighted counts, and why boosting ended early if it did.

    `held_to` gives a learner that keeps to a number of leaves for each row.
    """
    table, labels = learner.table, learner.table.labels
    # Boosting changes `weights`, and leaves as it is the `amounts` that each row stands for.
    rows, weights, amounts = learner.root.rows, learner.class_weights[labels], amounts_of(table)
    # The weights already carry each class's mean cost, so only the rest applies to the leaves.
    costs = None if learner.costs is None else learner.costs / learner.class_weights[:, None]
    votes = np.zeros((len(table), len(table.schema.classes)))
    members: list[TreeModel] = []
    current, reason = learner, ""
    for trial in range(trials):
        part = run.part(trial / trials, (trial + 1) / trials, f"Boosting trial {trial + 1}")
        tree = current.build(part, Cases.at_one_node(table, rows, weights * amounts), growths)
        member = TreeModel(
            table.schema, replace(tree, splits=learner.method.publish(tree.splits)), costs
        )
        if not trial:
            first = tree
            current = held_to(1.1 * member.n_leaves / learner.n_rows)
        chosen, confidence = Ensemble.vote(member, table.values)
        votes[np.arange(len(table)), chosen] += confidence
        wrong = (chosen != labels)[rows]
        error, total = (weights * amounts)[wrong].sum(), (weights * amounts).sum()
        if error >= _HOPELESS * total or (trial and len(tree) == 1):
            reason = "the next tree was no better than guessing"
            break
        members.append(member)
        if error < _NEARLY_PERFECT:
            reason = "the last tree made no errors"
            break
        shift = (total - 2 * error) / 4
        scaled = np.maximum(weights * (1 - shift / (total - error)), _LIGHTEST)
        weights = np.where(wrong, weights + shift / amounts[wrong].sum(), scaled)
        if trial + 1 >= (trials + 1) // 2:
            behind = votes[rows].max(axis=1) - votes[rows, labels[rows]]
            in_play = behind <= trials - 1 - trial
            rows, weights, amounts = rows[in_play], weights[in_play], amounts[in_play]
        weights *= amounts.sum() / (weights * amounts).sum()
    if len(members) < 3:
        reason = reason or "a vote needs at least three trees"
        return (learner.model(first),), f"Only the first tree is used: {reason}."
    ending = f"Boosting stopped after {len(members)} trials: {reason}."
    return tuple(members), ending if len(members) < trials else ""
