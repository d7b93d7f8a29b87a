"""How SQL and PMML get from a cell to its value, by the column's format.

They read the plain ways to write a value. Of any other cell that the app might read as a value,
they know only that they are unsure, and its row gets no prediction.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from dtcore.data import derived
from dtcore.data.column_format import ColumnFormat
from dtcore.data.reading import values
from dtcore.data.reading.cells import tidy
from dtcore.data.schema import Column
from dtcore.data.spellings import answer_key, key, missing_keys, missing_words, other_spellings
from dtcore.export import routing
from dtcore.export.terms import NamedTerm, Term, Type, Value, call

_DIGITS = "0123456789"
_LARGEST = float(np.finfo(float).max)
_NAMED_NUMBERS = {"true": 1.0, "false": 0.0} | {
    f"{sign}{word}": -_LARGEST if sign == "-" else _LARGEST
    for sign in ("", "+", "-")
    for word in ("inf", "infinity")
}
# Control characters, rare spaces, accents apart from their letters, and letters of odd case.
_ODD = (
    "*[\t-\x1f\u0300-\u036f\u1100-\u11ff\u2000-\u200b\u202f\u205f\u3000\u3099\u309a\ufeff"
    "\xb5\xdf\u0130\u017f\u03c2\u1e9e\ufb00-\ufb06]*"
)
_WRAPPED = "[='\uff01-\uff5e]*"  # ="007", '=1+1 and full-width text
_MOST_NESTED = 8  # SQLite's parser holds 100 open terms
_DAYS_TO_1970 = 719_468  # from 1 March of the year 0


@dataclass(frozen=True, eq=False)
class Readings:
    """Each feature's value, by position, and the tests of which any means no prediction."""

    values: dict[int, Term]
    unsure: list[Term]


def readings(columns: dict[int, Column], in_table: bool) -> Readings:
    """`in_table`: the engine sees each cell's type and the other rows, as SQL does."""
    found = Readings({}, [])
    sources = [
        (_Cell(name, next(iter(own.values())).format), own)
        for name, group in groupby(columns.items(), lambda item: item[1].source)
        for own in [dict(group)]
    ]
    commas = [cell.has_comma for cell, own in sources if any(map(is_number, own.values()))]
    for cell, own in sources:
        first = next(iter(own.values()))
        if first.part == "answer":
            terms, unsure = cell.answers([column.answer for column in own.values()])
        elif first.part or first.is_date:
            parts, unsure = cell.date()
            terms = [parts[column.part] for column in own.values()]
        elif first.is_time:
            terms, unsure = cell.time()
        elif not first.is_numeric:
            terms, unsure = cell.level(first)
        elif in_table or is_given_as_text(first):
            terms, unsure = cell.number(commas if in_table else None)
        else:
            terms, unsure = [cell.unless_coded(call("stored", cell.source))], None
        found.values.update(zip(own, terms, strict=True))
        found.unsure.extend([] if unsure is None else [unsure])
    return found


def is_number(column: Column) -> bool:
    return column.is_numeric and not (column.is_date or column.is_time or column.part)


def is_given_as_text(column: Column) -> bool:
    """To PMML, which would take 1.500 for one and a half where it is fifteen hundred."""
    form = column.format
    return not is_number(column) or (form.decimal == "," and not form.thousandths)


def unseen_level(column: Column) -> str:
    """What a value is read as if it is none of the levels."""
    if column.catch_all:
        return column.levels[-1]
    return "unseen" + "_" * sum(len(name) for name in column.levels if name.startswith("unseen"))


class _Cell:
    def __init__(self, source: str, form: ColumnFormat) -> None:
        self.source, self.form = source, form
        blank = next(filter(None, missing_words(form)), "")
        self.raw = self.step("as text", call("cell", source, blank), "string")
        spaced = call("replace", call("trim", self.raw), "\xa0", " ")
        self.text = self.step("trimmed", spaced, "string")
        self.has_comma = _fits(self.text, "*,*") | _fits(self.text, "*.*.*")

    def step(self, label: str, term: Value, kind: Type = "double") -> NamedTerm:
        return NamedTerm("step", (term,), self.source, label, kind)

    def level(self, column: Column) -> tuple[list[Term], Term]:
        levels, unseen = column.levels, unseen_level(column)
        folded = self._folded(levels)
        found = self._key(folded)
        pairs = (text for pair in other_spellings(levels).items() for text in pair)
        other = _if(~self._is_missing(found), call("lookup", found, unseen, *pairs))
        level = _if(call("among", self.text, *levels), self.text, other)
        if untidy := [a for a, b in zip(levels, tidy(levels), strict=True) if a != b]:
            level = _if(call("among", self.raw, *untidy), self.raw, level)
        level = self.step("as read", level, "string")
        is_odd = _fits(folded, _ODD) | _fits(folded, "*  *") | _fits(folded, _WRAPPED)
        return [level], call("among", level, unseen) & is_odd

    def answers(self, answers: Sequence[str]) -> tuple[list[Term], Term]:
        folded, (mark, *others) = self._folded(answers), list(self.form.separators)
        listed = call("concat", mark, folded, mark)
        for old, new in (" ", ""), *((other, mark) for other in others), (f".{mark}", mark):
            listed = call("replace", listed, old, new)
        listed = self.step("listed", listed, "string")
        is_known = self.step("is known", ~self._is_missing(self._key(folded)), "boolean")
        no, yes = derived.PARTS["answer"][1]
        tests = (call("contains", listed, f"{mark}{answer_key(a)}{mark}") for a in answers)
        is_odd = _fits(folded, _ODD) | _fits(folded, _WRAPPED)
        return [_if(is_known, _if(test, yes, no)) for test in tests], is_odd

    def number(self, commas: list[Term] | None) -> tuple[list[Term], Term]:
        """`commas` tell whether a row has one in any number. None: only this cell is seen."""
        text = self.step("in lower case", call("lower", self.text), "string")
        is_plain = call("only", text, f"{_DIGITS}+-.e") & (_fits(text, "*9") | _fits(text, "*9."))
        for shape in ("*[0-9.+-][+-]*", "*[.e]*.*", "*e*e*"):
            is_plain &= ~_fits(text, shape)
        is_plain &= ~_fits(text, "*e*") | _fits(text, "*9*e*")
        is_plain = self.step("is plain", is_plain, "boolean")
        named = (text for word, value in _NAMED_NUMBERS.items() for text in (word, repr(value)))
        digits = _if(is_plain, text, call("lookup", text, "0", *named))
        is_named = call("among", text, *_NAMED_NUMBERS)
        number: Term = self.step("as a number", call("number", digits))
        may_be_zero = _fits(text, "*-*") & ~call("among", text, "-", "--")  # "$ -" is
        unsure = ~is_plain & ~is_named & (self._may_be_value() | may_be_zero)
        either_way = _fits(text, "*[1-9]*.999") & ~_fits(text, "*9999.*")
        if commas is not None:
            number = call("either", self.step("stored", call("stored", self.source)), number)
            either_way &= self.step("is text", call("is text", self.source), "boolean")
            if self.form.decimal != ",":
                shown = self.has_comma if self.form.decimal else call("or", *commas)
                either_way &= self.step("has commas", call("anywhere", shown), "boolean")
        value = self.step("value", _if(is_plain | is_named, number))
        return [self.unless_coded(value)], unsure | either_way

    def date(self) -> tuple[dict[str | None, Term], Term]:
        """Seconds since 1970, and the date's parts. By arithmetic, as engines differ on dates."""
        text = self.text
        zones = _if(_fits(text, "*:99*[+-]99"), 3, _if(_fits(text, "*:99*Z"), 1, 0))
        zone = self.step("zone", _if(_fits(text, "*:99*[+-]99:99"), 6, zones), "integer")
        end = self.step("end", call("length", text) - zone, "integer")
        full = self._completed(call("substring", text, 1, end), "0000-00-00 00:00:00.000000")
        is_iso = _fits(full, "9999-99-99[T ][0-2]9:[0-5]9:[0-5]9.999999*")
        is_iso &= call("only", _from(full, 27), _DIGITS)
        is_iso &= call("=", end, 10) | call("=", end, 16) | call("=", end, 19) | (end > 20)
        is_iso = self.step("is plain", is_iso, "boolean")
        offset = call("concat", _if(zone > 1, _from(text, end + 1), "+00"), ":00")
        offset = self.step("offset", offset, "string")

        def field(label: str, start: int, length: int, whole: Term = full) -> Term:
            digits = _if(is_iso, call("substring", whole, start, length), "1")
            return self.step(label, call("number", digits))

        year, month, day = field("year", 1, 4), field("month", 6, 2), field("day", 9, 2)
        hour, minute, second = field("hour", 12, 2), field("minute", 15, 2), field("second", 18, 2)
        ahead = field("zone hour", 2, 2, offset) * 60 + field("zone minute", 5, 2, offset)
        minutes = hour * 60 + minute - ahead * _if(_fits(offset, "-*"), -1.0, 1.0)
        first = self._days_before("first day", year, month)
        following = self._days_before("next month", year, month + 1)
        minutes = self.step("minutes", (first + day - 1) * 1_440 + minutes)
        is_real = is_iso & (year > 0) & (month > 0) & (month <= 12) & (hour < 24)
        is_real = self.step("is real", is_real & (day > 0) & (day <= following - first), "boolean")
        seconds = (minutes - float(_DAYS_TO_1970 * 1_440)) * 60 + second
        seconds = (seconds * 1e6 + field("microsecond", 21, 6)) / 1e6
        seconds = self.step("seconds", self.unless_coded(self.step("value", _if(is_real, seconds))))
        days = self.step("days", minutes // 1_440)
        turn = _if(days < first, -1.0, _if(days < following, 0.0, 1.0))
        places = {
            "weekday": (days + (derived.EPOCH_WEEKDAY - _DAYS_TO_1970) % 7) % 7,
            "month": self.step("turned month", month + turn + 11) % 12,
            "hour": (minutes - days * 1_440) // 60,
        }
        parts: dict[str | None, Term] = {None: seconds}
        for part, (_, names) in derived.PARTS.items():
            if part in places:
                place = self.step(f"{part} number", places[part])
                parts[part] = _if(seconds > -_LARGEST, _named(place, names) if names else place)
        return parts, ~is_real & self._may_be_value()

    def time(self) -> tuple[list[Term], Term]:
        widths: Value = 0
        for width in (4, 3, 2, 1):
            widths = _if(_fits(self.text, "9" * width + ":*"), width, widths)
        colon = self.step("hour digits", widths, "integer")
        rest = self.step("after the hour", _from(self.text, colon + 1), "string")
        full, length = self._completed(rest, ":00:00.000000"), call("length", rest)
        has_seconds = call("=", length, 6) | (length > 7)
        is_plain = (colon > 0) & _fits(full, ":[0-5]9:[0-5]9.999999*")
        is_plain &= call("only", _from(full, 14), _DIGITS)
        is_plain &= has_seconds if self.form.clock == "m:s" else has_seconds | call("=", length, 3)
        is_plain = self.step("is plain", is_plain, "boolean")
        places: list[tuple[Value, ...]] = [(self.text, 1, colon)]
        places += [(full, 2, 2), (full, 5, 2), (full, 8, 6)]
        hour, minute, second, micro = (
            self.step(label, call("number", _if(is_plain, call("substring", *place), "0")))
            for label, place in zip(("hour", "minute", "second", "part"), places, strict=True)
        )
        seconds = (((hour * 60 + minute) * 60 + second) * 1e6 + micro) / 1e6
        value = self.step("value", _if(is_plain, seconds))
        return [self.unless_coded(value)], ~is_plain & self._may_be_value()

    def unless_coded(self, value: Term) -> Term:
        tests = [
            (value > routing.cut(self.form, np.nextafter(code, -np.inf)))
            & (value <= routing.cut(self.form, code))
            if self.form.single
            else call("=", value, code)
            for code in np.clip(values.of_codes(self.form), -_LARGEST, _LARGEST).tolist()
        ]
        return _if(~call("or", *tests), value) if tests else value

    def _may_be_value(self) -> Term:
        """Without a digit, it is missing whatever else it has. So is one of the user's codes."""
        may = _fits(self.text, "*[0-9\uff01-\uff5e=]*") | _fits(self.text, "*[\t-\x1f]*")
        return may & ~call("among", self.text, *self.form.missing) if self.form.missing else may

    def _folded(self, names: Iterable[str]) -> Term:
        """In lower case, with single spaces. SQLite's LOWER knows only A to Z."""
        letters = {letter for name in (*names, *self.form.missing) for letter in name}
        cases = {own for c in letters for own in (c, c.upper(), c.lower(), c.title())}
        changes = [(c, key(c)) for c in sorted(cases) if len(c) == 1 and not c.isascii()]
        changes = [(old, new) for old, new in changes if new not in (old, "")]
        changes += [("\t", " "), ("\n", " "), ("  ", " "), ("  ", " ")]
        folded: Term = self.text
        for count, change in enumerate(changes):
            if count and count % _MOST_NESTED == 0:
                folded = self.step(f"folded {count}", folded, "string")
            folded = call("replace", folded, *change)
        return self.step("folded", call("lower", folded), "string")

    def _key(self, folded: Term) -> Term:
        has_stop = _fits(folded, "?*.") & ~_fits(folded, "*[. ].")
        shorter = call("substring", folded, 1, call("length", folded) - 1)
        return self.step("key", _if(has_stop, shorter, folded), "string")

    def _is_missing(self, found: Term) -> Term:
        is_word = call("among", self.text, *missing_words(self.form))
        codes = missing_keys(self.form.missing)
        return is_word | call("among", found, *codes) if codes else is_word

    def _completed(self, text: Term, ending: str) -> Term:
        rest = _from(ending, call("length", text) + 1)
        return self.step("in full", call("concat", text, rest), "string")

    def _days_before(self, label: str, year: Term, month: Term) -> Term:
        """With years that begin in March, a leap day comes last."""
        early = _if(month < 3, 1.0, 0.0)
        years = self.step(f"{label} years", year - early)
        months = self.step(f"{label} months", (month + early * 12 - 3) * 153 + 2)
        return self.step(
            label, years * 365 + years // 4 - years // 100 + years // 400 + months // 5
        )


def _if(test: Term, *outcomes: Value) -> Term:
    return call("if", test, *outcomes)


def _fits(text: Term, shape: str) -> Term:
    """Outside brackets, a 9 is any digit."""
    return call("fits", text, re.sub(r"(\[.*?\])|9", lambda m: m[1] or "[0-9]", shape, flags=re.S))


def _from(text: Value, start: Value) -> Term:
    return call("substring", text, start, 9_999)


def _named(place: Term, names: Sequence[str], first: int = 0) -> Value:
    if len(names) == 1:
        return names[0]
    half = len(names) // 2
    below, above = _named(place, names[:half], first), _named(place, names[half:], first + half)
    return _if(place < first + half, below, above)
