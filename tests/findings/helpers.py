"""Customers of whom few buy, and findings on them by the same route as a user's file."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd

from dtcore.data.asking import ask
from dtcore.data.options import ReadOptions
from dtcore.data.question import NONE, Choices
from dtcore.data.read import read_bytes
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.results import Findings
from dtcore.results.focus import NO_FOCUS
from dtcore.saving.project import Project

MODELS = {
    "tree": ("cart", {"size_by": "probabilities", "max_leaves": 6}),
    "ordered rules": ("c4.5", {"rules": True}),
    "voting rules": ("c5.0", {"rules": True}),
    "boosted": ("c5.0", {"trials": 3, "costs": "balanced"}),
}


@cache
def customers(n=1_500):
    rng = np.random.default_rng(3)
    age, cars = rng.integers(18, 80, n), rng.integers(0, 4, n)
    region = rng.choice(["east", "north", "west"], n)
    chance = 0.03 + 0.3 * (cars > 2) * (age > 40) + 0.12 * (region == "west")
    loyal = (age > 70) & (cars == 0) | (age < 22) & (region == "east")
    return pd.DataFrame(
        {
            "age": age,
            "cars": cars,
            "region": region,
            "people": rng.integers(1, 5, n),
            "weight": rng.choice([0.5, 1, 3], n),
            "street": rng.integers(0, 150, n),
            "spend": (age * 3 + cars * 80 + rng.exponential(60, n)).round(),
            "plan": np.array(["basic", "plus", "top"])[
                np.minimum(cars + rng.poisson(0.4, n), 4) // 2
            ],
            "buys": np.where(rng.random(n) < chance, "yes", "no"),
            "stays": np.where(rng.random(n) < chance + 0.8 * loyal, "yes", "no"),
        }
    )


def study(model="tree", target="buys", focus=NO_FOCUS, frame=None, **choices):
    frame = customers() if frame is None else frame
    reading = read_bytes(text := frame.to_csv(index=False).encode(), "customers.csv")
    roles = dict.fromkeys(("count", "weight", "group", "time"), NONE) | {"copies": ()} | choices
    others = set(frame) - {"age", "cars", "region", target, *choices.values()}
    asked = ask(reading, Choices(target, ignore=tuple(others), **roles))
    algorithm, settings = MODELS[model] if isinstance(model, str) else model
    if asked.question.regression:
        settings = {"max_leaves": 5}
    train, test = asked.dataset.train, asked.dataset.test
    learned = fit(train, options_for(algorithm, asked.question.regression, **settings))
    return SimpleNamespace(
        text=text,
        reading=reading,
        asked=asked,
        data=asked.dataset,
        learned=learned,
        found=Findings.of(learned, test, focus),
        project=Project.of(reading, ReadOptions(), asked.question, asked.dataset, learned, focus),
        train=_rows(frame, asked.dataset.train_rows, train),
        test=test and _rows(frame, asked.dataset.test_rows, test),
    )


def _rows(frame, positions, table):
    """With what each counts for: its people, times its weight over the mean weight."""
    rows = frame.iloc[positions].copy()
    rows["n"] = 1.0 if table.counts is None else table.counts
    weights = np.ones(len(rows)) if table.weights is None else rows["weight"]
    rows["amount"] = rows["n"] * weights / np.average(weights, weights=rows["n"])
    return rows
