"""Awkward tables on every page, with the app run in this process."""

import numpy as np
import pandas as pd
import pytest

from dtcore.ui.pages import PAGES
from tests.page.visitor import Visitor
from tests.trees import ALGORITHMS, fitted


def two_thousand_columns(rng):
    frame = pd.DataFrame(rng.normal(size=(60, 2000)).round(2)).add_prefix("c")
    return frame.assign(y=np.where(frame.c1999 + frame.c0 > 0, "a", "b"))


def five_hundred_classes(rng):
    label = np.arange(2500) % 500
    names = [f"k{k}" for k in label]
    return pd.DataFrame({"x": label + rng.random(2500), "g": [n[-1] for n in names], "y": names})


def mostly_missing(rng):
    full = pd.DataFrame(rng.normal(size=(2000, 6)).round(1)).add_prefix("c")
    return full.mask(rng.random(full.shape) < 0.9).assign(y=np.where(full.c0 > 0, "a", "b"))


def extreme_values(rng):
    frame = pd.DataFrame(rng.normal(size=(200, 2)) * [1e300, 1e-300], columns=["huge", "tiny"])
    frame["endless"] = rng.choice([-np.inf, 0, 1, np.inf], 200)
    return frame.assign(y=np.where((frame > 0).sum(axis=1) > 1, "a", "b"))


def uploaded(frame):
    return Visitor().upload(frame.to_csv(index=False))


@pytest.mark.parametrize(
    "make", [two_thousand_columns, five_hundred_classes, mostly_missing, extreme_values]
)
@pytest.mark.slow
def test_every_algorithm_and_page_works(make):
    visitor = uploaded(make(np.random.default_rng(0)))
    for algorithm in ALGORITHMS:
        assert "test accuracy" in visitor.set("Algorithm", algorithm).results()
        assert not visitor.warnings()
    for page, _ in PAGES.values():
        assert not visitor.go_to(page).warnings(), page


def test_one_row_is_refused_with_the_cause():
    (message,) = uploaded(pd.DataFrame({"x": [1], "y": ["a"]})).warnings()
    assert "single row" in message


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_column_of_a_hundred_thousand_levels(algorithm):
    level = np.arange(200_000) // 2
    frame = pd.DataFrame({"g": pd.Categorical(level), "y": level % 3 == 0})
    fit = fitted(frame, algorithm, **({"cp": 0.01} if algorithm == "cart" else {}))
    right = fit.model.predict(fit.table.values) == fit.table.labels
    assert right.mean() > (0.99 if algorithm in ("id3", "cart") else 0.66)


def test_a_tree_two_thousand_levels_deep():
    fit = fitted(pd.DataFrame({"x": range(2001), "y": np.arange(2001) % 2}), "cart", prune=False)
    assert fit.model.depth == 2000
    assert (fit.model.predict(fit.table.values) == fit.table.labels).all()
    assert fit.model.node(len(fit.model.tree) - 1).rule == "IF x > 1999.5 THEN y = 0"
