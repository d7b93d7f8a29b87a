"""Saved work joined by its data again, which gives back the calculations behind the tree."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from dtcore import formatting
from dtcore.data.holdout import Dataset
from dtcore.data.options import NO_HEADER, ReadOptions
from dtcore.data.read import Reading, read_bytes
from dtcore.data.reading.files import read_grid
from dtcore.data.weighing import size_of
from dtcore.edits import Edit, apply
from dtcore.engine.run import Progress
from dtcore.errors import UserError
from dtcore.evaluate.focusing import focused
from dtcore.formatting import listed, quoted
from dtcore.learn.fitting import Fit
from dtcore.model.text import to_text
from dtcore.saving.project import Project, fingerprint, present_levels

_MOST_CHANGES = 5


def read_again(
    project: Project, data: bytes, name: str, companion: bytes | None = None
) -> tuple[Reading, ReadOptions]:
    """The training file read as it was then, with the same columns in use, and how that is done."""
    start = project.read_options
    try:
        reading = read_bytes(data, name, start, companion)
    except UserError:
        start = _with_layout(project, data, companion)
        _check_columns(project, read_bytes(data, name, replace(start, columns=()), companion))
        reading = read_bytes(data, name, start, companion)
    return as_used(
        project, reading, start, lambda chosen: read_bytes(data, name, chosen, companion)
    )


def as_used(
    project: Project, reading: Reading, start: ReadOptions, read: Callable[[ReadOptions], Reading]
) -> tuple[Reading, ReadOptions]:
    """From the `reading` that `start` gave, that with the saved work's columns and orders."""
    _check_columns(project, reading)
    options = start
    for column, ranks in project.ranks.items():
        levels = sorted(present_levels(reading, column))
        if levels and sorted(ranks) == list(range(len(levels))):
            options = options.with_column(column, order=[levels[rank] for rank in ranks])
    features = set(project.features)
    for info in reading.columns:
        if info.name != project.target and info.used != (info.name in features):
            options = options.with_column(info.name, use=not info.used)
    return reading if options == start else read(options), options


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
    if absent := [c for c in (*project.features, project.target) if c not in reading.frame]:
        raise UserError(
            f"{reading.name} lacks columns that the model was grown on: {listed(absent)}."
        )


def split_again(project: Project, reading: Reading, test: Reading | None = None) -> Dataset:
    return project.question.dataset(reading, test)


def edit_again(
    learned: Fit, edits: Sequence[Edit], progress: Progress | None = None
) -> tuple[Fit, str]:
    """The fit after the saved edits, as far as they fit, and why the rest do not."""
    fit = learned
    for number, edit in enumerate(edits, 1):
        try:
            fit = apply(fit, edit, progress)
        except UserError:
            return fit, f"Edit {number} ({edit}) does not fit, so the edits stop before it."
    return fit, ""


def is_same_data(project: Project, dataset: Dataset) -> bool:
    return fingerprint(dataset) == project.fingerprint


def is_same_model(project: Project, fit: Fit) -> bool:
    """As printed, since the last digits of a count may differ from one computer to another."""
    return to_text(focused(fit, project.focus).model) == to_text(project.model)


def differences(project: Project, reading: Reading, dataset: Dataset, fit: Fit) -> list[str]:
    """How the work made again differs from the saved work. Nothing, if all is as it was."""
    same_model = is_same_model(project, fit)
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
        changes.append(f"It has {formatting.counted(now, 'row')}, where it had {before:,}.")
    skipped = [row for row in reading.skipped if row.can_keep] if now < before else []
    for why in dict.fromkeys(row.why for row in skipped):
        lines = listed([str(row.line) for row in skipped if row.why == why], 8)
        plural = "s" * ("," in lines)
        changes.append(f"Skipped as {why}: {reading.line_word}{plural} {lines}.")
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
