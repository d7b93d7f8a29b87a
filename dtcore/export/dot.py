"""A model as a Graphviz drawing."""

import textwrap
from collections.abc import Iterator

from dtcore.charts import palette
from dtcore.model.models import Model, TreeModel
from dtcore.model.ruleset import RuleSet
from dtcore.model.text import (
    how_cut_off_decides,
    numbered_rules,
    one_line,
    outcome,
)

_LINE_LENGTH = 40
_TINT = "40"
_STYLE = (
    '  graph [fontname="Helvetica", labelloc=t];',
    f'  node [shape=box, style="rounded,filled", fillcolor=white, color="{palette.NEUTRAL}", '
    'fontname="Helvetica"];',
    f'  edge [color="{palette.NEUTRAL}", fontname="Helvetica", fontsize=12];',
)


def to_dot(model: Model) -> str:
    """One drawing, with a frame around each tree of an ensemble. Rules hang from one root."""
    lines, trees = ["digraph model {", *_STYLE], model.trees
    if model.cut_off:
        lines.append(f"  label={_label(how_cut_off_decides(model))};")
    if isinstance(model, RuleSet):
        lines += _rules(model)
    elif len(trees) == 1:
        lines += _tree(trees[0], "n")
    else:
        for number, tree in enumerate(trees, 1):
            lines.append(f'  subgraph cluster_{number} {{ label="Tree {number}";')
            lines += [*_tree(tree, f"t{number}n"), "  }"]
    return "\n".join([*lines, "}\n"])


def _tree(model: TreeModel, prefix: str) -> Iterator[str]:
    schema = model.schema
    for node in map(model.node, range(len(model.tree))):
        if node.split:
            yield f"  {prefix}{node.id} [label={_label(node.split.question.column.name)}];"
        else:
            prediction = model.predictions[node.id]
            colour = palette.ACCENT if schema.is_regression else palette.class_colour(prediction)
            label = _label(outcome(node))
            yield f'  {prefix}{node.id} [label={label}, fillcolor="{colour}{_TINT}"];'
        for condition, child in node.branches:
            yield f"  {prefix}{node.id} -> {prefix}{child.id} [label={_label(condition.label())}];"


def _rules(model: RuleSet) -> Iterator[str]:
    yield f"  rankdir=LR; rules [label={_label(model.how_it_decides)}];"
    for index, (text, label) in enumerate(zip(numbered_rules(model), model.labels, strict=True)):
        colour = palette.class_colour(label) + _TINT
        yield f'  r{index} [label={_label(text)}, fillcolor="{colour}"]; rules -> r{index};'


def _label(text: str) -> str:
    """Graphviz reads backslash codes and HTML entities, even in quotes, up to 16 kB at a time."""
    lines = textwrap.wrap(one_line(text), _LINE_LENGTH, break_on_hyphens=False) or [""]
    escaped = (
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )
    return '"' + '\\n" + "'.join(escaped) + '"'
