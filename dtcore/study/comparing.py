"""Who takes part in a comparison, and on which rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from dtcore import formatting
from dtcore.compare.contenders import Contender, contenders, timed_fit
from dtcore.compare.held_out import Comparison, always_holding_out, compare
from dtcore.data.table import Table, size_of
from dtcore.engine.run import Progress, step
from dtcore.learn.options import Options
from dtcore.results.focus import Focus
from dtcore.study.work import Cache, Problem, Work, no_cache


def with_test_rows(problem: Problem, cache: Cache = no_cache) -> Problem:
    """The problem itself, unless that holds nothing out."""
    question, dataset = problem.question, problem.dataset
    if dataset.test is not None or dataset.copies is not None:
        return problem
    holdout = always_holding_out(question.holdout).settled(len(dataset.train), bool(question.time))
    question = replace(question, holdout=holdout)
    rows = cache("compared rows", (dataset, question), partial(question.dataset, problem.reading))
    return replace(problem, asked=replace(problem.asked, question=question, rows=rows))


def compared(
    problem: Problem,
    settings: Sequence[Options],
    own: Work | None = None,
    progress: Progress | None = None,
    cache: Cache = no_cache,
) -> tuple[Comparison, list[str]]:
    """The comparison, and notes on how it was made. An edited or imported tree joins as it is."""
    tested = with_test_rows(problem, cache)
    dataset, is_split_anew = tested.dataset, tested is not problem
    field, notes = contenders(settings), []
    for k, contender in enumerate(field):
        if own and own.options == contender.options and not is_split_anew:
            field[k] = replace(contender, fitted=own.learned)
        else:
            doing = step(progress, k, len(field) + 1, f"Growing {contender.name}")
            grow = partial(timed_fit, dataset.train, contender.options, doing)
            fitted = cache("contender", (dataset.train, contender.options), grow)
            field[k] = replace(contender, fitted=fitted)
    if dataset.n_whole and tested.question.holdout.kind != "file":
        notes.append(f"Contenders are compared on a sample of {_rows(dataset.test, 'test row')}.")
    if is_split_anew:
        notes.append(
            f"A comparison needs unseen rows, so it holds out {_rows(dataset.test, 'row')} and "
            f"trains on {_rows(dataset.train, 'row')}. Your own tree was trained on them all."
        )
    if problem.focus.top is not None:
        notes.append("Contenders answer without your cut-off.")
    given = own.edited if own and own.edits else problem.imported and problem.imported.fit
    if given and is_split_anew:
        which = "The imported" if problem.imported else "Your edited"
        notes.append(f"{which} tree has seen every row, so it cannot take part.")
    elif given:
        field.append(Contender.as_it_is(given))
    rest = dataset.copies, problem.asked.leaks, Focus(problem.focus.label)
    testing = step(progress, len(settings), len(settings) + 1, "Testing the contenders")
    return compare(dataset.train, dataset.test, field, testing, *rest), notes


def _rows(table: Table | None, noun: str) -> str:
    return formatting.plural(size_of(table) if table else 0, noun)
