"""Grow a tree, print it, and test it on held-out rows."""

import argparse

from dtcore.commands import asking, training
from dtcore.commands.output import output_path, write_whole
from dtcore.data.sentence import giveaway_caution
from dtcore.evaluate.headline import headline
from dtcore.explain import as_text, explain, full_worksheet
from dtcore.explain.explanation import root_only_reason
from dtcore.learn.fitting import Fit, fit
from dtcore.learn.options import CLASSIFIERS, options_for
from dtcore.model.text import to_text
from dtcore.saving import project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--algorithm",
        type=str.lower,
        choices=CLASSIFIERS,
        help="default: c4.5, or cart for a numeric target",
    )
    add("--explain", action="store_true", help="print the worksheet of every node")
    add("--output", metavar="MODEL.json", help="save the model")
    add("--jobs", type=int, default=1, metavar="N", help="threads; -1 for one on every core")
    asking.add_question_arguments(parser)
    training.add_setting_arguments(parser)


def run(args: argparse.Namespace) -> None:
    output = output_path(args.output, args.file, args.test_file)
    files, asked = asking.load(args, asking.choices_of(args))
    dataset, regression = asked.dataset, asked.question.regression
    algorithm = args.algorithm or ("cart" if regression else "c4.5")
    options = options_for(algorithm, regression, **training.settings_of(args))
    fitted = fit(dataset.train, options, n_jobs=args.jobs)
    if output:  # before printing, which ends when its reader does, as in `| head`
        work = project.Project.of(files.reading, files.options, asked.question, dataset, fitted)
        write_whole(output, [project.save(work).encode()])
    training.notify([*fitted.notes, *root_only_reason(fitted)])
    print(asked.sentence, end="\n\n")
    print(to_text(fitted.model).rstrip(), end="\n\n")
    print(*headline(fitted, dataset.test, copies=dataset.copies), sep="\n")
    if asked.giveaways:
        print(giveaway_caution(asked.giveaways))
    if args.explain:
        _print_worksheets(fitted)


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
