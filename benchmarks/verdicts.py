"""How often a comparison names a winner, on simulated tables where the truth is known.

`python -m benchmarks.verdicts [N [WORD]]` judges N tables of each kind that has WORD in its title,
by one split and by folds. Then it counts the alarms of a check on new rows, whose WORD is Check.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks import checks
from dtcore.compare.contenders import contenders
from dtcore.compare.cross_validation import cross_validate
from dtcore.compare.held_out import compare
from dtcore.compare.verdict import Verdict
from dtcore.data.holdout import NO_ROLES, Holdout, prepare
from dtcore.data.roles import Roles
from dtcore.data.table import Table
from dtcore.engine.run import Progress
from dtcore.learn.fitting import Fit, fit
from dtcore.learn.options import Options, options_for

ID3, C45 = options_for("id3"), options_for("c4.5")
CHAID = options_for("chaid", regression=True)
SMALL = options_for("id3", max_depth=1)
OWN_COLUMNS = 2
BY_ID = Roles(group="id")
Maker = Callable[[np.random.Generator, int], pd.DataFrame]


def noise(rng: np.random.Generator, n: int, share: float = 0.5) -> pd.DataFrame:
    frame = pd.DataFrame(rng.random((n, 5)), columns=list("abcde"))
    return frame.assign(y=rng.random(n) < share)


def threshold(rng: np.random.Generator, n: int) -> pd.DataFrame:
    """One cut, which falls inside one of ID3's bins, with a tenth of the labels flipped."""
    frame = noise(rng, n)
    return frame.assign(y=(frame.a > 0.4) ^ (rng.random(n) < 0.1))


def pocket(rng: np.random.Generator, n: int) -> pd.DataFrame:
    """The class is 25% of a fifth of the rows, and 3% of the rest, so no leaf answers with it."""
    frame = noise(rng, n)
    return frame.assign(y=rng.random(n) < np.where(frame.a > 0.8, 0.25, 0.03))


def alike(
    rng: np.random.Generator, n: int, numeric: bool = False, share: float = 0.5
) -> pd.DataFrame:
    """Ten columns, each the target plus its own noise, so that any two tell exactly as much."""
    y = rng.normal(size=n) if numeric else rng.random(n) < share
    columns = y[:, None] + rng.normal(scale=0.8, size=(n, 10))
    return pd.DataFrame(columns, columns=list("abcdefghij")).assign(y=y)


def panel(rng: np.random.Generator, n: int, share: float = 0.5) -> pd.DataFrame:
    """As `alike`, but each person comes 7 times, with much the same values."""
    people = alike(rng, n // 7, share=share)
    frame = people.loc[people.index.repeat(7)].rename_axis("id").reset_index()
    frame[list("abcdefghij")] += rng.normal(scale=0.1, size=(len(frame), 10))
    return frame


def surveyed(rng: np.random.Generator, n: int, share: float = 0.5) -> pd.DataFrame:
    return alike(rng, n, share=share).assign(weight=rng.lognormal(7, 0.7, n))


def dated(rng: np.random.Generator, n: int) -> pd.DataFrame:
    return alike(rng, n).assign(day=np.arange(n) // 3 * 1.0)


@dataclass(frozen=True)
class Case:
    """With `blinkered`, each contender learns from columns of its own.

    With `by_auc`, the verdicts are those on ranking, where the rows allow one.
    """

    title: str
    make: Maker
    n_rows: int
    settings: tuple[Options, ...] = (ID3, C45)
    blinkered: bool = False
    roles: Roles = NO_ROLES
    by_auc: bool = False

    def verdicts(self, n_tables: int, by_folds: bool) -> Iterator[Verdict]:
        field = contenders(self.settings)
        for seed in range(n_tables):
            frame = self.make(np.random.default_rng(seed), self.n_rows)
            split, regression = Holdout(share=0.3, seed=seed), self.settings[0].regression
            features = [name for name in "abcdefghij" if name in frame]
            data = prepare(frame, "y", features, split, regression, roles=self.roles)
            with _blinkers(self.settings if self.blinkered else ()):
                found = (
                    cross_validate(data.train, field)
                    if by_folds
                    else compare(data.train, data.test, field)
                )
            if judged := found.ranked if self.by_auc else found:
                yield judged.verdict

    def winners(self, n_tables: int, by_folds: bool) -> list[str]:
        return [each.winner.name for each in self.verdicts(n_tables, by_folds) if each.winner]


def equals(title: str, n_rows: int, options: Options, copies: int = 2) -> Case:
    """Copies of one algorithm on different but equally telling columns: none is better."""
    settings = tuple(replace(options) for _ in range(copies))
    return Case(title, partial(alike, numeric=options.regression), n_rows, settings, True)


def marked(title: str, n_rows: int, make: Maker, roles: Roles, options: Options = C45) -> Case:
    """Two equally good contenders, on rows that are not plain."""
    return replace(equals(title, n_rows, options), make=make, roles=roles)


def ranking(
    title: str, n_rows: int, make: Callable[..., pd.DataFrame], roles: Roles = NO_ROLES
) -> Case:
    """Two small trees that rank a class of one in ten equally well."""
    case = marked(f"Ranking, equally good{title}", n_rows, partial(make, share=0.1), roles, SMALL)
    return replace(case, by_auc=True)


@contextmanager
def _blinkers(settings: Sequence[Options]) -> Iterator[None]:
    def blinkered(table: Table, options: Options, progress: Progress | None = None) -> Fit:
        for k, own in enumerate(settings):
            if own is options:
                seen = np.arange(len(table.values)) // OWN_COLUMNS == k
                table = replace(table, values=table.values * seen[:, None])
        return fit(table, options, progress)

    with (
        patch("dtcore.compare.contenders.fit", blinkered),
        patch("dtcore.compare.cross_validation.fit", blinkered),
    ):
        yield


CASES = (
    equals("Equally good: two C4.5", 100, C45),
    equals("Equally good: two C4.5", 500, C45),
    equals("Equally good: two ID3", 300, ID3),
    equals("Equally good: five C4.5", 300, C45, 5),
    equals(
        "Equally good: two C4.5, costs 5 to 1", 300, replace(C45, costs=(("True", "False", 5),))
    ),
    equals("Equally good: two CHAID regressions", 300, CHAID),
    marked("Equally good: 100 people", 700, panel, BY_ID),
    marked("Equally good: 300 people, taken as unrelated rows", 2100, panel, NO_ROLES),
    marked("Equally good: sampling weights", 500, surveyed, Roles(weight="weight")),
    marked("Equally good: in time order", 500, dated, Roles(time="day")),
    Case("Pure noise", noise, 20),
    Case("Pure noise, classes 3 to 1", partial(noise, share=0.25), 500),
    Case("C4.5 is better", threshold, 300),
    Case("C4.5 is better", threshold, 1000),
    ranking("", 200, alike),
    ranking("", 2000, alike),
    ranking(": 500 people", 3500, panel, BY_ID),
    ranking(": sampling weights", 2000, surveyed, Roles(weight="weight")),
    Case("Ranking, pure noise", partial(noise, share=0.05), 600, (SMALL, C45), by_auc=True),
    Case("Ranking, only ID3 keeps a pocket", pocket, 2000, (SMALL, C45), by_auc=True),
)


def main(n_tables: int = 200, word: str = "") -> None:
    print("| Truth | Rows | Winner on one split | Winner by cross-validation |\n|---|---|---|---|")
    for case in (case for case in CASES if word in case.title):
        shares = [f"{len(case.winners(n_tables, by)) / n_tables:.1%}" for by in (False, True)]
        print(f"| {case.title} | {case.n_rows:,} | {' | '.join(shares)} |", flush=True)
    print()
    checks.main(n_tables, word)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200, *sys.argv[2:])
