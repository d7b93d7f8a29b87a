"""The one score that ranks contenders, and the constant answer that they must beat."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.schema import Schema
from dtcore.data.table import Table, class_totals, mean_of, size_of
from dtcore.learn.costs import cost_matrix
from dtcore.learn.options import Costs
from dtcore.model.models import decide


class Predictor(Protocol):
    def predict(self, values: Floats) -> np.ndarray: ...

    def predict_proba(self, values: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Measure:
    """Accuracy; the mean cost of a row where errors have costs; or RMSE for a number."""

    schema: Schema
    costs: Floats | None = None

    @classmethod
    def of(cls, train: Table, costs: Costs = None) -> "Measure":
        return cls(train.schema, cost_matrix(costs, train))

    @property
    def is_accuracy(self) -> bool:
        return not self.schema.is_regression and self.costs is None

    @property
    def name(self) -> str:
        if self.schema.is_regression:
            return "RMSE"
        return "accuracy" if self.is_accuracy else "expected cost"

    @property
    def sign(self) -> int:
        """A score times this is higher where it is better."""
        return 1 if self.is_accuracy else -1

    @property
    def task(self) -> str:
        """What a contender wins at, where that needs saying."""
        return ""

    def text(self, score: float) -> str:
        if self.schema.is_regression:
            return formatting.rounded(score)
        return formatting.percent(score) if self.is_accuracy else f"{score:,.3f}"

    def losses(self, table: Table, predicted: np.ndarray) -> Floats:
        """Each row's error (0 or 1), cost, or squared error."""
        if self.schema.is_regression:
            return (predicted - table.target) ** 2
        if self.costs is None:
            return (predicted != table.labels).astype(np.float64)
        # Missing a class that only the test rows have costs 1, like any error not listed.
        costs = np.vstack([self.costs, np.ones(len(self.costs))])
        return costs[np.minimum(table.labels, len(self.costs)), predicted]

    def from_loss(self, mean_loss: float) -> float:
        if self.schema.is_regression:
            return float(np.sqrt(mean_loss))
        return float(1 - mean_loss if self.is_accuracy else mean_loss)

    def score(self, table: Table, predicted: np.ndarray) -> float:
        return self.from_loss(mean_of(table, self.losses(table, predicted)))

    def score_model(self, model: Predictor, table: Table) -> float:
        return self.score(table, model.predict(table.values))

    def guesses(self, train: Table, n_rows: int) -> np.ndarray:
        """The baseline's answers: the training rows' mean, majority class or cheapest class."""
        if self.schema.is_regression:
            return np.full(n_rows, mean_of(train, train.target))
        return np.full(n_rows, decide(class_totals(train) / size_of(train), self.costs))

    def baseline(self, train: Table, table: Table) -> float:
        return self.score(table, self.guesses(train, len(table)))

    def guess_text(self, train: Table) -> str:
        (guess,) = self.guesses(train, 1)
        return self.text(guess) if self.schema.is_regression else self.schema.class_titles[guess]

    def baseline_text(self, train: Table) -> str:
        answer = "the mean" if self.schema.is_regression else f"“{self.guess_text(train)}”"
        return f"always answering {answer}"


@dataclass(frozen=True)
class NumberFigures:
    """`r2` is NaN where the target does not vary."""

    rmse: float
    mae: float
    r2: float

    @classmethod
    def of(cls, table: Table, predicted: Floats) -> "NumberFigures":
        measure = Measure(table.schema)
        rmse, spread = measure.score(table, predicted), measure.baseline(table, table)
        r2 = 1 - (rmse / spread) ** 2 if np.ptp(table.target) and spread else np.nan
        return cls(rmse, mean_of(table, np.abs(predicted - table.target)), r2)
