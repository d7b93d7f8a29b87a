"""A model as one SELECT in a database's own dialect, as short as the model allows."""

from dtcore.dialects import Dialect
from dtcore.export import routing
from dtcore.export.sql import check_names
from dtcore.export.sql_columns import CellValues, TypedValues
from dtcore.export.sql_steps import Steps, answers
from dtcore.export.sql_terms import Outcome
from dtcore.export.sql_trees import spelled_out
from dtcore.model.models import Ensemble, Model, TreeModel

TABLE = "data"
LONG_QUERY = 20_000  # characters
_ALWAYS_SHORT = 3_000


def to_dialect(
    model: Model, dialect: Dialect, table: str = TABLE, probabilities: bool = False
) -> str:
    """The table's rows with their `prediction`, and if asked for each class's probability."""
    schema, columns = model.schema, routing.asked_columns(model)
    if dialect.key not in ("postgres", "snowflake"):
        check_names(model)
    relation = table if table == TABLE else dialect.table(table)
    cells = CellValues(dialect, model, columns, dialect.name)

    def begin() -> Steps:
        return Steps(dialect, relation, [*schema.sources, schema.target.name])

    def finish(steps: Steps, prediction: Outcome, chances: list[Outcome]) -> str:
        query = steps.query(results(model, steps, prediction, chances)) + "\n"
        is_long = dialect.uncompiled and len(query) > LONG_QUERY
        return (
            f"-- It starts much sooner after: {dialect.uncompiled}\n{query}" if is_long else query
        )

    plain = None
    if isinstance(model, TreeModel) and not (schema.is_regression or probabilities):
        labels = [dialect.string(label) for label in schema.classes]
        plain = spelled_out(model, cells, labels)
    shares_rows = isinstance(model, TreeModel) and routing.has_fractions(model)
    if plain is not None and not shares_rows:
        return finish(begin(), plain, [])
    steps = begin()
    if not (shares_rows or isinstance(model, Ensemble)):
        return finish(steps, *answers(model, cells, steps, probabilities))
    # Sums ask each question many times, so a first step reads the cells.
    names = steps.add((column.name, cells.value(j)) for j, column in columns.items())
    values = TypedValues(dialect, dict(zip(columns, names, strict=True)))
    summed = finish(steps, *answers(model, values, steps, probabilities))
    is_readable = plain is not None and len(str(plain)) <= max(_ALWAYS_SHORT, len(summed))
    return finish(begin(), plain, []) if plain is not None and is_readable else summed


def results(
    model: Model, steps: Steps, prediction: Outcome, chances: list[Outcome]
) -> dict[str, Outcome]:
    """By the names that `dtcore predict` gives them."""
    wanted = ["prediction", *(f"probability_{label}" for label in model.schema.classes)]
    amount = steps.dialect.amount.format
    columns = [amount(prediction) if model.schema.is_regression else prediction]
    return dict(zip(map(steps.free_name, wanted), [*columns, *map(amount, chances)], strict=False))
