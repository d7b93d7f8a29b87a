"""A model as plain text: an indented tree, or a numbered list of rules."""

import re
from collections.abc import Iterator

from dtcore import formatting
from dtcore.model.models import Model, Node
from dtcore.model.rounding import EXACT, Rounding
from dtcore.model.ruleset import Rule, RuleSet
from dtcore.model.wording import OTHERWISE, PLAIN

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def to_text(model: Model, rounding: Rounding = EXACT) -> str:
    """A leaf reads "yes (3 of 4)": of the 4 training rows that reach it, 3 have its class."""
    lines = [*_lines(model, rounding), *(["", how_cut_off_decides(model)] if model.cut_off else [])]
    return "".join(one_line(line) + "\n" for line in lines)


def one_line(text: str) -> str:
    """Line breaks and terminal controls in the user's text, spelled out as escapes."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def outcome(node: Node) -> str:
    """What a node says, and on how many training rows."""
    if node.model.schema.is_regression:
        return f"{node.label} ({formatting.plural(node.weight, 'row')})"
    right = node.stats[node.model.predictions[node.id]]
    return f"{node.label} ({formatting.count(right)} of {formatting.count(node.weight)})"


def numbered_rules(model: RuleSet, rounding: Rounding = EXACT) -> list[str]:
    """A line for each rule, and last the default."""

    def line(rule: Rule) -> str:
        right, covered = rule.counts[rule.label], sum(rule.counts)
        figures = f"{formatting.count(right)} of {formatting.count(covered)}"
        if model.voting and rule is not model.default:
            figures += f", vote {rule.vote / 1000:.3f}"
        return f"{model.schema.target.title} = {model.schema.class_titles[rule.label]} ({figures})"

    rules = enumerate(model.rules, 1)
    lines = [
        f"{number}. {PLAIN.rule(rounding.conditions(rule.conditions), line(rule))}"
        for number, rule in rules
    ]
    return [*lines, PLAIN.rule((), line(model.default), OTHERWISE)]


def how_cut_off_decides(model: Model) -> str:
    """Empty for a model without one."""
    if model.cut_off is None:
        return ""
    label, chance = model.schema.class_titles[model.cut_off.position], model.cut_off.chance
    return f"With the cut-off, it predicts {label} only where its probability reaches {chance:.2%}."


def _lines(model: Model, rounding: Rounding) -> Iterator[str]:
    if model.how_it_decides:
        yield model.how_it_decides
    if model.rule_set:
        yield from numbered_rules(model.rule_set, rounding)
    for number, tree in enumerate(model.trees, 1):
        if not model.is_one_tree:
            yield from ("", f"Tree {number} of {len(model.trees)}")
        yield from _tree_lines(tree.node(), rounding)


def _tree_lines(root: Node, rounding: Rounding) -> Iterator[str]:
    if root.is_leaf:
        yield PLAIN.rule((), f"{root.model.schema.target.title} = {outcome(root)}")
    waiting = root.branches[::-1]
    while waiting:
        condition, node = waiting.pop()
        line = "|   " * (node.depth - 1) + rounding.condition(condition).text()
        yield f"{line}: {outcome(node)}" if node.is_leaf else line
        waiting += node.branches[::-1]
