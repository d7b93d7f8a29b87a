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
