"""Fitting and predicting, beside the peers: python -m benchmarks.engine [--rows N] [PART ...]"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from statistics import median

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtcore
from benchmarks import peers, workloads
from benchmarks.peers import Timing

TEST_ROWS = 20_000
_ROUNDS = 5
_SECONDS_FOR_ROUNDS = 30.0


@lru_cache(maxsize=2)
def data(workload: str, rows: int, seed: int = 0) -> pd.DataFrame:
    """With the columns shuffled, so that no search gains from meeting the good ones first."""
    frame = getattr(workloads, workload)(rows, seed)
    return frame[[*np.random.default_rng(0).permutation(frame.columns[:-1]), "target"]]


def in_turns(*contenders: Callable[[], Timing]) -> list[Timing]:
    """Each one's median. They take turns, so that a busy spell of the machine slows them alike."""
    runs: list[list[Timing]] = [[] for _ in contenders]
    end = time.perf_counter() + _SECONDS_FOR_ROUNDS
    for _ in range(_ROUNDS):
        for own, contender in zip(runs, contenders, strict=True):
            own.append(contender())
        if time.perf_counter() > end:
            break
    return [replace(own[0], seconds=median(run.seconds for run in own)) for own in runs]


def fitting(model: BaseEstimator, workload: str, rows: int) -> Callable[[], Timing]:
    frame, test = data(workload, rows), data(workload, TEST_ROWS, seed=1)
    X, y = frame.iloc[:, :-1], frame.target
    model.fit(test.iloc[:, :-1], test.target)  # compiles, or loads from the cache

    def run() -> Timing:
        seconds = _seconds(model.fit, X, y)
        score = model.score(test.iloc[:, :-1], test.target)
        return Timing(seconds, int(model.get_n_leaves()), score)

    return run


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    """Short work is repeated for a second, since its first run must fetch its memory again."""
    times: list[float] = []
    while sum(times) < 1:
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return median(times)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))


def against(name: str, ours: Callable[[], Timing], theirs: Callable[[], Timing] | None) -> None:
    if theirs is None:
        row(name, *in_turns(ours), "not installed", "")
        return
    one, other = in_turns(ours, theirs)
    row(name, one, other, f"{other.seconds / one.seconds:.3g}")


def cart(rows: int) -> None:
    table("Unpruned CART", "Ours", "scikit-learn", "Times as fast")
    for count in (rows // 10, rows):
        for criterion in ("gini", "entropy"):
            for depth in (None, 8):
                settings = {"criterion": criterion, "max_depth": depth}
                ours = dtcore.CARTClassifier(prune=False, **settings)
                theirs = DecisionTreeClassifier(random_state=0, **settings)
                name = f"{count:,} rows, {criterion}, depth {depth or 'full'}"
                against(name, fitting(ours, "numeric", count), fitting(theirs, "numeric", count))
    count = rows // 10
    regressors = dtcore.CARTRegressor(prune=False), DecisionTreeRegressor(random_state=0)
    against(f"{count:,} rows, regression", *(fitting(m, "regression", count) for m in regressors))
    against(
        f"{count:,} rows, gini, depth 30, against rpart",
        fitting(dtcore.CARTClassifier(prune=False, max_depth=30), "numeric", count),
        _peer(peers.rpart, "numeric", count) if peers.HAS_R else None,
    )


def shallow(rows: int) -> None:
    table(f"Depth 8, {rows:,} rows", "Ours", "Peer", "Times as fast")
    others = (
        ("LightGBM", peers.lightgbm_tree, peers.HAS_LIGHTGBM),
        ("YDF", peers.ydf_tree, peers.HAS_YDF),
    )
    for name, fit, is_installed in others:
        ours = fitting(dtcore.CARTClassifier(prune=False, max_depth=8), "two_classes", rows)
        against(name, ours, _peer(fit, "two_classes", rows) if is_installed else None)


def c45(rows: int) -> None:
    count = rows // 10
    table(f"Pruned C4.5, {count:,} rows", "Ours", "J48", "Times as fast")
    for workload in ("mixed", "nominal"):
        theirs = _peer(peers.j48, workload, count) if peers.HAS_WEKA else None
        against(workload, fitting(dtcore.C45Classifier(), workload, count), theirs)


def _peer(fit: Callable[..., Timing], workload: str, rows: int) -> Callable[[], Timing]:
    return partial(fit, data(workload, rows), data(workload, TEST_ROWS, seed=1))


def algorithms(rows: int) -> None:
    count = rows // 10
    table("Defaults, mixed", f"{count:,} rows", "Times C4.5's time", f"{rows:,} rows", "Growth")
    kinds = [getattr(dtcore, f"{n}Classifier") for n in ("C45", "ID3", "CHAID", "C50", "CART")]
    small = in_turns(*(fitting(kind(), "mixed", count) for kind in kinds))
    for kind, few in zip(kinds, small, strict=True):
        (many,) = in_turns(fitting(kind(), "mixed", rows))
        ratios = (f"{a.seconds / b.seconds:.3g}" for a, b in ((few, small[0]), (many, few)))
        row(kind.__name__, few, next(ratios), many, next(ratios))


def threads(rows: int) -> None:
    table(f"{rows:,} rows", "Two threads", "One thread", "Times as fast")
    cases = (dtcore.CARTClassifier(prune=False), "numeric"), (dtcore.C45Classifier(), "mixed")
    for model, workload in cases:
        two, one = (fitting(clone(model).set_params(n_jobs=n), workload, rows) for n in (2, 1))
        against(f"{type(model).__name__}, {workload}", two, one)


def predicting(rows: int) -> None:
    count = rows // 10
    table(f"Predicting {rows:,} rows", "Ours", "scikit-learn", "Times as fast")
    train, test = data("numeric", count), data("numeric", rows, seed=1)
    X = test.iloc[:, :-1]

    def with_model(model: BaseEstimator) -> Callable[[], Timing]:
        model.fit(train.iloc[:, :-1], train.target)
        figures = int(model.get_n_leaves()), model.score(X, test.target)
        return lambda: Timing(_seconds(model.predict, X), *figures)

    for depth in (None, 8):
        ours = dtcore.CARTClassifier(prune=False, max_depth=depth)
        theirs = DecisionTreeClassifier(random_state=0, max_depth=depth)
        name = f"Tree of {count:,} rows, depth {depth or 'full'}"
        against(name, with_model(ours), with_model(theirs))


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
    before = peak_kilobytes()
    model.fit(X, y)
    return (peak_kilobytes() - before) * 1024 / X.memory_usage().sum()


def peak_kilobytes() -> int:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))


PARTS = {
    part.__name__: part for part in (cart, shallow, c45, algorithms, threads, predicting, memory)
}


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
