"""The whole query: a table's rows, each with its answers."""

from collections import Counter
from collections.abc import Sequence

from dtcore.errors import UserError
from dtcore.export.sql.answers import answers, first_rule
from dtcore.export.sql.cell_values import Cells
from dtcore.export.sql.dialects import DIALECTS
from dtcore.export.sql.expressions import Outcome, case
from dtcore.export.sql.steps import Steps
from dtcore.export.sql.syntax import Dialect
from dtcore.export.sql.trees import choice
from dtcore.model import routing
from dtcore.model.models import Model, TreeModel
from dtcore.model.ruleset import RuleSet

TABLE = "data"
SQLITE = DIALECTS["sqlite"]
LONG_QUERY = 20_000  # characters
_UNREAD = "NULL /* a cell could not be read */"


def to_sql(
    model: Model,
    dialect: Dialect = SQLITE,
    table: str = TABLE,
    probabilities: bool = False,
    segments: Sequence[int] | None = None,
) -> str:
    """`segments` has the number of each node or rule, or 0, if the query is to add it."""
    schema = model.schema
    if dialect.key not in ("postgres", "snowflake"):
        _check_names(model)
    relation = table if table == TABLE else dialect.table(table)
    steps = Steps(dialect, relation, [*schema.needed(), schema.target.name])
    cells = Cells(steps, model)
    added = results(cells, probabilities, segments, checks=True)
    query = steps.query(added) + "\n"
    if dialect.uncompiled and len(query) > LONG_QUERY:
        return f"-- It starts much sooner after: {dialect.uncompiled}\n{query}"
    return query


def results(
    cells: Cells, probabilities: bool, segments: Sequence[int] | None = None, checks: bool = False
) -> dict[str, Outcome]:
    """By the names that `dtcore predict` gives them. With `checks`, a cell in doubt gives NULL."""
    model, steps, schema = cells.model, cells.steps, cells.model.schema
    for column in routing.asked_columns(model).values():  # in the table's order
        cells.value(column)
    prediction, chances = answers(model, cells, steps, probabilities)
    found = {"prediction": prediction}
    found |= zip((f"probability_{label}" for label in schema.classes), chances, strict=False)
    amounts = list(found) if schema.is_regression else list(found)[1:]
    if segments is not None:
        found["segment"] = _segment(cells, segments)
    if checks and cells.doubts:
        doubt = cells.doubt
        if len(found) > 1:
            doubt = steps.name("unreadable", f"CASE WHEN {doubt} THEN 1 ELSE 0 END") + " = 1"
        found = {name: case([(doubt, _UNREAD)], sql) for name, sql in found.items()}
    found |= {name: cells.dialect.amount.format(found[name]) for name in amounts}
    return {steps.free_name(name): sql for name, sql in found.items()}


def _segment(cells: Cells, segments: Sequence[int]) -> Outcome:
    model, numbers = cells.model, [str(number or "NULL") for number in segments]
    if isinstance(model, TreeModel):
        return choice(model, cells, numbers)
    if isinstance(model, RuleSet) and not model.voting:
        return first_rule(model, cells, numbers)
    raise UserError(
        "SQL gives no segment where trees or rules vote. Use dtcore predict --output for that."
    )


def _check_names(model: Model) -> None:
    schema = model.schema
    folded = Counter(name.encode().lower() for name in (*schema.needed(), schema.target.name))
    if any(folded[c.source.encode().lower()] > 1 for c in routing.asked_inputs(model)):
        raise UserError(
            "SQL cannot express this model: two columns' names differ only in letter case. "
            "Rename one."
        )
