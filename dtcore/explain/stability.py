"""Would this split win again on other rows like these? A bootstrap of the node's own rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Floats, offsets_of
from dtcore.data.schema import Schema
from dtcore.engine.cases import Cases
from dtcore.engine.method import assess
from dtcore.engine.run import Progress, Run
from dtcore.explain.explanation import Explanation
from dtcore.model.split import SplitQuestion

RESAMPLES = 50
_CASES_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Stability:
    """`wins` counts by column name, most first, with None for the resamples that did not split.

    `thresholds` are the best cuts on the `watched` column, if it is split at a threshold.
    """

    wins: list[tuple[str | None, int]]
    watched: int | None
    thresholds: Floats

    def sentences(self, schema: Schema) -> list[str]:
        first, *others = (f"{name or 'No split'} in {n}" for name, n in self.wins[:3])
        sentences = [", ".join([f"{first} of {RESAMPLES} resamples", *others]) + "."]
        if self.watched is not None and len(self.thresholds):
            column = schema.features[self.watched]
            shares = [0, 0.1, 0.9, 1]
            least, low, high, most = map(
                column.text, np.quantile(self.thresholds, shares, method="nearest")
            )
            spread = f"wandered from {least} to {most}; 8 in 10 times it lay from {low} to {high}"
            stayed = f"was always {least}"
            sentences.append(
                f"The threshold on {column.title} {spread if least != most else stayed}."
            )
        return sentences


def stability(why: Explanation, progress: Progress | None = None) -> Stability:
    cases, method, n = why.cases, why.method, len(why.cases)
    features = cases.table.schema.features
    watched = why.node.split.question.feature if why.node.split else None
    if watched is not None and not (
        watched in method.cuts.columns and features[watched].is_numeric
    ):
        watched = None
    rng, run = np.random.default_rng(0), Run(progress, activity="Resampling the node's rows")
    wins: Counter[str | None] = Counter()
    thresholds = []
    at_once = max(_CASES_AT_ONCE // n, 1)
    for done in range(0, RESAMPLES, at_once):
        run.report(done / RESAMPLES)
        size = min(at_once, RESAMPLES - done)
        found = assess(method.frontier(run, _resampled(cases, size, rng)), method)
        wins.update(features[j].title if j >= 0 else None for j in found.choice.winners)
        if watched is not None:
            has_cut = found.cuts.cuts.position[np.searchsorted(method.cuts.columns, watched)] >= 0
            splits = method.publish(found.splits(np.where(has_cut, watched, -1)))
            thresholds += [
                SplitQuestion.at(splits, q, features).keys[0] for q in range(has_cut.sum())
            ]
    return Stability(wins.most_common(), watched, np.sort(thresholds))


def _resampled(cases: Cases, times: int, rng: np.random.Generator) -> Cases:
    """A node for each resample. It draws whole groups, or else the rows that the cases count."""
    table, n, depths = cases.table, len(cases), cases.depths.repeat(times)
    factors: np.ndarray
    if table.groups is not None:
        group = np.unique(table.groups[cases.rows], return_inverse=True)[1]
        n_groups = group.max() + 1
        factors = rng.multinomial(n_groups, np.full(n_groups, 1 / n_groups), times)[:, group]
    elif table.counts is not None:
        counts = table.counts[cases.rows]
        factors = rng.multinomial(int(np.ceil(counts.sum())), counts / counts.sum(), times) / counts
    else:
        drawn = np.sort(rng.integers(n, size=(times, n)), axis=1).ravel()
        starts = np.arange(times + 1) * n
        return Cases(table, starts, cases.rows[drawn], cases.weights[drawn], depths)
    starts, drawn = offsets_of(np.count_nonzero(factors, axis=1)), factors.nonzero()[1]
    weights = cases.weights[drawn] * factors[factors > 0]
    return Cases(table, starts, cases.rows[drawn], weights, depths)
