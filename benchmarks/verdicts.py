"""How often a comparison names a winner, on simulated tables where the truth is known.

`python -m benchmarks.verdicts [N]` judges N tables of each kind, by one split and by folds.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from dtcore.data.holdout import Holdout, prepare
from dtcore.data.table import Table
from dtcore.engine.run import Progress
from dtcore.evaluate.contenders import contenders
from dtcore.evaluate.cross_validation import cross_validate
from dtcore.evaluate.held_out import compare
from dtcore.evaluate.verdict import Verdict
from dtcore.learn.fitting import Fit, fit
from dtcore.learn.options import Options, options_for

ID3, C45 = options_for("id3"), options_for("c4.5")
OWN_COLUMNS = 2


def noise(rng: np.random.Generator, n: int, share: float = 0.5) -> pd.DataFrame:
    frame = pd.DataFrame(rng.random((n, 5)), columns=list("abcde"))
    return frame.assign(y=rng.random(n) < share)


def threshold(rng: np.random.Generator, n: int) -> pd.DataFrame:
    """One cut, which falls inside one of ID3's bins, with a tenth of the labels flipped."""
    frame = noise(rng, n)
    return frame.assign(y=(frame.a > 0.4) ^ (rng.random(n) < 0.1))


def alike(rng: np.random.Generator, n: int, numeric: bool = False) -> pd.DataFrame:
    """Ten columns, each the target plus its own noise, so that any two tell exactly as much."""
    y = rng.normal(size=n) if numeric else rng.random(n) < 0.5
    columns = y[:, None] + rng.normal(scale=0.8, size=(n, 10))
    return pd.DataFrame(columns, columns=list("abcdefghij")).assign(y=y)


@dataclass(frozen=True)
class Case:
    """With `blinkered`, each contender learns from columns of its own."""

    title: str
    make: Callable[[np.random.Generator, int], pd.DataFrame]
    n_rows: int
    settings: tuple[Options, ...] = (ID3, C45)
    blinkered: bool = False

    def verdicts(self, n_tables: int, by_folds: bool) -> Iterator[Verdict]:
        field = contenders(self.settings)
        for seed in range(n_tables):
            frame = self.make(np.random.default_rng(seed), self.n_rows)
            split, regression = Holdout(share=0.3, seed=seed), self.settings[0].regression
            data = prepare(frame, "y", list(frame.columns[:-1]), split, regression)
            with _blinkers(self.settings if self.blinkered else ()):
                if by_folds:
                    verdict = cross_validate(data.train, field).verdict
                else:
                    verdict = compare(data.train, data.test, field).verdict
            yield verdict

    def winners(self, n_tables: int, by_folds: bool) -> list[str]:
        return [each.winner.name for each in self.verdicts(n_tables, by_folds) if each.winner]


def equals(title: str, n_rows: int, options: Options, copies: int = 2) -> Case:
    """Copies of one algorithm on different but equally telling columns: none is better."""
    settings = tuple(replace(options) for _ in range(copies))
    return Case(title, partial(alike, numeric=options.regression), n_rows, settings, True)


@contextmanager
def _blinkers(settings: Sequence[Options]) -> Iterator[None]:
    def blinkered(table: Table, options: Options, progress: Progress | None = None) -> Fit:
        for k, own in enumerate(settings):
            if own is options:
                seen = np.arange(len(table.values)) // OWN_COLUMNS == k
                table = replace(table, values=table.values * seen[:, None])
        return fit(table, options, progress)

    with (
        patch("dtcore.evaluate.contenders.fit", blinkered),
        patch("dtcore.evaluate.cross_validation.fit", blinkered),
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
    equals("Equally good: two CHAID regressions", 300, options_for("chaid", regression=True)),
    Case("Pure noise", noise, 20),
    Case("Pure noise, classes 3 to 1", partial(noise, share=0.25), 500),
    Case("C4.5 is better", threshold, 300),
    Case("C4.5 is better", threshold, 1000),
)


def main(n_tables: int = 200) -> None:
    print("| Truth | Rows | Winner on one split | Winner by cross-validation |\n|---|---|---|---|")
    for case in CASES:
        shares = [f"{len(case.winners(n_tables, by)) / n_tables:.1%}" for by in (False, True)]
        print(f"| {case.title} | {case.n_rows:,} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
