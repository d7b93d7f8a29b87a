"""The smallest change to a case that gives another answer.

Smallest means the fewest columns, and then the shortest way along them. The result is exact where
one column is enough, and for a single tree and a case with known values. Otherwise it is the best
that a bounded search finds. Every candidate is checked by predicting it.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.derived import date_part
from dtcore.data.encoding import UNSEEN
from dtcore.data.schema import Column
from dtcore.data.table import Table
from dtcore.model.models import Model, TreeModel
from dtcore.model.split import Condition, merge
from dtcore.predict.case import label_of
from dtcore.predict.moves import distances, new_values

_TRIES_PER_ROUND = 20_000
_MOST_ROUNDS = 8
_LEAVES_PER_TREE = 30
_CELLS_AT_ONCE = 1 << 22


@dataclass(frozen=True, eq=False)
class Change:
    """`case` is the changed case, and `label` what the model says of it."""

    case: Floats
    features: tuple[int, ...]
    label: str
    text: str


def smallest_change(model: Model, case: Floats, train: Table | None = None) -> Change | None:
    """With `train`, a number's move is measured by the share of training rows that it passes."""
    search = _Search(model, case, train)
    search.try_rules()
    search.try_columns()
    if search.best is None:
        return None
    changed = search.apply(search.best[None])
    features = tuple(sorted(search.feature[search.best].tolist()))
    label = label_of(model, model.predict(changed)[0])
    both = np.hstack([case, changed]).tolist()
    steps = [_step(model.schema.features[j], *both[j]) for j in features]
    text = f"With {' and '.join(steps)}, the answer would be {label}."
    return Change(changed, features, label, text)


class _Search:
    """A move gives one feature a new value. Each costs more than all the distances together.

    A date's weekday, month and hour never move by themselves. They follow the date.
    The columns of a ratio or a difference stay as they are, since it would not follow them.
    """

    def __init__(self, model: Model, case: Floats, train: Table | None) -> None:
        self.model, self.case = model, case
        self.answer = model.predict(case)[0]
        self.per_column = len(case) + 1.0
        self.moves: dict[int, Ints] = {}
        columns, consulted = model.schema.features, model.asked_features
        dates = {column.name: j for j, column in enumerate(columns) if column.is_date}
        self.date_of = {
            j: dates[c.source] for j, c in enumerate(columns) if c.part and c.source in dates
        }
        self.dated: dict[int, Floats] = {}
        made = (columns[j] for j in consulted if columns[j].format.formula)
        operands = {own.name for column in made for own in column.inputs}
        values, lengths, n = [np.zeros(0)], [np.zeros(0)], 0
        for j in sorted({self.date_of.get(j, j) for j in consulted}):
            now, known = float(case[j, 0]), train.values[j] if train else None
            parts = [columns[k] for k in consulted if self.date_of.get(k) == j]
            new = new_values(model, j, now, known, parts)
            new = new[:0] if columns[j].name in operands else new
            self.moves[j], n = np.arange(n, n + len(new)), n + len(new)
            values.append(new)
            lengths.append(distances(columns[j], now, new, known))
        self.value, self.cost = np.concatenate(values), np.concatenate(lengths) + self.per_column
        self.feature = np.repeat(list(self.moves), [len(m) for m in self.moves.values()]).astype(
            int
        )
        self.best: Ints | None = None
        self.best_cost = np.inf

    def try_rules(self) -> None:
        """Go straight to the nearest leaves, or rules, that say something else."""
        found = [
            moves
            for tree in self.model.trees
            for moves in islice(self._nearest_leaves(tree), _LEAVES_PER_TREE)
        ]
        if self.model.rule_set:
            others = (rule for rule in self.model.rule_set.rules if rule.label != self.answer)
            found += [moves for rule in others if (moves := self._to_meet(rule.conditions))]
        for size in sorted({len(moves) for moves in found}):
            self._check(np.array([moves for moves in found if len(moves) == size]))

    def try_columns(self) -> None:
        """Try every move, then add every move to the most promising, and so on."""
        tried, n_moves = np.zeros((1, 0), np.int64), len(self.value)
        for size in range(1, _MOST_ROUNDS + 1):
            if size * self.per_column >= self.best_cost:
                return
            added = np.tile(np.arange(n_moves), len(tried))
            tried = np.sort(np.column_stack([tried.repeat(n_moves, axis=0), added]), axis=1)
            tried = tried[(np.diff(self.feature[tried], axis=1) != 0).all(axis=1)]
            if not len(tried):
                return
            tried = np.unique(tried, axis=0)
            holds = self._check(tried)
            promising = np.lexsort((self.cost[tried].sum(axis=1), holds))
            tried = tried[promising[: max(_TRIES_PER_ROUND // n_moves, 1)]]

    def apply(self, changes: Ints) -> Floats:
        """Features × a case for each row of moves."""
        cases = self.case.repeat(len(changes), axis=1)
        cases[self.feature[changes], np.arange(len(changes))[:, None]] = self.value[changes]
        for part, date in self.date_of.items():
            cases[part] = date_part(self.model.schema.features[part], cases[date])
        return cases

    def _check(self, changes: Ints) -> Floats:
        """Keep the best change that works. Gives the present answer's probability after each."""
        holds, at_once = np.zeros(len(changes)), max(_CELLS_AT_ONCE // len(self.case), 1)
        for start in range(0, len(changes), at_once):
            part = changes[start : start + at_once]
            cases = self.apply(part)
            works = self._differs(self.model.predict(cases))
            costs = np.where(works, self.cost[part].sum(axis=1), np.inf)
            if costs.min() < self.best_cost:
                self.best, self.best_cost = part[costs.argmin()], costs.min()
            if not self.model.schema.is_regression:
                holds[start : start + at_once] = self.model.predict_proba(cases)[:, self.answer]
        return holds

    def _differs(self, predictions: np.ndarray) -> Bools:
        return ~np.isclose(predictions, self.answer, rtol=1e-12, atol=0)

    def _nearest_leaves(self, model: TreeModel) -> Iterator[list[int]]:
        """The moves to each leaf with another answer, cheapest first."""
        tree = model.tree
        worthwhile = tree.sum_up((tree.is_leaf & self._differs(model.predictions)) * 1) > 0
        waiting: list[tuple[float, int, tuple[Condition, ...], list[int]]] = [(0.0, 0, (), [])]
        while waiting:
            _, node, path, moves = heapq.heappop(waiting)
            if tree.is_leaf[node] and moves:
                yield moves
            for condition, child in model.node(node).branches:
                if not worthwhile[child.id]:
                    continue
                longer = merge((*path, condition))
                if (needed := self._to_meet(longer)) is not None:
                    heapq.heappush(waiting, (self.cost[needed].sum(), child.id, longer, needed))

    def _to_meet(self, conditions: tuple[Condition, ...]) -> list[int] | None:
        """The cheapest moves that meet the conditions, if any do."""
        needed = []
        unmet = (c for c in conditions if not c.holds(self.case)[0])
        for j, condition in {self.date_of.get(c.feature, c.feature): c for c in unmet}.items():
            if j in self.date_of.values():
                moves = self._dates_into(j, conditions)
            else:
                moves = self._moves_into(condition)
            if not len(moves):
                return None
            needed.append(int(moves[self.cost[moves].argmin()]))
        return needed

    def _dates_into(self, date: int, conditions: tuple[Condition, ...]) -> Ints:
        """The moves that meet all the conditions on a date and on its parts."""
        if date not in self.dated:
            self.dated[date] = self.apply(self.moves[date][:, None])
        own = (c for c in conditions if self.date_of.get(c.feature, c.feature) == date)
        return self.moves[date][np.all([c.holds(self.dated[date]) for c in own], axis=0)]

    def _moves_into(self, condition: Condition) -> Ints:
        """Of a condition that the case does not meet."""
        moves = self.moves[condition.feature]
        values = self.value[moves[0] : moves[-1] + 1] if len(moves) else self.value[:0]
        if condition.levels is not None:  # looked up, since a column may have very many
            return moves[np.searchsorted(values, sorted(condition.levels))]
        return moves[condition.holds(np.broadcast_to(values, (len(self.case), len(moves))))]


def _step(column: Column, old: float, new: float) -> str:
    if np.isnan(old):
        was = "a missing value"
    else:
        was = "an unseen value" if old == UNSEEN and not column.is_numeric else column.text(old)
    return f"{column.title} = {column.text(new)} instead of {was}"
