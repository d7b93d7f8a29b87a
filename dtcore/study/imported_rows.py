"""An imported tree joined by a table. It is not grown again: the rows are sent through it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dtcore.arrays import Ints
from dtcore.data.asking import Asked
from dtcore.data.encoding import UNSEEN, categorical_column, encode_column
from dtcore.data.holdout import Dataset, Holdout
from dtcore.data.notices import Notice
from dtcore.data.read import Reading
from dtcore.data.schema import Column
from dtcore.data.spellings import missing_words
from dtcore.data.table import labelled_table
from dtcore.errors import UserError
from dtcore.formatting import listed
from dtcore.from_sklearn.joining import caution, joined
from dtcore.learn.fitting import Fit
from dtcore.learn.options.imported import ImportedOptions
from dtcore.results.focus import Focus
from dtcore.results.headline import headline
from dtcore.saving.project import Project

_UNUSED = "not an input of the imported tree"


@dataclass(frozen=True, eq=False)
class Rejoined:
    """The `fit` is without any cut-off."""

    project: Project
    dataset: Dataset
    fit: Fit

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(self.fit.trees[0].tree.stats.tobytes()).hexdigest()

    def asked(self, reading: Reading) -> Asked:
        saved, dataset, warning = self.project.question, self.dataset, caution(self.fit)
        weight = saved.weight if dataset.train.weights is not None else None
        holdout = Holdout("given" if dataset.test else "none")
        question = replace(saved, holdout=holdout, weight=weight)
        used = {question.target, *question.predictors}
        left_out = {name: _UNUSED for name in reading.frame if name not in used}
        notices = (Notice(warning, is_warning=True),) if warning else ()
        return Asked(question, dataset, left_out, notices=notices)

    def saved_again(self, fit: Fit, focus: Focus) -> Project:
        """With the class of interest and its cut-off, which is all that can have changed."""
        results = tuple(headline(fit, self.dataset.test, focus=focus))
        saved = replace(self.project, model=fit.model, trees=fit.trees, focus=focus)
        return saved if caution(fit) else replace(saved, results=results, notes=fit.notes)


def reading_for(project: Project, reading: Reading) -> Reading:
    """The reader takes a word such as NA for missing, where the tree may know it as a value."""
    frame = reading.frame.copy(deep=False)
    for form in project.formats:
        if form.kept and form.name in frame:
            cells = reading.cells[form.name]
            frame[form.name] = cells.mask(cells.isin(missing_words(form))).astype("category")
    return replace(reading, frame=frame)


def rejoined(project: Project, frame: pd.DataFrame) -> Rejoined:
    """With the rows that give the tree's own counts as its training rows, or else with all."""
    if project.target not in frame:
        raise UserError(f"The table lacks the target, {project.target}.")
    labelled = np.flatnonzero(frame[project.target].notna())
    for train, test in _likely_rows(project, labelled):
        if not caution((found := _with_rows(project, frame, train, test)).fit):
            return found
    return _with_rows(project, frame, labelled, labelled[:0])


def _likely_rows(project: Project, labelled: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Where they were in the user's table, which may since have closed up the gaps of dropped
    rows. Or else the training rows and then the others.
    """
    assert project.provenance is not None
    train, test = project.provenance.train_rows, project.provenance.test_rows
    if train and np.isin([*train, *test], labelled).all():
        yield np.array(train), np.array(test, np.int64)
    if train and len(train) + len(test) == len(labelled):
        closed_up = labelled[np.argsort(np.argsort([*train, *test]))]
        yield closed_up[: len(train)], closed_up[len(train) :]
    if 0 < project.n_train < len(labelled):
        yield labelled[: project.n_train], labelled[project.n_train :]


def _with_rows(project: Project, frame: pd.DataFrame, train: Ints, test: Ints) -> Rejoined:
    model, provenance, options = project.trees[0], project.provenance, project.options
    assert provenance is not None
    assert isinstance(options, ImportedOptions)
    rows, columns, offers = frame.iloc[train], [], dict(provenance.offers)
    if absent := [name for name in project.features if name not in frame]:
        raise UserError(f"The table lacks columns that the model was grown on: {listed(absent)}.")
    for j, column in enumerate(model.schema.features):
        is_asked = j in model.used_features
        if not column.is_numeric:
            column = column if is_asked else replace(column, levels=(), catch_all=False)
            column = _widened(column, rows[column.name])
        if not is_asked:
            own = offers[column.name]
            offers[column.name] = tuple(offer.for_any(len(column.levels)) for offer in own)
        columns.append(column)
    schema = replace(model.schema, features=tuple(columns))
    table = labelled_table(rows, rows[project.target], schema)
    if not len(table) or table.schema.classes != schema.classes:
        raise UserError(f"The tree predicts other values of {project.target} than the table has.")
    if (weights := rows.get(project.question.weight)) is not None:
        given = pd.to_numeric(weights, errors="coerce").to_numpy(float, na_value=np.nan)
        if np.isfinite(given).all() and given.min() >= 0 < given.max():
            table = replace(table, weights=given)
    held = frame.iloc[test]
    tested = labelled_table(held, held[project.target], schema) if len(test) else None
    model = replace(model, schema=schema, cut_off=None)
    fit = joined(model, options, replace(provenance, offers=offers), table)
    return Rejoined(project, Dataset(table, tested, train, test, ()), fit)


def _widened(column: Column, cells: pd.Series) -> Column:
    """With a level for every value, since training rows may have no unseen ones."""
    new = categorical_column(cells[encode_column(cells, column) == UNSEEN]).levels
    return replace(column, levels=(*column.levels, *sorted(new, key=str.strip)))
