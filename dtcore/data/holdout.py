"""Which rows a model learns from, and which it is tested on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from dtcore.arrays import Ints
from dtcore.data.column_format import ColumnFormat
from dtcore.data.reading.limits import SMALL_TABLE
from dtcore.data.roles import Roles, Rows, labelled_rows, moment, row_keys
from dtcore.data.sampling import NOT_COUNTED, Sampled
from dtcore.data.splitting import Splitter
from dtcore.data.table import CountedTable, Table, labelled_table, training_table
from dtcore.errors import UserError
from dtcore.formatting import listed

DEFAULT_SHARE = 0.3
TOO_SMALL = f"Nothing was held out: a table under {SMALL_TABLE} rows trains on them all."
NO_ROLES = Roles()


@dataclass(frozen=True)
class Holdout:
    """With no `share` given, 30% of the rows are held out, or nothing of a small table.

    "latest" goes by the time column: that share of the rows, or all from the date `since` on.
    "last" goes by the rows' order in the file. "given" rows came with an imported tree.
    A source learns from a `sample` of so many rows, and a random split then tests on all others.
    A random split keeps its test `rows`, by position, while the table's cells are changed.
    """

    kind: Literal["random", "latest", "last", "file", "given", "none"] = "random"
    share: float | None = None
    last: int = 0
    seed: int = 0
    since: str | None = None
    sample: int | None = None
    rows: tuple[int, ...] = ()

    def settled(self, size: int, has_time: bool) -> "Holdout":
        """What it comes to for so many rows. Those that come to the same are equal."""
        if self.seed < 0:
            raise UserError("The seed must be 0 or more.")
        if self.kind not in ("random", "latest"):
            return Holdout(self.kind, last=self.last if self.kind == "last" else 0, seed=self.seed)
        if self.kind == "latest" and not has_time:
            raise UserError("Testing on the latest rows needs a time column. Choose one.")
        if self.kind == "latest" and self.since is not None:
            return Holdout("latest", seed=self.seed, since=self.since)
        share = (DEFAULT_SHARE if size >= SMALL_TABLE else 0) if self.share is None else self.share
        if not 0 <= share < 1:
            raise UserError("The test share must be at least 0 and less than 1, such as 0.3.")
        if share == 0:
            return Holdout("none", seed=self.seed)
        if has_time:
            return Holdout("latest", share, seed=self.seed)
        return Holdout("random", share, seed=self.seed, rows=self.rows)


@dataclass(frozen=True, eq=False)
class Dataset:
    """`train_rows` are positions in the frame; `test_rows` too, or in the test file's frame.

    A row with a count can be on both sides, with some of its cases on each. `copies` are the
    held-out rows that copy a training row. They are not in `test`. `n_whole` is the number of
    rows in the source, where these are a sample of it. If it `is_countable`, its engine can count
    all its other rows for one model, which gives `counted`.
    """

    train: Table
    test: Table | None
    train_rows: Ints
    test_rows: Ints
    notes: tuple[str, ...]
    copies: Table | None = None
    n_whole: int | None = None
    is_countable: bool = False
    counted: CountedTable | None = None

    @property
    def scored(self) -> Table | None:
        """The rows that the model's test figures come from."""
        return self.counted or self.test


@dataclass(frozen=True, eq=False)
class SplitRows:
    """The rows of a Dataset, before any is encoded. `holdout` is settled."""

    target: str
    regression: bool
    holdout: Holdout
    train: Rows
    test: Rows
    copies: Rows
    n_labelled: int
    notes: tuple[str, ...]
    n_whole: int | None = None
    is_countable: bool = False

    def dataset(
        self, features: Sequence[str], formats: Sequence[ColumnFormat] = (), derive: bool = False
    ) -> Dataset:
        """Encoded after the split, so that the schema owes nothing to the test rows."""
        target, frame, positions = self.target, self.train.frame, self.train.positions
        if not features:
            raise UserError(f"There is no usable column to predict {target} from.")
        if frame[target].nunique() < 2:
            raise UserError(
                f"Every row has the same {target}, so there is a single class and nothing to "
                "learn. Choose another target."
            )
        columns = frame[list(features)].iloc[positions]
        encoded = training_table(columns, self.train[target], self.regression, formats, derive)
        train = _marked(encoded, self.train)
        test, copies = (self._scored(rows, train) for rows in (self.test, self.copies))
        notes = self.notes
        if test and (new := test.schema.classes[len(train.schema.classes) :]):
            notes += (f"No training row is {listed(new, 5)}, so such test rows count as wrong.",)
        return Dataset(
            train,
            test,
            positions,
            self.test.positions,
            notes,
            copies,
            self.n_whole,
            self.is_countable,
        )

    def _scored(self, rows: Rows, train: Table) -> Table | None:
        if not len(rows):
            return None
        chosen = rows.frame.iloc[rows.positions]
        return _marked(labelled_table(chosen, chosen[self.target], train.schema), rows)


def prepare(
    frame: pd.DataFrame,
    target: str,
    features: Sequence[str],
    holdout: Holdout,
    regression: bool = False,
    test_frame: pd.DataFrame | None = None,
    roles: Roles = NO_ROLES,
) -> Dataset:
    return divide(frame, target, holdout, regression, test_frame, roles).dataset(features)


def divide(
    frame: pd.DataFrame,
    target: str,
    holdout: Holdout,
    regression: bool = False,
    test_frame: pd.DataFrame | None = None,
    roles: Roles = NO_ROLES,
    sampled: Sampled | None = None,
) -> SplitRows:
    rows, notes = labelled_rows(frame, target, roles)
    if not len(rows):
        also = "".join(f" and a {name} above 0" for name in (roles.count, roles.weight) if name)
        raise UserError(f"No row has a value for {target}{also}. Choose another target.")
    asked, holdout = holdout, holdout.settled(rows.size, roles.time is not None)
    train, nothing = rows, rows.take(np.arange(0))
    if sampled:
        if holdout.kind == "last":
            raise UserError("A sample has no last rows. Test on the latest, by a time column.")
        holdout = replace(holdout, sample=sampled.plan.size)
        notes = [note.removesuffix(".") + ", in the sample." for note in notes]
        if sampled.chances is not None:
            own = 1 if rows.weights is None else rows.weights
            rows = replace(rows, weights=own / sampled.chances[rows.positions])
        train = rows.take(np.flatnonzero(sampled.learns[rows.positions]))
    test = copies = nothing
    if holdout.kind == "none" and asked.kind != "none" and asked.share is None:
        notes.append(TOO_SMALL)
    elif holdout.kind in ("random", "latest"):
        split = partial(_split, target=target, holdout=holdout, regression=regression, roles=roles)
        train, test = _as_sampled(rows, sampled, split, holdout) if sampled else split(rows)
        if not (train and test) and (names := [name for name in (roles.group, roles.time) if name]):
            raise UserError(
                f"There are too few values of {' and '.join(names)} to hold any out. Choose "
                "another column, or train on all rows."
            )
    elif holdout.kind == "last":
        if not 0 < holdout.last < len(rows):
            most = len(rows) - 1
            raise UserError(f"The number of last rows to test on must be from 1 to {most:,}.")
        train, test = map(rows.take, np.split(np.arange(len(rows)), [-holdout.last]))
    elif holdout.kind == "file":
        if test_frame is None or target not in test_frame:
            raise UserError(f"Testing on a second file needs a file with a {target} column.")
        test = labelled_rows(test_frame, target, roles)[0]
    if roles.copies and holdout.kind in ("last", "file"):
        compared = [name for name in roles.copies if name in test.frame]
        known, tested = (row_keys(part.frame[compared])[part.positions] for part in (train, test))
        is_copy = np.isin(tested, known)
        test, copies = (test.take(np.flatnonzero(chosen)) for chosen in (~is_copy, is_copy))
    n_whole = sampled.plan.n_rows if sampled else None
    is_countable = bool(sampled and len(test)) and holdout.kind != "file"
    if sampled and is_countable and sampled.checksum is None:
        is_countable = False
        notes.append(f"The rows of a query or a view cannot be told apart later. {NOT_COUNTED}")
    return SplitRows(
        target,
        regression,
        holdout,
        train,
        test,
        copies,
        rows.size,
        tuple(notes),
        n_whole,
        is_countable,
    )


def _as_sampled(
    rows: Rows, sampled: Sampled, split: Callable[[Rows], tuple[Rows, Rows]], holdout: Holdout
) -> tuple[Rows, Rows]:
    """The engine has split the rows, or their groups. Only the time is left to go by."""
    learns = sampled.learns[rows.positions]
    sides = learns, ~learns
    if holdout.kind == "latest":
        early, late = (
            np.isin(rows.positions, part.positions) for part in split(replace(rows, groups=None))
        )
        sides = (early & learns, late & ~learns) if sampled.plan.together else (early, late)
    return rows.take(np.flatnonzero(sides[0])), rows.take(np.flatnonzero(sides[1]))


def _split(
    rows: Rows, target: str, holdout: Holdout, regression: bool, roles: Roles
) -> tuple[Rows, Rows]:
    if holdout.rows and rows.counts is None:
        is_test = np.isin(rows.positions, holdout.rows)
        if rows.groups is not None:
            is_test = np.isin(rows.groups, rows.groups[is_test])
        if is_test.any() and not is_test.all():
            return rows.take(np.flatnonzero(~is_test)), rows.take(np.flatnonzero(is_test))
    strata = rows[target].astype("category").cat.codes
    if regression and rows.frame[target].dtype.kind in "fiu":
        strata = rows[target]
    splitter = Splitter(strata.to_numpy(float), regression, rows.counts, rows.groups, rows.times)
    since = None if holdout.since is None else moment(rows[str(roles.time)], holdout.since)
    split = splitter.split(holdout.share or DEFAULT_SHARE, holdout.seed, since)
    train, test = (rows.take(part.rows, part.counts) for part in split)
    if since is not None and not (len(train) and len(test)):
        side = "from {} on" if len(train) else "before {}"
        raise UserError(f"No {roles.time} is {side.format(holdout.since)}. Split at another.")
    return train, test


def _marked(table: Table, rows: Rows) -> Table:
    return replace(
        table, counts=rows.counts, weights=rows.weights, groups=rows.groups, times=rows.times
    )
