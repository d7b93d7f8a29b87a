"""Show how a file is read: its columns, what was done to it and what would be asked."""

import argparse
import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import pandas as pd

from dtcore import formatting
from dtcore.cli import question_options
from dtcore.data.asking import Asked, outline
from dtcore.data.column_format import ColumnInfo
from dtcore.data.encoding import level_text
from dtcore.data.holdout import TOO_SMALL
from dtcore.data.question import Question
from dtcore.data.read import Reading
from dtcore.data.roles import ROLES
from dtcore.data.summary import how_read, mean, values_text
from dtcore.formatting import listed

if TYPE_CHECKING:
    from dtcore.database.origin import Origin


class _Summary(NamedTuple):
    """Everything is over `frame`, the rows that have a target. `columns` omits the target.

    With `n_whole`, the frame is a sample of so many rows, and the classes are of them all
    unless the rows have counts.
    """

    frame: pd.DataFrame
    classes: dict[str, int] | None
    columns: list[ColumnInfo]
    n_whole: int | None = None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    question_options.add_question_arguments(parser)


def run(args: argparse.Namespace) -> None:
    choices = question_options.choices_of(args)
    source, options, reading, choices, test = question_options.read(args, choices)
    reading, settled = source.sample_for(reading, options, choices)
    asked = outline(reading, choices, test, settled)
    question = asked.question
    summary = _summarise(reading, question)
    if reading.sampled:
        summary = summary._replace(n_whole=reading.sampled.plan.n_rows)
        if not (question.regression or question.count):
            sizes = cast("Origin", source).class_sizes(reading, options, question.target)
            summary = summary._replace(classes=sizes, n_whole=sum(sizes.values()))
    if args.json:
        print(json.dumps(_as_json(summary, asked), indent=2))
    else:
        print(_as_text(reading, summary, asked))
    notices = tuple(notice for notice in asked.notices if notice.text != TOO_SMALL)
    question_options.tell(reading, test, replace(asked, notices=notices))


def _summarise(reading: Reading, question: Question) -> _Summary:
    frame = reading.frame
    columns = [column for column in reading.columns if column.name != question.target]
    if frame[question.target].hasnans:
        frame = frame[frame[question.target].notna()]
        missing, distinct = frame.isna().sum(), frame.nunique()
        columns = [
            replace(c, missing=int(missing[c.name]), distinct=distinct[c.name]) for c in columns
        ]
    if question.regression:
        return _Summary(frame, None, columns)
    by_class = frame.groupby(frame[question.target])
    cases = by_class[question.count].sum() if question.count else by_class.size()
    return _Summary(frame, {level_text(label): int(n) for label, n in cases.items() if n}, columns)


def _as_json(summary: _Summary, asked: Asked) -> dict[str, Any]:
    columns = [
        {
            "name": column.name,
            "kind": "categorical" if column.kind == "ordered" else column.kind,
            "used": column.name not in asked.left_out,
            "missing": column.missing,
            "mean": mean(summary.frame[column.name]),
        }
        for column in summary.columns
    ]
    question = {"target": asked.question.target, "other_targets": asked.other_targets}
    return {
        "rows": summary.n_whole or len(summary.frame),
        **({"sample": len(summary.frame)} if summary.n_whole else {}),
        "classes": summary.classes,
        "question": question | {role: getattr(asked.question, role) for role in ROLES},
        "columns": columns,
    }


def _as_text(reading: Reading, summary: _Summary, asked: Asked) -> str:
    target = asked.question.target
    if summary.classes is None:
        outcome = f"continuous, {values_text(summary.frame[target])}"
    else:
        outcome = listed([f"{label} ({count:,})" for label, count in summary.classes.items()], 20)
    table = [("Column", "Kind", "Missing", "Distinct", "Used", "Values")] + [
        (
            column.name,
            column.kind,
            f"{column.missing:,}",
            f"{column.distinct:,}",
            f"no: {reason}" if (reason := asked.left_out.get(column.name)) else "yes",
            values_text(summary.frame[column.name]),
        )
        for column in summary.columns
    ]
    widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
    lines = [
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>><<", widths, strict=True)
        ).rstrip()
        for row in table
    ]
    rows = formatting.plural(summary.n_whole or len(summary.frame), "row")
    size = f"{rows}, {formatting.plural(len(reading.columns), 'column')}"
    top = [f"{reading.name}: {size}", how_read(reading), f"Target {target}: {outcome}"]
    if asked.question.predictors:
        top.append(asked.sentence)
    if summary.n_whole:
        has_own = asked.question.regression or asked.question.count
        whose = "The target's and the columns'" if has_own else "The columns'"
        top.append(f"{whose} figures are those of {len(summary.frame):,} sampled rows.")
    return "\n".join([*top, "", *lines])
