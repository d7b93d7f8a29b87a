"""A tree as one SQL expression, which needs no recursion and nests only so far."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import zip_longest

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.encoding import UNSEEN
from dtcore.dialects import double
from dtcore.export import routing
from dtcore.export.sql_terms import (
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
from dtcore.model.models import Node, TreeModel, decide
from dtcore.model.split import Condition, Split, SplitQuestion

# SQL Server allows 10 levels of CASE, of which a test may take three. SQLite's parser holds
# 100 open terms, and each level of a sum takes ten.
_DEEPEST_CASE = 7
_DEEPEST_SUM = 5
_MOST_LEAVES_SPELLED_OUT = 32
_MOST_CASES_SPELLED_OUT = 5_000
_STOP, _SHARE = -1, -2
_PLUS = f"{BREAK}+ "
_Samples = frozenset[float | None]
"""Values that stand for all others in a column: None for a missing one."""


def choice(model: TreeModel, values: Values, answers: Sequence[str]) -> Outcome:
    """The answer of the node where a row ends, in a tree that shares no row among branches."""
    found: dict[int, Outcome] = dict(enumerate(answers))
    is_deep = model.depth > _DEEPEST_CASE
    for node in map(model.node, np.flatnonzero(~model.tree.is_leaf)[::-1]):
        assert node.split is not None
        below = [found.pop(child.id) for child in node.children]
        stop = answers[node.id] if _can_stop(node.split) else None
        if node.split.surrogates:
            tests = dict(zip(_surrogate_tests(node.split, values), below, strict=False))
            ways, otherwise = _listed(tests, stop, is_deep)
        else:
            conditions = [
                (c, below[k]) for step in routing.first_match(node.split) for c, k in step
            ]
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


class _TooManyCasesError(Exception):
    pass


def spelled_out(model: TreeModel, values: Values, labels: Sequence[str]) -> Outcome | None:
    """A small tree's class, with what sharing a row among branches comes to worked out ahead."""
    if model.n_leaves > _MOST_LEAVES_SPELLED_OUT:
        return None
    splits = [model.node(index).split for index in range(len(model.tree))]
    if any(split and split.surrogates for split in splits):
        return None
    samples: dict[int, _Samples] = defaultdict(frozenset)
    for split in filter(None, splits):
        samples[split.question.feature] |= _samples(split.question)
    budget = iter(range(_MOST_CASES_SPELLED_OUT))

    @cache
    def routes(node: int) -> dict[int, _Samples]:
        split, found = splits[node], defaultdict(set)
        assert split is not None
        for sample in samples[split.question.feature]:
            found[_route(split, sample)].add(sample)
        return {route: frozenset(found[route]) for route in sorted(found, key=lambda r: (r < 0, r))}

    def outcome(held: dict[int, float], known: dict[int, _Samples], ended: Floats) -> Outcome:
        """`held` has the row's share in each node that it has reached and not yet left."""
        if not held:
            if next(budget, None) is None:
                raise _TooManyCasesError
            return labels[int(decide(ended, model.costs, model.cut_off))]
        node = max(held, key=lambda n: (held[n], -n))
        rest, split = {n: share for n, share in held.items() if n != node}, splits[node]
        stopped = ended + held[node] * model.answers[node]
        if split is None:
            return outcome(rest, known, stopped)
        question, first = split.question, int(model.tree.first_child[node])
        ways, stop = [], None
        for route, own in routes(node).items():
            if own := own & known[question.feature]:
                parts = dict(enumerate(split.shares)) if route == _SHARE else {route: 1.0}
                below = {first + k: held[node] * s for k, s in parts.items() if s and k >= 0}
                narrowed = known | {question.feature: own}
                then = outcome(rest | below, narrowed, ended if below else stopped)
                if route == _STOP:
                    stop = then
                else:
                    ways.append((_condition(question, route, own), then))
        return case(*_grouped(ways, stop, values, is_whole=not rest and not ended.any()))

    try:
        found = outcome({0: 1.0}, samples, np.zeros(len(labels)))
    except _TooManyCasesError:
        return None
    return found if depth_of(found) <= _DEEPEST_CASE else None


def _bracketed(sql: str) -> str:
    return f"({indented(BREAK + sql)}{BREAK})"


def _samples(question: SplitQuestion) -> _Samples:
    column = question.column
    if column.is_numeric:
        return frozenset([*question.keys, None])
    unseen = [] if column.catch_all or column.part else [UNSEEN]
    return frozenset([*range(len(column.levels)), *unseen, None])


def _route(split: Split, sample: float | None) -> int:
    question = split.question
    if sample is None:
        lacking = _SHARE if any(split.shares) else _STOP
        return question.missing_branch if question.missing_branch >= 0 else lacking
    slot = bisect_left(question.keys, sample)
    is_listed = question.column.is_numeric or question.keys[slot : slot + 1] == (sample,)
    return question.branches[slot] if is_listed else _STOP


def _condition(question: SplitQuestion, route: int, samples: _Samples) -> Condition:
    """The branch's, without what cannot come this way."""
    if samples == {None}:
        return routing.is_missing(question)
    whole = question.conditions()[route]
    levels = None if whole.levels is None else whole.levels & samples
    return replace(whole, levels=levels, missing=None in samples)


def _can_stop(split: Split) -> bool:
    question, column = split.question, split.question.column
    if column.is_numeric or not (column.catch_all or column.part):
        return routing.can_stop(split)
    return any(_route(split, sample) == _STOP for sample in _samples(question))


def _grouped(
    ways: Sequence[tuple[Condition, Outcome]],
    stop: Outcome | None,
    values: Values,
    is_deep: bool = False,
    is_whole: bool = True,
) -> tuple[list[tuple[str, Outcome]], Outcome]:
    """One test for each outcome, and the outcome that needs none. No two conditions overlap."""
    groups: dict[Outcome, list[Condition]] = defaultdict(list)
    for condition, then in ways:
        groups[then].append(condition)

    def awkwardness(then: Outcome) -> tuple[int, bool, bool]:
        own = groups[then]
        is_open = any(
            c.column.catch_all and len(c.column.levels) - 1 in (c.levels or ()) for c in own
        )
        return depth_of(then) * is_deep, is_open, any(c.missing for c in own)

    otherwise = max(reversed(groups), key=awkwardness) if stop is None else stop
    named = [c for c in groups.pop(otherwise, []) if c.levels]
    is_many_way = sum(bool(c.levels) for c, _ in ways) > 2
    if is_whole and is_many_way and named and groups and isinstance(stop, str):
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
    if isinstance(otherwise, Case):
        return Case((*flat, *otherwise.ways), otherwise.otherwise)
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
    steps, n_branches = routing.first_match(split), len(split.shares)
    if routing.shares_out(split):
        steps.append([(routing.is_missing(split.question), n_branches)])
        n_branches += 1
    if n_branches != 2 or not values.dialect.has_booleans:
        ways = [(values.test(condition), str(k)) for step in steps for condition, k in step]
        return [f"{case(ways, 'NULL')} = {k}" for k in range(n_branches)]
    answers = []
    for question, step in zip_longest((split.question, *split.surrogates), steps):
        if question and _is_one_cut(question):
            first = question.conditions()[0]
            answers.append(values.interval(values.names[first.feature], first))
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
