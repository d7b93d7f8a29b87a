"""The parts of the report that need the rows: results by class, and the comparison."""

from dataclasses import dataclass, replace
from functools import cached_property

from dtcore.data.guessing import leaks
from dtcore.data.holdout import Dataset
from dtcore.data.read import Reading
from dtcore.data.roles import Rows
from dtcore.edits import EditedFit
from dtcore.errors import UserError
from dtcore.evaluate import tables
from dtcore.evaluate.contenders import Contender, contenders
from dtcore.evaluate.held_out import Comparison, always_holding_out, compare
from dtcore.explain import Section
from dtcore.learn.fitting import Fit
from dtcore.learn.options import Options, default_algorithms, options_for
from dtcore.saving.project import Project

_WIDEST_MATRIX = 20


@dataclass(frozen=True, eq=False)
class Evidence:
    """The rows behind a saved model, the fit that gives it, and what to compare it with.

    With no `rivals` given, they are the usual two.
    """

    reading: Reading
    dataset: Dataset
    fit: Fit
    rivals: tuple[Options, ...] = ()

    @cached_property
    def giveaways(self) -> list[str]:
        """The predictors that all but give the answer."""
        train, schema = self.dataset.train, self.dataset.train.schema
        rows = Rows(self.reading.frame, self.dataset.train_rows, train.counts).sample()
        return leaks.giveaways(rows, schema.sources, schema.target.name, schema.is_regression)


def results_and_comparison(
    project: Project, evidence: Evidence
) -> tuple[list[Section], list[Section]]:
    try:
        found, remarks = _compare(project, evidence)
    except UserError as error:
        return [], [Section("", f"No comparison could be made. {error}")]
    verdict = found.verdict
    text = " ".join([*remarks, verdict.method, *found.cautions])
    comparison = [Section(verdict.sentence, text, _frozen(tables.main_table(found)))]
    if remarks or project.options.regression:
        return [], comparison
    own = found.outcomes[0]
    results = [Section("Each class", table=_frozen(tables.class_table(found, own)))]
    if len(found.test.schema.classes) <= _WIDEST_MATRIX:
        matrix = _frozen(tables.confusion_table(found, own))
        results.insert(0, Section("Confusion matrix of the test rows", table=matrix))
    return results, comparison


def _compare(project: Project, evidence: Evidence) -> tuple[Comparison, list[str]]:
    """The report's own model comes first. If it saw every row, it is grown again on fewer."""
    options, dataset, fit = project.options, evidence.dataset, evidence.fit
    usual = default_algorithms(options.regression)
    rivals = evidence.rivals or [options_for(name, options.regression) for name in usual]
    settings = dict.fromkeys([options, *(replace(rival, costs=options.costs) for rival in rivals)])
    own, *others = contenders(list(settings))
    lineup, remarks, holdout = [replace(own, fitted=fit)], [], always_holding_out(project.holdout)
    if holdout != project.holdout and dataset.test is None:
        lineup, dataset = (
            [own],
            replace(project.question, holdout=holdout).dataset(evidence.reading),
        )
        remarks = ["The model above saw every row, so each contender was grown again on fewer."]
    elif isinstance(fit, EditedFit):
        lineup = [Contender.of_edited(fit), replace(own, fitted=fit.original)]
    train, test, copies = dataset.train, dataset.test, dataset.copies
    return compare(train, test, [*lineup, *others], None, copies, evidence.giveaways), remarks


def _frozen(rows: tables.Rows) -> tuple[tuple[str, ...], ...]:
    return tuple(map(tuple, rows))
