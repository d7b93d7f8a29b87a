"""The Automatic preset's accuracy, ranking and speed: python -m benchmarks.automatic [PART ...]"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedKFold, cross_validate

import dtcore
from benchmarks.engine import data, row, table
from dtcore.learn.options import automatic
from tests import reference

RARE_CLASSES = {"caravan": "Purchase", "lending": "Class", "default": "default"}


def contenders() -> dict[str, BaseEstimator]:
    preset = automatic(regression=False)
    settings = {name: getattr(preset, name) for name in preset.settings()}
    return {"Automatic": dtcore.CARTClassifier(**settings), "C4.5": dtcore.C45Classifier()}


def accuracy(rows: int) -> None:
    table("14 reference sets", "Accuracy", "Leaves")
    for name, model in contenders().items():
        right, leaves = np.mean([reference.cross_validate(model, n) for n in reference.LARGE], 0)
        row(name, f"{right:.1%}", f"{leaves:.1f}")


def ranking(rows: int) -> None:
    table("5-fold AUC (leaves)", *contenders())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, target in RARE_CLASSES.items():
        X = pd.read_csv(reference.FOLDER.parent / "tables" / f"{name}.csv.gz")
        y, cells = X.pop(target), []
        for model in contenders().values():
            done = cross_validate(model, X, y, cv=folds, scoring="roc_auc", return_estimator=True)
            leaves = np.mean([fitted.get_n_leaves() for fitted in done["estimator"]])
            cells.append(f"{done['test_score'].mean():.3f} ({leaves:.1f})")
        row(name, *cells)


def speed(rows: int) -> None:
    table(f"{rows:,} rows, times C4.5's CPU time", "From a CSV file to the tree", "The fit alone")
    with TemporaryDirectory() as folder:
        for workload in ("numeric", "mixed", "nominal"):
            frame, file = data(workload, rows), Path(folder) / "table.csv"
            csv.write_csv(pa.Table.from_pandas(frame.astype({"target": str})), file)
            alone = [_fit_seconds(model, frame) for model in contenders().values()]
            whole = [_command_seconds(file, algorithm) for algorithm in ("auto", "c4.5")]
            row(workload, *(f"{a / b:.2f} ({a:.1f} s, {b:.1f} s)" for a, b in (whole, alone)))


def _command_seconds(file: Path, algorithm: str) -> float:
    command = [sys.executable, "-m", "dtcore", "fit", str(file), "--target", "target"]
    before = _children_seconds()
    subprocess.run([*command, "--algorithm", algorithm], check=True, capture_output=True)
    return _children_seconds() - before


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _fit_seconds(model: BaseEstimator, frame: pd.DataFrame) -> float:
    X, y = frame.iloc[:, :-1], frame.target
    model.fit(X[:5_000], y[:5_000])  # compiles, or loads from the cache
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


PARTS = {part.__name__: part for part in (accuracy, ranking, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--rows", type=int, default=1_000_000, help="for the speed")
    args = parser.parse_args()
    for name in args.parts or PARTS:
        PARTS[name](args.rows)


if __name__ == "__main__":
    main()
