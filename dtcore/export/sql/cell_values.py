"""A query's first steps, which read each cell as the app does, whatever its type.

A column's format tells how its training file wrote it. A cell that is written in some other way
is in doubt: SQL cannot tell what the app would make of it.
"""

import math
import re
from collections.abc import Sequence

import numpy as np

from dtcore.data.column_format import UNTICKED
from dtcore.data.reading import numbers
from dtcore.data.reading.cells import SPACES, tidy
from dtcore.data.reading.values import of_codes
from dtcore.data.schema import Column, Kind
from dtcore.data.spellings import answer_key, key, missing_keys, missing_words, other_spellings
from dtcore.export.sql.expressions import Outcome, Values, among, case, either, one_line
from dtcore.export.sql.steps import Steps
from dtcore.model import routing
from dtcore.model.models import Model

_USUAL_SPACES = " \t\r\n\xa0"
_USUAL_BLANKS = ("", "?", "NA", "N/A", "NULL", "NaN", "nan", "-nan")
_MOST_NESTED = 8  # SQLite's parser holds 100 open terms
# Rare spaces, and accents apart from their letters; then how ="007", lists, full-width text
# and a spreadsheet's errors begin.
_ODD = ("*[\t-\r\u0300-\u036f\u2000-\u200b\u202f\u3000\ufeff]*", "[='{[！-～]*", "#[A-Z¡]*")
_ODD_LETTERS = "ßẞµςİﬀﬁﬂ"  # their keys are other letters than their lower case
Changes = Sequence[tuple[str, str]]


class Cells(Values):
    """A date's value is a moment, and its weekday and month count from 1.

    `doubts` has a test for each of the table's columns that has been read.
    """

    def __init__(self, steps: Steps, model: Model) -> None:
        super().__init__(steps.dialect)
        self.steps, self.model, self.string = steps, model, steps.dialect.string
        self.doubts: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._sources: dict[str, str] = {}

    @property
    def doubt(self) -> str:
        return either(list(self.doubts.values()))

    def value(self, column: Column) -> str:
        if column.name not in self._values:
            read = self._computed if column.format.formula else self._read
            self._values[column.name] = read(column)
        return self._values[column.name]

    def _computed(self, column: Column) -> str:
        formula, (left, right) = column.format.formula, map(self.value, column.inputs)
        assert formula is not None
        if formula.left.kind == "date":
            left, right = (self.dialect.day.format(own) for own in (left, right))
        if formula.operation == "ratio":
            return self._named(column.name, f"1e0 * {left} / NULLIF({right}, 0)")
        return self._named(column.name, f"{left} - {right}")

    def level(self, column: Column, level: int) -> str:
        if column.part in ("weekday", "month"):
            return f"{level + 1} /* {''.join(filter(str.isalpha, column.levels[level]))} */"
        return self.string(column.levels[level] if level >= 0 else routing.unseen_level(column))

    def bound(self, column: Column, cut: float) -> str:
        if column.is_date:
            text = str(np.datetime64(_microseconds(cut), "us")).removesuffix(".000000")
            return self.dialect.moment_at.format(f"'{text.replace('T', ' ')}'")
        if column.is_time and not cut.is_integer():  # clear of the sum's rounding
            cut = (_microseconds(cut) + 0.5) / 1e6
        return self.dialect.number(routing.cut(column.format, cut))

    def cell(self, column: Column) -> str:
        return self.dialect.column(column.source, column.format.header)

    def _read(self, column: Column) -> str:
        if not (column.is_numeric or column.part):
            return self._category(column)
        source = column.source
        if source not in self._sources:
            whole = Column(source, Kind.NUMERIC, (), column.format)
            read = self._answers if column.part == "answer" else self._uncoded
            self._sources[source] = read(whole)
        found = self._sources[source]
        if column.part == "answer":
            mark = column.format.separators[0]
            answer = self.string(mark + answer_key(column.answer) + mark)
            ways = [(f"{found} IS NULL", "NULL")]
            ways.append((self.dialect.contains.format(found, answer), self.level(column, 1)))
            return self._named(column.name, case(ways, self.level(column, 0)))
        if column.part:
            return self._named(column.name, self.dialect.parts[column.part].format(found))
        return found

    def _uncoded(self, column: Column) -> str:
        """A number, a moment or seconds, with NULL for the user's missing codes."""
        value, tests = self._quantity(column), []
        for code in filter(math.isfinite, of_codes(column.format).tolist()):
            below, at = (self.bound(column, end) for end in (np.nextafter(code, -np.inf), code))
            is_range = column.format.single
            tests.append(
                f"{value} > {below} AND {value} <= {at}" if is_range else f"{value} = {at}"
            )
        known = case([(either(tests), "NULL")], value)
        return self._named(f"{column.name} known", known) if tests else value

    def _quantity(self, column: Column) -> str:
        dialect, form, cell = self.dialect, column.format, self.cell(column)
        text = self._named(f"{column.name} text", self._trimmed(column))
        if form.kind == "numeric":
            ways = [(dialect.is_number.format(cell=cell), dialect.stored.format(cell=cell))]
            if all(0 <= cut < 1 for cut in routing.cuts_of(self.model, column)):
                ways += [(f"LOWER({text}) = 'true'", "1"), (f"LOWER({text}) = 'false'", "0")]
            digits = self._digits(column, text)
            if any(map(numbers.is_currency, form.marks)):  # accountants write zero as "$ -"
                ways.append((f"{digits} = '-' AND {text} NOT IN ('-', '–')", "0"))
            found = case(ways, dialect.read("numeric", digits, cell))
        else:
            found = dialect.read(form.kind, self._unpacked(column, text), cell)
            if form.clock == "m:s":
                found = case([(dialect.fits(text, "*:*:*"), found)], "NULL")
        value = self._named(column.name, found)
        blanks = map(self.string, dict.fromkeys((*_USUAL_BLANKS, *form.blanks, *form.missing)))
        self.doubts[column.source] = f"{value} IS NULL AND {text} NOT IN ({', '.join(blanks)})"
        return value

    def _unpacked(self, column: Column, text: str) -> str:
        if not column.format.packed:
            return text
        year, month, day = (f"SUBSTRING({text}, {at}, {n})" for at, n in ((1, 4), (5, 2), (7, 2)))
        is_packed = self.dialect.fits(text, "[0-9]" * 8, "[0-9]" * 8 + ".0")
        dashed = self._joined(year, "'-'", month, "'-'", day)
        return self._named(f"{column.name} dashed", case([(is_packed, dashed)], text))

    def _joined(self, *pieces: str) -> str:
        is_sqlite = self.dialect.key == "sqlite"  # CONCAT came only with version 3.44
        return " || ".join(pieces) if is_sqlite else f"CONCAT({', '.join(pieces)})"

    def _digits(self, column: Column, text: str) -> str:
        """Without the marks that the training file had around a number and within it."""
        form, point = column.format, column.format.decimal or "."
        group = numbers.other_mark(point)
        meanings = {"%": "e-2" if form.fractions else "", "(": "-", "−": "-", "–": "-"}
        meanings |= {suffix: f"e{power}" for suffix, power in numbers.POWERS.items()}
        if form.unit:  # 5 m is a length
            meanings = {m: text for m, text in meanings.items() if m.lower() != form.unit}
        gaps = [mark for mark in form.marks if mark.isspace() or mark in "'’"]
        units = sorted(set(form.marks) - {*gaps, point, group}, key=lambda m: (-len(m), m))
        if units or gaps:
            changes = [(gap, " ") for gap in ("\xa0", *gaps) if gaps and gap != " "]
            changes += [(unit, meanings.get(unit, "")) for unit in units]
            bare = self.dialect.trim.format(self._replaced(column, text, changes), "' '")
            spaced = [("- ", "-"), (" e", "e"), (" ", group)] if gaps else []
            text = self._named(f"{column.name} bare", self._replaced(column, bare, spaced))
        if not (gaps or point == "," or group in form.marks):
            return text
        triple = f"*[0-9]{group}[0-9][0-9][0-9]"
        wrong = f"*{point}*{group}*", f"*[0-9][0-9][0-9][0-9]{group}*", f"0{group}*"
        is_grouped = self.dialect.fits(text, triple, f"{triple}[^0-9]*")
        is_grouped += f" AND NOT {self.dialect.fits(text, *wrong)}"
        digits = one_line(case([(is_grouped, self._replaced(column, text, [(group, "")]))], text))
        pointed = self._replaced(column, digits, [(",", ".")] if point == "," else [])
        return self._named(f"{column.name} digits", pointed)

    def _category(self, column: Column) -> str:
        """The level that a cell spells exactly, or else the only one that it can stand for."""
        levels, string, unseen = column.levels, self.string, self.level(column, -1)
        text = self._named(f"{column.name} text", self._trimmed(column))
        spellings = other_spellings(levels)
        ways: list[tuple[str, Outcome]] = []
        if untidy := [string(a) for a, b in zip(levels, tidy(levels), strict=True) if a != b]:
            raw = self.dialect.text.format(cell=self.cell(column))
            ways.append((among(self.dialect.exact.format(raw), untidy), raw))
        if exact := list(map(string, self._spelled_exactly(column, spellings))):
            ways.append((among(text, exact), text))
        blank = string(UNTICKED) if column.format.tick_box else "NULL"
        ways.append((self._is_blank(column, text), blank))
        results = {spelling: string(level) for spelling, level in spellings.items()}
        results |= dict.fromkeys(missing_keys(column.format.missing), blank)
        for spelling in [own for own in results if re.fullmatch(r"[0-9]{8,}\.0", own)]:
            digits = spelling.removesuffix(".0")  # Spark writes a double of 8 digits as 1.0E7
            short = f"{digits[0]}.{digits[1:].rstrip('0') or 0}e{len(digits) - 1}"
            results[short] = results[spelling]
        has_stop = self.dialect.fits(text, "*[^. ].")
        stopless = one_line(case([(has_stop, self.dialect.trim.format(text, "'.'"))], text))
        whens = "".join(f" WHEN {string(own)} THEN {then}" for own, then in results.items())
        found = f"CASE {self._folded(column, stopless, levels)}{whens} ELSE {unseen} END"
        level = self.dialect.exact.format(case(ways, found if results else unseen))
        name = self._named(column.name, level)
        self.doubts[column.source] = f"{name} = {unseen} AND {self._is_odd(text, levels)}"
        return name

    def _spelled_exactly(self, column: Column, spellings: dict[str, str]) -> Sequence[str]:
        """The levels that their keys would not find."""
        words = {*missing_words(column.format), *missing_keys(column.format.missing)}
        return [
            level
            for level in column.levels
            if spellings.get(key(level)) != level or words & {level, key(level)} or level[:1] == "."
        ]

    def _answers(self, column: Column) -> str:
        """Each ticked answer's key, between two of the first separator."""
        features = self.model.schema.features
        answers = [own.answer for own in features if own.source == column.source]
        mark, *others = list(column.format.separators)
        text = self._named(f"{column.name} text", self._trimmed(column))
        changes = [(" ", ""), *((other, mark) for other in others), (f".{mark}", mark)]
        folded = self._named(f"{column.name} folded", self._folded(column, text, answers))
        listed = self._joined(self.string(mark), folded, self.string(mark))
        blanks = [self._is_blank(column, text)]
        if codes := missing_keys(column.format.missing):
            blanks.append(among(folded, list(map(self.string, codes))))
        found = case([(either(blanks), "NULL")], self._replaced(column, listed, changes))
        name = self._named(column.name, found)
        self.doubts[column.source] = f"{name} IS NOT NULL AND {self._is_odd(folded, answers)}"
        return name

    def _trimmed(self, column: Column) -> str:
        dialect, cell, form = self.dialect, self.cell(column), column.format
        text = dialect.text.format(cell=cell)
        if dialect.items and (form.separators or any("; " in level for level in column.levels)):
            text = dialect.items.format(cell=cell, text=text)
        spaces = SPACES.replace("\0", "") if form.padded else _USUAL_SPACES
        return dialect.trim.format(text, self.string(spaces))

    def _is_blank(self, column: Column, text: str) -> str:
        form = column.format
        words = [w for w in missing_words(form) if w[:1] != "#" or w in ("#N/A", *form.blanks)]
        return f"{text} IS NULL OR {among(text, list(map(self.string, words)))}"

    def _folded(self, column: Column, text: str, names: Sequence[str]) -> str:
        """In lower case, with single spaces. In some databases LOWER knows only A to Z."""
        letters = set("".join((*names, *column.format.missing, *column.format.marks)))
        cases = {own for c in letters for own in (c, c.upper(), c.lower(), c.title())}
        changes = [(c, key(c) or " ") for c in sorted(cases) if len(c) == 1 and not " " <= c <= "~"]
        changes = [(old, new) for old, new in changes if old != new]
        if any(map(str.isspace, letters)) or column.format.separators:
            tag = next(c for c in map(chr, range(0xB6, 0x3000)) if c not in cases)
            changes += [("\xa0", " "), (" ", f" {tag}"), (f"{tag} ", ""), (f" {tag}", " ")]
        return f"LOWER({self._replaced(column, text, changes)})"

    def _is_odd(self, text: str, names: Sequence[str]) -> str:
        keys = key(" ".join(names))
        letters = "".join(c for c in _ODD_LETTERS if key(c) in keys and c not in "".join(names))
        return self.dialect.fits(text, _ODD[0].replace("]", f"{letters}]"), *_ODD[1:])

    def _replaced(self, column: Column, text: str, changes: Changes) -> str:
        for n, (old, new) in enumerate(changes):
            if n and n % _MOST_NESTED == 0:
                text = self._named(f"{column.name} {n}", text)
            text = f"REPLACE({text}, {self.string(old)}, {self.string(new)})"
        return text

    def _named(self, label: str, sql: Outcome) -> str:
        return self.steps.name(label, one_line(sql))


def _microseconds(seconds: float) -> int:
    """The most that are no more than these seconds."""
    nearest = round(seconds * 1e6)
    return nearest - (nearest / 1e6 > seconds)
