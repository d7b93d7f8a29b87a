"""What takes part in a comparison, and what it is called."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtcore import formatting
from dtcore.data.table import Table
from dtcore.engine.run import Progress
from dtcore.learn.fitting import Fit, fit
from dtcore.learn.options import CRITERIA, Options, Setting, options_for

_WARM_UP_ROWS = 300
_IN_THE_TITLE = ("rules", "trials")


@dataclass(frozen=True, eq=False)
class Contender:
    """With `fitted`, a model that is used as it is. It must have seen the training rows only."""

    name: str
    options: Options
    fitted: Fit | None = None
    edited: bool = False

    @classmethod
    def of_edited(cls, fitted: Fit) -> "Contender":
        """A tree that was changed by hand. It cannot be grown again, so it joins no fold."""
        return cls(f"{fitted.options.title} (edited)", fitted.options, fitted, edited=True)


def default_algorithms(regression: bool) -> tuple[str, str]:
    return ("cart", "chaid") if regression else ("id3", "c4.5")


def contenders(settings: Sequence[Options]) -> list[Contender]:
    """Each named by its algorithm, and by whatever is not at its default."""
    seen: Counter[str] = Counter()
    named = []
    for options in settings:
        name = name_of(options)
        seen[name] += 1
        named.append(Contender(name if seen[name] == 1 else f"{name} #{seen[name]}", options))
    return named


def name_of(options: Options) -> str:
    """'C4.5', 'C4.5 rules', 'Boosted C5.0 ×10', 'CART (information gain, maximum depth 3)'."""
    title, trials = options.title, getattr(options, "trials", 1)
    if getattr(options, "rules", False):
        title += " rules"
    elif trials > 1:
        title = f"Boosted {title} ×{trials}"
    usual = options_for(options.algorithm, options.regression)
    changes = [
        _change(name, setting, getattr(options, name))
        for name, setting in options.settings().items()
        if name not in _IN_THE_TITLE and getattr(options, name) != getattr(usual, name)
    ]
    return f"{title} ({', '.join(changes)})" if changes else title


def _change(name: str, setting: Setting, value: Any) -> str:
    label = _in_a_sentence(setting.label)
    if name == "criterion":
        return _in_a_sentence(CRITERIA[value])
    if name == "prune":
        return "unpruned"
    if setting.type is bool:
        return f"{label} {'on' if value else 'off'}"
    if name == "min_samples_leaf":
        return f"{value:,}+ rows a branch"
    if name == "max_depth":
        return f"depth ≤ {value}"
    return f"{'cp' if name == 'cp' else label} {value if setting.choices else f'{value:g}'}"


def _in_a_sentence(label: str) -> str:
    is_a_name = label.startswith(("Gini", "Pearson", "Bonferroni"))
    return label if is_a_name else label[0].lower() + label[1:]


def size_text(options: Options, size: float) -> str:
    """'12 leaves', or '5 rules' for a rule set."""
    nouns = ("rule", "rules") if getattr(options, "rules", False) else ("leaf", "leaves")
    return formatting.counted(round(size), *nouns)


def timed_fit(table: Table, options: Options, progress: Progress | None = None) -> Fit:
    """A small fit goes first, or the first contender's time would include loading the engine."""
    fit(table.take(np.arange(0, len(table), len(table) // _WARM_UP_ROWS + 1)), options)
    return fit(table, options, progress)


def step(progress: Progress | None, number: int, of: int, text: str) -> Progress:
    """Reports that one of several equal steps has begun, and gives that step's own report."""

    def report(done: float, _: str) -> None:
        if progress:
            progress((number + done) / of, text)

    report(0.0, text)
    return report
