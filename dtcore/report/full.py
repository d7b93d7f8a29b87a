"""One HTML file that works offline: the findings and the tree, and then all that backs them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import NamedTuple

from dtcore import formatting
from dtcore.charts import model_charts as figures
from dtcore.charts.embedding import figure_html, literal
from dtcore.compare.tables import main_table
from dtcore.data.holdout import SMALL_TABLE
from dtcore.data.sentence import leak_caution, sample_note
from dtcore.data.table import amounts_of
from dtcore.engine.run import Progress, step
from dtcore.errors import UserError
from dtcore.explain import Explanation, Section, full_worksheet
from dtcore.explain.explanation import root_only_reason
from dtcore.export.rendering import render
from dtcore.learn.options import Options, default_algorithms, options_for
from dtcore.model.wording import PLAIN
from dtcore.report import report_tables
from dtcore.results import Findings, contact_sentences, findings
from dtcore.results.segments import leaf_numbers
from dtcore.saving.project import Project
from dtcore.study import comparing
from dtcore.study.assessing import headline_of, if_assessable, paragraphs
from dtcore.study.work import Cache, Work, no_cache
from dtcore.viewer import bundle, privacy
from dtcore.viewer.privacy import OPEN, Redaction
from dtcore.viewer.sheets import Sheets
from dtcore.viewer.standalone import MOST_TREES, Extent, drawing

_DOING = "Working out each split"
_COLUMNS_WORKED_IN_FULL = 8
_COLUMNS_WORKED = 3


class _Figure(NamedTuple):
    title: str
    caption: str
    html: str


def to_report(
    project: Project,
    work: Work | None = None,
    progress: Progress | None = None,
    all_values: bool = False,
    rivals: Sequence[Options] = (),
    cache: Cache = no_cache,
) -> str:
    """Without its `work` it has what the saved file holds: no calculations and no comparison.

    Only with `all_values` does it plot rows at a node, or show values of columns not asked about.
    """
    n_trees, focus = min(len(project.trees), MOST_TREES), project.focus
    n_steps = 3 * n_trees
    step(progress, 0, n_steps, "Working out the findings")
    found, results, notes = project.findings(), list(project.results), list(project.notes)
    question, dataset = project.sentence, work and work.dataset
    leaks = work.asked.leaks if work else ()
    assessed = if_assessable(work, step(progress, 0, n_steps, "Assessing"), cache) if work else None
    if work and dataset:
        found, results, question = work.findings(), headline_of(work, assessed), work.asked.sentence
        assert found.fit is not None
        notes = [
            sample_note(dataset),
            *dataset.notes,
            *found.fit.notes,
            *root_only_reason(found.fit),
        ]
    trees = (found.fit or project).trees[:n_trees]
    redaction = OPEN if all_values else Redaction.of(found.model, trees, project.edits)
    position = focus.position(found.model.schema.classes, found.model.totals)
    opening = {"overview": paragraphs(found, assessed), "figures": list(_figures(found))}
    doing = step(progress, 1, 3, "Comparing algorithms")
    compared = _comparison(work, rivals or project.contenders, doing) if work else []
    test, counted = (dataset.test, dataset.counted) if dataset else (None, None)
    numbers = leaf_numbers(found.model, focus)
    parts = [
        tree_part(
            Sheets(
                tree, found.fit, test, position, found.rounding, "", redaction, counted, numbers
            ),
            n_trees,
            step(progress, 2 * n_trees + k, n_steps, _DOING),
        )
        for k, tree in enumerate(trees)
    ]
    return render(
        "report.html.jinja",
        **opening,
        project=project,
        question=question,
        caution=leak_caution(leaks) if leaks else "",
        has_data=work is not None,
        is_homework=work is not None and project.n_train + project.n_test < SMALL_TABLE,
        is_rule_set=project.model.rule_set is not None,
        results=[*results, *found.diagnostics],
        assessment=report_tables.assessment(assessed) if assessed else [],
        notes=redaction.text(" ".join(filter(None, [project.options.automatic_sentence, *notes]))),
        drawings=[drawing for drawing, _ in parts],
        n_nodes=sum(len(tree.tree) for tree in project.trees),
        segments=report_tables.segments(found),
        contact=[] if focus.top is None else contact_sentences(found, focus.top),
        calculations=[calculations for _, calculations in parts],
        left_out=privacy.NOTE if redaction.hidden else "",
        scores=report_tables.by_class(found),
        comparison=compared,
        rules=report_tables.rules(found),
        settings=redaction.section(report_tables.settings(project)),
        scripts=[_plotly(), bundle.script()],
        chart_style=bundle.stylesheet(),
        plural=formatting.plural,
    )


def _comparison(work: Work, rivals: Sequence[Options], progress: Progress) -> list[Section]:
    """With the usual two if there are no `rivals`. The verdict that matters most comes first."""
    own = work.options
    rivals = rivals or [
        options_for(name, own.regression) for name in default_algorithms(own.regression)
    ]
    settings = dict.fromkeys(
        replace(one, costs=own.costs) for one in (own, *rivals) if one.can_grow
    )
    try:
        found, notes = comparing.compared(work, list(settings), work, progress)
    except UserError as error:
        return [Section("", f"No comparison could be made. {error}")]
    return [
        *(Section(verdict.sentence, verdict.method) for _, verdict in found.verdicts),
        Section("", " ".join([*notes, *found.cautions]), tuple(map(tuple, main_table(found)))),
    ]


def _figures(found: Findings) -> Iterator[_Figure]:
    target, rows = found.model.schema.target.title, f"{found.kind} rows"
    if (drivers := found.importance)[0]:
        drawn = figure_html(figures.column_importance(*drivers, target), "importance")
        yield _Figure("What matters most", findings.MEANING, drawn)
    if gains := found.gains:
        cut_off, label = found.model.cut_off, formatting.quoted(found.label)
        cut = gains.contact(cut_off).share_contacted if cut_off else None
        curve = figures.gains(
            gains.share_of_rows, gains.share_of_class, found.label, cut, gains.rate
        )
        caption = f"How many of {label} you reach by taking the {rows} from the likeliest down."
        yield _Figure("Gains", caption, figure_html(curve, "gains"))
    elif found.position is None and (table := found.examples):
        predicted = found.model.predict(table.values)
        actual, rows_in_order = privacy.blurred(table.target)
        dots = figures.predicted_against_actual(
            target, actual, predicted[rows_in_order], amounts_of(table)[rows_in_order]
        )
        drawn = figure_html(dots, "predictions", f"Predicted against actual {target}")
        yield _Figure("Predicted against actual", f"On the {rows}. Each band is one leaf.", drawn)


def _plotly() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Calculation:
    """Only a leaf has an `outcome`."""

    premise: str
    outcome: str
    sections: list[Section]


def tree_part(sheets: Sheets, n_trees: int, progress: Progress) -> tuple[str, list[Calculation]]:
    """JavaScript for what `showViewer` takes, and the calculations of its explained nodes."""
    model, redaction = sheets.model, sheets.redaction
    calculations: list[Calculation] = []
    extent = Extent.affordable(sheets, n_trees)
    most = None if len(model.schema.features) <= _COLUMNS_WORKED_IN_FULL else _COLUMNS_WORKED

    def work_out(why: Explanation) -> None:
        node = why.node
        progress(len(calculations) / min(extent.explained, len(model.tree)), "")
        worked = full_worksheet(why, 0 if node.is_leaf else most, redaction.hidden)
        premise = PLAIN.premise(sheets.rounding.conditions(node.conditions))
        outcome = node.outcome if node.is_leaf else ""
        calculations.append(Calculation(premise, outcome, list(map(redaction.section, worked))))

    return literal(drawing(sheets, extent, on_explained=work_out)), calculations
