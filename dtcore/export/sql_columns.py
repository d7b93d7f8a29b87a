"""SQL for what the cells of a tidy table mean, when its columns' types are not known.

Numbers, dates and times are stored as such. A category may be stored as anything.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from dtcore.data.reading.cells import tidy
from dtcore.data.reading.values import of_codes, shortest_single
from dtcore.data.schema import Column
from dtcore.data.spellings import answer_key, missing_keys, missing_words, other_spellings
from dtcore.dialects import Dialect
from dtcore.export import routing
from dtcore.export.cells import unseen_level
from dtcore.export.sql_terms import Outcome, Values, among, case, either
from dtcore.model.models import Model, trees_of
from dtcore.model.ruleset import RuleSet
from dtcore.model.split import Condition


def cuts_of(model: Model, feature: int) -> list[float]:
    """Every threshold on a number, in rising order."""
    rules = model.rules if isinstance(model, RuleSet) else ()
    own = [c for rule in rules for c in rule.conditions if c.feature == feature]
    cuts = {cut for c in own for cut in (c.low, c.high) if cut is not None}
    for splits in (tree.tree.splits for tree in trees_of(model)):
        asked = np.repeat(splits.column == feature, np.diff(splits.first_key))
        cuts.update(splits.keys[asked].tolist())
    return sorted(cuts - {math.inf})


class TypedValues(Values):
    """A date is a moment here. Its weekday and month count from 1, and a ticked answer is 1."""

    def level(self, column: Column, level: int) -> str:
        if column.part is None:
            return super().level(column, level)
        return (
            str(level) if column.part == "answer" else f"{level + 1} /* {_plain(column, level)} */"
        )

    def bound(self, feature: int, column: Column, cut: float) -> str:
        if column.is_date:
            return _moment(self.dialect, cut)
        if column.is_time and not cut.is_integer():  # clear of the sum's rounding
            cut = (_microseconds(cut) + 0.5) / 1e6
        return self.dialect.bound.format(super().bound(feature, column, cut))


class CellValues(TypedValues):
    """Each test reads its cell itself. `cell_of` gives SQL for a cell, from its column's name."""

    def __init__(
        self,
        dialect: Dialect,
        model: Model,
        columns: Mapping[int, Column],
        cell_of: Callable[[str], str],
    ) -> None:
        self.dialect = dialect
        self._bare: dict[int, str] = {}
        self._texts: dict[int, _Text] = {}
        names = {}
        for j, column in columns.items():
            cell = cell_of(column.source)
            if column.part == "answer":
                names[j] = _Text(dialect, column, cell).is_ticked()
            elif column.is_numeric or column.part:
                names[j] = self._quantity(j, column, cell, cuts_of(model, j))
            else:
                self._texts[j] = _Text(dialect, column, cell)
        super().__init__(dialect, names)

    def value(self, feature: int) -> str:
        """For a step that names it, to be tested as one of TypedValues."""
        return self._texts[feature].level() if feature in self._texts else self.names[feature]

    def test(self, condition: Condition) -> str:
        j, column, levels = condition.feature, condition.column, condition.levels
        if j in self._bare and condition.high is not None and not condition.missing:
            return self.interval(self._bare[j], condition)
        if j not in self._texts or levels is None:
            return super().test(condition)
        if column.catch_all and len(column.levels) - 1 in levels:
            others = frozenset(range(len(column.levels))) - levels
            opposite = replace(condition, levels=others, missing=not condition.missing)
            return self.fails(self.test(opposite))
        return either(self._texts[j].tests(sorted(levels), condition.missing))

    def _quantity(self, feature: int, column: Column, cell: str, cuts: list[float]) -> str:
        dialect, form = self.dialect, column.format
        codes = [code for code in of_codes(form).tolist() if math.isfinite(code)]
        if form.kind == "date":
            value, nothing = dialect.moment.format(cell), [_moment(dialect, c) for c in codes]
        elif form.kind == "time":
            value, nothing = dialect.seconds.format(cell), list(map(dialect.number, codes))
        else:
            if _single_would_stray(dialect, [routing.cut(form, cut) for cut in cuts], codes):
                cell = dialect.shortest.format(cell)
            value, nothing = dialect.known.format(cell), list(map(dialect.number, codes))
            if not codes:
                self._bare[feature] = cell
        if nothing:
            value = f"CASE WHEN NOT {among(value, nothing)} THEN {value} END"
        return dialect.parts[column.part].format(value) if column.part else value


class _Text:
    """Letter case does not count, except where it tells a level from another or from missing."""

    def __init__(self, dialect: Dialect, column: Column, cell: str) -> None:
        self.dialect, self.column, self.cell = dialect, column, cell
        self.text = dialect.text.format(cell)
        if tuple(tidy(column.levels)) == column.levels:
            self.text = f"TRIM({self.text})"
        self.exact = dialect.exact.format(self.text)
        self.folded = dialect.exact.format(f"LOWER({self.text})")
        # A spreadsheet's errors, such as #DIV/0!, would be most of a small tree's query.
        words = missing_words(column.format)
        self.words = [w for w in words if not w.startswith("#") or w == "#N/A"]

    def tests(self, levels: Sequence[int], missing: bool) -> list[str]:
        exact, folded = [], []
        for level in (self.column.levels[level] for level in levels):
            if level.lower() in self._told_by_case:
                exact.append(self.dialect.string(level))
            else:
                folded += self._lowered(level)
            folded += [text for other in self._others[level] for text in self._lowered(other)]
        if missing:
            exact += [self.dialect.string(w) for w in self.words if w not in self.column.levels]
            codes = missing_keys(self.column.format.missing)
            folded += [text for code in codes for text in self._lowered(code)]
        lists = (self.exact, exact), (self.folded, list(dict.fromkeys(folded)))
        return [f"{self.cell} IS NULL"] * missing + [among(v, own) for v, own in lists if own]

    def level(self) -> str:
        string, levels = self.dialect.string, self.column.levels
        ways: list[tuple[str, Outcome]] = [
            (either(self.tests([k], False)), string(level)) for k, level in enumerate(levels)
        ]
        ways.append((either(self.tests([], True)), "NULL"))
        return self.dialect.exact.format(case(ways, string(unseen_level(self.column))))

    def is_ticked(self) -> str:
        string, (mark, *others) = self.dialect.string, list(self.column.format.separators)
        pieces = string(mark), f"LOWER({self.text})", string(mark)
        is_joined = self.dialect.key == "sqlite"  # CONCAT came only with version 3.44
        listed = " || ".join(pieces) if is_joined else f"CONCAT({', '.join(pieces)})"
        for old, new in (" ", ""), *((other, mark) for other in others), (f".{mark}", mark):
            listed = f"REPLACE({listed}, {string(old)}, {string(new)})"
        answer = "".join(self.column.answer.split())
        answer = answer[:-1] if answer_key(answer) == answer[:-1].casefold() else answer
        found = [
            self.dialect.contains.format(self.dialect.exact.format(listed), text)
            for text in self._lowered(answer, mark)
        ]
        return str(case([(either(self.tests([], True)), "NULL"), (either(found), "1")], "0"))

    @cached_property
    def _told_by_case(self) -> set[str]:
        alike = Counter(text.lower() for text in {*self.column.levels, *self.words})
        return {text for text, count in alike.items() if count > 1}

    @cached_property
    def _others(self) -> dict[str, list[str]]:
        """What typed storage makes of each level, such as 1 of TRUE."""
        others = defaultdict(list)
        for text, level in other_spellings(self.column.levels).items():
            if text != level.lower() and text not in self._told_by_case:
                others[level].append(text)
            if self.dialect.key == "spark" and re.fullmatch(r"[0-9]{8,}\.0", text):
                digits = text.removesuffix(".0")  # it writes a double of 8 digits as 1.0E7
                others[level].append(f"{text[0]}.{digits[1:].rstrip('0') or 0}e{len(digits) - 1}")
        return others

    def _lowered(self, text: str, around: str = "") -> list[str]:
        """What LOWER makes of it in any usual case. In some databases that knows only A to Z."""
        cases = [text] if text.isascii() else [text, text.lower(), text.upper(), text.title()]
        unlike = {own.encode().lower(): own for own in reversed(cases)}.values()
        literals = {self.dialect.string(around + own + around): own for own in reversed(unlike)}
        return [sql if own == own.lower() else f"LOWER({sql})" for sql, own in literals.items()]


def _plain(column: Column, level: int) -> str:
    return "".join(filter(str.isalpha, column.levels[level]))


def _microseconds(seconds: float) -> int:
    """The most that are no more than these seconds."""
    nearest = round(seconds * 1e6)
    return nearest - (nearest / 1e6 > seconds)


def _moment(dialect: Dialect, seconds: float) -> str:
    text = str(np.datetime64(_microseconds(seconds), "us")).removesuffix(".000000")
    return dialect.moment_at.format(f"'{text.replace('T', ' ')}'")


def _single_would_stray(dialect: Dialect, cuts: list[float], codes: list[float]) -> bool:
    """Whether a 32-bit float, which stands for its shortest decimal, could take a wrong branch.

    Most databases widen its 4.9 to 4.900000095, and some narrow a short threshold instead.
    """
    exact = np.array(cuts + codes)
    with np.errstate(over="ignore"):
        widened, meant = exact.astype(np.float32).astype(float), shortest_single(exact)
    is_short = np.array(["e" not in dialect.number(value) for value in exact], bool)
    strays = ((widened <= exact) != (meant <= exact)) | (is_short & (meant > exact))
    return bool(strays.any() or (widened != exact)[len(cuts) :].any())
