"""What a file to share leaves out by default: rows, and the values of columns not asked about."""

import re
from collections.abc import Sequence

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.edits import Edit, ForceSplit
from dtcore.explain import Section
from dtcore.model.models import Model, TreeModel
from dtcore.model.trimming import is_many_valued

NOTE = "Columns that the tree does not ask about appear with their scores, but with no value."
_STEPS = 300


def blurred(values: Floats) -> tuple[Floats, Ints]:
    """Only as fine as a chart shows, and sorted, so that no row can be looked up. And the order."""
    unit = np.ptp(values) / _STEPS
    rough = np.round(values / unit) * unit if unit else values
    order = np.argsort(rough, kind="stable")
    return rough[order], order


class Redaction:
    """`hidden` are the features to show no value of. Without `all_values` no rows are plotted.

    `names` gives what to say in place of a name.
    """

    def __init__(self, hidden: frozenset[int], names: dict[str, str], all_values: bool) -> None:
        self.hidden, self._names, self.all_values = hidden, names, all_values
        self._pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    @classmethod
    def of(cls, model: Model, trees: Sequence[TreeModel], edits: Sequence[Edit]) -> "Redaction":
        """Serving as a surrogate is not being asked about."""
        features = model.schema.features
        asked = model.used_features.union(*(tree.used_features for tree in trees))
        hidden = frozenset(range(len(features))) - asked
        # The name of a ticked answer's column holds the answer. Those that may stay are listed
        # too, since one name can begin another.
        names = {
            column.title: f"an answer in {column.source}" if j in hidden else column.title
            for j, column in enumerate(features)
            if column.part == "answer"
        }
        # An edit can name one that was pruned since, and that a saved model no longer lists.
        named = {step.column for edit in edits for step in getattr(edit, "at", ())}
        named |= {edit.column for edit in edits if isinstance(edit, ForceSplit)}
        unlisted = named - {column.name for column in features}
        return cls(hidden, names | dict.fromkeys(unlisted, "an answer"), all_values=False)

    @classmethod
    def for_notebook(cls, model: Model, trees: Sequence[TreeModel], n_rows: int) -> "Redaction":
        """A notebook is handed on too. It plots rows, but lists no names or addresses unasked."""
        unasked, features = cls.of(model, trees, ()).hidden, model.schema.features
        hidden = frozenset(j for j in unasked if is_many_valued(features[j], n_rows))
        return cls(hidden, {}, all_values=True)

    def text(self, text: str) -> str:
        """Without the names that hold a hidden value."""
        return self._pattern.sub(lambda found: self._names[found[0]], text) if self._names else text

    def section(self, section: Section) -> Section:
        if not self._names:
            return section
        return Section(
            self.text(section.title),
            self.text(section.text),
            tuple(tuple(map(self.text, row)) for row in section.table),
            tuple(map(self.text, section.formulas)),
        )


OPEN = Redaction(frozenset(), {}, all_values=True)
