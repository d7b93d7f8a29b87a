"""The kernels also run as plain Python, where a debugger can follow them."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np

from dtcore.explain import as_text, explain, full_worksheet
from dtcore.learn.fitting import fit
from dtcore.model.text import to_text
from tests.trees import LEARNERS, ROOT, fitted, random_frame


def results(seed=3, rows=150):
    texts = []
    for algorithm, regression in LEARNERS:
        settings = {"cp": 0.002} if algorithm == "cart" else {}
        plain = fitted(random_frame(seed, rows, regression), algorithm, regression, **settings)
        table = replace(plain.table, weights=np.random.default_rng(seed).uniform(1, 4, rows))
        for own in plain, fit(table, plain.options):
            texts += to_text(own.model), as_text(full_worksheet(explain(own)))
            texts.append(str(own.model.predict(table.values).round(6).tolist()))
    return "\n".join(texts)


def test_plain_python_gives_the_same_trees_worksheets_and_predictions():
    command = [sys.executable, "-c", f"from {__name__} import results; print(results(), end='')"]
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONUTF8": "1"}
    done = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, encoding="utf-8")
    assert done.stdout == results(), done.stderr
