"""Expressions that SQL and PMML can both write, each from a table of its own.

| Operation | Gives |
|---|---|
| `cell`(column, blank) | The cell as text, or `blank` where it is null |
| `trim`, `lower`, `length`, `concat` | As usual |
| `replace`(text, old, new), `contains`(text, part) | With no pattern |
| `substring`(text, start, length) | Counting from 1 |
| `fits`(text, shape) | Whether it has that shape, with a shell's `*`, `?` and `[0-9]` |
| `only`(text, characters) | Whether it has no others |
| `among`(text, *texts) | Whether it is one of them |
| `lookup`(text, default, *pairs) | The second of the pair that starts with the text |
| `number`(text) | Plain digits as a double |
| `+`, `-`, `*`, `/`, `quotient`, `<`, `<=`, `=`, `and`, `or`, `not` | No quotient is negative |
| `if`(test, then, otherwise) | Without `otherwise`, null |
| `stored`(column) | The cell, where the table holds it as a double |
| `is text`(column), `anywhere`(test), `either`(value, fallback) | Only in SQL |
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Value: TypeAlias = "Term | str | float"
Type = Literal["string", "double", "integer", "boolean"]


@dataclass(frozen=True, eq=False)
class Term:
    operation: str
    arguments: tuple[Value, ...]

    def __add__(self, other: Value) -> "Term":
        return call("+", self, other)

    def __sub__(self, other: Value) -> "Term":
        return call("-", self, other)

    def __mul__(self, other: Value) -> "Term":
        return call("*", self, other)

    def __truediv__(self, other: Value) -> "Term":
        return call("/", self, other)

    def __floordiv__(self, other: float) -> "Term":
        return call("quotient", self, other)

    def __mod__(self, other: float) -> "Term":
        return self - self // other * other

    def __lt__(self, other: Value) -> "Term":
        return call("<", self, other)

    def __le__(self, other: Value) -> "Term":
        return call("<=", self, other)

    def __gt__(self, other: Value) -> "Term":
        return call("<", other, self)

    def __and__(self, other: "Term") -> "Term":
        return _joined("and", self, other)

    def __or__(self, other: "Term") -> "Term":
        return _joined("or", self, other)

    def __invert__(self) -> "Term":
        return call("not", self)


@dataclass(frozen=True, eq=False)
class NamedTerm(Term):
    """A term that is worked out once, under a name. It is its only argument."""

    source: str
    label: str
    type: Type


def call(operation: str, *arguments: Value) -> Term:
    return Term(operation, arguments)


def steps_in(value: Value) -> list[NamedTerm]:
    """The steps that it names itself, without those that they name."""
    if isinstance(value, NamedTerm):
        return [value]
    if isinstance(value, Term):
        return [step for argument in value.arguments for step in steps_in(argument)]
    return []


def steps_behind(values: list[Term]) -> list[NamedTerm]:
    """All that these need, each after those that it needs itself."""
    ordered: dict[NamedTerm, None] = {}

    def visit(value: Value) -> None:
        for step in steps_in(value):
            if step not in ordered:
                visit(step.arguments[0])
                ordered[step] = None

    for value in values:
        visit(value)
    return list(ordered)


def _joined(operation: str, left: Term, right: Term) -> Term:
    return call(operation, *(left.arguments if left.operation == operation else [left]), right)
