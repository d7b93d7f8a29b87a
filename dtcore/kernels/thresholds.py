"""Where between two neighbouring values a cut's threshold goes."""

import numpy as np

from dtcore.arrays import Floats
from dtcore.kernels.jit import helper, kernel

LARGEST = np.finfo(np.float64).max
_POWERS_OF_TEN = 10.0 ** np.arange(23)  # as far as they are exact


@kernel
def midpoints(lows: Floats, highs: Floats) -> Floats:
    """Halfway, without the noise in the last digits that would print as 2.4499999999999997."""
    cuts = np.empty(len(lows))
    for index in range(len(cuts)):
        low, high = lows[index], highs[index]
        middle = _middle(low, high)
        digits = min(max(11 - np.floor(np.log10(max(abs(middle), 1e-300))), 0.0), 22.0)
        scale = _POWERS_OF_TEN[int(digits)]
        tidy = np.rint(middle * scale) / scale
        cuts[index] = tidy if abs(tidy - middle) < (high - low) / 1e3 else middle
    return cuts


@kernel
def generous_midpoints(lows: Floats, highs: Floats) -> Floats:
    """A hair above halfway, so that a training value exactly halfway goes left despite rounding."""
    cuts = np.empty(len(lows))
    for index in range(len(cuts)):
        low, high = lows[index], highs[index]
        middle = _middle(low, high)
        cuts[index] = _within(middle + 1e-9 * (high - middle), low, high, middle)
    return cuts


@helper
def _middle(low: float, high: float) -> float:
    return _within(low / 2 + high / 2, low, high, max(low, -LARGEST))


@helper
def _within(cut: float, low: float, high: float, otherwise: float) -> float:
    return cut if low <= cut < high and np.isfinite(cut) else otherwise
