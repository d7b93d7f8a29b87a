"""Grow a tree, print it, and test it on held-out rows."""

import argparse
from dataclasses import replace

from dtcore.cli import question_options, settings_options
from dtcore.cli.output import Output, write_whole
from dtcore.data.sentence import leak_caution
from dtcore.data.spreadsheet import to_csv
from dtcore.explain import as_text, explain, full_worksheet
from dtcore.explain.explanation import root_only_reason
from dtcore.formatting import quoted
from dtcore.learn.fitting import Fit
from dtcore.learn.options import ALGORITHMS, default_algorithm, options_for
from dtcore.model.text import to_text
from dtcore.results.focus import Focus
from dtcore.saving import project
from dtcore.study.work import Problem, Work, solve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--explain", action="store_true", help="print the worksheet of every node")
    add("--output", type=Output, metavar="MODEL.json", help="save the model")
    add("--segments", type=Output, metavar="OUT.csv", help="write the segments, best first")
    add_tree_arguments(parser)


def add_tree_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--algorithm",
        type=str.lower,
        choices=ALGORITHMS,
        help="auto is the page's Automatic. Default: c4.5, or cart for a numeric target",
    )
    add("--focus", metavar="CLASS", help="the class to find; default: the rarest")
    add(
        "--top",
        type=float,
        metavar="SHARE",
        help="a cut-off: answer that class for this share of the rows, such as 0.15",
    )
    add("--jobs", type=int, default=1, metavar="N", help="threads; -1 for one on every core")
    question_options.add_question_arguments(parser)
    settings_options.add_setting_arguments(parser)


def grown(args: argparse.Namespace) -> tuple[Problem, Work]:
    problem = question_options.load(args, question_options.choices_of(args))
    regression = problem.question.regression
    algorithm = args.algorithm or default_algorithm(regression)
    options = options_for(algorithm, regression, **settings_options.settings_of(args))
    focus = Focus.checked(problem.dataset.train.schema, args.focus, args.top)
    return problem, solve(replace(problem, focus=focus), options, n_jobs=args.jobs)


def run(args: argparse.Namespace) -> None:
    problem, work = grown(args)
    notes = [*work.dataset.notes[len(problem.dataset.notes) :], work.options.automatic_sentence]
    notes += [*work.fit.notes, *root_only_reason(work.fit)]
    if args.segments:
        found = work.findings()
        write_whole(args.segments, [to_csv(found.segments.frame())])
        ranked_by = "mean" if found.position is None else f"share of {quoted(found.label)}"
        notes += [f"Segments are ranked by their {ranked_by}.", *found.segment_notes]
    if args.output:  # before printing, which ends when its reader does, as in `| head`
        write_whole(args.output, [project.save(work.project()).encode()])
    settings_options.notify(filter(None, notes))
    print(work.asked.sentence, end="\n\n")
    print(to_text(work.fit.model, work.findings().rounding).rstrip(), end="\n\n")
    print(*(results := work.results()), sep="\n")
    if results[0].interval:
        print(f"The 95% interval of the {results[0].value} is {results[0].interval}.")
    if work.asked.leaks:
        print(leak_caution(work.asked.leaks))
    if args.explain:
        _print_worksheets(work.fit)


def _print_worksheets(fitted: Fit) -> None:
    for trial, model in enumerate(fitted.trees):
        waiting = [model.node()]
        while waiting:
            node = waiting.pop()
            waiting += node.children[::-1]
            place = " AND ".join(c.text() for c in node.conditions) or "The root"
            prefix = f"Trial {trial + 1}: " if len(fitted.trees) > 1 else ""
            print(f"\n=== {prefix}{place} ===\n")
            print(as_text(full_worksheet(explain(fitted, node.id, trial))))
