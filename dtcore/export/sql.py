"""A model as one SELECT that SQLite and DuckDB both run, over cells of any type."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from dtcore.dialects import double
from dtcore.errors import UserError
from dtcore.export import routing
from dtcore.export.rendering import render
from dtcore.export.sql_cells import PortableValues, stages, string
from dtcore.export.sql_steps import Steps, answers
from dtcore.export.sql_terms import Values, indented, laid_out
from dtcore.export.sql_trees import choice
from dtcore.model.models import TIE, Ensemble, Model, TreeModel, trees_of
from dtcore.model.ruleset import RuleSet

_DEEPEST_NESTED = 10
_WIDEST_SEARCH = 32
_ADDED = ("dtcore_row", "prediction", "probability")


def to_sql(model: Model) -> str:
    """The table's rows in order, numbered, with `prediction` and the class's `probability`."""
    columns, names = routing.asked_columns(model), check_names(model)
    values = PortableValues(columns)
    if isinstance(model, RuleSet):
        steps = Steps(values.dialect, "x", [*names, *_ADDED])
        prediction, _ = answers(model, values, steps, with_chances=False)
        parts = {"form": "rules", "choice": steps.query({"prediction": prediction}, _ADDED[:1])}
    elif isinstance(model, TreeModel) and _is_plain(model):
        parts = _nested(model, values)
    else:
        parts = _walk(trees_of(model), values)
    return render(
        "model.sql.jinja",
        cells=stages(columns),
        classes=[string(label) for label in model.schema.classes],
        keeps_cells=not any(name.lower() in _ADDED for name in names),
        tie=TIE,
        cut_off=model.cut_off and (model.cut_off.position, double(model.cut_off.least)),
        **parts,
    )


def check_names(model: Model) -> set[str]:
    """Gives the names of all its columns, if SQL can tell apart those that it asks about."""
    schema, columns = model.schema, routing.asked_columns(model)
    names = {*schema.sources, *(column.name for column in (*schema.features, schema.target))}
    folded = Counter(name.encode().lower() for name in names)
    asked = {name.encode().lower() for c in columns.values() for name in (c.name, c.source)}
    if _ADDED[0].encode() in folded or any(folded[name] > 1 for name in asked):
        raise UserError(
            "SQL cannot express this model: two columns' names differ only in letter case, or "
            f"one is called {_ADDED[0]}. Rename it."
        )
    return names


def _is_plain(model: TreeModel) -> bool:
    return model.depth <= _DEEPEST_NESTED and not routing.has_fractions(model)


def _nested(model: TreeModel, values: Values) -> dict[str, Any]:
    """A CASE gives the node where a row ends, and a table gives that node's answer."""
    if model.schema.is_regression:
        rows = [f"({n}, {double(mean)})" for n, mean in enumerate(model.predictions)]
    else:
        rows = [
            f"({n}, {string(model.schema.classes[k])}, {double(model.answers[n, k])})"
            for n, k in enumerate(model.predictions)
        ]
    node = choice(model, values, [str(n) for n in range(len(model.tree))])
    return {"form": "nested", "choice": laid_out(indented(node)), "answers": rows}


def _walk(trees: Sequence[TreeModel], values: Values) -> dict[str, Any]:
    """A recursive query, which has no limit on depth and can send a row down several branches."""
    *firsts, end = accumulate(map(len, (model.tree for model in trees)), initial=1)
    shared_from = 10 ** len(str(end))
    steps: list[tuple[int, str]] = []
    rows: list[str] = []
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
            cases = [f"WHEN {values.test(condition)} THEN {below[k]}" for condition, k in ways]
            if routing.shares_out(split):
                code = shared_from + place
                cases.append(f"WHEN {values.test(routing.is_missing(split.question))} THEN {code}")
                parts = zip(below, split.shares, strict=True)
                shares += [f"({code}, {child}, {double(part)})" for child, part in parts if part]
            can_end[index] = routing.can_stop(split)
            steps.append((place, "\n        ".join(["CASE", *cases, f"ELSE {-place} END"])))
        rows += _answers(model, number, first, np.flatnonzero(can_end), len(trees) > 1)
    return {
        "form": "walk",
        "roots": ", ".join(roots),
        "step": _search(steps),
        "shares": shares or ["(0, 0, 0e0)"],
        "shared_from": shared_from,
        "answers": rows,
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
        yield from (f"({-first - n}, {double(model.predictions[n])})" for n in ends)
        return
    merits = model.answers if model.costs is None else -(model.answers @ model.costs)
    strengths = Ensemble.confidences(model) if boosted else model.answers
    can_be_unlikely = model.costs is not None or model.cut_off is not None
    for n in ends:
        for k in np.flatnonzero((strengths[n] > 0) | can_be_unlikely):
            yield f"({-first - n}, {tree}, {k}, {double(merits[n, k])}, {double(strengths[n, k])})"
