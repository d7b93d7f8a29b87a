"""Does a model still hold on new rows? It stays as it is, and its segments are compared."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from dtcore.arrays import Bools, Floats, Ints
from dtcore.compare.paired import holm
from dtcore.data.units import ratio
from dtcore.model.models import Model
from dtcore.results.segment_totals import Tested, as_totals
from dtcore.results.segments import Segments
from dtcore.rules import FEWEST_TO_JUDGE

_ALPHA = 0.02  # for the mix and for the segments. With half for a shift, that makes 5% in all.
_MIX_MATTERS = 0.05  # the share of the rows that would have to change segment
_RATE_MATTERS = 0.1  # standard deviations of the target
_OPTIMISM = 2.0  # standard errors, by which a search for splits can flatter a training rate
_FEWEST_EXPECTED = 5  # rows in a cell of the chi-square test. Smaller cells are pooled.
_MOST_COLUMN_SPLITS = 50


class Side(NamedTuple):
    """Segments × outcomes: each class's share, or the mean. `size` is in independent rows."""

    rows: Floats
    size: Floats
    means: Floats
    variances: Floats


@dataclass(frozen=True, eq=False)
class Check:
    """Arrays go by position in the `segments`' book.

    `rows` is how many new rows each has, of `n_rows` in all. `totals` are of those with a target.
    It takes `weighting` of them to be worth one.
    """

    segments: Segments
    tested: Tested | None
    n_rows: float
    rows: Floats
    totals: Floats
    weighting: float = 1.0

    @property
    def model(self) -> Model:
        return self.segments.model

    @property
    def has_test_rows(self) -> bool:
        return self.tested is not None and bool(self.tested.totals.any())

    @property
    def has_target(self) -> bool:
        return bool(self.now.rows.any())

    @cached_property
    def trained(self) -> Side:
        return self._side(as_totals(self.model, self.segments.in_training), self._old_weighting)

    @cached_property
    def before(self) -> Side:
        """The test rows, or else the training rows."""
        if self.tested is None or not self.has_test_rows:
            return self.trained
        return self._side(self.tested.totals, self._old_weighting)

    @cached_property
    def now(self) -> Side:
        return self._side(self.totals, self.weighting)

    @cached_property
    def rows_before(self) -> Floats:
        """Training does not flatter a segment's size, so all the rows count."""
        return self.trained.rows + (self.before.rows if self.has_test_rows else 0)

    @property
    def shares(self) -> tuple[Floats, Floats]:
        """Before and now."""
        return self.rows_before / self.rows_before.sum(), self.rows / self.n_rows

    @property
    def rates(self) -> tuple[Floats, Floats]:
        """Before and now: the share of the class of interest, or the mean."""
        own = self.segments.position or 0
        before, trained = self.before.means[:, own], self.trained.means[:, own]
        return np.where(np.isnan(before), trained, before), self.now.means[:, own]

    @property
    def usual(self) -> float:
        """The overall rate that the model learned from."""
        return self._mean(self.trained, self.trained.rows)

    @property
    def expected(self) -> float:
        """What the model's own rates come to on the new rows: those with a target, if any."""
        return self._mean(self.trained, self.now.rows if self.has_target else self.rows)

    @property
    def observed(self) -> float | None:
        return self._mean(self.now, self.now.rows) if self.has_target else None

    @cached_property
    def mix_changed(self) -> bool:
        """A row whose value has no branch is in no segment. Those are one more cell."""
        before, now = self.rows_before, self.rows
        if self.tested and self.before.rows.sum() < 0.99 * self.tested.n_rows:
            # Every training row has a branch, so where many others lack one it is no guide.
            before = np.append(self.before.rows, self.tested.n_rows - self.before.rows.sum())
        else:
            before = np.append(before, 0 if self.has_test_rows else (before == 1).sum())
        p_value, moved = self._mix_test(before, np.append(now, max(self.n_rows - now.sum(), 0)))
        return p_value < _ALPHA and moved >= _MIX_MATTERS

    @property
    def resized(self) -> Ints:
        """The segments that account for most of a changed mix, the largest change first."""
        gaps = np.abs(np.subtract(*self.shares))
        order = np.argsort(-gaps, kind="stable")
        return order[gaps[order] >= gaps.max() / 2] if self.mix_changed else order[:0]

    @cached_property
    def moved_columns(self) -> list[str]:
        """Those whose splits now divide their rows otherwise, by how many rows that moves."""
        book, moves = self.segments.book, dict[str, float]()
        if self.model.rule_set:  # which has no splits, so it names what its resized rules ask
            asked = (c.column.title for own in book.conditions_of(self.resized) for c in own)
            return list(dict.fromkeys(asked))
        tree = self.model.trees[0]
        counts = np.zeros((len(tree.tree), 2))
        counts[book.nodes] = np.column_stack([self.rows_before, self.rows])
        counts = tree.tree.sum_up(counts)
        splits = np.flatnonzero(~tree.tree.is_leaf)[: _MOST_COLUMN_SPLITS * self.mix_changed]
        for node in splits[counts[splits, 1] > 0]:
            p_value, moved = self._mix_test(*counts[slice(*tree.tree.first_child[node:][:2])].T)
            if p_value * len(splits) < 2 * _ALPHA and moved >= _MIX_MATTERS / 2:
                name = tree.schema.features[tree.tree.splits.main_column[node]].title
                moves[name] = moves.get(name, 0) + moved * counts[node, 1]
        return sorted(moves, key=lambda name: -moves[name])

    @cached_property
    def failed(self) -> Bools:
        """Segments whose rate differs by more than chance, and by enough to matter."""
        gaps, errors = self._gaps
        is_judged = np.isfinite(errors) & self._are_enough[:, None]
        p_values = np.ones(gaps.shape)
        p_values[is_judged] = holm(self._p_values(gaps, errors)[is_judged])
        return np.asarray(((p_values < _ALPHA) & (np.abs(gaps) >= self._matters)).any(axis=1))

    @cached_property
    def has_shifted(self) -> bool:
        """Whether the rates have moved together, though perhaps no segment shows it alone."""
        gaps, errors = self._gaps
        before, now = self.before.size, self.now.size
        weights = np.nan_to_num(ratio(before * now, before + now))[:, None]
        if not weights.any():
            return False
        weights /= weights.sum()
        gap = np.nansum(weights * self._raw_gaps, axis=0)
        error = np.sqrt(np.nansum((weights * errors) ** 2, axis=0))
        is_clear = self._p_values(gap, error) * gaps.shape[1] < _ALPHA / 2
        return bool((is_clear & (np.abs(gap) >= self._matters)).any())

    @property
    def holds(self) -> bool | None:
        return not (self.failed.any() or self.has_shifted) if self.has_target else None

    @property
    def is_too_few(self) -> bool:
        """Whether most new rows are in segments that are too small to judge."""
        return bool(self.now.rows[self._are_enough].sum() < self.now.rows.sum() / 2)

    @property
    def _are_enough(self) -> Bools:
        return np.minimum(self.before.rows, self.now.rows) >= FEWEST_TO_JUDGE

    @property
    def _old_weighting(self) -> float:
        return self.tested.weighting if self.tested else 1.0

    @property
    def _grouping(self) -> float:
        """New rows are taken to come in groups as the old ones did."""
        return self.tested.grouping if self.tested else 1.0

    @property
    def _outcomes(self) -> slice:
        """Of two classes, one tells all."""
        return slice(1) if len(self.model.schema.classes) == 2 else slice(None)

    @cached_property
    def _overall(self) -> tuple[Floats, Floats]:
        """Each outcome's mean and variance over all the training rows."""
        side = self.trained
        weights, means = side.rows / side.rows.sum(), np.nan_to_num(side.means)
        mean = weights @ means
        variance = weights @ (np.nan_to_num(side.variances) + (means - mean) ** 2)
        return mean[self._outcomes], variance[self._outcomes]

    @property
    def _matters(self) -> Floats:
        return _RATE_MATTERS * np.sqrt(self._overall[1])

    @property
    def _raw_gaps(self) -> Floats:
        return (self.now.means - self.before.means)[:, self._outcomes]

    @cached_property
    def _gaps(self) -> tuple[Floats, Floats]:
        """Now less before, and its standard error.

        A training rate is expected to fall back toward the overall one, so that much is let pass.
        """
        before, now, gaps = self.before, self.now, self._raw_gaps
        n, m = (np.where(side.size > 0, side.size, np.nan)[:, None] for side in (before, now))
        within = (n * before.variances + m * now.variances)[:, self._outcomes] / (n + m)
        variance = within + gaps**2 * n * m / (n + m) ** 2
        # A few rows say little of their spread, so one more has that of all the rows.
        variance += (self._overall[1] - variance) / (np.minimum(n, m) + 1)
        errors = np.sqrt(variance * (1 / n + 1 / m))
        if self.has_test_rows:
            return gaps, errors
        most = _OPTIMISM * np.sqrt(np.maximum(variance, self._overall[1]) / n)
        back = np.clip(self._overall[0] - before.means[:, self._outcomes], -most, most)
        return gaps - np.clip(gaps, np.minimum(back, 0), np.maximum(back, 0)), errors

    @staticmethod
    def _p_values(gaps: Floats, errors: Floats) -> Floats:
        return 2 * special.ndtr(-np.nan_to_num(ratio(np.abs(gaps), errors)))

    def _mix_test(self, before: Floats, now: Floats) -> tuple[float, float]:
        """The chi-square test's p-value, and the share of the rows that moved."""
        n = before.sum() / (self._old_weighting * self._grouping)
        m = now.sum() / (self.weighting * self._grouping)
        shares = np.array([before / before.sum(), now / now.sum()])
        pooled = (n * shares[0] + m * shares[1]) / (n + m)
        # Small neighbours in the tree go together, until they are enough for the test.
        is_small = pooled * min(n, m) < _FEWEST_EXPECTED
        batch = np.cumsum(pooled * is_small) * min(n, m) // _FEWEST_EXPECTED
        cells = np.where(is_small, len(pooled) + batch, np.arange(len(pooled))).astype(np.int64)
        pooled, gaps = (
            np.bincount(cells, own).astype(np.float64) for own in (pooled, shares[1] - shares[0])
        )
        statistic = np.nansum(ratio(gaps**2, pooled)) / (1 / n + 1 / m)
        p_value = special.chdtrc(max(np.count_nonzero(pooled) - 1, 1), statistic)
        return float(p_value), float(np.abs(gaps).sum() / 2)

    def _side(self, totals: Floats, weighting: float) -> Side:
        if self.model.schema.is_regression:
            rows = totals[:, 0]
            error, square = ratio(totals[:, 1:], rows[:, None]).T
            means = (self.segments.book.outcomes + error)[:, None]
            variances = np.maximum(square - error**2, 0)[:, None]
        else:
            rows = totals.sum(axis=1)
            means = ratio(totals[:, :-1], rows[:, None])
            variances = means * (1 - means)
        return Side(rows, rows / (weighting * self._grouping), means, variances)

    def _mean(self, side: Side, rows: Floats) -> float:
        rates = side.means[:, self.segments.position or 0]
        is_known = np.isfinite(rates) & (rows > 0)
        return (
            float(np.average(rates[is_known], weights=rows[is_known])) if is_known.any() else np.nan
        )
