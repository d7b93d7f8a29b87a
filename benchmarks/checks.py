"""How often `check` raises an alarm, on simulated tables with and without a planted change."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtcore.data.holdout import Holdout
from dtcore.data.options import ReadOptions
from dtcore.data.question import Choices
from dtcore.data.read import TableFile
from dtcore.learn.options import options_for
from dtcore.predict.batch import read_to_score
from dtcore.predict.check import Check
from dtcore.predict.checking import check
from dtcore.study.work import pose, solve


@dataclass(frozen=True)
class Month:
    """Customers churn more on a monthly contract, and more again if they are new."""

    n_rows: int = 3_000
    monthly: float = 0.4
    new_and_monthly: float = 0.6
    everyone: float = 0.0
    numeric: bool = False
    repeats: int = 1

    def csv(self, rng: np.random.Generator) -> bytes:
        n = self.n_rows // self.repeats
        frame = pd.DataFrame(rng.random((n, 4)).round(3), columns=["tenure", "a", "b", "c"])
        is_monthly = rng.random(n) < self.monthly
        frame["contract"] = np.where(is_monthly, "monthly", "yearly")
        risk = np.where(is_monthly, np.where(frame.tenure < 0.4, self.new_and_monthly, 0.3), 0.1)
        risk = risk + self.everyone
        churn = np.where(rng.random(n) < risk, "yes", "no")
        frame["y"] = (risk + rng.normal(0, 0.4, n)).round(3) if self.numeric else churn
        frame = frame.loc[frame.index.repeat(self.repeats)]
        return frame.to_csv(index=self.repeats > 1, index_label="customer_id").encode()


@dataclass(frozen=True)
class Case:
    title: str
    before: Month
    now: Month
    algorithm: str = "auto"
    test_share: float = 0.3

    def checked(self, seed: int) -> Check:
        rng, options = np.random.default_rng(seed), ReadOptions()
        source = TableFile("before.csv", self.before.csv(rng))
        choices = Choices("y", self.before.numeric, holdout=Holdout(share=self.test_share))
        problem = pose(source, options, source.read(options), choices)
        project = solve(problem, options_for(self.algorithm, self.before.numeric)).project()
        new = read_to_score(project.model, project.formats, self.now.csv(rng), "now.csv", options)
        return check(project, [new])


USUAL, NUMBER = Month(), Month(numeric=True)
CASES = (
    Case("Unchanged", USUAL, USUAL),
    Case("Unchanged, 300 rows", Month(300), Month(300)),
    Case("Unchanged, 50,000 new rows", USUAL, Month(50_000)),
    Case("Unchanged, ID3's large tree", USUAL, USUAL, "id3"),
    Case("Unchanged, no test rows", USUAL, USUAL, test_share=0),
    Case("Unchanged, ID3 and no test rows", USUAL, USUAL, "id3", 0),
    Case("Unchanged, C4.5 and no test rows", USUAL, Month(20_000), "c4.5", 0),
    Case("Unchanged, a number", NUMBER, NUMBER),
    Case("Unchanged, five rows for each customer", Month(repeats=5), Month(repeats=5)),
    Case("All rates up 1 point, 50,000 rows", Month(50_000), Month(50_000, everyone=0.01)),
    Case("Monthly contracts from 40% to 55%", USUAL, Month(monthly=0.55)),
    Case("One segment from 60% to 40%", USUAL, Month(new_and_monthly=0.4)),
    Case("The same, no test rows", USUAL, Month(new_and_monthly=0.4), test_share=0),
    Case("The same, a number", NUMBER, replace(NUMBER, new_and_monthly=0.4)),
    Case("All rates up 8 points", USUAL, Month(everyone=0.08)),
)


def main(n_tables: int, word: str = "") -> None:
    print("| Truth | Says the mix changed | Says it no longer holds | Either |\n|---|---|---|---|")
    for case in (case for case in CASES if word in f"Check {case.title}"):
        checks = map(case.checked, range(n_tables))
        alarms = np.array([(found.mix_changed, not found.holds) for found in checks])
        shares = (*alarms.mean(axis=0), alarms.any(axis=1).mean())
        print(f"| {case.title} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
