"""A tree's leaves, or a rule set, as numbered rules, and how well they hold on any rows."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse, special

from dtcore import formatting
from dtcore.arrays import Floats, Ints, offsets_of, owners_of
from dtcore.data.table import Table, amounts_of, class_totals, counts_of, weights_of
from dtcore.data.units import LEVEL, Units, ratio, wilson
from dtcore.explain.blanks import outside_the_rule
from dtcore.model.models import TreeModel
from dtcore.model.ruleset import RuleSet
from dtcore.model.split import Condition
from dtcore.model.tree import MEAN, SQUARED_ERROR, WEIGHT
from dtcore.model.wording import ALWAYS, OTHERWISE, PLAIN, Terms, Wording

HELD, DID_NOT_HOLD, UNCLEAR, TOO_FEW = "held", "did not hold", "unclear", "too few to judge"
FEWEST_TO_JUDGE = 10
VERDICT_MEANING = (
    "On the test rows it held if its whole 95% interval is on the same side of the overall figure "
    "as it was in training, and did not hold if that is all on the other side. Fewer than "
    f"{FEWEST_TO_JUDGE} test rows are too few to judge."
)


@dataclass(frozen=True, eq=False)
class Figures:
    """One entry for each rule, on some rows. What needs a covered row is NaN without one.

    `stats` is as in a Tree. `totals` is the same for all the rows. With groups or weights,
    `effective` is the number of independent rows that those covered are worth.
    """

    stats: Floats
    totals: Floats
    outcomes: np.ndarray
    is_regression: bool
    effective: Floats | None = None

    @classmethod
    def of(cls, table: Table, covers: sparse.csr_array, outcomes: Ints) -> "Figures":
        """For a target with classes. `covers` is rules × rows: the part of each that is covered."""
        totals, rows = class_totals(table), np.arange(len(table))
        classes = sparse.csr_array(
            (amounts_of(table), (rows, table.labels)), (len(rows), len(totals))
        )
        right = covers.copy()
        right.data *= table.labels[right.indices] == outcomes[owners_of(right.indptr)]
        effective = Units(table).effective_sizes(covers, right)
        return cls((covers @ classes).toarray(), totals, outcomes, False, effective)

    @property
    def n_rows(self) -> float:
        return float(self.totals[WEIGHT] if self.is_regression else self.totals.sum())

    @cached_property
    def covered(self) -> Floats:
        return self.stats[:, WEIGHT] if self.is_regression else self.stats.sum(axis=1)

    @cached_property
    def right(self) -> Floats:
        """The covered rows that have the rule's class."""
        return self.stats[np.arange(len(self.stats)), self.outcomes]

    @cached_property
    def support(self) -> Floats:
        """The share of all rows that are covered and, in classification, have the class."""
        return (self.covered if self.is_regression else self.right) / self.n_rows

    @cached_property
    def confidence(self) -> Floats:
        return ratio(self.right, self.covered)

    @cached_property
    def lift(self) -> Floats:
        return ratio(self.confidence, self.totals[self.outcomes] / self.n_rows)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        """Wilson's 95% interval for the confidence."""
        return wilson(self.confidence, self.covered if self.effective is None else self.effective)

    @property
    def value(self) -> Floats:
        """The share of the class, or the mean."""
        return self.mean if self.is_regression else self.confidence

    @property
    def overall(self) -> Floats:
        """The same for all the rows."""
        if self.is_regression:
            return np.full(len(self.stats), self.totals[MEAN])
        return self.totals[self.outcomes] / self.n_rows

    @property
    def mean(self) -> Floats:
        return self.stats[:, MEAN]

    @cached_property
    def error(self) -> Floats:
        """The root mean squared error of the rule's prediction."""
        return np.sqrt(ratio(self.stats[:, SQUARED_ERROR], self.covered))


@dataclass(frozen=True, eq=False)
class RuleBook:
    """A tree's leaves from first to last branch, or a rule set's rules and then its default.

    The rule at position i is shown to users as rule i + 1.
    """

    model: TreeModel | RuleSet

    def __len__(self) -> int:
        return len(self.outcomes)

    @cached_property
    def nodes(self) -> Ints:
        """Each rule's leaf. A rule set has none."""
        if isinstance(self.model, RuleSet):
            return np.zeros(0, np.int64)
        tree = self.model.tree
        before = np.cumsum(tree.n_leaves) - tree.n_leaves
        among_siblings = before - before[tree.first_child[tree.parent] % len(tree)]
        among_siblings[0] = 0
        leaves = np.flatnonzero(tree.is_leaf)
        return leaves[np.argsort(tree.pass_down(among_siblings, np.add)[leaves])]

    @cached_property
    def outcomes(self) -> np.ndarray:
        """Each rule's class, as a position, or its predicted number."""
        model = self.model
        return model.labels if isinstance(model, RuleSet) else model.predictions[self.nodes]

    @cached_property
    def conditions(self) -> list[tuple[Condition, ...]]:
        return self.conditions_of(np.arange(len(self)))

    @cached_property
    def votes(self) -> Floats | None:
        """What each rule counts for, where rules vote. The default does not."""
        if not isinstance(self.model, RuleSet) or not self.model.voting:
            return None
        return np.array([*(rule.vote / 1000 for rule in self.model.rules), np.nan])

    def conditions_of(self, positions: Ints) -> list[tuple[Condition, ...]]:
        """For a few rules of a large tree, this is quicker than `conditions`."""
        if isinstance(self.model, RuleSet):
            rules = *self.model.rules, self.model.default
            return [rules[position].conditions for position in positions]
        return [self.model.node(leaf).conditions for leaf in self.nodes[positions]]

    def label(self, position: int) -> str:
        schema, outcome = self.model.schema, self.outcomes[position]
        return formatting.rounded(outcome) if schema.is_regression else schema.class_titles[outcome]

    def is_default(self, position: int) -> bool:
        return isinstance(self.model, RuleSet) and position == len(self.model.rules) > 0

    def text(self, position: int, wording: Wording = PLAIN, outcome: str = "") -> str:
        """'IF 30 < age ≤ 45 THEN risk = low', or 'OTHERWISE risk = high'.

        With markup in the `wording`, give the `outcome` in markup too.
        """
        (conditions,) = self.conditions_of(np.array([position]))
        return wording.rule(conditions, outcome or self.outcome(position), self.bare(position))

    def outcome(self, position: int) -> str:
        return f"{self.model.schema.target.title} = {self.label(position)}"

    def bare(self, position: int) -> str:
        """The rule's first word if it has no conditions."""
        return OTHERWISE if self.is_default(position) else ALWAYS

    def terms(self, position: int) -> Terms:
        """The conditions, or words in their place, for joining to other rules' by OR."""
        if self.is_default(position):
            return ["no other rule applies"]
        return self.conditions_of(np.array([position]))[0] or ["any row"]

    def figures(self, table: Table | None = None) -> Figures:
        """On the table's rows, or else on the training rows as the model remembers them.

        A tree's rule covers the rows that reach its leaf, in part or by a surrogate too. A rule
        set's covers those that meet its conditions, whichever rule decides them.
        """
        model, is_regression = self.model, self.model.schema.is_regression
        if table is None and isinstance(model, RuleSet):
            counts = np.array([rule.counts for rule in (*model.rules, model.default)], float)
            return Figures(counts, np.array(model.class_counts), self.outcomes, False)
        if table is not None and self.needs_rows(table):
            return Figures.of(table, self.covers(table), self.outcomes)
        assert isinstance(model, TreeModel)
        stats = model.tree.stats if table is None else model.stats_of(table)
        return Figures(stats[self.nodes], stats[0], self.outcomes, is_regression)

    def outside(self, position: int, table: Table | None) -> float:
        """The rows that its leaf counts although they lack a value that the rule asks about."""
        if table is None or isinstance(self.model, RuleSet) or not table.n_missing:
            return 0.0
        return outside_the_rule(self.model.node(self.nodes[position]), table)

    def needs_rows(self, table: Table | None) -> bool:
        """Whether figures take more than each leaf's totals: rules overlap, or rows are unlike."""
        if isinstance(self.model, RuleSet):
            return True
        return not (table is None or table.schema.is_regression or Units(table).are_alike)

    def covers(self, table: Table) -> sparse.csr_array:
        """Rules × rows: the part of each row that each rule covers."""
        model = self.model
        if isinstance(model, TreeModel):
            landed = zip(*model.tree.landings(table.values), strict=True)
            rows, nodes, shares = map(np.concatenate, landed)
            by_node = sparse.csr_array((shares, (nodes, rows)), (len(model.tree), len(table)))
            return by_node[self.nodes]
        met = [np.flatnonzero(rule.covers(table.values)) for rule in model.rules]
        met.append(np.setdiff1d(np.arange(len(table)), np.concatenate([np.zeros(0, int), *met])))
        rows, starts = np.concatenate(met), offsets_of(np.array(list(map(len, met))))
        return sparse.csr_array((np.ones(len(rows)), rows, starts), (len(self), len(table)))


def sides_of(training: Figures) -> Ints:
    """1 where the share or the mean is above that of all the rows, and -1 where it is below."""
    is_level = np.isclose(training.value, training.overall, rtol=1e-12, atol=0)
    return np.where(is_level, 0, np.nan_to_num(np.sign(training.value - training.overall))).astype(
        int
    )


def verdicts(training: Figures, test: Figures, interval: tuple[Floats, Floats]) -> np.ndarray:
    """The one test of segments and rules: see VERDICT_MEANING."""
    (low, high), overall = interval, test.overall
    agreement = sides_of(training) * (
        (low > overall + 1e-12).astype(int) - (high < overall - 1e-12)
    )
    cases = [test.covered < FEWEST_TO_JUDGE, agreement > 0, agreement < 0]
    return np.select(cases, [TOO_FEW, HELD, DID_NOT_HOLD], UNCLEAR)


def mean_interval(table: Table, members: sparse.csr_array, means: Floats) -> tuple[Floats, Floats]:
    """Student's, counting independent units. `members` is sets × rows."""
    rows, deviations = np.arange(len(table)), members.copy()
    deviations.data *= table.target[members.indices] - means[owners_of(members.indptr)]
    if table.groups is None:
        units, weights, repeats = rows, weights_of(table), counts_of(table)
    else:
        units, weights = np.unique(table.groups, return_inverse=True)[1], amounts_of(table)
        repeats = np.ones(units.max() + 1)
    by_unit = sparse.csr_array((weights, (rows, units)))
    n = ((members @ by_unit) > 0) @ repeats
    squares = ratio(((deviations @ by_unit).power(2) @ repeats) * n, n - 1)
    error = ratio(np.sqrt(squares), members @ amounts_of(table))
    reach = special.stdtrit(np.maximum(n - 1, 1), (1 + LEVEL) / 2) * error
    return means - reach, means + reach


def tidy_counts(frame: pd.DataFrame) -> pd.DataFrame:
    """Sums of shared rows end in rounding noise, as 173.0000000000002 does."""
    return frame.round({name: 6 for name in frame if re.search("_(rows|covered|right)", name)})
