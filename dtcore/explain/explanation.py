"""A node's competition with its outcome in words, and what became of the node afterwards."""

from dataclasses import dataclass
from functools import cached_property, singledispatch

from dtcore import formatting
from dtcore.explain.competition import Competition
from dtcore.explain.history import history_sections
from dtcore.explain.reasons import summary
from dtcore.explain.sections import Section
from dtcore.learn.fitting import Fit
from dtcore.learn.learner import Learner
from dtcore.model.models import Node


@dataclass(frozen=True, eq=False)
class Explanation(Competition):
    @cached_property
    def summary(self) -> str:
        """Why this split, or why this is a leaf."""
        return summary(self)

    @cached_property
    def history(self) -> list[Section]:
        """What pruning weighed here, and the surrogates."""
        return history_sections(self.node, self.fit)

    @cached_property
    def remarks(self) -> list[str]:
        """Why the worksheet's counts may differ from the card's."""
        remarks = []
        weighted = self.fit.learner.class_weights.std() > 0
        if weighted:
            remarks.append(
                "In these calculations a row counts more if its class costs more to miss."
            )
        if self.fit.table.weights is not None:
            remarks.append(
                "Rows count by their sampling weights w, scaled to a mean of 1. Tests, penalties "
                "and pruning go by effective rows, (Σw)² / Σw², of which there are "
                f"{formatting.count(self.cases.effective_rows[0])} here."
            )
        if len(self.fit.trees) > 1 and self.node.model is not self.fit.trees[0]:
            remarks.append("In this trial a row counts more if earlier trees got it wrong.")
        now = self.node.weight
        then = self.growth.weight_at(self.origin) if self.growth else now
        if not weighted and abs(then - now) > 0.005:
            remarks.append(
                f"The calculations use the {formatting.plural(then, 'row')} that were here when "
                "the tree was grown. Pruning has since sent other rows this way."
            )
        return remarks


def explain(fit: Fit, node_id: int = 0, trial: int = 0) -> Explanation:
    return explanation_by(fit.learner, fit, fit.trees[trial].node(node_id))


@singledispatch
def explanation_by(learner: Learner, fit: Fit, node: Node) -> Explanation:
    """A learner that records no growth registers an explanation of its own."""
    history = node.model.tree.history[node.id]
    growth = fit.growths[history["growth"]] if history["growth"] >= 0 else None
    return Explanation(fit, node, growth, int(history["origin"]))


def root_only_reason(fit: Fit) -> list[str]:
    """For a tree without a split, a sentence on which rule or setting made it so."""
    if len(fit.trees[0].tree) > 1:
        return []
    advice = "" if fit.options.is_automatic else " The Automatic algorithm may find splits."
    return [f"The tree is a single leaf. {explain(fit).summary}{advice}"]
