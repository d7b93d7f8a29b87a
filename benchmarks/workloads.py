"""Seeded synthetic workloads for decision-tree benchmarks.

Every function returns a DataFrame whose last column is ``target``. The
concept is fixed; ``seed`` changes only the sample, so a second seed gives a
held-out set from the same distribution.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

LABEL_NOISE = 0.05
MISSING_RATE = 0.05

_MIXED_INTEGER_LEVELS = (3, 5, 12, 50)
_MIXED_LEVELS = (2, 3, 4, 5, 7, 10, 15, 20, 30, 40)
_MIXED_MISSING = ("x0", "x3", "i1", "i3", "c2", "c5", "c8")
_NOMINAL_LEVELS = (2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 8, 10, 12, 15, 20, 30)


def numeric(n: int, seed: int = 0) -> pd.DataFrame:
    """20 float64 columns (6 informative), 3 classes, 5% wrong labels."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, 20))
    labels = np.digitize(_signal(x), (-0.6, 0.6))
    return _frame(x).assign(target=_noisy_target(rng, labels, 3))


def mixed(n: int, seed: int = 0) -> pd.DataFrame:
    """6 float, 4 integer-valued and 10 categorical columns, 2 classes.

    Seven columns are 5% missing at random, and 5% of the labels are wrong.
    """
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, 6))
    ints = [rng.integers(k, size=n) for k in _MIXED_INTEGER_LEVELS]
    codes = [rng.integers(k, size=n) for k in _MIXED_LEVELS]
    score = (
        np.sin(2 * x[:, 0])
        + np.where(codes[0] == 0, x[:, 1], -x[:, 1])
        + 0.4 * (ints[1] - 2)
        + _effect(codes[2], _MIXED_LEVELS[2])
        + 0.7 * _effect(codes[5], _MIXED_LEVELS[5])
        + 0.5 * _effect(codes[9], _MIXED_LEVELS[9])
    )
    frame = _frame(x)
    for j, values in enumerate(ints):
        frame[f"i{j}"] = values
    for j, k in enumerate(_MIXED_LEVELS):
        frame[f"c{j}"] = _categorical(codes[j], k, "v")
    for name in _MIXED_MISSING:
        frame[name] = frame[name].mask(rng.random(n) < MISSING_RATE)
    return frame.assign(target=_noisy_target(rng, (score > 0).astype(np.int64), 2))


def nominal(n: int, seed: int = 0) -> pd.DataFrame:
    """20 categorical columns (2 to 30 levels, 6 informative), 3 classes, 5% wrong labels."""
    rng = np.random.default_rng(seed)
    codes = [rng.integers(k, size=n) for k in _NOMINAL_LEVELS]
    e = [_effect(c, k) for c, k in zip(codes, _NOMINAL_LEVELS, strict=True)]
    score = e[2] + e[0] * e[5] + 0.8 * e[8] + 0.6 * e[11] + 0.4 * e[15]
    labels = np.digitize(score, (-0.55, 0.55))
    frame = pd.DataFrame(
        {f"c{j}": _categorical(codes[j], k, "v") for j, k in enumerate(_NOMINAL_LEVELS)}
    )
    return frame.assign(target=_noisy_target(rng, labels, 3))


def two_classes(n: int, seed: int = 0) -> pd.DataFrame:
    """`numeric` with one class against the rest, for peers that grow a tree for each class."""
    frame = numeric(n, seed)
    return frame.assign(target=frame.target == frame.target.cat.categories[0])


def regression(n: int, seed: int = 0) -> pd.DataFrame:
    """20 float64 columns (6 informative); the target has Gaussian noise of sd 0.3."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, 20))
    return _frame(x).assign(target=_signal(x) + 0.3 * rng.standard_normal(n))


def _signal(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """Zero-mean nonlinear function of the first six columns."""
    return (
        np.sin(2 * x[:, 0])
        + 0.7 * x[:, 1] * x[:, 2]
        + 0.4 * (x[:, 3] ** 2 - 1)
        + 0.6 * x[:, 4]
        + 0.5 * np.sign(x[:, 5])
    )


def _effect(codes: NDArray[np.int64], levels: int) -> NDArray[np.float64]:
    """A fixed effect in [-1, 1] per level, not monotonic in the code."""
    order = np.argsort(np.sin(2.4 * np.arange(1, levels + 1)))
    return np.linspace(-1.0, 1.0, levels)[order][codes]


def _frame(x: NDArray[np.float64]) -> pd.DataFrame:
    return pd.DataFrame(x, columns=[f"x{j}" for j in range(x.shape[1])])


def _categorical(codes: NDArray[np.int64], levels: int, prefix: str) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, [f"{prefix}{i:02d}" for i in range(levels)])


def _noisy_target(
    rng: np.random.Generator, labels: NDArray[np.int64], classes: int
) -> pd.Categorical:
    """Move ``LABEL_NOISE`` of the labels to another class."""
    wrong = rng.random(len(labels)) < LABEL_NOISE
    shift = rng.integers(1, classes, size=len(labels))
    return _categorical((labels + wrong * shift) % classes, classes, "k")


def varied(n: int, n_columns: int, n_classes: int = 2, seed: int = 0) -> pd.DataFrame:
    """Columns as files have them, in turn: measurements, counts with blanks, and categories."""
    rng, columns = np.random.default_rng(seed), {}
    x = rng.standard_normal((n_columns, n))
    for j, values in enumerate(x):
        if j % 3 == 0:
            columns[f"m{j}"] = values.round(3)
        elif j % 3 == 1:
            columns[f"n{j}"] = np.where(rng.random(n) < 0.05, np.nan, (values * 9 + 50).round())
        else:
            columns[f"c{j}"] = np.array(["red", "teal", "blue", "grey"])[
                np.digitize(values, (-1, 0, 1))
            ]
    score = x[0] + x[1] * (x[2] > 0) + 0.5 * x[3] + 0.5 * rng.standard_normal(n)
    classes = score.argsort().argsort() * n_classes // n
    return pd.DataFrame(columns).assign(target=np.char.add("k", classes.astype(str)))
