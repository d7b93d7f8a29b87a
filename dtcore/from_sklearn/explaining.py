"""The competition at a node of an imported tree, held again by that tree's own rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtcore.arrays import Bools, Floats
from dtcore.engine.candidates import Standing
from dtcore.engine.method import Contest
from dtcore.explain.column import ColumnWork, CutProfile
from dtcore.explain.competition import Candidate
from dtcore.explain.explanation import Explanation, explanation_by
from dtcore.explain.impurities import gains
from dtcore.explain.reasons import reason, why_split
from dtcore.explain.sections import brief_score
from dtcore.formatting import plural
from dtcore.from_sklearn.joining import Importer, Likeness
from dtcore.from_sklearn.offers import OfferScan
from dtcore.kernels.splits import NO_BRANCH, Splits
from dtcore.kernels.thresholds import midpoints
from dtcore.learn.fitting import Fit
from dtcore.model.models import Node

_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class RescoredColumn(ColumnWork):
    """`given` is the stored split, or else the best of `scan`."""

    scan: OfferScan | None = None

    @property
    def is_searched(self) -> bool:
        return self.given is not None

    @cached_property
    def profile(self) -> CutProfile | None:
        """Each cut with the blanks on their better side."""
        scan = self.scan
        if scan is None or scan.offer.way != "number":
            return None
        (starts, stops), values = scan.runs, self.values[scan.order]
        if scan.offer.blank is not None:
            values = np.where(np.isnan(values), scan.offer.blank, values)
        places = np.where(starts > 0, starts, stops)
        usable = np.flatnonzero(scan.allowed & ~np.isnan(values[places]))
        usable = usable[np.argsort(-scan.gains[usable], kind="stable")]
        places, firsts = np.unique(places[usable], return_index=True)
        if not len(places):
            return None
        gain, every = scan.gains[usable[firsts]], np.ones(len(places), bool)
        return CutProfile(
            values[places - 1], values[places], gain, every, ~every, int(gain.argmax())
        )


class ImportedExplanation(Explanation):
    """No growth is on record, so each column is scanned as the tree could have split it."""

    @property
    def _importer(self) -> Importer:
        assert isinstance(self.fit.learner, Importer)
        return self.fit.learner

    @cached_property
    def _own_gain(self) -> float:
        """Of the stored split, which need not be its column's best."""
        cases, inside = self.cases, self._goes_first
        order, run = np.argsort(~inside), (np.zeros(1, np.int64), inside.sum(keepdims=True))
        kind = self.method.criterion.impurity
        gain = gains(kind, cases.outcomes[order], cases.weights[order], *run)[0]
        return float(np.nan_to_num(gain))

    @cached_property
    def _goes_first(self) -> Bools:
        below = self._importer.cases_at(self.node.model.tree, self.node.children[0].id)
        return np.isin(self.cases.rows, below.rows)

    @property
    def _divides(self) -> bool:
        """Whether the stored split parts the rows, as it may not if they are not its own."""
        return not self.node.is_leaf and 0 < self._goes_first.sum() < len(self.cases)

    def _best_scan(self, feature: int) -> OfferScan | None:
        scans = [scan for scan in self._importer.scans(self.cases, feature) if len(scan.runs[0])]
        return max(scans, key=lambda scan: scan.gain, default=None)

    @cached_property
    def _contest(self) -> Contest:
        n = len(self.fit.table.values)
        score, verdict = np.zeros(n), np.full(n, Standing.ONE_VALUE)
        for j in range(n):
            if scan := self._best_scan(j):
                score[j] = max(scan.gain, 0)
                verdict[j] = Standing.TOO_SMALL if scan.best is None else Standing.LOWER
        if self._divides:
            score[self.feature] = max(score[self.feature], self._own_gain)
            verdict[self.feature] = Standing.LOWER
        usable = verdict == Standing.LOWER
        is_top = usable & (score >= score.max() - self._margin(score))
        verdict[usable & (score <= self._margin(score))] = Standing.NO_GAIN
        if is_top.any():
            verdict[is_top] = Standing.TIE
            is_own = self._divides and is_top[self.feature]
            verdict[self.feature if is_own else is_top.argmax()] = Standing.WINNER
        return Contest(score, score, verdict, None)

    def _margin(self, scores: Floats) -> float:
        """What rounding can make of a score. Only a variance has the units of `scales`."""
        scale = self.cases.scales[0] ** (
            1 if self.fit.options.criterion == "squared_error" else 0.5
        )
        return float(_TIE * scores.max() + 1e-13 * scale)

    @cached_property
    def _is_pure(self) -> bool:
        return not len(self.cases) or not np.ptp(self.cases.outcomes)

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        return () if self._is_pure else self._ranked(self._contest)

    @property
    def is_chosen(self) -> bool:
        """Whether the stored split is as good as any."""
        if self._is_pure or not self._divides:
            return False
        score = self._contest.score
        return bool(self._own_gain >= score.max() - self._margin(score))

    def _verdict_text(self, standing: Standing, feature: int) -> str:
        if standing is Standing.WINNER and feature != self.feature:
            return "best"
        return "chosen" if feature == self.feature else super()._verdict_text(standing, feature)

    def column(self, feature: int) -> ColumnWork:
        if feature not in self._columns:
            scan, given = self._best_scan(feature), None
            if feature == self.feature and self._divides:
                given = self._stored()
            elif scan and scan.best is not None:
                given = self._parting(feature, scan.values, scan.inside)
            path = self.node.conditions
            work = RescoredColumn(self.method, self.cases, feature, given, path, scan)
            self._columns[feature] = work
        return self._columns[feature]

    def _stored(self) -> Splits:
        """With the branch for blanks spelled out, if there are any."""
        stored = self.node.model.tree.splits.take(np.array([self.node.id]))
        blanks = np.isnan(self.fit.table.values[self.feature].take(self.cases.rows))
        if not blanks.any():
            return stored
        return stored._replace(missing_branch=(~self._goes_first[blanks][:1]).astype(np.int64))

    def _parting(self, feature: int, values: Floats, inside: Bools) -> Splits:
        """The split that parts these cases from the others."""
        known, is_numeric = ~np.isnan(values), self.fit.table.schema.features[feature].is_numeric
        keys, firsts = np.unique(values[known], return_index=True)
        sides = inside != inside[known][firsts[0]]
        branches = sides[known][firsts]
        if is_numeric:
            above = np.flatnonzero(branches)[:1]
            keys = np.append(midpoints(keys[above - 1], keys[above]), np.inf)
            branches = np.arange(len(keys))
        missing = np.array([NO_BRANCH if known.all() else sides[~known][0]])
        first_key = np.array([0, len(keys)])
        return Splits.one_each(
            np.array([feature]), not is_numeric, first_key, keys, branches, missing
        )

    @cached_property
    def remarks(self) -> list[str]:
        if self._importer.likeness is not Likeness.SAME and len(self.cases):
            return [f"This goes by the {plural(len(self.cases), 'given row')} here."]
        return []

    @cached_property
    def summary(self) -> str:
        if self._importer.likeness is not Likeness.SAME:
            return self._on_other_rows()
        if self.node.is_leaf:
            return self._why_stopped()
        if self.is_chosen:
            return why_split(self)
        name, best = self.fit.table.schema.features[self.feature].name, self.winner
        if best is None:
            return f"The split on {name} parts rows that all have the same answer."
        rival = f"the best split on {name}" if best.feature == self.feature else best.name
        return (
            f"This split on {name} was not the best one: its {self.score_name} is "
            f"{brief_score(self._own_gain)}, against {best.shown} for {rival}. {self._excuse()}"
        )

    def _excuse(self) -> str:
        options, causes = self._importer.options, []
        if options.max_features:
            inputs = plural(options.max_features, "input")
            causes.append(f"looked at only {inputs} here, drawn at random (max_features)")
        if options.random_cuts:
            causes.append('tried one random threshold for each input (splitter="random")')
        if options.monotonic:
            causes.append("had to keep to its monotonic constraints")
        precision = "works in single precision, and cannot part values that lie very close"
        return f"scikit-learn {' and '.join(causes) or precision}."

    def _on_other_rows(self) -> str:
        if self.node.is_leaf:
            return "The imported tree ends here."
        name = self.fit.table.schema.features[self.feature].name
        said = f"This split on {name} came with the imported tree."
        own = next((c for c in self.candidates if c.feature == self.feature), None)
        if own is None:
            rest = "all have the same answer" if len(self.cases) else "do not reach it"
            return f"{said} The given rows {rest}."
        if own.verdict is Standing.TIE and self.winner:
            return f"{said} On the given rows, {name} ties with {self.winner.name}."
        return f"{said} On the given rows, {name} {reason(self, own)}."

    def _why_stopped(self) -> str:
        options, node, n = self._importer.options, self.node, len(self.cases)
        if self._is_pure:
            schema, first = node.model.schema, self.cases.outcomes[0]
            same = (
                "have the same value" if options.regression else f"are {schema.target.text(first)}"
            )
            return f"All rows here {same}, so there is nothing to split."
        if node.depth == options.max_depth:
            return f"Growth stopped because max_depth is {options.max_depth}."
        if n < self._importer.rows(options.min_samples_split):
            least = options.min_samples_split
            return f"Only {plural(n, 'different row')} here, and min_samples_split is {least:,}."
        if (best := self.winner) is None:
            if any(c.verdict is Standing.TOO_SMALL for c in self.candidates):
                return f"Any split would leave a branch too small: {self._importer.minimum_text}."
            return "The rows here are alike in every column, so no question can separate them."
        weighted = best.score * self.cases.node_weights[0] / self._importer.weights.sum()
        if weighted < options.min_impurity_decrease:
            return (
                f"Even the best split, on {best.name}, lowers the whole tree's impurity by only "
                f"{brief_score(weighted)}, and min_impurity_decrease is "
                f"{options.min_impurity_decrease:g}."
            )
        causes = []
        if options.max_leaves:
            causes.append(f"spent its {options.max_leaves:,} leaves (max_leaf_nodes) elsewhere")
        if options.ccp_alpha:
            causes.append(f"pruned what grew here (ccp_alpha is {options.ccp_alpha:g})")
        cause = f"scikit-learn {', or '.join(causes)}." if causes else self._excuse()
        return f"{best.name} {reason(self, best)}, but is not used. {cause}"


@explanation_by.register
def _explanation(learner: Importer, fit: Fit, node: Node) -> Explanation:
    return ImportedExplanation(fit, node, None, -1)
