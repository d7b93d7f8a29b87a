"""The report's tables, as plain text."""

from collections.abc import Iterator, Sequence

import numpy as np

from dtcore import formatting
from dtcore.compare.assessment import Assessment
from dtcore.compare.tables import class_table, kappa_sentence
from dtcore.data.roles import ROLES
from dtcore.data.units import Units
from dtcore.explain import Section
from dtcore.formatting import listed, quoted
from dtcore.model.text import how_cut_off_decides
from dtcore.model.wording import PROSE
from dtcore.results import Findings
from dtcore.results.listing import Part, outside_note, rule_parts, segment_parts
from dtcore.rule_tables import RuleReport
from dtcore.rules import VERDICT_MEANING
from dtcore.saving.project import Project

MOST_RULES = 500
_BEST_SHOWN, _WORST_SHOWN = 24, 8
_WIDEST_MATRIX = 20
_DEFINITIONS = (
    "A rule covers the rows that meet it. Support is the share of all rows that meet it and "
    "have the class. Confidence is the share of the covered rows that have the class. Lift is "
    "confidence over the class's share of all rows."
)
_NUMBER_DEFINITIONS = (
    "Support is the share of all rows that meet the conditions. Error is the root mean squared "
    "error of the rule's prediction on them."
)


def segments(found: Findings) -> Section:
    """Best first. Of very many, those at either end."""
    segments, order = found.segments, found.segments.order.tolist()
    training, test = segments.in_training, segments.in_test
    is_number, target = training.is_regression, found.model.schema.target.title
    write = formatting.rounded if is_number else formatting.share
    parts, on = segment_parts(segments, formatting.shortened(found.label, 20)), found.kind
    n_between = len(order) - _BEST_SHOWN - _WORST_SHOWN
    shown = order[:_BEST_SHOWN] + order[-_WORST_SHOWN:] if n_between > 1 else order
    table = [
        (
            str(segments.numbers[p]),
            f"{segments.premise(p, PROSE)}\n{outside_note(parts, p)}".strip(),
            *_cells(parts, p),
            segments.verdicts[p],
        )
        for p in shown
    ]
    heads = ("#", "Who", *_heads(parts), "")
    if n_between > 1:
        gap = f"{n_between:,} more segments lie between these."
        table.insert(_BEST_SHOWN, ("…", gap, *[""] * (len(heads) - 2)))
    by = f"mean {target}" if is_number else f"share of {target} = {found.label}"
    text = [f"Ranked by their {by} in training, which is {write(training.overall[0])} overall."]
    if not is_number:
        text.append(
            "Lift is a segment's share over the overall one. Found so far is the part of all "
            f"{on} rows with that outcome that is in this segment or a higher one."
        )
    if test:
        text.append(VERDICT_MEANING)
    return Section("", " ".join([*text, *found.segment_notes]), (heads, *table))


def _heads(parts: Sequence[Part]) -> list[str]:
    return [f"{part.kind.capitalize()}\n{head}" for part in parts for head in part.heads]


def _cells(parts: Sequence[Part], position: int) -> Iterator[str]:
    for part in parts:
        cells = [f"{cell.text}\n{cell.detail}".strip() for cell in part.cells(position)]
        yield from cells or [f"no {part.kind} rows", *[""] * (len(part.heads) - 1)]


def by_class(found: Findings) -> list[Section]:
    """The confusion matrix, and each class's figures."""
    if (matrix := found.confusion) is None:
        return []
    each = Section(
        "Each class", kappa_sentence(matrix), tuple(map(tuple, class_table(matrix, found.kind)))
    )
    if len(matrix.classes) > _WIDEST_MATRIX:
        return [each]
    lines = zip(matrix.classes, matrix.counts.tolist(), strict=True)
    counts = ((name, *map("{:,}".format, row)) for name, row in lines)
    title = f"Confusion matrix of the {found.kind} rows"
    return [Section(title, table=(("True ↓ Predicted →", *matrix.classes), *counts)), each]


def assessment(found: Assessment) -> list[Section]:
    scores, columns = (tuple(map(tuple, t)) for t in (found.score_table(), found.column_table()))
    stability = [Section("Stability", "In the same refits.", columns)] if columns else []
    return [Section("Cross-validation", f"By {found.method}.", scores), *stability]


def rules(found: Findings) -> Section:
    """The rules that cover most rows, in their own order. Of boosted trees, the first tree's."""
    model, book, test = found.model, found.segments.book, found.test
    report = RuleReport(book, test, found.segments.train)
    training, tested = report.in_training, report.in_test
    positions = np.sort(np.argsort(-training.covered, kind="stable")[:MOST_RULES])
    parts = rule_parts(report)
    table = [("#", "If", f"Then {model.schema.target.title}", *_heads(parts), "")]
    for k in positions.tolist():
        words = (
            str(k + 1),
            f"{found.segments.premise(k)}\n{outside_note(parts, k)}".strip(),
            book.label(k),
        )
        table.append((*words, *_cells(parts, k), report.verdicts[k]))
    text = [_NUMBER_DEFINITIONS if training.is_regression else _DEFINITIONS]
    if tested:
        text.append(VERDICT_MEANING)
    text += Units(test).notes if test else []
    if model.rule_set:
        text.insert(0, model.how_it_decides)
    elif not model.is_one_tree:
        text.insert(
            0, "These are the first tree's rules. The prediction is the vote of all the trees."
        )
    text += [how_cut_off_decides(model)] if model.cut_off else []
    if len(book) > MOST_RULES:
        text.append(f"These are the {MOST_RULES} of {len(book):,} rules that cover most rows.")
    return Section("", " ".join(text), tuple(table))


def settings(project: Project) -> Section:
    options, question, holdout = project.options, project.question, project.holdout
    tested = formatting.plural(project.n_test, "row")
    whole = f" in whole groups of {question.group}" if question.group else ""
    splits = {
        "random": f"{tested}{whole}, chosen at random with seed {holdout.seed}",
        "latest": f"The latest {tested} by {question.time}",
        "last": f"The last {tested}",
        "file": f"{tested} of a second file",
    }
    roles = [(role.capitalize(), name) for role in ROLES if (name := getattr(question, role))]
    used = {project.target, *project.features, *(name for _, name in roles)}
    unused = [c.name for c in project.formats if c.name not in used]
    table = [
        ("Setting", "Value"),
        ("Data", project.data_name),
        ("Target", project.target),
        ("Columns", listed(project.features, 100)),
        *roles,
        *([("Left out", listed(unused, 100))] if unused else []),
        ("Training rows", f"{project.n_train:,}"),
        ("Test rows", splits.get(holdout.kind, tested) if project.n_test else "None"),
        ("Algorithm", f"{options.title}. {options.summary}"),
    ]
    for name, setting in options.settings().items():
        value = getattr(options, name)
        if setting.type is bool:
            value = "Yes" if value else "No"
        table.append(
            (
                setting.label,
                str(setting.unset if value is None else (setting.choices or {}).get(value, value)),
            )
        )
    if options.costs == "balanced":
        table.append(("Costs of errors", "Every class counts alike"))
    elif options.costs:
        table += [
            (f"Cost of answering {quoted(b)} for {quoted(a)}", formatting.exact(cost))
            for a, b, cost in options.costs
        ]
    focus = project.focus
    chosen = {
        "Class of interest": focus.label,
        "Cut-off": focus.top and f"The top {formatting.share(focus.top)}",
        "Gain for each one found": focus.gain and formatting.exact(focus.gain),
        "Cost of each contact": focus.cost and formatting.exact(focus.cost),
    }
    table += [(name, str(value)) for name, value in chosen.items() if value]
    table += [(f"Edit {number}", str(edit)) for number, edit in enumerate(project.edits, 1)]
    return Section("", table=tuple(table))
