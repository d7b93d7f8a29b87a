"""Saved work joined by its data again, which gives back the calculations behind the tree."""

from collections.abc import Sequence
from dataclasses import replace

from dtcore.data.holdout import Dataset
from dtcore.data.options import ReadOptions
from dtcore.data.read import Reading, read_bytes
from dtcore.edits import Edit, apply
from dtcore.engine.run import Progress
from dtcore.errors import UserError
from dtcore.formatting import listed
from dtcore.learn.fitting import Fit
from dtcore.model.text import to_text
from dtcore.saving.project import Project, fingerprint, present_levels


def read_again(
    project: Project, data: bytes, name: str, companion: bytes | None = None
) -> tuple[Reading, ReadOptions]:
    """The training file read as it was then, with the same columns in use, and how that is done."""
    options = project.read_options
    try:
        reading = read_bytes(data, name, options, companion)
    except UserError:
        _check_columns(project, read_bytes(data, name, replace(options, columns=()), companion))
        raise
    _check_columns(project, reading)
    for column, ranks in project.ranks.items():
        levels = sorted(present_levels(reading, column))
        if levels and sorted(ranks) == list(range(len(levels))):
            options = options.with_column(column, order=[levels[rank] for rank in ranks])
    features = set(project.features)
    for info in reading.columns:
        if info.name != project.target and info.used != (info.name in features):
            options = options.with_column(info.name, use=not info.used)
    if options != project.read_options:
        reading = read_bytes(data, name, options, companion)
    return reading, options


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
    return to_text(fit.model) == to_text(project.model)


def differences(project: Project, dataset: Dataset, fit: Fit) -> list[str]:
    """How the work made again differs from the saved work. Nothing, if all is as it was."""
    same_model = is_same_model(project, fit)
    if is_same_data(project, dataset):
        return [] if same_model else ["The data is the same, but this release grows another tree."]
    tree = "the same tree" if same_model else "another tree"
    return [f"The data differs from {project.data_name} as it was saved, and it gives {tree}."]
