"""Each column's best split at each node, and what became of it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels import choice
from dtcore.kernels.criteria import ENTROPY, GINI, TINY, VARIANCE

ROUNDING = 1e-11


@dataclass(frozen=True)
class Criterion:
    name: str
    impurity: int
    as_ratio: bool = False
    is_test: bool = False


CRITERIA = {
    criterion.name: criterion
    for criterion in (
        Criterion("entropy", ENTROPY),
        Criterion("gain_ratio", ENTROPY, as_ratio=True),
        Criterion("gini", GINI),
        Criterion("squared_error", VARIANCE),
        Criterion("pearson", GINI, is_test=True),
        Criterion("likelihood_ratio", ENTROPY, is_test=True),
        Criterion("f_test", VARIANCE, is_test=True),
    )
}


class Standing(IntEnum):
    """A search leaves a usable split as LOWER; choosing then picks the winner among those."""

    LOWER = 0
    WINNER = 1
    TIE = 2
    BELOW_AVERAGE = 3
    MORE_BRANCHES = 4
    NO_GAIN = 5
    NOT_SIGNIFICANT = 6
    PENALISED = 7
    MANY_VALUES = 8
    TOO_MANY_BRANCHES = 9
    TOO_SMALL = 10
    ONE_VALUE = 11
    LEFT_OUT = 12


@dataclass(frozen=True, eq=False)
class Candidates:
    """Features × nodes. `gain` has had `penalty` taken off. Higher scores are better."""

    gain: Floats
    penalty: Floats
    split_info: Floats
    score: Floats
    n_branches: Ints
    verdict: Ints

    @classmethod
    def blank(cls, n_features: int, n_nodes: int) -> "Candidates":
        shape = n_features, n_nodes
        gain, penalty, split_info, score = (np.zeros(shape) for _ in range(4))
        verdict = np.full(shape, np.int8(Standing.LEFT_OUT))
        return cls(gain, penalty, split_info, score, np.zeros(shape, np.int32), verdict)

    @property
    def flat(self) -> "Candidates":
        """A view of the cells in one line, which is quicker to index."""
        return Candidates(*(array.reshape(-1) for array in vars(self).values()))

    @property
    def usable(self) -> Bools:
        return self.verdict == np.int8(Standing.LOWER)

    def rule_out(self, where: Bools, verdict: Standing) -> None:
        self.verdict[...] += (where & self.usable) * np.int8(verdict)  # from LOWER, which is 0

    def score_by_gain(
        self,
        criterion: Criterion,
        at: Ints,
        gain: Floats,
        size_terms: Floats | None,
        known: Floats,
        weight: Floats,
    ) -> None:
        """The rows that lack the value count as one more branch in the split information."""
        self.gain[at] = self.score[at] = gain
        if criterion.as_ratio and size_terms is not None:
            split_info = (n_log_n(weight) - size_terms - n_log_n(weight - known)) / weight
            self.split_info[at] = split_info
            self.score[at] = gain / np.where(split_info * weight > TINY, split_info, np.inf)

    def highest(self, margins: Floats) -> Ints:
        """The usable column with the best score at each node, the first on a tie, or -1."""
        return self.award(choice.first_best(self.score, self.verdict, margins), margins)

    def award(self, winners: Ints, margins: Floats) -> Ints:
        verdicts = int(Standing.NO_GAIN), int(Standing.TIE), int(Standing.WINNER)
        choice.award(self.score, winners, margins, *verdicts, self.verdict)
        return winners


def n_log_n(weights: Floats) -> Floats:
    return weights * np.log2(np.where(weights >= TINY, weights, 1.0))
