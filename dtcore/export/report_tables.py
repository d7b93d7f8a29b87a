"""The report's tables, as plain text."""

from collections.abc import Callable

import numpy as np

from dtcore import formatting
from dtcore.data.roles import ROLES
from dtcore.data.weighing import amounts_of
from dtcore.evaluate.metrics import class_figures
from dtcore.evaluate.units import Units
from dtcore.explain import Section
from dtcore.findings import Findings
from dtcore.findings.segments import FEWEST_TO_JUDGE, overall_of, value_of
from dtcore.formatting import listed, quoted
from dtcore.model.models import Ensemble
from dtcore.model.ruleset import RuleSet
from dtcore.model.text import how_cut_off_decides, how_rules_decide
from dtcore.model.wording import PROSE
from dtcore.rule_tables import RuleReport
from dtcore.rules import Figures
from dtcore.saving.project import Project

MOST_RULES = 500
_BEST_SHOWN, _WORST_SHOWN = 24, 8
_WIDEST_MATRIX = 20
_DEFINITIONS = (
    "Rows are those that meet the conditions. Support is the share of all rows that meet them and "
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
    is_number, target = training.is_regression, found.model.schema.target.name
    write = formatting.rounded if is_number else formatting.share
    what = f"Mean {target}" if is_number else f"Share of {quoted(found.label, 20)}"
    columns = {
        "Rows": _cells(formatting.whole, training.covered),
        what: _cells(write, value_of(training)),
    }
    judged, on = test or training, "Test " if test else ""
    if is_number:
        columns["Usual range"] = _spans(write, *segments.usual.T)
    if test:
        columns["Test rows"] = _cells(formatting.whole, test.covered)
        columns["Test mean" if is_number else "Test share"] = _cells(write, value_of(test))
        columns["95% interval"] = _spans(write, *segments.interval)
    if not is_number:
        columns[f"{on}lift".capitalize()] = _cells("{:.1f}×".format, judged.lift)
        columns["Found so far"] = _cells(write, segments.running(judged)[1])
    if test:
        columns[""] = segments.verdicts.tolist()
    n_between = len(order) - _BEST_SHOWN - _WORST_SHOWN
    shown = order[:_BEST_SHOWN] + order[-_WORST_SHOWN:] if n_between > 1 else order
    table = [
        (str(segments.numbers[p]), segments.premise(p, PROSE), *(c[p] for c in columns.values()))
        for p in shown
    ]
    if n_between > 1:
        gap = f"{n_between:,} more segments lie between these."
        table.insert(_BEST_SHOWN, ("…", gap, *[""] * len(columns)))
    by = f"mean {target}" if is_number else f"share of {target} = {found.label}"
    text = [f"Ranked by their {by} in training, which is {write(overall_of(training))} overall."]
    if not is_number:
        text.append(
            "Lift is a segment's share over the overall one. Found so far is the part of all "
            f"{on.lower()}rows with that outcome that is in this segment or a higher one."
        )
    if test:
        text.append(
            f"A segment held if it has {FEWEST_TO_JUDGE} test rows or more, and their whole "
            "interval stays on its side of the overall figure."
        )
    return Section("", " ".join([*text, *found.segment_notes]), (("#", "Who", *columns), *table))


def _cells(write: Callable[[float], str], values: np.ndarray) -> list[str]:
    return [write(value) if np.isfinite(value) else "" for value in values.tolist()]


def _spans(write: Callable[[float], str], low: np.ndarray, high: np.ndarray) -> list[str]:
    ends = zip(_cells(write, low), _cells(write, high), strict=True)
    return [a if a == b else f"{a} to {b}" for a, b in ends]


def by_class(found: Findings) -> list[Section]:
    """The confusion matrix, and each class's figures."""
    table, matrix = found.table, found.confusion
    if table is None or matrix is None:
        return []
    classes = table.schema.classes
    own = class_figures(table.labels, found.predicted, len(classes), amounts_of(table))
    shares = (
        [cell or "–" for cell in _cells("{:.3f}".format, values)]
        for values in (own.precision, own.recall, own.f1)
    )
    sizes = _cells(formatting.whole, own.confusion.sum(axis=1))
    heads = "Class", f"{found.kind.capitalize()} rows", "Precision", "Recall", "F1"
    each = Section("Each class", table=(heads, *zip(classes, sizes, *shares, strict=True)))
    if len(classes) > _WIDEST_MATRIX:
        return [each]
    counts = ((name, *map("{:,}".format, row)) for name, *row in matrix.itertuples())
    title = f"Confusion matrix of the {found.kind} rows"
    return [Section(title, table=(("True ↓ Predicted →", *matrix.columns), *counts)), each]


def rules(found: Findings) -> Section:
    """The rules that cover most rows, in their own order. Of boosted trees, the first tree's."""
    model, book, test = found.model, found.segments.book, found.test
    report = RuleReport(book, test)
    training, tested = report.in_training, report.in_test
    positions = np.sort(np.argsort(-training.covered, kind="stable")[:MOST_RULES])
    names = ["Mean", "Error"] if training.is_regression else ["Confidence", "Lift"]
    names = ["Rows", "Support", *names]
    heads = names + [f"Test {name.lower()}" for name in names if tested]
    table = [("#", "If", f"Then {model.schema.target.name}", *heads)]
    columns = _figures(training, None) + (_figures(tested, report.failed) if tested else [])
    for k in positions.tolist():
        words = str(k + 1), found.segments.premise(k), book.label(k)
        table.append((*words, *(column(k) for column in columns)))
    text = [_NUMBER_DEFINITIONS if training.is_regression else _DEFINITIONS]
    if tested and not tested.is_regression:
        text.append("Test confidence has its 95% interval.")
    text += Units(test).notes if test else []
    if isinstance(model, RuleSet):
        text.insert(0, how_rules_decide(model))
    elif isinstance(model, Ensemble):
        text.insert(
            0, "These are the first tree's rules. The prediction is the vote of all the trees."
        )
    text += [how_cut_off_decides(model)] if model.cut_off else []
    if len(book) > MOST_RULES:
        text.append(f"These are the {MOST_RULES} of {len(book):,} rules that cover most rows.")
    return Section("", " ".join(text), tuple(table))


def _figures(figures: Figures, failed: np.ndarray | None) -> list[Callable[[int], str]]:
    def column(values: np.ndarray, write: Callable[[float], str]) -> Callable[[int], str]:
        return lambda k: write(values[k]) if figures.covered[k] and np.isfinite(values[k]) else ""

    def rows(k: int) -> str:
        none = "0" if failed is None else "no test rows"
        return formatting.count(figures.covered[k]) if figures.covered[k] else none

    support = column(figures.support, formatting.percent)
    if figures.is_regression:
        return [
            rows,
            support,
            *(column(v, formatting.rounded) for v in (figures.mean, figures.error)),
        ]
    share, (low, high) = column(figures.confidence, formatting.percent), figures.interval

    def confidence(k: int) -> str:
        if failed is None or not figures.covered[k]:
            return share(k)
        return f"{share(k)}\n{low[k]:.0%} to {high[k]:.0%}" + (
            "\ndid not hold" if failed[k] else ""
        )

    return [rows, support, confidence, column(figures.lift, "{:.2f}".format)]


def settings(project: Project) -> Section:
    options, question, holdout = project.options, project.question, project.holdout
    tested = formatting.counted(project.n_test, "row")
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
