"""The Automatic preset's accuracy, ranking and speed: python -m benchmarks.automatic [PART ...]"""

import argparse

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedKFold, cross_validate

import dtcore
from benchmarks.engine import fitting, in_turns, row, table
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
    table(f"Fitting {rows:,} rows", *contenders(), "Times C4.5's time")
    for workload in ("numeric", "mixed", "nominal"):
        ours, c45 = in_turns(*(fitting(model, workload, rows) for model in contenders().values()))
        row(workload, ours, c45, f"{ours.seconds / c45.seconds:.2f}")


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
