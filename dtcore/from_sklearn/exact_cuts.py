"""A tree's thresholds in the user's units: exactly, and in short for reading."""

from collections.abc import Iterator

import numpy as np

from dtcore.arrays import Floats
from dtcore.from_sklearn.traces import Trace

_SIGN = np.uint64(1 << 63)
_LARGEST = np.finfo(float).max
_PROBES_AT_ONCE = 4_096
_BLUR = 4 * float(np.finfo(np.float32).eps)
_MOST_DECIMALS = 4
_SMALLEST_PLACE = 40  # of a 32-bit float


def boundaries(trace: Trace, thresholds: Floats) -> Floats:
    """The largest double that the trace keeps at or below each threshold, or infinity where all
    numbers are on one side, as they can be after a scaler that clips.

    No formula gives it, since each step rounds. So it is searched for among the doubles, in order.
    """
    low, high = (_numbered(np.full((len(thresholds), 1), end)) for end in (-_LARGEST, _LARGEST))
    ways = max(_PROBES_AT_ONCE // len(thresholds), 2)
    steps, rows = np.arange(1, ways, dtype=np.uint64), np.arange(len(thresholds))[:, None]
    while (high - low > 1).any():
        stride = np.maximum((high - low) // np.uint64(ways), np.uint64(1))
        probes = np.minimum(low + stride * steps, high)
        passes = trace.apply(_doubles(probes).ravel()).reshape(probes.shape) <= thresholds[:, None]
        n_passed = np.logical_and.accumulate(passes & (probes < high), axis=1).sum(axis=1)[:, None]
        fenced = np.hstack([low, probes, high])
        low, high = fenced[rows, n_passed], fenced[rows, n_passed + 1]
    least, most = trace.apply(np.array([-_LARGEST, _LARGEST]))
    return np.where((least <= thresholds) & (thresholds < most), _doubles(low)[:, 0], np.inf)


def zero_of(trace: Trace) -> float:
    """The value that a scaler takes to 0, around which single precision is finest."""
    if trace.is_raw:
        return 0.0
    zero = float(boundaries(trace, np.zeros(1))[0])
    return zero if 1e-30 < abs(zero) < 1e30 else 0.0


def value_behind(trace: Trace, seen: np.float32, zero: float) -> float:
    """The shortest number that the trace takes to this one. A clipping scaler takes many there."""
    ends = boundaries(trace, np.array([np.nextafter(seen, np.float32(-np.inf)), seen], float))
    near = float(ends[np.abs(ends - zero).argmin()])
    return next(_shortenings(near, _BLUR * abs(near - zero)), (0, near))[1]


def short_forms(cuts: Floats, zero: float, known: Floats) -> dict[float, float]:
    """For each cut, the number that it would be but for rounding, such as 2.45 for 2.44999992.

    No `known` value falls between the two. Nor does one that is written like them: where 31 itself
    goes above the cut, the short form is 30.5.
    """
    cuts, known = cuts[np.isfinite(cuts)], np.unique(known[np.isfinite(known)])
    decimals, shown = _decimals(known), {}
    for cut, below in zip(cuts.tolist(), known.searchsorted(cuts, "right").tolist(), strict=True):
        least = known[below - 1] if below else -np.inf
        above = known[below] if below < len(known) else np.inf
        for places, short in _shortenings(cut, _BLUR * (abs(cut - zero) + abs(cut))):
            if short > cut and decimals is not None and places <= decimals:
                short = round(short - 0.5 / 10**decimals, decimals + 1)
            if least <= short < above:
                shown[cut] = short + 0.0
                break
    return shown


def _shortenings(number: float, blur: float) -> Iterator[tuple[int, float]]:
    """With ever more decimals, from the first that lies within the blur."""
    for places in range(_SMALLEST_PLACE):
        if abs((short := round(number, places)) - number) <= blur + 10.0**-_SMALLEST_PLACE:
            yield places, short


def _decimals(known: Floats) -> int | None:
    """How many the values are written with, if they are few. Without values, none."""
    singles = known.clip(-1e30, 1e30)
    for places in range(_MOST_DECIMALS + 1):
        if np.allclose(singles.round(places), singles, 1e-7, 0):
            return places
    return None


def _numbered(doubles: Floats) -> np.ndarray:
    """Each one's place among all doubles, from the lowest."""
    bits = doubles.view(np.uint64)
    return np.where(bits >= _SIGN, ~bits, bits | _SIGN)


def _doubles(numbers: np.ndarray) -> Floats:
    return np.where(numbers >= _SIGN, numbers ^ _SIGN, ~numbers).view(np.float64)
