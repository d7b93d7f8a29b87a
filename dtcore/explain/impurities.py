"""scikit-learn's criteria, for many splits of one node at once.

Each split parts a run of the rows, from a start up to a stop, from all the others. The engine's
own scans do not serve: they know neither a median nor a Poisson deviance, and they leave out the
rows that lack a value, where scikit-learn tries them on either side.
"""

import numpy as np
from scipy.special import xlogy

from dtcore.arrays import Floats, Ints, offsets_of
from dtcore.engine.candidates import CRITERIA as ENGINE_CRITERIA
from dtcore.engine.candidates import Criterion
from dtcore.kernels.criteria import ENTROPY, GINI, VARIANCE

ABSOLUTE, POISSON = VARIANCE + 1, VARIANCE + 2
"""Two more kinds of impurity. No kernel knows them."""
CRITERIA = ENGINE_CRITERIA | {
    "absolute_error": Criterion("absolute_error", ABSOLUTE),
    "poisson": Criterion("poisson", POISSON),
}


def gains(kind: int, target: Floats, weights: Floats, starts: Ints, stops: Ints) -> Floats:
    """The fall in impurity by each split. NaN where Poisson forbids a side that has only zeros."""
    starts, stops = np.append(starts, 0), np.append(stops, len(target))  # last, no split at all
    purities = _purities(kind, target, weights, starts, stops)
    found = np.maximum(purities[:-1] - purities[-1], 0) / weights.sum()
    if kind == POISSON:
        found[_sides(target > 0, starts, stops)[:, :-1].min(axis=0) == 0] = np.nan
    return found


def impurity_of(kind: int, target: Floats, weights: Floats) -> float:
    """The absolute error or half the Poisson deviance, for each row."""
    if kind == POISSON:
        mean = np.average(target, weights=weights)
        return float(np.average(xlogy(target, target / (mean or 1)), weights=weights))
    median = np.quantile(target, 0.5, weights=weights, method="inverted_cdf")
    return float(np.average(np.abs(target - median), weights=weights))


def _purities(kind: int, target: Floats, weights: Floats, starts: Ints, stops: Ints) -> Floats:
    """Minus weight × impurity, over both sides, up to a term that no split changes."""
    if kind == ABSOLUTE:
        # With the rows twice in line, those outside a run are a run too.
        low, high = np.append(starts, stops), np.append(stops, starts + len(target))
        errors = _absolute_errors(np.tile(target - target[0], 2), np.tile(weights, 2), low, high)
        return -errors.reshape(2, -1).sum(axis=0)
    sizes = _sides(weights, starts, stops)
    sizes[sizes <= 0] = 1.0  # an empty side adds nothing
    if kind == VARIANCE:
        sums = _sides(weights * (target - np.average(target, weights=weights)), starts, stops)
        return (sums**2 / sizes).sum(axis=0)
    if kind == POISSON:
        sums = _sides(weights * target, starts, stops)
        return xlogy(sums, sums / sizes).sum(axis=0)
    terms = np.zeros(sizes.shape)
    for label in np.unique(target):
        own = _sides(weights * (target == label), starts, stops)
        terms += own**2 / sizes if kind == GINI else xlogy(own, own / sizes)
    return terms.sum(axis=0) / (np.log(2) if kind == ENTROPY else 1)


def _sides(amounts: np.ndarray, starts: Ints, stops: Ints) -> Floats:
    """The amounts' sums within each run, and outside it."""
    running = np.append(0, amounts.cumsum())
    inside = running[stops] - running[starts]
    return np.array([inside, running[-1] - inside])


def _within(amounts: Floats, starts: Ints, stops: Ints) -> Floats:
    """For each line of amounts, their sums within each run."""
    running = np.zeros((len(amounts), amounts.shape[1] + 1))
    amounts.cumsum(axis=1, out=running[:, 1:])
    return running.take(stops, axis=1) - running.take(starts, axis=1)


def _absolute_errors(target: Floats, weights: Floats, low: Ints, high: Ints) -> Floats:
    """Each run's weighted distances from its own median.

    The median's rank is found bit by bit, for all runs at once. At each bit the rows with a 0
    move to the front, in order, so that the part of a run that is still in question stays a run.
    """
    distinct, ranks = np.unique(target, return_inverse=True)
    amounts = np.array([weights, weights * target])
    weight, total = _within(amounts, low, high)
    below, median = np.zeros((2, len(low))), np.zeros(len(low), np.int64)
    for bit in reversed(range((len(distinct) - 1).bit_length())):
        is_zero = (ranks >> bit) & 1 == 0
        zeros = offsets_of(is_zero.view(np.int8))
        lower = _within(amounts * is_zero, low, high)
        has_ones = high - low > zeros[high] - zeros[low]
        is_above = has_ones & (below[0] + lower[0] < weight / 2)
        below += lower * is_above
        median |= is_above.astype(np.int64) << bit
        low, high = (np.where(is_above, zeros[-1] + e - zeros[e], zeros[e]) for e in (low, high))
        order = np.append(np.flatnonzero(is_zero), np.flatnonzero(~is_zero))
        ranks, amounts = ranks[order], amounts.take(order, axis=1)
    return total - 2 * below[1] + distinct[median] * (2 * below[0] - weight)
