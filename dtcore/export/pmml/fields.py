"""The derived fields that turn a row's cells into a model's values.

They read the plain ways to write a value. Any other cell that the app might read as a value is
in doubt, and its row gets no prediction.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element

import numpy as np

from dtcore.data.column_format import UNTICKED, ColumnFormat
from dtcore.data.derived import EPOCH_WEEKDAY, PARTS
from dtcore.data.reading import unit_words, values
from dtcore.data.reading.cells import SPACES, tidy
from dtcore.data.schema import Column
from dtcore.data.spellings import answer_key, key, missing_keys, missing_words, other_spellings
from dtcore.export.pmml.terms import (
    Fields,
    Term,
    apply,
    derived,
    element,
    is_one_of,
    ref,
    simple,
    string,
)
from dtcore.export.sql.syntax import PLAIN
from dtcore.model import routing

_LARGEST = float(np.finfo(float).max)
# Rare spaces, accents apart from their letters and letters of odd case; ="007" and full-width text.
_ODD = (
    r"[\t-\x1f\x{300}-\x{36f}\x{1100}-\x{11ff}\x{2000}-\x{200b}\x{202f}\x{205f}\x{3000}\x{3099}"
    r"\x{309a}\x{feff}\xb5\xdf\x{130}\x{17f}\x{3c2}\x{fb00}-\x{fb06}]|^[='\x{ff01}-\x{ff5e}]"
)
_MAY_BE_VALUE = r"(?i)[0-9=\t-\x1f\x{ff01}-\x{ff5e}]|^(?:.?inf|true|false)|^(?!--?$).*-"
_MOMENT = r"^.{10}(?:.(\d+):(\d+)(?::(\d+)(\.\d{1,6})?\d*)?)? ?Z?(?:([+-])(\d\d):?(\d\d)?)?$"
_CLOCK = r"^(\d+):(\d+)(?::(\d+)(\.\d{1,6})?\d*)?$"
_DAYS_TO_1970 = 719_468  # from 1 March of the year 0


def is_given_as_text(column: Column) -> bool:
    """A scorer would take 1.500 for one and a half where it is fifteen hundred."""
    form = column.format
    is_number = column.is_numeric and form.kind == "numeric"
    return not is_number or bool(form.unit) or (form.decimal == "," and not form.thousandths)


def pmml_reads(form: ColumnFormat) -> bool:
    """Whether the fields read every cell that is written as the training file's were."""
    marks = [mark for mark in form.marks if not (form.unit and form.unit in mark.lower())]
    is_dressed = form.kind == "numeric" and (marks or (form.padded and not form.unit))
    return form.plain and not is_dressed


class CellFields:
    """`derived` are the fields. `is_readable` is None where a scorer checks every cell itself."""

    def __init__(self, fields: Fields) -> None:
        self.fields, self.derived, self.doubts = fields, list[Element](), list[Term]()
        by_source: dict[str, list[Column]] = defaultdict(list)
        for column in fields.inputs:
            by_source[column.source].append(column)
        read: dict[str, str] = {}
        for own in by_source.values():
            read |= zip((column.name for column in own), _Cell(self, own[0]).read(own), strict=True)
        for j, column in fields.columns.items():
            fields.names[j] = read.get(column.name) or self._computed(column, read)
        self.is_readable = None
        if self.doubts:
            count = apply("sum", 0.0, *(apply("if", test, 1.0, 0.0) for test in self.doubts))
            self.is_readable = simple(self.add("cells in doubt", count), "equal", value=0)

    def add(self, name: str, term: Term, data_type: str = "double") -> str:
        name = self.fields.fresh(name)
        self.derived.append(derived(name, term, data_type))
        return name

    def _computed(self, column: Column, read: Mapping[str, str]) -> str:
        formula, terms = column.format.formula, [ref(read[own.name]) for own in column.inputs]
        assert formula is not None
        if formula.left.kind == "date":
            terms = [_quotient(term, 86_400) for term in terms]
        value = apply(formula.sign, *terms)
        if formula.operation == "ratio":
            value = apply("if", apply("notEqual", ref(read[formula.right.name]), 0.0), value)
        return self.add(column.name, value)


class _Cell:
    """Its methods take and give the names of fields."""

    def __init__(self, owner: CellFields, column: Column) -> None:
        self.owner, self.source, self.form = owner, column.source, column.format

    def read(self, columns: list[Column]) -> list[str]:
        if not is_given_as_text(first := columns[0]):
            return [self._uncoded(self.source)]
        blank = string(next(filter(None, missing_words(self.form)), ""))
        cell = apply("if", apply("isMissing", ref(self.source)), blank, ref(self.source))
        self.raw, spaces = self._add("as text", cell, "string"), f"[{_literal(SPACES)}]+"
        trimmed = _replaced(ref(self.raw), {f"^{spaces}|{spaces}\\z": "", r"\xa0": " "})
        self.text = self._add("trimmed", trimmed, "string")
        if first.part == "answer":
            return self._answers(columns)
        if not (first.is_numeric or first.part):
            return [self._level(first)]
        found = self._quantity()
        return [self._date_part(found, own) if own.part else found for own in columns]

    def _level(self, column: Column) -> str:
        levels, unseen = column.levels, routing.unseen_level(column)
        found = self._key(levels)
        known = _lookup(found, other_spellings(levels), unseen)
        blank = [string(UNTICKED)] if self.form.tick_box else []
        other = apply("if", self._is_known(found), known, *blank)
        level = apply("if", _among(self.text, levels), ref(self.text), other)
        if untidy := [a for a, b in zip(levels, tidy(levels), strict=True) if a != b]:
            level = apply("if", _among(self.raw, untidy), ref(self.raw), level)
        name = self._add("as read", level, "string")
        self.owner.doubts.append(apply("and", _among(name, [unseen]), _matches(found, _ODD)))
        return name

    def _answers(self, columns: list[Column]) -> list[str]:
        found, names = self._key(own.answer for own in columns), []
        listed = self._add("listed", _replaced(ref(found), {" ": ""}), "string")
        mark, (no, yes) = f"[{_literal(self.form.separators)}]", map(string, PARTS["answer"][1])
        for own in columns:
            pattern = rf"(?:^|{mark}){_literal(answer_key(own.answer))}\.?(?:{mark}|\z)"
            answer = apply(
                "if", self._is_known(found), apply("if", _matches(listed, pattern), yes, no)
            )
            names.append(self.owner.add(own.name, answer, "string"))
        self.owner.doubts.append(_matches(found, _ODD))
        return names

    def _quantity(self) -> str:
        """A number, or seconds."""
        kind, changes = self.form.kind, {}
        if self.form.unit:
            changes[unit_words.pattern(self.form.unit).replace("(?i)", "(?iu)")] = "$1"
        if self.form.packed:
            changes[r"^(\d{4})(\d\d)(\d\d)(?:\.0)?$"] = "$1-$2-$3"
        if changes:
            self.text = self._add("plainly", _replaced(ref(self.text), changes), "string")
        may_be_thousands = kind == "numeric" and self.form.decimal == ","
        exception = r"(?![+-]?[1-9]\d{0,2}\.\d{3}$)" if may_be_thousands else ""
        exception += "(?=.*:.*:)" if self.form.clock == "m:s" else ""
        self.is_plain = self._add(
            "is plain", _matches(self.text, f"^{exception}{PLAIN[kind]}"), "boolean"
        )
        is_other = apply("or", ref(self.is_plain), _among(self.text, self.form.missing))
        self.owner.doubts.append(
            apply("and", apply("not", is_other), _matches(self.text, _MAY_BE_VALUE))
        )
        if kind == "numeric":
            value = self._part("number", "^(.*)$", "$1")
        else:
            shape = _MOMENT if kind == "date" else _CLOCK
            hour, minute, second, rest = (
                self._part(f"part {n}", shape, f"0${n}") for n in range(1, 5)
            )
            terms = [_times(hour, 3_600), _times(minute, 60), second]
            if kind == "date":
                day = self._part("day", "^(.{10}).*", "$1", "date")
                terms.append(_times(apply("dateDaysSinceYear", day, 1970), 86_400))
                terms.append(_times(self._part("zone hour", shape, "$50$6"), -3_600))
                terms.append(_times(self._part("zone minute", shape, "$50$7"), -60))
            micros = apply("+", _times(apply("sum", *terms), 1e6), apply("rint", _times(rest, 1e6)))
            value = apply("/", micros, 1e6)
        return self._uncoded(self._add("value", apply("if", ref(self.is_plain), value)))

    def _date_part(self, seconds: str, column: Column) -> str:
        day = ref(self._add("days", _quotient(ref(seconds), 86_400)))
        if column.part == "hour":
            return self.owner.add(column.name, _rest(_quotient(ref(seconds), 3_600), 24))
        place = _rest(apply("+", day, EPOCH_WEEKDAY), 7)
        if column.part == "month":  # in cycles of 400 years that begin in March
            day = ref(self._add("day of cycle", _rest(apply("+", day, _DAYS_TO_1970), 146_097)))
            leaps = (_times(_quotient(day, abs(n)), np.sign(n)) for n in (-1_460, 36_524, -146_096))
            year = ref(self._add("year of cycle", _quotient(apply("sum", day, *leaps), 365)))
            start = apply(
                "-", apply("+", _times(year, 365), _quotient(year, 4)), _quotient(year, 100)
            )
            place = _rest(_quotient(apply("+", _times(apply("-", day, start), 5), 308), 153), 12)
        names = {str(n): name for n, name in enumerate(column.levels)}
        number = self._add(f"{column.part} number", place, "integer")
        named = apply("if", apply("isNotMissing", ref(seconds)), _lookup(number, names, ""))
        return self.owner.add(column.name, named, "string")

    def _part(self, label: str, shape: str, part: str, data_type: str = "double") -> Element:
        """The field's own type parses it, so other cells need a value that parses too."""
        otherwise = string("1970-01-01" if data_type == "date" else "0")
        text = apply("if", ref(self.is_plain), _replaced(ref(self.text), {shape: part}), otherwise)
        return ref(self._add(label, text, data_type))

    def _uncoded(self, value: str) -> str:
        known = ref(value)
        for code in (codes := np.clip(values.of_codes(self.form), -_LARGEST, _LARGEST).tolist()):
            low, high = (routing.cut(self.form, end) for end in (np.nextafter(code, -np.inf), code))
            sides = apply("lessOrEqual", ref(value), low), apply("greaterThan", ref(value), high)
            known = apply("if", apply("or", *sides), known)
        return self._add("as read", known) if codes else value

    def _key(self, names: Iterable[str]) -> str:
        letters = sorted(set("".join((*names, *self.form.missing))))
        folds = {_literal(c.lower()): key(c) for c in letters if key(c) not in (c.lower(), "")}
        changes = {r"\s+": " ", r"([^. ])\.\z": "$1", **folds}
        return self._add("key", _replaced(apply("lowercase", ref(self.text)), changes), "string")

    def _is_known(self, found: str) -> Element:
        words, codes = missing_words(self.form), missing_keys(self.form.missing)
        return apply("not", apply("or", _among(self.text, words), _among(found, codes)))

    def _add(self, label: str, term: Term, data_type: str = "double") -> str:
        return self.owner.add(f"{self.source} {label}", term, data_type)


def _times(term: Term, factor: float) -> Element:
    return apply("*", term, float(factor))


def _quotient(term: Term, divisor: float) -> Element:
    return apply("floor", apply("/", _times(term, 1), float(divisor)))


def _rest(term: Term, divisor: float) -> Element:
    return apply("-", term, _times(_quotient(term, divisor), divisor))


def _among(field: str, texts: Iterable[str]) -> Element:
    return apply("equal", is_one_of(field, dict.fromkeys(texts)), 1.0)


def _matches(field: str, pattern: str) -> Element:
    return apply("matches", ref(field), string(pattern))


def _replaced(text: Element, changes: Mapping[str, str]) -> Element:
    for pattern, replacement in changes.items():
        text = apply("replace", text, string(pattern), string(replacement))
    return text


def _lookup(field: str, results: Mapping[str, str], default: str) -> Element:
    if not results:
        return string(default)
    rows = (
        element("row", element("data:text", text=text), element("data:value", text=value))
        for text, value in results.items()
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
