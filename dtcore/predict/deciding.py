"""Which columns a model looks at, and which rule gave each row its answer."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.table import Table
from dtcore.learn.costs import cost_matrix
from dtcore.learn.options import Costs
from dtcore.model.models import Model, TreeModel
from dtcore.model.split import Condition
from dtcore.model.wording import ALWAYS, PLAIN, Terms
from dtcore.results.segments import Segments
from dtcore.rules import RuleBook


class Deciders(NamedTuple):
    """Row i's rule is texts[which[i]]. It was `shared` among leaves, or `stopped` above them.

    `ends` has its node in the tree that gives the rule, or the rule's position in a rule set.
    """

    texts: list[str]
    which: Ints
    shared: Bools
    stopped: Bools
    ends: Ints


def deciders(model: Model, values: Floats, predicted: np.ndarray) -> Deciders:
    """Of boosted trees, the surest one that voted for the answer gives the rule."""
    n = len(predicted)
    which, shared, stopped = np.zeros(n, np.int64), np.zeros(n, bool), np.zeros(n, bool)
    texts: list[str] = []

    def word(rows: Ints, terms: Terms, outcome: str, bare: str = ALWAYS, source: str = "") -> None:
        variants, which[rows] = _for_rows(terms, values, rows)
        which[rows] += len(texts)
        texts.extend(source + PLAIN.rule(variant, outcome, bare) for variant in variants)

    if rules := model.rule_set:
        book, ends = RuleBook(rules), rules.deciding_rules(values)
        for position, rows in _by_value(ends):
            word(rows, book.conditions[position], book.outcome(position), book.bare(position))
        return Deciders(texts, which, shared, stopped, ends)
    trees, ends = model.trees, np.zeros(n, np.int64)
    for trial, rows in _by_value(model.surest_trials(values, predicted)):
        tree, own = trees[trial], values if len(rows) == n else values.take(rows, axis=1)
        nodes, shared[rows] = main_nodes(tree, own, predicted[rows])
        ends[rows], stopped[rows] = nodes, ~tree.tree.is_leaf[nodes]
        source = f"Trial {trial + 1}: " if len(trees) > 1 else ""
        for index, there in _by_value(nodes):
            node = tree.node(index)
            stop = [f"{node.split.question.column.name} fits no branch"] if node.split else []
            word(rows[there], [*node.conditions, *stop], node.outcome, source=source)
    return Deciders(texts, which, shared, stopped, ends)


def _by_value(numbers: Ints) -> Iterator[tuple[int, Ints]]:
    """Each number that occurs, with its positions."""
    order = np.argsort(numbers, kind="stable")
    distinct, starts = np.unique(numbers[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def _for_rows(terms: Terms, values: Floats, rows: Ints) -> tuple[list[list[str]], Ints]:
    """The different ways in which a rule's terms read for its rows, and each row's way."""
    ways, by_term = np.zeros(len(rows), np.int64), []
    for term in terms:
        if isinstance(term, Condition) and term.is_long:
            distinct, codes = np.unique(values[term.feature, rows], return_inverse=True)
            ways = np.unique(ways * len(distinct) + codes, return_inverse=True)[1]
            by_term.append(([term.text_for(value) for value in distinct.tolist()], codes))
        else:
            by_term.append(([term if isinstance(term, str) else term.text()], np.zeros_like(ways)))
    firsts = np.unique(ways, return_index=True)[1].tolist()
    return [[texts[codes[row]] for texts, codes in by_term] for row in firsts], ways


def main_nodes(model: TreeModel, values: Floats, predicted: np.ndarray) -> tuple[Ints, Bools]:
    """A shared row's main node is the one with its largest share, among those that agree."""
    main, shared = np.zeros(len(predicted), np.int64), np.zeros(len(predicted), bool)
    for rows, nodes, weights in model.tree.landings(values):
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        lengths = np.diff(starts, append=len(rows))
        merit = weights + (model.predictions[nodes] == predicted[rows])
        best = np.flatnonzero(merit == np.maximum.reduceat(merit, starts).repeat(lengths))
        main[rows[starts]] = nodes[best[np.searchsorted(best, starts)]]
        shared[rows[starts]] = lengths > 1
    return main, shared


def segment_numbers(segments: Segments, values: Floats, ends: Ints) -> pd.arrays.IntegerArray:
    """`ends` are the rows' deciding rules or nodes. A row that stops above the leaves has none."""
    trees, numbers = segments.model.trees, segments.by_end
    if len(trees) > 1:
        ends = main_nodes(trees[0], values, trees[0].predict(values))[0]
    return pd.arrays.IntegerArray(numbers[ends], numbers[ends] == 0)


def ranks(merits: Floats, counts: Floats | None = None) -> pd.arrays.IntegerArray:
    """One more than the rows with a higher merit, so tied rows share a rank."""
    distinct = np.unique(merits)
    steps = len(distinct) - np.searchsorted(distinct, merits)
    ahead = np.bincount(steps, counts).cumsum()[steps - 1].astype(np.int64)
    return pd.arrays.IntegerArray(ahead + 1, np.zeros(len(merits), bool))


def costs_of(model: Model, costs: Costs) -> Floats | None:
    """[true, predicted]. Only a single tree carries them; the others go by the settings."""
    if model.is_one_tree:
        return model.costs
    totals = model.totals
    classes = Table(model.schema, np.empty((0, len(totals))), np.arange(float(len(totals))))
    return cost_matrix(costs, replace(classes, counts=totals))
