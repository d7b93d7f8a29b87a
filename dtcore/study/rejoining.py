"""Saved work joined by its data again, which gives back the calculations behind the tree."""

import re
from contextlib import suppress
from dataclasses import replace

from dtcore import formatting
from dtcore.data.holdout import Dataset
from dtcore.data.options import NO_HEADER, ReadOptions
from dtcore.data.read import Input, Reading, TableFile
from dtcore.data.reading.files import read_grid
from dtcore.data.table import size_of
from dtcore.errors import UserError
from dtcore.formatting import listed, quoted
from dtcore.from_sklearn.joining import caution
from dtcore.learn.fitting import Fit
from dtcore.model.text import to_text
from dtcore.model.trimming import unlabelled
from dtcore.results.focus import focused
from dtcore.saving.migrations import as_it_was_read
from dtcore.saving.project import Project, fingerprint, present_levels
from dtcore.study import imported_rows
from dtcore.study.work import Problem, Work, pose, read_test, solve

_MOST_CHANGES = 5


def rejoin(project: Project, source: Input | None = None, test: Input | None = None) -> Problem:
    """Saved work's question, asked of a table. With no `source`, that is the one that it holds."""
    source = source or TableFile(project.data_name, (project.table or "").encode())
    reading, options = read_again(project, source)
    if project.provenance:
        return with_imported(project, source, options, reading)
    choices, tested = project.question.choices(reading), None
    if project.holdout.kind == "file":
        if test is None:
            raise UserError("This model was tested on a second file. Give it with --test-file.")
        tested = read_test(test, reading, options, choices)
    return replace(pose(source, options, reading, choices, tested), focus=project.focus)


def with_imported(
    project: Project, source: Input, options: ReadOptions, reading: Reading
) -> Problem:
    reading = imported_rows.reading_for(project, reading)
    found = imported_rows.rejoined(project, reading.frame)
    return Problem(source, options, reading, None, found.asked(reading), found, focus=project.focus)


def regrown(project: Project, problem: Problem) -> Work:
    """The saved model with its rows. Refused if they do not explain it."""
    work = solve(problem, project.options, project.edits)
    if caution(work.fit):
        raise UserError(f"The tree did not learn from the rows of {problem.reading.name}.")
    if not (work.imported or is_same_model(project, work.fit)):
        raise UserError(differences(project, work)[0])
    return work


def read_again(project: Project, source: Input) -> tuple[Reading, ReadOptions]:
    """The training table read as it was then, and how that is done."""
    options, sample = project.read_options, project.holdout.sample
    try:
        reading = source.read(options, sample)
    except UserError:
        if not isinstance(source, TableFile):
            raise
        options = _with_layout(project, source.data, source.companion)
        _check_columns(project, bare := source.read(replace(options, columns=())))
        options = replace(
            options, columns=tuple(c for c in options.columns if c.name in bare.frame)
        )
        reading = source.read(options)
    if options.metadata and not {*project.columns_to_rejoin} <= {*reading.frame}:
        with suppress(UserError):  # an earlier release took the names from one row of a header
            plain = replace(options, metadata=False)
            _check_columns(project, bare := source.read(plain, sample))
            reading, options = bare, plain
    _check_columns(project, reading)
    start = options
    if not project.provenance:
        used = [form for form in project.formats if form.name in project.columns_to_rejoin]
        options = as_it_was_read(used, reading, options)
    for column, ranks in project.ranks.items():
        levels = sorted(present_levels(reading, column))
        if levels and sorted(ranks) == list(range(len(levels))):
            options = options.with_column(column, order=[levels[rank] for rank in ranks])
    return reading if options == start else source.read(options, sample), options


def _with_layout(project: Project, data: bytes, companion: bytes | None) -> ReadOptions:
    """The options with the header row that the saved names show, if it is now guessed otherwise."""
    options, names = project.read_options, [form.name for form in project.formats]
    if options.header_row is not None:
        return options
    if not all(re.fullmatch("column_[0-9]+", name) for name in names):
        found = read_grid(data, options, names, companion).guesses.header_row
        return replace(options, header_row=found or None)
    headless = replace(options, header_row=NO_HEADER)
    n_rows = len(read_grid(data, headless, (), companion).lines)
    return headless if 0 <= n_rows - project.n_train - project.n_test <= 1 else options


def _check_columns(project: Project, reading: Reading) -> None:
    if absent := [name for name in project.columns_to_rejoin if name not in reading.frame]:
        raise UserError(
            f"{reading.name} lacks columns that the model was grown on: {listed(absent)}."
        )


def is_same_data(project: Project, dataset: Dataset) -> bool:
    return fingerprint(dataset) == project.fingerprint


def is_same_model(project: Project, fit: Fit) -> bool:
    """As printed, since the last digits of a count may differ from one computer to another."""
    return to_text(unlabelled(focused(fit, project.focus).model)) == to_text(
        unlabelled(project.model)
    )


def differences(project: Project, work: Work) -> list[str]:
    """How the work made again differs from the saved work. Nothing, if all is as it was."""
    if work.imported:
        return []
    reading, dataset, same_model = work.reading, work.dataset, is_same_model(project, work.fit)
    if is_same_data(project, dataset) or (same_model and not project.fingerprint):
        return [] if same_model else ["The data is the same, but this release grows another tree."]
    tree = "the same tree" if same_model else "another tree"
    differs = f"The data differs from {project.data_name} as it was saved, and it gives {tree}."
    return [" ".join([differs, *table_changes(project, reading, dataset)])]


def table_changes(project: Project, reading: Reading, dataset: Dataset) -> list[str]:
    """What can be told without the saved rows: how many there were, and the values they had."""
    before = project.n_train + project.n_test
    now = sum(round(size_of(table)) for table in (dataset.train, dataset.scored) if table)
    changes = []
    if now != before and not dataset.n_whole:
        changes.append(f"It has {formatting.plural(now, 'row')}, where it had {before:,}.")
    skipped = [row for row in reading.skipped if row.can_keep] if now < before else []
    for why in dict.fromkeys(row.why for row in skipped):
        lines = listed([str(row.line) for row in skipped if row.why == why], 8)
        plural = "s" if "," in lines else ""
        changes.append(f"Skipped as {why}: {reading.line_word}{plural} {lines}.")
    if gone := [name for name in project.features if name not in reading.frame]:
        changes.append(f"It has no column {listed(gone)}.")
    now_read = {form.name: form for form in reading.formats}
    for then in (
        f for f in project.formats if f.name in {*project.columns_to_rejoin} & {*now_read}
    ):
        if (found := now_read[then.name]).kind != then.kind:
            changes.append(f"{then.name} is now read as {found.kind}, and was {then.kind}.")
        elif found.latest_year != then.latest_year:
            changes.append(
                f"{then.name} has years up to {found.latest_year}, not {then.latest_year}."
            )
    schema = project.model.schema
    for column in (schema.target, *schema.features):
        values = reading.frame.get(column.name)
        if values is not None and values.dtype == "category":
            known = set(values.cat.categories)
            if gone := [quoted(level) for level in column.levels if level not in known]:
                changes.append(f"{column.name} no longer has {listed(gone)}.")
    return changes[:_MOST_CHANGES] or [
        "Its sample has other rows."
        if dataset.n_whole
        else "It has as many rows, so some cells have other values."
    ]
