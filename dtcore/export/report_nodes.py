"""What the report says of each node: its rule and counts, and why it split or stopped."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.charts import tree as chart
from dtcore.engine.run import Progress
from dtcore.explain import Section, explain, full_worksheet
from dtcore.explain.blanks import beyond_the_rule
from dtcore.explain.history import fate_sentence, history_sections
from dtcore.explain.node_rows import outcome_figures
from dtcore.export.report_privacy import Discretion
from dtcore.findings import Findings
from dtcore.model.models import Node, TreeModel
from dtcore.model.wording import ALL_ROWS, PLAIN, Wording

MOST_WORKSHEETS = 150
_FEWEST_WORKSHEETS = 15
_CELLS_TO_EXPLAIN = 100_000_000
_COLUMNS_WORKED_IN_FULL = 8
_COLUMNS_WORKED = 3
_CLASSES_SHOWN = 8
_HTML = Wording("<i>{}</i>".format, escape)


@dataclass(frozen=True)
class Sheet:
    """Only a `worked` one has its calculations."""

    anchor: str
    premise: str
    outcome: str
    rule_html: str
    is_leaf: bool
    counts: Section
    sections: list[Section]
    worked: bool


def sheets(
    found: Findings,
    trees: tuple[TreeModel, ...],
    trial: int,
    discretion: Discretion,
    progress: Progress,
) -> Iterator[Sheet]:
    """Of every node that the drawing has, nearest the root first."""
    model, fit, hidden = trees[trial], found.fit, discretion.hidden
    tested = model.stats_of(found.test) if found.test else None
    n_worked = 0
    if fit:
        affordable = max(_CELLS_TO_EXPLAIN // fit.table.values.size, _FEWEST_WORKSHEETS)
        n_worked = max(min(affordable, MOST_WORKSHEETS) // len(trees), 1)
    cards = chart.scene(model, budget=chart.STANDALONE_CARDS)["cards"]
    most = None if len(model.schema.features) <= _COLUMNS_WORKED_IN_FULL else _COLUMNS_WORKED
    for place, index in enumerate(dict.fromkeys(card["id"] for card in cards)):
        node, worked, blanks = model.node(index), place < n_worked, ""
        if fit and worked:
            progress(place / min(n_worked, len(cards)), "")
            sections = full_worksheet(
                explain(fit, index, trial), 0 if node.is_leaf else most, hidden
            )
            blanks = beyond_the_rule(node, fit.table)
        else:
            fate = fate_sentence(node)
            sections = ([Section("", fate)] if fate else []) + history_sections(node, None, hidden)
        sides = {"Training": node.stats} | ({} if tested is None else {"Test": tested[index]})
        conditions = found.rounding.conditions(node.conditions)
        yield Sheet(
            f"node-{trial}-{index}",
            PLAIN.premise(conditions),
            node.outcome,
            _HTML.rule(conditions, f"<b>{escape(node.outcome)}</b>", ALL_ROWS),
            node.is_leaf,
            Section("", blanks, _counts(node, sides)),
            list(map(discretion.section, sections)),
            worked,
        )


def _counts(node: Node, sides: dict[str, Floats]) -> tuple[tuple[str, ...], ...]:
    classes = node.model.schema.classes
    largest = sorted(sorted(range(len(classes)), key=lambda k: -node.stats[k])[:_CLASSES_SHOWN])
    table = [("", *sides)]
    table += [(classes[k], *(formatting.count(s[k]) for s in sides.values())) for k in largest]
    figures = [outcome_figures(node, stats) for stats in sides.values()]
    table += [(name, *(side[name] for side in figures)) for name in figures[0]]
    return tuple(table)
