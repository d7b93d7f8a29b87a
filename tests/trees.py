"""Small tables and fits for the tests, written as people would type them."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from dtcore import read_table
from dtcore.data.table import training_table
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for

ROOT = Path(__file__).resolve().parents[1]
ALGORITHMS = ["id3", "c4.5", "c5.0", "cart", "chaid"]
LEARNERS = [(name, False) for name in ALGORITHMS] + [("cart", True), ("chaid", True)]


def sample(name):
    return read_table(ROOT / "sample_data" / name)


def textbook(name):
    return read_table(ROOT / "tests" / "data" / "textbook" / name)


def typed(header, *rows):
    """Each row is a line of CSV and the number of times it occurs."""
    lines = [header, *(line for line, times in rows for _ in range(times))]
    return pd.read_csv(io.StringIO("\n".join(lines)))


def fitted(frame, algorithm, regression=False, target=None, n_jobs=1, keep=False, **settings):
    """A fit on all the rows. The target is the last column unless named."""
    target = target or frame.columns[-1]
    table = training_table(frame.drop(columns=target), frame[target], regression)
    return fit(table, options_for(algorithm, regression, **settings), None, n_jobs, keep)


def nodes(model):
    return [model.node(index) for index in range(len(model.tree))]


def random_frame(seed, rows, regression=False, missing=0.15):
    """Columns of every kind, with ties, gaps and a noisy target that depends on several."""
    rng = np.random.default_rng(seed)
    colours = np.array(list("abcdef"))[: rng.integers(2, 7)]
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=rows).round(rng.integers(0, 4)),
            "colour": rng.choice(colours, rows),
            "n": rng.integers(0, 5, rows).astype(float),
            "size": pd.Categorical.from_codes(rng.integers(0, 4, rows), list("SMLX"), ordered=True),
            "flag": rng.choice(["no", "yes"], rows),
        }
    )
    effects = dict(zip(colours, rng.normal(size=len(colours)), strict=True))
    signal = frame.x * np.where(frame.flag == "yes", 1, -0.5) + frame.colour.map(effects)
    signal += 0.4 * frame["size"].cat.codes - 0.3 * frame.n + rng.normal(0, 0.6, rows)
    frame = frame.mask(rng.random(frame.shape) < missing * rng.integers(0, 2, frame.shape[1]))
    edges = np.quantile(signal, np.linspace(0, 1, rng.integers(3, 6))[1:-1])
    classes = np.array(list("PQRS"))[np.digitize(signal, edges)]
    return frame.assign(y=signal.round(2) if regression else classes)


def frames(regression=False):
    return st.builds(random_frame, st.integers(0, 10**6), st.integers(8, 160), st.just(regression))
