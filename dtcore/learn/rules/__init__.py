"""Simplified rule sets: C4.5rules' ordered list, and C5.0's voting rules."""

from dataclasses import replace

import numpy as np

from dtcore import formatting
from dtcore.engine.grow import Growth
from dtcore.engine.run import Run
from dtcore.errors import UserError
from dtcore.learn.c45 import C45
from dtcore.learn.c50 import C50
from dtcore.learn.learner import Learned
from dtcore.learn.rules.candidate_rules import RowSets
from dtcore.learn.rules.ordered import ordered_rules
from dtcore.learn.rules.voting import voting_rules
from dtcore.model.ruleset import RuleSet

MAX_ROWS = 100_000
MAX_CANDIDATES = 10_000


def learn_rules(run: Run, learner: C45, growths: list[Growth]) -> tuple[Learned, RuleSet]:
    """The tree that the rules start from, and the rules."""
    if len(learner.table) > MAX_ROWS:
        raise UserError(
            f"Simplifying into rules tries every rule on every row, and is limited to {MAX_ROWS:,} "
            f"training rows; here there are {len(learner.table):,}. Turn that setting off, as the "
            "tree's leaves are rules too, or train on fewer rows."
        )
    voting = isinstance(learner, C50)
    learned = learner.learn(run.part(0, 0.1), growths)
    (tree,) = learned.trees

    usable = tree.weights >= 1 - 1e-6
    nodes = np.flatnonzero(usable if voting else usable & tree.tree.is_leaf)
    nodes = nodes[nodes > 0]
    largest = np.argsort(-tree.weights[nodes].round(6), kind="stable")[:MAX_CANDIDATES]
    simplify = voting_rules if voting else ordered_rules
    rules = simplify(run.part(0.1, 1), RowSets(learner, tree), np.sort(nodes[largest]))

    source = f"{'pruned' if voting and learner.options.prune else 'unpruned'} tree"
    note = (
        f"The model is a set of {formatting.plural(rules.n_leaves, 'rule')} and a default class, "
        f"simplified from the {source} of {formatting.plural(tree.n_leaves, 'leaf', 'leaves')}. "
        "Results and predictions are the rules', not the tree's."
    )
    if len(nodes) > MAX_CANDIDATES:
        note += f" They started from its {MAX_CANDIDATES:,} largest branches."
    return replace(learned, notes=(*learned.notes, note)), rules
