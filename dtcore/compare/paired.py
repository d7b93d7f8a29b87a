"""Two-sided paired tests, each on the differences between two contenders."""

import numpy as np
from scipy import special

from dtcore.arrays import Floats

FOLDS_COUNTED = 15
FEWER_FOLDS_COUNTED = 10
_ROUNDING = 1e-9
_FLIPS = 8_192
_MOST_FLIPPED = 1_000


def differences(first: Floats, second: Floats) -> Floats:
    """With the differences that come only from rounding set to 0."""
    return np.where(np.isclose(first, second, rtol=_ROUNDING, atol=0), 0.0, first - second)


def mcnemar(by_unit: Floats, repeats: Floats | None = None) -> float:
    """The exact test: of the rows that only one gets right, is each as likely to have them?"""
    repeats = np.ones(len(by_unit)) if repeats is None else repeats
    ahead, behind = round(repeats[by_unit > 0].sum()), round(repeats[by_unit < 0].sum())
    return min(float(2 * special.bdtr(min(ahead, behind), ahead + behind, 0.5)), 1.0)


def sign_flip(by_unit: Floats, repeats: Floats | None = None) -> float:
    """McNemar's test for amounts: how often would random signs give as large a total?

    A t-test would miss plain gaps in squared errors, where a few rows dwarf the rest. It takes
    over once the units are many. SciPy's permutation test is too slow for a page.
    """
    repeats = np.ones(len(by_unit)) if repeats is None else repeats
    times = np.rint(repeats).astype(np.int64) * (by_unit != 0)
    if (n := int(times.sum())) > _MOST_FLIPPED:
        return _t_test(by_unit, repeats.sum(), 0.0, repeats)
    differing = by_unit.repeat(times)
    if 2**n <= _FLIPS:
        flipped = np.arange(2**n)[:, None] >> np.arange(n) & 1
    else:
        flipped = np.random.default_rng(0).integers(2, size=(_FLIPS, n), dtype=np.int8)
        flipped[0] = 0  # the signs as they are count too
    totals = np.abs(differing.sum() - 2 * np.einsum("ij,j->i", flipped, differing))
    return float(np.mean(totals >= totals[0] - _ROUNDING * np.abs(differing).sum()))


def corrected_resampled_t(by_fold: Floats, n_folds: int, most: int = FOLDS_COUNTED) -> float:
    """Nadeau and Bengio's test, which allows for the training rows that folds have in common."""
    return _t_test(by_fold, *_evidence(by_fold, n_folds, most))


def corrected_reach(
    by_fold: Floats, n_folds: int, level: float, most: int = FOLDS_COUNTED
) -> float:
    """Half the width of the interval for a mean over folds, with the same allowance."""
    n, overlap = _evidence(by_fold, n_folds, most)
    return float(special.stdtrit(n - 1, (1 + level) / 2) * _standard_error(by_fold, n, overlap))


def _evidence(by_fold: Floats, n_folds: int, most: int) -> tuple[int, float]:
    """How many folds count, and the ratio of scored rows to training rows in each.

    Repeats bring no new rows. Counted in full, 5 × 10 folds of a small table name a false winner
    one time in ten, so further ones only steady the mean and the variance. With groups, or by the
    AUC of a rare class, even 15 folds name too many in simulations, so there fewer count.
    """
    return min(len(by_fold), max(most, n_folds)), 1 / (n_folds - 1)


def holm(p_values: Floats) -> Floats:
    """Adjusted so that the chance of any false finding among them stays at the level used."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def _t_test(sample: Floats, n: float, overlap: float, repeats: Floats | None = None) -> float:
    if not sample.any():
        return 1.0
    mean, error = np.average(sample, weights=repeats), _standard_error(sample, n, overlap, repeats)
    return float(2 * special.stdtr(n - 1, -abs(mean) / error)) if error else 0.0


def _standard_error(
    sample: Floats, n: float, overlap: float, repeats: Floats | None = None
) -> float:
    unit = np.abs(sample).max() or 1.0  # squaring a squared error could overflow
    variance = np.cov(sample / unit, fweights=None if repeats is None else np.rint(repeats))
    return float(np.sqrt((1 / n + overlap) * variance) * unit)
