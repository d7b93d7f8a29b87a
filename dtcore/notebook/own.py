"""Exploring our own estimators, models and saved work. Their reasons come from growing again."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from dtcore.arrays import Floats
from dtcore.data.encoding import encode, level_text
from dtcore.data.frames import frame_of
from dtcore.data.holdout import Holdout, divide
from dtcore.data.read import TableFile
from dtcore.data.schema import Schema
from dtcore.data.table import Table, labelled_table
from dtcore.errors import UserError
from dtcore.estimators import TreeEstimator, training_rows
from dtcore.from_sklearn.inputs import output_names
from dtcore.from_sklearn.joining import caution
from dtcore.from_sklearn.pipelines import Parts
from dtcore.learn.fitting import Fit, fit
from dtcore.model.models import Model
from dtcore.model.text import to_text
from dtcore.model.trimming import with_schema
from dtcore.notebook import keeping
from dtcore.notebook.exploration import Exploration
from dtcore.notebook.given import Given
from dtcore.results.focus import focused
from dtcore.saving.project import Project
from dtcore.study import imported_rows, rejoining
from dtcore.study.work import edit_again
from dtcore.viewer.view import View

_OTHER_ROWS = (
    "These rows grow another tree, so they are not those that this one learned from, and cannot "
    "tell why a split won."
)
_NO_SETTINGS = "For the reasons, give the estimator or the saved work, which know the settings."
_AS_TEST = " They are counted under Test."


def of_estimator(parts: Parts, train: Given | None, test: Given | None) -> Exploration:
    """After a Pipeline's steps, its columns are their outputs."""
    estimator: TreeEstimator = parts.last
    model, trees, options = estimator.model_, estimator.trees_, estimator.options_
    given = [own for own in (train, test) if own]
    if has_steps := bool(parts.steps or parts.before):
        batches = [parts.batch(own.X, own.label) for own in given[:1]]
        schema = _named(model.schema, output_names(parts.traces(batches), parts.names(batches)))
        model, trees = with_schema(model, schema), tuple(with_schema(t, schema) for t in trees)
    names = [column.name for column in estimator.model_.schema.features]
    renamed = dict(zip(names, model.schema.sources, strict=True))

    def framed(X: Any) -> pd.DataFrame:
        frame = estimator.aligned(parts.batch(X).transformed if has_steps else X)
        known = [name for name in names if name in frame]
        return frame[known].rename(columns=renamed)

    frames, grown = [framed(own.X) for own in given], None
    if train:
        target = train.target.rename(model.schema.target.name)
        with suppress(UserError):
            meaning = estimator.get_params()["weights"]
            table = training_rows(frames[0], target, train.amounts, options.regression, meaning)
            grown = fit(table, options, n_jobs=estimator.n_jobs, keep_contests=True)
        is_same = grown and grown.table.schema.sources == model.schema.sources
        grown = grown if grown and is_same and to_text(grown.model) == to_text(model) else None
    shown = grown.model if grown else model
    tested = _tested(shown, frames[-1], given[-1]) if test or (train and not grown) else None
    note = (_OTHER_ROWS + (_AS_TEST if not test else "")) if train and not grown else ""

    def project() -> Project:
        if grown and train:
            return keeping.project_with_rows(grown, tested, train)
        ranks = {renamed[name]: own for name, own in estimator._ranks.items()}
        return keeping.project_of(model, trees, options, ranks)

    return Exploration(
        View(grown or model, tested, trees=trees, note=note),
        lambda X: encode(framed(X), shown.schema, shown.used_features),
        None if options.regression else _labels(estimator.classes_, shown.schema),
        project,
        (lambda: keeping.table_of(model, frames, given)) if grown else None,
    )


def of_model(model: Model, train: Given | None, test: Given | None) -> Exploration:
    given = test or train
    tested = _tested(model, _by_name(given.X, model.schema), given) if given else None
    note = _NO_SETTINGS + (" The rows are counted under Test." if not test else "") if train else ""
    return _of_view(View(model, tested, note=note), model)


def of_project(project: Project, train: Given | None, test: Given | None) -> Exploration:
    """X is its whole table, as a file or a frame, or only its training rows."""
    model, grown, tested, note = project.model, None, None, ""
    if train is None and project.table is not None:
        reading, _ = rejoining.read_again(
            project, TableFile(project.data_name, project.table.encode())
        )
        train = Given(reading.frame, None, "X")
    if train:
        frame = _whole_table(project, train)
        if project.provenance:
            found = imported_rows.rejoined(project, frame)
            grown, tested = focused(found.fit, project.focus), found.dataset.test
            note = " ".join(filter(None, [caution(grown), *project.provenance.notes]))
        else:
            grown, tested = _grown_again(project, frame)
        if grown is None:
            known = frame[frame[project.target].notna()]
            tested = _tested(model, known, replace(train, y=known[project.target]))
            note = _OTHER_ROWS + (_AS_TEST if not test else "")
    model = grown.model if grown else model
    if test:
        tested = _tested(model, _by_name(test.X, model.schema), test)
    view = View(grown or model, tested, trees=project.trees, note=note)
    return replace(_of_view(view, model), project=lambda: project)


def _labels(classes: np.ndarray, schema: Schema) -> np.ndarray:
    places = {level_text(label): place for place, label in enumerate(classes)}
    return classes[[places[name] for name in schema.classes]]


def _of_view(view: View, model: Model) -> Exploration:
    schema = model.schema

    def encoded(X: Any) -> Floats:
        return encode(_by_name(X, schema), schema, model.used_features)

    return Exploration(view, encoded, None if schema.is_regression else np.array(schema.classes))


def _whole_table(project: Project, given: Given) -> pd.DataFrame:
    if isinstance(given.X, str | PathLike):
        reading, _ = rejoining.read_again(project, TableFile.at(given.X))
        return (
            imported_rows.reading_for(project, reading) if project.provenance else reading
        ).frame
    frame, question = _by_name(given.X, project.model.schema), project.question
    frame = frame.reset_index(drop=True)
    if given.y is not None or project.target not in frame:
        frame[project.target] = given.target.reset_index(drop=True)
    if given.weights is not None and (role := question.count or question.weight):
        frame[role] = given.weights
    amounts = [name for name in (question.count, question.weight) if name in frame]
    return frame.astype({name: float for name in amounts if frame[name].dtype.kind in "iu"})


def _grown_again(project: Project, frame: pd.DataFrame) -> tuple[Fit | None, Table | None]:
    question = project.question
    for holdout in dict.fromkeys([question.holdout, Holdout("none")]):
        with suppress(UserError, KeyError):
            rows = divide(frame, question.target, holdout, question.regression, None, question)
            dataset = rows.dataset(question.predictors, project.formats, question.derived)
            learned = fit(dataset.train, project.options, keep_contests=True)
            edited, _ = edit_again(learned, project.edits)
            if rejoining.is_same_model(project, edited):
                return focused(edited, project.focus), dataset.test
    return None, None


def _by_name(X: Any, schema: Schema) -> pd.DataFrame:
    """Columns without names are taken in order."""
    frame, names = frame_of(X), schema.sources
    if isinstance(frame.columns, pd.RangeIndex) and frame.shape[1] == len(names):
        return frame.set_axis(names, axis=1)
    return frame.rename(columns=str)


def _tested(model: Model, frame: pd.DataFrame, given: Given) -> Table:
    return labelled_table(frame, given.target, model.schema, model.used_features)


def _named(schema: Schema, names: list[str]) -> Schema:
    columns = zip(schema.features, names, strict=True)
    named = (replace(c, name=name, format=replace(c.format, name=name)) for c, name in columns)
    return replace(schema, features=tuple(named))
