"""One HTML file that works offline: the findings and the tree, and then all that backs them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import NamedTuple

from dtcore import formatting
from dtcore.charts import results as figures
from dtcore.charts.embedding import figure_html
from dtcore.data.sentence import giveaway_caution, sample_note
from dtcore.data.weighing import amounts_of
from dtcore.engine.run import Progress
from dtcore.errors import UserError
from dtcore.evaluate.contenders import step
from dtcore.evaluate.tables import main_table
from dtcore.explain import Section
from dtcore.explain.explanation import root_only_reason
from dtcore.export import report_tables
from dtcore.export.rendering import render
from dtcore.export.report_nodes import tree_part
from dtcore.findings import Findings, contact_sentences, importance, overview
from dtcore.learn.options import Options, default_algorithms, options_for
from dtcore.saving.project import Project
from dtcore.study import comparing
from dtcore.study.work import Work
from dtcore.viewer import bundle, privacy
from dtcore.viewer.privacy import OPEN, Discretion
from dtcore.viewer.sheets import Sheets
from dtcore.viewer.standalone import MOST_TREES

_DOING = "Working out each split"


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
) -> str:
    """Without its `work` it has what the saved file holds: no calculations and no comparison.

    Only with `all_values` does it plot rows at a node, or show values of columns not asked about.
    """
    n_trees, focus = min(len(project.trees), MOST_TREES), project.focus
    n_steps = 3 * n_trees
    step(progress, 0, n_steps, "Working out the findings")
    found, results, notes = Findings.of_saved(project), list(project.results), list(project.notes)
    question, dataset = project.sentence, work and work.dataset
    giveaways = work.asked.giveaways if work else ()
    if work and dataset:
        found, results, question = work.findings(), work.results(), work.asked.sentence
        assert found.fit is not None
        notes = [
            sample_note(dataset),
            *dataset.notes,
            *found.fit.notes,
            *root_only_reason(found.fit),
        ]
    trees = (found.fit or project).trees[:n_trees]
    discretion = OPEN if all_values else Discretion.of(found.model, trees, project.edits)
    position = focus.position(found.model.schema.classes, found.model.totals)
    opening = {"overview": overview(found), "figures": list(_figures(found))}
    doing = step(progress, 1, 3, "Comparing algorithms")
    compared = _comparison(work, rivals or project.contenders, doing) if work else []
    test, counted = (dataset.test, dataset.counted) if dataset else (None, None)
    parts = [
        tree_part(
            Sheets(tree, found.fit, test, position, found.rounding, "", discretion, counted),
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
        caution=giveaway_caution(giveaways) if giveaways else "",
        has_data=work is not None,
        is_rule_set=project.model.rule_set is not None,
        results=results,
        notes=discretion.text(" ".join(filter(None, [project.options.automatic_sentence, *notes]))),
        drawings=[drawing for drawing, _ in parts],
        n_nodes=sum(len(tree.tree) for tree in project.trees),
        segments=report_tables.segments(found),
        contact=[] if focus.top is None else contact_sentences(found, focus.top),
        calculations=[calculations for _, calculations in parts],
        left_out=privacy.NOTE if discretion.hidden else "",
        scores=report_tables.by_class(found),
        comparison=compared,
        rules=report_tables.rules(found),
        settings=discretion.section(report_tables.settings(project)),
        scripts=[_plotly(), bundle.script()],
        chart_style=bundle.stylesheet(),
        counted=formatting.counted,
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
    target, rows = found.model.schema.target.name, f"{found.kind} rows"
    if (drivers := found.importance)[0]:
        drawn = figure_html(figures.column_importance(*drivers, target), "importance")
        yield _Figure("What matters most", importance.MEANING, drawn)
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
