"""The parts of the report that need the rows: results by class, and the comparison."""

from dataclasses import dataclass, replace

from dtcore.data.holdout import Dataset
from dtcore.data.read import Reading
from dtcore.edits import EditedFit
from dtcore.errors import UserError
from dtcore.evaluate import tables
from dtcore.evaluate.contenders import Contender, contenders
from dtcore.evaluate.held_out import Comparison, always_holding_out, compare
from dtcore.explain import Section
from dtcore.learn.fitting import Fit
from dtcore.learn.options import Options, default_algorithms, options_for
from dtcore.saving.project import Project
from dtcore.saving.reopening import split_again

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


def results_and_comparison(
    project: Project, evidence: Evidence
) -> tuple[list[Section], list[Section]]:
    try:
        found, remarks = _compare(project, evidence)
    except UserError as error:
        return [], [Section("", f"No comparison could be made. {error}")]
    verdict = found.verdict
    text = " ".join([*remarks, verdict.method.removesuffix(".") + ".", *found.cautions])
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
    if dataset.test is None:
        holdout = always_holding_out(project.holdout)
        dataset = split_again(replace(project, holdout=holdout), evidence.reading)
        remark = "The model above saw every row, so each contender was grown again on fewer."
        return compare(dataset.train, dataset.test, [own, *others]), [remark]
    lineup = [replace(own, fitted=fit)]
    if isinstance(fit, EditedFit):
        lineup = [Contender.of_edited(fit), replace(own, fitted=fit.original)]
    return compare(dataset.train, dataset.test, [*lineup, *others]), []


def _frozen(rows: tables.Rows) -> tuple[tuple[str, ...], ...]:
    return tuple(map(tuple, rows))
