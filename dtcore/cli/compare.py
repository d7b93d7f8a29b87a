"""Compare algorithms on held-out rows and by repeated cross-validation, and say if one wins."""

import argparse
import json
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from dtcore.cli import question_options, settings_options
from dtcore.cli.printing import print_json, print_table, show_progress
from dtcore.compare import tables
from dtcore.compare.auc import AucMeasure
from dtcore.compare.contenders import contenders
from dtcore.compare.cross_validation import CrossValidation, cross_validate
from dtcore.compare.folds import Folds
from dtcore.compare.held_out import Comparison, Ranked, Scores, always_holding_out
from dtcore.compare.verdict import Verdict
from dtcore.data.table import Table, size_of
from dtcore.data.units import Units
from dtcore.errors import UserError
from dtcore.learn.options import Costs, Options, default_algorithms, options_for
from dtcore.results.focus import Focus
from dtcore.results.measure import NumberFigures
from dtcore.study.comparing import compared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--algorithms",
        nargs="+",
        type=str.lower,
        metavar="NAME",
        help="two or more of auto, id3, c4.5, c5.0, cart and chaid, each with any settings, as in "
        "c4.5:criterion=gini,max_depth=3 or c4.5:rules or c5.0:trials=10 "
        "(default: id3 c4.5, or cart chaid for a numeric target)",
    )
    add("--folds", type=int, metavar="N", help="of the cross-validation (default: 5)")
    add(
        "--repeats",
        type=int,
        metavar="N",
        help="of the cross-validation (default: 3, fewer for a large table); "
        "0 judges by the held-out rows alone",
    )
    add(
        "--focus",
        metavar="CLASS",
        help="the class of interest; where it is rare, ranking is judged too "
        "(default: the rarer of two)",
    )
    add("--json", action="store_true", help="print every figure as JSON")
    question_options.add_question_arguments(parser)
    settings_options.add_cost_arguments(parser)


def run(args: argparse.Namespace) -> None:
    choices, only_folds = question_options.choices_of(args), args.test_size == 0
    if only_folds and args.repeats == 0:
        raise UserError("With --test-size 0 and --repeats 0 there is nothing to judge by.")
    if not only_folds:
        choices = replace(choices, holdout=always_holding_out(choices.holdout))
    problem = question_options.load(args, choices)
    asked, dataset = problem.asked, problem.dataset
    train, costs = dataset.train, settings_options.costs_of(args)
    regression = train.schema.is_regression
    names = args.algorithms or default_algorithms(regression)
    settings = [_options(name, regression, costs) for name in names]
    focus = Focus.checked(train.schema, args.focus)
    folds = None if args.repeats == 0 else _folds(args, train, is_needed=only_folds)

    held = crossed = None
    test, copies, leaks = dataset.test, dataset.copies, asked.leaks
    if not only_folds and not (folds and copies and not test):
        held = compared(replace(problem, focus=focus), settings, None, show_progress)[0]
    if folds:
        crossed = cross_validate(train, contenders(settings), folds, show_progress, leaks, focus)
    show_progress(1.0, "")
    settings_options.notify(held.cautions if held else ())
    judged = crossed or held
    assert judged is not None
    ranked = (crossed and crossed.ranked) or (held and held.ranked) or None
    if args.json:
        data = {"question": asked.sentence} | _as_data(judged.verdict, ranked, held, crossed)
        print_json(data)
        return
    print(asked.sentence, end="\n\n")
    if held:
        tested = f"{'a sample of ' if dataset.is_countable else ''}{size_of(held.test):,.0f}"
        print(f"Trained on {size_of(train):,.0f} rows and tested on {tested}\n")
        print_table(tables.main_table(held))
    if held and crossed:
        said = [
            verdict for _, verdict in held.verdicts if not ranked or verdict is not ranked.verdict
        ]
        print("On this one split:", "\n".join(verdict.sentence for verdict in said), end="\n\n")
    if crossed:
        print(f"{crossed.folds} of the training rows\n")
        for part in filter(None, (crossed, crossed.ranked)):
            print_table(tables.fold_table(part))
    print(f"Verdict: {judged.verdict.sentence}\n{judged.verdict.method}")
    if ranked:
        print(f"\nOn ranking: {ranked.verdict.sentence}\n{ranked.verdict.method}")


def _folds(args: argparse.Namespace, train: Table, is_needed: bool) -> Folds | None:
    """None for a table that fills no folds, unless they were asked for."""
    usual = Folds.usual(train, args.seed)
    n_folds = usual.n_folds if args.folds is None else args.folds
    folds = Folds(n_folds, args.repeats or usual.repeats, args.seed)
    try:
        return folds.fitted_to(train)
    except UserError as error:
        if is_needed or args.folds is not None:
            raise
        settings_options.notify([f"{error} The verdict is that of the held-out rows."])
        return None


def _options(text: str, regression: bool, costs: Costs) -> Options:
    algorithm, _, changes = text.partition(":")
    known = options_for(algorithm, regression).settings()
    settings: dict[str, Any] = {}
    for change in filter(None, changes.split(",")):
        name, _, value = change.partition("=")
        name = name.replace("-", "_")
        if name not in known:
            raise UserError(f"{algorithm} has no setting {name}. It has {', '.join(known)}.")
        try:
            settings[name] = json.loads(value or ("true" if known[name].type is bool else ""))
        except ValueError:
            settings[name] = value
    return options_for(algorithm, regression, costs=costs, **settings)


def _as_data(
    verdict: Verdict,
    ranked: Ranked | CrossValidation | None,
    held: Comparison | None,
    crossed: CrossValidation | None,
) -> dict[str, Any]:
    return _judgement(verdict) | {
        "ranking": ranked and _ranking(ranked),
        "held_out": held and _held_out(held),
        "cross_validation": crossed and _both_measures(crossed),
    }


def _judgement(verdict: Verdict) -> dict[str, Any]:
    winner = verdict.winner
    return {
        "winner": winner and winner.options.algorithm,
        "winning_contender": winner and winner.name,
        "verdict": verdict.sentence,
        "method": verdict.method,
    }


def _ranking(ranked: Ranked | CrossValidation) -> dict[str, Any]:
    assert isinstance(ranked.measure, AucMeasure)
    return {"class": ranked.measure.label} | _judgement(ranked.verdict)


def _tests(verdict: Verdict) -> list[dict[str, Any]]:
    return [
        vars(pair) | {"first": pair.first.name, "second": pair.second and pair.second.name}
        for pair in verdict.pairs
    ]


def _held_out(held: Comparison) -> dict[str, Any]:
    def scored(scores: Scores) -> dict[str, Any]:
        own = {"training": scores.training, "test": scores.test, "interval": scores.interval}
        own |= {} if scores.copies is None else {"copies": scores.copies}
        if isinstance(matrix := scores.figures, NumberFigures):
            return own | asdict(matrix)
        names = "accuracy", "balanced_accuracy", "kappa", "precision", "recall", "f1"
        return own | {name: getattr(matrix, name) for name in names} | {"confusion": matrix.counts}

    results = [
        {"name": o.name, "algorithm": o.fit.options.algorithm}
        | scored(o.scores)
        | {"leaves": o.fit.model.n_leaves, "depth": o.fit.model.depth, "seconds": o.fit.seconds}
        for o in held.outcomes
    ]
    return _judgement(held.verdict) | {
        "measure": held.measure.name,
        "training_rows": round(size_of(held.train)),
        "test_rows": round(size_of(held.test)),
        "test_groups": None if held.test.groups is None else round(Units(held.test).size),
        "classes": held.test.schema.classes or None,
        "contenders": results,
        "baseline": scored(held.baseline),
        "tests": _tests(held.verdict),
        "ranking": held.ranked and _held_out_ranking(held.ranked),
    }


def _held_out_ranking(ranked: Ranked) -> dict[str, Any]:
    results = [
        {"name": e.contender.name, "auc": e.score, "interval": e.interval} for e in ranked.entries
    ]
    return _ranking(ranked) | {"contenders": results, "tests": _tests(ranked.verdict)}


def _both_measures(crossed: CrossValidation) -> dict[str, Any]:
    ranked = crossed.ranked
    ranking = ranked and _ranking(ranked) | _cross_validation(ranked)
    return _cross_validation(crossed) | {"ranking": ranking}


def _cross_validation(crossed: CrossValidation) -> dict[str, Any]:
    def scored(by_fold: np.ndarray) -> dict[str, Any]:
        return {"mean": by_fold.mean(), "interval": crossed.interval(by_fold), "scores": by_fold}

    results = [
        {"name": c.name, "algorithm": c.options.algorithm, "leaves": sizes.mean()} | scored(scores)
        for c, scores, sizes in zip(crossed.contenders, crossed.scores, crossed.sizes, strict=True)
    ]
    return _judgement(crossed.verdict) | {
        "measure": crossed.measure.name,
        "folds": crossed.folds.n_folds,
        "repeats": crossed.folds.repeats,
        "contenders": results,
        "baseline": scored(crossed.baseline),
        "tests": _tests(crossed.verdict),
    }
