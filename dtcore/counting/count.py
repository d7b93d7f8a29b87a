"""Counting the test rows at every node.

One query takes each row to its leaf. Rows that it leaves, because they are shared among branches
or have a cell that only the reader can judge, come back in a second and go through the model.
"""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from dtcore.arrays import Floats, Ints
from dtcore.counting.rows_left import RowsLeft
from dtcore.counting.stand_ins import Spread, StandIns
from dtcore.data.schema import Column
from dtcore.data.sources.drawing import chances
from dtcore.data.sources.reading import frame_like
from dtcore.data.table import Table, scoring_table
from dtcore.data.weighing import mean_of
from dtcore.model.models import Model, Node, TreeModel
from dtcore.model.ruleset import RuleSet
from dtcore.model.split import Condition

_DOING = "Counting the test rows"
_MOST_NODES = 2_000
_MOST_CUTS = 500
_LOTS = 100  # of whole groups. They are independent, which is what intervals need


def count(left: RowsLeft, model: Model, trees: Sequence[TreeModel]) -> Table | None:
    """A few rows that stand for all the test rows, for this model and these trees alone."""
    return _Count(left, model, trees).table()


class _Count:
    def __init__(self, left: RowsLeft, model: Model, trees: Sequence[TreeModel]) -> None:
        train = left.dataset.train
        self.left, self.engine, self.conditions = left, left.engine, left.conditions
        self.model, self.trees, self.schema = model, trees, train.schema
        self.centre = mean_of(train, train.target) if train.schema.is_regression else 0.0
        self.stand_ins = StandIns(model, trees, self.centre)
        self.number = self.engine.syntax.number

    def table(self) -> Table | None:
        leaf, model = None, self.model
        if isinstance(model, TreeModel) and len(model.tree) <= _MOST_NODES:
            values, is_reached = _rows_for_nodes(model)
            leaf = self._leaf(model, is_reached)
        if leaf is None or self._count_leaves(leaf, values):
            self._count_others(leaf)
        assert self.left.dataset.test is not None
        return self.stand_ins.table(self.left.dataset.test)

    def _leaf(self, model: TreeModel, is_reached: np.ndarray) -> str | None:
        """Twice the row's leaf, and one more if its number lies above the leaf's; or NULL."""
        question, sure = self.left.question, []
        for name in filter(None, (question.count, question.weight)):
            column = self.left.column(name)
            if (amount := self.conditions.value(column)) is None:
                return None
            sure.append(f"{amount} > 0 AND {amount} <= {self.conditions.at_most(column)}")
            sure += [f"{amount} = CAST({amount} AS BIGINT)"] * (name == question.count)
        target = None
        if self.schema.is_regression:
            if self.schema.target.format.single or not (target := self._target):
                return None
            sure.append(f"ABS({target}) <= {self.number(1e150)}")
        if late := self.left.is_late:
            sure.append(self.conditions.sql(late))

        def below(node: Node) -> str:
            if not node.is_leaf:
                is_deep = node.depth >= self.engine.deepest_case
                return "-1" if is_deep else self.conditions.branch(node, map(below, node.children))
            if not is_reached[node.id]:
                return "-1"
            if target is None:
                return str(2 * node.id)
            is_above = f"{target} > {self.number(model.predictions[node.id])}"
            return f"CASE WHEN {is_above} THEN {2 * node.id + 1} ELSE {2 * node.id} END"

        found = below(model.node())
        found = f"CASE WHEN {' AND '.join(sure)} THEN {found} END" if sure else found
        return f"COALESCE({found}, -1)"

    @property
    def _target(self) -> str | None:
        return self.conditions.value(self.schema.target)

    @property
    def _lot_and_chance(self) -> list[str]:
        drawing = self.left.drawing
        lot = drawing.lot(_LOTS) if drawing.draw.together else "0"
        return [f"{lot} AS lot", f"{drawing.chance if self.left.is_weighed_back else 0} AS chance"]

    def _count_leaves(self, leaf: str, values: Floats) -> bool:
        """Whether it left any row."""
        question, outcome = self.left.question, self.engine.alias(self.left.question.target)
        n, weight = (
            self.conditions.value(self.left.column(name)) if name else "1"
            for name in (question.count, question.weight)
        )
        cells = [f"{leaf} AS leaf", *self._lot_and_chance, f"{n} AS n", f"{n} * {weight} AS mass"]
        sums = ["SUM(n) AS n", "SUM(mass) AS mass"] if question.count or question.weight else []
        if self.schema.is_regression:
            centre, y = self.number(self.centre), self._target
            outcome = f"CASE WHEN {y} > {centre} THEN 1 ELSE 0 END"
            cells.append(f"{y} AS y")
            moved = f"CASE WHEN leaf >= 0 THEN y - {centre} END"
            sums += [f"SUM(mass * {moved}) AS total", f"SUM(mass * {moved} * {moved}) AS squares"]
            sums += ["MIN(y) AS low", "MAX(y) AS high"]
        where, keys = self.left.where, "leaf, outcome, lot, chance"
        found = self.engine.whole(
            f"SELECT {', '.join([keys, 'COUNT(*) AS n_rows', *sums])} "
            f"FROM (SELECT {', '.join(cells)}, {outcome} AS outcome "
            f"FROM {self.conditions.rows()} WHERE {where}) AS placed GROUP BY {keys}",
            _DOING,
        )
        if found is None:
            return False
        is_placed = _numbers(found, "leaf") >= 0
        if is_placed.any():
            self._add_leaves(found.filter(is_placed), values)
        return not is_placed.all()

    def _add_leaves(self, found: pa.Table, values: Floats) -> None:
        name, spread = self.left.question.target, None
        n = _numbers(found, "n" if "n" in found.column_names else "n_rows")
        mass = _numbers(found, "mass") if "mass" in found.column_names else n
        if self.schema.is_regression:
            low, high, mean = (
                _numbers(found, "low"),
                _numbers(found, "high"),
                _numbers(found, "total") / mass,
            )
            spread = Spread(np.maximum(_numbers(found, "squares") / mass - mean**2, 0), low, high)
            target = pd.Series(np.clip(self.centre + mean, low, high), name=name)
        else:
            target = frame_like(pa.table({name: found["outcome"]}), self.left.reading.formats)[name]
        kept = np.flatnonzero(target.notna())
        table = scoring_table(pd.DataFrame(index=kept), target.iloc[kept], self.schema, ())
        table = replace(
            table, values=values.take(_numbers(found, "leaf")[kept].astype(int) // 2, 1)
        )
        weights = (mass / n)[kept] if self.left.question.weight else None
        self._add(table, found, kept, n[kept], weights, spread)

    def _count_others(self, leaf: str | None) -> None:
        names, formats = self.left.needed(self.stand_ins.asked), self.left.reading.formats
        with closing(self._others(names, leaf)) as batches:
            for batch in batches:
                frame = frame_like(batch.select(range(len(names))).rename_columns(names), formats)
                if not len(rows := self.left.among(frame)):
                    continue
                frame = frame if len(rows) == len(frame) else frame.iloc[rows.positions]
                table = scoring_table(frame, frame[self.schema.target.name], self.schema, ())
                n = _numbers(batch, "n")[rows.positions] * (
                    1 if rows.counts is None else rows.counts
                )
                self._add(table, batch, rows.positions, n, rows.weights)

    def _others(self, names: list[str], leaf: str | None) -> Generator[pa.Table, None, None]:
        """Where that makes them fewer, rows that no question tells apart come as one."""
        aliases, cuts = list(map(self.engine.alias, names)), self._cuts()
        where = self.left.where + (f" AND {leaf} < 0" if leaf else "")
        cells, shown, keys = [*aliases, *self._lot_and_chance], list(aliases), ["lot", "chance"]
        if self.schema.is_regression or sum(map(len, cuts.values())) > _MOST_CUTS:
            sql = f"SELECT {', '.join(cells)}, 1 AS n FROM {self.conditions.rows()} WHERE {where}"
            return self.engine.batches(sql, _DOING)
        for j, name in enumerate(names):
            own = [column for column in cuts if column.source == name]
            steps = [self._step(column, cuts[column]) for column in own]
            roles = self.left.question.count, self.left.question.weight
            if not steps or None in steps or name in roles:
                keys.append(aliases[j])
                continue
            steps.append(f"CASE WHEN {steps[0]} IS NULL THEN {aliases[j]} END")
            cells += [f"{step} AS s{j}_{k}" for k, step in enumerate(steps)]
            keys += [f"s{j}_{k}" for k in range(len(steps))]
            shown[j] = f"MIN({aliases[j]}) AS m{j}"
        return self.engine.batches(
            f"SELECT {', '.join(shown)}, lot, chance, COUNT(*) AS n "
            f"FROM (SELECT {', '.join(cells)} FROM {self.conditions.rows()} WHERE {where}) "
            f"AS stepped GROUP BY {', '.join(keys)}",
            _DOING,
        )

    def _step(self, column: Column, cuts: set[float]) -> str | None:
        """Between which of the cuts a value lies."""
        if (value := self.conditions.value(column)) is None or column.part:
            return value
        limits = [*(self.conditions.limit(column, c) for c in sorted(cuts))]
        limits.append(self.conditions.at_most(column))
        cases = " ".join(f"WHEN {value} <= {limit} THEN {k}" for k, limit in enumerate(limits))
        return f"CASE {cases} END"

    def _cuts(self) -> dict[Column, set[float]]:
        """Each column that is asked about, with its thresholds."""
        cuts = defaultdict[Column, set[float]](set)
        for model in self.trees:
            splits = model.tree.splits
            columns = np.repeat(splits.column, np.diff(splits.first_key))
            for j in np.unique(splits.column).tolist():
                column, keys = self.schema.features[j], splits.keys[columns == j]
                cuts[column].update(keys[np.isfinite(keys) & column.is_numeric].tolist())
        rules = self.model.rules if isinstance(self.model, RuleSet) else ()
        late = filter(None, [self.left.is_late])
        for c in (*late, *(condition for rule in rules for condition in rule.conditions)):
            cuts[c.column].update(cut for cut in (c.low, c.high) if cut is not None)
        return cuts

    def _add(
        self,
        table: Table,
        found: pa.Table,
        kept: Ints,
        counts: Floats,
        weights: Floats | None,
        spread: Spread | None = None,
    ) -> None:
        """`table` has the `kept` rows of those `found`."""
        if not len(table):
            return
        weights = self.left.weights(weights, chances(found["chance"])[kept])
        lots = _numbers(found, "lot")[kept].astype(np.int64)
        groups = lots if self.left.drawing.draw.together else None
        self.schema = table.schema  # with any class that only test rows have
        self.stand_ins.add(replace(table, counts=counts, weights=weights, groups=groups), spread)


def _numbers(found: pa.Table, name: str) -> Floats:
    return found[name].cast(pa.float64(), safe=False).to_numpy()


def _rows_for_nodes(model: TreeModel) -> tuple[Floats, np.ndarray]:
    """Features × nodes: a made-up row for each leaf, and whether it does end there, whole."""
    tree = model.tree
    values = np.zeros((len(model.schema.features), len(tree)))
    for leaf in np.flatnonzero(tree.is_leaf).tolist():
        for condition in model.node(leaf).conditions:
            values[condition.feature, leaf] = _meeting(condition)
    is_reached = np.zeros(len(tree), bool)
    for rows, nodes, shares in tree.landings(values):
        is_reached[rows[(rows == nodes) & (shares == 1)]] = True
    return values, is_reached


def _meeting(condition: Condition) -> float:
    if condition.levels is not None:
        return min(condition.levels, default=np.nan)
    return np.inf if condition.high is None else condition.high
