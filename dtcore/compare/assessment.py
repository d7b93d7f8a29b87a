"""How good one tree is in cross-validation, what it gives up, and how stable it is."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.compare import references
from dtcore.compare.contenders import Contender, size_text
from dtcore.compare.cross_validation import CrossValidation, cross_validate
from dtcore.compare.folds import Folds
from dtcore.compare.recurrence import Recurrence
from dtcore.compare.tables import BASELINE, Rows, ends_text
from dtcore.data.splitting import Splitter
from dtcore.data.table import Table
from dtcore.data.units import Units
from dtcore.engine.run import Progress, step
from dtcore.learn.fitting import Fit
from dtcore.learn.options import default_algorithm, options_for
from dtcore.results.focus import Focus
from dtcore.results.headline import Result
from dtcore.results.measure import Measure

_MOST_ROWS, _FEWEST_SAMPLED, _MOST_CELLS = 25_000, 2_000, 1_000_000
_MUCH = 0.025  # of accuracy or AUC; twice that share of an error or a cost
_MOST_COLUMNS = 12
_AS_IT_IS = "An edited or imported tree cannot be grown again, so it is not cross-validated."


class Score(NamedTuple):
    """The mean over the folds, and its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Assessment:
    """`table` is the training rows, or a sample. A tree not refitted has no `recurrence`."""

    fit: Fit
    table: Table
    is_sample: bool
    crossed: CrossValidation
    recurrence: Recurrence | None
    references: dict[str, Score] = field(default_factory=dict)

    @property
    def measure(self) -> Measure:
        return self.crossed.measure

    @property
    def tree(self) -> Score | None:
        return self.score_of(self.crossed.scores[0]) if self.recurrence else None

    @property
    def baseline(self) -> Score:
        return self.score_of(self.crossed.baseline)

    def score_of(self, by_fold: Floats) -> Score:
        return Score(float(by_fold.mean()), *map(float, self.crossed.interval(by_fold)))

    @property
    def method(self) -> str:
        sample = "a sample of " if self.is_sample else "the "
        return f"{self.crossed.folds} of {sample}{Units(self.table).text('training')}"

    @property
    def result(self) -> Result | None:
        """For the headline."""
        if not (own := self.tree):
            return None
        text = self.measure.text
        name, baseline = f"cross-validated {self.measure.name}", text(self.baseline.mean)
        ends = ends_text(self.measure, (own.low, own.high))
        return Result(text(own.mean), name, f"baseline {baseline}", f"By {self.method}.", ends)

    def overrules(self, test: Table | None) -> bool:
        """Whether it says more than the test split: there is none, or that was far from typical."""
        if not (own := self.tree) or test is None:
            return own is not None
        tested = self.measure.score_model(self.fit.model, test)
        much = _MUCH if self.measure.sign > 0 else 2 * _MUCH * own.mean
        return not own.low <= tested <= own.high and abs(tested - own.mean) > much

    @property
    def score_sentence(self) -> str:
        if not (result := self.result):
            return _AS_IT_IS
        sample = f" on a sample of {len(self.table):,} rows" if self.is_sample else ""
        return (
            f"In cross-validation{sample} its {self.measure.name} is {result.value} (95% interval "
            f"{result.interval}), against {self.measure.text(self.baseline.mean)} for guessing."
        )

    @property
    def reference_sentence(self) -> str:
        if not self.references:
            return ""
        sign, guessed = self.measure.sign, self.baseline.mean
        name, best = max(self.references.items(), key=lambda item: sign * item[1].mean)
        noun = "tree" if self.fit.model.is_one_tree else "model"
        score = f"{self.measure.name} {self.measure.text(best.mean)}"
        which = f"the best reference ({references.TITLES[name].lower()}, {score})"
        if not (own := self.tree):
            return f"Compare it with {which}."
        if sign * (own.mean - best.mean) >= 0:
            return f"This {noun} does as well as {which}."
        if min(sign * (end - guessed) for end in (best.low, best.high)) <= 0:
            return f"Not even {which} is clearly better than guessing."
        way = max((own.mean - guessed) / (best.mean - guessed), 0)
        return f"This {noun} gets {formatting.share(way)} of the way from guessing to {which}."

    @property
    def stability_sentence(self) -> str:
        if not (seen := self.recurrence):
            return ""
        n, least, most = len(seen.sizes), min(seen.sizes), max(seen.sizes)
        sizes = (f"{least:,} to " if least < most else "") + size_text(self.fit.options, most)
        sentence = f"Grown again on {n} subsets of the rows, it has {sizes}"
        if split := self.fit.trees[0].node().split:
            own = split.question
            sentence += f", and splits first on {own.column.title} {seen.root[own.feature]} times"
            recurring = len(seen.splits) - len(seen.seldom)
            top = "" if len(seen.splits) == (~self.fit.trees[0].tree.is_leaf).sum() else "top "
            if len(seen.splits) > 1:
                sentence += (
                    f". Of its {top}{len(seen.splits)} splits, {recurring or 'none'} usually "
                )
                sentence += "recur" if recurring > 1 else "recurs"
        return sentence + "."

    def score_table(self) -> Rows:
        scores = {"This model": self.tree} if self.tree else {}
        scores |= {references.TITLES[name]: own for name, own in self.references.items()}
        scores[f"{BASELINE}: {self.crossed.judge.baseline_text}"] = self.baseline
        return [
            ["", f"Average {self.measure.name}", "95% interval"],
            *(
                [name, self.measure.text(own.mean), ends_text(self.measure, (own.low, own.high))]
                for name, own in scores.items()
            ),
        ]

    def column_table(self) -> Rows:
        """The columns that the refits use most."""
        if not (seen := self.recurrence) or not seen.used.any():
            return []
        order = np.lexsort((-seen.root, -seen.used))[: min(_MOST_COLUMNS, (seen.used > 0).sum())]
        n, columns = len(seen.sizes), self.table.schema.features
        return [
            ["Column", "Used in", "At the root in"],
            *(
                [columns[j].title, f"{seen.used[j]} of {n}", f"{seen.root[j]} of {n}"]
                for j in order
            ),
        ]


def assess(
    fit: Fit, train: Table, focus: Focus, seed: int = 0, progress: Progress | None = None
) -> Assessment:
    """On the folds that a comparison has. Raises UserError where the rows fill none."""
    most = int(np.clip(_MOST_CELLS // len(train.values), _FEWEST_SAMPLED, _MOST_ROWS))
    table = train
    if len(train) > most:
        table = Splitter.of(train).split(most / len(train), seed).held.of(train)
    options, seen = fit.options, Recurrence(fit.trees[0], table)
    is_refitted = options.can_grow and not getattr(fit, "edits", ())
    if not is_refitted:  # a single leaf still gives the folds, their measure and the baseline
        usual = default_algorithm(options.regression)
        options = options_for(usual, options.regression, costs=options.costs, max_depth=0)
    field, folds = [Contender(options.title, options)], Folds.usual(table, seed)
    crossed = cross_validate(table, field, folds, progress, (), Focus(focus.label), seen.add)
    leading = crossed.by_measure[0]
    return Assessment(fit, table, table is not train, leading, seen if is_refitted else None)


def with_references(assessed: Assessment, progress: Progress | None = None) -> Assessment:
    crossed, measure, table = assessed.crossed, assessed.measure, assessed.table
    names = list(references.TITLES)
    if len(table.schema.classes) > references.MOST_BOOSTED_CLASSES:
        names.remove("boosting")
    scores = np.empty((len(names), len(crossed.folds)))
    with references.one_thread():
        for fold, (kept, held) in enumerate(crossed.folds.tables(table)):
            step(progress, fold, len(crossed.folds), "Scoring the reference models")
            for k, name in enumerate(names):
                model = references.fit_reference(name, kept, measure.costs)
                scores[k, fold] = measure.score_model(model, held)
    scored = map(assessed.score_of, scores[:, crossed.scored])
    return replace(assessed, references=dict(zip(names, scored, strict=True)))
