"""An independent implementation of the C5.0 method: C4.5 with groups, winnowing and boosting."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtcore.data.schema import Kind
from dtcore.engine.candidates import ROUNDING, Candidates, Standing
from dtcore.engine.cases import Cases
from dtcore.engine.cut_search import FoundCuts
from dtcore.engine.groupings import GreedyGroups
from dtcore.engine.grow import Growth
from dtcore.engine.method import Choice, Method
from dtcore.engine.run import Run
from dtcore.kernels.choice import simplest_best
from dtcore.kernels.error_estimates import PruningSettings
from dtcore.learn import error_pruning
from dtcore.learn.boosting import boost
from dtcore.learn.c45 import C45, average_gain
from dtcore.learn.learner import Learned
from dtcore.learn.options import C50Options
from dtcore.learn.winnowing import winnow
from dtcore.model.models import TreeModel, decide
from dtcore.model.tree import Tree

LEAST_GAIN = 1e-4
NEAR = 0.999
# The normal deviate by confidence. C5.0 interpolates in this table, which gives 0.6925 at 0.25.
_CONFIDENCES = 0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1.00
_DEVIATES = 4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0.00


@dataclass(frozen=True, eq=False)
class C50(C45[C50Options]):
    """`leaves_per_row` holds a later boosting trial near the first one's size."""

    left_out: tuple[int, ...] = ()
    leaves_per_row: float | None = None
    filters_gain: bool = True
    bar_name = "the required"

    @cached_property
    def method(self) -> Method:
        base: Method = C45(self.table, self.options).method
        ordered = self.columns(Kind.NUMERIC, Kind.ORDINAL, without=self.left_out)
        choices = FoundCuts.gaps_in_range if self.options.safeguards else None
        cuts = replace(base.cuts, columns=ordered, margin=ROUNDING, choices=choices)
        groups = replace(base.groups, columns=self.columns(Kind.NOMINAL, without=self.left_out))
        if self.options.subsets:
            groups = replace(groups, grouping=GreedyGroups(self.minimum))
            quick = replace(groups, grouping=GreedyGroups(self.minimum, skips_hopeless=True))
            base = replace(base, shortcuts=(cuts, quick))
        allowance = 1.5 / self.leaves_per_row if self.leaves_per_row else 0.0
        limits = replace(base.limits, impure_share=1 - NEAR, allowance_weight=allowance)
        return replace(base, cuts=cuts, groups=groups, choose=self._choose, limits=limits)

    @property
    def pruning(self) -> PruningSettings:
        confidence = float(self.options.confidence)
        return PruningSettings(
            confidence,
            z=float(np.interp(confidence, _CONFIDENCES, _DEVIATES)),
            hopeless_factor=0.67,
            pool_below=self.minimum - 1e-6,
            inner_share=0.1,
            regrow_below=0.0 if self.leaves_per_row else 0.95,
            strays_together=self.options.subsets,
        )

    def prune(self, run: Run, tree: Tree, cases: Cases, growths: list[Growth]) -> Tree:
        if self.options.safeguards:
            tree = error_pruning.collapse(tree, factor=NEAR, slack=0, passes=run.passes)
        if not self.options.prune:
            return tree
        tree = error_pruning.prune_by_errors(run, tree, cases, self.method, self.pruning, growths)
        if self.options.global_pruning and self.costs is None:
            tree = error_pruning.prune_globally(tree, cases, run.passes)
        if self.options.subsets:
            counts = tree.stats / self.class_weights
            predictions = decide(counts / counts.sum(axis=1, keepdims=True), self.costs)
            grouped = self.method.groups.columns
            tree = error_pruning.merge_like_leaves(tree, predictions, grouped, run.passes)
        return tree

    def learn(self, run: Run, growths: list[Growth]) -> Learned:
        learner, notes = self, []
        if self.options.winnow:
            left_out = winnow(
                run.part(0, 0.4, "Winnowing columns"),
                lambda without: replace(self, left_out=without, filters_gain=False),
            )
            learner = replace(self, left_out=left_out)
            dropped = (self.table.schema.features[j] for j in learner.left_out)
            # The note is saved, and the name of a ticked answer's column holds the answer.
            names = ", ".join(
                dict.fromkeys(f"answers in {c.source}" if c.answer else c.name for c in dropped)
            )
            notes.append(f"Winnowing dropped {names or 'no column'}.")
            run = run.part(0.4, 1)
        if self.options.trials == 1:
            tree = learner.build(run, self.root, growths)
            trees: tuple[TreeModel, ...] = (learner.final_model(tree),)
        else:
            trees, ending = boost(run, learner, self.options.trials, learner._held_to, growths)
            notes += [ending] if ending else []
        return Learned(learner, trees, tuple(notes), winnowed=learner.left_out)

    @property
    def learns_in_one_growth(self) -> bool:
        return self.options.trials == 1 and not self.options.winnow

    def _held_to(self, leaves_per_row: float) -> "C50":
        return replace(self, leaves_per_row=leaves_per_row)

    def _choose(self, candidates: Candidates, cases: Cases) -> Choice:
        weight, n_branches = cases.node_weights, candidates.n_branches
        candidates.rule_out(candidates.gain < LEAST_GAIN, Standing.NO_GAIN)
        if not self.options.subsets:
            candidates.rule_out(self.many_valued[:, None], Standing.MANY_VALUES)
        if self.leaves_per_row:
            allowed = np.rint(self.leaves_per_row * weight)
            candidates.rule_out(n_branches > allowed + 1, Standing.TOO_MANY_BRANCHES)
        bar = None
        if self.criterion.as_ratio and self.filters_gain:
            # With many rows the bar moves from the average to the cost of naming a column.
            usable = candidates.usable
            large = np.clip(self.n_rows / self.n_classes / 500 - 1, 0, 1)
            naming = 0.9 * np.log2(np.maximum(usable.sum(axis=0), 1)) / cases.effective_rows
            bar = NEAR * ((1 - large) * average_gain(candidates, usable) + large * naming)
            candidates.rule_out(candidates.gain < bar, Standing.BELOW_AVERAGE)
        features = self.table.schema.features
        grouped = np.array([c.kind is Kind.NOMINAL and len(c.levels) > 2 for c in features])
        counted = np.where(grouped[:, None], n_branches, 3)
        winners = simplest_best(
            candidates.score, candidates.verdict, candidates.gain, counted, NEAR
        )
        nodes = np.arange(cases.n_nodes)
        lead = candidates.score - candidates.score[winners, nodes]
        higher, no_lower = lead > ROUNDING, lead >= -ROUNDING
        more = counted > counted[winners, nodes]
        candidates.rule_out(higher | (no_lower & more), Standing.MORE_BRANCHES)
        return Choice(candidates.award(winners, np.full(cases.n_nodes, ROUNDING)), bar)
