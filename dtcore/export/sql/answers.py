"""Any model's prediction and probabilities as SQL."""

from collections.abc import Sequence

import numpy as np

from dtcore.export.sql.expressions import BREAK, Outcome, Values, case, chain
from dtcore.export.sql.steps import Steps
from dtcore.export.sql.syntax import double
from dtcore.export.sql.trees import blend, choice
from dtcore.model import routing
from dtcore.model.ensemble import Ensemble
from dtcore.model.models import TIE, CutOff, Model, TreeModel
from dtcore.model.ruleset import RuleSet

_MOST_LEAVES_TO_READ = 32


def answers(
    model: Model, values: Values, steps: Steps, with_chances: bool
) -> tuple[Outcome, list[Outcome]]:
    """The prediction and, if asked for, each class's probability."""
    labels = [values.dialect.string(label) for label in model.schema.classes]
    chances: Sequence[Outcome] = []
    if isinstance(model, RuleSet) and model.voting:
        prediction, chances = _voted(model, values, steps, labels, with_chances)
    elif isinstance(model, RuleSet):
        prediction = first_rule(model, values, [labels[k] for k in model.labels])
        if with_chances:
            chances = [first_rule(model, values, [*map(double, p)]) for p in model.answers.T]
    elif isinstance(model, Ensemble):
        chances = _boosted(model, values, steps)
        prediction = decision(chances, chances, labels, model.cut_off)
    else:
        assert isinstance(model, TreeModel)
        prediction, chances = _of_tree(model, values, steps, labels, with_chances)
    return prediction, list(chances) if with_chances else []


def first_rule(model: RuleSet, values: Values, results: Sequence[str]) -> Outcome:
    return case(zip(premises(model, values), results[:-1], strict=True), results[-1])


def premises(model: RuleSet, values: Values) -> list[str]:
    return [chain([*map(values.test, rule.conditions)], " AND ") or "1 = 1" for rule in model.rules]


def decision(
    chances: Sequence[Outcome],
    merits: Sequence[Outcome],
    labels: Sequence[str],
    cut_off: CutOff | None = None,
    tie: float = TIE,
) -> Outcome:
    """As `models.decide`: the first class that no later one beats."""
    rivals, ways = list(range(len(labels))), []
    if cut_off:
        own = rivals.pop(cut_off.position)
        ways.append((f"{chances[own]} >= {double(cut_off.least)}", labels[own]))
    slack = f" - {double(tie)}" if tie else ""
    for place, k in enumerate(rivals[:-1]):
        beats = [f"{merits[k]} >= {merits[later]}{slack}" for later in rivals[place + 1 :]]
        ways.append((chain(beats, " AND "), labels[k]))
    return case(ways, labels[rivals[-1] if rivals else 0])


def _of_tree(
    model: TreeModel, values: Values, steps: Steps, labels: list[str], with_chances: bool
) -> tuple[Outcome, Sequence[Outcome]]:
    if model.schema.is_regression:
        return blend(model, values, model.predictions), []
    classes = [labels[k] for k in model.predictions]
    if not routing.has_fractions(model):
        prediction = choice(model, values, classes)
        return prediction, [blend(model, values, p) for p in model.answers.T if with_chances]
    pairs = zip(model.schema.classes, model.answers.T, strict=True)
    chances = steps.add((f"chance {label}", blend(model, values, p)) for label, p in pairs)
    merits = chances
    if model.costs is not None:
        merits = steps.add(("merit", merit) for merit in _merits(model, chances))
    prediction = decision(chances, merits, labels, model.cut_off)
    if model.n_leaves <= _MOST_LEAVES_TO_READ:  # the same answers, as a tree that one can read
        prediction = choice(model, values, classes, steps.name("if shared", prediction))
    return prediction, chances


def _merits(model: TreeModel, chances: Sequence[str]) -> Sequence[str]:
    if model.costs is None:
        return chances
    costs = ([f"{p} * {double(c)}" for p, c in zip(chances, own, strict=True) if c]
             for own in model.costs.T)  # fmt: skip
    return [f"(0 - ({chain(terms, ' + ') or 0}))" for terms in costs]


def _boosted(model: Ensemble, values: Values, steps: Steps) -> list[str]:
    """A tree's probabilities, and its confidences, add up to one: that gives the last class's."""
    classes, trees = model.schema.classes, list(enumerate(model.members, 1))
    numbers, width = [str(k) for k in range(len(classes))], len(classes) - 1

    def shares(label: str, amounts: Sequence[np.ndarray]) -> list[list[str]]:
        names = steps.add(
            (f"tree {n} {label} {k}", blend(tree, values, own[:, k]))
            for (n, tree), own in zip(trees, amounts, strict=True)
            for k in range(width)
        )
        groups = (names[place * width : (place + 1) * width] for place in range(len(trees)))
        return [[*own, f"(1 - ({chain(own, ' + ') or 0}))"] for own in groups]

    chances = shares("chance", [tree.answers for tree in model.members])
    confidences = shares("confidence", [model.confidences(tree) for tree in model.members])
    chosen = steps.add(
        (f"tree {n} class", decision(own, _merits(tree, own), numbers))
        for (n, tree), own in zip(trees, chances, strict=True)
    )

    def vote(k: int) -> str:
        cast = zip(chosen, confidences, strict=True)
        terms = [f"CASE WHEN {own} = {k} THEN {sure[k]} ELSE 0 END" for own, sure in cast]
        return chain(terms, f"{BREAK}+ ")

    votes = steps.add((f"votes {label}", vote(k)) for k, label in enumerate(classes))
    (total,) = steps.add([("votes", chain(votes, " + "))])
    return [f"{own} / {total}" for own in votes]


def _voted(
    model: RuleSet, values: Values, steps: Steps, labels: list[str], with_chances: bool
) -> tuple[Outcome, Sequence[Outcome]]:
    """As `RuleSet.predict_proba`. The default class wins its ties by half a vote."""
    classes, fits, default = model.schema.classes, premises(model, values), model.default.label
    terms: list[list[str]] = [[] for _ in classes]
    for rule, test in zip(model.rules, fits, strict=True):
        terms[rule.label].append(f"CASE WHEN {test} THEN {rule.vote} ELSE 0 END")
    columns: list[tuple[str, Outcome]] = [
        (f"votes {label}", chain(own, f"{BREAK}+ ") or "0")
        for label, own in zip(classes, terms, strict=True)
    ]
    if not (with_chances or model.cut_off):
        votes = steps.add(columns)
        order = [default, *(k for k in sorted(set(model.labels)) if k != default)]
        return decision([], [votes[k] for k in order], [labels[k] for k in order], tie=0), []
    strongest = np.argsort(-model.trusts[:-1], kind="stable").tolist()
    trusts = [(fits[index], double(model.trusts[index])) for index in strongest]
    *votes, trust = steps.add([*columns, ("trust", case(trusts, values.dialect.zero))])
    votes[default] = f"({votes[default]} + CASE WHEN {votes[default]} > 0 THEN 5e-1 ELSE 0 END)"
    (total,) = steps.add([("votes", chain(votes, " + "))])
    even = f"(1 - {trust}) / {len(classes)}"
    chances = steps.add(
        (f"chance {label}", case([(f"{total} > 0", f"{trust} * {own} / {total} + {even}")], rest))
        for label, own, rest in zip(classes, votes, map(double, model.answers[-1]), strict=True)
    )
    voted = decision(chances, votes, labels, model.cut_off, tie=0)
    return case([(f"{total} = 0", labels[model.uncovered])], voted), chances
