"""PMML's fields, predicates and expressions for a model's columns and conditions."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element

from dtcore.formatting import free_name
from dtcore.model import routing
from dtcore.model.models import Model
from dtcore.model.split import Condition, Split, SplitQuestion

Term = Element | float


def element(tag: str, *children: Element, text: Any = None, **attributes: object) -> Element:
    made = Element(tag, {name: str(value) for name, value in attributes.items()})
    made.extend(children)
    made.text = text
    return made


def ref(field: str) -> Element:
    return element("FieldRef", field=field)


def string(text: str) -> Element:
    return element("Constant", text=text, dataType="string")


def expression(term: Term) -> Element:
    if isinstance(term, Element):
        return term
    kind = "integer" if type(term) is int else "double"
    return element("Constant", text=repr(term if kind == "integer" else float(term)), dataType=kind)


def apply(function: str, *arguments: Term) -> Element:
    return element("Apply", *map(expression, arguments), function=function)


def derived(name: str, term: Term, data_type: str = "double") -> Element:
    optype = "continuous" if data_type in ("double", "integer") else "categorical"
    return element("DerivedField", expression(term), name=name, optype=optype, dataType=data_type)


def total(terms: Iterable[Term]) -> Term:
    listed = list(terms)
    return apply("sum", *listed) if len(listed) > 1 else listed[0] if listed else 0.0


def compound(operator: str, parts: Iterable[Element]) -> Element:
    listed = list(parts)
    if len(listed) > 1:
        return element("CompoundPredicate", *listed, booleanOperator=operator)
    return listed[0] if listed else element("True" if operator == "and" else "False")


def simple(field: str, operator: str, **value: object) -> Element:
    return element("SimplePredicate", field=field, operator=operator, **value)


class Fields:
    """The model's columns, and new fields under names that none of them has.

    `names` has the field that holds each feature's value, once the cells' readings are written.
    """

    def __init__(self, model: Model) -> None:
        self.columns, self.inputs = routing.asked_columns(model), routing.asked_inputs(model)
        schema = model.schema
        self._taken = {*schema.needed(), schema.target.name}
        self.names: dict[int, str] = {}

    def fresh(self, name: str) -> str:
        name = free_name(name, self._taken.__contains__)
        self._taken.add(name)
        return name

    def predicate(self, condition: Condition) -> Element:
        field = self.names[condition.feature]
        if condition.levels is not None:
            known = [_among(field, _names(condition), True)] if condition.levels else []
        else:
            bounds = [simple(field, sign, value=repr(cut)) for sign, cut in _bounds(condition)]
            known = [compound("and", bounds) if bounds else simple(field, "isNotMissing")]
        return compound("or", known + ([simple(field, "isMissing")] if condition.missing else []))

    def branch_predicates(self, split: Split) -> list[Element]:
        """For each branch: a question says so, and none before it had an answer."""
        questions, predicates = (split.question, *split.surrogates), []
        answers = [{k: c for c, k in routing.ways(question)} for question in questions]
        for branch in range(len(split.shares)):
            later = []
            if branch == routing.only_share(split) and split.question.missing_branch < 0:
                later = [self.predicate(routing.is_missing(split.question))]
            for question, ways in reversed(list(zip(questions, answers, strict=True))):
                if later and split.surrogates:
                    later = [compound("and", [self._unanswered(question), compound("or", later)])]
                later = ([self.predicate(ways[branch])] if branch in ways else []) + later
            predicates.append(compound("or", later))
        return predicates

    def indicator(self, condition: Condition, if_missing: float | None = None) -> Element:
        """1 where the condition holds, and else 0."""
        value = ref(self.names[condition.feature])
        known: Term = float(condition.levels is None)
        if condition.levels:
            known = is_one_of(self.names[condition.feature], _names(condition))
        for sign, cut in _bounds(condition):
            known = apply("if", apply(sign, value, cut), known, 0.0)
        absent = float(condition.missing) if if_missing is None else if_missing
        return apply("if", apply("isMissing", value), absent, known)

    def _unanswered(self, question: SplitQuestion) -> Element:
        field, column = self.names[question.feature], question.column
        parts = [simple(field, "isMissing")] if question.missing_branch < 0 else []
        if column.is_numeric:
            ranges = pairwise([None, *question.keys[:-1], None])
            for (low, high), branch in zip(ranges, question.branches, strict=True):
                if branch < 0:
                    parts.append(self.predicate(Condition(question.feature, column, low, high)))
        else:
            names = [name for way, _ in routing.ways(question) for name in _names(way)]
            parts.append(
                compound("and", [simple(field, "isNotMissing"), _among(field, names, False)])
            )
        return compound("or", parts)


def _names(condition: Condition) -> list[str]:
    return [condition.column.levels[level] for level in sorted(condition.levels or ())]


def is_one_of(field: str, names: Iterable[str]) -> Term:
    """1 or 0. The names are attributes, as some scorers misread a Constant that holds a "<"."""
    return total(element("NormDiscrete", field=field, value=n, mapMissingTo=0) for n in names)


def _bounds(condition: Condition) -> list[tuple[str, float]]:
    bounds = (("greaterThan", condition.low), ("lessOrEqual", condition.high))
    form = condition.column.format
    return [(sign, routing.cut(form, cut)) for sign, cut in bounds if cut is not None]


def _among(field: str, names: list[str], inside: bool) -> Element:
    """Scorers disagree on escapes within an Array, so such names are compared one by one."""
    if len(names) == 1 or any(re.search(r'["\\]|[^\S ]', name) for name in names):
        tests = (simple(field, "equal" if inside else "notEqual", value=name) for name in names)
        return compound("or" if inside else "and", tests)
    array = element("Array", text=" ".join(f'"{name}"' for name in names), type="string")
    operator = "isIn" if inside else "isNotIn"
    return element("SimpleSetPredicate", array, field=field, booleanOperator=operator)
