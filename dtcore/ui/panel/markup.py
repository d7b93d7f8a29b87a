"""The panel's HTML. Every piece of text goes through `escape`."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.charts import palette
from dtcore.edits.forcing import Preview
from dtcore.engine.candidates import Standing
from dtcore.evaluate.focus import is_rare
from dtcore.explain import Candidate, Explanation, Section
from dtcore.explain.node_rows import outcome_figures
from dtcore.model.models import Node
from dtcore.model.rounding import EXACT, Rounding
from dtcore.model.wording import ALL_ROWS, PLAIN, Wording

_CLASSES_SHOWN = 5
_RANKED_AT_FIRST = 6
_MOST_RANKED = 300
_LONG_PREMISE = 120  # characters
_LONGEST_NAME = 18


def header(
    node: Node,
    tested: Floats | None = None,
    classes: Sequence[str] = (),
    focus: int | None = None,
    rounding: Rounding = EXACT,
) -> str:
    """The rule, and the training counts beside the test counts, if there are any."""
    sides = {"Training": node.stats} | ({} if tested is None else {"Test": tested})
    lines = _class_lines(node, list(sides.values()), classes or node.model.schema.classes)
    figures = [
        _share(node, stats, focus) | outcome_figures(node, stats) for stats in sides.values()
    ]
    lines += [
        f"<tr class=dt-total><th>{escape(name)}</th>{_cells(side[name] for side in figures)}</tr>"
        for name in figures[0]
    ]
    heads = "".join(f"<th>{name}</th>" for name in ("", *sides))
    counts = f"<table class=dt-counts><tr>{heads}</tr>{''.join(lines)}</table>"
    return _rule(node, rounding) + counts


def _share(node: Node, stats: Floats, focus: int | None) -> dict[str, str]:
    if focus is None:
        return {}
    model, name = node.model, "Share"
    if node.parent and is_rare(focus, model.tree.stats[0]):
        name += f" (overall {formatting.share(model.answers[0, focus])})"
    label = formatting.shortened(model.schema.classes[focus], 12)
    return {name: formatting.share_of(stats[focus] / stats.sum(), label) if stats.sum() else "–"}


def _rule(node: Node, rounding: Rounding) -> str:
    """A long premise scrolls by itself, so that what follows from it stays in sight."""
    outcome = f"{escape(node.model.schema.target.name)} = <b>{escape(node.label)}</b>"
    so_far = "" if node.is_leaf else " <small>if the tree stopped here</small>"
    wording = Wording("<i>{}</i>".format, lambda term: f"<span>{escape(term)}</span>")
    conditions, outcome = rounding.conditions(node.conditions), f"<span>{outcome}</span>"
    rule = wording.rule(conditions, outcome, ALL_ROWS)
    if len(PLAIN.premise(conditions)) > _LONG_PREMISE:
        then = wording.keyword("THEN")
        rule = f"<div class=dt-premise>{rule.replace(then, f'</div>{then}')}"
    return f"<div class=dt-rule>{rule}{so_far}</div>"


def _class_lines(node: Node, sides: list[Floats], classes: Sequence[str]) -> list[str]:
    if node.model.schema.is_regression:
        return []
    counts = np.array([np.pad(side, (0, len(classes) - len(side))) for side in sides])
    order = np.argsort(-counts.sum(axis=0), kind="stable")
    if len(classes) > _CLASSES_SHOWN:
        order = order[counts.sum(axis=0)[order] > 0]
    shown = order if len(order) <= _CLASSES_SHOWN else order[: _CLASSES_SHOWN - 1]
    lines = [(palette.class_colour(k), classes[k], counts[:, k]) for k in sorted(shown)]
    if len(rest := order[len(shown) :]):
        lines.append((palette.NEUTRAL, f"{len(rest)} more classes", counts[:, rest].sum(axis=1)))
    short = formatting.told_apart((name for _, name, _ in lines), _LONGEST_NAME)
    return [
        f"<tr><th title='{escape(name)}'><span class=dt-dot style='background:{colour}'></span>"
        f"{escape(short.get(name, name))}</th>{_cells(map(formatting.whole, amounts))}</tr>"
        for colour, name, amounts in lines
    ]


def lead(sentence: str, remarks: Iterable[str] = ()) -> str:
    return f"<p class=dt-lead>{escape(sentence)}</p>{''.join(map(aside, remarks))}"


def aside(text: str) -> str:
    return f"<p class=dt-aside>{escape(text)}</p>" if text else ""


def ranking(why: Explanation) -> str:
    candidates = why.candidates[:_MOST_RANKED]
    if not candidates:
        return ""
    top = max(candidate.score for candidate in candidates)
    short = formatting.told_apart((candidate.name for candidate in candidates), _LONGEST_NAME)
    lines = [_ranked(c, short.get(c.name, c.name), top) for c in candidates]
    if len(lines) > _RANKED_AT_FIRST + 2:
        rest = lines[_RANKED_AT_FIRST:]
        lines[_RANKED_AT_FIRST:] = [folded(f"{len(rest):,} more columns", "".join(rest), "dt-more")]
    head = f"<div class='dt-rank dt-head'><span>Column</span><span>{why.score_name}</span></div>"
    widest = max(len(candidate.shown) for candidate in candidates)
    return f"<div class=dt-ranking style='--dt-score:{widest}ch'>{head}{''.join(lines)}</div>"


def _ranked(candidate: Candidate, name: str, top: float) -> str:
    width = max(candidate.score, 0) / top if top > 0 else 0
    style = " dt-winner" if candidate.verdict is Standing.WINNER else ""
    return (
        f"<div class='dt-rank{style}'><span title='{escape(candidate.name)}'>{escape(name)}</span> "
        f"<span class=dt-track><span style='width:{width:.1%}'></span></span> "
        f"<span class=dt-score>{candidate.shown}</span> "
        f"<span>{candidate.verdict_text}</span></div>"
    )


def sections(parts: Iterable[Section]) -> str:
    html = []
    for part in parts:
        html.append(f"<h6>{escape(part.title)}</h6>")
        html.append(aside(part.text))
        if part.table:
            html.append(table(part.table))
        html += [f"<p class=dt-formula>{escape(formula)}</p>" for formula in part.formulas]
    return f"<div class=dt-sheet>{''.join(html)}</div>"


def table(rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in rows[0])
    body = "".join(f"<tr><th>{escape(row[0])}</th>{_cells(row[1:])}</tr>" for row in rows[1:])
    return f"<div class=dt-scroll><table class=dt-table><tr>{head}</tr>{body}</table></div>"


def folded(title: str, content: str, style: str = "dt-fold") -> str:
    return f"<details class={style}><summary>{escape(title)}</summary>{content}</details>"


def branches(labels: Sequence[str], seen: Preview, score_name: str) -> str:
    """A split on trial: its score, and each branch's rows and classes or mean."""
    lines = []
    for label, weight, outcome in zip(labels[:12], seen.weights, seen.outcomes, strict=False):
        if np.ndim(outcome):
            parts = "".join(
                f"<span style='width:{outcome[k] / weight:.1%};"
                f"background:{palette.class_colour(k)}'></span>"
                for k in np.flatnonzero(outcome).tolist()
            )
            mix = f"<span class=dt-mix>{parts}</span>"
        else:
            mix = f"<span>mean {formatting.rounded(outcome)}</span>"
        name, rows = escape(label), formatting.counted(weight, "row")
        lines.append(
            f"<div class=dt-side><span title='{name}'>{name}</span> {mix} <span>{rows}</span></div>"
        )
    lines += [f"<p class=dt-aside>and {len(labels) - 12:,} more</p>"] if len(labels) > 12 else []
    return f"<div class=dt-preview>{''.join(lines)}<p>{score_name}: <b>{seen.score}</b></p></div>"


def _cells(texts: Iterable[str]) -> str:
    return "".join(f"<td>{escape(text)}</td>" for text in texts)
