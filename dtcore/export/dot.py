"""A model as a Graphviz drawing."""

import textwrap
from collections.abc import Iterator, Sequence

from dtcore.charts import palette
from dtcore.charts.card_text import card_text, how_to_read, significance
from dtcore.charts.shading import Shading
from dtcore.model.models import Model, TreeModel
from dtcore.model.rounding import WITHOUT_ROWS
from dtcore.model.ruleset import RuleSet
from dtcore.model.text import (
    how_cut_off_decides,
    numbered_rules,
    one_line,
)
from dtcore.results.focus import NO_FOCUS, Focus
from dtcore.results.segments import leaf_numbers

_LINE_LENGTH = 40
_TINT = "40"
_STYLE = (
    '  graph [fontname="Helvetica"];',
    f'  node [shape=box, style="rounded,filled", fillcolor=white, color="{palette.NEUTRAL}", '
    'fontname="Helvetica"];',
    f'  edge [color="{palette.NEUTRAL}", fontname="Helvetica", fontsize=12];',
)


def to_dot(model: Model, focus: Focus = NO_FOCUS) -> str:
    """One drawing, with a frame around each tree of an ensemble. Rules hang from one root."""
    lines, trees = ["digraph model {", *_STYLE], model.trees
    position = focus.position(model.schema.classes, model.totals)
    notes = [how_cut_off_decides(model)]
    if isinstance(model, RuleSet):
        lines += _rules(model)
    elif model.is_one_tree:
        lines += _tree(trees[0], "n", position, leaf_numbers(model, focus))
        notes.insert(0, how_to_read(trees[0], Shading(trees[0], position).rare))
    else:
        for number, tree in enumerate(trees, 1):
            lines.append(f'  subgraph cluster_{number} {{ label="Tree {number}"; labelloc=t;')
            lines += [*_tree(tree, f"t{number}n", position), "  }"]
    return "\n".join([*lines, f"  label={_label(*notes, width=2 * _LINE_LENGTH)};", "}\n"])


def _tree(
    model: TreeModel, prefix: str, focus: int | None, segments: Sequence[int] = ()
) -> Iterator[str]:
    shading = Shading(model, focus)
    for node in map(model.node, range(len(model.tree))):
        name = f"node {node.id}"
        if segments and node.is_leaf:
            name += f", segment #{segments[node.id]}"
        text = card_text(node, node, focus, shading.rare is not None)
        label = _label(name, *text, significance(node))
        fill = f', fillcolor="{shading.colour(node)}{_TINT}"' if node.is_leaf else ""
        yield f"  {prefix}{node.id} [label={label}{fill}];"
        for condition, child in node.branches:
            way = _label(WITHOUT_ROWS.condition(condition).label())
            yield f"  {prefix}{node.id} -> {prefix}{child.id} [label={way}];"


def _rules(model: RuleSet) -> Iterator[str]:
    yield f"  rankdir=LR; rules [label={_label(model.how_it_decides)}];"
    for index, (text, label) in enumerate(
        zip(numbered_rules(model, WITHOUT_ROWS), model.labels, strict=True)
    ):
        colour = palette.class_colour(label) + _TINT
        yield f'  r{index} [label={_label(text)}, fillcolor="{colour}"]; rules -> r{index};'


def _label(*texts: str, width: int = _LINE_LENGTH) -> str:
    """Graphviz reads backslash codes and HTML entities, even in quotes, up to 16 kB at a time."""
    wrapped = (textwrap.wrap(one_line(text), width, break_on_hyphens=False) for text in texts)
    lines = [line for own in wrapped for line in own]
    escaped = (
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )
    return '"' + '\\n" + "'.join(escaped) + '"'
