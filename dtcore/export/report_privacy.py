"""What a report leaves out by default: the values of columns that its trees do not ask about."""

import re
from collections.abc import Sequence

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.edits import Edit, ForceSplit
from dtcore.explain import Section
from dtcore.model.models import Model, TreeModel

NOTE = "Columns that the tree does not ask about appear with their scores, but with no value."
_STEPS = 300


def blurred(values: Floats) -> tuple[Floats, Ints]:
    """Only as fine as a chart shows, and sorted, so that no row can be looked up. And the order."""
    unit = np.ptp(values) / _STEPS
    rough = np.round(values / unit) * unit if unit else values
    order = np.argsort(rough, kind="stable")
    return rough[order], order


class Discretion:
    """`hidden` are the features to show no value of. Serving as a surrogate is not being asked."""

    def __init__(
        self, model: Model, trees: Sequence[TreeModel], edits: Sequence[Edit], all_values: bool
    ) -> None:
        features = model.schema.features
        asked = model.used_features.union(*(tree.used_features for tree in trees))
        self.hidden = frozenset() if all_values else frozenset(range(len(features))) - asked
        # The name of a ticked answer's column holds the answer. Those that may stay are listed
        # too, since one name can begin another.
        self._names = {
            column.name: f"an answer in {column.source}" if j in self.hidden else column.name
            for j, column in enumerate(features)
            if column.part == "answer"
        }
        # An edit can name one that was pruned since, and that a saved model no longer lists.
        named = {step.column for edit in edits for step in getattr(edit, "at", ())}
        named |= {edit.column for edit in edits if isinstance(edit, ForceSplit)}
        unlisted = () if all_values else named - {column.name for column in features}
        self._names |= dict.fromkeys(unlisted, "an answer")
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)))

    def text(self, text: str) -> str:
        """Without the names that hold a hidden value."""
        return self._pattern.sub(lambda found: self._names[found[0]], text) if self._names else text

    def section(self, section: Section) -> Section:
        return Section(
            self.text(section.title),
            self.text(section.text),
            tuple(tuple(map(self.text, row)) for row in section.table),
            tuple(map(self.text, section.formulas)),
        )
