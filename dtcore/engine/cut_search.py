"""The search that splits an ordered column in two at a threshold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtcore.arrays import Bools, Floats, Ints, owners_of, ranges
from dtcore.data.table import Table
from dtcore.engine.candidates import ROUNDING, Candidates, Criterion, Standing, n_log_n
from dtcore.engine.frontier import Frontier
from dtcore.kernels import cuts as kernels
from dtcore.kernels.criteria import ENTROPY, GINI, TINY
from dtcore.kernels.items import branch_by_cuts
from dtcore.kernels.scans import NO_ROOM
from dtcore.kernels.splits import Splits
from dtcore.kernels.thresholds import LARGEST, midpoints


def down_to_training_values(splits: Splits, table: Table) -> Splits:
    """Move each threshold down to a value of the table. No training row changes sides."""
    keys = splits.keys.copy()
    for column in np.unique(splits.column[~splits.by_level]):
        entries = splits.first_key[:-1][splits.column == column]
        values = np.sort(table.values[column])
        below = values[np.searchsorted(values, keys[entries], side="right") - 1]
        keys[entries] = np.maximum(below, -LARGEST)
    return splits._replace(keys=keys)


@dataclass(frozen=True, eq=False)
class CutSearch:
    """`choices` gives the number of thresholds that a cut was picked from, and pays for in bits.

    `skips_losers` leaves out the columns that gain less than another. It doubles the speed
    where the highest gain wins and only the winner is wanted.

    With `places_missing`, missing values join the side where they score best, or are a side alone.
    """

    table: Table
    columns: Ints
    criterion: Criterion
    minimum: float
    minimum_share: float = 0.0
    margin: float = ROUNDING
    choices: Callable[["FoundCuts"], Floats] | None = None
    threshold: Callable[[Floats, Floats], Floats] = midpoints
    skips_losers: bool = False
    places_missing: bool = False

    @cached_property
    def _by_count(self) -> Floats:
        """What the criterion's scan looks up for each number of rows."""
        impurity = self.criterion.impurity
        counts = np.arange(1.0 if impurity == GINI else len(self.table) + 1.0)
        return n_log_n(counts) if impurity == ENTROPY else 1 / np.maximum(counts, 1)

    @cached_property
    def _n_levels(self) -> Ints:
        return np.array([len(column.levels) for column in self.table.schema.features])

    def search(self, frontier: Frontier, candidates: Candidates) -> "FoundCuts":
        cases, columns, criterion = frontier.cases, self.columns, self.criterion
        shape = len(columns), cases.n_nodes
        positions = np.full(shape, NO_ROOM, np.int32)
        cuts = kernels.Cuts(positions, *np.empty((3, *shape), np.int32), *np.empty((3, *shape)))
        found = FoundCuts(self, frontier, cuts)
        if not len(columns):
            return found
        is_whole = cases.weights == 1
        if cases.sampling is not None:
            is_whole &= cases.sampling == 1
        task = kernels.CutTask(
            impurity=criterion.impurity,
            minimum=float(self.minimum),
            minimum_share=self.minimum_share,
            skip_losers=self.skips_losers,
            place_missing=self.places_missing,
            by_count=self._by_count,
            starts=cases.starts,
            sums=cases.sums,
            node_sizes=cases.node_sizes,
            whole=np.logical_and.reduceat(is_whole, cases.starts[:-1]),
            margins=self.margin * cases.node_weights * cases.scales,
            target=cases.target,
            weights=cases.weights,
            sizes=cases.sizes,
        )

        def scan(lines: slice, own: slice) -> None:
            items, out = frontier.items[lines], kernels.Cuts._make(array[lines] for array in cuts)
            kernels.best_cuts(task, items, int(own.start), int(own.stop), out)

        frontier.in_blocks(scan)
        if not self.skips_losers:
            one_value = positions == kernels.NO_GAP
            candidates.verdict[columns] = np.where(
                one_value, Standing.ONE_VALUE, Standing.TOO_SMALL
            )
        self._judge(found, candidates)
        return found

    def _judge(self, found: "FoundCuts", candidates: Candidates) -> None:
        """Enter the figures and verdicts of the cuts that exist."""
        cuts, criterion, cells = found.cuts, self.criterion, found.cells
        lines, nodes = found.places
        at = self.columns.take(lines) * found.frontier.cases.n_nodes + nodes
        weight, candidates = found.frontier.cases.node_weights.take(nodes), candidates.flat
        gain, known = cuts.gained.take(cells) / weight, cuts.known.take(cells)
        verdict = np.full(len(cells), Standing.LOWER, np.int8)
        if self.choices:
            worthless = gain < TINY
            if criterion.impurity == ENTROPY:
                rows = found.frontier.cases.effective_rows.take(nodes)
                penalty = np.log2(np.maximum(self.choices(found), 1)) / rows
                candidates.penalty[at], gain = penalty, gain - penalty
            verdict[gain < TINY], verdict[worthless] = Standing.PENALISED, Standing.NO_GAIN
        size_terms = None
        if criterion.as_ratio:
            left = cuts.left.take(cells)
            size_terms = n_log_n(left) + n_log_n(known - left)
        candidates.score_by_gain(criterion, at, gain, size_terms, known, weight)
        candidates.verdict[at], candidates.n_branches[at] = verdict, 2

    def splits_at(
        self, frontier: Frontier, lines: Ints, positions: Ints, flipped: Bools | bool = False
    ) -> Splits:
        """The cuts just below some items. On ordered levels a cut lists the levels of each side."""
        columns = self.columns[lines]
        below, above = frontier.values_at(lines, columns, (positions - 1, positions))
        thresholds = self.threshold(below, above)
        n_levels, is_alone = self._n_levels[columns], np.isnan(above)
        by_level, thresholds[is_alone] = n_levels > 0, np.inf  # only missing values lie above it
        if not (by_level | is_alone).any():
            keys, branches = np.full(2 * len(lines), np.inf), np.empty(2 * len(lines), bool)
            keys[::2], branches[::2], branches[1::2] = thresholds, flipped, np.logical_not(flipped)
            return Splits.one_each(columns, False, np.arange(0, len(keys) + 1, 2), keys, branches)
        n_keys = np.where(by_level, n_levels, 2 - is_alone)
        first_key, numbers = ranges(np.zeros(len(lines), np.int64), n_keys)
        owner = owners_of(first_key)
        keys = np.where(by_level[owner], numbers, np.where(numbers, np.inf, thresholds[owner]))
        branches = (keys > thresholds[owner]) ^ np.broadcast_to(flipped, len(lines))[owner]
        return Splits.one_each(columns, by_level, first_key, keys, branches)


@dataclass(frozen=True, eq=False)
class FoundCuts:
    search: CutSearch
    frontier: Frontier
    cuts: kernels.Cuts

    @property
    def columns(self) -> Ints:
        return self.search.columns

    @cached_property
    def cells(self) -> Ints:
        """Where a cut exists, in the flattened arrays of `cuts`."""
        return np.flatnonzero(self.cuts.position >= 0)

    @cached_property
    def places(self) -> tuple[Ints, Ints]:
        """The lines and nodes of `cells`."""
        n_nodes = self.frontier.cases.n_nodes
        lines = self.cells // n_nodes
        return lines, self.cells - lines * n_nodes

    def splits(self, lines: Ints, nodes: Ints) -> Splits:
        splits = self.search.splits_at(self.frontier, lines, self.cuts.position[lines, nodes])
        return splits._replace(missing_branch=self.cuts.missing[lines, nodes].astype(np.int64))

    def route(self, lines: Ints, nodes: Ints, branches: Ints) -> None:
        frontier, positions = self.frontier, self.cuts.position[lines, nodes]
        branch_by_cuts(frontier.items, frontier.cases.starts, nodes, lines, positions, branches)

    def cuts_tried(self) -> Floats:
        """For each of `cells`."""
        return self.cuts.tries.take(self.cells).astype(np.float64)

    def gaps_in_range(self) -> Floats:
        """The cuts tried, or if fewer, how many times the chosen gap fits in the node's range."""
        frontier, (lines, nodes) = self.frontier, self.places
        above, ends = self.cuts.position.take(self.cells), self.cuts.known_end.take(self.cells)
        positions = frontier.cases.starts.take(nodes), ends - 1, above - 1, above
        least, most, low, high = frontier.values_at(lines, self.columns[lines], positions) / 2
        with np.errstate(all="ignore"):
            return np.fmin(self.cuts_tried(), (most - least) / (high - low))
