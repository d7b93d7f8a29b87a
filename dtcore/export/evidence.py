"""The rows behind a report, and its comparison with other algorithms."""

from dataclasses import dataclass, replace
from functools import cached_property

from dtcore.data.guessing import leaks
from dtcore.data.holdout import Dataset
from dtcore.data.read import Reading
from dtcore.data.roles import Rows
from dtcore.edits import EditedFit
from dtcore.engine.run import Progress
from dtcore.errors import UserError
from dtcore.evaluate import tables
from dtcore.evaluate.contenders import Contender, contenders
from dtcore.evaluate.held_out import Comparison, always_holding_out, compare
from dtcore.explain import Section
from dtcore.learn.fitting import Fit
from dtcore.learn.options import Options, default_algorithms, options_for
from dtcore.saving.project import Project


@dataclass(frozen=True, eq=False)
class Evidence:
    """The rows behind a saved model, the fit that gives it, and what to compare it with.

    The `fit` is as learned and edited, without a cut-off. With no `rivals` given, they are
    the usual two.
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


def comparison(project: Project, evidence: Evidence, progress: Progress) -> list[Section]:
    """The verdict by the measure that matters most comes first."""
    try:
        found, remarks = _compare(project, evidence, progress)
    except UserError as error:
        return [Section("", f"No comparison could be made. {error}")]
    table = tuple(map(tuple, tables.main_table(found)))
    return [
        *(Section(verdict.sentence, verdict.method) for _, verdict in found.verdicts),
        Section("", " ".join([*remarks, *found.cautions]), table),
    ]


def _compare(
    project: Project, evidence: Evidence, progress: Progress
) -> tuple[Comparison, list[str]]:
    """The report's own model comes first. If it saw every row, it is grown again on fewer."""
    options, dataset, fit = project.options, evidence.dataset, evidence.fit
    usual = default_algorithms(options.regression)
    rivals = evidence.rivals or project.contenders
    rivals = rivals or tuple(options_for(name, options.regression) for name in usual)
    settings = dict.fromkeys([options, *(replace(rival, costs=options.costs) for rival in rivals)])
    own, *others = contenders(list(settings))
    lineup, remarks, holdout = [replace(own, fitted=fit)], [], always_holding_out(project.holdout)
    if holdout != project.holdout and dataset.test is None:
        lineup, dataset = (
            [own],
            replace(project.question, holdout=holdout).dataset(evidence.reading),
        )
        remarks = ["The model above saw every row, so each contender was grown again on fewer."]
    elif options.is_imported:
        lineup = [Contender.of_imported(fit)]
    elif isinstance(fit, EditedFit):
        lineup = [Contender.of_edited(fit), replace(own, fitted=fit.original)]
    if dataset.n_whole:
        remarks.append("The contenders are compared on a sample of the test rows.")
    if project.model.cut_off:
        remarks.append("The contenders are compared without the cut-off.")
    train, test, copies = dataset.train, dataset.test, dataset.copies
    field, giveaways = [*lineup, *others], evidence.giveaways
    return compare(train, test, field, progress, copies, giveaways, project.focus), remarks
