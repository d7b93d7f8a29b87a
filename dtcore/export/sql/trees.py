"""A tree as one SQL expression, which needs no recursion and nests only so far."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from dtcore.arrays import Floats
from dtcore.export.sql.expressions import (
    BREAK,
    Case,
    Outcome,
    Values,
    case,
    chain,
    depth_of,
    either,
    indented,
)
from dtcore.export.sql.syntax import double
from dtcore.model import routing
from dtcore.model.models import Node, TreeModel
from dtcore.model.split import Condition, Split, SplitQuestion

# SQL Server allows 10 levels of CASE, of which a test may take three. SQLite's parser holds
# 100 open terms, and each level of a sum takes ten.
_DEEPEST_CASE = 7
_DEEPEST_SUM = 5
_PLUS = f"{BREAK}+ "


def choice(
    model: TreeModel, values: Values, answers: Sequence[str], shared: str = "NULL"
) -> Outcome:
    """The answer of the node where a row ends, or `shared` if it goes down several branches."""
    found: dict[int, Outcome] = dict(enumerate(answers))
    is_deep = model.depth > _DEEPEST_CASE
    for node in map(model.node, np.flatnonzero(~model.tree.is_leaf)[::-1]):
        assert node.split is not None
        below = [*(found.pop(child.id) for child in node.children), shared]
        stop = answers[node.id] if _can_stop(node.split) else None
        if node.split.surrogates:
            tests = dict(zip(_surrogate_tests(node.split, values), below, strict=False))
            ways, otherwise = _listed(tests, stop, is_deep)
        else:
            conditions = [(c, below[k]) for step in _steps(node.split) for c, k in step]
            ways, otherwise = _grouped(conditions, stop, values, is_deep)
        found[node.id] = _shallow(ways, otherwise, values) if is_deep else case(ways, otherwise)
    return found[0]


def blend(model: TreeModel, values: Values, amounts: Floats) -> Outcome:
    """The nodes' `amounts` where a row ends, weighted by its share in each."""
    zero = values.dialect.zero
    if not routing.has_fractions(model):
        return choice(model, values, [double(amount) if amount else zero for amount in amounts])
    matters = model.tree.sum_up((amounts != 0)[:, None].astype(float))[:, 0] > 0
    pieces: list[str] = []
    # A piece is a subtree too deep to go within the one above. It repeats the way there.
    waiting: list[tuple[Node, tuple[str, ...], dict[str, float]]] = [(model.node(), (), {})]

    def reached(tests: Sequence[str], shares: dict[str, float], inner: str) -> str:
        parts = (f"CASE WHEN {test} THEN {double(s)} ELSE 1 END" for test, s in shares.items())
        way = chain(tests, " AND ")
        return f"CASE WHEN {way} THEN {chain([*parts, inner], ' * ')} ELSE {zero} END"

    def total(node: Node, path: tuple[str, ...], shares: dict[str, float], room: int) -> str:
        assert node.split is not None
        test_of, shared = _tests(node.split, values)
        ends: dict[float, list[int]] = defaultdict(list)
        terms, blended = [], 0.0
        for k, (child, share) in enumerate(zip(node.children, node.split.shares, strict=True)):
            if child.is_leaf or not matters[child.id]:
                ends[amounts[child.id]].append(k)
                blended += share * amounts[child.id]
                continue
            ends[0.0].append(k)
            own = {shared: share} if shared and share else {}
            way = either([test_of([k]), *own])
            below = (*path, way), shares | {t: s * shares.get(t, 1.0) for t, s in own.items()}
            if room > 1:
                terms.append(reached([way], own, total(child, *below, room - 1)))
            else:
                waiting.append((child, *below))
        stop = amounts[node.id] if _can_stop(node.split) else 0.0
        ways = [(test_of(own), double(amount)) for amount, own in ends.items() if amount != stop]
        ways += [(shared, double(blended))] if shared and blended != stop else []
        if ways or stop or not terms:
            terms.insert(0, str(case(ways, double(stop) if stop else zero)))
        return _bracketed(chain(terms, _PLUS)) if terms[1:] else terms[0]

    while waiting:
        node, path, shares = waiting.pop()
        inner = total(node, path, shares, _DEEPEST_SUM)
        pieces.append(reached(path, shares, inner) if path else inner)
    return chain(pieces, _PLUS)


def _bracketed(sql: str) -> str:
    return f"({indented(BREAK + sql)}{BREAK})"


def _steps(split: Split) -> list[list[tuple[Condition, int]]]:
    """As `first_match`, with one more branch for a row that is shared among the others."""
    steps = routing.first_match(split)
    if routing.shares_out(split):
        steps.append([(routing.is_missing(split.question), len(split.shares))])
    return steps


def _can_stop(split: Split) -> bool:
    """No value is unseen in a derived column, or in one with a catch-all."""
    question, column = split.question, split.question.column
    if column.is_numeric or not (column.catch_all or column.part):
        return routing.can_stop(split)
    takes_missing = question.missing_branch >= 0 or any(split.shares)
    return not takes_missing or sum(k >= 0 for k in question.branches) < len(column.levels)


def _grouped(
    ways: Sequence[tuple[Condition, Outcome]],
    stop: Outcome | None,
    values: Values,
    is_deep: bool,
) -> tuple[list[tuple[str, Outcome]], Outcome]:
    """One test for each outcome, and the outcome that needs none. No two conditions overlap."""
    groups: dict[Outcome, list[Condition]] = defaultdict(list)
    for condition, then in ways:
        groups[then].append(condition)

    def awkwardness(then: Outcome) -> tuple[int, bool]:
        return depth_of(then) if is_deep else 0, any(c.missing for c in groups[then])

    otherwise = max(reversed(groups), key=awkwardness) if stop is None else stop
    named = [c for c in groups.pop(otherwise, []) if c.levels]
    is_many_way = sum(bool(c.levels) for c, _ in ways) > 2
    if is_many_way and named and groups and isinstance(stop, str):
        groups = {stop: [replace(c, missing=False) for c in named], **groups}  # for the reader
    return [(_any_of(own, values), then) for then, own in groups.items()], otherwise


def _any_of(conditions: list[Condition], values: Values) -> str:
    """One test for all the levels, and a missing value along with the first."""
    missing = any(c.missing for c in conditions)
    levels = frozenset[int]().union(*(c.levels or () for c in conditions))
    intervals = [c for c in conditions if c.levels is None]
    own = intervals or [replace(c, levels=levels) for c in conditions[:1]]
    return either([values.test(replace(c, missing=missing and not k)) for k, c in enumerate(own)])


def _listed(
    tests: dict[str, Outcome], stop: Outcome | None, is_deep: bool
) -> tuple[list[tuple[str, Outcome]], Outcome]:
    if stop is None:
        stop = max(reversed(tests.values()), key=lambda then: depth_of(then) * is_deep)
    return [(test, then) for test, then in tests.items() if then != stop], stop


def _shallow(ways: list[tuple[str, Outcome]], otherwise: Outcome, values: Values) -> Outcome:
    """With the deepest outcome's tests after the others, and not within them.

    The depth then grows only with the logarithm of the size. Past the limit, a test is repeated.
    """
    deepest = max(ways, key=lambda way: depth_of(way[1]), default=None)
    if deepest and depth_of(deepest[1]) > depth_of(otherwise):
        ways = [*(way for way in ways if way is not deepest), (values.fails(deepest[0]), otherwise)]
        otherwise = deepest[1]
    flat = []
    for test, then in ways:
        if isinstance(then, Case) and then.depth >= _DEEPEST_CASE:
            flat += [(f"{test} AND {inner}", outcome) for inner, outcome in then.ways]
            then = then.otherwise
        flat.append((test, then))
    return case(flat, otherwise)


def _tests(split: Split, values: Values) -> tuple[Callable[[list[int]], str], str]:
    """The test for a row to take one of some branches whole, and that for it to be shared."""
    if split.surrogates:
        tests = _surrogate_tests(split, values)
        return lambda own: either([tests[k] for k in own]), "".join(tests[len(split.shares) :])
    ways: list[list[Condition]] = [[] for _ in split.shares]
    for condition, branch in (way for step in routing.first_match(split) for way in step):
        ways[branch].append(condition)
    shared = values.test(routing.is_missing(split.question)) if routing.shares_out(split) else ""
    return lambda own: _any_of([c for k in own for c in ways[k]], values), shared


def _surrogate_tests(split: Split, values: Values) -> list[str]:
    """One for each branch and, if a row can be shared, one for that."""
    steps, n_branches = _steps(split), len(split.shares) + routing.shares_out(split)
    if n_branches != 2 or not values.dialect.has_booleans:
        ways = [(values.test(condition), str(k)) for step in steps for condition, k in step]
        return [f"{case(ways, 'NULL')} = {k}" for k in range(n_branches)]
    answers = []
    for question, step in zip_longest((split.question, *split.surrogates), steps):
        if question and _is_one_cut(question):
            first = question.conditions()[0]
            answers.append(values.interval(values.value(first.column), first))
        elif question is None and not _can_stop(split):
            answers.append("FALSE" if step[0][1] else "TRUE")
        else:
            whens = (f"WHEN {values.test(c)} THEN {'FALSE' if k else 'TRUE'}" for c, k in step)
            answers.append(f"CASE {' '.join(whens)} END")
    goes_first = "COALESCE" + _bracketed(f",{BREAK}".join(answers))
    return [goes_first, f"NOT {goes_first}"]


def _is_one_cut(question: SplitQuestion) -> bool:
    is_cut = question.column.is_numeric and sorted(question.branches) == [0, 1]
    return is_cut and question.missing_branch < 0
