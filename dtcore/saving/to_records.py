"""From a model to the records of a saved file."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dtcore.data.schema import Column
from dtcore.kernels.splits import Splits
from dtcore.model.ensemble import Ensemble
from dtcore.model.models import Model, TreeModel, asked_features
from dtcore.model.ruleset import Rule, RuleSet
from dtcore.model.split import Condition
from dtcore.model.tree import HISTORY
from dtcore.results.segment_totals import Tested
from dtcore.saving import records

_NO_HISTORY = records.HistoryRecord()
_MOST_LISTED_COUNTS = 12


def encode(model: Model, trees: Sequence[TreeModel]) -> records.ModelRecord:
    schema = model.schema
    features = _features(model, trees)
    target = records.ColumnRecord(schema.target.name, schema.target.kind, schema.classes)
    counts = model.segment_counts if isinstance(model, Ensemble | RuleSet) else None
    return records.ModelRecord(
        records.SchemaRecord(features, target),
        [
            records.TreeRecord(
                list(_nodes(tree)), None if tree.costs is None else tree.costs.tolist()
            )
            for tree in trees
        ],
        _rule_set(model) if isinstance(model, RuleSet) else None,
        records.CutOffRecord(*model.cut_off) if model.cut_off else None,
        None if counts is None else list(map(_counts, counts.tolist())),
    )


def encode_tested(tested: Tested) -> records.TestedRecord:
    totals = list(map(_counts, tested.totals.tolist()))
    return records.TestedRecord(totals, tested.n_rows, tested.weighting, tested.grouping)


def _features(model: Model, trees: Sequence[TreeModel]) -> list[records.ColumnRecord]:
    """Without the values of a column that no question asks about, be they levels or answers."""
    asked, features = asked_features(model, trees), model.schema.features
    named = asked.union(*(tree.tree.history["removed_column"].tolist() for tree in trees))
    sources = {features[j].source for j in named if j >= 0}
    kept: dict[str, records.ColumnRecord] = {}
    for j, c in enumerate(features):
        if c.part is None and j in asked:
            shown = tuple(sorted(c.shown.items()))
            kept[c.name] = records.ColumnRecord(
                c.name,
                c.kind,
                c.levels,
                catch_all=c.catch_all,
                shown=shown,
                is_whole=c.is_whole,
                is_binary=c.is_binary,
            )
        elif c.part is None:
            kept[c.name] = records.ColumnRecord(c.name, c.kind)
        elif j in named or c.part != "answer":
            kept[c.name] = records.ColumnRecord(
                c.name, c.kind, c.levels, c.source, c.part, c.answer, is_whole=c.is_whole
            )
        elif c.source not in sources:
            kept[c.source] = records.ColumnRecord(c.source, c.kind)
    return list(kept.values())


def _nodes(model: TreeModel) -> Iterator[records.NodeRecord]:
    tree, features = model.tree, model.schema.features
    questions = list(_questions(tree.splits, features))
    shares = tree.share.tolist()
    columns = (
        tree.stats.tolist(),
        pairwise(tree.splits.first_question.tolist()),
        pairwise(tree.first_child.tolist()),
        tree.history[list(HISTORY.names or ())[2:]].tolist(),
    )
    for index, (stats, (start, stop), (first, end), past) in enumerate(zip(*columns, strict=True)):
        node = records.NodeRecord(index, history=_history(past, features))
        if model.schema.is_regression:
            node.rows, node.mean = _short(stats[0]), stats[1]
            node.squared_error = None if math.isnan(stats[2]) else max(stats[2], 0)
            node.usual = None if model.ranges is None else tuple(model.ranges[index].tolist())
        else:
            node.counts = _counts(stats)
        if start < stop:
            node.split, node.surrogates = questions[start], tuple(questions[start + 1 : stop])
            node.children = tuple(range(first, end))
            if any(shares[first:end]):
                node.shares = tuple(map(_short, shares[first:end]))
        yield node


def _questions(splits: Splits, features: Sequence[Column]) -> Iterator[records.QuestionRecord]:
    all_keys, all_branches = splits.keys.tolist(), splits.branches.tolist()
    columns = (splits.column, splits.missing_branch, splits.agreement)
    spans = pairwise(splits.first_key.tolist())
    for feature, missing, agreement, (start, stop) in zip(
        *(column.tolist() for column in columns), spans, strict=True
    ):
        column, keys, branches = features[feature], all_keys[start:stop], all_branches[start:stop]
        question = records.QuestionRecord(column.name, missing=None if missing < 0 else missing)
        if agreement != 1:
            question.agreement = agreement
        if column.is_numeric:
            question.cuts = keys[:-1]
            if branches != list(range(len(branches))):
                question.branches = [None if branch < 0 else branch for branch in branches]
        else:
            question.levels = [[] for _ in range(max(branches) + 1)]
            for key, branch in zip(keys, branches, strict=True):
                if branch >= 0:
                    question.levels[branch].append(int(key))
        yield question


def _history(past: tuple, features: Sequence[Column]) -> records.HistoryRecord | None:
    fate, removed_leaves, removed_column, *errors = past
    history = records.HistoryRecord(
        records.FATES[fate],
        removed_leaves,
        features[removed_column].name if removed_column >= 0 else None,
        *(error if math.isfinite(error) else None for error in errors),
    )
    return None if history == _NO_HISTORY else history


def _rule_set(model: RuleSet) -> records.RuleSetRecord:
    def condition(c: Condition) -> records.ConditionRecord:
        levels = None if c.levels is None else sorted(map(int, c.levels))
        low, high = (None if cut is None else float(cut) for cut in (c.low, c.high))
        return records.ConditionRecord(c.column.name, low, high, levels, bool(c.missing))

    def rule(r: Rule) -> records.RuleRecord:
        conditions = [condition(c) for c in r.conditions]
        return records.RuleRecord(conditions, int(r.label), _counts(r.counts), float(r.confidence))

    rules = [rule(r) for r in model.rules]
    return records.RuleSetRecord(
        model.voting, _counts(model.class_counts), rules, rule(model.default)
    )


def _counts(counts: Sequence[float]) -> records.Counts:
    if len(counts) <= _MOST_LISTED_COUNTS:
        return [_short(count) for count in counts]
    return {position: _short(count) for position, count in enumerate(counts) if count}


def _short(number: float) -> float:
    """9 in place of 9.0."""
    return int(number) if number % 1 == 0 else float(number)
