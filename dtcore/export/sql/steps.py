"""A query in steps, each of which adds working columns to those before."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from dtcore.data.reading.layout import name_key
from dtcore.errors import UserError
from dtcore.export.sql.expressions import BREAK, Outcome, indented, laid_out
from dtcore.export.sql.syntax import Dialect
from dtcore.formatting import free_name

_MOST_WORKING_COLUMNS = 1_500  # PostgreSQL takes 1,664 columns, and SQLite 2,000
_LONGEST_LABEL = 30
_TERMS = re.compile(r"'(?:[^']|'')*'|dtcore_\w+|\d[\d.e+-]*")


class Steps:
    """A query over `relation`, whose own columns have the names that are `taken`."""

    def __init__(self, dialect: Dialect, relation: str, taken: Iterable[str] = ()) -> None:
        self.dialect, self.relation = dialect, relation
        self._taken = set(map(name_key, taken))
        self._steps: list[dict[str, Outcome]] = []
        self._places: dict[str, int] = {}

    def free_name(self, wanted: str) -> str:
        """Numbered if it is taken in any letter case, and no longer than the database keeps."""
        if self.dialect.key == "bigquery":  # it forbids most marks, even in quotes
            wanted = re.sub(r"\W+", "_", wanted).rstrip("_")
        stem = wanted.encode()[: self.dialect.longest_name - 4].decode(errors="ignore").rstrip()
        name = free_name(stem, lambda name: name_key(name) in self._taken)
        self._taken.add(name_key(name))
        return name

    def name(self, label: str, expression: Outcome) -> str:
        """A working column, in the first step after those that it uses."""
        letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
        plain = re.sub(r"\W+", "_", letters)[:_LONGEST_LABEL].strip("_")
        name = self.free_name(f"dtcore_{plain or 'value'}")
        used = re.findall(r"dtcore_\w+", str(expression))
        self._places[name] = place = 1 + max((self._places.get(n, -1) for n in used), default=-1)
        if place == len(self._steps):
            self._steps.append({})
        self._steps[place][name] = expression
        return name

    def add(self, columns: Iterable[tuple[str, Outcome]]) -> list[str]:
        return [self.name(label, expression) for label, expression in columns]

    def query(
        self, results: Mapping[str, Outcome], kept: Sequence[str] | None = None, ending: str = ""
    ) -> str:
        """The `kept` columns, or else all, and then the `results`. `ending` follows the FROM."""
        dialect, working = self.dialect, list(self._places)
        self._check(len(working), _MOST_WORKING_COLUMNS, "working columns")
        for expression in (sql for step in (*self._steps, results) for sql in step.values()):
            n_terms = len(_TERMS.findall(str(expression)))
            self._check(n_terms, dialect.most_terms, "names and constants in one expression")
        source, parts = self.relation, []
        for number, step in enumerate(self._steps, 1):
            select = f"{_select(['*'], step, source)} {dialect.fence}".rstrip()
            source = f"dtcore_step_{number}"
            parts.append(f"{source} AS ({indented(BREAK + select)}{BREAK})")
        if kept is None:
            without = dialect.without.format(", ".join(working)) if working else ""
            kept = [f"* {without}".rstrip()]
        last = _select(kept, {dialect.name(name): sql for name, sql in results.items()}, source)
        whole = f"WITH {', '.join(parts)}{BREAK}{last}" if parts else last
        query = laid_out(f"{whole} {ending}".rstrip())
        self._check(len(query), dialect.longest_query, "characters")
        return query

    def _check(self, need: int, limit: float, noun: str) -> None:
        if need > limit:
            raise UserError(
                f"For {self.dialect.title} this model needs a query of {need:,} {noun}, and the "
                f"limit is {limit:,}. Use a smaller model, or score with dtcore predict --output."
            )


def _select(own: Sequence[str], added: Mapping[str, Outcome], source: str) -> str:
    columns = [*own, *(f"{sql} AS {name}" for name, sql in added.items())]
    return f"SELECT {indented(f',{BREAK}'.join(columns))}{BREAK}FROM {source}"
