"""The queries that turn any cells into a model's values, in SQLite and DuckDB alike."""

from dataclasses import dataclass, replace

from dtcore.data.reading.cells import SPACES
from dtcore.data.schema import Column
from dtcore.dialects import DIALECTS, double
from dtcore.export.cells import readings
from dtcore.export.sql_terms import Values, chain
from dtcore.export.terms import NamedTerm, Term, Value, steps_behind, steps_in

name, threshold = DIALECTS["duckdb"].name, DIALECTS["sqlite"].number


def string(text: str) -> str:
    name(text)  # which refuses a null character
    return "'" + text.replace("'", "''") + "'"


class PortableValues(Values):
    def __init__(self, columns: dict[int, Column]) -> None:
        names = {j: f"x.{name(column.name)}" for j, column in columns.items()}
        fence = f"LIMIT {10**15} OFFSET 0"  # DuckDB takes no -1
        super().__init__(replace(DIALECTS["sqlite"], fence=fence), names)

    def string(self, text: str) -> str:
        return string(text)


# SQLite and DuckDB share no way to write a carriage return, and editors would change a bare one.
_SPACES = string(SPACES.replace("\0", "").replace("\r", ""))
_LAST = "SUBSTR(RTRIM({0}, ' \t\n'), -1)"
_OPERATIONS = {
    "cell": "COALESCE(CAST({0} AS VARCHAR), {1})",
    "stored": "CASE WHEN TYPEOF({0}) = 'real' THEN CAST({0} AS DOUBLE) END",
    "is text": "TYPEOF({0}) IN ('text', 'VARCHAR')",
    "trim": f"TRIM({{0}}, {_SPACES} || CASE WHEN UNICODE({_LAST}) = 13 THEN {_LAST} ELSE '' END)",
    "lower": "LOWER({0})",
    "length": "LENGTH({0})",
    "replace": "REPLACE({0}, {1}, {2})",
    "substring": "SUBSTR({0}, {1}, {2})",
    "contains": "(INSTR({0}, {1}) > 0)",
    "fits": "({0} GLOB {1})",
    "only": "(TRIM({0}, {1}) = '')",
    "number": "CAST({0} AS DOUBLE)",
    "quotient": "(({0} - {0} % {1}) / {1})",
    "not": "(NOT {0})",
    "either": "COALESCE({0}, {1})",
    "anywhere": "EXISTS (SELECT 1 FROM {rows} WHERE {0})",
}
_BETWEEN = {"and": " AND ", "or": " OR ", "concat": " || "} | {
    sign: f" {sign} " for sign in ("+", "-", "*", "/", "<", "<=", "=")
}


@dataclass(frozen=True)
class Stages:
    """Each of the `stages` selects from the one before. `values` and `unsure` are on the last."""

    stages: list[list[str]]
    values: dict[str, str]
    unsure: str


def stages(columns: dict[int, Column]) -> Stages:
    found = readings(columns, in_table=True)
    results = [*found.values.values(), *found.unsure]
    steps = steps_behind(results)
    numbers = {source: n for n, source in enumerate(dict.fromkeys(s.source for s in steps), 1)}
    names: dict[NamedTerm, str] = {}
    first: dict[NamedTerm, int] = {}
    for step in steps:
        names[step] = f"{step.label.replace(' ', '_')}_{numbers[step.source]}"
        first[step] = 1 + max((first[used] for used in steps_in(step.arguments[0])), default=-1)
    depth = 1 + max(first.values(), default=-1)
    needed_until = {used: depth for result in results for used in steps_in(result)}
    for step in steps:
        for used in steps_in(step.arguments[0]):
            needed_until[used] = max(needed_until.get(used, 0), first[step])

    def selected(step: NamedTerm, stage: int) -> str:
        own = names[step]
        if first[step] < stage:
            return own
        return f"{_written(step.arguments[0], names, f'cells_{stage}')} AS {own}"

    return Stages(
        [[selected(s, k) for s in steps if first[s] <= k < needed_until[s]] for k in range(depth)],
        {name(columns[j].name): _written(term, names) for j, term in found.values.items()},
        chain([_written(term, names) for term in found.unsure], "\n    OR "),
    )


def _written(value: Value, names: dict[NamedTerm, str], rows: str = "") -> str:
    """`rows` is the stage that it is selected from."""
    if isinstance(value, NamedTerm):
        return names[value]
    if isinstance(value, str):
        return string(value)
    if not isinstance(value, Term):
        return str(value) if isinstance(value, int) else _double(value)
    operation, parts = value.operation, [_written(part, names) for part in value.arguments]
    if operation in ("cell", "stored", "is text"):
        parts[0] = f"numbered.{name(str(value.arguments[0]))}"
    if operation in _BETWEEN:
        return f"({chain(parts, _BETWEEN[operation])})"
    if operation == "among":
        return f"({parts[0]} IN ({', '.join(parts[1:])}))" if parts[1:] else "(1 = 0)"
    if operation == "lookup":
        pairs = zip(parts[2::2], parts[3::2], strict=True)
        cases = "".join(f" WHEN {text} THEN {result}" for text, result in pairs)
        return f"CASE {parts[0]}{cases} ELSE {parts[1]} END" if cases else parts[1]
    if operation == "if":
        otherwise = f" ELSE {parts[2]}" if len(parts) > 2 else ""
        return f"CASE WHEN {parts[0]} THEN {parts[1]}{otherwise} END"
    return _OPERATIONS[operation].format(*parts, rows=rows)


def _double(value: float) -> str:
    return double(value) if value.is_integer() else threshold(value)
