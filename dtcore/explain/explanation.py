"""A node's competition: every column with its score and verdict, and the outcome in a sentence."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dtcore import formatting
from dtcore.engine.candidates import Standing
from dtcore.engine.cases import Cases
from dtcore.engine.grow import Growth
from dtcore.engine.method import Contest, Method, Stop, assess
from dtcore.engine.run import ALONE
from dtcore.explain import sections, wording
from dtcore.explain.column import ColumnWork
from dtcore.explain.history import history_sections
from dtcore.explain.sections import Section
from dtcore.learn.fitting import Fit
from dtcore.learn.options import CRITERIA
from dtcore.model.models import Node
from dtcore.model.tree import Fate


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
class Explanation:
    """`growth` made the node, as its `origin`. A node that pruning added has none."""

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

    @property
    def fate(self) -> Fate:
        return Fate(self.node.model.tree.history["fate"][self.node.id])

    @cached_property
    def stop(self) -> Stop:
        return Stop(self.method.limits.stops(self.cases)[0])

    @property
    def is_test(self) -> bool:
        """Whether columns compete by significance, and not by gain."""
        return self.method.criterion.is_test

    @property
    def score_name(self) -> str:
        name = self.method.criterion.name
        if self.is_test:
            return "adjusted p-value" if getattr(self.fit.options, "bonferroni", 0) else "p-value"
        return "Gini decrease" if name == "gini" else CRITERIA[name].lower()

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
        found, ranked = self._contest, []
        for j, column in enumerate(self.fit.table.schema.features):
            verdict, score = Standing(found.verdict[j]), float(found.score[j])
            unscored = verdict >= Standing.TOO_SMALL and not score
            shown = sections.p_value(-score * np.log(10)) if self.is_test else sections.score(score)
            text = wording.verdict(verdict, self.is_test, self.is_chosen)
            gain = float(found.gain[j])
            score = -np.inf if unscored else score
            ranked.append(
                Candidate(j, column.name, score, "–" if unscored else shown, gain, verdict, text)
            )
        best = max((c.score for c in ranked if c.verdict is Standing.WINNER), default=0.0)
        ranked.sort(
            key=lambda c: (
                c.verdict is not Standing.WINNER,
                -(best if c.verdict is Standing.TIE else c.score),
            )
        )
        return tuple(ranked)

    @property
    def is_chosen(self) -> bool:
        """Whether the best column is the node's split. It is not at a leaf or a forced split."""
        return not self.node.is_leaf and self.fate is not Fate.USER_SPLIT

    @property
    def winner(self) -> Candidate | None:
        return next((c for c in self.candidates[:1] if c.verdict is Standing.WINNER), None)

    def column(self, feature: int) -> ColumnWork:
        """A column's working. For the column of a forced split, it is that split's."""
        if feature not in self._columns:
            splits = self.node.model.tree.splits.take(np.array([self.node.id]))
            forced = self.fate is Fate.USER_SPLIT and splits.main_column[0] == feature
            given = splits if forced else None
            self._columns[feature] = ColumnWork(self.method, self.cases, feature, given)
        return self._columns[feature]

    @cached_property
    def summary(self) -> str:
        """Why this split, or why this is a leaf."""
        return wording.summary(self)

    @cached_property
    def history(self) -> list[Section]:
        """What pruning weighed here, and the surrogates."""
        return history_sections(self.node, self.fit)

    @cached_property
    def remarks(self) -> list[str]:
        """Why the worksheet's counts may differ from the card's."""
        remarks = []
        weighted = self.fit.learner.class_weights.std() > 0
        if weighted:
            remarks.append(
                "In these calculations a row counts more if its class costs more to miss."
            )
        if len(self.fit.trees) > 1 and self.node.model is not self.fit.trees[0]:
            remarks.append("In this trial a row counts more if earlier trees got it wrong.")
        now = self.node.weight
        then = self.growth.weight_at(self.origin) if self.growth else now
        if not weighted and abs(then - now) > 0.005:
            remarks.append(
                f"The calculations use the {formatting.counted(then, 'row')} that were here when "
                "the tree was grown. Pruning has since sent other rows this way."
            )
        return remarks


def explain(fit: Fit, node_id: int = 0, trial: int = 0) -> Explanation:
    model = fit.trees[trial]
    history = model.tree.history[node_id]
    growth = fit.growths[history["growth"]] if history["growth"] >= 0 else None
    return Explanation(fit, model.node(node_id), growth, int(history["origin"]))


def root_only_reason(fit: Fit) -> list[str]:
    """For a tree without a split, a sentence on which rule or setting made it so."""
    if len(fit.trees[0].tree) > 1:
        return []
    return [f"The tree is only a root. {explain(fit).summary}"]
