import io

import numpy as np
import pandas as pd
import pytest

from dtcore.data.holdout import Holdout, prepare
from dtcore.data.read import read_bytes
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.predict.batch import score_file
from dtcore.results.focus import NO_FOCUS, focused

TREES = {
    "id3": ("id3", {}),
    "c4.5": ("c4.5", {"prune": False}),
    "c5.0": ("c5.0", {"prune": False}),
    "cart": ("cart", {"prune": False}),
    "chaid": ("chaid", {"alpha_merge": 0.5, "alpha_split": 0.5}),
}
MODELS = TREES | {
    "boosted": ("c5.0", {"trials": 4}),
    "ordered rules": ("c4.5", {"rules": True}),
    "voting rules": ("c5.0", {"rules": True}),
}
every_tree = pytest.mark.parametrize("kind", TREES)
every_model = pytest.mark.parametrize("kind", MODELS)
ALL_ROWS = Holdout("none")


class Trained:
    """A model from a CSV's text, whose last column is the target."""

    def __init__(self, text, kind, holdout=ALL_ROWS, regression=False, **settings):
        self.reading = read_bytes(text.encode(), "train.csv")
        *features, target = self.reading.frame.columns
        dataset = prepare(self.reading.frame, target, features, holdout, regression)
        self.train, self.test = dataset.train, dataset.test
        algorithm, usual = MODELS[kind]
        options = options_for(algorithm, regression, **usual | settings)
        self.fit = focused(fit(self.train, options), NO_FOCUS)
        self.model = self.fit.model

    def score(self, text):
        return score_file(self.model, self.reading.formats, text.encode(), "new.csv")

    def download(self, text):
        return as_frame(b"".join(self.score(text).csv_parts()))


def rows(header, *counted):
    """rows("x,y", ("1,A", 4)) has that line four times."""
    return "\n".join([header, *(line for line, n in counted for _ in range(n))]) + "\n"


def as_frame(data):
    return pd.read_csv(io.BytesIO(data), dtype=str, keep_default_na=False)


def noisy(n=300, seed=0, missing=0.1, regression=False):
    rng = np.random.default_rng(seed)
    a, b, g = rng.integers(10, size=n), rng.integers(8, size=n), rng.integers(4, size=n)
    score = (a > 4) * 1.0 + (b > 2) + g % 2 + rng.normal(0, 0.3, n)
    frame = pd.DataFrame({"a": a, "b": b / 2, "g": np.take(list("pqrs"), g), "like a": a + g // 3})
    y = (
        score.round(2)
        if regression
        else np.take(["lo", "mid", "hi"], np.digitize(score, [1.5, 2.5]))
    )
    return frame.mask(rng.random(frame.shape) < missing).assign(y=y).to_csv(index=False)
