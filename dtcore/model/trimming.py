"""A model without the values that it does not need, since it may be pickled or handed on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from dtcore.arrays import Bools, Ints, offsets_of, owners_of
from dtcore.data.encoding import UNSEEN, encode_column
from dtcore.data.schema import Column, Kind, Schema
from dtcore.kernels.splits import NO_BRANCH, Splits
from dtcore.model.ensemble import Ensemble
from dtcore.model.models import Model, TreeModel, asked_features
from dtcore.model.ruleset import RuleSet
from dtcore.model.split import Condition

AnyModel = TypeVar("AnyModel", bound=Model)
Kept = dict[int, Ints]
"""By feature, the levels that stay, in their new order."""
_FEW_VALUES = 20


def is_many_valued(column: Column, n_rows: float) -> bool:
    """Such as names, addresses or remarks, whose values may tell of single people."""
    return len(column.levels) > min(_FEW_VALUES, max(n_rows / 2, 3))


def trimmed(model: Model, trees: Sequence[TreeModel]) -> tuple[Model, tuple[TreeModel, ...]]:
    """A column that nothing asks about loses its values, and a many-valued one those that no
    question names. They become unseen values, which get the same answers.
    """
    asked, columns, kept = asked_features(model, trees), list(model.schema.features), {}
    rules = model.rules if isinstance(model, RuleSet) else ()
    for j, column in enumerate(columns):
        if j not in asked:
            columns[j] = replace(column, levels=())
        elif column.kind is Kind.NOMINAL and len(column.levels) > _FEW_VALUES:
            is_named = np.zeros(len(column.levels), bool)
            for tree in trees:
                splits = tree.tree.splits
                is_own = splits.column[owners_of(splits.first_key)] == j
                is_named[splits.keys[is_own].astype(int)] = True
            for condition in (c for rule in rules for c in rule.conditions if c.feature == j):
                is_named[list(condition.levels or ())] = True
            kept[j] = _with_lookalikes(column, is_named)
            columns[j] = _with_levels(column, kept[j])
    schema = replace(model.schema, features=tuple(columns))
    drawn = tuple(with_schema(tree, schema, kept) for tree in trees)
    return drawn[0] if model is trees[0] else with_schema(model, schema, kept), drawn


def with_others_merged(model: TreeModel) -> tuple[TreeModel, Kept]:
    """For an imported tree, whose questions list every value that its encoder knew.

    In a many-valued column, those that it never tells from an unknown value become the catch-all.
    Where the encoder refused unknown values, the most values that go alike do.
    """
    columns, kept = list(model.schema.features), {}
    for j in model.used_features:
        column = columns[j]
        if not is_many_valued(column, model.weights[0]):
            continue
        ways = _ways(model.tree.splits, j, len(column.levels))
        is_other = ways == (ways[-1] if column.catch_all else np.bincount(ways).argmax())
        if is_other.sum() > 1:
            named, last = _with_lookalikes(column, ~is_other), np.flatnonzero(is_other)[-1]
            named = named[named != last]
            kept[j] = np.append(named, last)
            columns[j] = _with_levels(column, named).with_catch_all()
    return with_schema(model, replace(model.schema, features=tuple(columns)), kept), kept


def with_schema(model: AnyModel, schema: Schema, kept: Kept | None = None) -> AnyModel:
    """The same model with other columns, of which those in `kept` have fewer levels."""
    places = {j: pd.Index(levels) for j, levels in (kept or {}).items()}

    def condition(old: Condition) -> Condition:
        new = replace(old, column=schema.features[old.feature])
        if old.feature not in places or not old.levels:
            return new
        found = places[old.feature].get_indexer(list(old.levels))
        return replace(new, levels=frozenset(found.tolist()))

    changes: dict[str, object] = {"schema": schema}
    if isinstance(model, Ensemble):
        changes["members"] = tuple(with_schema(tree, schema, kept) for tree in model.trees)
    elif isinstance(model, RuleSet):
        changes["rules"] = tuple(
            replace(rule, conditions=tuple(map(condition, rule.conditions))) for rule in model.rules
        )
    elif isinstance(model, TreeModel) and places:
        changes["tree"] = replace(model.tree, splits=_renumbered(model.tree.splits, places))
    return replace(model, **changes)  # type: ignore[type-var]


def _renumbered(splits: Splits, places: dict[int, pd.Index]) -> Splits:
    keys, questions = splits.keys.copy(), owners_of(splits.first_key)
    stays = np.ones(len(keys), bool)
    for j, levels in places.items():
        own = splits.column[questions] == j
        keys[own] = levels.get_indexer(keys[own].astype(np.int64))
        stays[own] = keys[own] >= 0
    order = np.flatnonzero(stays)
    order = order[np.lexsort((keys[order], questions[order]))]
    first_key = offsets_of(np.bincount(questions[order], minlength=len(splits.column)))
    return splits._replace(first_key=first_key, keys=keys[order], branches=splits.branches[order])


def _ways(splits: Splits, feature: int, n_levels: int) -> Ints:
    """For each level a number, which is the same for those that every question sends alike."""
    ways = np.zeros(n_levels, np.int64)
    for question in np.flatnonzero(splits.column == feature):
        own = slice(*splits.first_key[question : question + 2])
        branches = np.full(n_levels, NO_BRANCH)
        branches[splits.keys[own].astype(np.int64)] = splits.branches[own]
        ways = pd.factorize(ways * (branches.max() + 2) + branches + 1)[0]
    return ways


def _with_lookalikes(column: Column, is_named: Bools) -> Ints:
    """A level also stays if it would otherwise be taken for a named one, or for a missing value."""
    shorter = replace(_with_levels(column, np.flatnonzero(is_named)), catch_all=False)
    return np.flatnonzero(encode_column(pd.Series(column.levels), shorter) != UNSEEN)


def _with_levels(column: Column, levels: Ints) -> Column:
    return replace(column, levels=tuple(column.levels[level] for level in levels))


def unlabelled(model: AnyModel) -> AnyModel:
    """In the file's own names, as scoring and code have it."""
    schema = model.schema
    if not any(c.format.label or c.format.value_labels for c in (*schema.features, schema.target)):
        return model
    features = tuple(column.unlabelled for column in schema.features)
    return with_schema(model, Schema(features, schema.target.unlabelled))
