"""What both methods share: a tree's paths as draft rules, and the rows that each covers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import pairwise

import numpy as np
from scipy import sparse, special

from dtcore.arrays import Floats, Ints, offsets_of, ranges
from dtcore.data.schema import Kind
from dtcore.data.table import counts_of, weights_of
from dtcore.engine.run import Run
from dtcore.kernels.rules import ROUNDING, Bits, Words, omissions
from dtcore.learn.c45 import C45
from dtcore.model.models import TreeModel, decide
from dtcore.model.ruleset import Rule, RuleSet, default_probabilities
from dtcore.model.split import Condition, merge


@dataclass(frozen=True, eq=False)
class DraftRule:
    """A rule, the tree's tests that it kept, and what it costs to write down."""

    rule: Rule
    tests: tuple[Condition, ...]
    bits: float


class RowSets:
    """The training rows as sets of bits. Each class has words of its own, so it counts apart."""

    def __init__(self, learner: C45, tree: TreeModel) -> None:
        self.learner, self.tree, self.table = learner, tree, learner.table
        self.labels, root = self.table.labels, learner.root
        self.amounts = learner.row_weights
        self.class_counts = self.count(np.arange(len(self.table)))
        worth = root.effective_rows[0] / root.node_weights[0]  # below 1 with sampling weights
        on_grid = partial(_on_grid, total=root.node_weights[0])
        self.weights = on_grid(worth * learner.class_weights)
        each = on_grid(self.weights[self.labels] * weights_of(self.table))
        self.row_weights = on_grid(each * counts_of(self.table))
        self.class_totals = np.bincount(self.labels, self.row_weights, len(self.weights))
        self.total = float(self.class_totals.sum())
        n_bits = np.bincount(self.labels, minlength=len(self.class_counts))
        self._first_word = offsets_of(n_bits // 64 + 1)
        self._places = np.empty(len(self.table), np.int64)
        self._places[np.argsort(self.labels, kind="stable")] = ranges(
            64 * self._first_word[:-1], n_bits
        )[1]
        self._row_at = np.zeros(64 * self._first_word[-1], np.int64)
        self._row_at[self._places] = np.arange(len(self.table))
        by_bit = np.zeros(0) if self.amounts is None else self.amounts[self._row_at]
        self.bits = Bits(self._pack(np.ones(len(self.table), bool)), self._first_word, by_bit)
        self._met = cache(lambda test: self._pack(test.holds(self.table.values)))
        self._tests: dict[int, Condition] = {}

    def count(self, rows: Ints) -> np.ndarray:
        """What these rows stand for, by class."""
        amounts = None if self.amounts is None else self.amounts[rows]
        return np.bincount(self.labels[rows], amounts, len(self.table.schema.classes))

    def path(self, node: int) -> list[Condition]:
        steps = self.tree.tree.path(node)
        for parent, child in pairwise(steps):
            if child not in self._tests:
                self._tests.update((n.id, test) for test, n in self.tree.node(parent).branches)
        return [self._tests[step] for step in steps[1:]]

    def met(self, tests: Sequence[Condition]) -> Words:
        """Tests × words: the rows that pass each."""
        return np.array([self._met(test) for test in tests])

    def omissions(self, met: Words) -> np.ndarray:
        """The class counts covered without each test in turn, and last with them all."""
        return omissions(self.bits, met, np.arange(len(met)))

    def weigh(self, counts: Floats, label: int) -> tuple[Floats, Floats]:
        """The weight covered, and the part of it that is not of this class."""
        weighted = counts * self.weights
        covered = weighted.sum(axis=-1)
        return covered, covered - weighted[..., label]

    def is_best(self, counts: Floats, label: int) -> bool:
        """Whether a leaf with these rows would say this class."""
        return bool(counts.any() and decide(counts / counts.sum(), self.learner.costs) == label)

    def rows(self, candidate: DraftRule) -> Ints:
        words = np.bitwise_and.reduce(self.met(candidate.tests))
        used = np.flatnonzero(words)
        marks = np.unpackbits(words[used].view(np.uint8), bitorder="little").view(bool)
        return np.sort(self._row_at.reshape(-1, 64)[used].ravel()[marks])

    def candidates(
        self, run: Run, nodes: Ints, simplify: Callable[[list[Condition], int], DraftRule | None]
    ) -> list[DraftRule]:
        """The different rules that these nodes' paths simplify to."""
        found: dict[tuple[int, frozenset[Condition]], DraftRule] = {}
        for done, node in enumerate(nodes.tolist()):
            run.report(done / len(nodes))
            if candidate := simplify(self.path(node), int(self.tree.predictions[node])):
                rule = candidate.rule
                found.setdefault((rule.label, frozenset(rule.conditions)), candidate)
        return list(found.values())

    @cached_property
    def value_bits(self) -> Floats:
        """For each column, the cost of naming a level or a threshold."""
        bits = np.zeros(len(self.table.values))
        for j, values in enumerate(self.table.values):
            known = ~np.isnan(values)
            places = np.unique(values[known], return_inverse=True)[1]
            counts = np.bincount(places, None if self.amounts is None else self.amounts[known])
            if len(counts) > 1 and self.table.schema.features[j].kind is Kind.NOMINAL:
                bits[j] = entropy(counts)
            elif len(counts) > 1:
                bits[j] = 1 + np.log2(len(counts)) / 2
        return bits

    def default(self, uncovered: Floats | Ints, voting: bool) -> Rule:
        counts = tuple(map(float, uncovered))
        chances = default_probabilities(counts, self.class_counts.astype(np.float64), voting)
        label = int(decide(chances, self.learner.costs))
        return Rule((), label, counts, float(chances[label]))

    def rule_set(self, rules: Sequence[Rule], voting: bool) -> RuleSet:
        uncovered = np.ones(len(self.table), bool)
        for rule in rules:
            uncovered &= ~rule.covers(self.table.values)
        totals = tuple(map(float, self.class_counts))
        default = self.default(self.count(np.flatnonzero(uncovered)), voting)
        return RuleSet(self.table.schema, tuple(rules), default, voting, totals)

    def _pack(self, marks: np.ndarray) -> Words:
        spread = np.zeros(64 * self._first_word[-1], bool)
        spread[self._places] = marks
        return np.packbits(spread, bitorder="little").view(np.uint64)


class Coverage:
    """Which candidates cover which rows, looked up from either side."""

    def __init__(self, evidence: RowSets, candidates: Sequence[DraftRule]) -> None:
        lists = [evidence.rows(candidate).astype(np.int32) for candidate in candidates]
        starts = offsets_of(np.array([len(rows) for rows in lists])).astype(np.int32)
        entries = np.ones(starts[-1], bool), np.concatenate(lists), starts
        self.by_rule = sparse.csc_array(entries, (len(evidence.table), len(candidates)))
        self.by_row = self.by_rule.tocsr()

    def rows(self, rule: int) -> Ints:
        return self.by_rule.indices[slice(*self.by_rule.indptr[rule : rule + 2])]

    def pairs(self, rows: Ints, at_once: int = 4096) -> Iterator[tuple[Ints, Ints, Ints]]:
        """In batches: some of the rows, how many rules cover each, and those rules."""
        starts = self.by_row.indptr
        for first in range(0, len(rows), at_once):
            batch = rows[first : first + at_once]
            lengths = starts[batch + 1] - starts[batch]
            yield batch, lengths, self.by_row.indices[ranges(starts[batch], lengths)[1]]


def _on_grid(weights: Floats, total: float) -> Floats:
    """Rounded up so that they add up exactly, and the order of the rows cannot flip a tie."""
    step = 2.0 ** max(-20, np.ceil(np.log2(total)) - 50)
    return np.ceil(weights / step) * step


def draft(
    tests: Sequence[Condition], label: int, counts: Floats, confidence: float, bits: float
) -> DraftRule:
    rule = Rule(merge(tests), label, tuple(map(float, counts)), float(confidence))
    return DraftRule(rule, tuple(tests), bits)


def log2_factorial(n: float | np.ndarray) -> np.ndarray:
    return special.gammaln(n + 1) / np.log(2)


def entropy(amounts: np.ndarray) -> float:
    return float(special.entr(amounts / max(amounts.sum(), ROUNDING)).sum() / np.log(2))
