"""A model as one SELECT over a table named `data`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from dtcore.errors import UserError
from dtcore.export import routing
from dtcore.export.rendering import render
from dtcore.export.sql_cells import stages
from dtcore.export.sql_terms import amount, chain, string, test
from dtcore.model.models import TIE, CutOff, Ensemble, Model, Node, TreeModel, trees_of
from dtcore.model.ruleset import RuleSet

_DEEPEST_CASE = 10  # SQLite's parser holds 100 open terms, and a CASE within a CASE takes five
_WIDEST_SEARCH = 32
_ADDED = ("dtcore_row", "prediction", "probability")


def to_sql(model: Model) -> str:
    """The table's rows in order, numbered, with `prediction` and the class's `probability`."""
    schema, columns = model.schema, routing.asked_columns(model)
    names = {*schema.sources, *(column.name for column in (*schema.features, schema.target))}
    folded = Counter(name.encode().lower() for name in names)
    asked = {name.encode().lower() for c in columns.values() for name in (c.name, c.source)}
    if _ADDED[0].encode() in folded or any(folded[name] > 1 for name in asked):
        raise UserError(
            "SQL cannot express this model: two columns' names differ only in letter case, or "
            f"one is called {_ADDED[0]}. Rename it."
        )
    if isinstance(model, RuleSet):
        parts = _votes(model) if model.voting else _first_rule(model)
    elif isinstance(model, TreeModel) and _is_plain(model):
        parts = _nested(model)
    else:
        parts = _walk(trees_of(model))
    return render(
        "model.sql.jinja",
        cells=stages(columns),
        classes=[string(label) for label in schema.classes],
        keeps_cells=not any(name.lower() in _ADDED for name in names),
        tie=TIE,
        cut_off=model.cut_off and (model.cut_off.position, amount(model.cut_off.least)),
        **parts,
    )


def _is_plain(model: TreeModel) -> bool:
    return model.depth <= _DEEPEST_CASE and not routing.has_fractions(model)


def _first_rule(model: RuleSet) -> dict[str, Any]:
    classes = [string(label) for label in model.schema.classes]
    cases = [
        f"    WHEN {_premise(model, k)} THEN {classes[r.label]}" for k, r in enumerate(model.rules)
    ]
    default = classes[model.default.label]
    lines = ["CASE", *cases, f"    ELSE {default}", "  END"] if cases else [default]
    return {"form": "first rule", "choice": "\n".join(lines)}


def _votes(model: RuleSet) -> dict[str, Any]:
    votes: dict[int, list[str]] = {k: [] for k in (model.default.label, *sorted(model.labels))}
    for k, rule in enumerate(model.rules):
        votes[rule.label].append(f"CASE WHEN {_premise(model, k)} THEN {rule.vote} ELSE 0 END")
    totals = {int(k): chain(terms, "\n      + ") or "0" for k, terms in votes.items()}
    if model.cut_off:
        return {"form": "votes", "totals": totals, **_votes_with_cut_off(model, model.cut_off)}
    wins = _most({k: f"votes_{k}" for k in totals})
    return {"form": "votes", "totals": totals, "wins": wins, "trust": ""}


def _most(votes: dict[int, str]) -> list[tuple[str, int]]:
    """Conditions and classes. The first that holds has the most votes, and is first among ties."""
    order = list(votes)
    return [
        (chain([f"{votes[k]} >= {votes[r]}" for r in order[place + 1 :]], " AND ") or "1 = 1", k)
        for place, k in enumerate(order)
    ]


def _votes_with_cut_off(model: RuleSet, cut_off: CutOff) -> dict[str, Any]:
    """The probability is worked out as in `RuleSet.predict_proba`."""
    n_classes, default = len(model.schema.classes), model.default.label
    votes = {k: f"votes_{k}" if k in model.labels else "0" for k in range(n_classes)}
    votes[default] = f"(votes_{default} + CASE WHEN votes_{default} > 0 THEN 5e-1 ELSE 0 END)"
    cast, own = chain(list(votes.values()), " + "), votes.pop(cut_off.position)
    chance = f"trust * {own} / ({cast}) + (1 - trust) / {n_classes}"
    passes = f"{chance} >= {amount(cut_off.least)}"
    trusts = "".join(
        f"\n      WHEN {_premise(model, k)} THEN {amount(model.trusts[k])}"
        for k in np.argsort(-model.trusts[:-1], kind="stable").tolist()
    )
    return {
        "wins": [("trust = 0", model.uncovered), (passes, cut_off.position), *_most(votes)],
        "trust": f"CASE{trusts}\n      ELSE 0e0 END" if trusts else "0e0",
    }


def _premise(model: RuleSet, index: int) -> str:
    return (
        chain([test(condition) for condition in model.rules[index].conditions], " AND ") or "1 = 1"
    )


def _nested(model: TreeModel) -> dict[str, Any]:
    """CASE within CASE gives the node where a row ends, and a table gives that node's answer."""

    def expression(node: Node, indent: str) -> str:
        if node.split is None:
            return str(node.id)
        inner, children = indent + "  ", node.children
        if node.split.surrogates:
            steps = routing.first_match(node.split)
            asked = (" ".join(f"WHEN {test(c)} THEN {k}" for c, k in step) for step in steps)
            start = "CASE CASE " + f"\n{inner}  ".join(asked) + " END"
            tests = [str(k) for k in range(len(children))]
        else:
            own: list[list[str]] = [[] for _ in children]
            for condition, k in (way for step in routing.first_match(node.split) for way in step):
                own[k].append(test(condition))
            start, tests = "CASE", [" OR ".join(conditions) for conditions in own]
        cases = zip(tests, children, strict=True)
        lines = [f"\n{inner}WHEN {when} THEN {expression(child, inner)}" for when, child in cases]
        return f"{start}{''.join(lines)}\n{inner}ELSE {node.id} END"

    if model.schema.is_regression:
        answers = [f"({n}, {amount(mean)})" for n, mean in enumerate(model.predictions)]
    else:
        answers = [
            f"({n}, {string(model.schema.classes[k])}, {amount(model.answers[n, k])})"
            for n, k in enumerate(model.predictions)
        ]
    return {"form": "nested", "choice": expression(model.node(), "  "), "answers": answers}


def _walk(trees: Sequence[TreeModel]) -> dict[str, Any]:
    """A recursive query, which has no limit on depth and can send a row down several branches."""
    *firsts, end = accumulate(map(len, (model.tree for model in trees)), initial=1)
    shared_from = 10 ** len(str(end))
    steps: list[tuple[int, str]] = []
    answers: list[str] = []
    shares, roots = [], []
    for number, (model, first) in enumerate(zip(trees, firsts, strict=True), 1):
        places = np.arange(first, first + len(model.tree))
        arrival = np.where(model.tree.is_leaf, -places, places).tolist()
        roots.append(f"({arrival[0]})")
        can_end = model.tree.is_leaf.copy()
        for index in np.flatnonzero(~model.tree.is_leaf).tolist():
            split, place = model.node(index).split, first + index
            assert split is not None
            below = arrival[slice(*model.tree.first_child[index : index + 2])]
            ways = [way for step in routing.first_match(split) for way in step]
            cases = [f"WHEN {test(condition)} THEN {below[k]}" for condition, k in ways]
            if routing.shares_out(split):
                code = shared_from + place
                cases.append(f"WHEN {test(routing.is_missing(split.question))} THEN {code}")
                parts = zip(below, split.shares, strict=True)
                shares += [f"({code}, {child}, {amount(part)})" for child, part in parts if part]
            can_end[index] = routing.can_stop(split)
            steps.append((place, "\n        ".join(["CASE", *cases, f"ELSE {-place} END"])))
        answers += _answers(model, number, first, np.flatnonzero(can_end), len(trees) > 1)
    return {
        "form": "walk",
        "roots": ", ".join(roots),
        "step": _search(steps),
        "shares": shares or ["(0, 0, 0e0)"],
        "shared_from": shared_from,
        "answers": answers,
        "boosted": len(trees) > 1,
    }


def _search(steps: Sequence[tuple[int, str]]) -> str:
    """The step of the walk's node, found in a few comparisons however many nodes there are."""
    if len(steps) <= _WIDEST_SEARCH:
        cases = "".join(f"\n      WHEN {node} THEN {step}" for node, step in steps)
        return f"CASE walk.node{cases}\n      END" if steps else "0"
    size = _WIDEST_SEARCH
    while size * _WIDEST_SEARCH < len(steps):
        size *= _WIDEST_SEARCH
    groups = (steps[start : start + size] for start in range(0, len(steps), size))
    cases = "".join(f"\n    WHEN walk.node <= {own[-1][0]} THEN {_search(own)}" for own in groups)
    return f"CASE{cases}\n    END"


def _answers(
    model: TreeModel, tree: int, first: int, ends: np.ndarray, boosted: bool
) -> Iterator[str]:
    if model.schema.is_regression:
        yield from (f"({-first - n}, {amount(model.predictions[n])})" for n in ends)
        return
    merits = model.answers if model.costs is None else -(model.answers @ model.costs)
    strengths = Ensemble.confidences(model) if boosted else model.answers
    can_be_unlikely = model.costs is not None or model.cut_off is not None
    for n in ends:
        for k in np.flatnonzero((strengths[n] > 0) | can_be_unlikely):
            yield f"({-first - n}, {tree}, {k}, {amount(merits[n, k])}, {amount(strengths[n, k])})"
