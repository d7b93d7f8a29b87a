"""Fitting and predicting, beside the peers: python -m benchmarks.engine [--rows N] [PART ...]"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from functools import lru_cache
from statistics import median

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtcore
from benchmarks import peers, workloads
from benchmarks.peers import Timing

_SECONDS_TO_REPEAT_FOR = 8.0


@lru_cache(maxsize=2)
def data(workload: str, rows: int, seed: int = 0) -> pd.DataFrame:
    """With the columns shuffled, so that no search gains from meeting the good ones first."""
    frame = getattr(workloads, workload)(rows, seed)
    return frame[[*np.random.default_rng(0).permutation(frame.columns[:-1]), "target"]]


def usual_time(work: Callable[[], object]) -> float:
    """The median of up to seven runs, or fewer where they are long."""
    times: list[float] = []
    while len(times) < 7 and sum(times) < _SECONDS_TO_REPEAT_FOR:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def timed(model: BaseEstimator, workload: str, rows: int) -> Timing:
    test = data(workload, 20_000, seed=1)
    clone(model).fit(test.iloc[:, :-1], test.target)  # compiles, or loads from the cache
    frame = data(workload, rows)
    X, y = frame.iloc[:, :-1], frame.target
    seconds = usual_time(lambda: model.fit(X, y))
    return Timing(seconds, int(model.get_n_leaves()), model.score(test.iloc[:, :-1], test.target))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))


def against(name: str, ours: Timing, theirs: Timing | None) -> None:
    ratio = f"{theirs.seconds / ours.seconds:.1f}" if theirs else ""
    row(name, ours, theirs or "not installed", ratio)


def cart(rows: int) -> None:
    table("Unpruned CART", "Ours", "scikit-learn", "Times as fast")
    for count in (rows // 10, rows):
        for criterion in ("gini", "entropy"):
            for depth in (None, 8):
                settings = {"criterion": criterion, "max_depth": depth}
                ours = timed(dtcore.CARTClassifier(prune=False, **settings), "numeric", count)
                theirs = timed(DecisionTreeClassifier(random_state=0, **settings), "numeric", count)
                against(f"{count:,} rows, {criterion}, depth {depth or 'full'}", ours, theirs)
    count = rows // 10
    ours = timed(dtcore.CARTRegressor(prune=False), "regression", count)
    theirs = timed(DecisionTreeRegressor(random_state=0), "regression", count)
    against(f"{count:,} rows, regression", ours, theirs)
    ours = timed(dtcore.CARTRegressor(prune=False, surrogates=0), "regression", count)
    against(f"{count:,} rows, regression, no surrogates", ours, theirs)
    ours = timed(dtcore.CARTClassifier(prune=False, max_depth=30), "numeric", count)
    theirs_in_r = peers.rpart(data("numeric", count), data("numeric", 20_000, seed=1))
    against(f"{count:,} rows, gini, depth 30, against rpart", ours, theirs_in_r)


def c45(rows: int) -> None:
    count = rows // 10
    table(f"Pruned C4.5, {count:,} rows", "Ours", "J48", "Times as fast")
    for workload in ("mixed", "nominal"):
        ours = timed(dtcore.C45Classifier(), workload, count)
        against(workload, ours, peers.j48(data(workload, count), data(workload, 20_000, seed=1)))


def algorithms(rows: int) -> None:
    count = rows // 10
    table("Defaults, mixed", f"{count:,} rows", "Times C4.5's time", f"{rows:,} rows", "Growth")
    models = [
        getattr(dtcore, f"{name}Classifier")() for name in ("C45", "ID3", "CHAID", "C50", "CART")
    ]
    small = [timed(model, "mixed", count) for model in models]
    for model, few in zip(models, small, strict=True):
        many = timed(model, "mixed", rows)
        ratios = (f"{a.seconds / b.seconds:.1f}" for a, b in ((few, small[0]), (many, few)))
        row(type(model).__name__, few, next(ratios), many, next(ratios))


def threads(rows: int) -> None:
    table(f"{rows:,} rows", "Two threads", "One thread", "Times as fast")
    cases = (dtcore.CARTClassifier(prune=False), "numeric"), (dtcore.C45Classifier(), "mixed")
    for model, workload in cases:
        two, one = (timed(model.set_params(n_jobs=n), workload, rows) for n in (2, 1))
        against(f"{type(model).__name__}, {workload}", two, one)


def predicting(rows: int) -> None:
    count = rows // 10
    table(f"Predicting {rows:,} rows", "Ours", "scikit-learn", "Times as fast")
    train, X = data("numeric", count), data("numeric", rows, seed=1).iloc[:, :-1]
    for depth in (None, 8):
        models = dtcore.CARTClassifier(prune=False), DecisionTreeClassifier(random_state=0)
        seconds = []
        for model in models:
            model.set_params(max_depth=depth).fit(train.iloc[:, :-1], train.target)
            seconds.append(usual_time(lambda model=model: model.predict(X)))
        name = f"Tree of {count:,} rows, depth {depth or 'full'}"
        row(name, *(f"{s:.3g} s" for s in seconds), f"{seconds[1] / seconds[0]:.1f}")


def memory(rows: int) -> None:
    table(f"{rows:,} rows, numeric", "Extra peak memory, times the data")
    for name in ("CART", "C45"):
        code = f"from benchmarks.engine import extra_memory; print(extra_memory({name!r}, {rows}))"
        done = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
        row(name + ", unpruned" * (name == "CART"), f"{float(done.stdout):.1f}")


def extra_memory(name: str, rows: int) -> float:
    """Linux only, where the peak can be reset once the data is made."""
    model = dtcore.CARTClassifier(prune=False) if name == "CART" else dtcore.C45Classifier()
    frame = data("numeric", rows)
    X, y = frame.iloc[:, :-1], frame.target
    model.fit(X[:5_000], y[:5_000])
    with open("/proc/self/clear_refs", "w") as control:
        control.write("5")
    before = _peak_kilobytes()
    model.fit(X, y)
    return (_peak_kilobytes() - before) * 1024 / X.memory_usage().sum()


def _peak_kilobytes() -> int:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))


PARTS = {part.__name__: part for part in (cart, c45, algorithms, threads, predicting, memory)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--rows", type=int, default=1_000_000, help="the larger of the two sizes")
    args = parser.parse_args()
    print("Each fit gives its seconds, its leaves and its held-out accuracy (or R²).")
    for name in args.parts or PARTS:
        if name != "memory" or sys.platform == "linux":
            PARTS[name](args.rows)


if __name__ == "__main__":
    main()
