"""Compiles every kernel in a second process, so that only the first tree ever keeps one waiting."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from dtcore.data.table import training_table
from dtcore.explain import explain
from dtcore.kernels.jit import CACHE_FOLDER
from dtcore.learn.fitting import LEARNERS, fit
from dtcore.learn.options import options_for

_DONE = CACHE_FOLDER / "complete"


def is_done() -> bool:
    return _DONE.exists()


@cache
def start() -> subprocess.Popen[bytes] | None:
    if is_done():
        return None
    command, quiet = [sys.executable, "-m", __name__], subprocess.DEVNULL
    return subprocess.Popen(command, cwd=Path(__file__).parents[1], stdout=quiet, stderr=quiet)


def compile_all() -> None:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(200), "level": rng.choice(list("abcd"), 200)})
    table = training_table(frame.mask(rng.random((200, 2)) < 0.1), frame.x + rng.random(200) > 1)
    # One row needs no search. So this begins with pruning, while the app begins with growing.
    fit(table.take(np.zeros(1, np.int64)), options_for("c4.5", False)).model.predict(table.values)
    for algorithm in LEARNERS:
        explain(fit(table, options_for(algorithm, False))).column(0).profile  # noqa: B018
    fit(replace(table, weights=rng.random(200)), options_for("cart", False, prune=False))
    fit(table, options_for("c4.5", False, rules=True))
    _DONE.touch()


if __name__ == "__main__":
    compile_all()
