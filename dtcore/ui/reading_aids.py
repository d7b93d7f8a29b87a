"""What makes any tree of the open table easier to read: a class to follow, and short numbers."""

from dtcore.model.models import TreeModel
from dtcore.model.rounding import EXACT, Rounding
from dtcore.ui.session import memo, workspace


def focus(model: TreeModel) -> int | None:
    """The position of the class of interest."""
    if not workspace().saved():
        return workspace().problem().focus_class
    schema = model.schema
    chosen = workspace().state.setup.focus
    return None if schema.is_regression else chosen.position(schema.classes, model.tree.stats[0])


def rounding() -> Rounding:
    """Without all the rows at hand, thresholds stay exact."""
    if workspace().saved():
        return EXACT
    problem = workspace().problem()
    if problem.reading.drawn:
        return EXACT
    return memo(
        "rounding", problem.data_key, lambda: Rounding(problem.dataset.train, problem.dataset.test)
    )
