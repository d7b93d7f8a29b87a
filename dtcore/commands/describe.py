"""Show how a file is read: its columns, what was done to it and what would be asked."""

import argparse
import json
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from dtcore import formatting
from dtcore.commands import asking
from dtcore.data.encoding import level_text
from dtcore.data.framing import Aim, Framing, frame_question
from dtcore.data.holdout import TOO_SMALL
from dtcore.data.notices import notices_of
from dtcore.data.read import ColumnInfo, Reading
from dtcore.data.roles import ROLES
from dtcore.data.sentence import sentence
from dtcore.data.summary import how_read, mean, values_text
from dtcore.formatting import listed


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
    asking.add_question_arguments(parser)


def run(args: argparse.Namespace) -> None:
    choices = asking.choices_of(args)
    files, aim = asking.aimed(asking.read(args, choices), choices)
    reading = files.reading
    framing = frame_question(reading, choices, files.test, aim)
    aim = framing.aim
    summary = _summarise(reading, aim)
    if files.origin and reading.drawn:
        summary = summary._replace(n_whole=reading.drawn.draw.n_rows)
        if not (aim.regression or aim.count):
            sizes = files.origin.class_sizes(reading, files.options, aim.target)
            summary = summary._replace(classes=sizes, n_whole=sum(sizes.values()))
    if args.json:
        print(json.dumps(_as_json(summary, framing), indent=2))
    else:
        print(_as_text(reading, summary, framing))
    notices = (n for n in notices_of(reading, choices, framing) if n.text != TOO_SMALL)
    asking.tell(files, framing.left_out, aim.other_targets if aim.is_unsure else (), notices)


def _summarise(reading: Reading, aim: Aim) -> _Summary:
    frame = reading.frame
    columns = [column for column in reading.columns if column.name != aim.target]
    if frame[aim.target].hasnans:
        frame = frame[frame[aim.target].notna()]
        missing, distinct = frame.isna().sum(), frame.nunique()
        columns = [
            replace(c, missing=int(missing[c.name]), distinct=distinct[c.name]) for c in columns
        ]
    if aim.regression:
        return _Summary(frame, None, columns)
    by_class = frame.groupby(frame[aim.target])
    cases = by_class[aim.count].sum() if aim.count else by_class.size()
    return _Summary(frame, {level_text(label): int(n) for label, n in cases.items() if n}, columns)


def _as_json(summary: _Summary, framing: Framing) -> dict[str, Any]:
    columns = [
        {
            "name": column.name,
            "kind": "categorical" if column.kind == "ordered" else column.kind,
            "used": column.name not in framing.left_out,
            "missing": column.missing,
            "mean": mean(summary.frame[column.name]),
        }
        for column in summary.columns
    ]
    aim = framing.aim
    question = {"target": aim.target, "other_targets": aim.other_targets}
    return {
        "rows": summary.n_whole or len(summary.frame),
        **({"sample": len(summary.frame)} if summary.n_whole else {}),
        "classes": summary.classes,
        "question": question | {role: getattr(aim, role) for role in ROLES},
        "columns": columns,
    }


def _as_text(reading: Reading, summary: _Summary, framing: Framing) -> str:
    target = framing.aim.target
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
            f"no: {reason}" if (reason := framing.left_out.get(column.name)) else "yes",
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
    rows = formatting.counted(summary.n_whole or len(summary.frame), "row")
    size = f"{rows}, {formatting.counted(len(reading.columns), 'column')}"
    top = [f"{reading.name}: {size}", how_read(reading), f"Target {target}: {outcome}"]
    if framing.question.predictors:
        top.append(sentence(framing.question, framing.division))
    if summary.n_whole:
        has_own = framing.aim.regression or framing.aim.count
        whose = "The target's and the columns'" if has_own else "The columns'"
        top.append(f"{whose} figures are those of {len(summary.frame):,} sampled rows.")
    return "\n".join([*top, "", *lines])
