"""Work on wide tables, many files or many classes: python -m benchmarks.shapes [PART]"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from timeit import timeit

import numpy as np
import pandas as pd

import dtcore
from benchmarks import workloads
from benchmarks.engine import peak_kilobytes, row, table
from dtcore.cli.source_options import input_of
from dtcore.compare.search import find_good_tree
from dtcore.data.options import ReadOptions
from dtcore.data.table import training_table

_ROUNDS = 3


def against(name: str, ours: Callable[[], object], yardstick: Callable[[], object]) -> None:
    """In turns, after a first round that loads what they need."""
    turns = [[timeit(work, number=1) for work in (ours, yardstick)] for _ in range(_ROUNDS + 1)]
    own, other = (median(seconds) for seconds in zip(*turns[1:], strict=True))
    row(name, f"{own:.3g} s", f"{other:.3g} s", f"{own / other:.1f}")


def wide(folder: Path) -> None:
    path = folder / "wide.csv"
    numbers = pd.DataFrame(np.random.default_rng(0).standard_normal((1_500, 2_000))).add_prefix("x")
    for kind, frame in (
        ("long numbers", numbers),
        ("short values", workloads.varied(1_500, 2_000)),
    ):
        frame.to_csv(path, index=False)
        name = f"Reading 1,500 rows of 2,000 columns of {kind}, against `pandas.read_csv`"
        against(name, lambda: dtcore.read_table(path), lambda: pd.read_csv(path))


def files(folder: Path) -> None:
    frame = workloads.varied(30_000, 20)
    frame.to_csv(folder / "one.csv", index=False)
    (folder / "parts").mkdir()
    for k in range(300):
        frame[100 * k : 100 * k + 100].to_csv(folder / "parts" / f"{k:03}.csv", index=False)

    def read(name: str) -> object:
        for file in (folder / name).glob("*"):
            file.touch()  # an unchanged folder is not read twice
        return input_of(str(folder / name)).read(ReadOptions())

    name = "30,000 rows as 300 CSV files, against one"
    against(name, partial(read, "parts"), partial(read, "one.csv"))


def rules(_: Path) -> None:
    frame = workloads.mixed(100_000)
    X, y = frame.iloc[:, :-1], frame.target
    as_rules, as_tree = dtcore.C45Classifier(rules=True), dtcore.C45Classifier()
    name = "C4.5's rule set on 100,000 rows, against its tree"
    against(name, lambda: as_rules.fit(X, y), lambda: as_tree.fit(X, y))


def search(_: Path) -> None:
    for frame in (workloads.mixed(10_000), workloads.varied(1_500, 1_000)):
        X, y = frame.iloc[:, :-1], frame.target
        rows, tree = training_table(X, y), dtcore.C45Classifier()
        name = f"The search on {len(X):,} rows of {X.shape[1]:,} columns, against one C4.5 tree"
        against(name, lambda rows=rows: find_good_tree(rows), lambda t=tree, X=X, y=y: t.fit(X, y))


def classes(_: Path) -> None:
    """Linux only. Each is the peak of a new process."""
    code = "from benchmarks.shapes import peak_with_classes as peak; print(peak({!r}))"
    own, other = (
        float(subprocess.check_output([sys.executable, "-c", code.format(name)]))
        for name in ("CART", "C45")
    )
    name = "CART's memory with 1,000 classes and 10,000 rows, against C4.5's"
    row(name, f"{own:,.0f} MB", f"{other:,.0f} MB", f"{own / other:.1f}")


def peak_with_classes(algorithm: str) -> float:
    frame = workloads.varied(10_000, 20, 1_000)
    getattr(dtcore, f"{algorithm}Classifier")().fit(frame.iloc[:, :-1], frame.target)
    return peak_kilobytes() / 1024


if __name__ == "__main__":
    parts = {part.__name__: part for part in (wide, files, rules, search, classes)}
    table("Work", "Ours", "Yardstick", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
