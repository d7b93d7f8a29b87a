"""The public data sets and the trees that other programs grow on them, read from ../shared."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "reference"
SMALL = ["weather.nominal", "weather.numeric", "contact-lenses", "labor"]
LARGE = [
    *("anneal", "car", "colic", "credit-a", "credit-g", "diabetes", "heart-c"),
    *("hepatitis", "iris", "mushroom", "sick", "soybean", "tic-tac-toe", "vote"),
]
CLASSIFICATION = SMALL + LARGE
REGRESSION = ["auto-mpg", "cpu.with.vendor"]


def path(name):
    if not FOLDER.is_dir():
        pytest.skip("the reference data in ../shared/reference is absent")
    return FOLDER / name


def dataset(name):
    """Features and target, with levels in order of first appearance as the peers had them."""
    kinds = json.loads(path("data/schema.json").read_text())[name]["columns"]
    frame = pd.read_csv(path(f"data/{name}.csv"), dtype=str, keep_default_na=False, na_values=[""])
    for column, kind in kinds.items():
        cells = frame[column]
        levels = cells.dropna().unique()
        frame[column] = cells.astype(float) if kind == "numeric" else pd.Categorical(cells, levels)
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def expected(name, peer):
    return json.loads(path(f"expected/{name}.{peer}.json").read_text())


def folds(name):
    return np.loadtxt(path(f"folds/{name}.txt"), dtype=int)


def peer_results(peer):
    results = pd.read_csv(path("expected/cv.csv"))
    return results[results.peer == peer].set_index("dataset")


def differences(node, theirs, tolerance=1e-4, thresholds=True):
    """Where our tree differs from a peer's: splits, branches and counts, node for node."""
    found, waiting = [], [(node, theirs)]
    while waiting:
        node, theirs = waiting.pop()
        children = [child for child in theirs.get("children", []) if child["weight"] > 1e-6]
        if "counts" in theirs:
            same = np.allclose(node.stats, theirs["counts"], atol=tolerance, rtol=tolerance)
        else:
            same = np.allclose(node.stats[:2], [theirs["weight"], theirs["value"]], atol=tolerance)
        attribute = node.split.question.column.name if node.split else None
        same = same and (attribute, len(node.children)) == (theirs.get("attribute"), len(children))
        if same and "threshold" in theirs:
            same = not thresholds or node.split.question.keys[0] == pytest.approx(
                theirs["threshold"]
            )
            pairs = list(zip(node.children, children, strict=True))
        elif same:
            pairs = [
                (ours, child)
                for condition, ours in node.branches
                for child in children
                if level_names(condition) <= set(child["branch"])
            ]
            same = len(pairs) == len(children)
        if same:
            waiting += pairs
        else:
            found.append((node, theirs))
    return found


def level_names(condition):
    names = {condition.column.levels[level] for level in condition.levels}
    return names | {None} if condition.missing else names


def cross_validate(estimator, name):
    """Accuracy and mean leaves on the peers' folds."""
    (X, y), fold = dataset(name), folds(name)
    right, leaves = 0, []
    for held in (fold == number for number in range(10)):
        estimator.fit(X[~held], y[~held])
        right += (estimator.predict(X[held]) == y[held]).sum()
        leaves.append(estimator.get_n_leaves())
    return right / len(y), np.mean(leaves)
