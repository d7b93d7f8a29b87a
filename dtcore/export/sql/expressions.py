"""Conditions and CASE expressions in SQL, on values that a query has read and named."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from dtcore.data.schema import Column
from dtcore.export.sql.syntax import Dialect
from dtcore.model.split import Condition

_LONGEST_CHAIN = 30  # SQLite refuses an expression over 1,000 deep, and a + b + c is 3 deep
BREAK = "\0"  # a line break of ours until the query is laid out, as a name may hold a real one


@dataclass(frozen=True)
class Case:
    """The first of the `ways` whose test is true gives its outcome."""

    ways: tuple[tuple[str, "Outcome"], ...]
    otherwise: "Outcome"

    @cached_property
    def depth(self) -> int:
        return 1 + max(map(depth_of, (self.otherwise, *(then for _, then in self.ways))))

    def __str__(self) -> str:
        lines = [f"WHEN {test} THEN {then}" for test, then in self.ways]
        return f"CASE{indented(BREAK.join(['', *lines, f'ELSE {self.otherwise}']))}{BREAK}END"


Outcome = Case | str


def case(ways: Iterable[tuple[str, Outcome]], otherwise: Outcome) -> Outcome:
    """A CASE under ELSE goes on at the same level."""
    ways = tuple(ways)
    if isinstance(otherwise, Case):
        return Case((*ways, *otherwise.ways), otherwise.otherwise)
    return Case(ways, otherwise) if ways else otherwise


def one_line(sql: Outcome) -> str:
    return re.sub(f"{BREAK} *", " ", str(sql))


def depth_of(outcome: Outcome) -> int:
    return outcome.depth if isinstance(outcome, Case) else 0


def indented(sql: Outcome) -> str:
    return str(sql).replace(BREAK, f"{BREAK}  ")


def laid_out(sql: Outcome) -> str:
    return str(sql).replace(BREAK, "\n")


def chain(parts: Sequence[str], operator: str) -> str:
    while len(parts) > _LONGEST_CHAIN:
        starts = range(0, len(parts), _LONGEST_CHAIN)
        parts = [f"({operator.join(parts[i : i + _LONGEST_CHAIN])})" for i in starts]
    return operator.join(parts)


def either(tests: Sequence[str]) -> str:
    return f"({chain(tests, ' OR ')})" if len(tests) > 1 else tests[0] if tests else "1 = 0"


def among(value: str, choices: Sequence[str]) -> str:
    return f"{value} = {choices[0]}" if len(choices) == 1 else f"{value} IN ({', '.join(choices)})"


class Values(ABC):
    """Writes conditions on the `value` of each column, which is NULL where it is missing."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect

    @abstractmethod
    def value(self, column: Column) -> str: ...

    @abstractmethod
    def level(self, column: Column, level: int) -> str: ...

    @abstractmethod
    def bound(self, column: Column, cut: float) -> str:
        """What the value is at most, where the model's is at most the cut."""

    def test(self, condition: Condition) -> str:
        """True for a row that meets it, and otherwise false or NULL."""
        value, column = self.value(condition.column), condition.column
        if condition.levels is None:
            known = [self.interval(value, condition)]
        else:
            levels = [self.level(column, level) for level in sorted(condition.levels)]
            known = [among(value, levels)] if levels else []
        return either([*known, f"{value} IS NULL"] if condition.missing else known)

    def interval(self, value: str, condition: Condition) -> str:
        column = condition.column
        is_cryptic = column.is_date or column.is_time or column.shown or column.format.single
        parts = []
        for sign, cut in (">", condition.low), ("<=", condition.high):
            if cut is not None:
                bound, plainly = self.bound(column, cut), column.text(cut)
                remark = f" /* {plainly} */" if is_cryptic and plainly not in bound else ""
                parts.append(f"{value} {sign} {bound}{remark}")
        return " AND ".join(parts) or f"{value} IS NOT NULL"

    def fails(self, test: str) -> str:
        if self.dialect.has_booleans:
            return f"NOT COALESCE({test}, FALSE)"
        return f"CASE WHEN {test} THEN 1 ELSE 0 END = 0"
