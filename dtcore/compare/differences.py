"""Where two models differ: in their questions, in their answers, and in the columns they need."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.compare import paired
from dtcore.compare.held_out import Comparison, Outcome
from dtcore.data.table import Table, counts_of
from dtcore.engine.run import Progress, step
from dtcore.explain import explain
from dtcore.explain import reasons as wording
from dtcore.explain.node_rows import reaching
from dtcore.model.models import Node, TreeModel
from dtcore.model.rounding import EXACT, Rounding
from dtcore.model.wording import PLAIN

SHUFFLES = 5
_MOST_SHUFFLED_ROWS = 5_000
_BRANCHES_NAMED = 4


@dataclass(frozen=True)
class Parting:
    """The same place in two trees, a sentence on what differs, and one on each tree's reason."""

    nodes: tuple[Node, Node]
    sentence: str
    reasons: tuple[str, str]


def first_parting(first: Outcome, second: Outcome, rounding: Rounding = EXACT) -> Parting | None:
    """The highest node at which the trees divide the training rows differently, if any."""
    trees = first.fit.trees[0], second.fit.trees[0]
    if trees[0].tree.asks_the_same(trees[1].tree):
        return None
    waiting = deque([(trees[0].node(), trees[1].node())])
    while waiting:
        nodes = waiting.popleft()
        children = _matching_children(*nodes, first.fit.table)
        if children is None:
            place = PLAIN.premise(rounding.conditions(nodes[0].conditions))
            does = [_action(node, rounding) for node in nodes]
            sentence = (
                f"They part ways {f'where {place}' if place else 'at the root'}: "
                f"{first.name} {does[0]}, while {second.name} {does[1]}."
            )
            reasons = _reason(first, *nodes), _reason(second, *nodes[::-1])
            return Parting(nodes, sentence, reasons)
        waiting += children
    return None


def _matching_children(first: Node, second: Node, train: Table) -> list[tuple[Node, Node]] | None:
    """Thresholds that differ only within a gap between training values count as the same."""
    if not first.split or not second.split:
        return [] if first.is_leaf and second.is_leaf else None
    ours, theirs = dict(first.branches), dict(second.branches)
    if ours.keys() == theirs.keys():
        return [(child, theirs[condition]) for condition, child in ours.items()]
    if first.split.question.feature != second.split.question.feature or len(ours) != len(theirs):
        return None
    values = train.values[:, reaching(first, train)[0]]
    by_rows = {condition.holds(values).tobytes(): child for condition, child in theirs.items()}
    found = [(child, by_rows.get(way.holds(values).tobytes())) for way, child in ours.items()]
    matched = [(child, other) for child, other in found if other]
    return matched if len(matched) == len(ours) else None


def _action(node: Node, rounding: Rounding) -> str:
    if not node.split:
        return f"stops and answers {node.label}"
    name = node.split.question.column.title
    labels = [way.label(3) for way in rounding.conditions(node.ways)]
    if len(labels) > _BRANCHES_NAMED:
        return f"splits on {name} ({len(labels):,} branches)"
    if len(labels) == 2 and labels[1] == labels[0].replace("≤", ">"):
        return f"splits on {name} at {labels[0].removeprefix('≤ ')}"
    return f"splits on {name} ({'; '.join(labels)})"


def _reason(outcome: Outcome, own: Node, other: Node) -> str:
    why = explain(outcome.fit, own.id)
    if not own.split or not other.split or not why.is_chosen or not why.winner:
        return why.summary
    won = f"{why.winner.name} {wording.reason(why, why.winner)}."
    feature = other.split.question.feature
    if feature == own.split.question.feature:
        way = why.fit.options.way_of_splitting(own.split.question.column.is_numeric)
        return f"{won} {why.fit.options.title} {way}."
    rival = next(candidate for candidate in why.candidates if candidate.feature == feature)
    shown = f" ({rival.shown})" if np.isfinite(rival.score) else ""
    return f"{won} The other tree's choice, {rival.name}{shown}, {wording.reason(why, rival)}."


def disagreements(comparison: Comparison, first: Outcome, second: Outcome) -> Ints:
    """The test rows that they answer differently. For a number, the widest gap comes first."""
    gaps = paired.differences(first.scores.predicted, second.scores.predicted)
    rows = np.flatnonzero(gaps)
    if comparison.measure.schema.is_regression:
        return rows[np.argsort(-np.abs(gaps[rows]), kind="stable")]
    return rows


def ends(tree: TreeModel, table: Table, row: int) -> dict[int, float]:
    """The nodes at which a row ends, with its share in each."""
    landed = next(tree.tree.landings(table.values.take([row], axis=1)))
    return dict(zip(landed.nodes.tolist(), landed.weights.tolist(), strict=True))


def importances(comparison: Comparison, progress: Progress | None = None) -> Floats:
    """Contenders × columns: how much worse the test score gets when the column is shuffled.

    Unlike a sum of gains, this means the same for every criterion, for rules and for boosting.
    """
    measure, outcomes, rng = comparison.leading, comparison.outcomes, np.random.default_rng(0)
    test = _some_rows(comparison.test, rng)
    orders = [rng.permutation(len(test)) for _ in range(SHUFFLES)]
    worse = np.zeros((len(outcomes), len(test.values)))
    for k, outcome in enumerate(outcomes):
        model, doing = outcome.fit.model, f"Shuffling each column for {outcome.name}"
        report = step(progress, k, len(outcomes), doing)
        intact = measure.score_model(model, test)
        for j in sorted(model.used_features):
            report(j / len(test.values), doing)
            column = test.values[j].copy()
            for order in orders:
                test.values[j] = column[order]
                worse[k, j] += measure.sign * (intact - measure.score_model(model, test)) / SHUFFLES
            test.values[j] = column
    return np.nan_to_num(worse)  # the rows drawn may lack a very rare class


def _some_rows(table: Table, rng: np.random.Generator) -> Table:
    """A copy to shuffle, with a line for each row that a count stands for."""
    ends = np.cumsum(np.ceil(counts_of(table))).astype(np.int64)
    drawn = rng.choice(ends[-1], min(ends[-1], _MOST_SHUFFLED_ROWS), replace=False)
    return replace(table.take(np.searchsorted(ends, drawn, side="right")), counts=None)
