"""From the records of a saved file to a model.

The kernels check no bounds, so this proves everything that they take on trust.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from dtcore.arrays import Floats, offsets_of
from dtcore.data import derived
from dtcore.data.column_format import ColumnFormat
from dtcore.data.schema import MAX_CLASSES, Column, Schema
from dtcore.kernels.splits import NO_BRANCH, Splits
from dtcore.model.ensemble import Ensemble
from dtcore.model.models import CutOff, Model, TreeModel
from dtcore.model.ruleset import Rule, RuleSet
from dtcore.model.split import Condition
from dtcore.model.tree import HISTORY, Fate, Tree
from dtcore.results.segment_totals import Tested, width_of
from dtcore.rules import RuleBook
from dtcore.saving import records

_FATE_OF = {name: fate for fate, name in records.FATES.items()}
_NO_HISTORY = records.HistoryRecord()
_MOST_COUNTS = 250_000_000
_LONGEST_TIME = 9e12  # seconds from 1970 that a date in microseconds can hold


class Damaged(ValueError):
    """Records of the right shape that make no model."""


def decode(
    record: records.ModelRecord, formats: Sequence[ColumnFormat]
) -> tuple[Model, tuple[TreeModel, ...]]:
    """The model that predicts, and the trees to draw."""
    decoder = _Decoder(record.schema, formats)
    n_rules = len(record.rule_set.rules) if record.rule_set else 0
    size = n_rules + sum(len(tree.nodes) for tree in record.trees)
    _require(size * len(decoder.schema.classes) <= _MOST_COUNTS, "the model is too large to open")
    trees = tuple(decoder.tree(tree) for tree in record.trees)
    cut_off = decoder.cut_off(record.cut_off) if record.cut_off else None
    if record.rule_set is None and len(trees) == 1:
        _require(record.segment_counts is None, "a single tree has its own counts")
        model = replace(trees[0], cut_off=cut_off)
        return model, (model,)
    _require(not decoder.schema.is_regression, "rules and boosting need a target with classes")
    if record.rule_set is None:
        counts = decoder.segment_counts(record.segment_counts, len(trees[0].tree))
        return Ensemble(decoder.schema, trees, cut_off, counts), trees
    counts = decoder.segment_counts(record.segment_counts, n_rules + 1)
    rule_set = replace(decoder.rule_set(record.rule_set), segment_counts=counts)
    return rule_set.cut_at(cut_off) if cut_off else rule_set, trees


def decode_tested(record: records.TestedRecord, model: Model) -> Tested:
    totals, fault = np.zeros((len(RuleBook(model.segmented)), width_of(model))), "the test figures"
    _require(len(record.segments) == len(totals), f"{fault} do not match the segments")
    for row, own in zip(totals, record.segments, strict=True):
        listed = own if isinstance(own, dict) else dict(enumerate(own))
        _require(max(listed, default=0) < len(row), f"{fault} do not match the target")
        row[list(listed)] = list(listed.values())
    amounts = totals[:, ::2] if model.schema.is_regression else totals
    _require((amounts >= 0).all(), f"{fault} are negative")
    return Tested(totals, record.rows, record.weighting, record.grouping)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise Damaged(fault)


def _column(record: records.ColumnRecord, formats: Mapping[str, ColumnFormat]) -> Column:
    name = record.name
    form = formats.get(name if record.part is None else record.source or "")
    if form is None:
        raise Damaged("the model has a column that its data lacks")
    column = Column(name, record.kind, record.levels, form, record.part, record.answer)
    column = replace(column, catch_all=record.catch_all, shown=dict(record.shown))
    column = replace(column, is_whole=record.is_whole, is_binary=record.is_binary)
    valid = len(set(column.levels)) == len(column.levels) >= column.catch_all
    if column.part:
        is_offered = form.separators if column.part == "answer" else form.kind == "date"
        valid = bool(is_offered) and (column.kind, column.levels) == derived.PARTS[column.part]
    elif column.is_numeric:
        valid = valid and not column.levels and form.kind in ("numeric", "date", "time")
    _require(valid, f"the values of {name} repeat or do not suit its kind")
    return column


class _Decoder:
    def __init__(self, record: records.SchemaRecord, formats: Sequence[ColumnFormat]) -> None:
        by_name = {form.name: form for form in formats}
        *features, target = (_column(c, by_name) for c in (*record.features, record.target))
        self.schema = Schema(tuple(features), target)
        self.positions = {column.name: j for j, column in enumerate(features)}
        _require(0 < len(self.positions) == len(features), "the columns are absent or repeat")
        has_classes = 0 < len(target.levels) <= MAX_CLASSES
        _require(
            has_classes or (target.is_numeric and not (target.is_date or target.part)),
            "the target is unusable",
        )

    def tree(self, record: records.TreeRecord) -> TreeModel:
        nodes = self._breadth_first(record.nodes)
        questions, shares, stats, history = [], [1.0], [], []
        for node in nodes:
            try:
                questions.append(self._questions(node))
                shares += self._shares(node)
                stats.append(self._stats(node))
                history.append(self._history(node.history or _NO_HISTORY))
            except Damaged as fault:
                raise Damaged(f"at node {node.id}, {fault}") from None
        tree = Tree(
            self._splits(questions),
            np.array(stats, float),
            np.array(shares, float),
            np.array(history, HISTORY),
        )
        if record.costs is None:
            return TreeModel(self.schema, tree, ranges=self._ranges(nodes))
        sizes = {len(record.costs), *map(len, record.costs)}
        _require(sizes == {len(self.schema.classes)} != {0}, "the costs do not match the classes")
        return TreeModel(self.schema, tree, np.array(record.costs, float))

    def cut_off(self, record: records.CutOffRecord) -> CutOff:
        _require(record.label < len(self.schema.classes), "the cut-off has an unknown class")
        return CutOff(record.label, record.chance)

    def segment_counts(self, counts: list[records.Counts] | None, n: int) -> Floats | None:
        if counts is None:
            return None
        _require(len(counts) == n, "the segments' counts do not match the model")
        found = np.array([self._counts(own) for own in counts], float)
        _require(found.any(), "the segments have no rows")
        return found

    def _ranges(self, nodes: list[records.NodeRecord]) -> Floats | None:
        ranges = [node.usual for node in nodes if node.usual]
        if not ranges:
            return None
        is_whole = self.schema.is_regression and len(ranges) == len(nodes)
        _require(is_whole and all(a <= b for a, b in ranges), "a usual range is absent or reversed")
        return np.array(ranges, float)

    def rule_set(self, record: records.RuleSetRecord) -> RuleSet:
        rules = tuple(map(self._rule, record.rules))
        class_counts = tuple(self._counts(record.class_counts))
        _require(not record.default.conditions, "the default rule has conditions")
        totals = [sum(class_counts), *(sum(rule.counts) for rule in rules)]
        _require(min(totals) > 0, "a rule covers no rows")
        return RuleSet(self.schema, rules, self._rule(record.default), record.voting, class_counts)

    @staticmethod
    def _breadth_first(nodes: list[records.NodeRecord]) -> list[records.NodeRecord]:
        unreached = {node.id: node for node in nodes[1:]}
        _require(len(unreached) == len(nodes) - 1, "two nodes have the same id")
        ordered = nodes[:1]
        for node in ordered:
            for child in node.children:
                _require(child in unreached, "a child is absent or has two parents")
                ordered.append(unreached.pop(child))
        _require(not unreached, "a node has no parent")
        return ordered

    def _questions(self, node: records.NodeRecord) -> list[tuple]:
        if node.split is None:
            _require(not (node.children or node.surrogates or node.shares), "the split is absent")
            return []
        questions = [self._question(q, len(node.children)) for q in (node.split, *node.surrogates)]
        *_, missing, _, _, branches = questions[0]
        reached = {missing, *branches} - {NO_BRANCH}
        _require(len(reached) == len(node.children) > 0, "the branches do not match the children")
        return questions

    def _question(self, record: records.QuestionRecord, n_branches: int) -> tuple:
        feature, column = self._column(record.column)
        keys: Sequence[float]
        if column.is_numeric:
            _require(record.cuts is not None and record.levels is None, "a number needs cuts")
            keys = [*(self._cut(cut, column) for cut in record.cuts or ()), math.inf]
            given = range(len(keys)) if record.branches is None else record.branches
            branches = [NO_BRANCH if branch is None else branch for branch in given]
            starts = [b for a, b in pairwise([NO_BRANCH, *branches]) if a != b != NO_BRANCH]
            _require(len(set(starts)) == len(starts), "a branch has two separate ranges")
        else:
            _require(record.cuts is None and record.branches is None, "only a number has cuts")
            groups = enumerate(record.levels or ())
            pairs = sorted((level, branch) for branch, levels in groups for level in levels)
            keys, branches = [level for level, _ in pairs], [branch for _, branch in pairs]
            _require(keys and keys[-1] < len(column.levels), "a split has unknown values")
        missing = NO_BRANCH if record.missing is None else record.missing
        _require(all(a < b for a, b in pairwise(keys)), "cuts or values repeat or are out of order")
        valid = len(branches) == len(keys) and 0 <= max(missing, *branches) < n_branches
        _require(valid, "the branches do not match the children")
        return feature, not column.is_numeric, missing, record.agreement, keys, branches

    @staticmethod
    def _splits(by_node: list[list[tuple]]) -> Splits:
        flat = [question for questions in by_node for question in questions]
        column, by_level, missing, agreement, keys, branches = (
            [question[part] for question in flat] for part in range(6)
        )
        return Splits(
            offsets_of(np.array([len(questions) for questions in by_node], np.int64)),
            np.array(column, np.int64),
            np.array(by_level, bool),
            np.array(missing, np.int64),
            np.array(agreement, float),
            offsets_of(np.array([len(own) for own in keys], np.int64)),
            np.array([key for own in keys for key in own], float),
            np.array([branch for own in branches for branch in own], np.int64),
        )

    @staticmethod
    def _shares(node: records.NodeRecord) -> Sequence[float]:
        if not node.shares:
            return [0.0] * len(node.children)
        valid = len(node.shares) == len(node.children) and abs(sum(node.shares) - 1) < 1e-6
        _require(valid, "the shares do not add up to one over the children")
        return node.shares

    def _stats(self, node: records.NodeRecord) -> Sequence[float | None]:
        if self.schema.is_regression:
            stats = node.rows, node.mean, node.squared_error
            is_imported = node.history and node.history.fate == records.FATES[Fate.IMPORTED]
            needed = stats[:2] if is_imported else stats
            _require(node.rows and None not in needed, "the rows, mean or error are absent")
            return stats
        counts = self._counts(node.counts or [])
        _require(sum(counts) > 0, "there are no rows")
        return counts

    def _counts(self, counts: records.Counts) -> list[float]:
        n = len(self.schema.classes)
        if isinstance(counts, list):
            _require(len(counts) == n, "the counts do not match the classes")
            return counts
        _require(max(counts, default=0) < n, "the counts do not match the classes")
        listed = [0.0] * n
        for position, count in counts.items():
            listed[position] = count
        return listed

    def _history(self, record: records.HistoryRecord) -> tuple:
        _require(record.fate in _FATE_OF, "the fate is unknown")
        removed = -1 if record.removed_column is None else self._column(record.removed_column)[0]
        errors = (record.as_leaf, record.as_subtree, record.as_branch, record.p_value)
        figures = (math.nan if error is None else error for error in errors)
        return -1, -1, _FATE_OF[record.fate], record.removed_leaves, removed, *figures

    def _rule(self, record: records.RuleRecord) -> Rule:
        _require(record.label < len(self.schema.classes), "a rule has an unknown class")
        conditions = tuple(map(self._condition, record.conditions))
        return Rule(conditions, record.label, tuple(self._counts(record.counts)), record.confidence)

    def _condition(self, record: records.ConditionRecord) -> Condition:
        feature, column = self._column(record.column)
        cuts = (record.above, record.at_most)
        low, high = (None if cut is None else self._cut(cut, column) for cut in cuts)
        if record.levels is None:
            _require(column.is_numeric, f"a rule lists no values of {column.name}")
            return Condition(feature, column, low, high, None, record.or_missing)
        known = max(record.levels, default=-1) < len(column.levels)
        _require(known and cuts == (None, None), f"a rule has unknown values of {column.name}")
        levels = frozenset(record.levels)
        return Condition(feature, column, levels=levels, missing=record.or_missing)

    def _column(self, name: str) -> tuple[int, Column]:
        if name not in self.positions:
            raise Damaged(f"there is no column {name}")
        return self.positions[name], self.schema.features[self.positions[name]]

    @staticmethod
    def _cut(cut: float, column: Column) -> float:
        _require(
            not (column.is_date or column.is_time) or abs(cut) < _LONGEST_TIME,
            "a date or time is out of range",
        )
        return cut
