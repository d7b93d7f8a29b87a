"""A node's competition: every column with its score and verdict."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dtcore.engine.candidates import Standing
from dtcore.engine.cases import Cases
from dtcore.engine.grow import Growth
from dtcore.engine.method import Contest, Method, Stop, assess
from dtcore.engine.run import ALONE
from dtcore.explain.column import ColumnWork
from dtcore.explain.sections import brief_score, p_value
from dtcore.learn.fitting import Fit
from dtcore.model.models import Node
from dtcore.model.tree import Author

_VERDICTS = {
    Standing.LOWER: "",
    Standing.TIE: "tie",
    Standing.BELOW_AVERAGE: "below average gain",
    Standing.MORE_BRANCHES: "near tie",
    Standing.NO_GAIN: "no gain",
    Standing.NOT_SIGNIFICANT: "not significant",
    Standing.PENALISED: "penalty above gain",
    Standing.MANY_VALUES: "too many values",
    Standing.TOO_MANY_BRANCHES: "too many branches",
    Standing.TOO_SMALL: "branch too small",
    Standing.ONE_VALUE: "one value here",
    Standing.LEFT_OUT: "winnowed out",
}


@dataclass(frozen=True)
class Candidate:
    """A higher `score` is better. `shown` is that score, or for a test the adjusted p-value."""

    feature: int
    name: str
    score: float
    shown: str
    gain: float
    verdict: Standing
    verdict_text: str


@dataclass(frozen=True, eq=False)
class Competition:
    """`growth` made the node, as its `origin`. One that was added or refilled has none."""

    fit: Fit
    node: Node
    growth: Growth | None
    origin: int
    _columns: dict[int, ColumnWork] = field(default_factory=dict)

    @property
    def method(self) -> Method:
        return self.growth.method if self.growth else self.fit.learner.method

    @cached_property
    def cases(self) -> Cases:
        """The rows that the node held when its split was chosen, or growth stopped."""
        if self.growth:
            return self.growth.cases_at(self.origin)
        return self.fit.learner.cases_at(self.node.model.tree, self.node.id)

    @property
    def is_on_record(self) -> bool:
        """Whether growth kept the columns' scores, so that they take no search."""
        return self.growth is not None and self.origin in self.growth.contests

    @cached_property
    def stop(self) -> Stop:
        return Stop(self.method.limits.stops(self.cases)[0])

    @property
    def is_test(self) -> bool:
        """Whether columns compete by significance, and not by gain."""
        return self.method.criterion.is_test

    @property
    def score_name(self) -> str:
        return self.fit.learner.score_name

    @cached_property
    def _contest(self) -> Contest:
        if self.growth and self.is_on_record:
            return self.growth.contests[self.origin]
        return assess(self.method.frontier(ALONE, self.cases), self.method).contest(0)

    @property
    def bar(self) -> float | None:
        """The gain that a column needed to compete, where the algorithm has such a rule."""
        return self._contest.bar

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """The winner, then the rest by score. None where the node is pure."""
        if not self.is_on_record and self.cases.risks[0] <= 0:
            return ()
        return self._ranked(self._contest)

    def _ranked(self, found: Contest) -> tuple[Candidate, ...]:
        ranked = []
        for j, column in enumerate(self.fit.table.schema.features):
            verdict, score = Standing(found.verdict[j]), float(found.score[j])
            unscored = verdict >= Standing.TOO_SMALL and not score
            shown = p_value(-score * np.log(10)) if self.is_test else brief_score(score)
            text = self._verdict_text(verdict, j)
            gain = float(found.gain[j])
            score = -np.inf if unscored else score
            ranked.append(
                Candidate(j, column.title, score, "–" if unscored else shown, gain, verdict, text)
            )
        best = max((c.score for c in ranked if c.verdict is Standing.WINNER), default=0.0)
        ranked.sort(  # by rounded scores, so that equal ones stay in the table's order
            key=lambda c: (
                c.verdict is not Standing.WINNER,
                -float(f"{best if c.verdict is Standing.TIE else c.score:.9g}"),
            )
        )
        return tuple(ranked)

    def _verdict_text(self, standing: Standing, feature: int) -> str:
        if standing is Standing.WINNER:
            return "chosen" if self.is_chosen else "best"
        return _VERDICTS[standing]

    @property
    def feature(self) -> int:
        """The column of the node's stored split, or -1 at a leaf."""
        return self.node.split.question.feature if self.node.split else -1

    @property
    def is_chosen(self) -> bool:
        """Whether the stored split is there because its column won this competition."""
        is_grown = self.growth is not None and self.node.author is Author.GROWTH
        return is_grown and Standing(self._contest.verdict[self.feature]) is Standing.WINNER

    @property
    def winner(self) -> Candidate | None:
        return next((c for c in self.candidates[:1] if c.verdict is Standing.WINNER), None)

    def column(self, feature: int) -> ColumnWork:
        """A column's working: of its best split, or of the stored one if that did not win."""
        if feature not in self._columns:
            given = None
            if feature == self.feature and not self.is_chosen:
                given = self.node.model.tree.splits.take(np.array([self.node.id]))
            path = self.node.conditions
            self._columns[feature] = ColumnWork(self.method, self.cases, feature, given, path)
        return self._columns[feature]
