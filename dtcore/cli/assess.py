"""Cross-validate a tree, score two reference models beside it, and say how stable it is."""

import argparse
from typing import Any

from dtcore.cli.fit import add_tree_arguments, grown
from dtcore.cli.printing import print_json, print_table, show_progress
from dtcore.compare.assessment import Assessment
from dtcore.compare.references import TITLES
from dtcore.study.assessing import assessed, paragraphs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    add_tree_arguments(parser)


def run(args: argparse.Namespace) -> None:
    _, work = grown(args)
    found = assessed(work, show_progress)
    show_progress(1.0, "")
    if args.json:
        print_json({"question": work.asked.sentence} | _as_data(found))
        return
    findings = work.findings()
    print(work.asked.sentence, *paragraphs(findings, found), sep="\n\n", end="\n\n")
    if findings.diagnostics:
        print(f"On the {findings.kind} rows: {', '.join(map(str, findings.diagnostics))}\n")
    print(found.method, end="\n\n")
    for table in filter(None, (found.score_table(), found.column_table())):
        print_table(table)


def _as_data(found: Assessment) -> dict[str, Any]:
    seen, own = found.recurrence, found.tree
    assert seen is not None
    assert own is not None
    n, scores = len(seen.sizes), found.references
    columns = zip(found.table.schema.features, seen.used, seen.root, strict=True)
    return {
        "measure": found.measure.name.lower().removeprefix("expected "),
        "method": found.method,
        "tree": own._asdict(),
        "baseline": found.baseline._asdict(),
        "references": {name: scores[name]._asdict() if name in scores else None for name in TITLES},
        "leaves": [min(seen.sizes), max(seen.sizes)],
        "columns": {c.name: {"used": used / n, "root": root / n} for c, used, root in columns},
        "splits": [{"node": node, "recurs": times / n} for node, times in seen.splits.items()],
    }
