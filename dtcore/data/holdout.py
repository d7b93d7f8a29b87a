"""Which rows a model learns from, and which it is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from dtcore import formatting
from dtcore.arrays import Ints
from dtcore.data.dealing import Deck
from dtcore.data.table import Table, scoring_table, training_table
from dtcore.errors import UserError
from dtcore.formatting import listed

SMALL_TABLE = 30
DEFAULT_SHARE = 0.3


@dataclass(frozen=True)
class Holdout:
    """With no `share` given, a random split holds out 30%, or nothing of a small table."""

    kind: Literal["random", "last", "file", "none"] = "random"
    share: float | None = None
    last: int = 0
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Dataset:
    """`train_rows` are positions in the frame; `test_rows` too, or in the test file's frame."""

    train: Table
    test: Table | None
    train_rows: Ints
    test_rows: Ints
    notes: tuple[str, ...]


def prepare(
    frame: pd.DataFrame,
    target: str,
    features: Sequence[str],
    holdout: Holdout,
    regression: bool = False,
    test_frame: pd.DataFrame | None = None,
) -> Dataset:
    """Split first and encode after, so that the schema owes nothing to the test rows."""
    rows = np.flatnonzero(frame[target].notna())
    notes = []
    if not len(rows):
        raise UserError(f"No row has a value for {target}. Choose another target.")
    if not features:
        raise UserError(f"There is no usable column to predict {target} from.")
    if frame[target].nunique() < 2:
        raise UserError(
            f"Every row has the same {target}, so there is a single class and nothing to learn. "
            "Choose another target."
        )
    if len(rows) < len(frame):
        notes.append(
            f"Left out {formatting.counted(len(frame) - len(rows), 'row')} with no {target}."
        )
    if holdout.kind == "random" and holdout.share is None and len(rows) < SMALL_TABLE:
        notes.append(f"Nothing was held out: a table under {SMALL_TABLE} rows trains on them all.")
        holdout = Holdout("none")

    held = _held_out(frame[target].iloc[rows], holdout, regression)
    train_rows, test_rows, tested = rows[~held], rows[held], frame
    if holdout.kind == "file":
        if test_frame is None or target not in test_frame:
            raise UserError(f"Testing on a second file needs a file with a {target} column.")
        test_rows, tested = np.flatnonzero(test_frame[target].notna()), test_frame

    columns = list(features)
    train = training_table(
        frame[columns].iloc[train_rows], frame[target].iloc[train_rows], regression
    )
    test = None
    if len(test_rows):
        chosen = tested.iloc[test_rows]
        test = scoring_table(chosen, chosen[target], train.schema)
        if new := test.schema.classes[len(train.schema.classes) :]:
            notes.append(f"No training row is {listed(new, 5)}, so such test rows count as wrong.")
    return Dataset(train, test, train_rows, test_rows, tuple(notes))


def _held_out(target: pd.Series, holdout: Holdout, regression: bool) -> np.ndarray:
    n = len(target)
    if holdout.kind == "last":
        if not 0 < holdout.last < n:
            raise UserError(f"The number of last rows to test on must be from 1 to {n - 1:,}.")
        return np.arange(n) >= n - holdout.last
    share = DEFAULT_SHARE if holdout.share is None else holdout.share
    if not 0 <= share < 1:
        raise UserError("The test share must be at least 0 and less than 1, such as 0.3.")
    if holdout.seed < 0:
        raise UserError("The seed must be 0 or more.")
    held = np.zeros(n, bool)
    if holdout.kind != "random" or share == 0:
        return held
    strata = target if regression else target.astype("category").cat.codes
    held[Deck(strata.to_numpy(float), regression).split(share, holdout.seed).held.rows] = True
    return held
