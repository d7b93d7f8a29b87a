"""`dtcore.explore`: any fitted tree, with the rows at hand, as a view for a notebook."""

from dataclasses import replace
from os import PathLike
from typing import Any

from dtcore.errors import UserError
from dtcore.estimators import TreeEstimator
from dtcore.from_sklearn.pipelines import Member, Parts
from dtcore.model.models import Model
from dtcore.notebook import own, scikit_learn
from dtcore.notebook.exploration import Exploration
from dtcore.notebook.given import Given
from dtcore.saving.project import Project, load_file


def explore(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    X_test: Any = None,
    y_test: Any = None,
    sample_weight: Any = None,
    tree: Member = None,
    all_values: bool = False,
) -> Exploration:
    """A view of a fitted tree, which a notebook shows and `.save("tree.html")` writes.

    Parameters
    ----------
    model
        A fitted tree of dtcore or scikit-learn, a Pipeline or search that ends in one, an
        estimator's `model_`, or the path of saved work.
    X, y, sample_weight
        As they were given to `fit`. They add why each split won. For saved work, X may be its
        whole table or that table's path.
    X_test, y_test
        Rows that the tree never saw, to count beside the training rows.
    tree
        Which tree of a scikit-learn ensemble: its number, or for gradient boosting with several
        classes (stage, class).
    all_values
        Also show the values of many-valued text columns that the tree does not ask about.
    """
    train, test = Given.of(X, y, "", sample_weight), Given.of(X_test, y_test, "_test")
    model = load_file(model) if isinstance(model, str | PathLike) else model
    found = _exploration(model, train, test, tree)
    return replace(found, view=replace(found.view, all_values=all_values))


def _exploration(model: Any, train: Given | None, test: Given | None, tree: Member) -> Exploration:
    parts = None if isinstance(model, Model | Project) else Parts.of(model, tree)
    if parts and not isinstance(parts.last, TreeEstimator):
        return scikit_learn.of_scikit_learn(parts, train, test)
    if tree is not None:
        raise UserError("`tree` is for scikit-learn's ensembles. This view has all of its trees.")
    if parts:
        return own.of_estimator(parts, train, test)
    if isinstance(model, Project):
        return own.of_project(model, train, test)
    return own.of_model(model, train, test)
