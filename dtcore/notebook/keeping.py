"""Saved work for a model that came from no file, and a table to open it with."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dtcore.data.holdout import Dataset, Holdout
from dtcore.data.options import ColumnOptions, ReadOptions
from dtcore.data.question import Question
from dtcore.data.schema import Column
from dtcore.data.sentence import sentence
from dtcore.data.table import Table, size_of
from dtcore.formatting import free_name
from dtcore.learn.fitting import Fit
from dtcore.learn.options import Options
from dtcore.model.models import Model, TreeModel, asked_features
from dtcore.model.tree import WEIGHT
from dtcore.notebook.given import Given
from dtcore.results.focus import NO_FOCUS, focused
from dtcore.results.headline import headline
from dtcore.results.segment_totals import Tested
from dtcore.saving.project import Project, fingerprint


def project_of(
    model: Model, trees: Sequence[TreeModel], options: Options, ranks: Mapping[str, tuple[int, ...]]
) -> Project:
    """Without rows. Its table is to be read just as the model has its columns."""
    schema, asked = model.schema, asked_features(model, trees)
    named = [*(c for j, c in enumerate(schema.features) if j in asked), schema.target]
    ordered = set() if not options.can_grow else {column.name for column in named}
    columns = (*schema.features, schema.target)
    return Project(
        model,
        tuple(trees),
        options,
        Question(schema.target.name, schema.is_regression, schema.sources, Holdout("none")),
        sentence="",
        edits=(),
        data_name="",
        fingerprint="",
        read_options=ReadOptions(columns=tuple(_as_read(c, c.name in ordered) for c in columns)),
        ranks={name: own for name, own in ranks.items() if name not in ordered},
        formats=tuple(column.format for column in columns),
        n_train=round(model.totals[WEIGHT] if schema.is_regression else model.totals.sum()),
        n_test=0,
        results=(),
        notes=(),
    )


def project_with_rows(fit: Fit, test: Table | None, given: Given) -> Project:
    """Its table is as `table_of` has it."""
    focus = NO_FOCUS.by_rows(fit.model, fit.table)
    fit, train, n_test = focused(fit, focus), fit.table, len(test or ())
    ranks = {} if not fit.options.can_grow else fit.model.schema.ranks
    bare = project_of(fit.model, fit.trees, fit.options, ranks)
    holdout = Holdout("given") if not fit.options.can_grow else Holdout("last", last=n_test)
    weight = weight_name(given, bare.question)
    question = replace(
        bare.question,
        holdout=holdout if test else bare.holdout,
        count=weight if train.counts is not None else None,
        weight=weight if train.weights is not None else None,
    )
    if question.weight and given.amounts is not None and fit.options.can_grow:
        train = replace(train, weights=given.amounts[given.amounts > 0])  # growth scaled them
    if test and (question.count or question.weight):
        ones = np.ones(n_test)
        test = replace(test, counts=ones) if question.count else replace(test, weights=ones)
    dataset = Dataset(train, test, np.arange(len(train)), len(train) + np.arange(n_test), ())
    return replace(
        bare,
        question=question,
        sentence=sentence(question, dataset, ()),
        fingerprint=fingerprint(dataset),
        n_train=round(size_of(train)),
        n_test=n_test,
        results=tuple(headline(fit, test)),
        notes=fit.notes,
        focus=focus,
        tested=Tested.of(fit.model, train, test),
    )


def weight_name(given: Given, question: Question) -> str:
    name = "sample_weight" if given.weights is None else str(given.weights.name)
    return free_name(name, {question.target, *question.predictors}.__contains__)


def table_of(model: Model, frames: Sequence[pd.DataFrame], given: Sequence[Given]) -> pd.DataFrame:
    """The training rows and then the test rows, with their target and any weights."""
    schema, parts = model.schema, []
    question = Question(schema.target.name, schema.is_regression, schema.sources)
    for frame, own in zip(frames, given, strict=True):
        part = frame.reset_index(drop=True)
        part[question.target] = own.target.reset_index(drop=True)
        if given[0].weights is not None:
            part[weight_name(given[0], question)] = 1.0 if own.weights is None else own.weights
        # The shortest text of a 32-bit float reads back as another number.
        parts.append(part.astype({name: float for name in part if part[name].dtype == np.float32}))
    return pd.concat(parts, ignore_index=True)


def _as_read(column: Column, with_order: bool) -> ColumnOptions:
    return ColumnOptions(
        column.name,
        column.format.kind,
        column.levels if with_order else (),
        merge_spellings=None if column.is_numeric else False,
        missing=column.format.missing,
    )
