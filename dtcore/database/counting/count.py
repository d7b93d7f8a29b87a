"""Counting the test rows at every node.

One query takes each row to its leaf. Rows that it leaves, because they are shared among branches
or have a cell that only the reader can judge, come back in a second and go through the model.
"""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from dtcore.arrays import Floats, Ints
from dtcore.data.holdout import Dataset
from dtcore.data.options import ReadOptions
from dtcore.data.question import Question
from dtcore.data.read import Reading
from dtcore.data.sampling import NOT_COUNTED
from dtcore.data.schema import Column
from dtcore.data.table import CountedTable, Table, labelled_table, mean_of
from dtcore.database.connection import joined
from dtcore.database.counting.rows_left import RowsLeft
from dtcore.database.counting.stand_ins import NotCounted, Spread, StandIns
from dtcore.database.live import LiveCells
from dtcore.database.origin import Origin
from dtcore.database.sampling_query import chances
from dtcore.export.sql.expressions import Outcome, case
from dtcore.export.sql.trees import choice
from dtcore.learn.fitting import Fit
from dtcore.model import routing
from dtcore.model.models import Model, TreeModel
from dtcore.model.split import Condition

_DOING = "Counting the test rows"
_MOST_NODES = 2_000
_MOST_CUTS = 500
_LOTS = 100  # of whole groups. They are independent, which is what intervals need


def count(left: RowsLeft, model: Model, trees: Sequence[TreeModel]) -> CountedTable | None:
    """A few rows that stand for all the test rows, for this model and these trees alone."""
    return _Count(left, model, trees).table()


class _Count:
    def __init__(self, left: RowsLeft, model: Model, trees: Sequence[TreeModel]) -> None:
        train = left.dataset.train
        self.left, self.database = left, left.database
        self.model, self.trees, self.schema = model, trees, train.schema
        self.centre = mean_of(train, train.target) if train.schema.is_regression else 0.0
        self.stand_ins = StandIns(model, trees, self.centre)
        self.number = self.database.syntax.number

    def table(self) -> CountedTable | None:
        model = self.model
        is_small = isinstance(model, TreeModel) and len(model.tree) <= _MOST_NODES
        is_quick = is_small and not self.schema.target.format.single
        if not is_quick or self._count_leaves():
            self._count_others(is_quick)
        return self.stand_ins.table(self.left.question.count is not None)

    @cached_property
    def _leaf_rows(self) -> tuple[Floats, np.ndarray]:
        assert isinstance(self.model, TreeModel)
        return _rows_for_nodes(self.model)

    def _leaf(self, cells: LiveCells) -> str:
        """Twice the row's leaf, and one more if its number lies above the leaf's; or else -1."""
        model, question, sure = self.model, self.left.question, []
        assert isinstance(model, TreeModel)
        for name in filter(None, (question.count, question.weight)):
            amount = cells.value(self.left.column(name))
            sure.append(f"{amount} > 0 AND {amount} < 1e15")
            if name == question.count:
                sure.append(f"{amount} = ROUND({amount})")
        if late := self.left.is_late:
            sure.append(cells.test(late))
        ends = [str(2 * node) for node in range(len(model.tree))]
        if self.schema.is_regression:
            target = cells.value(self.schema.target)
            sure.append(f"ABS({target}) <= 1e150")
            above = (f"{target} > {self.number(mean)}" for mean in model.predictions)
            pairs = zip(ends, above, strict=True)
            ends = [f"{end} + CASE WHEN {test} THEN 1 ELSE 0 END" for end, test in pairs]
        reached = zip(ends, self._leaf_rows[1], strict=True)
        leaf = choice(
            model, cells, [end if is_reached else "-1" for end, is_reached in reached], "-1"
        )
        left = [cells.doubt, *(cells.fails(test) for test in sure)]
        return cells.steps.name("leaf", case([(test, "-1") for test in left], leaf))

    @property
    def _lot_and_chance(self) -> dict[str, Outcome]:
        sampling = self.left.sampling
        lot = sampling.lot(_LOTS) if sampling.plan.together else "0"
        return {"lot": lot, "chance": sampling.chance if self.left.is_weighed_back else "0"}

    def _count_leaves(self) -> bool:
        """Whether it left any row."""
        question, cells = self.left.question, self.left.cells(self.model)
        n, weight = (
            cells.value(self.left.column(name)) if name else "1"
            for name in (question.count, question.weight)
        )
        row = {"leaf": self._leaf(cells), "outcome": self.database.alias(question.target)}
        sums = ["COUNT(*) AS n_rows"]
        if question.count or question.weight:
            sums += ["SUM(n) AS n", "SUM(mass) AS mass"]
        if self.schema.is_regression:
            centre, y = self.number(self.centre), cells.value(self.schema.target)
            row |= {"outcome": f"CASE WHEN {y} > {centre} THEN 1 ELSE 0 END", "y": y}
            moved = f"CASE WHEN leaf >= 0 THEN y - {centre} END"
            sums += [f"SUM(mass * {moved}) AS total", f"SUM(mass * {moved} * {moved}) AS squares"]
            sums += ["MIN(y) AS low", "MAX(y) AS high"]
        added = {**row, **self._lot_and_chance, "n": n, "mass": f"{n} * {weight}"}
        placed = cells.steps.query(added, [], f"WHERE {self.left.where(cells)}")
        keys = "leaf, outcome, lot, chance"
        sql = f"SELECT {keys}, {', '.join(sums)} FROM ({placed}) AS placed GROUP BY {keys}"
        if (found := joined(list(self.left.batches(sql, _DOING)))) is None:
            return False
        is_placed = _numbers(found, "leaf") >= 0
        if is_placed.any():
            self._add_leaves(found.filter(is_placed), self._leaf_rows[0])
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
            target = self.database.frame(
                pa.table({name: found["outcome"]}), self.left.reading.formats
            )[name]
        kept = np.flatnonzero(target.notna())
        table = labelled_table(pd.DataFrame(index=kept), target.iloc[kept], self.schema, ())
        table = replace(
            table, values=values.take(_numbers(found, "leaf")[kept].astype(int) // 2, 1)
        )
        weights = (mass / n)[kept] if self.left.question.weight else None
        self._add(table, found, kept, n[kept], weights, spread)

    def _count_others(self, are_some_placed: bool) -> None:
        names, formats = self.left.needed(self.stand_ins.asked), self.left.reading.formats
        with closing(self._others(names, are_some_placed)) as batches:
            for batch in batches:
                frame = self.database.frame(
                    batch.select(range(len(names))).rename_columns(names), formats
                )
                if not len(rows := self.left.among(frame)):
                    continue
                frame = frame if len(rows) == len(frame) else frame.iloc[rows.positions]
                table = labelled_table(frame, frame[self.schema.target.name], self.schema, ())
                n = _numbers(batch, "n")[rows.positions] * (
                    1 if rows.counts is None else rows.counts
                )
                self._add(table, batch, rows.positions, n, rows.weights)

    def _others(self, names: list[str], are_some_placed: bool) -> Generator[pa.Table, None, None]:
        """Where that makes them fewer, rows that no question tells apart come as one."""
        cells, question = self.left.cells(self.model), self.left.question
        aliases, added = list(map(self.database.alias, names)), self._lot_and_chance
        where = f"WHERE {self.left.where(cells)}"
        where += f" AND {self._leaf(cells)} < 0" if are_some_placed else ""
        cuts = self._cuts()
        if self.schema.is_regression or sum(map(len, cuts.values())) > _MOST_CUTS:
            return self.left.batches(cells.steps.query({**added, "n": "1"}, aliases, where), _DOING)
        shown, keys = list(aliases), list(added)
        for j, name in enumerate(names):
            own = [column for column in cuts if column.source == name]
            is_quantity = all(c.is_numeric or c.part in ("weekday", "month") for c in own)
            if not (own and is_quantity) or name in (question.count, question.weight):
                keys.append(aliases[j])
                continue
            ranges = [_range(cells, column, cuts[column]) for column in own]
            ranges.append(f"CASE WHEN {cells.value(own[0])} IS NULL THEN {aliases[j]} END")
            added |= {f"s{j}_{k}": sql for k, sql in enumerate(ranges)}
            keys += [f"s{j}_{k}" for k in range(len(ranges))]
            shown[j] = f"MIN({aliases[j]}) AS m{j}"
        return self.left.batches(
            f"SELECT {', '.join(shown)}, lot, chance, COUNT(*) AS n FROM "
            f"({cells.steps.query(added, aliases, where)}) AS ranged GROUP BY {', '.join(keys)}",
            _DOING,
        )

    def _cuts(self) -> dict[Column, set[float]]:
        """Each column that is asked about, with its thresholds."""
        cuts, models = defaultdict[Column, set[float]](set), (self.model, *self.trees)
        for column in (self.schema.features[j] for j in self.stand_ins.asked):
            own = (cut for model in models for cut in routing.cuts_of(model, column))
            cuts[column].update(own if column.is_numeric else ())
        if late := self.left.is_late:
            cuts[late.column].update([] if late.low is None else [late.low])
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
        groups = lots if self.left.sampling.plan.together else None
        self.schema = table.schema  # with any class that only test rows have
        self.stand_ins.add(replace(table, counts=counts, weights=weights, groups=groups), spread)


def _range(cells: LiveCells, column: Column, cuts: set[float]) -> Outcome:
    """Between which of the cuts its value lies."""
    value = cells.value(column)
    if column.part:
        return value
    tests = [f"{value} <= {cells.bound(column, cut)}" for cut in sorted(cuts)]
    return case(((test, str(k)) for k, test in enumerate([*tests, f"{value} IS NOT NULL"])), "NULL")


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


def counted(
    origin: Origin,
    options: ReadOptions,
    reading: Reading,
    question: Question,
    dataset: Dataset,
    fit: Fit,
) -> Dataset:
    """It serves this fit alone, with or without a cut-off. The dataset must be countable."""
    try:
        with origin.connected(options) as database:
            test = count(RowsLeft(database, reading, question, dataset), fit.model, fit.trees)
    except NotCounted as reason:
        return replace(
            dataset, notes=(*dataset.notes, f"{reason} {NOT_COUNTED}"), is_countable=False
        )
    return replace(dataset, counted=test)
