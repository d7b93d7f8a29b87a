"""A table of loans whose outcome goes by a ratio and by the days between two dates."""

import numpy as np
import pandas as pd

from dtcore.cli import main
from dtcore.saving.project import load_file

MADE = ["--ratio", "burden", "debt", "income", "--difference", "days", "closed", "opened"]


def loans(n=600, seed=0):
    rng = np.random.default_rng(seed)
    opened = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 24 * 300, n), "h")
    frame = pd.DataFrame(
        {
            "debt": rng.integers(1, 90, n) * 100.0,
            "income": rng.integers(0, 30, n) * 500.0,
            "opened": opened,
            "closed": opened + pd.to_timedelta(rng.integers(0, 24 * 60, n), "h"),
            "region": rng.choice(["North", "South", "East, far"], n),
            "score": rng.integers(1, 20, n),
        }
    )
    days = (frame.closed.dt.normalize() - frame.opened.dt.normalize()).dt.days
    is_bad = (frame.debt / frame.income.replace(0, np.nan) > 0.9) | (days > 48)
    frame.loc[::37, "debt"] = np.nan
    return frame.assign(y=np.where(is_bad, "bad", "good"))


def fitted(*options, frame=None):
    """In the working folder, as t.csv and m.json."""
    (loans() if frame is None else frame).to_csv("t.csv", index=False)
    target = [] if "--target" in options else ["--target", "y"]
    arguments = ["--algorithm", "auto", "--no-time", "--output", "m.json", *target, *options]
    assert main(["fit", "t.csv", *arguments]) == 0
    return load_file("m.json")


def scored(frame):
    frame.to_csv("new.csv", index=False)
    assert main(["predict", "m.json", "new.csv", "--output", "out.csv"]) == 0
    return pd.read_csv("out.csv")
