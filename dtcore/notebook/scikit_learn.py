"""Exploring a tree of scikit-learn."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from dtcore.arrays import Floats
from dtcore.data.schema import Schema
from dtcore.data.table import Table, labelled_table
from dtcore.errors import UserError
from dtcore.formatting import listed
from dtcore.from_sklearn.adopting import Adopted, adopt
from dtcore.from_sklearn.joining import Importer, Likeness, caution, joined
from dtcore.from_sklearn.pipelines import Parts
from dtcore.learn.fitting import Fit
from dtcore.model.trimming import with_others_merged
from dtcore.notebook import keeping
from dtcore.notebook.exploration import Exploration
from dtcore.notebook.given import Given, places
from dtcore.saving.project import Project
from dtcore.viewer.view import View


def of_scikit_learn(parts: Parts, train: Given | None, test: Given | None) -> Exploration:
    given = [own for own in (train, test) if own]
    parts.tree  # noqa: B018 (it refuses what is no tree, before the rows are looked at)
    batches = [parts.batch(own.X, own.label) for own in given]
    if parts.learns_residuals:
        given = [
            own if own.y is None else replace(own, y=parts.residuals(batch, own.y))
            for own, batch in zip(given, batches, strict=True)
        ]
        train, test = train and given[0], test and given[-1]
    adopted = adopt(parts, batches, given[0].y if given else None)
    model, fit, notes = adopted.model, None, list(adopted.provenance.notes)
    tested = _table(model.schema, adopted.values[-1], test) if test else None
    if train and train.y is not None:
        table = _table(model.schema, adopted.values[0], train)
        if strangers := table.schema.classes[len(model.schema.classes) :]:
            raise _other_classes("y", strangers, model.schema.classes)
        fit = joined(model, adopted.options, adopted.provenance, table)
        assert isinstance(fit.learner, Importer)
        notes.insert(0, caution(fit))
        if fit.learner.likeness is Likeness.OTHER_TARGET:
            notes[0] += " For those, give the whole model and tree=0, 1 and so on."
            fit = tested = None
    if _has_borrowed_names(adopted) and (fit is None or caution(fit)):
        # Only the tree's own counts can show that each name went to the right number.
        numbers = tuple(map(str, parts.tree.classes_))
        raise _other_classes(f"y{given[0].label[1:]}", model.schema.classes, numbers)

    def rows() -> pd.DataFrame:
        return keeping.table_of(model, list(map(adopted.frame, batches)), given)

    return Exploration(
        View(fit or model, tested, note=" ".join(filter(None, notes))),
        adopted.encode,
        adopted.labels,
        lambda: _project(adopted, fit, tested, train, test),
        rows if fit else None,
    )


def _has_borrowed_names(adopted: Adopted) -> bool:
    """Whether the user numbered the classes for the tree, and y has their names."""
    if adopted.labels is None or adopted.parts.member is not None:
        return False
    own = adopted.parts.tree.classes_
    return own.dtype.kind in "iu" and bool((adopted.labels != own).any())


def _other_classes(label: str, given: Sequence[str], own: Sequence[str]) -> UserError:
    return UserError(
        f"{label} has {listed(given)}, and the tree's classes are {listed(own, 8)}. "
        "Give the y that it was fitted on."
    )


def _table(schema: Schema, values: Floats, given: Given) -> Table:
    answers = labelled_table(pd.DataFrame(), given.target, replace(schema, features=()))
    schema = replace(schema, target=answers.schema.target)
    return Table(schema, values, answers.target, weights=given.amounts)


def _project(
    adopted: Adopted, fit: Fit | None, tested: Table | None, train: Given | None, test: Given | None
) -> Project:
    """Rows that are not the tree's own leave no mark on it."""
    model, provenance = adopted.model, adopted.provenance
    if fit is None or train is None or caution(fit):
        bare = keeping.project_of(model, [model], adopted.options, {})
        project = replace(bare, n_train=provenance.n_rows, notes=provenance.notes)
        provenance = provenance.without_values(model, None)
    else:
        train_rows, test_rows = places(train, test)
        project = keeping.project_with_rows(fit, tested, train)
        provenance = provenance.without_values(model, fit.table)
        provenance = replace(provenance, train_rows=train_rows, test_rows=test_rows)
    merged, kept = with_others_merged(project.trees[0])
    provenance = provenance.of_levels({merged.schema.features[j].name: kept[j] for j in kept})
    return replace(project, model=merged, trees=(merged,), provenance=provenance)
