"""The smallest change to a case that gives another answer.

Smallest means the fewest columns, and then the shortest way along them. The result is exact where
one column is enough, and for a single tree and a case with known values. Otherwise it is the best
that a bounded search finds. Every candidate is checked by predicting it.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

import numpy as np

from dtcore.arrays import Bools, Floats, Ints, owners_of
from dtcore.data.encoding import UNSEEN
from dtcore.data.schema import Column, Kind
from dtcore.data.table import Table
from dtcore.model.models import Model, TreeModel, trees_of
from dtcore.model.ruleset import RuleSet
from dtcore.model.split import Condition, merge
from dtcore.scoring.case import label_of
from dtcore.scoring.deciding import consulted_features

_TRIES_PER_ROUND = 20_000
_MOST_ROUNDS = 8
_LEAVES_PER_TREE = 30
_CELLS_AT_ONCE = 1 << 22
_DAY_MINUTE_SECOND = 86_400, 60, 1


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
    steps = [_step(model.schema.features[j], case[j, 0], changed[j, 0]) for j in features]
    text = f"With {' and '.join(steps)}, the answer would be {label}."
    return Change(changed, features, label, text)


class _Search:
    """A move gives one feature a new value. Each costs more than all the distances together."""

    def __init__(self, model: Model, case: Floats, train: Table | None) -> None:
        self.model, self.case = model, case
        self.answer = model.predict(case)[0]
        self.per_column = len(case) + 1.0
        self.moves: dict[int, Ints] = {}
        values, distances, n = [np.zeros(0)], [np.zeros(0)], 0
        for j in consulted_features(model):
            column, now = model.schema.features[j], float(case[j, 0])
            known = train.values[j] if train else None
            new = _levels(column)
            if column.is_numeric:
                new = _numbers(column, _cuts(model, j), now, known)
            new = new[new != now]
            self.moves[j], n = np.arange(n, n + len(new)), n + len(new)
            values.append(new)
            distances.append(_distances(column, now, new, known))
        self.value, self.cost = np.concatenate(values), np.concatenate(distances) + self.per_column
        self.feature = np.repeat(list(self.moves), [len(m) for m in self.moves.values()]).astype(
            int
        )
        self.best: Ints | None = None
        self.best_cost = np.inf

    def try_rules(self) -> None:
        """Go straight to the nearest leaves, or rules, that say something else."""
        found = [
            moves
            for tree in trees_of(self.model)
            for moves in islice(self._nearest_leaves(tree), _LEAVES_PER_TREE)
        ]
        if isinstance(self.model, RuleSet):
            others = (rule for rule in self.model.rules if rule.label != self.answer)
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
        for condition in conditions:
            if not condition.holds(self.case)[0]:
                moves = self._moves_into(condition)
                if not len(moves):
                    return None
                needed.append(int(moves[self.cost[moves].argmin()]))
        return needed

    def _moves_into(self, condition: Condition) -> Ints:
        """Of a condition that the case does not meet."""
        moves = self.moves[condition.feature]
        values = self.value[moves[0] : moves[-1] + 1] if len(moves) else self.value[:0]
        if condition.levels is not None:  # looked up, since a column may have very many
            return moves[np.searchsorted(values, sorted(condition.levels))]
        return moves[condition.holds(np.broadcast_to(values, (len(self.case), len(moves))))]


def _cuts(model: Model, feature: int) -> Floats:
    cuts = [np.zeros(0)]
    for splits in (tree.tree.splits for tree in trees_of(model)):
        cuts.append(splits.keys[splits.column[owners_of(splits.first_key)] == feature])
    if isinstance(model, RuleSet):
        own = (c for rule in model.rules for c in rule.conditions if c.feature == feature)
        cuts.append(np.array([cut for c in own for cut in (c.low, c.high) if cut is not None]))
    distinct = np.unique(np.concatenate(cuts))
    return distinct[np.isfinite(distinct)]


def _levels(column: Column) -> Floats:
    return np.arange(float(len(column.levels)))


def _numbers(column: Column, cuts: Floats, now: float, known: Floats | None) -> Floats:
    """The value nearest to `now` in each other range that the cuts make."""
    below, above = cuts[:1] if np.isnan(now) else cuts[cuts < now], cuts[~(cuts < now)]
    if unit := _unit(column, cuts, now, known):
        found = np.concatenate([below // unit, above // unit + 1]) * unit
    else:
        nearest = [_just_above(cut, now) for cut in above.tolist()]
        found = np.append(below, np.minimum(nearest, np.append(above, np.inf)[1:]))
    return np.unique(found) if len(cuts) else np.zeros(int(np.isnan(now)))


def _unit(column: Column, cuts: Floats, now: float, known: Floats | None) -> int | None:
    """What the column's values are whole numbers of, if anything.

    Without training rows, the cuts tell: those between whole numbers are whole or end in a half.
    """
    values = np.append(2 * cuts if known is None else known, now)
    values = values[np.isfinite(values)]
    if np.abs(cuts).max(initial=0) >= 2**52:  # adding 1 would change nothing
        return None
    units = _DAY_MINUTE_SECOND if column.is_date else (1,)
    return next((unit for unit in units if not (values % unit).any()), None)


def _just_above(cut: float, now: float) -> float:
    """The next value that is written with no more decimals than these two."""
    written = [Decimal(repr(value)).normalize() for value in (cut, now) if np.isfinite(value)]
    step = Decimal(1).scaleb(min(0, *(int(value.as_tuple().exponent) for value in written)))
    return max(float(written[0] + step), float(np.nextafter(cut, np.inf)))


def _distances(column: Column, now: float, new: Floats, known: Floats | None) -> Floats:
    """From 0 to 1. Another category, or a value where there was none, counts as 1."""
    if not np.isfinite(now) or column.kind is Kind.NOMINAL:
        return np.ones(len(new))
    if column.kind is Kind.ORDINAL:
        return np.ones(len(new)) if now == UNSEEN else np.abs(new - now) / len(column.levels)
    gaps = np.abs(new / 2 - now / 2)
    relative = gaps / (gaps + (abs(now) / 2 or 1))
    if known is None:
        return relative
    ordered = np.sort(known[~np.isnan(known)])
    passed = np.abs(np.searchsorted(ordered, new) - np.searchsorted(ordered, now))
    return (passed + relative) / (len(ordered) + 1)


def _step(column: Column, old: float, new: float) -> str:
    if np.isnan(old):
        was = "a missing value"
    else:
        was = "an unseen value" if old == UNSEEN and not column.is_numeric else column.text(old)
    return f"{column.name} = {column.text(new)} instead of {was}"
