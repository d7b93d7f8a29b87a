"""What an algorithm with its settings is called."""

from typing import Any

from dtcore import formatting
from dtcore.learn.options import Options, options_for
from dtcore.learn.options.base import CRITERIA
from dtcore.learn.setting import Setting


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
        return setting.brief.format(value)
    if setting.type is bool:
        return f"{label} {'on' if value else 'off'}"
    return f"{label} {value if setting.choices else f'{value:g}'}"


def _in_a_sentence(label: str) -> str:
    is_a_name = label.startswith(("Gini", "Pearson", "Bonferroni"))
    return label if is_a_name else label[0].lower() + label[1:]


def size_text(options: Options, size: float) -> str:
    """'12 leaves', or '5 rules' for a rule set."""
    nouns = ("rule", "rules") if options.makes_rules else ("leaf", "leaves")
    return formatting.counted(round(size), *nouns)
