"""The derived fields that turn a row's cells into a model's values."""

import re
from xml.etree.ElementTree import Element

from dtcore.data.reading.cells import SPACES
from dtcore.export.cells import readings
from dtcore.export.pmml_terms import (
    Fields,
    apply,
    derived,
    element,
    expression,
    is_one_of,
    ref,
    simple,
    string,
)
from dtcore.export.terms import NamedTerm, Term, Value, steps_behind

_FUNCTIONS = {
    "lower": "lowercase",
    "length": "stringLength",
    "<": "lessThan",
    "<=": "lessOrEqual",
    "=": "equal",
}


class CellFields:
    """`derived` are the fields. `is_readable` is None where a scorer checks every cell itself."""

    def __init__(self, fields: Fields) -> None:
        found = readings(fields.columns, in_table=False)
        self.derived: list[Element] = []
        self._steps: dict[NamedTerm, str] = {}
        for step in steps_behind([*found.values.values(), *found.unsure]):
            self._steps[step] = fields.fresh(f"{step.source} {step.label}")
            self._derive(self._steps[step], step.arguments[0], step.type)
        for j, term in found.values.items():
            column = fields.columns[j]
            if isinstance(term, NamedTerm) or term.operation == "stored":
                fields.names[j] = self._written(term).attrib["field"]
            else:
                fields.names[j] = fields.fresh(
                    column.name if column.part else f"{column.name} as read"
                )
                self._derive(fields.names[j], term, "double" if column.is_numeric else "string")
        self.is_readable = None
        if found.unsure:
            doubts = (apply("if", self._written(test), 1.0, 0.0) for test in found.unsure)
            name = fields.fresh("cells in doubt")
            self.derived.append(derived(name, apply("sum", 0.0, *doubts)))
            self.is_readable = simple(name, "equal", value=0)

    def _derive(self, name: str, value: Value, data_type: str) -> None:
        self.derived.append(derived(name, self._written(value), data_type))

    def _written(self, value: Value) -> Element:
        if isinstance(value, NamedTerm):
            return ref(self._steps[value])
        if not isinstance(value, Term):
            return string(value) if isinstance(value, str) else expression(value)
        operation, (first, *rest) = value.operation, value.arguments
        if operation in ("cell", "stored"):
            cell = ref(str(first))
            if operation == "stored":
                return cell
            return apply("if", apply("isMissing", cell), self._written(rest[0]), cell)
        subject, texts = self._written(first), [str(part) for part in rest]
        match operation:
            case "among":
                return apply("equal", is_one_of(subject.attrib["field"], dict.fromkeys(texts)), 1.0)
            case "lookup":
                return _lookup(subject.attrib["field"], *texts)
            case "trim":
                spaces = f"[{_literal(SPACES)}]+"
                return apply("replace", subject, string(f"^{spaces}|{spaces}\\z"), string(""))
            case "replace":
                return apply("replace", subject, string(_literal(texts[0])), string(texts[1]))
            case "contains":
                return apply("matches", subject, string(_literal(texts[0])))
            case "only":
                return apply("matches", subject, string(f"^[{_literal(texts[0])}]*\\z"))
            case "fits":
                return apply("matches", subject, string(_pattern(texts[0])))
            case "quotient":
                return apply("floor", apply("/", subject, float(texts[0])))
            case "number" | "or" if not rest:  # the field's own type makes it a number
                return subject
        return apply(_FUNCTIONS.get(operation, operation), subject, *map(self._written, rest))


def _lookup(field: str, default: str, *pairs: str) -> Element:
    if not pairs:
        return string(default)
    rows = (
        element("row", element("data:text", text=text), element("data:value", text=value))
        for text, value in zip(pairs[::2], pairs[1::2], strict=True)
    )
    return element(
        "MapValues",
        element("FieldColumnPair", field=field, column="data:text"),
        element("InlineTable", *rows),
        outputColumn="data:value",
        dataType="string",
        defaultValue=default,
    )


def _literal(text: str) -> str:
    """A regular expression for it, with nothing in it that XML or a scorer could change."""
    return "".join(c if c.isascii() and c.isalnum() else f"\\x{{{ord(c):x}}}" for c in text)


def _pattern(shape: str) -> str:
    def piece(found: re.Match[str]) -> str:
        if found[1]:
            return f"[{'-'.join(map(_literal, found[1].split('-')))}]"
        return {"*": ".*", "?": "."}.get(found[0]) or _literal(found[0])

    return "(?s)^" + re.sub(r"(?s)\[(.*?)\]|.", piece, shape) + "\\z"
