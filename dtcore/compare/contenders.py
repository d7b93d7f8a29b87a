"""What takes part in a comparison."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtcore import formatting
from dtcore.data.table import Table
from dtcore.engine.run import Progress
from dtcore.learn.fitting import Fit, fit
from dtcore.learn.options import Options, options_for
from dtcore.learn.options.base import CRITERIA
from dtcore.learn.options.setting import Setting

_WARM_UP_ROWS = 300


@dataclass(frozen=True, eq=False)
class Contender:
    """With `fitted`, a model that is used as it is. It must have seen the training rows only."""

    name: str
    options: Options
    fitted: Fit | None = None
    edited: bool = False

    @classmethod
    def as_it_is(cls, fitted: Fit) -> "Contender":
        """An edited or an imported tree. It cannot be grown again, so it joins no fold."""
        options = fitted.options
        title = name_of(options) if options.is_automatic else options.title
        return cls(f"{title} (edited)" if options.can_grow else title, options, fitted, edited=True)


def contenders(settings: Sequence[Options]) -> list[Contender]:
    """Each named by its algorithm, and by whatever is not at its default."""
    seen: Counter[str] = Counter()
    named = []
    for options in settings:
        name = name_of(options)
        seen[name] += 1
        named.append(Contender(name if seen[name] == 1 else f"{name} #{seen[name]}", options))
    return named


def timed_fit(table: Table, options: Options, progress: Progress | None = None) -> Fit:
    """A small fit goes first, or the first contender's time would include loading the engine."""
    fit(table.take(np.arange(0, len(table), len(table) // _WARM_UP_ROWS + 1)), options)
    return fit(table, options, progress)


def name_of(options: Options) -> str:
    """'Automatic', 'C4.5 rules', 'Boosted C5.0 ×10', 'CART (information gain, depth ≤ 3)'."""
    if options.is_automatic:
        return "Automatic"
    if not options.can_grow:
        return options.title
    title, usual = options.model_title, options_for(options.algorithm, options.regression)
    changes = [
        _change(name, setting, getattr(options, name))
        for name, setting in options.settings().items()
        if setting.brief != "" and getattr(options, name) != getattr(usual, name)
    ]
    return f"{title} ({', '.join(changes)})" if changes else title


def _change(name: str, setting: Setting, value: Any) -> str:
    label = _in_a_sentence(setting.label)
    if name == "criterion":
        return _in_a_sentence(CRITERIA[value])
    if setting.brief:
        return setting.brief.format(value).replace("_", " ")
    if setting.type is bool:
        return f"{label} {'on' if value else 'off'}"
    return f"{label} {value if setting.choices else f'{value:g}'}"


def _in_a_sentence(label: str) -> str:
    is_a_name = label.startswith(("Gini", "Pearson", "Bonferroni"))
    return label if is_a_name else label[0].lower() + label[1:]


def size_text(options: Options, size: float) -> str:
    """'12 leaves', or '5 rules' for a rule set."""
    nouns = ("rule", "rules") if options.makes_rules else ("leaf", "leaves")
    return formatting.plural(round(size), *nouns)
