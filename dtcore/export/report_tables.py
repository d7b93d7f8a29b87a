"""The report's tables, as plain text."""

from collections.abc import Callable, Sequence

import numpy as np

from dtcore import formatting
from dtcore.data.roles import ROLES
from dtcore.data.table import Table
from dtcore.evaluate.units import Units
from dtcore.explain import Section
from dtcore.formatting import listed
from dtcore.model.models import Model, TreeModel
from dtcore.model.ruleset import RuleSet
from dtcore.model.text import how_rules_decide
from dtcore.model.wording import PLAIN
from dtcore.rule_tables import RuleReport
from dtcore.rules import Figures, RuleBook
from dtcore.saving.project import Project

MOST_RULES = 500
_DEFINITIONS = (
    "Rows are those that meet the conditions. Support is the share of all rows that meet them and "
    "have the class. Confidence is the share of the covered rows that have the class. Lift is "
    "confidence over the class's share of all rows."
)
_NUMBER_DEFINITIONS = (
    "Support is the share of all rows that meet the conditions. Error is the root mean squared "
    "error of the rule's prediction on them."
)


def rules(model: Model, trees: Sequence[TreeModel], test: Table | None) -> Section:
    """The rules that cover most rows, in their own order. Of boosted trees, the first tree's."""
    book = RuleBook(model if isinstance(model, RuleSet) else trees[0])
    report = RuleReport(book, test)
    training, tested = report.in_training, report.in_test
    positions = np.sort(np.argsort(-training.covered, kind="stable")[:MOST_RULES])
    names = ["Mean", "Error"] if training.is_regression else ["Confidence", "Lift"]
    names = ["Rows", "Support", *names]
    heads = names + [f"Test {name.lower()}" for name in names if tested]
    table = [("#", "If", f"Then {model.schema.target.name}", *heads)]
    columns = _figures(training, None) + (_figures(tested, report.failed) if tested else [])
    for k in positions.tolist():
        words = str(k + 1), PLAIN.premise(book.terms(k)), book.label(k)
        table.append((*words, *(column(k) for column in columns)))
    text = [_NUMBER_DEFINITIONS if training.is_regression else _DEFINITIONS]
    if tested and not tested.is_regression:
        text.append("Test confidence has its 95% interval.")
    text += Units(test).notes if test else []
    if isinstance(model, RuleSet):
        text.insert(0, how_rules_decide(model))
    elif len(trees) > 1:
        text.insert(
            0, "These are the first tree's rules. The prediction is the vote of all the trees."
        )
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
            (f"Cost of calling {a} {b}", formatting.exact(cost)) for a, b, cost in options.costs
        ]
    table += [(f"Edit {number}", str(edit)) for number, edit in enumerate(project.edits, 1)]
    return Section("", table=tuple(table))
