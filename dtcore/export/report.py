"""One HTML file with the tree, its results, rules, settings and calculations. It works offline."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any

from dtcore import formatting
from dtcore.charts import tree as chart
from dtcore.data.sentence import giveaway_caution, sentence
from dtcore.evaluate.headline import headline
from dtcore.explain import Section, explain, full_worksheet
from dtcore.explain.explanation import root_only_reason
from dtcore.explain.history import fate_sentence, history_sections
from dtcore.explain.node_rows import outcome_figures
from dtcore.export import report_tables
from dtcore.export.evidence import Evidence, results_and_comparison
from dtcore.export.rendering import render
from dtcore.model.models import Node
from dtcore.model.ruleset import RuleSet
from dtcore.model.wording import ALL_ROWS, PLAIN, Wording
from dtcore.saving.project import Project

MOST_TREES = 10
MOST_WORKSHEETS = 150
_FEWEST_WORKSHEETS = 15
_CELLS_TO_EXPLAIN = 100_000_000
_COLUMNS_WORKED_IN_FULL = 8
_COLUMNS_WORKED = 3
_CLASSES_SHOWN = 8
_HTML = Wording("<i>{}</i>".format, escape)


@dataclass(frozen=True)
class _Sheet:
    """What the report says of one node. Only a `worked` one has its calculations."""

    anchor: str
    premise: str
    outcome: str
    rule_html: str
    is_leaf: bool
    counts: Section
    sections: list[Section]
    worked: bool


def to_report(project: Project, evidence: Evidence | None = None) -> str:
    """Without evidence it has what the saved file holds: no calculations and no comparison."""
    trees = (evidence.fit if evidence else project).trees[:MOST_TREES]
    dataset, fit = (evidence.dataset, evidence.fit) if evidence else (None, None)
    sheets = [list(_sheets(project, evidence, trial, len(trees))) for trial in range(len(trees))]
    notes = (
        [*dataset.notes, *fit.notes, *root_only_reason(fit)] if dataset and fit else project.notes
    )
    scores, comparison = results_and_comparison(project, evidence) if evidence else ([], [])
    return render(
        "report.html.jinja",
        project=project,
        question=sentence(project.question, dataset) if dataset else project.sentence,
        caution=giveaway_caution(evidence.giveaways) if evidence and evidence.giveaways else "",
        has_data=evidence is not None,
        is_rule_set=isinstance(project.model, RuleSet),
        results=headline(fit, dataset.test, copies=dataset.copies)
        if dataset and fit
        else project.results,
        notes=notes,
        drawings=[chart.standalone(tree, f"tree-{k}") for k, tree in enumerate(trees)],
        n_nodes=sum(len(tree.tree) for tree in project.trees),
        sheets=sheets,
        scores=scores,
        comparison=comparison,
        rules=report_tables.rules(project.model, trees, dataset.test if dataset else None),
        settings=report_tables.settings(project),
        scripts=[_plotly(), chart.script()],
        chart_style=chart.stylesheet(),
        counted=formatting.counted,
    )


def _sheets(
    project: Project, evidence: Evidence | None, trial: int, n_trees: int
) -> Iterator[_Sheet]:
    """Of every node that the drawing has, nearest the root first."""
    model = (evidence.fit if evidence else project).trees[trial]
    test = evidence.dataset.test if evidence else None
    tested = model.stats_of(test) if test else None
    n_worked = 0
    if evidence:
        affordable = max(_CELLS_TO_EXPLAIN // evidence.fit.table.values.size, _FEWEST_WORKSHEETS)
        n_worked = max(min(affordable, MOST_WORKSHEETS) // n_trees, 1)
    cards = chart.scene(model, budget=chart.STANDALONE_CARDS)["cards"]
    most = None if len(model.schema.features) <= _COLUMNS_WORKED_IN_FULL else _COLUMNS_WORKED
    for place, index in enumerate(dict.fromkeys(card["id"] for card in cards)):
        node, worked = model.node(index), place < n_worked
        if evidence and worked:
            sections = full_worksheet(
                explain(evidence.fit, index, trial), 0 if node.is_leaf else most
            )
        else:
            fate = fate_sentence(node)
            sections = ([Section("", fate)] if fate else []) + history_sections(node)
        sides = {"Training": node.stats} | ({} if tested is None else {"Test": tested[index]})
        yield _Sheet(
            f"node-{trial}-{index}",
            PLAIN.premise(node.conditions),
            node.outcome,
            _HTML.rule(node.conditions, f"<b>{escape(node.outcome)}</b>", ALL_ROWS),
            node.is_leaf,
            _counts(node, sides),
            sections,
            worked,
        )


def _counts(node: Node, sides: dict[str, Any]) -> Section:
    classes = node.model.schema.classes
    largest = sorted(sorted(range(len(classes)), key=lambda k: -node.stats[k])[:_CLASSES_SHOWN])
    table = [("", *sides)]
    table += [(classes[k], *(formatting.count(s[k]) for s in sides.values())) for k in largest]
    figures = [outcome_figures(node, stats) for stats in sides.values()]
    table += [(name, *(side[name] for side in figures)) for name in figures[0]]
    return Section("", table=tuple(table))


def _plotly() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
