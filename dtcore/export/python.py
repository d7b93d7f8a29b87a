"""A model as a Python module that needs only the standard library."""

from collections.abc import Iterator
from typing import Any

from dtcore.data.column_format import UNTICKED, Formula
from dtcore.data.derived import DAY
from dtcore.data.reading import dates, numbers, scales, times, unit_words, values
from dtcore.data.reading.cells import SPACES
from dtcore.data.schema import Column
from dtcore.data.spellings import answer_key, missing_keys, missing_words, other_spellings
from dtcore.export.rendering import render
from dtcore.formatting import exact
from dtcore.model import routing
from dtcore.model.models import TIE, Model, Node, TreeModel
from dtcore.model.ruleset import RuleSet
from dtcore.model.split import Condition

_DEEPEST_INDENT = 20
_NUMBER_SETTINGS = ("decimal", "fractions", "single")


def to_python(model: Model) -> str:
    """Defines `predict(row)`."""
    schema, trees, cut_off = model.schema, model.trees, model.cut_off
    names = [f"_tree_{number}" for number in range(1, len(trees) + 1)]
    body = [line for name, tree in zip(names, trees, strict=True) for line in _tree(name, tree)]
    if isinstance(model, RuleSet):
        body = list(_rules(model))
    return render(
        "model.py.jinja",
        target=repr(schema.target.name),
        classes=None if schema.is_regression else repr(list(schema.classes)),
        rule_set=model if isinstance(model, RuleSet) else None,
        default=repr(schema.classes[model.default.label]) if isinstance(model, RuleSet) else None,
        uncovered=repr(schema.classes[model.uncovered]) if isinstance(model, RuleSet) else None,
        cut_off=cut_off and repr((schema.classes[cut_off.position], cut_off.least)),
        trees=[
            {
                "name": name,
                "costs": None if tree.costs is None else tree.costs.tolist(),
                "prior": tree.answers[0].tolist(),
            }
            for name, tree in zip(names, trees, strict=True)
        ],
        body="\n".join(body),
        tie=TIE,
        **reading(model),
    )


def _rules(model: RuleSet) -> Iterator[str]:
    yield "def _rules(x):"
    for rule, trust in zip(model.rules, model.trusts.tolist(), strict=False):
        label = repr(model.schema.classes[rule.label])
        yield f"    if {' and '.join(map(_test, rule.conditions)) or True}:"
        vote = f"{rule.vote}, {trust!r}" if model.cut_off else rule.vote
        yield f"        yield {label}, {vote}" if model.voting else f"        return {label}"
    if not model.voting:
        yield "    return DEFAULT"
    else:
        yield "    yield from ()" if model.cut_off else "    yield DEFAULT, 0.5  # it wins ties"
    yield from ("", "")


def _tree(name: str, model: TreeModel) -> Iterator[str]:
    """Nested ifs. A subtree has a function of its own if it is reached two ways or lies deep."""
    functions = [model.node()]

    def later(node: Node) -> str:
        return _answer(node) if node.is_leaf else f"{name}_node_{node.id}"

    def block(node: Node, depth: int) -> Iterator[str]:
        indent, split, children = "    " * depth, node.split, node.children
        if split is None:
            yield f"{indent}return {_answer(node)}"
            return
        shared, steps = routing.shares_out(split), routing.first_match(split)
        if split.surrogates:
            yield f"{indent}branch = ("
            for step in steps:
                yield f"{indent}    " + " ".join(f"{k} if {_test(c)} else" for c, k in step)
            yield from (f"{indent}    None", f"{indent})")
            tests = [f"branch == {k}:" for k in range(len(children))]
        else:
            conditions: list[list[Condition]] = [[] for _ in children]
            for condition, k in (way for step in steps for way in step):
                conditions[k].append(condition)
            tests = [f"{' or '.join(map(_test, own))}:{_remark(own[0])}" for own in conditions]
        for test, child in zip(tests, children, strict=True):
            yield f"{indent}if {test}"
            if child.is_leaf or not (shared or depth >= _DEEPEST_INDENT):
                yield from block(child, depth + 1)
            else:
                functions.append(child)
                yield f"{indent}    return [(1, {later(child)})]"
        if shared:
            yield f"{indent}if {_test(routing.is_missing(split.question))}:"
            yield f"{indent}    return ["
            for share, child in zip(split.shares, children, strict=True):
                yield f"{indent}        ({share!r}, {later(child)}),"
            yield f"{indent}    ]"
        if routing.can_stop(split):
            yield f"{indent}return {_answer(node)}  # no branch for this value"

    for node in functions:
        yield f"def {later(node) if node.id else name}(x):"
        yield from block(node, 1)
        yield from ("", "")


def _answer(node: Node) -> str:
    schema = node.model.schema
    if schema.is_regression:
        return repr(float(node.model.predictions[node.id]))
    present = node.stats.nonzero()[0]
    return f"{{{', '.join(f'{schema.classes[k]!r}: {exact(node.stats[k])}' for k in present)}}}"


def _test(condition: Condition) -> str:
    value = f"x[{condition.column.name!r}]"
    missing = f"{value} is MISSING"
    if condition.levels is not None:
        names = [repr(condition.column.levels[level]) for level in sorted(condition.levels)]
        if not names:
            return missing if condition.missing else "False"
        known = (
            f"{value} == {names[0]}" if len(names) == 1 else f"{value} in {{{', '.join(names)}}}"
        )
    elif condition.high is None:
        low = condition.low
        known = f"{value} is not MISSING" if low is None else f"{value} > {exact(low)}"
    else:
        above = "" if condition.low is None else f"{exact(condition.low)} < "
        known = f"{above}{value} <= {exact(condition.high)}"
    return f"({known} or {missing})" if condition.missing else known


def _remark(condition: Condition) -> str:
    column = condition.column
    return f"  # {condition.label()}" if column.is_date or column.is_time or column.shown else ""


def reading(model: Model) -> dict[str, Any]:
    """The values for the template cells.py.jinja."""
    columns, needed = routing.asked_inputs(model), model.schema.needed(model.used_features)
    formulas = {c.name: c.format.formula for c in routing.asked_columns(model).values()}
    readers = {column.source: _reader(column) for column in columns}
    return {
        "ways": {way for way, _ in readers.values()},
        "readers": {repr(name): f"(_{way}, {given})" for name, (way, given) in readers.items()},
        "parts": {repr(column.name): _part(column) for column in columns if column.part},
        "formulas": {repr(name): _formula(own) for name, own in formulas.items() if own},
        "optional": [name for name in readers if name not in needed],
        "has_date_parts": any(column.part not in (None, "answer") for column in columns),
        "has_singles": any(column.format.single for column in columns),
        "spaces": ascii(SPACES),
        "number_patterns": {mark: repr(pattern) for mark, pattern in numbers.WRITTEN.items()},
        "dressing": repr(numbers.DRESSING),
        "powers": numbers.POWERS,
        "date_patterns": [repr(form.replace(dates.NAME, "<named month>")) for form in dates.FORMS],
        "time_of_date": repr(dates.TIME),
        "months": dates.MONTH_NAMES,
        "weekdays": scales.WEEKDAYS,
        "month_names": scales.MONTHS,
        "time_pattern": repr(times.PATTERN),
        "marked": repr(times.MARKED),
    }


def _reader(column: Column) -> tuple[str, str]:
    """The name of the function that reads the cell, and its settings."""
    form = column.format
    words = {"blanks": missing_words(form), "codes": missing_keys(form.missing)}
    if column.part == "answer":
        return "answers", repr({"separators": form.separators, **words})
    if not (column.is_numeric or column.part):
        levels = f"{{{', '.join(map(repr, column.levels))}}}"
        rest: dict[str, Any] = {"spellings": other_spellings(column.levels), **words}
        rest |= {"catch_all": column.levels[-1]} if column.catch_all else {}
        rest |= {"blank": UNTICKED} if form.tick_box else {}
        return "level", f"{{'levels': {levels}, {repr(rest)[1:]}"
    ways: dict[str, tuple[str, dict[str, Any]]] = {
        "date": ("date", {"day_first": form.day_first, "latest_year": form.latest_year}),
        "time": ("time", {"in_minutes": form.clock == "m:s"}),
    }
    number = "number", {name: getattr(form, name) for name in _NUMBER_SETTINGS}
    way, settings = ways.get(form.kind, number)
    settings |= {"unit": unit_words.pattern(form.unit)} if form.unit else {}
    codes = ", ".join(f"float('{code!r}')" for code in values.of_codes(form).tolist())
    return way, f"{repr(settings)[:-1]}, 'codes': [{codes}]}}"


def _part(column: Column) -> str:
    if column.part == "answer":
        return f"({column.source!r}, _is_ticked, {answer_key(column.answer)!r})"
    return f"({column.source!r}, _date_part, {column.part!r})"


def _formula(formula: Formula) -> str:
    left, right = (f"x[{form.name!r}]" for form in (formula.left, formula.right))
    if formula.left.kind == "date":
        return f"{left} // {DAY} - {right} // {DAY}"
    return f"{left} / ({right} or MISSING)" if formula.sign == "/" else f"{left} - {right}"
