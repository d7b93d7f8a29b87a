"""Grouping levels by significance tests, and scoring the result by its adjusted p-value."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.schema import Kind
from dtcore.engine.candidates import Candidates
from dtcore.engine.group_search import CountTables, Grouped
from dtcore.kernels.criteria import VARIANCE
from dtcore.kernels.merge_by_test import merge_by_test, statistics
from dtcore.kernels.merging import Merges, stirling_table

_SMALLEST_P = 1e-280


@dataclass(frozen=True)
class TestedGroups:
    """The score is minus the base-10 logarithm of the adjusted p-value."""

    minimum: float
    alpha: float
    bonferroni: bool

    def __call__(self, cells: CountTables, candidates: Candidates) -> Grouped:
        search, tallies = cells.search, cells.tallies
        impurity, features = search.criterion.impurity, search.table.schema.features
        is_ordered = [features[j].kind is not Kind.NOMINAL for j in cells.columns]
        ordered = cells.by_column(np.array(is_ordered))
        floating = np.where(ordered, cells.by_column(search.n_known_levels[cells.lines]), -1)
        merges = Merges.blank(len(floating), len(tallies.level))
        limits = floating, self.alpha, float(self.minimum)
        group = merge_by_test(impurity, tallies, cells.sizes, cells.squares, *limits, merges)
        scores = cells.score(group)
        cells.judge(candidates, scores, scores.n_groups < 2)

        statistic, dof, within_dof = statistics(impurity, tallies, cells.squares, group)
        log_p = log_p_value(statistic, dof, within_dof if impurity == VARIANCE else None)
        log_factor = np.zeros(len(log_p))
        if self.bonferroni:
            floats = tallies.level[tallies.first_entry[1:] - 1] == floating
            sizes = cells.n_levels, scores.n_groups
            log_factor = log_bonferroni(*sizes, ordered, floats)
        candidates.score[cells.columns] = -cells.grid(log_p + log_factor) / np.log(10)
        return Grouped(group, merges, log_factor if self.bonferroni else None)


def log_bonferroni(n_levels: Ints, n_groups: Ints, ordered: Bools, floats: Bools) -> Floats:
    """The log of the number of ways in which the levels could have been put in as many groups."""
    c, r, table = n_levels, np.maximum(n_groups, 1), stirling_table()
    nominal = np.where(
        c < len(table),
        table[np.minimum(c, len(table) - 1), r],
        c * np.log(r) - special.gammaln(r + 1),
    )
    floating = np.logaddexp(_log_choose(c - 2, r - 2), np.log(r) + _log_choose(c - 2, r - 1))
    factor = np.where(ordered, np.where(floats, floating, _log_choose(c - 1, r - 1)), nominal)
    return np.where(r > 1, factor, 0.0)


def _log_choose(n: Ints, k: Ints) -> Floats:
    possible = (k >= 0) & (k <= n)
    n, k = np.where(possible, n, 0), np.where(possible, k, 0)
    logs = special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
    return np.where(possible, logs, -np.inf)


def log_p_value(statistic: Floats, dof: Floats, within_dof: Floats | None = None) -> Floats:
    """The log of the upper tail of chi-square, or with `within_dof` of F, however small it is."""
    tested = (statistic > 0) & (dof > 0)
    x, a = statistic[tested], dof[tested]
    b = None if within_dof is None else within_dof[tested]
    p = special.chdtrc(a, x) if b is None else special.fdtrc(a, b, x)
    logs = np.log(np.maximum(p, _SMALLEST_P))
    if (far := p < _SMALLEST_P).any():
        logs[far] = _log_far_tail(x[far], a[far], None if b is None else b[far])
    log_p = np.zeros(len(statistic))
    log_p[tested] = logs
    return log_p


def _log_far_tail(x: Floats, a: Floats, b: Floats | None) -> Floats:
    """SciPy's logsf underflows with its sf, so integrate the density of log x, which out here
    falls almost exponentially and so suits Gauss-Laguerre."""

    def log_density(u: Floats) -> Floats:
        if b is None:
            return a / 2 * (u - np.log(2)) - np.exp(u) / 2 - special.gammaln(a / 2)
        odds = u + np.log(a / b)
        return a / 2 * odds - (a + b) / 2 * np.logaddexp(0, odds) - special.betaln(a / 2, b / 2)

    slope = (x - a) / 2 if b is None else (a + b) / 2 * a * x / (b + a * x) - a / 2
    points, weights = special.roots_laguerre(12)
    heights = log_density(np.log(x) + points[:, None] / slope) + points[:, None]
    return special.logsumexp(heights, axis=0, b=weights[:, None]) - np.log(slope)
