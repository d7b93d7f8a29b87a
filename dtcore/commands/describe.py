"""Show how a file is read: its columns, what was done to it and what would be asked."""

import argparse
import json
from typing import Any

from dtcore import formatting
from dtcore.commands import asking
from dtcore.data.framing import Framing, frame_question
from dtcore.data.holdout import TOO_SMALL
from dtcore.data.notices import notices_of
from dtcore.data.read import Reading
from dtcore.data.roles import ROLES
from dtcore.data.sentence import sentence
from dtcore.data.summary import Summary, how_read, mean, summarise, values_text
from dtcore.formatting import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    asking.add_question_arguments(parser)


def run(args: argparse.Namespace) -> None:
    choices = asking.choices_of(args)
    files = asking.read(args, choices)
    reading = files.reading
    framing = frame_question(reading, choices, files.test)
    aim = framing.aim
    summary = summarise(reading, aim.target, aim.regression, aim.count)
    if args.json:
        print(json.dumps(_as_json(summary, framing), indent=2))
    else:
        print(_as_text(reading, summary, framing))
    notices = (n for n in notices_of(reading, choices, framing) if n.text != TOO_SMALL)
    asking.tell(files, aim.other_targets if aim.is_unsure else (), notices)


def _as_json(summary: Summary, framing: Framing) -> dict[str, Any]:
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
        "rows": len(summary.frame),
        "classes": summary.classes,
        "question": question | {role: getattr(aim, role) for role in ROLES},
        "columns": columns,
    }


def _as_text(reading: Reading, summary: Summary, framing: Framing) -> str:
    if summary.classes is None:
        outcome = f"continuous, {values_text(summary.frame[summary.target])}"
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
    rows = formatting.counted(len(summary.frame), "row")
    size = f"{rows}, {formatting.counted(len(reading.columns), 'column')}"
    top = [f"{reading.name}: {size}", how_read(reading), f"Target {summary.target}: {outcome}"]
    if framing.question.predictors:
        top.append(sentence(framing.question, framing.division))
    return "\n".join([*top, "", *lines])
