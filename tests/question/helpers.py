from pathlib import Path

import numpy as np
import pandas as pd

from dtcore.data.asking import ask
from dtcore.data.question import Choices
from dtcore.data.read import read_bytes

FAULTS = Path(__file__).parents[1] / "data" / "question"


def reading_of(frame):
    return read_bytes(pd.DataFrame(frame).to_csv(index=False).encode(), "table.csv")


def asked(frame, test=None, **choices):
    return ask(reading_of(frame), Choices(**choices), None if test is None else reading_of(test))


def ordinary(n=300, seed=0):
    """Unrelated rows, in which `x` has a bearing on `outcome`."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n).round(3)
    return pd.DataFrame(
        {
            "x": x,
            "z": rng.normal(size=n).round(3),
            "colour": rng.choice(["red", "green", "blue"], n),
            "outcome": np.where(x + rng.normal(size=n) > 0, "yes", "no"),
        }
    )


def beside(frame, **columns):
    """With new columns before the others."""
    return pd.concat([pd.DataFrame(columns), frame], axis=1)


def days(n):
    return np.datetime64("2023-01-01") + np.arange(n)


def notice(result, words):
    (found,) = (each for each in result.notices if words in each.text)
    return found
